//! Chord's own variants.

use crate::living::{assert_metrics, value};
use crate::support::{Sandbox, assert_refused, measure, spelt};

#[test]
fn fingers_start_at_multiples_of_the_bases_powers() {
    let members = Vec::from_iter((0..27).map(|id| id.to_string())).join(",");
    let line = format!("ring --bits 5 --members {members} --set ring.base=3 --json");
    let ring = Sandbox::new().run(&line).exits(0).json();
    // The last slot starts at 27, and wraps round to the node itself.
    assert_eq!(ring["nodes"][0]["fingers"], serde_json::json!(spelt(&[1, 2, 3, 6, 9, 18, 0])));
}

#[test]
#[cfg_attr(not(thorough), ignore = "a long sweep")]
fn maintenance_reaches_the_fingers_of_a_frozen_ring() {
    for ring in ["base: 4", "nearest_among: 4", "base: 16, nearest_among: 3"] {
        // `CheckAll` keeps a finger that lives, although a nearer one is to be had.
        let keeps = |fingers: &&str| *fingers == "CheckAll" && ring.contains("nearest");
        for fingers in ["OnePerRound", "All", "CheckAll"].iter().filter(|it| !keeps(it)) {
            let point = measure(&format!(
                r#"(ring: (nodes: 40, successors: 3, {ring}), network: (latency: Euclidean()),
                    faults: (missing_fingers: 1), maintenance: (fingers: {fingers}),
                    warmup: "1h", lookups: (count: 200))"#
            ));
            assert_metrics(&point, &[("health.stale_fingers", 0.0), ("failure_rate", 0.0)]);
        }
    }
}

#[test]
fn check_all_replaces_a_dead_finger_and_on_join_keeps_it() {
    let dead = |fingers| {
        let point = measure(&format!(
            r#"(ring: (nodes: 60, successors: 6), maintenance: (fingers: {fingers}, evict: false),
                routing: (on_timeout: Reroute), script: [(at: "1s", action: Crash(count: 6))],
                warmup: "20min", lookups: (count: 200))"#
        ));
        value(&point, "health.dead_fingers")
    };
    assert_eq!(dead("CheckAll"), 0.0);
    assert!(dead("OnJoin") > 0.0);
}

#[test]
fn an_unconfirmed_answer_is_quicker_and_may_be_dead() {
    let lookup = "lookup --bits 5 --members 1,4,8,14,21,28 --from 8 --key 20 --set \
                  ring.successors=2 --set routing.on_timeout=Reroute --set faults.crashed_ids=[21]";
    let sandbox = Sandbox::new();
    sandbox.run(lookup).prints("answer 28");
    let unconfirmed = sandbox.run(&format!("{lookup} --set routing.confirm=false"));
    unconfirmed.prints("latency 100ms").prints("answer 21").prints("outcome wrong");
}

#[test]
fn what_cannot_work_is_refused() {
    assert_refused("(ring: (base: 1))", "from 2 to 256");
    assert_refused("(ring: (nearest_among: 4))", "no node is nearer");
    assert_refused(
        "(ring: (nearest_among: 4, successors: 2), network: (latency: Euclidean()), maintenance: ())",
        "one more than `ring.successors`",
    );
}
