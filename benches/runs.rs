//! Scenarios, from building the ring to the last histogram.

use chordsim::Scenario;

use crate::Bench;

const FROZEN: &str = include_str!("frozen.ron");
const LIVING: &str = include_str!("living.ron");
const KADEMLIA: &str = include_str!("kademlia.ron");

const WRITES: &str = r#"(
    ring: (nodes: 10000),
    maintenance: (protocol: Chord2003),
    churn: (session: Exponential(mean: "1h")),
    lookups: (count: 0),
    store: (values: 100000, writes_per_second: 1000),
    duration: "1000s",
)"#;

pub fn building() -> Vec<Bench> {
    let bench = |nodes: u32| {
        Bench::new(format!("build: {nodes} nodes"), "node", move || {
            messages_of(FROZEN, &[("ring.nodes", &nodes.to_string()), ("lookups.count", "1")]);
            nodes.into()
        })
    };
    [10_000, 1_000_000].map(bench).into()
}

pub fn whole() -> Vec<Bench> {
    let bench = |name, text, changes: &'static [_]| {
        Bench::new(format!("run: {name}"), "message", move || messages_of(text, changes))
    };
    vec![
        bench("frozen", FROZEN, &[]),
        bench("living", LIVING, &[]),
        bench("million", FROZEN, &[("ring.nodes", "1000000")]),
        bench("iterative", FROZEN, &[("routing.style", "Iterative")]),
        bench("100,000 lookups a second", FROZEN, &[("lookups.per_second", "100000")]),
        bench("random latency", FROZEN, &[("network.latency", r#"Exponential(mean: "50ms")"#)]),
        bench(
            "per-link latency",
            FROZEN,
            &[("network.latency", r#"PerLink(Exponential(mean: "50ms"))"#)],
        ),
        bench("32 bits", FROZEN, &[("ring.bits", "32")]),
        bench("160 bits", FROZEN, &[("ring.bits", "160")]),
        bench("a million writes", WRITES, &[]),
        bench("Kademlia", KADEMLIA, &[]),
        bench("Kademlia with k = 1", KADEMLIA, &[("overlay", "Kademlia(k: 1, alpha: 1)")]),
    ]
}

/// Runs the scenario `text` with `changes`, and returns how many messages it delivered.
fn messages_of(text: &str, changes: &[(&str, &str)]) -> f64 {
    let mut scenario = Scenario::parse(text).expect("the scenario is valid");
    for (field, value) in changes {
        scenario.set(field, value).expect("the change is valid");
    }
    let results = scenario.run().expect("the scenario runs");
    results.points()[0].metric("messages.total").expect("every run counts its messages")
}
