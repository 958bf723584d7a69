//! Carries out what a node asks for in a step.

use super::Hosted;
use super::headers::Headers;
use super::limits::MOST_QUEUED;
use super::lives::Lives;
use super::routing_load::RoutingLoad;
use super::tracker::LookupTracker;
use crate::base::{Space, Time};
use crate::protocol::{
    Address, Context, Decision, LookupEvent, Peer, Report, Token, Traffic, Vocabulary, Wire,
};
use crate::sim::measure::ByTraffic;
use crate::sim::network::{Arrival, Links, Machines};
use crate::sim::queue::Queue;
use crate::sim::slab::fill;
use crate::sim::{Digest, Oracle, Plan};

/// Something that will happen, and cannot be called off.
#[repr(u64)] // A narrower tag stalls the word-by-word copy that follows its writing.
pub(super) enum Event<M> {
    Delivery(Delivery<M>),
    Planned(Plan),
}

/// What an empty place of the queue holds.
impl<M> Default for Event<M> {
    fn default() -> Self {
        Self::Planned(Plan::Pause)
    }
}

impl<M> Event<M> {
    /// The node that will take a step for it, if that is known.
    #[inline(always)]
    pub fn node(&self) -> Option<Address> {
        match *self {
            Self::Delivery(Delivery { to: node, .. }) | Self::Planned(Plan::Tick { node, .. }) => {
                Some(node)
            }
            Self::Planned(_) => None,
        }
    }

    #[inline(always)]
    pub fn message(&self) -> Option<&M> {
        if let Self::Delivery(delivery) = self { Some(&delivery.message) } else { None }
    }
}

#[repr(C)] // The message comes first, so that it is copied in whole words.
pub(super) struct Delivery<M> {
    pub message: M,
    pub from: Address,
    pub to: Address,
    pub traffic: Traffic,
    pub stage: Stage,
}

/// How far a message has got when its event is due.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    InFlight,
    /// It has been waiting at a paused machine.
    Arrived,
    /// The machine has spent its processing time on it.
    Handled,
}

/// A timer that a node has set.
pub(super) struct NodeTimer<T> {
    pub owner: Address,
    pub traffic: Traffic,
    pub timer: T,
}

/// A report, with the node that made it.
pub(super) type Reported<P> = (Peer<<P as Vocabulary>::Id>, Report<<P as Vocabulary>::Report>);

/// All of the world that a node's step can affect.
pub(super) struct Host<P: Hosted> {
    pub space: Space,
    pub queue: Queue<Event<P::Message>, NodeTimer<P::Timer>, Plan>,
    pub links: Links,
    /// `None` unless messages wait to be sent or handled.
    pub queues: Option<Box<Machines>>,
    /// The latest message that the network lost. With a place for it, no message is built twice.
    pub lost: Event<P::Message>,
    /// In bytes.
    pub sent: ByTraffic,
    /// `None` unless a node that returns has its old address.
    pub lives: Option<Box<Lives<P::Id>>>,
    /// Nothing before this is measured.
    pub warmup: Time,
    /// The machine that runs the node in each slot.
    pub machines: Vec<u32>,
    /// `None` unless nodes read them.
    pub headers: Option<Headers<P::Id>>,
    pub oracle: Oracle<P::Id>,
    pub lookups: LookupTracker<P>,
    pub routing_load: RoutingLoad,
    pub digest: Digest,
    /// Those of the event that is being applied.
    pub reports: Vec<Reported<P>>,
}

impl<P: Hosted> Host<P> {
    #[inline]
    pub fn is_measuring(&self) -> bool {
        self.queue.now() >= self.warmup
    }

    /// The empty place for a message that is sent now.
    #[inline(always)]
    fn place_for_message(
        &mut self,
        from: Peer<P::Id>,
        to: Address,
        bytes: u64,
    ) -> &mut Event<P::Message> {
        match self.links.certain_delay() {
            Some(delay) if from.address() != to => self.queue.place_for_common(delay),
            _ => self.draw_place(from, to, bytes),
        }
    }

    #[inline(never)]
    fn draw_place(&mut self, from: Peer<P::Id>, to: Address, bytes: u64) -> &mut Event<P::Message> {
        let ends = || (self.machines[from.address().slot()], self.machines[to.slot()]);
        let delay = match self.queues {
            // What a node says to itself does not cross the network.
            _ if from.address() == to => Some(Time::ZERO),
            None => self.links.transit(self.queue.now(), ends),
            Some(_) => self.through_the_uplink(from.id(), ends(), bytes),
        };
        match delay {
            Some(delay) => self.queue.place_for(delay),
            None => {
                self.lost = Event::default();
                &mut self.lost
            }
        }
    }

    /// The delay of a message that is the next event to be posted, unless it is lost.
    fn through_the_uplink(
        &mut self,
        sender: P::Id,
        (from, to): (u32, u32),
        bytes: u64,
    ) -> Option<Time> {
        let Self { space, queue, links, queues, .. } = self;
        let (now, queues) = (queue.now(), queues.as_mut()?);
        queues.prefetch(to);
        let when_overloaded = || (space.plain(sender), queue.events() >= MOST_QUEUED);
        let arrival = Arrival { now, machine: from, when_overloaded };
        let leaves_after = if from == to { Time::ZERO } else { queues.send(arrival, bytes)? };
        let flight = links.transit(now + leaves_after, || (from, to))?;
        queues.note_unsent(from, now, leaves_after, queue.last_made() + 1);
        Some(leaves_after + flight)
    }
}

/// The host, as one node sees it for one step.
pub(super) struct NodeContext<'a, P: Hosted> {
    pub host: &'a mut Host<P>,
    pub id: P::Id,
    pub address: Address,
    pub traffic: Traffic,
    /// The lookups that the node has routed.
    pub routed: &'a mut u32,
}

impl<P: Hosted> Context<P> for NodeContext<'_, P> {
    #[inline]
    fn now(&self) -> Time {
        self.host.queue.now()
    }

    #[inline(always)]
    fn send(&mut self, to: Address, message: P::Message) {
        let (from, traffic) = (self.address, message.traffic().unwrap_or(self.traffic));
        let bytes = self.host.links.bytes_of(message.size());
        self.host.sent.add(traffic, if from != to && self.host.is_measuring() { bytes } else { 0 });
        let delivery = Delivery { from, to, traffic, message, stage: Stage::InFlight };
        fill(
            self.host.place_for_message(Peer::new(self.id, from), to, bytes),
            Event::Delivery(delivery),
        );
    }

    #[inline(always)]
    fn set_timer(&mut self, after: Time, timer: P::Timer) -> Token {
        let (token, place) = self.host.queue.place_for_timer(after);
        fill(place, Some(NodeTimer { owner: self.address, traffic: self.traffic, timer }));
        token
    }

    #[inline(always)]
    fn cancel_timer(&mut self, token: Token) -> Option<P::Timer> {
        // A user's node may pass on a token that is another's.
        let is_anothers =
            || self.host.queue.timer(token).is_some_and(|it| it.owner != self.address);
        if P::MIXES_TOKENS_UP && is_anothers() || self.host.is_timer_outdated(self.address, token) {
            return None;
        }
        let NodeTimer { owner, timer, .. } = self.host.queue.release_timer(token)?.take()?;
        debug_assert_eq!(owner, self.address, "a token only comes back to its owner");
        Some(timer)
    }

    fn is_timer_set(&self, token: Token) -> bool {
        self.host.queue.sequence_of(token).is_some()
    }

    #[inline]
    fn machine_of(&self, node: Address) -> u32 {
        self.host.machines[node.slot()]
    }

    #[inline]
    fn round_trip(&self, peer: Address) -> Option<Time> {
        self.host.links.round_trip(|| (self.machine_of(self.address), self.machine_of(peer)))
    }

    fn sender(&self, from: Address) -> Option<Peer<P::Id>> {
        self.host.headers.as_ref()?.of(from)
    }

    fn pending_per_node(&self) -> usize {
        let Host { queue, machines, lookups, .. } = &*self.host;
        (queue.events() + queue.timer_count()) / (machines.len() + lookups.open_count())
    }

    fn traffic(&mut self) -> &mut Traffic {
        &mut self.traffic
    }

    #[inline]
    fn is_tracing(&self) -> bool {
        self.host.lookups.is_tracing()
    }

    #[inline(always)]
    fn report_lookup(&mut self, ticket: Token, event: LookupEvent<'_, P::Id>) {
        let is_measuring = self.host.is_measuring();
        let lookups = &mut self.host.lookups;
        match event {
            LookupEvent::Routed => *self.routed = self.routed.saturating_add(is_measuring.into()),
            LookupEvent::Decided { hops, decision } => {
                lookups.note_step(ticket, self.id, hops, decision);
            }
            LookupEvent::Referred { from, to, hops } => {
                lookups.note_step(
                    ticket,
                    from.id(),
                    hops.saturating_sub(1),
                    &Decision::Forward(to),
                );
            }
            LookupEvent::Concluded { hops, owner } => lookups.note_conclusion(ticket, hops, owner),
            LookupEvent::Picked { asked, next } => lookups.note_pick(ticket, asked, next),
            LookupEvent::HopSilent(peer) => lookups.note_silent_hop(ticket, peer),
            LookupEvent::OwnerSilent(peer) => lookups.note_silent_owner(ticket, peer),
            LookupEvent::Ended { hops, answer } => {
                let direct = answer.ok().and_then(|owner| self.round_trip(owner.address()));
                let Host { space, queue, oracle, lookups, digest, .. } = &mut *self.host;
                digest.add(answer.as_ref().map_or(0, |answer| space.fold(answer.id())));
                lookups.close(ticket, queue.now(), hops, answer, direct, oracle);
            }
        }
    }

    #[inline]
    fn report(&mut self, report: Report<P::Report>) {
        self.host.reports.push((Peer::new(self.id, self.address), report));
    }
}
