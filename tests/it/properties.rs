//! Random rings, held to a brute-force model that shares no code with the simulator.

use std::collections::BTreeSet;

use chordsim::{Outcome, Scenario, Trace};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

/// A ring of up to 100 bits, so that both of the simulator's id types are met.
#[derive(Clone, Debug)]
struct Model {
    bits: u32,
    members: Vec<u128>,
    successors: usize,
    origin: u128,
    key: u128,
}

impl Model {
    fn distance(&self, from: u128, to: u128) -> u128 {
        to.wrapping_sub(from) % (1 << self.bits)
    }

    fn owner(&self, key: u128) -> u128 {
        *self.members.iter().min_by_key(|&&member| self.distance(key, member)).unwrap()
    }

    fn predecessor(&self, key: u128) -> u128 {
        *self.members.iter().max_by_key(|&&member| self.distance(key, member)).unwrap()
    }

    fn known_to(&self, node: u128) -> Vec<u128> {
        let mut known = self.members.clone();
        known.sort_by_key(|&member| self.distance(node, member));
        known.truncate(1 + self.successors);
        known.extend((0..self.bits).map(|slot| self.owner(node + (1 << slot))));
        known
    }

    fn path(&self) -> Vec<u128> {
        let (mut path, mut node) = (vec![self.origin], self.origin);
        while node != self.key && node != self.predecessor(self.key) {
            let progress = |next: &u128| self.distance(node, *next);
            let before_key = |next: &u128| progress(next) < progress(&self.key);
            node = self.known_to(node).into_iter().filter(before_key).max_by_key(progress).unwrap();
            path.push(node);
        }
        path
    }

    fn simulate(&self, settings: &str) -> Trace {
        let Self { bits, members, successors, origin, key } = self;
        let ring = format!("(bits: {bits}, members: {members:?}, successors: {successors})");
        let scenario = Scenario::parse(&format!("(ring: {ring}, {settings})")).unwrap();
        scenario.lookup(&origin.to_string(), &key.to_string()).unwrap()
    }

    /// Any of the members but the origin, picked by the bits of `mask`.
    fn others(&self, mask: u64) -> Vec<u128> {
        let picked = self.members.iter().enumerate().filter(|(bit, _)| mask >> bit & 1 == 1);
        picked.map(|(_, &member)| member).filter(|&member| member != self.origin).collect()
    }
}

fn number(id: &str) -> u128 {
    id.strip_prefix("0x").map_or_else(|| id.parse(), |hex| u128::from_str_radix(hex, 16)).unwrap()
}

fn path_of(trace: &Trace) -> Vec<u128> {
    trace.path().iter().map(|id| number(id)).collect()
}

/// Members are scattered, or crowd towards one place at every scale. Keys do the same, or fall on
/// or beside a member.
fn models() -> impl Strategy<Value = Model> {
    let offset = || (any::<u128>(), prop_oneof![Just(0), 0..100u32]);
    let offsets = prop::collection::vec(offset(), 1..40);
    let picks = (any::<Index>(), prop::option::of((any::<Index>(), 0..2u128)));
    let bits = prop_oneof![1..=8u32, 9..=100u32];
    (bits, 1..5usize, any::<u128>(), offsets, offset(), picks).prop_map(
        |(bits, successors, centre, offsets, key, (origin, near_member))| {
            let size = 1u128 << bits;
            let place = |(offset, shift): (u128, u32)| {
                centre.wrapping_sub((offset % size) >> (shift % bits)) % size
            };
            let members = Vec::from_iter(offsets.into_iter().map(place).collect::<BTreeSet<_>>());
            let key = near_member.map_or(place(key), |(at, past)| (at.get(&members) + past) % size);
            Model { bits, successors, origin: *origin.get(&members), key, members }
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    #[cfg_attr(not(thorough), ignore = "a long sweep")]
fn both_styles_take_the_models_path_to_the_owner(model in models()) {
        for style in ["Iterative", "Recursive"] {
            for on_timeout in ["GiveUp", "Reroute"] {
                let trace =
                    model.simulate(&format!("routing: (style: {style}, on_timeout: {on_timeout})"));
                prop_assert_eq!(path_of(&trace), model.path());
                prop_assert_eq!(number(&trace.answer().unwrap()), model.owner(model.key));
                prop_assert_eq!(trace.outcome(), Outcome::Correct);
            }
        }
    }

    #[test]
    fn every_hop_more_than_halves_the_distance_and_there_are_fewer_than_m(model in models()) {
        let path = path_of(&model.simulate(""));
        let left = |node| model.distance(node, model.predecessor(model.key));
        prop_assert!(path.len() <= model.bits as usize);
        prop_assert!(path.array_windows().all(|&[node, next]| 2 * left(next) < left(node)));
    }

    #[test]
    fn stale_fingers_never_cost_the_answer(model in models(), missing in 0.0..=1.0, new in 0.0..=1.0) {
        let trace = model.simulate(&format!("faults: (missing_fingers: {missing}, newcomers: {new})"));
        prop_assert_eq!(number(&trace.answer().unwrap()), model.owner(model.key));
    }

    #[test]
    fn rerouting_finds_the_living_owner_or_says_that_it_cannot(
        model in models(),
        mask: u64,
        repaired: bool,
    ) {
        let crashed = model.others(mask);
        let mut living = model.clone();
        living.members.retain(|member| !crashed.contains(member));
        let [iterative, recursive] = ["Iterative", "Recursive"].map(|style| {
            model.simulate(&format!(
                "routing: (style: {style}, on_timeout: Reroute),
                 faults: (crashed_ids: {crashed:?}, successors_repaired: {repaired})"
            ))
        });
        prop_assert_eq!(iterative.path(), recursive.path());
        prop_assert_eq!(iterative.answer(), recursive.answer());
        prop_assert_eq!(number(&iterative.owner()), living.owner(model.key));
        prop_assert!(path_of(&iterative).iter().all(|node| living.members.contains(node)));
        match iterative.answer() {
            Some(answer) => prop_assert_eq!(number(&answer), living.owner(model.key)),
            None => prop_assert!(!repaired && iterative.cause() == Some("dead_end")),
        }
    }
}
