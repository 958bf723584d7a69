//! All that passes between a protocol's nodes and the engine.
//!
//! A node sees its own state and one input. Nothing here gives it the membership, another node or
//! a random generator.

mod lookup;
mod peer;
mod request;
mod traffic;

pub(crate) use lookup::{Cause, Decision, LookupEvent, abridged_path};
pub(crate) use peer::{Address, distinct};
pub use peer::{Peer, Token};
pub(crate) use request::{Repeat, Timeouts};
pub(crate) use traffic::{Size, TaskId, Traffic};

use crate::base::{Id, PlainId, Space, Time};

/// What the nodes of a protocol, or of a layer on one, send, wait for, are told and report.
pub(crate) trait Vocabulary: Sized + 'static {
    type Id: Id;
    type Message: Wire + 'static;
    /// A reply that is awaited, with whatever the node needs in order to carry on.
    ///
    /// A node needs no table of open requests. It parks that state in a timer and sends the timer's
    /// token with the request. Cancelling the timer when the reply comes hands the state back, and
    /// a late or repeated reply finds nothing to cancel.
    type Timer: 'static;
    /// What the overlay's own workloads can ask of a node.
    type Command: 'static;
    /// What a node tells the overlay's checkers.
    type Report: 'static;

    /// The ticket of the user's lookup that cannot end without the node that set `timer`.
    fn lookup_behind(_timer: &Self::Timer) -> Option<Token> {
        None
    }
}

/// The rules that every node follows. A value of it holds the settings that they share.
pub(crate) trait Protocol: Vocabulary {
    type Node: Node<Id = Self::Id>;

    /// Reacts to one input. Everything that a node ever does, it does in here.
    fn step(&self, node: &mut Self::Node, input: Input<Self>, context: &mut impl Context<Self>);
}

pub(crate) trait Node {
    type Id: Id;

    fn peer(&self) -> Peer<Self::Id>;

    /// The nodes in its routing state. One may come several times.
    fn known(&self) -> impl Iterator<Item = Address>;

    /// How many distinct nodes those are, besides itself.
    fn others_known(&self) -> usize {
        distinct(self.known().filter(|&it| it != self.peer().address()))
    }
}

/// A part of what a message says.
#[derive(Clone)]
pub(crate) enum Content {
    /// As a user's code wrote it.
    Text(String),
    /// Nodes or keys, after the word for them.
    Ids(&'static str, Vec<PlainId>),
}

/// What the engine may ask about a message, since it does not look inside.
pub(crate) trait Wire {
    /// What a script calls it.
    fn name(&self) -> &'static str;

    /// What it says, for a reader.
    fn contents(&self, _space: Space) -> Vec<Content> {
        Vec::new()
    }

    fn size(&self) -> Size;

    /// The timers that wait on it, whether it is their request or the reply.
    fn tokens(&self) -> [Option<Token>; 2];

    /// Whether it comes unasked, so that only a member should get it.
    fn is_request(&self) -> bool {
        false
    }

    /// The timer that its arrival is likely to cancel, which is worth prefetching.
    fn cancels(&self) -> Option<Token> {
        None
    }

    /// The node that it names as a key's owner, which the oracle is soon asked about.
    fn answer(&self) -> Option<Address> {
        None
    }

    /// What it is counted as, if not as the step that sent it.
    fn traffic(&self) -> Option<Traffic> {
        None
    }
}

/// For a layer that sends nothing of its own.
impl Wire for std::convert::Infallible {
    fn name(&self) -> &'static str {
        match *self {}
    }

    fn size(&self) -> Size {
        match *self {}
    }

    fn tokens(&self) -> [Option<Token>; 2] {
        match *self {}
    }
}

/// What a node is asked to react to.
pub(crate) enum Input<P: Vocabulary> {
    Message {
        from: Address,
        message: P::Message,
    },
    Timer(P::Timer),
    /// The node's user wants the owner of `key`. The ticket names the lookup in its events.
    Lookup {
        key: P::Id,
        ticket: Token,
    },
    Join {
        bootstrap: Peer<P::Id>,
    },
    /// The last step of a node that leaves gracefully.
    Leave,
    /// One round of a maintenance task, with a random word for the tasks that need chance.
    Task {
        task: TaskId,
        random: u64,
    },
    Command(P::Command),
}

/// What a node tells whoever is measuring it. A report never changes what the node does.
pub(crate) enum Report<R> {
    /// The node is a member from now on.
    Joined,
    /// The node needs another member to join through.
    JoinFailed,
    /// For the overlay's checkers.
    Overlay(R),
}

/// What a node can do in a step.
pub(crate) trait Context<P: Vocabulary> {
    fn now(&self) -> Time;

    fn send(&mut self, to: Address, message: P::Message);

    fn set_timer(&mut self, after: Time, timer: P::Timer) -> Token;

    /// Hands the timer back, unless it has already fired or been cancelled.
    fn cancel_timer(&mut self, token: Token) -> Option<P::Timer>;

    /// False once the timer has fired or been cancelled.
    fn is_timer_set(&self, token: Token) -> bool;

    /// The machine that an address is on, which any real address shows.
    fn machine_of(&self, node: Address) -> u32;

    /// The delay that comes with every entry that a node learns, where the network fixes one. It
    /// is worked out when it is read, so that no table has to store it, and says nothing of liveness.
    fn round_trip(&self, peer: Address) -> Option<Time>;

    /// Who has sent a message, as its header says, if that was a member. Headers are read only where the
    /// maintenance asks for them.
    fn sender(&self, _from: Address) -> Option<Peer<P::Id>> {
        None
    }

    /// Whether `peer` can be sent to at once. Only a wrapper with a transport of its own says no.
    fn is_connected(&self, _peer: Address) -> bool {
        true
    }

    /// The messages and timers that are pending, for each node and open lookup. It is for the host of
    /// a user's program, and no rule may read it.
    fn pending_per_node(&self) -> usize {
        0
    }

    /// What this step's messages and timers are counted as, which the step may change.
    fn traffic(&mut self) -> &mut Traffic;

    /// Whether [`LookupEvent::Decided`] is wanted. It changes nothing else that a node does.
    fn is_tracing(&self) -> bool {
        false
    }

    /// Tells how the user's lookup with this ticket is getting on.
    fn report_lookup(&mut self, ticket: Token, event: LookupEvent<'_, P::Id>);

    fn report(&mut self, report: Report<P::Report>);
}
