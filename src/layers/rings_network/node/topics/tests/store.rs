//! The byte budget, and the shares of the tombstone store.

use std::ops::Range;

use super::super::{Account, Refusal, Store};
use super::*;

fn slot(peer: usize) -> Account {
    Account::Slot(Address::first(peer))
}

fn tombstones(values: Range<Value>) -> Carrier {
    joined(&Vec::from_iter(values.map(|value| tombstone(value, 0))))
}

/// Brings tombstones, 64 to a new topic, until they are refused. Returns how many were taken.
fn flood(store: &mut Store<u64>, account: Account) -> usize {
    let (batch, first) = (tombstones(0..64), store.iter().count() as u64);
    64 * (first..)
        .take_while(|&topic| store.admit(topic, &batch, account, &rules()).is_ok())
        .count()
}

#[test]
fn each_share_is_the_size_that_the_source_gives() {
    let mut store = Store::new();
    assert_eq!(flood(&mut store, slot(1)), 128 + 16_384);
    assert_eq!(flood(&mut store, Account::Own), 7_168);
    assert_eq!(flood(&mut store, Account::Custody), 16_384);
    // The pool is spent, and still every peer has its floor.
    assert!((2..50).all(|peer| flood(&mut store, slot(peer)) == 128));
}

#[test]
fn those_who_draw_on_the_pool_may_claim_equal_parts() {
    let mut store = Store::new();
    for peer in 0..3 {
        store.admit(peer, &tombstones(0..129), slot(peer as usize), &rules()).unwrap();
    }
    assert_eq!(flood(&mut store, slot(9)), 128 + 16_384 / 4);
}

#[test]
fn a_refusal_changes_nothing_and_collection_frees_the_share() {
    let mut store = Store::new();
    flood(&mut store, Account::Own);
    let change = joined([&write(7, 6_000), &tombstone(8, 6_000)]);
    assert_eq!(store.admit(999, &change, Account::Own, &rules()), Err(Refusal::ShareFull));
    assert_eq!(store.get(999), None);
    // What it holds already costs nothing more.
    assert!(store.admit(0, &tombstones(0..64), Account::Own, &rules()).is_ok());
    store.age(0, secs(6_003), &rules());
    assert!(store.admit(999, &change, Account::Own, &rules()).is_ok());
}

#[test]
fn a_raised_tombstone_is_charged_to_whoever_raised_it() {
    let mut store = Store::new();
    for (peer, at_s, payer) in [(1, 5, 1), (2, 5, 1), (3, 6, 3)] {
        store.admit(0u64, &tombstone(1, at_s), slot(peer), &rules()).unwrap();
        assert_eq!(Vec::from_iter(store.charges()), [slot(payer)]);
    }
}

#[test]
fn the_byte_budget_drops_the_stalest_values_and_never_a_tombstone() {
    let (mut store, rules) = (Store::<u64>::new(), Rules { byte_budget: 25, ..rules() });
    let mut evicted =
        |topic, change: Carrier| store.admit(topic, &change, Account::Own, &rules).unwrap().evicted;
    assert!(evicted(1, write(1, 0)).is_empty());
    assert!(evicted(2, joined([&write(1, 0), &tombstone(2, 0)])).is_empty());
    assert!(evicted(1, write(1, 1)).is_empty());
    assert_eq!(evicted(3, write(1, 0)), [2]);
    // One that could never fit takes no other with it.
    assert_eq!(evicted(4, Carrier::written(dot(0), &[(1, 26)], LIFETIME)), [4]);
    assert_eq!(store.get(2), Some(&tombstone(2, 0)));
    assert_eq!(store.iter().map(|(_, carrier)| carrier.bytes()).sum::<u64>(), 20);
}

#[test]
fn values_go_with_the_last_replica_unless_they_changed_since_it_was_sent() {
    let mut store = Store::<u64>::new();
    let take = |store: &mut Store<u64>, change| store.admit(0, &change, Account::Own, &rules());
    take(&mut store, joined([&write(1, 0), &tombstone(2, 0)])).unwrap();
    (0..2).for_each(|replica| store.stand_for(0, replica));
    let sent = store.revision(0);
    store.release(0, 0, sent);
    take(&mut store, write(3, 1)).unwrap();
    store.release(0, 1, sent);
    assert_eq!(store.get(0).map(values), Some(vec![1, 3]));
    store.release(0, 1, store.revision(0));
    assert_eq!(store.get(0), Some(&tombstone(2, 0)));
}
