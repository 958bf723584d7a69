//! Chord with one thing added: a node remembers the owners that its lookups have found, and starts
//! a later lookup at one of them if that is nearer to the key than any finger. Joining, maintenance
//! and the monitors are Chord's own.
//!
//! ```sh
//! cargo run --release --example location_cache -- run examples/scenarios/location-cache.ron
//! ```

use std::collections::VecDeque;
use std::convert::Infallible;
use std::process::ExitCode;

use chordsim::overlay::{self, Context, Id, Input, Peer, Protocol, Start};
use serde::{Deserialize, Serialize};

fn main() -> ExitCode {
    overlay::main::<LocationCache>()
}

/// The settings, as in `overlay: LocationCache(size: 8)`.
#[derive(Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct LocationCache {
    size: usize,
}

impl Default for LocationCache {
    fn default() -> Self {
        Self { size: 64 }
    }
}

/// Oldest first.
type Cache<I> = VecDeque<Peer<I>>;

impl Protocol for LocationCache {
    const NAME: &str = "LocationCache";
    const OVER_CHORD: bool = true;
    const METRICS: &[(&str, &str)] = &[("cache.hit", "Lookups that start at a cached node")];
    const INVARIANTS: &[&str] = &["CacheFits"];

    type Node<I: Id> = Cache<I>;
    type Message<I: Id> = Infallible;
    type Timer<I: Id> = Infallible;

    fn start<I: Id>(&self, _: Peer<I>, _: &mut Start<'_, I>) -> Cache<I> {
        Cache::new()
    }

    fn joiner<I: Id>(&self, _: Peer<I>) -> Option<Cache<I>> {
        Some(Cache::new())
    }

    fn step<I: Id>(
        &self,
        cache: &mut Cache<I>,
        input: Input<Self, I>,
        context: &mut Context<'_, Self, I>,
    ) {
        match input {
            Input::Lookup(key, ticket) => {
                let via = shortcut(cache, key, context);
                context.record("cache.hit", via.is_some().into());
                context.chord_look_up(key, ticket, via);
            }
            Input::ChordAnswered(owner) => {
                cache.retain(|known| known.id() != owner.id());
                cache.push_back(owner);
                cache.drain(..cache.len().saturating_sub(self.size));
            }
            Input::ChordMissed(silent) => cache.retain(|&known| known != silent),
            _ => {}
        }
    }

    fn ids_in<I: Id>(message: &Infallible) -> usize {
        match *message {}
    }

    fn known<I: Id>(cache: &Cache<I>) -> Vec<Peer<I>> {
        cache.iter().copied().collect()
    }

    fn check<I: Id>(&self, _: &str, members: &[(Peer<I>, &Cache<I>)]) -> Result<(), String> {
        match members.iter().map(|(_, cache)| cache.len()).max() {
            Some(most) if most > self.size => Err(format!("a cache holds {most} nodes")),
            _ => Ok(()),
        }
    }
}

/// The cached node that most closely precedes `key`, if it beats all that Chord knows.
fn shortcut<I: Id>(
    cache: &Cache<I>,
    key: I,
    context: &Context<'_, LocationCache, I>,
) -> Option<Peer<I>> {
    let me = context.me().id();
    let progress =
        |peer: &Peer<I>| peer.id().is_between(me, key).then(|| me.distance_to(peer.id()));
    // With no entry before the key, the successor owns it.
    let to_beat = context.chord_table().filter_map(|entry| progress(&entry)).max()?;
    cache
        .iter()
        .copied()
        .max_by_key(progress)
        .filter(|best| key != me && progress(best) > Some(to_beat))
}
