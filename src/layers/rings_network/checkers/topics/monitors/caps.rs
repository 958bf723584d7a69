//! No copy is over a topic's caps, and no store over its budget or its shares.

use rustc_hash::FxHashMap;

use super::ObservedCopy;
use crate::layers::rings_network::World;
use crate::layers::rings_network::checkers::topics::states;
use crate::layers::rings_network::node::topics::{Account, Rules, Store};

pub fn inspect_copy(seen: &ObservedCopy<'_>) -> Option<String> {
    let ObservedCopy { copy, rules, .. } = seen;
    let excess = first_excess([
        (copy.elements().len() as u64, rules.max_elements as u64, "elements"),
        (copy.tombstones().len() as u64, rules.max_tombstones as u64, "tombstones"),
    ]);
    excess.map(|excess| format!("{seen} {excess}"))
}

pub fn inspect_stores(world: &World, rules: &Rules) -> Option<String> {
    states(world).find_map(|(node, _, state)| {
        let excess = inspect_store(&state.store, rules)?;
        Some(format!("the store of {} {excess}", world.name_of(node)))
    })
}

/// Counts afresh, and trusts none of the store's running totals.
fn inspect_store(store: &Store, rules: &Rules) -> Option<String> {
    let (shares, mut charged) = (rules.shares, FxHashMap::<_, u64>::default());
    store.charges().for_each(|account| *charged.entry(account).or_default() += 1);
    let tombstones = store.iter().map(|(_, copy)| copy.tombstones().len() as u64).sum();
    let paid_for = charged.values().sum();
    let [own, custody] =
        [Account::Own, Account::Custody].map(|it| charged.remove(&it).unwrap_or(0));
    let pooled = charged.values().map(|used| used.saturating_sub(shares.floor.0)).sum();
    first_excess([
        (store.iter().map(|(_, copy)| copy.bytes()).sum(), rules.byte_budget, "bytes"),
        (own, shares.own.0, "tombstones of its own"),
        (custody, shares.custody.0, "tombstones in custody"),
        (pooled, shares.pool.0, "tombstones from the pool"),
        (tombstones, paid_for, "tombstones, not all of them charged to a share"),
    ])
}

fn first_excess<const N: usize>(counts: [(u64, u64, &str); N]) -> Option<String> {
    let (count, cap, what) = counts.into_iter().find(|(count, cap, _)| count > cap)?;
    Some(format!("holds {count} {what}, and may hold {cap}"))
}
