//! Kademlia, against brute force.

use chordsim::{Outcome, Scenario};
use rand::seq::index::sample;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::living::{assert_metrics, value};
use crate::support::{Sandbox, assert_refused, measure};

#[test]
fn the_owner_is_the_nearest_by_xor_and_every_lookup_finds_it() {
    let mut rng = Pcg64::seed_from_u64(1);
    for bits in [6, 160].repeat(6) {
        let size = rng.random_range(1..=24);
        let members = sample(&mut rng, 64, size).into_vec();
        let ring = format!("ring: (bits: {bits}, members: {members:?})");
        let scenario = Scenario::parse(&format!("(overlay: Kademlia(k: 2), {ring})")).unwrap();
        for key in 0..64 {
            let nearest = members.iter().min_by_key(|&&member| member ^ key).unwrap();
            let spelt = if bits > 64 { format!("{nearest:#x}") } else { nearest.to_string() };
            let trace = scenario.lookup(&members[0].to_string(), &key.to_string()).unwrap();
            assert_eq!((trace.owner(), trace.outcome()), (spelt, Outcome::Correct), "{ring}");
            assert_eq!(trace.path().last(), Some(&trace.owner()));
        }
    }
}

#[test]
fn silent_nodes_are_passed_over() {
    let point = measure(
        "(overlay: Kademlia, ring: (nodes: 300), faults: (crashed: 0.3), lookups: (count: 300))",
    );
    assert_metrics(&point, &[("failure_rate", 0.0)]);
    assert!(value(&point, "timeouts.mean") > 1.0);
    assert_eq!(point.metric("owner_timeouts.mean"), None);
}

#[test]
fn a_ring_grows_from_one_node_and_answers_rightly() {
    let point = measure(
        r#"(overlay: Kademlia(k: 8), ring: (nodes: 1), maintenance: (), lookups: (count: 500),
            script: [(at: "1s", action: FlashCrowd(count: 99, over: "10min")),
                     (at: "3h", action: StartLookups)])"#,
    );
    assert_metrics(&point, &[("population.end", 100.0), ("failure_rate", 0.0)]);
    assert!(value(&point, "maintenance.messages.tasks") > 0.0);
    assert_eq!(point.metric("health.stale_fingers"), None);
}

#[test]
fn what_is_chords_alone_says_so() {
    for field in ["ring: (successors: 3)", "routing: (style: Recursive)", "store: ()"] {
        assert_refused(&format!("(overlay: Kademlia, {field})"), "for Chord alone");
    }
    assert_refused("(overlay: Kademlia(k: 0))", "`k` is from 1");
    assert_refused("(overlay: Kadmelia)", "Kademlia");
    let sandbox = Sandbox::new();
    sandbox.write("s.ron", "(overlay: Kademlia, ring: (bits: 4, members: [1, 9]))");
    for command in ["ring s.ron", "explore s.ron", "lookup s.ron --from 1 --key 8 --explain"] {
        sandbox.run(command).exits(2).notes("for Chord alone");
    }
    sandbox.run("run s.ron --trace --set lookups.count=5").exits(0);
    assert_eq!(sandbox.read("results/s/trace.jsonl").lines().count(), 5);
}
