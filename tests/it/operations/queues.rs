//! Uplinks and processing time.

use super::RING;
use crate::support::{Sandbox, assert_refused, measure};

/// These lookups from node 8 on the textbook ring, whose messages have 24 bytes and take 50 ms.
fn lookups(keys: &[u32], rest: &str) -> chordsim::Point {
    let list = String::from_iter(keys.iter().map(|key| format!("(from: 8, key: {key}),")));
    measure(&format!("(ring: ({RING}), lookups: (list: [{list}]), {rest})"))
}

#[test]
fn a_message_waits_for_those_before_it_and_then_takes_its_latency() {
    // Each takes 10 ms to send. Node 14 is asked three times, and each reply finds its uplink free.
    let point = lookups(&[20, 20, 20], r#"network: (uplink: "19.2kbit/s")"#);
    let read = |name| point.metric(name).unwrap();
    assert_eq!([read("latency_ms.min"), read("latency_ms.max")], [120.0, 140.0]);
    assert_eq!([read("queue_ms.mean"), read("queue_ms.max")], [5.0, 20.0]);
}

#[test]
fn a_machine_handles_one_message_at_a_time() {
    let point = lookups(&[20, 20, 20], r#"network: (processing: Constant("7ms"))"#);
    let read = |name| point.metric(name).unwrap();
    assert_eq!([read("latency_ms.min"), read("latency_ms.max")], [114.0, 128.0]);
    assert_eq!(read("processing_wait_ms.max"), 14.0);
}

#[test]
fn a_full_queue_drops_what_would_not_fit() {
    let point = lookups(&[20; 5], r#"network: (uplink: "19.2kbit/s", queue_bytes: 72)"#);
    let read = |name| point.metric(name).unwrap();
    assert_eq!([read("messages.overflowed"), read("lookups.correct")], [2.0, 3.0]);
    assert_eq!(read("machines.overloaded"), 1.0);
}

#[test]
fn a_crash_loses_what_is_unsent_and_a_leave_does_not() {
    let delivered = |departure| {
        let script = format!(r#"script: [(at: "25ms", action: {departure}(id: 8))]"#);
        let rest = format!(r#"network: (uplink: "19.2kbit/s"), {script}"#);
        lookups(&[20; 5], &rest).metric("messages.total").unwrap()
    };
    assert_eq!([delivered("Crash"), delivered("Leave")], [2.0, 5.0]);
}

#[test]
fn a_crash_loses_what_is_unhandled() {
    let script = r#"script: [(at: "75ms", action: Crash(id: 14))]"#;
    let point = lookups(&[20; 5], &format!(r#"network: (processing: Constant("10ms")), {script}"#));
    assert_eq!(point.metric("timeouts.mean"), Some(0.6));
}

#[test]
fn virtual_nodes_share_an_uplink_whose_utilization_is_its_bytes() {
    let point = measure(
        r#"(ring: (nodes: 200, virtual_nodes: 4), network: (uplink: "1 kB/s"),
            lookups: (per_second: 100), duration: "1min")"#,
    );
    assert_eq!(point.histogram("uplink.utilization").unwrap().samples(), 200);
    let percent = point.metric("bytes.total").unwrap() / (200.0 * 60.0 * 1_000.0) * 100.0;
    // Messages between the nodes of one machine are counted, and need no uplink.
    let share = point.metric("uplink.utilization.mean").unwrap() / percent;
    assert!((0.97..1.0).contains(&share), "{share}");
}

#[test]
fn a_fitted_timeout_allows_for_one_message() {
    for slow in [
        r#"network: (uplink: "400bit/s")"#,
        r#"network: (processing: Exponential(mean: "400ms"))"#,
        r#"network: (uplink: "1Mbit/s"), store: (values: 50, value_bytes: 2e5, repair: None, reads_per_second: 0.05)"#,
        r#"network: (uplink: "400bit/s"), overlay: Kademlia(k: 3)"#,
    ] {
        let lookups = r#"lookups: (per_second: 0.05), duration: "1h""#;
        let point = measure(&format!("(ring: (nodes: 50), {lookups}, {slow})"));
        assert_eq!(point.metric("failure_rate"), Some(0.0), "{slow}");
        assert_eq!(point.metric("store.read_failure_rate").unwrap_or(0.0), 0.0, "{slow}");
        assert!(point.metric("latency_ms.mean") > Some(1_000.0) || slow.contains("store"));
    }
}

#[test]
fn an_overloaded_run_says_so_first_and_says_where() {
    let list = "(from: 8, key: 20),".repeat(200);
    for (network, place) in [
        (r#"uplink: "19.2kbit/s""#, "the uplink of node 8"),
        (r#"processing: Constant("10ms")"#, "the processor of node 14"),
    ] {
        let sandbox = Sandbox::new();
        let text = format!("(ring: ({RING}), lookups: (list: [{list}]), network: ({network}))");
        let printed = sandbox.write("s.ron", text).run("run s.ron --out out").prints(place).stdout;
        assert!(printed.find("Overloaded from") < printed.find("failure_rate"), "{printed}");
        assert!(sandbox.read("out/s/report.html").contains(place));
    }
}

#[test]
#[cfg_attr(not(thorough), ignore = "a long sweep")]
fn a_backlog_stops_growing_at_the_limit_on_messages() {
    let point = measure(
        r#"(ring: (nodes: 20), network: (processing: Constant("1s")), routing: (timeout: "3s"),
            lookups: (per_second: 10_000, count: 1.5e6))"#,
    );
    assert!(point.metric("messages.overflowed") > Some(100_000.0));
    assert_eq!(point.metric("machines.overloaded"), Some(20.0));
}

#[test]
fn settings_that_make_no_sense_are_refused() {
    assert_refused("(network: (uplink: 1000))", "has no unit");
    assert_refused(r#"(network: (uplink: "0Mbit/s"))"#, "nothing is ever sent");
    assert_refused("(network: (queue_bytes: 1000))", "unless `network.uplink`");
    assert_refused(r#"(network: (uplink: "1Mbit/s", queue_bytes: 10))"#, "no room for a message");
    let search = r#"(ring: (nodes: 5), maintenance: (), search: (), network: (uplink: "1Mbit/s"))"#;
    assert_refused(search, "network.uplink");
}

#[test]
fn a_fitted_queue_takes_the_values_of_an_arc() {
    let lost = |network: &str| {
        let point = measure(&format!(
            r#"(ring: (nodes: 50), churn: (session: Exponential(mean: "1h")), network: ({network}),
                store: (values: 1000, value_bytes: 100000, replicas: 5), duration: "2h")"#
        ));
        ["store.lost", "messages.overflowed"].map(|name| point.metric(name).unwrap())
    };
    assert_eq!(lost(r#"uplink: "10Gbit/s""#), [0.0; 2]);
    assert!(lost(r#"uplink: "10Gbit/s", queue_bytes: 1048576"#).iter().all(|&it| it > 0.0));
}
