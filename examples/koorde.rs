//! Koorde on a frozen ring: Kaashoek and Karger 2003, *Koorde: A simple degree-optimal distributed
//! hash table*. A node knows only two others, and a lookup still takes O(log N) hops.
//!
//! ```sh
//! cargo run --release --example koorde -- run examples/scenarios/koorde.ron
//! ```

use std::convert::Infallible;
use std::process::ExitCode;

use chordsim::overlay::{self, Context, Id, Input, Peer, Protocol, Start, Ticket};
use serde::{Deserialize, Serialize};

fn main() -> ExitCode {
    overlay::main::<Koorde>()
}

/// The settings, as in `overlay: Koorde(best_start: false)`.
#[derive(Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Koorde {
    /// Whether a lookup starts from the imaginary node that leaves the fewest bits to shift in.
    /// Without that it takes O(m) hops.
    best_start: bool,
}

impl Default for Koorde {
    fn default() -> Self {
        Self { best_start: true }
    }
}

struct Node<I> {
    successor: Peer<I>,
    /// The node before twice this one's id.
    de_bruijn: Peer<I>,
}

/// A lookup walks a de Bruijn graph of every id. Each real node stands in for the imaginary ones
/// between itself and its successor.
#[derive(Clone, Copy)]
struct Route<I> {
    ticket: Ticket,
    key: I,
    imaginary: I,
    /// The bits of the key that are yet to be shifted into that, from the top down.
    rest_of_key: I,
    hops: u32,
    de_bruijn_hops: u64,
}

impl Protocol for Koorde {
    const NAME: &str = "Koorde";
    const METRICS: &[(&str, &str)] = &[("koorde.de_bruijn_hops", "Hops along de Bruijn edges")];

    type Node<I: Id> = Node<I>;
    type Message<I: Id> = Route<I>;
    type Timer<I: Id> = Infallible;

    fn start<I: Id>(&self, me: Peer<I>, ring: &mut Start<'_, I>) -> Node<I> {
        let peers = ring.peers();
        let after_me = peers.partition_point(|peer| peer.id() <= me.id());
        let up_to_double = peers.partition_point(|peer| peer.id() < me.id().shifted_left(1));
        Node {
            successor: peers[after_me % peers.len()],
            de_bruijn: peers[(up_to_double + peers.len() - 1) % peers.len()],
        }
    }

    fn step<I: Id>(
        &self,
        node: &mut Node<I>,
        input: Input<Self, I>,
        context: &mut Context<'_, Self, I>,
    ) {
        match input {
            Input::Lookup(key, ticket) => {
                let (imaginary, rest_of_key) = self.first_imaginary(node, key, context);
                let route =
                    Route { ticket, key, imaginary, rest_of_key, hops: 0, de_bruijn_hops: 0 };
                forward(node, route, context);
            }
            Input::Message(_, route) => forward(node, route, context),
            _ => {}
        }
    }

    /// The key, the imaginary node, and the origin.
    fn ids_in<I: Id>(_: &Route<I>) -> usize {
        3
    }

    fn known<I: Id>(node: &Node<I>) -> Vec<Peer<I>> {
        vec![node.successor, node.de_bruijn]
    }
}

impl Koorde {
    /// An id just after this node whose last bits are the key's first, and the rest of the key.
    fn first_imaginary<I: Id>(
        &self,
        node: &Node<I>,
        key: I,
        context: &Context<'_, Self, I>,
    ) -> (I, I) {
        let (me, bits) = (context.me().id(), context.bits());
        let ending_in = |length: u32| {
            let ending = key.prefix(length).shifted_right(bits - length);
            let id = me.prefix(bits - length).plus(ending);
            if id > me || length == bits { id } else { id.plus(I::nth_bit(bits - length - 1)) }
        };
        let is_mine = |&length: &u32| ending_in(length).is_in_arc(me, node.successor.id());
        let longest = if self.best_start { bits } else { 0 };
        let length = (1..=longest).rfind(is_mine).unwrap_or(0);
        (ending_in(length), key.shifted_left(length))
    }
}

/// The paper's Figure 3.
fn forward<I: Id>(node: &Node<I>, mut route: Route<I>, context: &mut Context<'_, Koorde, I>) {
    let me = context.me();
    if route.key.is_in_arc(me.id(), node.successor.id()) {
        context.record("koorde.de_bruijn_hops", route.de_bruijn_hops);
        return context.answer(route.ticket, Some(node.successor), route.hops);
    }
    let mut next = node.successor;
    if route.imaginary.is_in_arc(me.id(), node.successor.id()) {
        let top_bit = route.rest_of_key.prefix(1).shifted_right(context.bits() - 1);
        route.imaginary = route.imaginary.shifted_left(1).plus(top_bit);
        route.rest_of_key = route.rest_of_key.shifted_left(1);
        next = node.de_bruijn;
        route.de_bruijn_hops += u64::from(next != me);
    }
    if next != me {
        route.hops += 1;
        context.trace_hop(route.ticket, me, next, route.hops);
    }
    context.send(next, route);
}
