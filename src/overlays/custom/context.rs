//! What a user's node can do in a step. All of it is a promise.

use std::time::Duration;

use super::Protocol;
use super::adapter::{Adapter, Message, Sample, Timer};
use crate::base::{Id, Time};
use crate::overlays::chord::node as chord;
use crate::protocol::{self, Address, Cause, LookupEvent, Peer, Report, Token};

/// Names a user's lookup. Any node may be told it, and it costs no bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ticket {
    pub(super) lookup: Token,
    pub(super) origin: Address,
    /// The timer that ends the lookup if no node does.
    pub(super) deadline: Token,
}

/// A lookup that is for Chord to make: its ticket, its key, and its first hop.
pub(crate) type ForChord<I> = (Token, I, Option<Peer<I>>);

/// All that a node can do. It shows no other node, and not who lives.
pub struct Context<'a, P: Protocol, I: Id> {
    pub(super) adapter: &'a Adapter<P, I>,
    pub(super) me: Peer<I>,
    pub(super) world: &'a mut dyn protocol::Context<Adapter<P, I>>,
    pub(super) is_tracing: bool,
    pub(super) chord: Option<&'a chord::Node<I>>,
    pub(super) for_chord: Vec<ForChord<I>>,
}

impl<P: Protocol, I: Id> Context<'_, P, I> {
    /// This node.
    pub fn me(&self) -> Peer<I> {
        self.me
    }

    /// m: the ring has 2^m ids.
    pub fn bits(&self) -> u32 {
        self.adapter.space.bits()
    }

    /// The simulated time since the start of the run.
    pub fn now(&self) -> Duration {
        Duration::from_micros(self.world.now().micros())
    }

    /// Whether the scenario has `maintenance`. Without it, tables are meant to stay as they are.
    pub fn is_maintained(&self) -> bool {
        self.adapter.is_maintained
    }

    /// A seeded random id.
    pub fn random_id(&mut self) -> I {
        self.adapter.space.random(&mut *self.adapter.rng.borrow_mut())
    }

    /// Sends a message, which may be lost.
    pub fn send(&mut self, to: Peer<I>, message: P::Message<I>) {
        self.world.send(to.address(), Message::Own(self.me.id(), message));
    }

    /// Sends a message with the scenario's timeout and retries. `timer` fires if all go unanswered.
    /// The reply should bring back the token, with which [`Context::cancel_timer`] returns `timer`.
    pub fn request(
        &mut self,
        to: Peer<I>,
        timer: P::Timer<I>,
        message: impl FnOnce(Token) -> P::Message<I>,
    ) {
        let message = |token| Message::Own(self.me.id(), message(token));
        self.adapter.timeouts.without_deadline().request(
            self.world,
            to.address(),
            Timer::Own(timer),
            message,
        );
    }

    /// Has `timer` come back as an input.
    pub fn set_timer(&mut self, after: Duration, timer: P::Timer<I>) -> Token {
        self.world.set_timer(Time::of(after), Timer::Own(timer))
    }

    /// Hands one of this node's timers back, unless it has fired or been cancelled.
    pub fn cancel_timer(&mut self, token: Token) -> Option<P::Timer<I>> {
        if let Timer::Own(timer) = self.world.cancel_timer(token)? { Some(timer) } else { None }
    }

    /// Ends a lookup that made this many `hops`, or with no `owner` gives it up. Away from its origin,
    /// that takes one more message. Only the first answer before `routing.deadline` counts.
    pub fn answer(&mut self, ticket: Ticket, owner: Option<Peer<I>>, hops: u32) {
        if ticket.origin != self.me.address() {
            return self.world.send(ticket.origin, Message::Answer { ticket, owner, hops });
        }
        if self.world.cancel_timer(ticket.deadline).is_none() {
            return;
        }
        if self.is_tracing {
            self.world.report_lookup(ticket.lookup, LookupEvent::Concluded { hops, owner });
        }
        let answer = owner.ok_or(Cause::Unreachable);
        self.world.report_lookup(ticket.lookup, LookupEvent::Ended { hops, answer });
    }

    /// Notes for `lookup` and `--trace` that `from` led the lookup to `to`, as its hop number `hops`.
    #[inline]
    pub fn trace_hop(&mut self, ticket: Ticket, from: Peer<I>, to: Peer<I>, hops: u32) {
        if self.is_tracing {
            self.world.report_lookup(ticket.lookup, LookupEvent::Referred { from, to, hops });
        }
    }

    /// Counts a node that the lookup waited for in vain among its `timeouts`.
    pub fn count_timeout(&mut self, ticket: Ticket, silent: Peer<I>) {
        self.world.report_lookup(ticket.lookup, LookupEvent::HopSilent(silent));
    }

    /// A joiner is a member from now on, or else is soon handed another member to join through.
    /// Over Chord, it is Chord that joins.
    pub fn end_join(&mut self, has_joined: bool) {
        if !P::OVER_CHORD {
            self.world.report(if has_joined { Report::Joined } else { Report::JoinFailed });
        }
    }

    /// Adds a sample to one of the [`Protocol::METRICS`].
    ///
    /// # Panics
    ///
    /// If there is none of that name.
    pub fn record(&mut self, metric: &str, sample: u64) {
        let position = P::METRICS.iter().position(|(name, _)| *name == metric);
        let metric = position.unwrap_or_else(|| panic!("`{metric}` is not among the `METRICS`"));
        self.world.report(Report::Overlay(Sample { metric, sample }));
    }

    /// Over Chord: its successor list, and then its fingers. Otherwise there are none.
    pub fn chord_table(&self) -> impl Iterator<Item = Peer<I>> {
        self.chord.into_iter().flat_map(|node| node.table.entries()).filter(|peer| peer.is_real())
    }

    /// Over Chord: leaves a lookup to it, with `via` as the first hop if there is one.
    ///
    /// # Panics
    ///
    /// Unless the protocol is over Chord, and this node is the lookup's origin.
    pub fn chord_look_up(&mut self, key: I, ticket: Ticket, via: Option<Peer<I>>) {
        assert!(
            P::OVER_CHORD && ticket.origin == self.me.address(),
            "only an origin has Chord look up"
        );
        if self.world.cancel_timer(ticket.deadline).is_some() {
            self.for_chord.push((ticket.lookup, key, via.filter(|&via| via != self.me)));
        }
    }
}
