//! What each protocol promises, and what its maintenance costs.

use chordsim::Scenario;

use super::{PROTOCOLS, assert_metrics, assert_near, points, script, value};
use crate::support::measure;

#[test]
fn after_any_churn_within_its_assumptions_zave_breaks_nothing_and_stays_ideal() {
    let seeds: Vec<_> = (1..=5).collect();
    let runs = points(&format!(
        r#"(
        network: (latency: Exponential(mean: "80ms", max: "240ms")),
        maintenance: (stabilize: Exponential(mean: "4s")),
        lookups: (per_second: 0.1),
        script: [(at: "3min", action: StopChurn)],
        warmup: "8min",
        duration: "2min",
        sweep: {{
            "seed": {seeds:?},
            "ring": [
                (bits: 4, nodes: 5, successors: 2),
                (bits: 6, nodes: 10, successors: 3),
                (bits: 80, nodes: 8, virtual_nodes: 2, successors: 5),
            ],
            "churn": [
                (per_second: 0.1, graceful: 0.3),
                (session: Exponential(mean: "1min"), offline: Exponential(mean: "2s")),
            ],
            "routing": [(), (style: Recursive, on_timeout: Reroute)],
            "maintenance.stable_base": [false, true],
        }})"#
    ));
    assert!(runs.iter().all(|run| value(run, "violations.total") == 0.0));
    let within: Vec<_> =
        runs.iter().filter(|run| value(run, "assumptions_broken") == 0.0).collect();
    assert!(within.len() > runs.len() / 2, "only {} runs kept to the assumptions", within.len());
    for run in within {
        assert_metrics(run, &[("health.ideal_at_end", 1.0), ("health.wrong_successors", 0.0)]);
        // Healing counts to the last moment with a wrong pointer, so none was wrong after this.
        assert!(run.metric("health.heal_s.max").is_none_or(|seconds| seconds < 300.0));
    }
}

#[test]
fn an_undisturbed_ring_stays_ideal_and_pays_what_its_messages_add_up_to() {
    // A round is a question, its answer and a notification. A ping or a copied list takes two.
    for (protocol, stabilize, predecessor) in
        [("Chord2001", 7.0, 2.0), ("Chord2003", 3.0, 2.0), ("Zave2017", 3.0, 0.0)]
    {
        let point = measure(&format!(
            r#"(ring: (nodes: 50, successors: 3), maintenance: (protocol: {protocol}, fingers: Off),
                lookups: (per_second: 1), warmup: "1min", duration: "5min")"#
        ));
        let rounds = 50.0 * 10.0;
        assert_metrics(
            &point,
            &[
                ("maintenance.messages.predecessor", predecessor * rounds),
                ("maintenance.messages.fingers", 0.0),
                ("health.wrong_successors", 0.0),
                ("health.ideal_at_end", 1.0),
                ("failure_rate", 0.0),
            ],
        );
        // Now and then a `Zave2017` node is busy, and says so before it answers.
        let slack = if protocol == "Zave2017" { 0.02 } else { 1e-9 };
        assert_near(value(&point, "maintenance.messages.stabilize"), stabilize * rounds, slack);
        let rate = (stabilize + predecessor) / 30.0;
        assert_near(value(&point, "maintenance.messages_per_node_s"), rate, slack);
    }
}

#[test]
fn every_way_of_fixing_fingers_mends_them_and_off_does_not() {
    let stale = points(&format!(
        r#"(ring: (nodes: 40, successors: 6), lookups: (count: 0), warmup: "15min", duration: "1s",
            maintenance: (fix_fingers: Constant("5s")), {},
            sweep: {{"maintenance.fingers": [OnePerRound, RandomOne, All, Off]}})"#,
        script(&[("1s", "Crash(count: 8)"), ("2min", "Join(count: 20)")])
    ));
    let stale: Vec<_> = stale.iter().map(|point| value(point, "health.stale_fingers")).collect();
    assert!(stale[..3] == [0.0; 3] && stale[3] > 0.4, "{stale:?}");
}

#[test]
fn a_death_is_learnt_only_by_silence_and_only_chord2003_says_goodbye() {
    for protocol in PROTOCOLS {
        for action in ["Crash(id: 20)", "Leave(id: 20)"] {
            let point = measure(&format!(
                r#"(ring: (bits: 6, members: [10, 20, 30, 40], successors: 2), {},
                    maintenance: (protocol: {protocol}, timers: false), routing: (on_timeout: GiveUp),
                    lookups: (list: [(from: 10, key: 15, at: "1h")]))"#,
                script(&[("1s", action)])
            ));
            let is_told = (protocol, action) == ("Chord2003", "Leave(id: 20)");
            assert_eq!(value(&point, "lookups.correct") == 1.0, is_told, "{protocol} {action}");
        }
    }
}

#[test]
fn eviction_saves_the_second_lookup_its_timeout() {
    let timeouts = points(&format!(
        r#"(ring: (bits: 6, members: [1, 8, 14, 21, 32, 38, 42, 48, 51, 56], successors: 2), {},
            routing: (on_timeout: Reroute), maintenance: (timers: false),
            lookups: (list: [(from: 8, key: 54, at: "2s"), (from: 8, key: 54, at: "9s")]),
            sweep: {{"maintenance.evict": [true, false]}})"#,
        script(&[("1s", "Crash(id: 42)")])
    ));
    assert_metrics(&timeouts[0], &[("timeouts.max", 1.0), ("timeouts.min", 0.0)]);
    assert_metrics(&timeouts[1], &[("timeouts.max", 1.0), ("timeouts.min", 1.0)]);
}

#[test]
fn only_the_remedies_mend_a_split_or_a_loop() {
    for protocol in PROTOCOLS {
        for (start, remedy) in
            [("Split(rings: 2)", "sample"), ("Loopy(laps: 2)", "strong_stabilize")]
        {
            let runs = points(&format!(
                r#"(ring: (nodes: 15, successors: 3, start: {start}), repeats: 3,
                    lookups: (count: 0), duration: "1h", sweep: {{"maintenance": [
                        (protocol: {protocol}), (protocol: {protocol}, {remedy}: Constant("1min")),
                    ]}})"#
            ));
            let ideal: Vec<_> = runs.iter().map(|run| value(run, "health.ideal_at_end")).collect();
            assert_eq!(ideal, [0.0, 1.0], "{protocol} {start}");
        }
    }
}

#[test]
fn a_wrong_successor_is_counted_for_exactly_as_long_as_it_lasts() {
    let point = measure(&format!(
        r#"(ring: (bits: 6, members: [10, 20, 30, 40, 50], successors: 2), lookups: (count: 0),
            maintenance: (protocol: Chord2003, timers: false), duration: "100s", {})"#,
        script(&[
            ("10s", "Crash(id: 20)"),
            ("19s", "Flush(30)"),
            ("29.5s", "Stabilize(10)"),
            ("40s", "Stabilize(50)")
        ])
    ));
    // One of four members, from the crash until its timeout at 30 s.
    assert_near(value(&point, "health.wrong_successors"), 0.25 * 20.0 / 100.0, 1e-9);
    // The last list to name 20 is replaced one round trip after 40 s.
    assert_near(value(&point, "health.heal_s.max"), 30.1, 1e-9);
}

#[test]
fn check_predecessor_is_another_name_for_flush() {
    let messages = |action: &str| {
        let text = format!(
            r#"(ring: (bits: 6, members: [10, 30]), maintenance: (protocol: Chord2003, timers: false),
                lookups: (count: 0), script: [(at: "1s", action: {action}(10))])"#
        );
        crate::support::measure(&text).metric("maintenance.messages.predecessor")
    };
    assert_eq!(["Flush", "CheckPredecessor"].map(messages), [Some(2.0); 2]);
}

#[test]
fn the_original_owner_is_not_found_once_it_has_crashed() {
    let mut scenario = Scenario::bundled("paper/failure-after-repair").unwrap();
    for (path, value) in [
        ("ring.nodes", "200"),
        ("ring.layout", "Even"),
        ("repeats", "1"),
        ("faults.crashed", "0.2"),
    ] {
        scenario.set(path, value).unwrap();
    }
    assert_near(value(&scenario.run().unwrap().points()[0], "failure_rate"), 0.2, 0.1);
    scenario.set("lookups.judge", "CurrentOwner").unwrap();
    assert!(value(&scenario.run().unwrap().points()[0], "failure_rate") < 0.01);
}

#[test]
fn update_of_2001_goes_on_to_the_first_live_entry() {
    let point = measure(&format!(
        r#"(ring: (bits: 6, members: [5, 9, 14, 22], successors: 3),
            maintenance: (protocol: Chord2001, timers: false),
            lookups: (list: [(from: 5, key: 7, at: "10s")]), {})"#,
        script(&[("1s", "Crash(ids: [9, 14])"), ("2s", "Update(5)")])
    ));
    assert_metrics(&point, &[("lookups.correct", 1.0)]);
}

#[test]
fn each_addition_to_figure_6_has_a_case_that_needs_it() {
    let newcomers = [
        ("1s", "Join(id: 14, via: 10)"),
        ("2s", "Join(id: 12, via: 10)"),
        // Cut off, node 10 is not told of either.
        ("3s", "Partition(id: 10)"),
        ("4s", "Stabilize(14)"),
        ("5s", "Stabilize(12)"),
        ("6s", "Stabilize(12)"),
        ("7s", "Heal"),
        ("8s", "Stabilize(10)"),
    ];
    let dead_answer = [("1s", "Crash(id: 20)"), ("2s", "Join(id: 12, via: 10)")];
    let dead_list = [("1s", "Crash(ids: [20, 30])"), ("2s", "Stabilize(10)")];
    for (addition, steps, metric, with, without) in [
        ("RepeatUntilSettled", &newcomers[..], "lookups.correct", 1.0, 0.0),
        ("CheckJoinSuccessor", &dead_answer, "violations.ConnectedAppendages", 0.0, 1.0),
        ("FallBackOnFingers", &dead_list, "lookups.correct", 1.0, 0.0),
    ] {
        let run = |without| {
            measure(&format!(
                r#"(ring: (bits: 6, members: [10, 20, 30, 45, 50], successors: 2),
                    maintenance: (protocol: Chord2003, timers: false, without: [{without}]),
                    lookups: (list: [(from: 10, key: 11, at: "20s")]), {})"#,
                script(steps)
            ))
        };
        assert_eq!([value(&run(""), metric), value(&run(addition), metric)], [with, without]);
    }
}
