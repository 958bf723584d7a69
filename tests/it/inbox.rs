//! The relay inbox, on a ring of ten whose messages all take 50 ms.

use chordsim::{Point, Scenario};

use crate::support::{Sandbox, measure, search_for_breaches};

/// Mail for 40 is written by 50. Its key, 41, belongs to 30.
const MAIL: (f64, &str) = (1.0, "Inbox(Mail(to: 40))");

fn text(inbox: &str, script: &[(f64, &str)]) -> String {
    let cue = |(at, action): &(f64, &str)| format!("(at: \"{at}s\", action: {action})");
    let script: Vec<_> = script.iter().map(cue).collect();
    format!(
        "(ring: (bits: 8, members: [10, 30, 50, 70, 90, 110, 130, 150, 170, 190], successors: 4), \
         lookups: (count: 0), maintenance: (), duration: \"30min\", script: [{}], \
         rings: (inbox: (mail: (per_second: 0), {inbox})))",
        script.join(", ")
    )
}

fn play(inbox: &str, script: &[(f64, &str)]) -> Point {
    measure(&text(inbox, script))
}

fn with(text: &str, overrides: &[(&str, &str)]) -> Point {
    let mut scenario = Scenario::parse(text).unwrap();
    overrides.iter().for_each(|(path, value)| scenario.set(path, value).unwrap());
    scenario.run().unwrap().points()[0].clone()
}

#[track_caller]
fn read(point: &Point, metric: &str) -> f64 {
    let is_whole = metric.starts_with("violations") || metric.starts_with("assumptions");
    let name = if is_whole { metric.to_owned() } else { format!("inbox.{metric}") };
    point.metric(&name).unwrap_or_else(|| panic!("no {name}"))
}

/// Unless `expected` names a violation, there must be none.
#[track_caller]
fn shows(point: &Point, expected: &[(&str, u32)]) {
    let violations = expected.iter().filter(|(metric, _)| metric.starts_with("violations")).count();
    let total = ("violations.total", violations.min(1) as u32);
    let expected = || expected.iter().chain([&total]);
    let found: Vec<_> = expected().map(|&(metric, _)| (metric, read(point, metric))).collect();
    assert_eq!(found, Vec::from_iter(expected().map(|&(metric, value)| (metric, value.into()))));
}

#[test]
fn a_hold_goes_down_the_chain_and_is_acknowledged_from_its_end() {
    for (inbox, hops) in [
        // 50 to 30, and then 50 and 70.
        ("replicas: 3", 3),
        ("replicas: 8", 8),
        // The writer is the holder, and the chain is 50, 90 and 110.
        ("replicas: 3, storeless_ids: [30, 70]", 2),
        // A storage-less writer, and the chain is 90, 110 and 130.
        ("replicas: 3, storeless_ids: [30, 50, 70]", 3),
        // The member after 30 lies past two successor lists.
        ("replicas: 2, storeless_ids: [50, 70, 90, 110, 130, 150, 170, 190]", 2),
        // A ring with fewer than r holders.
        ("replicas: 8, storeless_ids: [10, 50, 70, 110, 130, 150, 170]", 3),
    ] {
        let point = play(inbox, &[MAIL]);
        shows(&point, &[("ack_ms.max", 100 * hops), ("chains_compared", 1), ("delivered", 1)]);
    }
}

#[test]
fn mail_is_lost_only_with_every_member() {
    for (victims, lost) in [("30, 50", 0), ("30, 70", 0), ("50, 70, 90", 0), ("30, 50, 70", 1)] {
        let point = play("replicas: 3", &[MAIL, (2.0, &format!("Crash(ids: [{victims}])"))]);
        shows(&point, &[("lost", lost), ("delivered", 1 - lost), ("lost_with_survivor", 0)]);
    }
}

#[test]
fn a_lost_member_is_replaced_as_soon_as_it_is_missed() {
    // No pass and no stabilization comes between the crashes, which take the whole first chain.
    let script = [MAIL, (2.0, "Crash(id: 50)"), (13.0, "Crash(id: 30)"), (24.0, "Crash(id: 70)")];
    let slow = [("maintenance.stabilize", "Constant(\"1h\")"), ("duration", "40s")];
    for (without, lost) in [("", 0), ("EventDrivenRepair", 1)] {
        let inbox = format!("replicas: 3, repair: \"1d\", settle: \"0s\", without: [{without}]");
        shows(&with(&text(&inbox, &script), &slow), &[("lost", lost), ("waiting", 1 - lost)]);
    }
}

#[test]
fn a_crash_is_noticed_by_silence_and_a_leave_at_once() {
    let slow = [("maintenance.stabilize", "Constant(\"1d\")"), ("duration", "2min")];
    let after = |inbox, action| with(&text(inbox, &[(5.0, action)]), &slow);
    let crash = after("settle: \"0s\"", "Crash(id: 50)");
    shows(&crash, &[("suspicions", 2), ("evictions", 2), ("false_suspicions", 0)]);
    assert!(read(&crash, "notice_s.min") > 7.4 && read(&crash, "notice_s.max") <= 10.0);
    assert_eq!(read(&after("settle: \"0s\"", "Leave(id: 50)"), "notice_s.max"), 0.05);

    let unsuspecting = after("settle: \"0s\", without: [Suspicion]", "Crash(id: 50)");
    shows(&unsuspecting, &[("violations.LossIsNoticed", 1), ("evictions", 2)]);
}

#[test]
fn a_slow_neighbour_costs_a_shift_and_back_and_no_copy() {
    let point = play("replicas: 2", &[MAIL, (5.0, "Suspend(id: 50, lasting: \"15s\")")]);
    shows(&point, &[("false_suspicions", 2), ("clearings", 2), ("evictions", 0), ("delivered", 1)]);
}

#[test]
fn probes_cost_four_messages_a_period_whatever_r() {
    for replicas in [1, 8] {
        let probes = read(&play(&format!("replicas: {replicas}"), &[]), "messages.probes");
        assert!((probes - 10.0 * 4.0 * 1800.0 / 2.5).abs() <= 20.0, "{probes}");
    }
}

#[test]
fn a_young_node_is_no_member() {
    // 35 becomes the key's owner, and is gone within two minutes.
    let script = [MAIL, (2.0, "Join(id: 35)"), (115.0, "Crash(id: 35)")];
    shows(&play("replicas: 1", &script), &[("delivered", 1)]);
    shows(&play("replicas: 1, age_gate: \"0s\"", &script), &[("lost", 1)]);
}

#[test]
fn custody_moves_only_when_the_first_holder_changes() {
    for (storeless, joiner, hand_offs) in [
        ("30, 50, 60", 60, 0),
        ("35", 35, 1),
        ("30, 50", 60, 1),
        // Far from the old holder, 130, whose view does not reach the new one.
        ("30, 50, 70, 90, 110", 35, 1),
    ] {
        let inbox = format!("replicas: 1, settle: \"0s\", storeless_ids: [{storeless}]");
        let point = play(&inbox, &[MAIL, (2.0, &format!("Join(id: {joiner})"))]);
        shows(&point, &[("hand_offs", hand_offs), ("waiting", 1)]);
    }
}

#[test]
fn no_mail_is_lost_when_several_holders_join_one_long_run() {
    let mut script = vec![MAIL, (2.0, "Join(ids: [35, 60, 80, 100])")];
    script.extend((0..30).map(|nth| (100.0 + 3.0 * f64::from(nth), MAIL.1)));
    let point = play("replicas: 1, storeless_ids: [10, 30, 50, 70, 90, 110]", &script);
    // Until the gates open, at 122 s, the writer has no holder in view and refuses.
    shows(&point, &[("refused.holder_unavailable", 8), ("acknowledged", 23), ("delivered", 23)]);
}

#[test]
fn a_recipient_without_a_store_fetches_down_the_chain() {
    // Its first holder dies before it has come to know, and only the second can answer.
    let script = [MAIL, (2.0, "Join(id: 40)"), (3.0, "Crash(id: 50)")];
    let text = text("replicas: 3, storeless_ids: [40], settle: \"0s\"", &script);
    let slow = [("maintenance.stabilize", "Constant(\"1d\")"), ("duration", "1min")];
    shows(&with(&text, &slow), &[("delivered", 1), ("redelivered", 0)]);
}

#[test]
fn what_was_delivered_is_removed_from_every_member() {
    let script =
        [MAIL, (2.0, "Join(id: 40)"), (300.0, "Crash(ids: [40, 50])"), (400.0, "Join(id: 40)")];
    shows(
        &play("replicas: 3, storeless_ids: [40]", &script),
        &[("delivered", 1), ("redelivered", 0)],
    );
}

#[test]
fn each_hold_expires_by_its_own_age() {
    let script = [MAIL, (500.0, MAIL.1), (650.0, "Join(id: 40)")];
    shows(&play("expiry: \"10min\"", &script), &[("expired", 1), ("delivered", 1), ("lost", 0)]);
}

#[test]
fn a_writer_with_no_holder_in_view_refuses() {
    let point = play("storeless_ids: [30, 50, 70, 90, 110, 130]", &[MAIL]);
    shows(&point, &[("refused.holder_unavailable", 1), ("acknowledged", 0)]);
}

#[test]
fn a_writer_keeps_64_holds_and_sends_them_until_they_are_acknowledged() {
    let mut script = vec![(0.5, "Crash(id: 30)")];
    script.extend([MAIL; 70]);
    let point = play("", &script);
    shows(&point, &[("refused.unacknowledged_full", 6), ("acknowledged", 64), ("delivered", 64)]);
    shows(&play("resend_for: \"10ms\"", &script), &[("abandoned", 64), ("acknowledged", 0)]);
}

#[test]
fn a_resend_goes_down_the_chain_as_a_digest() {
    // 90 is out of reach, so three passes send the hold again, and only as far as the holder whole.
    let mut script = vec![(0.5, "Crash(id: 90)"), MAIL];
    script.extend([2.0, 3.0, 4.0].map(|at| (at, "Inbox(Pass(50))")));
    let point = with(&text("replicas: 4", &script), &[("maintenance.timers", "false")]);
    shows(&point, &[("copies", 4 + 3), ("bytes", 7 * 1024), ("acknowledged", 0)]);
}

#[test]
fn a_writer_that_is_no_longer_responsible_is_refused_until_it_gives_up() {
    let point = Scenario::bundled("rings/displaced-writer").unwrap().run().unwrap();
    assert!(point.passed());
}

#[test]
fn an_early_acknowledgement_trips_its_monitor() {
    let inbox = "replicas: 3, storeless_ids: [30], without: [TailAcknowledgement]";
    shows(&play(inbox, &[MAIL]), &[("violations.HeldByEveryMember", 1)]);
    // A join elsewhere leaves no one true chain, and the copies are counted.
    let unsettled = play(inbox, &[(0.5, "Join(id: 160)"), MAIL]);
    shows(&unsettled, &[("violations.HeldByEveryMember", 1), ("chains_compared", 0)]);
}

#[test]
fn deleting_the_last_copy_trips_its_monitor() {
    // 30 hands the carrier to 50, which has just crashed.
    let script = [
        MAIL,
        (2.0, "Join(id: 35)"),
        (3.0, "Stabilize(35)"),
        (4.0, "Stabilize(30)"),
        (5.0, "Crash(id: 50)"),
        (6.0, "Inbox(Pass(30))"),
    ];
    let after = |without| {
        let text = text(&format!("replicas: 1, without: [{without}]"), &script);
        with(&text, &[("maintenance.timers", "false")])
    };
    shows(&after(""), &[("waiting", 1)]);
    let expected = [("violations.NoLossWithSurvivor", 1), ("lost_with_survivor", 1), ("lost", 1)];
    shows(&after("AcknowledgedHandOff"), &expected);
}

#[test]
fn mail_that_lives_and_is_not_fetched_trips_its_monitor() {
    // The ring takes the recipient in, and nobody hands it its mail.
    let point = play("replicas: 1, without: [HandOff]", &[MAIL]);
    shows(&point, &[("violations.NoLossWithSurvivor", 1), ("lost_with_survivor", 1), ("lost", 0)]);
}

#[test]
fn mail_that_is_still_on_its_way_at_the_end_is_no_loss() {
    let brisk = [("maintenance.stabilize", "Constant(\"2s\")")];
    let after = |inbox, script| with(&text(&format!("replicas: 1, {inbox}"), script), &brisk);
    let waiting = [("waiting", 1), ("lost_with_survivor", 0), ("delivered", 0)];
    // The recipient is back for less than a pass.
    shows(&after("repair: \"100d\", settle: \"50s\"", &[MAIL]), &waiting);
    // It is back for long, but custody moves as the run ends.
    shows(&after("without: [HandOff]", &[MAIL, (1770.0, "Join(id: 35)")]), &waiting);
    shows(&after("settle: \"100s\"", &[MAIL]), &[("delivered", 1)]);
}

#[test]
fn all_but_the_mail_itself_counts_as_maintenance() {
    let point = play("replicas: 3", &[MAIL]);
    let of = |kind| point.metric(&format!("maintenance.messages.{kind}")).unwrap();
    let ring: f64 = ["stabilize", "fingers", "predecessor", "join"].map(of).iter().sum();
    let inbox = ["repair", "views", "probes"].map(|kind| read(&point, &format!("messages.{kind}")));
    let node_seconds = point.metric("population.mean").unwrap() * 1800.0;
    let all = point.metric("maintenance.messages_per_node_s").unwrap() * node_seconds;
    assert!((all - ring - inbox.iter().sum::<f64>()).abs() < 1e-3);
    assert!(read(&point, "messages.mail") > 0.0);
}

#[test]
fn mail_that_nobody_hands_off_trips_its_monitor_once_a_script_has_started_the_timers() {
    let script = [MAIL, (2.0, "Join(id: 40)"), (3.0, "StartTimers")];
    let after = |without| {
        let text = text(&format!("replicas: 1, without: [{without}]"), &script);
        with(&text, &[("maintenance.timers", "false")])
    };
    shows(&after(""), &[("delivered", 1)]);
    shows(&after("HandOff"), &[("violations.NoLossWithSurvivor", 1), ("waiting", 1)]);
}

#[test]
fn a_pass_sends_two_digest_messages_however_many_carriers() {
    let mail: Vec<_> = (31..50).map(|to| format!("Inbox(Mail(to: {to}))")).collect();
    let script: Vec<_> = mail.iter().map(|action| (1.0, action.as_str())).collect();
    shows(&play("settle: \"0s\"", &script), &[("digests_per_pass.max", 2)]);
    let apart = play("settle: \"0s\", without: [DigestSets]", &script);
    shows(&apart, &[("violations.TwoDigestsAPass", 1), ("digests_per_pass.max", 38)]);
}

#[test]
fn the_lists_settle_within_their_bound_if_they_are_passed_on() {
    let (inbox, join) = ("replicas: 2, storeless_ids: [50, 70, 90]", [(1.0, "Join(id: 35)")]);
    let point = play(inbox, &join);
    shows(&point, &[]);
    assert!((2.0..=8.0).contains(&read(&point, "settle_passes.max")));
    let cut = play(&format!("{inbox}, without: [ListRelay]"), &join);
    shows(&cut, &[("violations.HolderListsSettle", 1)]);
}

const CHURN: &str = "(
    ring: (nodes: 24, successors: 6),
    network: (latency: Exponential(mean: \"50ms\", max: \"240ms\")),
    lookups: (count: 0),
    maintenance: (),
    churn: (session: Exponential(mean: \"30min\"), offline: Exponential(mean: \"10min\"), graceful: 0.3),
    rings: (clock_skew: \"3s\", inbox: (replicas: 4, storeless: 0.4, mail: (per_second: 0.3, recipients: 4))),
    duration: \"40min\",
)";

#[test]
fn all_mail_outlasts_churn_on_any_kind_of_ring() {
    for overrides in [
        &[][..],
        &[("ring.bits", "160")],
        &[("network.loss", "0.002")],
        &[("rings.links", "()"), ("maintenance.fingers", "Ranges")],
        &[("rings.topics", "()")],
    ] {
        let point = with(CHURN, overrides);
        let acknowledged = read(&point, "acknowledged");
        assert!(
            acknowledged > 0.9 * read(&point, "written") && acknowledged > 400.0,
            "{overrides:?}"
        );
        shows(&point, &[("delivered", acknowledged as u32)]);
    }
}

#[test]
fn the_inbox_adds_nothing_to_the_rings_own_stabilization() {
    let messages = |overrides| {
        let constant = [("network.latency", "Constant(\"50ms\")")];
        with(CHURN, &[&constant[..], overrides].concat()).metric("maintenance.messages.stabilize")
    };
    assert_eq!(messages(&[("rings.inbox.settle", "0s")]), messages(&[("rings", "()")]));
}

#[test]
#[cfg_attr(not(thorough), ignore = "a long sweep")]
fn a_search_finds_what_each_rule_prevents_and_nothing_with_them_all() {
    let search = |replicas: u32, without: &str| {
        let replicas = format!("rings.inbox.replicas={replicas}");
        let without = format!("rings.inbox.without=[{without}]");
        search_for_breaches("rings/search-inbox", 300, &[&replicas, &without])
    };
    assert_eq!(search(1, ""), [""; 0]);
    assert_eq!(search(3, ""), [""; 0]);
    assert_eq!(search(1, "AcknowledgedHandOff"), ["NoLossWithSurvivor"]);
    assert_eq!(search(1, "HandOff"), ["NoLossWithSurvivor"]);
    assert_eq!(search(3, "TailAcknowledgement"), ["HeldByEveryMember"]);
}

#[test]
fn bad_settings_name_their_cause() {
    for (path, value, cause) in [
        ("rings.inbox.replicas", "0", "from 1 to 256"),
        ("rings.inbox.repair", "0s", "above zero"),
        ("rings.inbox.evict_after", "1s", "before suspicion"),
        ("rings.inbox.mail.per_second", "-1", "negative"),
        ("rings.inbox.mail.per_second", "1e9", "over the limit"),
        ("rings.inbox.storeless_ids", "[\"0x10000000000000000\"]", "storeless_ids"),
        ("duration", "5min", "the last 10min"),
        ("ring.virtual_nodes", "2", "one id a machine"),
        ("maintenance.protocol", "Chord2003", "Zave2017"),
        ("script", "[(at: \"1s\", action: Inbox(Pass(7)))]", "not in the starting ring"),
    ] {
        let sandbox = Sandbox::new();
        let args = ["check", "inbox.ron", "--set", &format!("{path}={value}")];
        sandbox.write("inbox.ron", CHURN).chordsim(&args).exits(2).notes(cause);
    }
}
