//! Bytes, counted by hand.

use super::{RING, assert_refused};
use crate::living::{assert_near, column, value};
use crate::support::{Sandbox, measure};

/// Of the lookup 4 -> 21 -> 28.
fn bytes_of_a_lookup(settings: &str) -> f64 {
    let lookups = "lookups: (list: [(from: 4, key: 31)])";
    value(&measure(&format!("(ring: ({RING}), {lookups}, {settings})")), "bytes.total")
}

#[test]
fn a_message_is_its_header_and_the_ids_that_it_names() {
    assert_eq!(bytes_of_a_lookup(""), 4.0 * 24.0);
    assert_eq!(bytes_of_a_lookup("routing: (style: Recursive)"), 2.0 * 28.0 + 24.0);
    assert_eq!(bytes_of_a_lookup("routing: (on_timeout: Reroute)"), 4.0 * 24.0 + 2.0 * 20.0);
    assert_eq!(bytes_of_a_lookup("network: (header_bytes: 100, id_bytes: 26)"), 4.0 * 126.0);
}

#[test]
fn a_lost_message_counts_and_one_to_the_sender_does_not() {
    assert_eq!(
        bytes_of_a_lookup("network: (loss: 1), routing: (retries: 0, on_timeout: GiveUp)"),
        24.0
    );
    let alone = measure("(ring: (nodes: 1), routing: (style: Recursive, on_timeout: Reroute))");
    assert_eq!(value(&alone, "bytes.total"), 0.0);
}

#[test]
fn maintenance_grows_with_the_list_and_leaves_lookups_and_the_warmup_out() {
    for r in [2, 16] {
        let text = format!(
            r#"(ring: (nodes: 50, successors: {r}), maintenance: (protocol: Chord2003, fingers: Off),
                warmup: "5min", duration: "50min", lookups: (per_second: 1))"#
        );
        let sandbox = Sandbox::new();
        sandbox.write("s.ron", &text).run("run s.ron").prints("maintenance.bytes_per_node_s");
        let (point, timeline) = (measure(&text), sandbox.read("results/s/timeline.csv"));
        // Every 30 s: a request, its reply and a notification, and a ping and its reply.
        let expected = f64::from(20 + (24 + 4 * r) + 20 + 2 * 20) / 30.0;
        assert_near(value(&point, "maintenance.bytes_per_node_s"), expected, 0.001);
        assert_near(column(&timeline, "maintenance.bytes_per_node_s")[40], expected, 0.02);
        let of_lookups = 48.0 * value(&point, "hops.mean") * value(&point, "lookups.total");
        assert_near(value(&point, "bytes.per_node_s"), expected + of_lookups / 50.0 / 3e3, 0.001);
    }
}

#[test]
fn a_frozen_ring_spreads_its_bytes_over_the_run() {
    let point = measure(r#"(ring: (nodes: 10), warmup: "5s", duration: "20s")"#);
    assert_eq!(value(&point, "bytes.per_node_s"), value(&point, "bytes.total") / 200.0);
}

#[test]
fn the_layers_count_the_values_that_they_carry() {
    for (layer, field) in
        [("topics: (workload: (), _)", "value_bytes"), ("inbox: (mail: (_))", "bytes")]
    {
        let total = |bytes: u32| {
            let layer = layer.replace('_', &format!("{field}: {bytes}"));
            let text = format!(
                r#"(ring: (nodes: 12, successors: 3), maintenance: (), rings: ({layer}),
                    lookups: (count: 0), duration: "20min")"#
            );
            value(&measure(&text), "bytes.total")
        };
        let (small, large) = (total(10), total(1_010));
        assert!(large > small && (large - small) % 1_000.0 == 0.0, "{layer}: {small}, {large}");
    }
}

#[test]
fn an_absurd_size_is_refused() {
    assert_refused("(network: (id_bytes: 1e15))", "over the limit");
}
