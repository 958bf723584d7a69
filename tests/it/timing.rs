//! Virtual time, arrivals, the network, and what is counted.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use crate::support::{Sandbox, measure};

const FIVE_BITS: &str = "ring: (bits: 5, members: [1, 4, 8, 14, 21, 28], successors: 2)";

/// Every lookup of a run, in the order of their ending.
fn traced(text: &str) -> Vec<Value> {
    let sandbox = Sandbox::new();
    sandbox.write("run.ron", text).chordsim(&["run", "run.ron", "--trace"]).exits(0);
    let lines = fs::read_to_string(sandbox.path("results/run/trace.jsonl")).unwrap();
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn whole(lookup: &Value, field: &str) -> u64 {
    lookup[field].as_u64().unwrap()
}

fn took_us(lookup: &Value) -> u64 {
    whole(lookup, "ended_us") - whole(lookup, "started_us")
}

/// How often each value occurs, in the order of the values.
fn tally<T: Ord>(values: impl Iterator<Item = T>) -> Vec<f64> {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_insert(0.0) += 1.0);
    counts.into_values().collect()
}

#[test]
fn a_constant_delay_makes_a_lookups_time_exact() {
    for style in ["Iterative", "Recursive"] {
        let legs = |hops: u64| if style == "Iterative" { 2 * hops } else { hops + hops.min(1) };
        let lookups = traced(&format!(
            r#"(network: (latency: Constant("7ms")), routing: (style: {style}), lookups: (count: 500))"#
        ));
        assert_eq!(lookups.len(), 500);
        for lookup in lookups {
            assert_eq!(took_us(&lookup), legs(whole(&lookup, "hops")) * 7_000, "{lookup}");
        }
    }
}

#[test]
fn arrivals_are_poisson_with_uniform_origins_and_keys() {
    const COUNT: f64 = 20_000.0;
    let lookups = traced(&format!("({FIVE_BITS}, lookups: (count: {COUNT}, per_second: 20))"));
    let mut starts: Vec<_> = lookups.iter().map(|lookup| whole(lookup, "started_us")).collect();
    starts.sort_unstable();

    // Every limit is the test's critical value at a significance of 0.001.
    let mut gaps: Vec<_> = starts.array_windows().map(|[start, next]| next - start).collect();
    gaps.sort_unstable();
    let kolmogorov = gaps.iter().enumerate().map(|(rank, &gap)| {
        (1.0 - libm::exp(-20e-6 * gap as f64) - rank as f64 / COUNT).abs() * COUNT.sqrt()
    });
    assert!(kolmogorov.fold(0.0, f64::max) < 1.95);

    let chi_squared = |counts: Vec<f64>| {
        let mean = counts.iter().sum::<f64>() / counts.len() as f64;
        counts.iter().map(|count| (count - mean) * (count - mean) / mean).sum::<f64>()
    };
    // Gaps could have the right shape and still bunch. A Poisson count's variance is its mean.
    let per_second = tally(starts.iter().map(|start| start / 1_000_000).filter(|&s| s < 901));
    assert!((767.0..1046.0).contains(&chi_squared(per_second)));

    let origins = tally(lookups.iter().map(|lookup| lookup["path"][0].as_str()));
    let keys = tally(lookups.iter().map(|lookup| lookup["key"].as_str()));
    assert_eq!((origins.len(), keys.len()), (6, 32));
    assert!(chi_squared(origins) < 20.5 && chi_squared(keys) < 61.1);
}

#[test]
fn a_rate_above_the_clocks_resolution_stays_exact() {
    let point = measure(r#"(ring: (nodes: 1), lookups: (per_second: 4e6), duration: "10ms")"#);
    assert!((point.metric("lookups.total").unwrap() - 40_000.0).abs() < 660.0);
}

#[test]
fn zipf_keys_are_asked_for_by_their_rank() {
    let lookups = traced("(lookups: (count: 5500, keys: Zipf(keys: 3, exponent: 1)))");
    let mut counts = tally(lookups.iter().map(|lookup| lookup["key"].as_str()));
    counts.sort_by(f64::total_cmp);
    assert_eq!(counts.len(), 3);
    for (count, expected) in counts.into_iter().zip([1000.0, 1500.0, 3000.0]) {
        assert!((count - expected).abs() < 125.0, "{count}");
    }
}

#[test]
fn a_lookup_belongs_to_the_period_in_which_it_started() {
    let list = ["5s", "9.99s", "15s"].map(|at| format!(r#"(from: 4, key: 31, at: "{at}")"#));
    let text = format!(r#"({FIVE_BITS}, warmup: "10s", lookups: (list: [{}]))"#, list.join(","));
    let point = measure(&text);
    assert_eq!(point.metric("lookups.total"), Some(1.0));
    for name in ["hops", "latency_ms", "timeouts", "owner_timeouts"] {
        assert_eq!(point.histogram(name).unwrap().samples(), 1, "{name}");
    }
    let starts: Vec<_> = traced(&text).iter().map(|lookup| whole(lookup, "started_us")).collect();
    assert_eq!(starts, [15_000_000]);
}

#[test]
fn silent_hops_and_silent_owners_are_counted_apart() {
    // 4 tries 21, goes by 14 to 28, and is offered 1 and then itself.
    let point = measure(&format!(
        "({FIVE_BITS}, routing: (on_timeout: Reroute), faults: (crashed_ids: [21, 1]),
          lookups: (list: [(from: 4, key: 31)]))"
    ));
    for (metric, value) in [
        ("lookups.correct", 1.0),
        ("hops.max", 2.0),
        ("timeouts.max", 1.0),
        ("owner_timeouts.max", 1.0),
        ("latency_ms.max", 500.0 + 2.0 * 100.0 + 500.0),
        ("messages.total", 4.0),
    ] {
        assert_eq!(point.metric(metric), Some(value), "{metric}");
    }
}

#[test]
fn the_deadline_ends_a_lookup_on_the_dot() {
    for style in ["Iterative", "Recursive"] {
        let lookups = traced(&format!(
            r#"({FIVE_BITS}, routing: (style: {style}, deadline: "120ms"),
                lookups: (list: [(from: 4, key: 31)]))"#
        ));
        assert_eq!((&lookups[0]["cause"], took_us(&lookups[0])), (&"deadline".into(), 120_000));
    }
}

#[test]
fn loss_fails_lookups_as_often_as_their_messages_predict() {
    // On an even ring of four, the farthest key is two hops away: four messages.
    let point = measure(
        "(ring: (nodes: 4, layout: Even), network: (loss: 0.1), lookups: (keys: Farthest),
          routing: (on_timeout: GiveUp, retries: 0))",
    );
    let survives = 0.9 * 0.9 * 0.9 * 0.9;
    assert!((point.metric("failure_rate").unwrap() - (1.0 - survives)).abs() < 0.016);
}

#[test]
fn a_delay_per_link_is_drawn_once_and_a_delay_per_message_every_time() {
    let distinct_times = |latency: &str| {
        let lookups = traced(&format!(
            "(ring: (nodes: 2), network: (latency: {latency}), lookups: (count: 20, keys: Farthest))"
        ));
        tally(lookups.iter().map(took_us)).len()
    };
    assert_eq!(distinct_times(r#"PerLink(Uniform(min: "1ms", max: "200ms"))"#), 1);
    assert_eq!(distinct_times(r#"Uniform(min: "1ms", max: "200ms")"#), 20);
}

#[test]
fn the_latency_leaves_the_ring_and_the_lookups_alone() {
    let paths = |settings: &str| {
        let lookups = traced(&format!("(lookups: (count: 200), {settings})"));
        let path = |lookup: &Value| (whole(lookup, "started_us"), lookup["path"].to_string());
        lookups.iter().map(path).collect::<BTreeMap<_, _>>()
    };
    let varied = r#"network: (latency: Exponential(mean: "9ms")), routing: (style: Recursive)"#;
    assert_eq!(paths(""), paths(varied));
}

#[test]
fn every_lookup_ends_in_exactly_one_outcome_however_bad_the_network() {
    for style in ["Iterative", "Recursive"] {
        let point = measure(&format!(
            r#"(ring: (successors: 3), faults: (crashed: 0.2), lookups: (count: 3000),
                network: (latency: Exponential(mean: "150ms"), loss: 0.05),
                routing: (style: {style}, timeout: "500ms", retries: 0, max_hops: 7, deadline: "5s"))"#
        ));
        let count = |name: &str| point.metric(&format!("lookups.{name}")).unwrap();
        let causes = ["unknown.hop_budget", "unknown.dead_end", "unknown.deadline"].map(count);
        let outcomes = ["correct", "wrong", "unknown"].map(count);
        assert!(causes.iter().chain(&outcomes).all(|&count| count > 0.0), "{style}");
        assert_eq!(causes.iter().sum::<f64>(), count("unknown"));
        assert_eq!(outcomes.iter().sum::<f64>(), 3000.0);
    }
}

#[test]
fn a_metric_without_samples_is_absent() {
    let point = measure("(lookups: (count: 0))");
    assert_eq!(point.metric("lookups.total"), Some(0.0));
    assert_eq!(["hops.mean", "failure_rate", "load.max"].map(|name| point.metric(name)), [None; 3]);
}

#[test]
fn every_key_lands_on_one_machine_in_every_layout() {
    for layout in ["Random", "Sha1", "Even", "WorstCase"] {
        // The ring is full, so the ids must be distinct for the machines to share it evenly.
        let point = measure(&format!(
            "(ring: (bits: 6, nodes: 16, virtual_nodes: 4, layout: {layout}), keys: (count: 16e3))"
        ));
        let load = point.histogram("load").unwrap();
        assert_eq!((load.samples(), load.mean()), (16, 1000.0), "{layout}");
        assert!(load.min() > 870.0 && load.max() < 1130.0, "{layout}");
        assert_eq!(point.metric("failure_rate"), Some(0.0), "{layout}");
    }
}
