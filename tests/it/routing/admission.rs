//! Stabilization over links: tokens, candidates and permits.

use super::*;

/// 10 lists four successors, and is linked to the first alone.
const THREE_CANDIDATES: [&str; 3] = [
    "ring.successors=4",
    "rings.links.unlinked=[(10, 70), (10, 100), (10, 130)]",
    r#"rings.links.handshake=Constant("10s")"#,
];

#[test]
fn a_query_waits_for_its_link() {
    let unlinked = "rings.links.unlinked=[(10, 40)]";
    // The offer and its answer take two hops each. A query, a report and a notice follow.
    play(&[unlinked], "1s Stabilize(10)").has("maintenance.messages.stabilize", 7);
    play(&[unlinked, "rings.links.handshake_failure=1"], "1s Stabilize(10)")
        .has("maintenance.messages.stabilize", 4)
        .has("assumptions_broken", 0);
}

#[test]
fn what_a_handshake_sets_off_is_held_like_any_message() {
    let cues = "1s Stabilize(10); 2s HoldMessages; 9s Deliver(message: AskView, from: 10, to: 40)";
    play(&["rings.links.unlinked=[(10, 40)]", r#"rings.links.handshake=Constant("5s")"#], cues)
        .has("churn.refused", 0)
        .has("maintenance.messages.stabilize", 5);
}

#[test]
fn a_report_admits_its_candidates_one_at_a_time() {
    for (duration, offers) in [("duration=10s", 1), ("duration=20s", 2), ("duration=5min", 3)] {
        play(&[&THREE_CANDIDATES[..], &[duration]].concat(), "1s Stabilize(10)")
            .has("links.offers", offers);
    }
}

#[test]
fn a_permit_is_used_once_even_if_its_handshake_fails() {
    play(
        &[&THREE_CANDIDATES[..], &["rings.links.handshake_failure=1"]].concat(),
        "1s Stabilize(10)",
    )
    .has("links.offers", 3)
    .has("links.failed", 3);
}

#[test]
fn a_report_loses_its_budget_with_its_reporter_but_not_its_permit() {
    play(&THREE_CANDIDATES, "1s Stabilize(10); 5s Leave(id: 40)")
        .has("links.offers", 1)
        .has("links.made", 1);
}

#[test]
fn no_round_starts_while_a_report_is_being_processed() {
    let messages = |cues| play(&THREE_CANDIDATES, cues).of("maintenance.messages.stabilize");
    let one_round = messages("1s Stabilize(10)");
    assert_eq!(messages("1s Stabilize(10); 25s Stabilize(10)"), one_round);
    assert_eq!(messages("1s Stabilize(10); 40s Stabilize(10)"), one_round + 3.0);
}

#[test]
fn a_request_waits_for_the_liveness_deadline() {
    let asleep = |lasting| format!(r#"1s Suspend(id: 40, lasting: "{lasting}"); 1s Stabilize(10)"#);
    play(&[], &asleep("44s")).has("health.wrong_successors", 0).has("assumptions_broken", 0);
    // 10 drops 40, and takes it back when it wakes.
    play(&[], &asleep("46s"))
        .has_in("health.wrong_successors", f64::MIN_POSITIVE..)
        .has("health.ideal_at_end", 1)
        .has("assumptions_broken", 1);
}

#[test]
fn a_late_report_changes_the_list_only_without_tokens() {
    // 40 leaves with its report on the way, after a newer one has come from 70.
    let cues = "1s HoldMessages; 2s Stabilize(10); 3s Deliver(message: AskView, from: 10, to: 40);
        4s Crash(id: 40); 5s TimeOut(message: AskView, from: 10, to: 40);
        6s Deliver(message: AskView, from: 10, to: 70); 7s Deliver(message: View, from: 70, to: 10);
        8s Deliver(message: View, from: 40, to: 10)";
    play(&[], cues).has("churn.refused", 0).holds();
    play(&["rings.links.without=[RequestTokens]"], cues).breaks(&["NoStaleReport"]);
}

#[test]
fn a_joiner_whose_bootstrap_has_gone_signals_through_its_predecessor() {
    // 220 takes the slot for which the predecessor, 10, would be the hint.
    for (fingers, via) in [("Ranges", 130), ("Ranges", 220), ("Off", 130)] {
        let cues = format!("1s Join(id: 25, via: {via}); 10s Leave(id: {via}); 20s Stabilize(25)");
        play(&[&format!("maintenance.fingers={fingers}")], &cues)
            .has("links.unanswered", 0)
            .has("links.made", 3);
    }
}

#[test]
fn a_member_that_has_lost_every_link_bootstraps_again() {
    // 10 is both the bootstrap and the predecessor of 25.
    let stabilize_at =
        |time| format!("1s Join(id: 25, via: 10); 10s Leave(id: 10); {time} Stabilize(25)");
    play(&[], &stabilize_at("54s")).has("links.unanswered", 1).has("links.made", 0);
    play(&[], &stabilize_at("56s")).has("links.unanswered", 0).has_in("links.made", 1.0..);
}

#[test]
fn a_crowd_joins_through_one_bootstrap_and_nobody_is_taken_for_dead() {
    assert!(Scenario::bundled("rings/bootstrap").unwrap().run().unwrap().passed());
}

#[test]
fn a_suspended_joiner_outlives_its_bootstrap() {
    // The first attempt fails, and the second is handed to the joiner while it is suspended.
    for departure in ["Crash", "Leave"] {
        let cues = format!(
            r#"1s Join(id: 25, via: 10); 1s Suspend(id: 25, lasting: "1s"); 1500ms {departure}(id: 10)"#
        );
        play(&[], &cues).holds();
    }
}

#[test]
fn late_reports_that_are_taken_keep_a_ring_busy_which_would_have_gone_silent() {
    let run = |without| {
        let settings = [
            "ring.successors=5",
            r#"maintenance=(stabilize: Constant("5s"), fingers: Off)"#,
            r#"network.latency=Uniform(min: "60ms", max: "500ms")"#,
            "rings.links.liveness=100ms",
            "routing.retries=0",
            "duration=100s",
            without,
        ];
        // The replies are late, and not refused a route.
        play(&settings, "")
            .has("assumptions_broken", 1)
            .has_in("links.unexplained_suspicions", 1.0..)
    };
    // Each of the 8 nodes asks each of its 5 entries once, and has at most "pending" and an answer.
    let metric = "maintenance.messages.stabilize";
    run("rings.links.without=[]").has_in(metric, ..=8.0 * 5.0 * 3.0);
    // Every reply brings a list back, but a node still asks only once for each 100 ms that it waits.
    run("rings.links.without=[RequestTokens]").has_in(metric, 1_000.0..=8.0 * 1_000.0 * 3.0);
}
