//! Routing by proximity.

use chordsim::Scenario;

use crate::support::{Sandbox, measure, spelt};

#[test]
fn the_next_hop_is_the_nearest_of_the_best_finger_and_its_followers() {
    // On a full ring of six bits, with four nodes to choose from at each finger.
    let scenario = |style: &str, lookups: &str| {
        format!(
            "(ring: (bits: 6, nodes: 64, successors: 4), network: (latency: Euclidean),
              routing: (style: {style}, proximity: true), lookups: (list: [{lookups}]))"
        )
    };
    // The owner's ping is all that a lookup of the successor takes, so a ring in which `to` is
    // made the successor of `from` times that one link.
    let round_trip = |from: u64, to: u64| {
        let text = scenario("Iterative", &format!("(from: {from}, key: {to})"));
        let mut timed = Scenario::parse(&text).unwrap();
        timed.set("routing.on_timeout", "Reroute").unwrap();
        timed.set(&format!("ring.overrides.{from}.successor"), &to.to_string()).unwrap();
        timed.run().unwrap().points()[0].metric("latency_ms.max").unwrap()
    };

    for (style, origin) in ["Recursive", "Iterative"].into_iter().flat_map(|s| [(s, 0u64), (s, 5)])
    {
        let (mut path, mut node) = (vec![origin], origin);
        while node != 62 {
            let sender = if style == "Iterative" { origin } else { node };
            let finger = node + (1 << (62 - node).ilog2());
            let run = if finger + 4 > 63 { 62..63 } else { finger..finger + 4 };
            let candidates = run.map(|next| (round_trip(sender, next), next));
            node = candidates.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1;
            path.push(node);
        }
        let ring = Scenario::parse(&scenario(style, "")).unwrap();
        assert_eq!(ring.lookup(&origin.to_string(), "63").unwrap().path(), spelt(&path), "{style}");
    }
}

#[test]
fn with_one_successor_there_is_nothing_to_choose() {
    let latency = |proximity| {
        let text = format!(
            "(ring: (successors: 1), network: (latency: Euclidean), routing: (proximity: {proximity}))"
        );
        measure(&text).metric("latency_ms.mean")
    };
    assert_eq!(latency(true), latency(false));
}

#[test]
fn near_hops_save_time_and_cost_no_answer_on_a_damaged_ring() {
    for style in ["Iterative", "Recursive"] {
        let [plain, near] = [false, true].map(|proximity| {
            measure(&format!(
                "(ring: (successors: 12), network: (latency: Euclidean), lookups: (count: 2000),
                  faults: (crashed: 0.02, newcomers: 0.1, missing_fingers: 0.1),
                  routing: (style: {style}, on_timeout: Reroute, proximity: {proximity}))"
            ))
        });
        assert_eq!(near.metric("failure_rate"), Some(0.0));
        assert!(near.metric("stretch.p50").unwrap() < 0.8 * plain.metric("stretch.p50").unwrap());
    }
}

#[test]
fn a_list_longer_than_the_ring_reaches_any_key_in_one_hop() {
    let point = measure(
        "(ring: (nodes: 40, successors: 99), network: (latency: Euclidean), routing: (proximity: true))",
    );
    assert_eq!(
        ["hops.max", "table_entries.max"].map(|name| point.metric(name)),
        [Some(1.0), Some(39.0)]
    );
}

#[test]
fn the_hop_budget_holds() {
    let point = measure(
        "(ring: (successors: 4), network: (latency: Euclidean), routing: (proximity: true, max_hops: 2))",
    );
    assert_eq!(point.metric("hops.max"), Some(2.0));
    assert_eq!(point.metric("lookups.unknown"), point.metric("lookups.unknown.hop_budget"));
}

#[test]
fn it_is_refused_where_no_node_is_nearer_than_another() {
    let sandbox = Sandbox::new();
    sandbox.write("s.ron", "(routing: (proximity: true))");
    sandbox.run("check s.ron").exits(2).notes("no node is nearer");
}

#[test]
fn it_is_refused_on_a_living_ring() {
    let sandbox = Sandbox::new();
    sandbox.write("s.ron", "(routing: (proximity: true), network: (latency: Euclidean))");
    sandbox.run("check s.ron --set maintenance=()").exits(2).notes("needs a frozen ring");
}
