//! What is left out is fitted to the scenario.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::living::{assert_metrics, value};
use crate::support::{Sandbox, measure};

/// Each `path = value` that `check` says was fitted.
#[track_caller]
fn fitted(sandbox: &Sandbox, text: &str) -> Vec<String> {
    let resolved = sandbox.write("s.ron", text).run("check s.ron --strict").exits(0).stdout;
    let named = |line: &str| Some(line.strip_prefix("// Fitted ")?.split_once("; ")?.0.to_owned());
    resolved.lines().filter_map(named).collect()
}

#[test]
fn a_ring_whose_nodes_stay_an_hour_lasts() {
    let point = measure(
        r#"(churn: (session: Exponential(mean: "1h")), duration: "1h", lookups: (per_second: 5))"#,
    );
    // A joiner is unknown to its predecessor for half a period of 30 s, which is 0.4% of an hour.
    assert!((0.002..0.01).contains(&value(&point, "failure_rate")));
    assert_metrics(&point, &[("monitored_share", 1.0), ("violations.total", 0.0)]);
}

#[test]
fn with_nobody_dead_at_most_one_lookup_in_ten_thousand_fails() {
    for network in [
        "loss: 0.01",
        "loss: 0.2",
        "latency: TransitStub()",
        r#"latency: Exponential(mean: "100ms")"#,
        r#"latency: Constant("300ms")"#,
    ] {
        assert!(
            value(&measure(&format!("(network: ({network}))")), "failure_rate") <= 1e-4,
            "{network}"
        );
    }
}

#[test]
fn crashes_fail_next_to_no_lookups_and_shorten_no_paths() {
    let healthy = value(&measure("()"), "hops.mean");
    for crashed in [0.1, 0.5] {
        let point = measure(&format!("(faults: (crashed: {crashed}))"));
        assert!(value(&point, "failure_rate") <= 1e-3 && value(&point, "hops.mean") >= healthy);
    }
    // Three replicas of which a tenth have crashed lose 0.1^3, in about one arc a ring.
    let stored = measure("(store: (), faults: (crashed: 0.1), repeats: 30, lookups: (count: 10))");
    assert!((0.0003..0.003).contains(&value(&stored, "store.loss_rate")));
}

#[test]
fn lookups_do_not_fail_on_any_network_while_nobody_is_dead() {
    let mut rng = Pcg64::seed_from_u64(1);
    for case in 0..120 {
        let scale = format!("\"{}ms\"", [1, 20, 130, 260, 900, 40_000].choose(&mut rng).unwrap());
        let distributions = [
            format!("Constant({scale})"),
            format!(r#"Uniform(min: "0s", max: {scale})"#),
            format!("Exponential(mean: {scale})"),
            format!("LogNormal(median: {scale}, sigma: 1.5)"),
            format!("Weibull(shape: 0.5, scale: {scale})"),
            format!("Pareto(shape: 1.5, scale: {scale})"),
        ];
        let distribution = distributions.choose(&mut rng).unwrap();
        let latency = match case % 6 {
            0 => format!("Euclidean(dimensions: 3, mean: {scale})"),
            1 => format!("TransitStub(transit_link: {scale})"),
            2 | 3 => format!("PerLink({distribution})"),
            _ => distribution.clone(),
        };
        let loss = if rng.random_bool(0.3) { 0.0 } else { rng.random_range(0.0..=0.2) };
        let (nodes, style) =
            ([2, 9, 300].choose(&mut rng).unwrap(), ["Iterative", "Recursive"][case / 6 % 2]);
        let text = format!(
            "(seed: {case}, ring: (nodes: {nodes}), routing: (style: {style}), lookups: (count: 300),
              network: (latency: {latency}, loss: {loss}))"
        );
        assert_eq!(value(&measure(&text), "failure_rate"), 0.0, "{text}");
    }
}

#[test]
fn each_setting_follows_its_rule() {
    const REROUTE: &str = "routing.on_timeout = Reroute";
    const FINGERS: &str = "routing.via_successors = false";
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "0,a,join\n0,b,join\n0,c,join\n0,d,join\n9,e,join");
    sandbox.write("one.csv", "0,a,join\n5,b,join\n6,c,join\n7,d,join");
    for (text, expected) in [
        ("()", &[][..]),
        ("(maintenance: (), faults: (missing_fingers: 0.5))", &[]),
        (r#"(network: (latency: Exponential(mean: "9ms")))"#, &[]),
        (
            r#"(network: (latency: Exponential(mean: "1s")), routing: (style: Recursive, timeout: "1s"))"#,
            &[],
        ),
        (
            "(network: (latency: Euclidean()), routing: (proximity: true))",
            &["ring.successors = 10", FINGERS],
        ),
        ("(store: (replicas: 5))", &["ring.successors = 4", FINGERS]),
        (r#"(network: (latency: Constant("250ms")))"#, &[r#"routing.timeout = "1s""#]),
        (
            r#"(network: (latency: Constant("10s")))"#,
            &[r#"routing.timeout = "32s""#, r#"routing.deadline = "12min""#],
        ),
        ("(network: (loss: 0.01), ring: (successors: 3))", &[REROUTE, "routing.retries = 3"]),
        ("(network: (loss: 0.1), overlay: Kademlia)", &["routing.retries = 8"]),
        ("(network: (loss: 0.9), overlay: Kademlia)", &["routing.retries = 20"]),
        (
            "(network: (cut_pairs: 0.1), routing: (on_timeout: GiveUp))",
            &["ring.successors = 20", FINGERS],
        ),
        (
            r#"(sweep: {"ring.nodes": [8, 1025], "faults.crashed": [0, 0.1]})"#,
            &[REROUTE, "ring.successors = 22", FINGERS],
        ),
        (
            r#"(churn: (per_second: 0.01), sweep: {"ring.nodes": [8, 1024]})"#,
            &["maintenance = ()", REROUTE, "ring.successors = 4", FINGERS],
        ),
        (
            r#"(churn: (trace: "t.csv"))"#,
            &["ring.nodes = 4", "maintenance = ()", REROUTE, "ring.successors = 2", FINGERS],
        ),
        (
            r#"(churn: (trace: "one.csv"))"#,
            &[
                "ring.nodes = 1",
                "maintenance = (protocol: Chord2003)",
                REROUTE,
                "ring.successors = 4",
                FINGERS,
            ],
        ),
    ] {
        assert_eq!(fitted(&sandbox, text), expected, "{text}");
    }
}

#[test]
fn a_result_has_what_was_fitted_written_in_and_runs_again_to_the_same_bytes() {
    for rest in [
        "",
        r#"sweep: {"ring": [(nodes: 20), (nodes: 40)], "routing": [(), (retries: 1)]}"#,
        r#"variants: {"Chord": {}, "Kademlia": {"overlay": Kademlia}}"#,
        r#"churn: (trace: "a.csv"), sweep: {"churn.trace": ["a.csv", "b.csv"]}"#,
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("a.csv", "0,a,up\n0,b,up\n1,c,up").write("b.csv", "0,a,up\n0,b,up\n0,c,up");
        sandbox.write("s.ron", format!("(network: (loss: 0.1), lookups: (count: 200), {rest})"));
        sandbox.run("run s.ron --out a --strict").exits(0).prints("Fitted to this scenario:");
        let first = sandbox.files("a/s");
        assert!(first["result.json"].contains("retries: 8"), "{rest}");
        assert!(first["report.html"].contains("Fitted to this scenario: "), "{rest}");
        sandbox.run("run a/s/result.json --out b --strict").exits(0);
        assert!(sandbox.files("b/s") == first, "{rest}");
    }
}

#[test]
fn every_distinct_warning_of_a_sweep_is_shown_once() {
    let text =
        r#"(routing: (retries: 0), sweep: {"network.loss": [0, 0.01, 0.1], "seed": [1, 2]})"#;
    let warnings = Sandbox::new()
        .write("s.ron", text)
        .run("check s.ron")
        .notes("1.99%")
        .notes("19.00%")
        .stderr;
    assert_eq!(warnings.lines().count(), 2);
}

#[test]
fn a_round_of_fixing_fingers_does_not_start_while_the_last_is_under_way() {
    let messages = |period: &str| {
        let point = measure(&format!(
            r#"(ring: (nodes: 64), lookups: (count: 0), duration: "20s",
                maintenance: (fingers: All, fix_fingers: Constant("{period}")))"#
        ));
        value(&point, "maintenance.messages.fingers")
    };
    // With one request out at a time, a node causes at most a message every 50 ms.
    assert!((0.9..=1.01).contains(&(messages("1ms") / (64.0 * 20.0 / 0.05))));
    let hopeless = r#"(ring: (bits: 160, nodes: 7, successors: 2), network: (loss: 0.5),
        routing: (restart_after: "90ms", retries: 0), maintenance: (fingers: CheckAll),
        churn: (session: Exponential(mean: "10min")), duration: "20min", lookups: (per_second: 0.1))"#;
    assert!(value(&measure(hopeless), "lookups.total") > 0.0);
}

#[test]
fn restarts_are_not_multiplied_by_what_is_fitted() {
    let scenario =
        r#"(network: (latency: Constant("10min"), loss: 1), routing: (restart_after: "2s"))"#;
    let sandbox = Sandbox::new();
    sandbox.write("s.ron", scenario).run("check s.ron").prints("retries = 3").prints("34min");
}

#[test]
fn dead_fingers_are_refused_over_links() {
    let scenario = "(maintenance: (), rings: (links: ()), faults: (dead_fingers: 0.5))";
    crate::support::assert_refused(scenario, "a link is to a node");
}
