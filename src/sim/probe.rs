//! A starting ring, held still so that its tables can be read and single lookups traced.

use std::collections::BTreeMap;

use super::host::Event;
use super::queue::Due;
use super::world::World;
use super::{Portrait, Setup, Trace};
use crate::error::{Error, Result};
use crate::id::{Id, PlainId, Space, with_id_type};
use crate::node::Peer;
use crate::time::Time;

pub(crate) trait Probe {
    fn space(&self) -> Space;
    /// The members in ring order, the unreachable ones included.
    fn members(&self) -> Box<dyn Iterator<Item = PlainId> + '_>;
    /// The first member at or after `key`.
    fn owner(&self, key: PlainId) -> PlainId;
    /// The last member before `key`.
    fn predecessor(&self, key: PlainId) -> PlainId;
    /// `None` unless a node is running at `id`.
    fn table(&self, id: PlainId) -> Option<TableView>;
    /// Every member, with its pointers judged.
    fn portraits(&self) -> BTreeMap<PlainId, Portrait>;
    /// Runs one lookup to its end, through the same queue and step function as any other.
    fn lookup(&mut self, from: PlainId, key: PlainId) -> Result<Trace>;
}

/// What one node knows.
pub(crate) struct TableView {
    pub successors: Vec<PlainId>,
    /// Nearest first.
    pub distinct_fingers: Vec<PlainId>,
    /// One for each of the m slots: the first finger at or past the slot's start. `None` where the
    /// node should know one and does not.
    pub fingers: Vec<Option<PlainId>>,
}

/// The ring that the first repeat of a valid `setup` starts from.
pub(crate) fn probe(setup: &Setup<'_>) -> Box<dyn Probe> {
    let (setup, space) =
        (Setup { warmup: Time::ZERO, maintenance: None, ..*setup }, setup.ring.space());
    with_id_type!(space, I => {
        Box::new(Still { space, world: World::<I>::new(&setup, setup.luck(0), true) })
    })
}

struct Still<I> {
    space: Space,
    world: World<I>,
}

impl<I: Id> Still<I> {
    fn running(&self, id: PlainId) -> Option<&crate::node::Node<I>> {
        let owner = self.world.host.oracle.owner(self.space.place(id));
        self.world.nodes.get(owner.address()).filter(|_| self.space.plain(owner.id()) == id)
    }
}

impl<I: Id> Probe for Still<I> {
    fn space(&self) -> Space {
        self.space
    }

    fn members(&self) -> Box<dyn Iterator<Item = PlainId> + '_> {
        Box::new(self.world.host.oracle.members().map(|member| self.space.plain(member.id())))
    }

    fn owner(&self, key: PlainId) -> PlainId {
        self.space.plain(self.world.host.oracle.owner(self.space.place(key)).id())
    }

    fn predecessor(&self, key: PlainId) -> PlainId {
        self.space.plain(self.world.host.oracle.predecessor(self.space.place(key)).id())
    }

    fn table(&self, id: PlainId) -> Option<TableView> {
        let node = self.running(id)?;
        let table = node.table();
        let plain = |peer: &Peer<I>| self.space.plain(peer.id());
        let finger = |slot| self.world.finger_of(node, slot).as_ref().map(plain);
        Some(TableView {
            successors: table.successors().iter().map(plain).collect(),
            distinct_fingers: table.fingers().iter().map(plain).collect(),
            fingers: (0..self.space.bits()).map(finger).collect(),
        })
    }

    fn portraits(&self) -> BTreeMap<PlainId, Portrait> {
        self.world.portraits().collect()
    }

    fn lookup(&mut self, from: PlainId, key: PlainId) -> Result<Trace> {
        if let Some(outside) = [from, key].into_iter().find(|&id| !self.space.contains(id)) {
            let bits = self.space.bits();
            return Err(Error::new(format!("{outside} is past the end of a ring of {bits} bits")));
        }
        let Some(origin) = self.running(from) else {
            let error =
                Error::new(format!("a lookup cannot start at {from}: no live node is there"));
            return Err(
                error.help(format!("the first member from there on is {}", self.owner(from)))
            );
        };
        self.world.start_lookup(origin.peer().address(), self.space.place(key));
        while let Some(due) = self.world.host.queue.pop() {
            match due {
                Due::Event(Event::Delivery(delivery)) => self.world.deliver(delivery),
                Due::Timer(wait) => self.world.fire(wait),
                _ => unreachable!("a still ring has only the one lookup"),
            }
        }
        Ok(self.world.host.ledger.take_traces().next().expect("every lookup ends"))
    }
}
