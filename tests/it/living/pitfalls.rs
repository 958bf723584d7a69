//! Mistakes about joins, failures and warm-up that other implementations have shipped.

use chordsim::Point;

use super::{assert_metrics, column, findings, script, value};
use crate::support::{Sandbox, measure};

const A: &str = "bits: 4, members: [1, 5, 9, 14]";

/// Plays `steps`, leaves ten minutes for upkeep, and then measures.
fn settled(ring: &str, steps: &[(&str, &str)]) -> Point {
    measure(&format!(
        r#"(ring: ({ring}), maintenance: (protocol: Chord2003), {}, repeats: 5,
            lookups: (per_second: 2), warmup: "10min", duration: "1min")"#,
        script(steps)
    ))
}

#[track_caller]
fn assert_perfect(point: &Point, members: f64) {
    assert_metrics(
        point,
        &[
            ("population.end", members),
            ("health.ideal_at_end", 1.0),
            ("health.stale_fingers", 0.0),
            ("health.dead_fingers", 0.0),
            ("failure_rate", 0.0),
        ],
    );
}

#[test]
fn a_lone_node_takes_a_joiner_and_each_becomes_every_finger_of_the_other() {
    let point = settled("bits: 3, members: [0]", &[("1s", "Join(id: 4)")]);
    assert_perfect(&point, 2.0);
    assert_metrics(&point, &[("table_entries.min", 1.0), ("table_entries.max", 1.0)]);
}

#[test]
fn the_last_survivor_owns_every_key_and_can_be_joined() {
    let (ring, crash) = ("bits: 3, members: [1, 4]", ("1s", "Crash(id: 4)"));
    let alone = settled(ring, &[crash]);
    assert_perfect(&alone, 1.0);
    assert_metrics(&alone, &[("hops.max", 0.0)]);
    assert_perfect(&settled(ring, &[crash, ("2min", "Join(id: 6)")]), 2.0);
    // It is handed the survivor before that knows of the crash.
    assert_perfect(&settled(ring, &[crash, ("1s", "Join(id: 6)")]), 2.0);
}

#[test]
fn the_same_id_cannot_join_twice() {
    let scenario = |more: &str| {
        let script = script(&[("1s", "Join(id: 5)")]);
        format!(r#"(ring: ({A}), maintenance: (protocol: Chord2003), {script}, {more})"#)
    };
    let sandbox = Sandbox::new();
    sandbox.write("s.ron", scenario("")).run("run s.ron").exits(2).notes("5 cannot join");
    // Churn could have taken it, so only the run can tell.
    let point = measure(&scenario(r#"churn: (per_second: 0), duration: "2s""#));
    assert_metrics(&point, &[("churn.refused", 1.0), ("population.end", 4.0)]);
}

#[test]
fn a_short_list_keeps_its_last_entry_when_it_is_copied() {
    let steps = [("1s", "Stabilize(1)"), ("2s", "Crash(id: 5)"), ("3s", "Crash(id: 9)")];
    let scenario = format!(
        "(ring: ({A}, successors: 3, overrides: {{5: (successors: [9])}}), lookups: (count: 0),
          maintenance: (protocol: Chord2003, timers: false), {})",
        script(&steps)
    );
    // Node 1 outlives the loss of 5 and not that of 9, so its list was exactly those two.
    let found = findings(&scenario, 0);
    assert_eq!(found[0]["what"], "the loss of 9 left 1 without a live successor");
}

#[test]
fn joins_back_to_back_fall_into_order() {
    let steps = [("0s", "Join(id: 30)"), ("1ms", "Join(id: 20)")];
    assert_perfect(&settled("bits: 6, members: [10, 40]", &steps), 4.0);
}

#[test]
fn nothing_from_before_a_crash_reaches_the_node_that_returns() {
    // Node 5 has a lookup out as it crashes, and is back before the reply comes.
    let point = measure(&format!(
        r#"(ring: ({A}, successors: 2), maintenance: (protocol: Chord2003), {},
            network: (latency: Constant("1s")), routing: (timeout: "5s"), duration: "10min",
            lookups: (list: [(from: 5, key: 0, at: "9.9s"), (from: 5, key: 0, at: "9min")]))"#,
        script(&[("10s", "Crash(id: 5)"), ("11s", "Join(id: 5)")])
    ));
    assert_metrics(
        &point,
        &[
            ("lookups.unknown.origin_left", 1.0),
            ("lookups.correct", 1.0),
            ("health.ideal_at_end", 1.0),
            ("violations.total", 0.0),
        ],
    );
}

#[test]
fn a_node_that_returns_has_one_set_of_timers() {
    let rounds = |steps| {
        value(&settled(&format!("{A}, successors: 2"), steps), "maintenance.messages.stabilize")
    };
    let (undisturbed, returned) =
        (rounds(&[]), rounds(&[("10s", "Crash(id: 5)"), ("11s", "Join(id: 5)")]));
    assert_eq!(returned, undisturbed);
}

#[test]
fn the_warm_up_is_in_no_output() {
    let scenario = format!(
        r#"(ring: ({A}), maintenance: (protocol: Chord2003), warmup: "10s", duration: "10s",
            lookups: (list: [(from: 1, key: 12, at: "5s"), (from: 1, key: 12, at: "9.99s"),
                             (from: 1, key: 12, at: "15s")]))"#
    );
    let sandbox = Sandbox::new();
    let result = sandbox.write("s.ron", &scenario).run("run s.ron --trace --json").exits(0).json();
    assert_eq!(result["points"][0]["metrics"]["lookups.total"], 1);
    assert_eq!(measure(&scenario).histogram("hops").unwrap().samples(), 1);
    assert_eq!(sandbox.read("results/s/trace.jsonl").lines().count(), 1);
    let timeline = sandbox.read("results/s/timeline.csv");
    assert_eq!(column(&timeline, "lookups.total").iter().sum::<f64>(), 1.0);
    assert_eq!(column(&timeline, "time_s")[0], 10.0);
}

#[test]
fn the_population_is_a_level_that_the_warm_up_does_not_reset() {
    let point = settled(A, &[("1s", "Join(count: 3)"), ("630s", "Leave(count: 1)")]);
    assert_metrics(
        &point,
        &[
            ("population.change", 2.0),
            ("population.end", 6.0),
            ("churn.joins", 0.0),
            ("churn.leaves", 5.0),
        ],
    );
    assert!((value(&point, "population.mean") - 6.5).abs() < 1e-9);
}

#[test]
fn churn_gives_the_same_bytes_in_two_processes() {
    let scenario = r#"(
        repeats: 2, ring: (bits: 100, nodes: 20, virtual_nodes: 2, successors: 4), keys: (count: 99),
        network: (latency: Exponential(mean: "40ms"), loss: 0.01), lookups: (per_second: 1),
        maintenance: (fingers: RandomOne, sample: Constant("1min")), duration: "5min",
        churn: (session: Weibull(shape: 0.6, scale: "5min"), offline: Constant("1min"), graceful: 0.5),
        script: [(at: "1min", action: Partition(fraction: 0.3)), (at: "2min", action: Heal)],
        sweep: {"maintenance.protocol": [Chord2003, Zave2017]},
    )"#;
    let sandbox = Sandbox::new();
    sandbox.write("s.ron", scenario).run("run s.ron --out a --jobs 1").exits(0);
    sandbox.run("run a/s/result.json --out b --jobs 3").exits(0);
    assert!(sandbox.files("a") == sandbox.files("b"));
}
