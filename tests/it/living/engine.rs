//! What the engine keeps straight while nodes come and go, whatever the protocol.

use super::{assert_metrics, script, value};
use crate::support::{Sandbox, measure};

#[test]
fn a_message_stays_cut_off_when_a_joiner_takes_its_senders_place() {
    let delivered = |steps: &[(&str, &str)]| {
        let point = measure(&format!(
            r#"(ring: (bits: 6, members: [10, 30, 50]), network: (latency: Constant("10s")),
                routing: (style: Recursive, timeout: "60s"), duration: "12s",
                maintenance: (protocol: Chord2003, timers: false),
                lookups: (list: [(from: 10, key: 40, at: "1s")]), {})"#,
            script(steps)
        ));
        value(&point, "lookups.handled.mean")
    };
    let (crash, join) = (("2s", "Crash(id: 10)"), ("3s", "Join(id: 20)"));
    // Of the four machines, 10 routes the lookup, and so does 30 if it arrives.
    assert_eq!(delivered(&[crash, join]), 0.5);
    for at in ["0s", "1.5s"] {
        assert_eq!(delivered(&[(at, "Partition(id: 10)"), crash, join]), 0.25);
    }
}

#[test]
fn a_lookup_that_its_origin_never_began_has_a_line_in_the_trace() {
    let scenario = format!(
        r#"(ring: (bits: 6, members: [10, 30, 50]), maintenance: (fingers: Ranges),
            duration: "1min", lookups: (list: [(from: 10, key: 40, at: "2s")]), {})"#,
        script(&[("1s", r#"Suspend(id: 10, lasting: "30s")"#), ("3s", "Crash(id: 10)")])
    );
    let sandbox = Sandbox::new();
    sandbox.write("s.ron", scenario).run("run s.ron --trace").exits(0);
    let line: serde_json::Value =
        serde_json::from_str(&sandbox.read("results/s/trace.jsonl")).unwrap();
    assert_eq!((&line["path"], &line["cause"]), (&["10"].into(), &"origin_left".into()));
}

#[test]
fn each_lookup_is_handled_by_every_machine_on_its_path() {
    // The path is 4, 21, 28. The first lookup falls in the warm-up.
    let point = measure(
        r#"(ring: (bits: 5, members: [1, 4, 8, 14, 21, 28]), warmup: "5s",
            lookups: (list: [(from: 4, key: 31, at: "0s"), (from: 4, key: 31), (from: 4, key: 5)]))"#,
    );
    assert_metrics(&point, &[("lookups.handled.max", 2.0), ("lookups.handled.mean", 4.0 / 6.0)]);

    let point = measure(&format!(
        r#"(ring: (nodes: 20, virtual_nodes: 3), lookups: (count: 500), {})"#,
        script(&[("1min", "Crash(count: 5)")])
    ));
    assert_eq!(point.histogram("lookups.handled").unwrap().samples(), 20);
    let routed = value(&point, "lookups.handled.mean") * 20.0;
    assert!((routed - (value(&point, "hops.mean") + 1.0) * 500.0).abs() < 1e-6);
}
