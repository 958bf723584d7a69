//! Join is a semilattice, and agrees with a model that keeps every operation.

use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[derive(Clone, Debug)]
enum Operation {
    Write { dot: Dot, values: Vec<Value>, lifetime: Time, overwrites: bool },
    Tombstone(Value, Dot),
}

/// Short enough that, at the times drawn, some of everything has expired.
fn brief() -> Rules {
    Rules { horizon: secs(12), collect_after: secs(15), ..rules() }
}

fn change(operation: &Operation) -> Carrier {
    match operation {
        Operation::Write { dot, values, lifetime, overwrites } => {
            let sized: Vec<_> = values.iter().map(|&value| (value, 10)).collect();
            let make = if *overwrites { Carrier::overwritten } else { Carrier::written };
            make(*dot, &sized, *lifetime)
        }
        &Operation::Tombstone(value, dot) => {
            Carrier::written(dot, &[(value, 10)], LIFETIME).removal_of(value)
        }
    }
}

/// Few values and few dots, so that they collide.
fn operations() -> impl Strategy<Value = Vec<Operation>> {
    let dots = || {
        (0..20u64, 0..2u32, 0..2usize).prop_map(|(at, tick, slot)| Dot {
            at: secs(at),
            tick,
            writer: Address::first(slot),
        })
    };
    let write = (dots(), vec(0..5u64, 0..3), 1..=12u64, prop::bool::weighted(0.1)).prop_map(
        |(dot, values, lifetime, overwrites)| Operation::Write {
            dot,
            values,
            lifetime: secs(lifetime),
            overwrites,
        },
    );
    let tombstone = (0..5u64, dots()).prop_map(|(value, dot)| Operation::Tombstone(value, dot));
    vec(prop_oneof![2 => write, 1 => tombstone], 0..12)
}

/// What a node holds once it has taken `operations`, in order, with its clock at `clock`.
fn replica(operations: &[Operation], clock: Time) -> Carrier {
    let mut held = Carrier::default();
    for operation in operations {
        held = merge(&held, &change(operation), clock);
    }
    held
}

fn merge(held: &Carrier, arriving: &Carrier, clock: Time) -> Carrier {
    let mut held = held.clone().aged(clock, &brief());
    assert_eq!(held.admit(&arriving.clone().aged(clock, &brief()), &brief()), Ok(0));
    held
}

/// The newest dot of each value that is unexpired, and that no operation covers.
fn model(operations: &[Operation], clock: Time) -> BTreeMap<Value, Dot> {
    let is_covered = |value, written| {
        operations.iter().any(|other| match *other {
            Operation::Write { dot, overwrites, .. } => overwrites && dot > written,
            Operation::Tombstone(removed, dot) => removed == value && dot >= written,
        })
    };
    let mut served = BTreeMap::new();
    for operation in operations {
        let Operation::Write { dot, values, lifetime, .. } = operation else { continue };
        for &value in values {
            if clock < dot.at + *lifetime && !is_covered(value, *dot) {
                served.insert(value, *served.get(&value).unwrap_or(dot).max(dot));
            }
        }
    }
    served
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn join_is_commutative_associative_and_idempotent(
        histories in [operations(), operations(), operations()],
        built_s in 0..15u64,
        wait_s in 0..15u64,
    ) {
        let [a, b, c] = histories.map(|history| replica(&history, secs(built_s)));
        let clock = secs(built_s + wait_s);
        let join = |left: &Carrier, right: &Carrier| merge(left, right, clock);
        prop_assert_eq!(join(&a, &b), join(&b, &a));
        prop_assert_eq!(join(&join(&a, &b), &c), join(&a, &join(&b, &c)));
        prop_assert_eq!(join(&a, &a), a.clone().aged(clock, &brief()));
    }

    #[test]
    fn any_order_of_arrival_with_any_repeats_gives_what_the_model_serves(
        (sent, arrived) in operations().prop_flat_map(|sent| {
            let twice = Just([sent.clone(), sent.clone()].concat()).prop_shuffle();
            (Just(sent), twice)
        }),
        handed_off in 0..24usize,
        clock_s in 0..30u64,
    ) {
        let clock = secs(clock_s);
        let (early, late) = arrived.split_at(handed_off.min(arrived.len()));
        let held = merge(&replica(late, clock), &replica(early, clock), clock);
        prop_assert_eq!(&held, &replica(&sent, clock));
        let served: BTreeMap<_, _> =
            held.listing().into_iter().map(|(dot, value)| (value, dot)).collect();
        prop_assert_eq!(served, model(&sent, clock));
    }

    #[test]
    fn a_join_is_refused_exactly_when_it_would_pass_the_tombstone_cap(
        histories in [operations(), operations()],
        cap in 0..5usize,
    ) {
        let [held, arriving] = histories.map(|history| replica(&history, Time::ZERO));
        let whole = joined([&held, &arriving]);
        let fits = whole.tombstones().len().max(arriving.tombstones().len()) <= cap;
        let mut after = held.clone();
        let outcome = after.admit(&arriving, &Rules { max_tombstones: cap, ..rules() });
        prop_assert_eq!(outcome.is_ok(), fits);
        prop_assert_eq!(after, if fits { whole } else { held });
    }
}

#[test]
fn at_the_element_cap_the_order_of_arrival_shows() {
    let rules = Rules { max_elements: 2, ..rules() };
    let after = |order: [&Carrier; 3]| {
        let mut held = Carrier::default();
        assert!(order.into_iter().all(|change| held.admit(change, &rules).is_ok()));
        values(&held)
    };
    let (old, new, removal) = (joined([&write(1, 1), &write(2, 2)]), write(3, 3), tombstone(3, 3));
    assert_eq!(after([&old, &new, &removal]), [2]);
    assert_eq!(after([&old, &removal, &new]), [1, 2]);
}

#[test]
fn at_the_tombstone_cap_the_first_to_arrive_wins() {
    let rules = Rules { max_tombstones: 1, ..rules() };
    let (first, second) = (tombstone(1, 1), tombstone(2, 2));
    for (held, arriving) in [(&first, &second), (&second, &first)] {
        let mut after = held.clone();
        assert!(after.admit(arriving, &rules).is_err());
        assert_eq!(&after, held);
    }
}
