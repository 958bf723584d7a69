//! Values on the successor list.

use chordsim::Point;

use super::assert_refused;
use crate::living::{PROTOCOLS, assert_metrics, assert_near, script, value};
use crate::support::{Sandbox, measure, search_for_breaches};

fn living(protocol: &str, store: &str, rest: &str) -> Point {
    measure(&format!(
        r#"(ring: (nodes: 30, successors: 6), routing: (on_timeout: Reroute), lookups: (count: 0),
            maintenance: (protocol: {protocol}, stabilize: Constant("10s")),
            store: (values: 2000, {store}), duration: "30min", {rest})"#
    ))
}

#[track_caller]
fn assert_whole(point: &Point, replicas: u32) {
    let copies = f64::from(replicas);
    assert_metrics(
        point,
        &[("store.lost", 0.0), ("store.copies.min", copies), ("store.copies.max", copies)],
    );
}

/// A step of the script each minute, for a quarter of an hour.
fn each_minute(action: &str) -> String {
    let times = Vec::from_iter((1..=15).map(|minute| format!("{minute}min")));
    script(&Vec::from_iter(times.iter().map(|at| (at.as_str(), action))))
}

#[test]
fn joins_leaves_and_single_crashes_lose_nothing() {
    for protocol in PROTOCOLS {
        for (action, replicas) in [
            ("Join(count: 4)", 1),
            ("Join(count: 4)", 3),
            ("Leave(count: 1)", 1),
            ("Leave(count: 1)", 3),
            ("Crash(count: 1)", 3),
        ] {
            let store = format!(r#"replicas: {replicas}, repair: Constant("20s")"#);
            assert_whole(&living(protocol, &store, &each_minute(action)), replicas);
        }
    }
}

#[test]
fn a_leaver_alone_restores_the_copies() {
    let leave = script(&[("1min", "Leave(count: 1)")]);
    assert_whole(&living("Chord2003", "repair: None", &leave), 3);
    let crashed = living("Chord2003", "repair: None", &leave.replace("Leave", "Crash"));
    assert_metrics(&crashed, &[("store.copies.min", 2.0), ("store.bytes_per_node_s", 0.0)]);
}

#[test]
fn a_value_that_is_on_its_way_at_the_end_is_not_lost() {
    let leave = script(&[("1799999ms", "Leave(count: 1)")]);
    assert_whole(&living("Chord2003", "replicas: 1", &leave), 1);
}

#[test]
fn a_frozen_ring_loses_the_arcs_whose_holders_all_crashed_and_reads_the_rest() {
    for bits in [3, 160] {
        let id = |nth: u32| {
            if bits == 3 {
                nth.to_string()
            } else {
                format!("\"0x{:x}{}\"", 2 * nth, "0".repeat(39))
            }
        };
        let point = measure(&format!(
            r#"(ring: (bits: {bits}, members: [{}], successors: 4), routing: (on_timeout: Reroute),
                faults: (crashed_ids: [{}, {}, {}]), lookups: (count: 0), duration: "100s",
                store: (values: 80_000, replicas: 2, reads_per_second: 100))"#,
            Vec::from_iter((0..8).map(id)).join(", "),
            id(1),
            id(2),
            id(5)
        ));
        assert_near(value(&point, "store.loss_rate"), 1.0 / 8.0, 0.04);
        // Both tolerances are four standard errors.
        assert_near(value(&point, "store.read_failure_rate"), 1.0 / 8.0, 0.11);
        assert_metrics(&point, &[("lookups.total", 0.0)]);
    }
}

#[test]
fn virtual_nodes_of_one_machine_hold_one_copy() {
    let text = |r: u32| {
        format!(
            r#"(ring: (nodes: 6, virtual_nodes: 8, successors: {r}), maintenance: (protocol: Chord2003),
                store: (replicas: 3), lookups: (count: 0), duration: "20min", {})"#,
            script(&[("0s", "Crash(count: 2)")])
        )
    };
    assert_whole(&measure(&text(24)), 3);
    assert_refused(&text(2), "too short");
}

#[test]
fn a_machine_keeps_its_copies_only_if_it_is_told_to_and_returns() {
    let churn = r#"churn: (session: Exponential(mean: "20min"), offline: Constant("10min"))"#;
    assert!(value(&living("Chord2003", "replicas: 1", churn), "store.loss_rate") > 0.5);
    let kept = living("Chord2003", "replicas: 1, keep_on_return: true", churn);
    assert_metrics(&kept, &[("store.lost", 0.0), ("store.copies.min", 0.0)]);
    assert!(value(&kept, "store.read_failure_rate") > 0.1);
    let stopped = format!("{churn}, {}", script(&[("15min", "StopChurn")]));
    assert!(
        value(&living("Chord2003", "replicas: 1, keep_on_return: true", &stopped), "store.lost")
            > 0.0
    );
}

#[test]
fn an_idle_round_is_a_digest_to_each_holder_and_reads_are_no_maintenance() {
    for values in [10, 100_000] {
        let point = measure(&format!(
            r#"(ring: (nodes: 20, successors: 2), store: (values: {values}), lookups: (count: 0), duration: "1h")"#
        ));
        assert_near(value(&point, "store.bytes_per_node_s"), 2.0 * 28.0 / 60.0, 1e-9);
        assert_near(value(&point, "maintenance.bytes_per_node_s"), 2.0 * 28.0 / 60.0, 1e-9);
        assert!(value(&point, "bytes.total") > 900.0 * value(&point, "store.reads"));
        assert_metrics(&point, &[("store.read_failure_rate", 0.0)]);
    }
}

#[test]
fn a_store_leaves_the_lookups_of_a_quiet_ring_as_they_were() {
    let [plain, with_store] =
        ["", "store: ()"].map(|it| measure(&format!("(ring: (nodes: 50, successors: 2), {it})")));
    for name in ["lookups.total", "hops.mean", "latency_ms.mean"] {
        assert_eq!(value(&plain, name), value(&with_store, name));
    }
}

#[test]
fn without_acknowledged_hand_over_values_are_lost() {
    Sandbox::new().run("run --strict operations/hand-over").exits(0);
    let wrongly_safe = r#"--set=expect=[(metric:"store.lost",max:0)]"#;
    Sandbox::new().run(&format!("run operations/hand-over {wrongly_safe}")).exits(1);
}

#[test]
fn settings_that_make_no_sense_are_refused() {
    assert_refused("(ring: (successors: 1), store: ())", "raise `ring.successors` to at least 2");
    assert_refused("(ring: (nodes: 2, successors: 4), store: ())", "from 1 to 2 replicas");
    assert_refused("(store: (replicas: 1, values: 0))", "at least one value");
    assert_refused("(store: (replicas: 1, keep_on_return: true))", "no machine returns");
    assert_refused(r#"(store: (replicas: 1, repair: Constant("0s")))"#, "store");
    assert_refused("(overlay: Kademlia, store: ())", "`store` is for Chord alone");
}

#[test]
fn a_store_runs_beside_the_rings_topics_under_churn() {
    let point = measure(
        r#"(ring: (nodes: 40), churn: (session: Exponential(mean: "1h")), duration: "30min", lookups: (per_second: 1),
            store: (values: 400, replicas: 4), rings: (topics: (workload: ())))"#,
    );
    for name in [
        "churn.crashes",
        "maintenance.messages.store",
        "store.reads",
        "topics.writes",
        "topics.reads",
    ] {
        assert!(value(&point, name) > 0.0, "{name}");
    }
    assert!(
        value(&point, "store.loss_rate") < 0.01 && value(&point, "store.read_failure_rate") < 0.01
    );
    assert_eq!(value(&point, "violations.total"), 0.0);
}

#[test]
fn a_store_runs_over_links() {
    let point = measure(
        r#"(ring: (nodes: 20), maintenance: (), duration: "5min", lookups: (count: 0), store: (values: 100), rings: (links: ()))"#,
    );
    assert!(value(&point, "store.reads") > 200.0);
    assert_eq!([value(&point, "store.read_failure_rate"), value(&point, "store.lost")], [0.0; 2]);
}

#[test]
fn a_search_finds_the_value_that_an_unacknowledged_hand_over_loses() {
    let search = |settings| search_for_breaches("operations/search-store", 3_000, settings);
    assert_eq!(search(&[]), [""; 0]);
    assert_eq!(search(&["store.without=[AcknowledgedHandOver]"]), ["LastCopyKept", "NoLostWrite"]);
}
