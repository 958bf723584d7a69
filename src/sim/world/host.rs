//! Carries out what a node asks for in a step.

use super::Overlay;
use super::routing_load::RoutingLoad;
use super::tracker::LookupTracker;
use crate::id::Space;
use crate::protocol::{
    Address, Context, Decision, LookupEvent, Peer, Protocol, Report, Token, Traffic, Wire,
};
use crate::sim::network::Links;
use crate::sim::queue::Queue;
use crate::sim::{Digest, Oracle, Plan};
use crate::time::Time;

/// Something that will happen, and cannot be called off.
#[derive(Default)]
#[repr(u64)] // A narrower tag stalls the word-by-word copy that follows its writing.
pub(super) enum Event<M> {
    Delivery(Delivery<M>),
    /// The next random lookup is due.
    #[default]
    Arrival,
    Planned(Plan),
}

#[repr(C)] // The message comes first, so that it is copied in whole words.
pub(super) struct Delivery<M> {
    pub message: M,
    pub from: Address,
    pub to: Address,
    pub traffic: Traffic,
}

/// A timer that a node has set.
pub(super) struct NodeTimer<T> {
    pub owner: Address,
    pub traffic: Traffic,
    pub timer: T,
}

/// A report, with the node that made it.
pub(super) type Reported<P> = (Peer<<P as Protocol>::Id>, Report<<P as Protocol>::Report>);

/// All of the world that a node's step can affect.
pub(super) struct Host<P: Overlay> {
    pub space: Space,
    pub queue: Queue<Event<P::Message>, NodeTimer<P::Timer>, Plan>,
    pub links: Links,
    /// Nothing before this is measured.
    pub warmup: Time,
    /// The machine that runs the node in each slot.
    pub machines: Vec<u32>,
    pub oracle: Oracle<P::Id>,
    pub lookups: LookupTracker<P>,
    pub routing_load: RoutingLoad,
    pub digest: Digest,
    /// Those of the event that is being applied.
    pub reports: Vec<Reported<P>>,
}

impl<P: Overlay> Host<P> {
    #[inline]
    pub fn is_measuring(&self) -> bool {
        self.queue.now() >= self.warmup
    }
}

/// The host, as one node sees it for one step.
pub(super) struct NodeContext<'a, P: Overlay> {
    pub host: &'a mut Host<P>,
    pub me: Peer<P::Id>,
    pub traffic: Traffic,
}

impl<P: Overlay> Context<P> for NodeContext<'_, P> {
    #[inline]
    fn now(&self) -> Time {
        self.host.queue.now()
    }

    #[inline(always)]
    fn send(&mut self, to: Address, message: P::Message) {
        let (from, Host { links, machines, queue, .. }) = (self.me.address(), &mut *self.host);
        let ends = || (machines[from.slot()], machines[to.slot()]);
        // What a node says to itself does not cross the network.
        let delay = if from == to { Some(Time::ZERO) } else { links.transit(ends) };
        let traffic = message.traffic().unwrap_or(self.traffic);
        if let Some(delay) = delay {
            queue.post(delay, Event::Delivery(Delivery { from, to, traffic, message }));
        }
    }

    #[inline(always)]
    fn set_timer(&mut self, after: Time, timer: P::Timer) -> Token {
        let (owner, traffic) = (self.me.address(), self.traffic);
        self.host.queue.set_timer(after, NodeTimer { owner, traffic, timer })
    }

    #[inline(always)]
    fn cancel_timer(&mut self, token: Token) -> Option<P::Timer> {
        let NodeTimer { owner, timer, .. } = self.host.queue.cancel_timer(token)?;
        debug_assert_eq!(owner, self.me.address(), "a token only comes back to its owner");
        Some(timer)
    }

    #[inline]
    fn round_trip(&self, peer: Peer<P::Id>) -> Option<Time> {
        let machine_of = |peer: Peer<P::Id>| self.host.machines[peer.address().slot()];
        self.host.links.round_trip(|| (machine_of(self.me), machine_of(peer)))
    }

    fn traffic(&mut self) -> &mut Traffic {
        &mut self.traffic
    }

    #[inline(always)]
    fn report_lookup(&mut self, ticket: Token, event: LookupEvent<'_, P::Id>) {
        let is_measuring = self.host.is_measuring();
        let lookups = &mut self.host.lookups;
        match event {
            LookupEvent::Routed { hops, decision } => {
                if is_measuring {
                    self.host.routing_load.count(self.me.address());
                }
                if let Decision::Answer(owner) = decision {
                    self.host.oracle.prefetch(owner);
                }
                if lookups.is_tracing() {
                    lookups.note_step(ticket, self.me.id(), hops, decision);
                }
            }
            LookupEvent::Picked { asked, next } => lookups.note_pick(ticket, asked, next),
            LookupEvent::HopSilent(peer) => lookups.note_silent_hop(ticket, peer),
            LookupEvent::OwnerSilent(peer) => lookups.note_silent_owner(ticket, peer),
            LookupEvent::Ended { hops, answer } => {
                let direct = answer.ok().and_then(|owner| self.round_trip(owner));
                let Host { space, queue, oracle, lookups, digest, .. } = &mut *self.host;
                digest.add(answer.map_or(0, |answer| space.fold(answer.id())));
                lookups.close(ticket, queue.now(), hops, answer, direct, oracle);
            }
        }
    }

    #[inline]
    fn report(&mut self, report: Report<P::Report>) {
        self.host.reports.push((self.me, report));
    }
}
