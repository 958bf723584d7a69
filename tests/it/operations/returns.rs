//! `churn.same_address`.

use chordsim::Point;

use super::{RING, assert_refused};
use crate::living::{PROTOCOLS, assert_metrics, assert_near, script, value};
use crate::support::{Sandbox, measure};

/// 21 crashes, is dropped by 14, and joins again. Node 4 keeps its old finger to it throughout.
fn after_a_return(same_address: bool, lookup: &str) -> Point {
    let steps = script(&[
        ("1s", "Crash(id: 21)"),
        ("2s", "Stabilize(14)"),
        ("10s", "Join(id: 21, via: 14)"),
    ]);
    measure(&format!(
        r#"(ring: ({RING}, successors: 2), maintenance: (timers: false), {steps},
            routing: (on_timeout: GiveUp),
            churn: (same_address: {same_address}), lookups: (list: [{lookup}]))"#
    ))
}

#[test]
fn an_old_pointer_reaches_a_node_once_it_has_joined_again() {
    let correct = |same, at: &str| {
        let point = after_a_return(same, &format!(r#"(from: 4, key: 31, at: "{at}")"#));
        value(&point, "lookups.correct")
    };
    assert_eq!([correct(false, "20s"), correct(true, "20s")], [0.0, 1.0]);
    // Sent while it is away, and while it is still joining.
    assert_eq!([correct(true, "9990ms"), correct(true, "10010ms")], [0.0, 0.0]);
}

#[test]
fn neither_a_reply_nor_a_timer_of_its_last_life_reaches_it() {
    let steps = script(&[("10ms", "Crash(id: 4)"), ("20ms", "Join(id: 4, via: 1)")]);
    let point = measure(&format!(
        r#"(ring: ({RING}, successors: 2), maintenance: (timers: false), {steps},
            churn: (same_address: true), lookups: (list: [(from: 4, key: 24)]))"#
    ));
    assert_metrics(&point, &[("lookups.unknown.origin_left", 1.0)]);
}

#[test]
fn returning_doubles_no_timer_and_leaves_fewer_dead_fingers() {
    for protocol in PROTOCOLS {
        let run = |same_address| {
            measure(&format!(
                r#"(ring: (nodes: 100, successors: 8), routing: (on_timeout: Reroute), store: (values: 100),
                    maintenance: (protocol: {protocol}, stabilize: Constant("5s"), fix_fingers: Constant("10min")),
                    churn: (session: Exponential(mean: "30min"), offline: Constant("20s"), same_address: {same_address}),
                    lookups: (count: 0), duration: "1h")"#
            ))
        };
        let (new, same) = (run(false), run(true));
        assert!(value(&same, "health.dead_fingers") < value(&new, "health.dead_fingers") / 4.0);
        assert_near(
            value(&same, "maintenance.messages.stabilize"),
            value(&new, "maintenance.messages.stabilize"),
            0.02,
        );
        assert_near(
            value(&same, "maintenance.messages.store"),
            value(&new, "maintenance.messages.store"),
            0.1,
        );
    }
}

#[test]
fn a_search_follows_it_and_the_counterexample_holds() {
    let sandbox = Sandbox::new();
    sandbox.run("run --strict zave/same-address").exits(0);
    let search = "search zave/search-corrected --schedules 500 --json --set churn.same_address=";
    let [new, same] = [false, true].map(|it| sandbox.run(&format!("{search}{it}")).exits(0).json());
    assert_ne!(new["states"], same["states"]);
}

#[test]
fn it_is_refused_where_nobody_returns() {
    let ring = "ring: (bits: 6, members: [0, 20, 40]), maintenance: ()";
    assert_refused(
        &format!("({ring}, churn: (per_second: 1, same_address: true))"),
        "no machine returns",
    );
    assert_refused(
        &format!("({ring}, churn: (same_address: true), search: (joiners: [7]))"),
        "`Rejoin`",
    );
    assert_refused(
        &format!("({ring}, churn: (same_address: true), rings: (topics: ()))"),
        "Rings layers",
    );
}
