//! Who comes and goes, and what moves with them.

use super::{PROTOCOLS, assert_metrics, assert_near, column, points, script, value};
use crate::support::{Sandbox, measure};

/// With `Chord2003` and no lookups.
fn quiet(fields: &str) -> String {
    format!("(maintenance: (protocol: Chord2003), lookups: (count: 0), {fields})")
}

#[test]
fn a_join_or_a_leave_moves_the_keys_of_its_own_arc() {
    let after = |action| {
        let script = script(&[("1s", action)]);
        measure(&quiet(&format!(
            r#"ring: (bits: 6, members: [8, 40], successors: 2), keys: (count: 64000), {script},
               duration: "1min""#
        )))
    };
    // The joiners have the smallest arcs, and the second one's passes zero.
    for (join, positions) in [("Join(id: 12)", 4.0), ("Join(id: 1)", 25.0)] {
        let point = after(join);
        assert_eq!(point.histogram("keys.moved").unwrap().samples(), 1);
        assert_near(value(&point, "keys.moved.max"), 1000.0 * positions, 0.05);
    }
    let point = after("Join(id: 12)");
    assert_eq!(value(&point, "keys.moved.max"), value(&point, "load.min"));
    let point = after("Leave(id: 40)");
    assert_near(value(&point, "keys.moved.max"), 32000.0, 0.02);
    assert_metrics(&point, &[("load.max", 64000.0)]);
}

#[test]
fn virtual_nodes_come_and_go_with_their_machine() {
    let point = measure(&quiet(&format!(
        r#"ring: (nodes: 10, virtual_nodes: 4, successors: 8), keys: (count: 1000),
           duration: "20min", {}"#,
        script(&[
            ("1s", "Join(count: 5)"),
            ("5min", "Crash(count: 1)"),
            ("8min", "Leave(count: 2)")
        ])
    )));
    assert_metrics(
        &point,
        &[
            ("churn.joins", 5.0),
            ("churn.crashes", 1.0),
            ("churn.leaves", 2.0),
            ("population.end", 48.0),
            ("health.ideal_at_end", 1.0),
        ],
    );
    assert_eq!(point.histogram("load").unwrap().samples(), 12);
    assert_eq!(point.histogram("keys.moved").unwrap().samples(), 32);
}

#[test]
fn a_crashed_node_returns_with_its_id_under_every_protocol() {
    for protocol in PROTOCOLS {
        let point = measure(&format!(
            r#"(ring: (bits: 6, members: [10, 20, 30, 40, 50], successors: 2), {}, duration: "20min",
                maintenance: (protocol: {protocol}),
                lookups: (judge: OriginalOwner, list: [(from: 40, key: 15, at: "19min")]))"#,
            script(&[("10s", "Crash(id: 20)"), ("11s", "Join(id: 20)")])
        ));
        assert_metrics(&point, &[("lookups.correct", 1.0), ("health.ideal_at_end", 1.0)]);
    }
}

#[test]
fn a_machine_that_was_offline_returns_with_its_ids() {
    // Nobody is away at the start, so every key soon has its first owner again.
    let failure_rate = |offline: &str| {
        let point = measure(&format!(
            r#"(ring: (nodes: 20, virtual_nodes: 2, successors: 8), maintenance: (), duration: "1h",
                churn: (session: Exponential(mean: "20min"), {offline}),
                lookups: (per_second: 0.5, judge: OriginalOwner))"#
        ));
        value(&point, "failure_rate")
    };
    assert!(failure_rate(r#"offline: Constant("1s")"#) < 0.2);
    assert!(failure_rate("") > 0.5);
}

#[test]
fn heavy_tailed_sessions_start_in_the_stationary_state() {
    // The mean session is 2,000 s. Fresh sessions would end 27% of all in the first 100 s.
    let point = measure(
        r#"(ring: (nodes: 2000, successors: 8), maintenance: (timers: false), lookups: (count: 0),
            churn: (session: Weibull(shape: 0.5, scale: "1000s"), offline: Constant("1000s")),
            duration: "100s", repeats: 8)"#,
    );
    let expected = 8.0 * 2000.0 * 100.0 / 2000.0;
    assert_near(value(&point, "churn.crashes"), expected, 0.12);
    assert_near(value(&point, "churn.joins"), expected, 0.12);
}

#[test]
fn poisson_churn_keeps_its_rates_and_is_the_same_for_every_protocol() {
    let runs = points(
        r#"(ring: (nodes: 300, successors: 8), maintenance: (), lookups: (count: 0),
            churn: (per_second: 1, graceful: 0.25), duration: "1000s",
            sweep: {"maintenance.protocol": [Chord2003, Zave2017]})"#,
    );
    for (metric, expected) in
        [("churn.joins", 1000.0), ("churn.crashes", 750.0), ("churn.leaves", 250.0)]
    {
        assert_near(value(&runs[0], metric), expected, 3.0 / f64::sqrt(expected));
        assert_eq!(value(&runs[0], metric), value(&runs[1], metric));
    }
}

#[test]
fn a_script_picks_by_count_fraction_and_arc() {
    for (action, members) in [
        ("Crash(count: 3)", 13.0),
        ("Leave(fraction: 0.25)", 12.0),
        ("Crash(arc: (56, 4))", 12.0),
        ("Crash(arc: (0, 28), fraction: 0.5)", 12.0),
        ("Join(fraction: 0.5)", 24.0),
        // The arc has room for three.
        ("Join(count: 5, arc: (0, 4))", 19.0),
        (r#"FlashCrowd(count: 7, over: "10s")"#, 23.0),
    ] {
        let point = measure(&quiet(&format!(
            r#"ring: (bits: 6, nodes: 16, layout: Even, successors: 5), duration: "1min", {}"#,
            script(&[("1s", action)])
        )));
        assert_eq!(value(&point, "population.end"), members, "{action}");
    }
}

#[test]
fn a_script_stops_the_churn_and_starts_the_lookups() {
    let scenario = format!(
        r#"(ring: (nodes: 100, successors: 8), maintenance: (), churn: (per_second: 0.5),
            lookups: (per_second: 5), duration: "1000s", plots: [], {})"#,
        script(&[("200s", "StopChurn"), ("900s", "StartLookups")])
    );
    let sandbox = Sandbox::new();
    sandbox.write("s.ron", scenario).run("run s.ron").exits(0);
    let timeline = sandbox.read("results/s/timeline.csv");
    let (members, lookups) =
        (column(&timeline, "population.mean"), column(&timeline, "lookups.total"));
    assert!(members[..20].iter().any(|&level| level != members[0]));
    assert!(members[30..].iter().all(|level| (level - members[99]).abs() < 1e-9));
    assert!(lookups[..90].iter().all(|&count| count == 0.0));
    assert!(lookups[90..].iter().all(|&count| count > 0.0));
}

#[test]
fn churn_spares_the_stable_base_and_the_last_member() {
    let left = |maintenance: &str| {
        let point = measure(&format!(
            r#"(ring: (nodes: 12, successors: 3), maintenance: ({maintenance}), duration: "10min",
                lookups: (per_second: 1), {})"#,
            script(&[("1s", "Crash(count: 99)")])
        ));
        value(&point, "population.end")
    };
    assert_eq!((left("stable_base: true"), left("")), (4.0, 1.0));
}

#[test]
fn churn_that_would_empty_the_ring_ends_and_says_what_it_refused() {
    for protocol in PROTOCOLS {
        let point = measure(&format!(
            r#"(ring: (nodes: 3, successors: 2), maintenance: (protocol: {protocol}), duration: "5min",
                churn: (session: Constant("10s"), offline: Constant("1h")), lookups: (per_second: 1))"#
        ));
        assert!(value(&point, "churn.refused") > 0.0 && value(&point, "population.end") >= 1.0);
    }
}
