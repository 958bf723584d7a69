//! Makes a trace's events happen.

use rand::RngExt;

use super::{Entry, Event, History};
use crate::id::Id;
use crate::node::Address;
use crate::sim::living::Cast;
use crate::sim::living::population::{Arrival, Machine};
use crate::sim::random::{self, Stream};
use crate::time::Time;
use crate::value::Fraction;

pub(in crate::sim::living) struct Replay<'a, I> {
    coming: &'a [Entry],
    /// For each of the trace's nodes.
    parts: Vec<Part<I>>,
}

/// Who plays one node of the trace.
struct Part<I> {
    /// Where the trace fixes it.
    id: Option<I>,
    /// The first node of its machine, when that last ran.
    address: Address,
    away: Option<Machine<I>>,
    /// Its first event is a join at time zero, which the starting ring has made for it.
    is_early: bool,
}

impl<'a, I: Id> Replay<'a, I> {
    pub fn new(history: &'a History, has_ids: bool, cast: &Cast<'_, I>, rng: &mut Stream) -> Self {
        let part = |id: &Option<_>| {
            let id = id.filter(|_| has_ids).map(|id| cast.world.space.place(id));
            let address = id.and_then(|id| cast.world.host.oracle.member(id));
            Part { id, address: address.unwrap_or(Address::NOWHERE), away: None, is_early: false }
        };
        let mut parts: Vec<_> = history.ids.iter().map(part).collect();
        if !has_ids {
            // Machines are numbered round the ring, and a file's neighbours must not be the ring's.
            let mut machines: Vec<_> =
                cast.population.mortal().iter().map(Machine::address).collect();
            let count = machines.len().min(history.openers().count());
            for (node, &address) in history.openers().zip(random::choose(rng, &mut machines, count))
            {
                parts[node].address = address;
            }
        }
        history
            .openers()
            .for_each(|node| parts[node].is_early = parts[node].address != Address::NOWHERE);
        Self { coming: &history.entries, parts }
    }

    pub fn next_time(&self) -> Option<Time> {
        self.coming.first().map(|entry| entry.at)
    }

    pub fn play_next(&mut self, cast: &mut Cast<'_, I>, graceful: Fraction, rng: &mut Stream) {
        let Some(&Entry { node, event, .. }) = self.coming.split_off_first() else { return };
        let part = &mut self.parts[node];
        if std::mem::take(&mut part.is_early) {
            return;
        }
        let by_id = part.id.and_then(|id| cast.life.address_of(cast.world, id));
        let address = by_id.unwrap_or(part.address);
        match (event, cast.world.nodes.get(address).is_some()) {
            (Event::Join, false) => {
                let arrival = Arrival { returning: part.away.take(), id: part.id, ..Arrival::NEW };
                part.address = cast.join(arrival, rng).unwrap_or(Address::NOWHERE);
            }
            // The script or the faults got there first, or its last departure was refused.
            (Event::Join, true) | (_, false) => drop(cast.population.refuse::<()>(cast.world)),
            (Event::Departure, true) => {
                part.away = cast.depart(address, rng.random::<f64>() < graceful.0);
            }
            (_, true) => part.away = cast.depart(address, event == Event::Leave),
        }
    }
}
