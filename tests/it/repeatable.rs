//! The same scenario and seed give the same bytes.

use serde_json::Value;

use crate::support::Sandbox;

/// Draws on every random stream of a frozen ring.
const BUSY: &str = r#"(
    repeats: 3,
    ring: (bits: 100, nodes: 60, layout: Sha1, virtual_nodes: 2, successors: 4),
    keys: (count: 500),
    network: (loss: 0.02),
    routing: (on_timeout: Reroute),
    lookups: (count: 300, keys: Zipf(keys: 50, exponent: 0.9)),
    faults: (crashed: 0.2, newcomers: 0.1, missing_fingers: 0.1),
    sweep: {
        "routing.style": [Iterative, Recursive],
        "network.latency": [
            LogNormal(median: "40ms", sigma: 1),
            PerLink(Pareto(shape: 2, scale: "10ms")),
        ],
    },
    expect: [
        (metric: "hops.mean", near: [3, 3, 3, 3], within: "50%"),
        (metric: "hops.max", at: {"routing.style": Recursive}, max: 20),
    ],
)"#;

fn run(text: &str, args: &[&str]) -> Value {
    let args = [&["run", "busy.ron", "--json"], args].concat();
    Sandbox::new().write("busy.ron", text).chordsim(&args).exits(0).json()
}

#[test]
fn neither_the_process_nor_the_jobs_nor_tracing_change_a_result() {
    let first = run(BUSY, &["--jobs=1"]).to_string();
    for option in ["--jobs=1", "--jobs=5", "--trace"] {
        assert_eq!(run(BUSY, &[option]).to_string(), first, "{option}");
    }
}

#[test]
fn another_seed_gives_other_events() {
    let digest = |seed| run(BUSY, &["--seed", seed])["points"][0]["digest"].clone();
    assert_ne!(digest("1"), digest("2"));
}

#[test]
fn the_resolved_scenario_reruns_to_its_result() {
    let overrides: [&[&str]; 3] = [
        &[],
        &["--seed=18446744073709551615", "--set=duration=2s", "--set=ring.nodes=[50,70]"],
        &["--set=routing.style=Iterative", "--set=about=it's \"new\""],
    ];
    for args in overrides {
        let result = run(BUSY, args);
        assert_eq!(run(result["scenario"].as_str().unwrap(), &[]), result, "{args:?}");
    }
}
