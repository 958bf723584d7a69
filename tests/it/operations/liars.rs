//! Lying nodes, and lookups along several paths.

use super::RING;
use crate::support::{Sandbox, assert_refused, broken, measure};

fn failure_rate(routing: &str) -> f64 {
    let ring = "ring: (nodes: 200, successors: 1), lookups: (count: 2000), faults: (liars: 0.1)";
    measure(&format!("({ring}, routing: ({routing}))")).metric("failure_rate").unwrap()
}

#[test]
fn liars_spoil_the_same_lookups_however_they_travel() {
    for paths in [1, 3] {
        let usual = failure_rate(&format!("paths: {paths}"));
        for routing in [
            "style: Recursive",
            "on_timeout: Reroute",
            "style: Recursive, on_timeout: Reroute, retries: 2",
            r#"restart_after: "300ms""#,
        ] {
            assert_eq!(failure_rate(&format!("paths: {paths}, {routing}")), usual, "{routing}");
        }
    }
    assert!(failure_rate("paths: 3") < 0.8 * failure_rate("paths: 1"));
}

#[test]
fn a_lookup_ends_with_its_last_path_and_has_the_hops_of_the_winner() {
    // From 8, key 2 is reached by 28 and 1, by 21 and 1, or by 14 and 1.
    let lookup = |routing, faults| {
        let lookups = "lookups: (list: [(from: 8, key: 2)])";
        let point = measure(&format!(
            "(ring: ({RING}), {lookups}, routing: ({routing}), faults: ({faults}))"
        ));
        ["failure_rate", "hops.max", "elapsed_ms.max", "messages.total"]
            .map(|it| point.metric(it).unwrap_or(0.0))
    };
    assert_eq!(lookup("paths: 9", ""), [0.0, 2.0, 200.0, 12.0]);
    assert_eq!(lookup("on_timeout: GiveUp", "crashed_ids: [28]")[0], 1.0);
    assert_eq!(lookup("on_timeout: GiveUp, paths: 2", "crashed_ids: [28]"), [0.0, 2.0, 500.0, 4.0]);
}

#[test]
fn a_trace_follows_the_winner_and_never_starts_at_a_liar() {
    let sandbox = Sandbox::new();
    let text =
        "(ring: (nodes: 50), lookups: (count: 1000), faults: (liars: 0.2), routing: (paths: 3))";
    sandbox.write("s.ron", text).run("run s.ron --out out --trace").exits(0);
    let parse = |line| serde_json::from_str::<serde_json::Value>(line).unwrap();
    let lines = sandbox.read("out/s/trace.jsonl");
    let traces = Vec::from_iter(lines.lines().map(parse));
    let origins =
        std::collections::BTreeSet::from_iter(traces.iter().map(|it| it["path"][0].as_str()));
    assert_eq!(origins.len(), 40);
    for wrong in traces.iter().filter(|it| it["outcome"] == "wrong") {
        let last = wrong["path"].as_array().unwrap().last().unwrap();
        assert!(!origins.contains(&last.as_str()) && !origins.contains(&wrong["answer"].as_str()));
    }
}

#[test]
fn liars_keep_the_ring_and_a_store_honestly_and_outlast_churn() {
    let point = measure(
        r#"(ring: (nodes: 100), faults: (liars: 0.2), churn: (session: Exponential(mean: "20min")),
            store: (values: 200), lookups: (per_second: 2), warmup: "2h", duration: "10min")"#,
    );
    assert_eq!(broken(&point), [""; 0]);
    assert!(point.metric("failure_rate") > Some(0.2));
    assert!(point.metric("store.read_failure_rate") < Some(0.1));
}

#[test]
fn what_cannot_lie_or_branch_is_refused() {
    assert_refused("(faults: (liars: 1.0))", "a liar starts no lookup");
    assert_refused("(routing: (paths: 0))", "from 1 to 100 paths");
    assert_refused("(overlay: Kademlia, faults: (liars: 0.1))", "`faults.liars` is for Chord");
    assert_refused("(overlay: Kademlia, routing: (paths: 2))", "`routing.paths` is for Chord");
}
