//! What a Chord node sends, waits for and reports.

use super::{lookup, maintenance};
use crate::base::{Id, Space};
use crate::protocol::{Address, Content, Decision, Peer, Repeat, Size, Token, Traffic, Wire};

/// Chord's own classes of messages.
pub(crate) mod traffic {
    use super::Traffic;

    pub const STABILIZE: Traffic = Traffic::LEAVE.next();
    pub const FINGERS: Traffic = STABILIZE.next();
    pub const PREDECESSOR: Traffic = FINGERS.next();
    pub const EVICT: Traffic = PREDECESSOR.next();
    pub const REMEDIES: Traffic = EVICT.next();

    /// Each with the ending of its metric.
    pub const MAINTENANCE: [(Traffic, &str); 5] = [
        (STABILIZE, "stabilize"),
        (FINGERS, "fingers"),
        (PREDECESSOR, "predecessor"),
        (EVICT, "evict"),
        (REMEDIES, "remedies"),
    ];
}

#[derive(Clone)]
pub(crate) enum Message<I: Copy> {
    Lookup(lookup::Message<I>),
    Maintenance(maintenance::Message<I>),
    /// Asks for a [`Message::Ack`], as a sign of life.
    Ping(Token),
    Ack(Token),
}

pub(crate) enum Timer<I: Copy> {
    Lookup(lookup::Timer<I>),
    Maintenance(maintenance::Timer<I>),
    Repeat(Box<Repeat<Message<I>>>),
}

impl<I: Id> From<Repeat<Message<I>>> for Timer<I> {
    fn from(repeat: Repeat<Message<I>>) -> Self {
        Self::Repeat(repeat.into())
    }
}

pub(crate) enum Report<I: Copy> {
    SuccessorsChanged,
    PredecessorChanged,
    /// The node changed its pointers because it took this one for dead.
    Suspected(Address),
    /// The node answered a `Zave2017` query, and so the asker's step has taken effect.
    Answered {
        asker: Address,
        token: Token,
    },
    /// A `Zave2017` query is over, and no answer to it will be taken.
    QueryFailed,
    /// For a wrapper: its lookup of this token has ended, at the key's predecessor and its owner.
    Found {
        token: Token,
        found: Option<(Address, Peer<I>)>,
    },
    /// For a wrapper: this query cannot start until its target is connected.
    Postponed(maintenance::Query<I>),
}

impl<I: Id> Message<I> {
    #[inline(always)]
    pub(super) fn is_from_a_leaver(&self) -> bool {
        use maintenance::Message::{TakeLastEntry, TakePredecessor};
        matches!(self, Self::Maintenance(TakePredecessor(_) | TakeLastEntry(_)))
    }
}

impl<I: Id> Wire for Message<I> {
    fn name(&self) -> &'static str {
        use {lookup::Message::*, maintenance::Message::*};
        match self {
            Self::Lookup(Ask { .. }) => "Ask",
            Self::Lookup(Route { .. }) => "Route",
            Self::Lookup(Decided { .. }) => "Decided",
            Self::Ping(_) => "Ping",
            Self::Ack(_) => "Ack",
            Self::Maintenance(AskView(_)) => "AskView",
            Self::Maintenance(View(..)) => "View",
            Self::Maintenance(Pending(_)) => "Pending",
            Self::Maintenance(Notify(_)) => "Notify",
            Self::Maintenance(Evict(_)) => "Evict",
            Self::Maintenance(Newcomer(_)) => "Newcomer",
            Self::Maintenance(TakePredecessor(_)) => "TakePredecessor",
            Self::Maintenance(TakeLastEntry(_)) => "TakeLastEntry",
        }
    }

    fn contents(&self, space: Space) -> Vec<Content> {
        use {Decision::*, lookup::Message::*, maintenance::Message::*};
        let nodes = |word, peers: &[Peer<I>]| {
            let real = peers.iter().filter(|peer| peer.is_real());
            Content::Ids(word, real.map(|peer| space.plain(peer.id())).collect())
        };
        match self {
            Self::Lookup(Ask { query, .. } | Route { query, .. }) => {
                vec![Content::Ids("key", vec![space.plain(query.key)])]
            }
            Self::Lookup(Decided { decision, .. }) => vec![match decision {
                Forward(next) => nodes("next hop", &[*next]),
                Shortlist(next) => nodes("next hops", next),
                Answer(owner) => nodes("owner", &[*owner]),
                Offer(owners) => nodes("possible owners", owners),
            }],
            Self::Maintenance(View(_, view)) => vec![
                nodes("predecessor", view.predecessor().as_slice()),
                nodes("successors", view.successors()),
            ],
            Self::Maintenance(Newcomer(node)) => vec![nodes("newcomer", &[*node])],
            Self::Maintenance(TakePredecessor(node)) => vec![nodes("predecessor", node.as_slice())],
            Self::Maintenance(TakeLastEntry(node)) => vec![nodes("last successor", &[*node])],
            _ => Vec::new(),
        }
    }

    #[inline(always)]
    fn size(&self) -> Size {
        match self {
            Self::Lookup(message) => message.size(),
            Self::Maintenance(message) => message.size(),
            Self::Ping(_) | Self::Ack(_) => Size::default(),
        }
    }

    fn is_request(&self) -> bool {
        use {lookup::Message::*, maintenance::Message::*};
        !matches!(
            self,
            Self::Lookup(Decided { .. }) | Self::Ack(_) | Self::Maintenance(View(..) | Pending(_))
        )
    }

    fn tokens(&self) -> [Option<Token>; 2] {
        use {lookup::Message::*, maintenance::Message::*};
        match *self {
            Self::Lookup(Route { token, ref retry, .. }) => {
                [Some(token), retry.as_ref().map(|it| it.ack)]
            }
            Self::Lookup(Decided { token, ack, .. }) => [Some(token), ack],
            Self::Lookup(Ask { token, .. })
            | Self::Ping(token)
            | Self::Ack(token)
            | Self::Maintenance(AskView(token) | View(token, _) | Pending(token)) => {
                [Some(token), None]
            }
            Self::Maintenance(_) => [None; 2],
        }
    }

    #[inline]
    fn cancels(&self) -> Option<Token> {
        if let Self::Lookup(lookup::Message::Decided { token, .. }) = *self {
            Some(token)
        } else {
            None
        }
    }

    #[inline]
    fn answer(&self) -> Option<Address> {
        match self {
            Self::Lookup(lookup::Message::Decided { decision: Decision::Answer(it), .. }) => {
                Some(it.address())
            }
            _ => None,
        }
    }

    #[inline]
    fn traffic(&self) -> Option<Traffic> {
        matches!(self, Self::Maintenance(maintenance::Message::Evict(_))).then_some(traffic::EVICT)
    }
}
