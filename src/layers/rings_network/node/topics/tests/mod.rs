//! The replicated set and the stores, apart from any ring.

mod laws;
mod set;
mod store;

use super::{Carrier, Dot, Rules, Shares, Value};
use crate::base::{Space, Time};
use crate::protocol::Address;

const LIFETIME: Time = Time::from_secs(600);

/// The source's constants.
fn rules() -> Rules {
    Rules {
        space: Space::new(8),
        replicas: 3,
        horizon: Time::from_secs(6_000),
        tolerance: Time::from_secs(3),
        collect_after: Time::from_secs(6_003),
        max_elements: 1024,
        max_tombstones: 1024,
        byte_budget: 64 << 20,
        shares: Shares::default(),
        without: Vec::new(),
    }
}

fn secs(secs: u64) -> Time {
    Time::from_secs(secs)
}

fn dot(at_s: u64) -> Dot {
    Dot { at: secs(at_s), tick: 0, writer: Address::first(0) }
}

/// A plain write of ten bytes.
fn write(value: Value, at_s: u64) -> Carrier {
    Carrier::written(dot(at_s), &[(value, 10)], LIFETIME)
}

fn tombstone(value: Value, at_s: u64) -> Carrier {
    write(value, at_s).removal_of(value)
}

fn joined<'a>(carriers: impl IntoIterator<Item = &'a Carrier>) -> Carrier {
    let mut all = Carrier::default();
    carriers.into_iter().for_each(|carrier| all.join(carrier));
    all
}

fn values(carrier: &Carrier) -> Vec<Value> {
    carrier.listing().into_iter().map(|(_, value)| value).collect()
}
