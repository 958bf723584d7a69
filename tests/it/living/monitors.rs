//! Each invariant's monitor is tripped, and each assumption is broken without blame.

use chordsim::Scenario;
use serde_json::json;

use super::{assert_metrics, findings, script, value};
use crate::support::measure;

/// Only `steps` happen, on a ring of six bits with lists of two.
fn replay(ring: &str, maintenance: &str, steps: &[(&str, &str)]) -> String {
    format!(
        r#"(ring: (bits: 6, successors: 2, {ring}), maintenance: (timers: false, {maintenance}),
            lookups: (count: 0), duration: "1min", plots: [], {})"#,
        script(steps)
    )
}

#[track_caller]
fn assert_excused(scenario: &str, cause: &str) {
    let found = findings(scenario, 0);
    assert!(found.len() == 1 && found[0]["invariant"].is_null(), "{found:?}");
    assert!(found[0]["what"].as_str().unwrap().contains(cause), "{found:?}");
    assert_metrics(&measure(scenario), &[("assumptions_broken", 1.0), ("violations.total", 0.0)]);
}

#[test]
fn each_counterexample_trips_its_monitor_and_spares_the_corrected_protocol() {
    for (name, invariant) in [
        ("connected-appendages", "ConnectedAppendages"),
        ("at-least-one-ring", "AtLeastOneRing"),
        ("ordered-ring", "OrderedRing"),
        ("at-most-one-ring", "AtMostOneRing"),
    ] {
        let results = Scenario::bundled(&format!("zave/{name}")).unwrap().run().unwrap();
        assert_eq!(value(&results.points()[0], &format!("violations.{invariant}")), 1.0);
        assert!(results.passed(), "{name}");
    }
    assert!(Scenario::bundled("zave/at-most-one-ring-corrected").unwrap().run().unwrap().passed());
}

#[test]
fn adopting_a_dead_node_trips_one_live_successor() {
    let steps = [
        ("1s", "Crash(id: 20)"),
        ("2s", "Join(id: 10, via: 6)"),
        ("3s", "Stabilize(10)"),
        ("4s", "Crash(id: 10)"),
        ("5s", "Stabilize(6)"),
    ];
    let run = |without| replay("members: [6, 12, 20, 30, 50, 60]", without, &steps);
    let unsafe_run = measure(&run("without: [AdoptOnlyIfAlive]"));
    assert_metrics(&measure(&run("")), &[("violations.total", 0.0), ("assumptions_broken", 0.0)]);
    assert_metrics(&unsafe_run, &[("violations.OneLiveSuccessor", 1.0)]);
}

#[test]
fn a_join_that_is_not_checked_again_trips_the_monitors_of_lists() {
    let steps = [
        ("1s", "Join(id: 20, via: 10)"),
        ("2s", "Stabilize(20)"),
        ("3s", "Stabilize(10)"),
        // Node 10 adopts 20 after it has answered this lookup, and before it is asked for its list.
        ("3.1s", "Join(id: 25, via: 10)"),
        ("4s", "Crash(id: 30)"),
        ("5s", "Join(id: 30, via: 25)"),
    ];
    let run = |without| replay("members: [10, 30, 40, 50, 60]", without, &steps);
    let found = findings(&run("without: [JoinRecheck]"), 1);
    let of = |invariant: &str| {
        let finding = found.iter().find(|finding| finding["invariant"] == invariant);
        finding.unwrap_or_else(|| panic!("no {invariant} in {found:?}"))
    };
    assert_eq!(of("SufficientPrincipals")["at_s"], 3.25);
    assert_eq!(
        of("OrderedSuccessorLists")["nodes"],
        json!([{"id": "25", "successors": ["20", "30"], "dead": []}])
    );
    assert_eq!(
        of("NoDuplicates")["nodes"],
        json!([{"id": "30", "successors": ["20", "30"], "dead": ["30"]}])
    );
    assert!(findings(&run(""), 0).is_empty());
}

#[test]
fn a_large_ring_is_watched_too() {
    let members: Vec<_> = (0..300).map(|node| node * 10).collect();
    let point = measure(&format!(
        r#"(ring: (bits: 12, members: {members:?}, successors: 2), lookups: (count: 0),
            maintenance: (protocol: Chord2001, timers: false), {})"#,
        script(&[("1s", "Crash(id: 10)"), ("2s", "Join(id: 5, via: 0)")])
    ));
    assert_metrics(&point, &[("violations.ConnectedAppendages", 1.0)]);
}

#[test]
fn faults_outside_the_assumptions_are_not_held_against_the_protocol() {
    let (five, three) = ("members: [10, 20, 30, 40, 50]", "members: [10, 20, 30]");
    let with = |ring, action| replay(ring, "", &[("1s", action), ("2s", "StartTimers")]);
    assert_excused(&with(five, "Crash(ids: [20, 30])"), "left 10 without a live successor");
    assert_excused(&with(three, "Crash(id: 20)"), "one of only r+1 principals");
    assert_excused(&with(five, "Partition(ids: [10, 30])"), "partitioned");
    for (start, invariant) in
        [("Split(rings: 2)", "AtMostOneRing"), ("Loopy(laps: 2)", "OrderedRing")]
    {
        let ring = format!("nodes: 9, start: {start}");
        assert_excused(&replay(&ring, "", &[]), &format!("the starting ring breaks {invariant}"));
    }
    let lossy = r#"(ring: (nodes: 9, successors: 2), network: (loss: 0.3), routing: (retries: 0), maintenance: ())"#;
    assert_excused(lossy, "which lives, for dead (under `network.loss`");
}

#[test]
fn a_breach_that_outlasts_a_row_is_seen_on_a_ring_of_any_size() {
    for (nodes, warmup) in [(100, "0s"), (200, "0s"), (3000, "0s"), (200, "10min")] {
        let members: Vec<_> = (0..nodes).map(|node| node * 10).collect();
        let point = measure(&format!(
            r#"(ring: (bits: 16, members: {members:?}, successors: 2), lookups: (count: 0),
                maintenance: (protocol: Chord2001, timers: false), warmup: "{warmup}",
                duration: "10min", {})"#,
            script(&[
                ("1s", "Crash(id: 10)"),
                ("2s", "Join(id: 5, via: 0)"),
                ("9s", "Crash(id: 5)")
            ])
        ));
        assert_metrics(&point, &[("violations.ConnectedAppendages", 1.0)]);
    }
}

#[test]
fn the_monitored_share_ends_at_a_broken_assumption() {
    let share = |action| {
        let scenario = replay("members: [10, 20, 30, 40, 50]", "", &[("15s", action)]);
        value(&measure(&scenario), "monitored_share")
    };
    assert_eq!([share("Crash(id: 20)"), share("Crash(ids: [20, 30])")], [1.0, 0.25]);
    assert_eq!(measure("(lookups: (count: 1))").metric("monitored_share"), None);
}
