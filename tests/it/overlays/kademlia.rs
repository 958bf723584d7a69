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

#[test]
fn a_lookup_asks_all_the_rest_at_once_when_a_round_brings_no_closer_node() {
    // Every node knows all 20 others, so the first round brings none, and the second is the last.
    for alpha in [1, 3] {
        let point = measure(&format!(
            "(overlay: Kademlia(alpha: {alpha}), ring: (nodes: 21), lookups: (count: 50))"
        ));
        assert_metrics(&point, &[("latency_ms.min", 200.0), ("latency_ms.max", 200.0)]);
    }
}

#[test]
fn a_contact_is_stale_after_five_failures_in_a_row() {
    // Node 0 asks the dead 8 first until that is stale. 4 then names only 0, which is nearer.
    let each = (1..=8).map(|nth| format!(r#"(from: 0, key: 8, at: "{nth}min"),"#));
    let point = measure(&format!(
        "(overlay: Kademlia(k: 1), ring: (bits: 4, members: [0, 4, 8]), maintenance: (timers: false),
          faults: (crashed_ids: [8]), lookups: (list: [(from: 4, key: 8), {}]))",
        String::from_iter(each)
    ));
    assert_metrics(&point, &[("timeouts.mean", 6.0 / 9.0), ("failure_rate", 0.0)]);
}

#[test]
fn a_node_that_was_cut_off_has_kept_its_buckets() {
    let point = measure(
        r#"(overlay: Kademlia(k: 4), ring: (nodes: 30), maintenance: (), lookups: (per_second: 5),
            script: [(at: "1s", action: Partition(count: 1)), (at: "20min", action: Heal)],
            warmup: "30min", duration: "5min")"#,
    );
    assert_metrics(&point, &[("failure_rate", 0.0)]);
}
