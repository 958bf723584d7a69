//! Random workloads, on every kind of ring.

use super::*;

/// A short horizon under heavy churn, so that everything happens within minutes.
fn busy(rest: &str, layers: &str, topics: &str) -> Point {
    // Over links, one ring in a hundred takes over five minutes to heal.
    let quiet = if layers.contains("links") { 12 } else { 6 };
    measure(&format!(
        r#"({rest}, repeats: 2, lookups: (count: 0), duration: "{}min",
        maintenance: (stabilize: Constant("5s"), fix_fingers: Constant("5s")),
        churn: (session: Exponential(mean: "8min"), offline: Constant("30s")),
        script: [(at: "14min", action: StopChurn)],
        rings: ({layers} clock_skew: "3s", topics: ({topics} repair: "10s", horizon: "9min",
            lifetime: "1min", workload: (topics: 3, registries: 1, registrants: 0.3, quiet: "{quiet}min",
                per_second: (writes: 0.5, extends: 0.1, overwrites: 0.005, removals: 0.3, reads: 1,
                    clock_steps: 1)))))"#,
        14 + quiet
    ))
}

#[test]
fn the_claims_hold_under_churn_on_rings_of_any_width_and_either_style() {
    for (bits, style) in [(6, "Iterative"), (64, "Recursive"), (160, "Iterative")] {
        let ring = format!("ring: (bits: {bits}, nodes: 20, successors: 6)");
        let routing = format!(r#"routing: (style: {style}, on_timeout: Reroute, deadline: "9s")"#);
        let point = busy(&format!("{ring}, {routing}"), "", "");
        assert_eq!((broken(&point), of(&point, "unsettled")), (vec![], 0.0), "{bits}");
        for name in ["elements_compared", "removals", "collected", "hand_offs", "stale_reads"] {
            assert!(of(&point, name) > 0.0, "{name} on {bits} bits");
        }
    }
}

#[test]
fn the_claims_hold_over_links() {
    let ring =
        r#"ring: (nodes: 20, successors: 6), routing: (on_timeout: Reroute, deadline: "20s")"#;
    let point = busy(ring, r#"links: (liveness: "5s"),"#, "");
    assert_eq!((broken(&point), of(&point, "unsettled")), (vec![], 0.0));
    assert!(of(&point, "elements_compared") > 0.0 && of(&point, "hand_offs") > 0.0);
}

#[test]
fn the_claims_hold_on_a_lossy_network_with_every_cap_binding() {
    let caps = "max_elements: 20, max_tombstones: 30, byte_budget: 8000,
        tombstone_shares: (floor: 2, pool: 20, own: 5, custody: 10),";
    let point = busy("ring: (nodes: 12, successors: 6), network: (loss: 0.01)", "", caps);
    assert_eq!(broken(&point), [""; 0]);
    for name in ["capped", "evicted", "refused.topic_full", "refused.share_full"] {
        assert!(of(&point, name) > 0.0, "{name}");
    }
}

#[test]
fn more_replicas_lose_fewer_writes() {
    let lost = |replicas| {
        let ring = "ring: (nodes: 20, successors: 6), routing: (on_timeout: Reroute)";
        of(&busy(ring, "", &format!("replicas: {replicas},")), "lost_write_rate")
    };
    let (alone, with_four) = (lost(1), lost(4));
    assert!(alone > 0.05 && with_four < alone / 5.0, "{alone} {with_four}");
}

#[test]
fn a_still_ring_loses_nothing_and_with_no_delay_is_never_stale() {
    let point = measure(&format!(
        r#"({RING}, network: (latency: Constant("0s")), maintenance: (), duration: "1h",
        warmup: "10min", rings: (topics: (workload: (back_to_back: 0))))"#
    ));
    assert_eq!([of(&point, "lost_writes"), of(&point, "stale_reads")], [0.0; 2]);
    // Poisson counts, within four standard deviations.
    for (name, mean) in [("writes", 720.0f64), ("reads", 1800.0)] {
        assert!((of(&point, name) - mean).abs() < 4.0 * mean.sqrt(), "{name}");
    }
}

#[test]
fn a_registrant_leaves_thirteen_old_descriptors_at_most_and_no_tombstone() {
    let point = measure(&format!(
        r#"({RING}, maintenance: (), warmup: "2h", duration: "1h", rings: (topics: (workload: (
            topics: 0, registries: 1, per_second: (reads: 0.05)))))"#
    ));
    // Six registrants, and a heartbeat every half minute.
    assert_eq!(of(&point, "writes"), 6.0 * 120.0);
    // A descriptor is current for 8 minutes, and lives for 100 after its last heartbeat.
    let each = |figure| of(&point, &format!("read_elements.{figure}")) / 6.0;
    assert!((each("mean") - 107.5 / 8.0).abs() < 0.1, "{}", each("mean"));
    assert!(each("min") >= 13.0 && each("max") <= 14.0);
    assert_eq!([of(&point, "removals"), of(&point, "collected")], [0.0; 2]);
}

#[test]
fn topics_leave_the_ring_and_its_lookups_as_they_were() {
    let figures = |rings| {
        let point = measure(&format!(
            r#"(ring: (nodes: 30, successors: 4), lookups: (per_second: 1), maintenance: (),
            duration: "5min", {rings})"#
        ));
        ["hops.mean", "maintenance.messages.stabilize", "topics.writes"].map(|it| point.metric(it))
    };
    let (plain, with_topics) = (figures(""), figures("rings: (topics: (workload: ()))"));
    assert_eq!(plain[..2], with_topics[..2]);
    assert!(plain[2].is_none() && with_topics[2] > Some(0.0));
}

#[test]
fn repair_counts_as_maintenance_and_writes_and_reads_do_not() {
    let run = |rings| measure(&format!(r#"({RING}, maintenance: (), duration: "5min", {rings})"#));
    let messages =
        |point: &Point| point.metric("maintenance.messages_per_node_s").unwrap() * 6.0 * 300.0;
    let (plain, with_topics) = (run(""), run("rings: (topics: (replicas: 5, workload: ()))"));
    let repair = of(&with_topics, "messages.repair");
    assert!(repair > 0.0 && of(&with_topics, "messages.write") > 0.0);
    assert!((messages(&with_topics) - messages(&plain) - repair).abs() < 1e-6);
    assert_eq!(with_topics.metric("maintenance.messages.topic_repair"), Some(repair));
}

#[test]
fn what_waits_for_a_suspended_node_is_counted_as_what_it_was() {
    let repair = |cue: &str| {
        let point = play("", &format!("1s Write(200, value: 1); {cue} 11s Repair(100)"));
        of(&point, "messages.repair")
    };
    assert!(repair("") > 0.0);
    assert_eq!(repair(r#"10900ms Suspend(id: 100, lasting: "200ms");"#), repair(""));
}
