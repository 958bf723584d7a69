//! What a user implements. All of it is a promise.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Context, Ticket};
use crate::base::{Id, Time};
use crate::protocol::Peer;
use crate::sim::Distribution;
use crate::sim::random::{self, Generator};

/// A protocol. A value of it is its settings, which a scenario gives as `overlay: NAME(field: ...)`.
///
/// Everything is generic over the [`Id`], so that rings of up to 64 bits do not pay for 160.
#[expect(unused_variables, reason = "the defaults name their arguments for the reader")]
pub trait Protocol: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// What a scenario calls it, such as `Koorde`.
    const NAME: &'static str;

    /// Whether each node also runs Chord, with all its settings, maintenance and monitors.
    const OVER_CHORD: bool = false;

    /// Whether its hops count the step to the owner, which Chord's do not.
    const HOPS_REACH_THE_OWNER: bool = false;

    /// The name and the axis label of each histogram that [`Context::record`] adds to.
    const METRICS: &'static [(&'static str, &'static str)] = &[];

    /// What [`Protocol::check`] judges. Each has the metric `violations.NAME`.
    const INVARIANTS: &'static [&'static str] = &[];

    /// What [`Protocol::name_of`] calls its messages, each in one word.
    const MESSAGES: &'static [&'static str] = &[];

    /// What one node knows.
    type Node<I: Id>;
    /// What nodes say to each other.
    type Message<I: Id>: Clone;
    /// What a node wants back when a timer fires.
    type Timer<I: Id>;

    /// Says what is wrong with the settings, if anything is.
    fn validate(&self) -> Result<(), String> {
        Ok(())
    }

    /// A node of the starting ring. Only here does it see who else there is.
    fn start<I: Id>(&self, me: Peer<I>, ring: &mut Start<'_, I>) -> Self::Node<I>;

    /// A node that is about to join. With `None` the protocol runs only on a frozen ring.
    fn joiner<I: Id>(&self, me: Peer<I>) -> Option<Self::Node<I>> {
        None
    }

    /// The period of each task that a member does under `maintenance`.
    fn tasks(&self) -> Vec<Period> {
        Vec::new()
    }

    /// Reacts to one input. Everything that a node ever does, it does in here.
    fn step<I: Id>(
        &self,
        node: &mut Self::Node<I>,
        input: Input<Self, I>,
        context: &mut Context<'_, Self, I>,
    );

    /// How many keys and nodes a message names, besides its sender. That gives its bytes.
    fn ids_in<I: Id>(message: &Self::Message<I>) -> usize;

    /// The bytes that a message carries besides its header and its ids, such as those of a value.
    fn payload_of<I: Id>(message: &Self::Message<I>) -> u64 {
        0
    }

    /// What scripts and counterexamples call a message: one of [`Protocol::MESSAGES`], or `Message`.
    fn name_of<I: Id>(message: &Self::Message<I>) -> &'static str {
        super::MESSAGE_NAME
    }

    /// The entries that `node` is likely to read for `message`. They are fetched from memory ahead of
    /// its step, which makes a large ring quicker and changes no result.
    fn will_read<'a, I: Id>(
        _node: &'a Self::Node<I>,
        _message: &'a Self::Message<I>,
    ) -> &'a [Peer<I>] {
        &[]
    }

    /// The nodes in a node's routing state, for `table_entries` and for a search.
    fn known<I: Id>(node: &Self::Node<I>) -> Vec<Peer<I>>;

    /// About how many those are on a ring of this size, for the estimate of memory.
    fn table_size(&self, nodes: usize) -> usize {
        32
    }

    /// The member that a lookup of `key` has to find. By default, and always over Chord, it is the
    /// first at or after the key, which `at_or_after` gives for any id.
    fn owner<I: Id>(key: I, at_or_after: impl Fn(I) -> Peer<I>) -> Peer<I> {
        at_or_after(key)
    }

    /// Judges one of the [`Protocol::INVARIANTS`] on the running members, which are in ring order.
    /// An error says what is wrong.
    fn check<I: Id>(
        &self,
        invariant: &str,
        members: &[(Peer<I>, &Self::Node<I>)],
    ) -> Result<(), String> {
        Ok(())
    }
}

/// What a node is asked to react to.
#[non_exhaustive]
pub enum Input<P: Protocol, I: Id> {
    /// The node's user wants the owner of this key. See [`Context::answer`].
    Lookup(I, Ticket),
    /// This node sent this.
    Message(Peer<I>, P::Message<I>),
    /// A timer has fired, or a request has gone unanswered.
    Timer(P::Timer<I>),
    /// A new node is to join through this member. See [`Context::end_join`].
    Join(Peer<I>),
    /// A round of the task at this position among [`Protocol::tasks`].
    Tick(usize),
    /// The last step of a node that leaves gracefully.
    Leave,
    /// Over Chord: a user's lookup has ended here, with this answer.
    ChordAnswered(Peer<I>),
    /// Over Chord: a user's lookup has waited here in vain for this node.
    ChordMissed(Peer<I>),
}

/// The starting ring, before any fault.
pub struct Start<'a, I> {
    pub(super) peers: &'a [Peer<I>],
    pub(super) rng: &'a mut Generator,
}

impl<'a, I: Id> Start<'a, I> {
    /// Every node, by rising id.
    pub fn peers(&self) -> &'a [Peer<I>] {
        self.peers
    }

    /// A seeded random number below `count`.
    pub fn random_below(&mut self, count: usize) -> usize {
        random::index(self.rng, count)
    }
}

/// The time from one round of a task to the next. A scenario writes it as any distribution of
/// durations, such as `Constant("1h")`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Period(pub(super) Distribution);

impl Period {
    /// The same every time.
    pub fn constant(period: Duration) -> Self {
        Self(Distribution::Constant(Time::of(period)))
    }
}
