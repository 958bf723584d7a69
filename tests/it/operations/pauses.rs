//! `Suspend`, with no layer.

use super::RING;
use crate::support::{broken, measure};

fn with_a_pause(pause: &str, rest: &str) -> chordsim::Point {
    measure(&format!(r#"({rest}, script: [(at: "10s", action: Suspend({pause}))])"#))
}

#[test]
fn a_pause_shorter_than_the_timeout_fails_nothing() {
    for overlay in [
        "overlay: Chord",
        "maintenance: ()",
        "maintenance: (protocol: Chord2003), routing: (style: Recursive)",
        "overlay: Kademlia",
        "store: (values: 100, reads_per_second: 200, writes_per_second: 200)",
    ] {
        let rest =
            format!(r#"ring: (nodes: 64), lookups: (per_second: 200), duration: "12s", {overlay}"#);
        let point = with_a_pause(r#"fraction: 0.5, lasting: "490ms""#, &rest);
        assert_eq!(point.metric("failure_rate"), Some(0.0), "{overlay}");
        for name in ["assumptions_broken", "store.read_failure_rate", "store.write_failure_rate"] {
            assert_eq!(point.metric(name).unwrap_or(0.0), 0.0, "{name} with {overlay}");
        }
        let unpaused = with_a_pause(r#"fraction: 0.5, lasting: "0s""#, &rest);
        assert!(point.metric("latency_ms.mean") > unpaused.metric("latency_ms.mean"), "{overlay}");
    }
}

#[test]
fn after_a_long_pause_the_ring_heals_with_the_node_in_it() {
    for protocol in ["Chord2003", "Zave2017"] {
        let rest = format!(
            r#"ring: (nodes: 32), maintenance: (protocol: {protocol}), lookups: (per_second: 2), duration: "1h""#
        );
        let point = with_a_pause(r#"count: 2, lasting: "10min""#, &rest);
        let read = |name| point.metric(name).unwrap();
        assert!(read("health.wrong_successors") > 0.0 && read("failure_rate") > 0.0, "{protocol}");
        assert_eq!([read("health.ideal_at_end"), read("population.end")], [1.0, 32.0]);
        assert_eq!(broken(&point), [""; 0]);
    }
}

#[test]
fn a_reply_that_came_in_time_is_taken_before_its_timer() {
    let rest = format!(r#"ring: ({RING}), lookups: (list: [(from: 8, key: 20, at: "9.99s")])"#);
    let point = with_a_pause(r#"id: 8, lasting: "1min""#, &rest);
    let read = |name| point.metric(name).unwrap();
    assert_eq!([read("failure_rate"), read("timeouts.max")], [0.0, 0.0]);
    assert!(read("latency_ms.max") > 60_000.0);
}

#[test]
fn a_paused_machine_starts_no_lookup_from_any_of_its_nodes() {
    let rest = r#"ring: (nodes: 8, virtual_nodes: 3), lookups: (per_second: 10, count: 300), warmup: "11s""#;
    let point = with_a_pause(r#"fraction: 1.0, lasting: "10years""#, rest);
    assert_eq!(point.metric("lookups.total"), Some(300.0));
    assert!(point.metric("elapsed_ms.max") < Some(2_000.0));
}

#[test]
fn the_lookups_of_a_machine_that_crashes_in_its_pause_end_then() {
    let point = measure(&format!(
        r#"(ring: ({RING}), lookups: (list: [(from: 8, key: 20), (from: 8, key: 20, at: "2s")]),
            script: [(at: "10ms", action: Suspend(id: 8, lasting: "1h")), (at: "5s", action: Crash(id: 8))])"#
    ));
    assert_eq!(point.metric("lookups.unknown.origin_left"), Some(2.0));
    assert_eq!(point.metric("elapsed_ms.max"), Some(5_000.0));
}
