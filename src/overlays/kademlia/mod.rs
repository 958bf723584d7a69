//! Kademlia, after Maymounkov and Mazieres 2002, *Kademlia: A Peer-to-peer Information System Based
//! on the XOR Metric*, as revised for the proceedings. It uses only what a user's protocol can.

mod buckets;
mod failures;
mod lookup;
mod maintenance;

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::overlay::{Context, Id, Input, Peer, Period, Protocol, Start, Token};
use buckets::Buckets;
use failures::Failures;
use lookup::{Lookup, Purpose};

const MAX_K: usize = 1_024;

#[derive(Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Kademlia {
    /// The size of a bucket, and of a reply.
    k: usize,
    /// The requests that a lookup has out at a time.
    alpha: usize,
    /// A bucket that has seen no lookup for this long makes one.
    refresh: Period,
}

pub(crate) struct Node<I> {
    buckets: Buckets<I>,
    /// For each bucket, the nodes that were last seen while it was full.
    replacements: Box<Buckets<I>>,
    failures: Failures<I>,
    /// Those that it has under way, by their numbers.
    lookups: BTreeMap<u64, Lookup<I>>,
    lookups_started: u64,
    /// The buckets that have seen a lookup since the last refresh.
    used: Vec<u32>,
    /// The buckets whose oldest entry has been pinged.
    pinging: Vec<u32>,
}

#[derive(Clone)]
pub(crate) enum Message<I: Id> {
    FindNode(Token, I),
    Nodes(Token, Vec<Peer<I>>),
    Ping(Token),
    Pong(Token),
}

pub(crate) enum Timer<I> {
    FindNode { lookup: u64, asked: Peer<I> },
    Ping(Peer<I>),
}

/// One step in progress.
struct Step<'s, 'a, I: Id> {
    rules: &'s Kademlia,
    node: &'s mut Node<I>,
    context: &'s mut Context<'a, Kademlia, I>,
}

impl Default for Kademlia {
    fn default() -> Self {
        Self { k: 20, alpha: 3, refresh: Period::constant(Duration::from_secs(3_600)) }
    }
}

impl Protocol for Kademlia {
    const NAME: &str = "Kademlia";
    const HOPS_REACH_THE_OWNER: bool = true;

    type Node<I: Id> = Node<I>;
    type Message<I: Id> = Message<I>;
    type Timer<I: Id> = Timer<I>;

    fn validate(&self) -> Result<(), String> {
        let wrong = [("k", self.k), ("alpha", self.alpha)]
            .into_iter()
            .find(|it| !(1..=MAX_K).contains(&it.1));
        wrong.map_or(Ok(()), |(name, value)| {
            Err(format!("`{name}` is from 1 to {MAX_K}, not {value}"))
        })
    }

    fn start<I: Id>(&self, me: Peer<I>, ring: &mut Start<'_, I>) -> Node<I> {
        Node::with(me, Buckets::starting(me, self.k, ring))
    }

    fn joiner<I: Id>(&self, me: Peer<I>) -> Option<Node<I>> {
        Some(Node::with(me, Buckets::empty(me)))
    }

    fn tasks(&self) -> Vec<Period> {
        vec![self.refresh]
    }

    fn step<I: Id>(
        &self,
        node: &mut Node<I>,
        input: Input<Self, I>,
        context: &mut Context<'_, Self, I>,
    ) {
        let mut step = Step { rules: self, node, context };
        match input {
            Input::Lookup(key, ticket) => step.start_lookup(key, Purpose::User(ticket)),
            Input::Message(from, message) => step.on_message(from, message),
            Input::Timer(Timer::FindNode { lookup, asked }) => step.on_silent(lookup, asked),
            Input::Timer(Timer::Ping(oldest)) => {
                step.end_ping(oldest);
                step.count_failure(oldest)
            }
            Input::Join(member) => step.join(member),
            Input::Tick(_) => step.refresh(),
            _ => {}
        }
    }

    fn ids_in<I: Id>(message: &Message<I>) -> usize {
        match message {
            Message::FindNode(..) => 1,
            Message::Nodes(_, nodes) => nodes.len(),
            Message::Ping(_) | Message::Pong(_) => 0,
        }
    }

    fn will_read<'a, I: Id>(node: &'a Node<I>, message: &'a Message<I>) -> &'a [Peer<I>] {
        match message {
            Message::FindNode(_, key) => node.buckets.onward_from(*key),
            Message::Nodes(_, nodes) => nodes,
            Message::Ping(_) | Message::Pong(_) => &[],
        }
    }

    fn known<I: Id>(node: &Node<I>) -> Vec<Peer<I>> {
        node.buckets.all().to_vec()
    }

    fn table_size(&self, nodes: usize) -> usize {
        nodes.min(self.k * ((nodes / self.k).max(1).ilog2() as usize + 2))
    }

    /// Section 2.1: the member that is nearest by XOR. It walks down the tree of ids, and takes each
    /// bit of the key that some member has.
    fn owner<I: Id>(key: I, at_or_after: impl Fn(I) -> Peer<I>) -> Peer<I> {
        let first_below = |prefix: I, depth| {
            Some(at_or_after(prefix.prefix(depth)))
                .filter(|it| it.id().common_prefix(prefix) >= depth)
        };
        let mut nearest = at_or_after(key);
        let mut depth = nearest.id().common_prefix(key);
        while nearest.id() != key {
            // The walk is over once the subtree at this depth has one member.
            let first = first_below(nearest.id(), depth).unwrap_or(nearest);
            let second = at_or_after(first.id().plus(I::nth_bit(I::WIDTH - 1)));
            if second.id() <= first.id() || second.id().common_prefix(first.id()) < depth {
                return first;
            }
            let wanted = nearest.id().prefix(depth).plus(key.minus(key.prefix(depth)));
            depth += 1;
            nearest = first_below(wanted, depth).unwrap_or(first);
        }
        nearest
    }
}

impl<I: Id> Node<I> {
    fn with(me: Peer<I>, buckets: Buckets<I>) -> Self {
        let (lookups, lookups_started, used, pinging) = Default::default();
        Self {
            buckets,
            replacements: Buckets::empty(me).into(),
            failures: Failures::none(),
            lookups,
            lookups_started,
            used,
            pinging,
        }
    }
}

impl<I: Id> Step<'_, '_, I> {
    fn on_message(&mut self, from: Peer<I>, message: Message<I>) {
        self.learn(from);
        match message {
            Message::FindNode(token, key) => {
                // Section 4.1 avoids an unresponsive contact, so others are not sent to it.
                let Node { buckets, failures, .. } = &*self.node;
                let nearest = buckets.nearest(key, self.rules.k, failures.unresponsive());
                self.context.send(from, Message::Nodes(token, nearest));
            }
            Message::Nodes(token, nodes) => {
                if let Some(Timer::FindNode { lookup, .. }) = self.context.cancel_timer(token) {
                    self.on_nodes(lookup, from, &nodes);
                }
            }
            Message::Ping(token) => self.context.send(from, Message::Pong(token)),
            Message::Pong(token) => {
                if self.context.cancel_timer(token).is_some() {
                    self.end_ping(from);
                }
            }
        }
    }
}
