//! Fingers by level: damage, measurements, and the policies that have no timer.

use chordsim::Point;

use crate::support::{Sandbox, assert_refused, measure};

/// 1,024 random nodes with one successor, and 20,000 lookups on ten rings, as the independent model has.
fn damaged(faults: &str) -> Point {
    measure(&format!(
        "(repeats: 10, ring: (successors: 1), routing: (on_timeout: Reroute), \
         lookups: (count: 2000, by_level: true), faults: ({faults}))"
    ))
}

#[track_caller]
fn assert_near(point: &Point, metric: &str, expected: f64, share: f64) {
    let ours = point.metric(metric).unwrap();
    assert!((ours - expected).abs() <= share * expected, "{metric} is {ours}, not {expected}");
}

fn by_level(point: &Point, metric: &str) -> Vec<f64> {
    (0..32).map_while(|level| point.metric(&format!("{metric}.level.{level}"))).collect()
}

#[test]
fn dead_levels_cost_what_an_independent_model_says() {
    for (levels, hops, timeouts) in [
        ("0", 5.36, 0.74),
        ("3", 5.34, 0.72),
        ("7", 5.20, 0.49),
        ("9", 5.01, 0.19),
        ("0, 2, 4", 6.31, 2.18),
        ("0, 1", 6.83, 3.84),
        ("0, 1, 2", 10.28, 13.4),
        ("3, 4, 5", 9.68, 11.9),
        ("0, 1, 2, 3", 17.4, 39.5),
    ] {
        let point = damaged(&format!("dead_fingers: 1, levels: [{levels}]"));
        assert_near(&point, "hops.mean", hops, 0.04);
        assert_near(&point, "timeouts.mean", timeouts, 0.1);
        assert_eq!(point.metric("failure_rate"), Some(0.0));
        let silent = (0..).zip(by_level(&point, "timeouts")).filter(|it| it.1 > 0.0);
        assert_eq!(Vec::from_iter(silent.map(|it| it.0.to_string())).join(", "), levels);
    }
}

#[test]
fn so_do_dead_fingers_at_every_level() {
    for (share, hops, timeouts) in [(0.1, 5.15, 0.50), (0.25, 5.70, 1.63), (0.5, 7.32, 5.92)] {
        let point = damaged(&format!("dead_fingers: {share}"));
        assert_near(&point, "hops.mean", hops, 0.04);
        assert_near(&point, "timeouts.mean", timeouts, 0.1);
    }
}

#[test]
fn each_level_of_a_healthy_ring_carries_the_models_share() {
    let point = damaged("");
    let shares = [0.103, 0.102, 0.101, 0.101, 0.100, 0.096, 0.091, 0.080, 0.069, 0.054];
    for (level, share) in shares.into_iter().enumerate() {
        assert_near(&point, &format!("hops.level.{level}"), 4.86 * share, 0.04);
    }
}

#[test]
fn a_missing_level_costs_the_hops_of_a_dead_one_and_no_timeouts() {
    let [missing, dead] =
        ["missing", "dead"].map(|it| damaged(&format!("{it}_fingers: 1, levels: [1, 2]")));
    assert_eq!(by_level(&missing, "hops"), by_level(&dead, "hops"));
    assert_eq!(missing.metric("timeouts.mean"), Some(0.0));
}

#[test]
fn the_levels_add_up_to_the_totals() {
    let churn = r#"churn: (session: Exponential(mean: "5min")), warmup: "3s""#;
    for settings in [
        "ring: (bits: 6, nodes: 40), faults: (dead_fingers: 0.4)",
        "ring: (bits: 64, nodes: 64, layout: WorstCase), faults: (dead_fingers: 0.5)",
        "ring: (nodes: 99, base: 4), routing: (on_timeout: GiveUp), faults: (crashed: 0.2)",
        "ring: (nodes: 99), routing: (style: Recursive), network: (loss: 0.1)",
        r#"ring: (nodes: 99), routing: (proximity: true), faults: (dead_fingers: 0.3), network: (latency: Euclidean(mean: "50ms"))"#,
        &format!("ring: (nodes: 99), {churn}"),
        &format!(
            "ring: (nodes: 99), routing: (style: Recursive), store: (), keys: (count: 9), {churn}"
        ),
    ] {
        let point =
            measure(&format!("({settings}, lookups: (count: 900, per_second: 9, by_level: true))"));
        for metric in ["hops", "timeouts"] {
            let sum = by_level(&point, metric).iter().sum();
            assert!(sum > 0.0, "{settings}");
            assert_near(&point, &format!("{metric}.mean"), sum, 1e-9);
        }
    }
}

#[test]
fn levels_are_measured_only_if_asked_for_and_change_nothing_else() {
    let run = |more: &str| measure(&format!("(ring: (nodes: 99), lookups: (count: 500), {more})"));
    let [plain, all] = ["", "faults: (levels: [])"].map(run);
    assert!(by_level(&plain, "hops").is_empty() && by_level(&all, "hops").len() == 32);
    assert!(plain.metrics().all(|(name, value)| all.metric(&name) == Some(value)));
}

#[test]
fn a_living_ring_says_which_levels_are_stale_or_dead() {
    let point = measure(
        r#"(ring: (nodes: 60), faults: (dead_fingers: 1, levels: [1]), duration: "10s",
            maintenance: (fingers: Off, evict: false), lookups: (count: 0))"#,
    );
    for metric in ["health.stale_fingers", "health.dead_fingers"] {
        assert_eq!(by_level(&point, metric)[..3], [0.0, 1.0, 0.0]);
    }
}

#[test]
fn what_cannot_work_is_refused() {
    assert_refused("(ring: (bits: 12), faults: (levels: [12]))", "has the levels 0 to 11");
    assert_refused("(overlay: Kademlia, lookups: (by_level: true))", "those of Chord's fingers");
    assert_refused("(maintenance: (fingers: OnFailure, evict: false))", "would do nothing");
    assert_refused(r#"(plots: [(metrics: ["load"], against: "level")])"#, "are among `hops`");
}

#[test]
fn a_plot_goes_against_the_level_and_the_tables_name_it() {
    let sandbox = Sandbox::new();
    let plot = r#"plots: [(metrics: ["hops"], against: "level")]"#;
    sandbox.write("s.ron", format!("(ring: (bits: 3, nodes: 8), {plot})"));
    sandbox.run("run s.ron").notes("takes `lookups.by_level: true`");
    sandbox.run("run s.ron --set lookups.by_level=true --strict").exits(0);
    assert_eq!(sandbox.read("results/s/hops.levels.csv").lines().count(), 4);

    // From node 4, node 21 is 17 away, in the far half of 32, and node 8 is 4 away.
    let ring = "--bits 5 --members 1,4,8,14,21,28";
    sandbox.run(&format!("ring {ring}")).prints("2 8 8 2 3 12 14 1 4 20 21 0");
    sandbox
        .run(&format!("ring {ring} --set faults.dead_fingers=1"))
        .prints("20 21 0 dead: at an old address");
    sandbox.run(&format!("lookup {ring} --from 4 --key 31 --explain")).prints("21 0 finger 4");
}

fn kept_by(maintenance: &str, faults: &str, lookups: u32) -> Point {
    measure(&format!(
        r#"(ring: (nodes: 60, successors: 4), routing: (via_successors: false), faults: ({faults}),
            maintenance: ({maintenance}), lookups: (per_second: 50, count: {lookups}), duration: "200s")"#
    ))
}

#[test]
fn on_failure_replaces_the_fingers_that_lookups_find_dead_and_no_others() {
    let dead = "dead_fingers: 0.5";
    let stale = |point: Point| point.metric("health.stale_fingers").unwrap();
    assert!(stale(kept_by("fingers: OnJoin", dead, 9000)) > 0.3);
    assert!(stale(kept_by("fingers: OnFailure", dead, 9000)) < 0.1);
    for idle in [kept_by("fingers: OnFailure", dead, 0), kept_by("fingers: OnFailure", "", 900)] {
        assert_eq!(idle.metric("maintenance.messages.fingers"), Some(0.0));
    }
}

#[test]
fn on_failure_comes_to_rest_when_many_alarms_are_false() {
    let point = measure(
        "(ring: (nodes: 200), network: (loss: 0.3), routing: (retries: 0), \
         maintenance: (fingers: OnFailure), lookups: (count: 200))",
    );
    assert!(point.metric("maintenance.messages.fingers") > Some(0.0));
}

#[test]
fn learning_fills_gaps_and_sends_nothing() {
    let [deaf, learning] = ["false", "true"]
        .map(|learn| kept_by(&format!("fingers: Off, learn: {learn}"), "missing_fingers: 1", 3000));
    // Half of the ring, against a few more than half of log2 N.
    assert!(deaf.metric("hops.mean") > Some(25.0) && learning.metric("hops.mean") < Some(5.0));
    assert_eq!(learning.metric("failure_rate"), Some(0.0));
    assert_eq!(learning.metric("maintenance.messages.fingers"), Some(0.0));
    // On a healthy ring there is nothing to learn.
    assert_eq!(kept_by("learn: true", "", 900).metric("health.stale_fingers"), Some(0.0));
}

#[test]
fn successors_lists_and_fingers_each_have_their_time_to_heal() {
    let ring = |fingers: &str| {
        measure(&format!(
            r#"(ring: (bits: 8, members: [10, 60, 110, 160, 210], successors: 3), lookups: (count: 0),
                maintenance: (stabilize: Constant("1s"), fix_fingers: Constant("20s"), fingers: {fingers}),
                script: [(at: "1s", action: Join(id: 140))], duration: "200s")"#
        ))
    };
    let parts = ["successors", "lists", "fingers"];
    let times = |point: Point| parts.map(|it| point.metric(&format!("health.{it}_heal_s.mean")));
    let [successors, lists, fingers] = times(ring("OnePerRound"));
    assert!(Some(0.0) < successors && successors < lists && lists < fingers);
    assert_eq!(times(ring("OnJoin")).map(|it| it.is_some()), [true, true, false]);
}

#[test]
fn levels_with_nothing_to_damage_get_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("s.ron", "(faults: (levels: [0]))");
    sandbox.run("check s.ron --strict").exits(1).notes("`faults.levels` damages nothing");
    sandbox.run("check s.ron --strict --set faults.missing_fingers=1").exits(0);
}
