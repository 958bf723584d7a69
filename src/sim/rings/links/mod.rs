//! Links: who starts with which, the transport that makes and closes them, and what they cost.

mod settings;
mod start;
mod transport;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use settings::{Action, Links};

use super::{Claim, Layer, Scene};
use crate::id::{Id, PlainId};
use crate::node::rings::links::{Command, Report, State};
use crate::node::{Address, Node, Peer, rings};
use crate::sim::living;
use crate::sim::measure::Kind::{Count, Histogram};
use crate::sim::measure::{self, Metric, Tally, Traffic, metric};
use crate::sim::random::{Concern, Luck, Stream};
use crate::sim::world::World;
use crate::time::Time;

pub(super) const METRICS: &[Metric] = &[
    metric("links.offers", Count, "Offers sent"),
    metric("links.crossed", Count, "Offers that met one going the other way"),
    metric("links.unanswered", Count, "Offers that got no answer"),
    metric("links.failed", Count, "Handshakes that failed"),
    metric("links.made", Count, "Links made by a handshake"),
    metric("links.per_node", Histogram, "Links per node at the end"),
    metric("violations.OneLink", Count, "Runs that broke OneLink"),
    metric("violations.NoStaleReport", Count, "Runs that broke NoStaleReport"),
];

const DIAL_ENDS: u8 = 0;
const LIVENESS_ENDS: u8 = 1;

pub(super) struct LinksLayer {
    settings: Links,
    unlinked: BTreeSet<(PlainId, PlainId)>,
    /// By offerer, by when they end, and by transaction.
    dials: BTreeMap<(Address, Time, u32), transport::Dial>,
    /// The peers of each departed node, which have yet to miss it.
    dangling: BTreeMap<Address, Vec<Address>>,
    /// The pairs whose offers have met, and have yet to lead to a handshake.
    crossings: BTreeSet<(Address, Address)>,
    /// For each pair, the replies to signals that have set out and not come.
    replies_out: BTreeMap<(Address, Address), u32>,
    counts: Counts,
    rng: Stream,
}

#[derive(Default)]
struct Counts {
    offers: u64,
    crossed: u64,
    unanswered: u64,
    failed: u64,
    made: u64,
}

impl LinksLayer {
    pub fn new(settings: &Links, luck: Luck) -> Self {
        Self {
            settings: settings.clone(),
            unlinked: settings.unlinked.iter().map(|&(one, other)| ends_of(one, other)).collect(),
            dials: BTreeMap::new(),
            dangling: BTreeMap::new(),
            crossings: BTreeSet::new(),
            replies_out: BTreeMap::new(),
            counts: Counts::default(),
            rng: luck.stream(Concern::Handshakes),
        }
    }

    /// Simultaneous offers must end in a handshake, unless a reply is lost or late.
    fn on_unanswered<I: Id>(&mut self, scene: &mut Scene<'_, I>, node: Address, peer: Address) {
        let (pair, is_there) = (ends_of(node, peer), scene.world.nodes.get(peer).is_some());
        if self.crossings.remove(&pair) && !self.replies_out.contains_key(&pair) && is_there {
            let (node, peer) = (scene.world.spell(node), scene.world.spell(peer));
            let what = format!("the offers of {node} and {peer} met, and made no link");
            scene.breach(Claim::OneLink, what);
        }
    }
}

impl<I: Id> Layer<I> for LinksLayer {
    fn claims(&self) -> &'static [Claim] {
        &[Claim::OneLink, Claim::NoStaleReport]
    }

    fn equip(&mut self, scene: &mut Scene<'_, I>, node: Peer<I>) {
        let is_member = scene.world.host.oracle.is_member(node);
        if let Some(state) = scene.state_mut(node.address()) {
            state.links = Some(State::new(is_member, false));
        }
    }

    fn start(&mut self, scene: &mut Scene<'_, I>) {
        self.link_starting_nodes(scene);
    }

    fn before_departure(&mut self, scene: &mut Scene<'_, I>, node: Peer<I>) {
        self.plan_closing(scene, node.address());
        let is_apart = |&(one, other): &_| ![one, other].contains(&node.address());
        self.crossings.retain(is_apart);
        self.replies_out.retain(|pair, _| is_apart(pair));
    }

    fn hear(&mut self, scene: &mut Scene<'_, I>, node: Peer<I>, report: &rings::Report<I>) {
        let rings::Report::Links(report) = report else { return };
        let (node, counted) = (node.address(), u64::from(scene.world.is_measuring()));
        match *report {
            Report::Attached(bootstrap) => links_mut(scene, bootstrap.address()).link(node),
            Report::Offered => self.counts.offers += counted,
            Report::Crossed { peer, prevails } => {
                self.counts.crossed += counted;
                if prevails {
                    self.crossings.insert(ends_of(node, peer));
                }
            }
            Report::Replied(peer) => *self.replies_out.entry(ends_of(node, peer)).or_default() += 1,
            Report::Heard(peer) => {
                let pair = ends_of(node, peer);
                if let Some(out @ 2..) = self.replies_out.remove(&pair) {
                    self.replies_out.insert(pair, out - 1);
                }
            }
            Report::Unanswered(peer) => {
                self.counts.unanswered += counted;
                self.on_unanswered(scene, node, peer);
            }
            Report::Dial { peer, transaction } => {
                self.crossings.remove(&ends_of(node, peer.address()));
                self.dial(scene, node, peer.address(), transaction);
            }
            Report::ListTaken { was_awaited: false } => {
                let node = scene.world.spell(node);
                let what =
                    format!("{node} took its successors from a report that it did not await");
                scene.breach(Claim::NoStaleReport, what);
            }
            Report::ListTaken { .. }
            | Report::Linked
            | Report::Forwarded { .. }
            | Report::Ended { .. } => {}
        }
    }

    fn carry_out(&mut self, scene: &mut Scene<'_, I>, tag: u8, node: Address) {
        if tag == DIAL_ENDS { self.end_dial(scene, node) } else { self.close(scene, node) }
    }

    fn play(&mut self, scene: &mut Scene<'_, I>, action: &living::Action) {
        let living::Action::Links(action) = *action else { return };
        let (world, (from, to)) = (&*scene.world, action.ends());
        let Some(from) = world.host.oracle.member(world.space.place(from)) else { return };
        let to = world.best_known_as(world.space.place(to));
        let (traffic, command) = match action {
            Action::Send { .. } => (Traffic::Delivery, Command::Send(to)),
            Action::Connect { .. } => (Traffic::Links, Command::Connect(to)),
        };
        scene.command(from, traffic, rings::Command::Links(command));
    }

    /// Any member may send to any node that there has been, and offer to any that it has no link to.
    fn moves(&self, world: &World<I>) -> Vec<living::Action> {
        let mut moves = Vec::new();
        for member in world.host.oracle.members() {
            let (from, links) = (world.space.plain(member.id()), world.links_of(member.address()));
            for (&address, &id) in world.host.switchboard.ids.iter() {
                let to = world.space.plain(id);
                let is_unlinked = links.is_some_and(|links| !links.is_linked(address));
                if from != to {
                    moves.push(Action::Send { from, to });
                    moves.extend(is_unlinked.then_some(Action::Connect { from, to }));
                }
            }
        }
        moves.into_iter().map(living::Action::Links).collect()
    }

    fn finish(self: Box<Self>, scene: &mut Scene<'_, I>, tally: &mut Tally) {
        let Counts { offers, crossed, unanswered, failed, made } = self.counts;
        tally.count("links.offers", offers);
        tally.count("links.crossed", crossed);
        tally.count("links.unanswered", unanswered);
        tally.count("links.failed", failed);
        tally.count("links.made", made);
        let mut per_node = measure::Histogram::new();
        let links = scene.world.nodes.iter().filter_map(Node::links);
        links.for_each(|links| per_node.record(links.linked().len() as u64));
        tally.histogram("links.per_node", per_node);
    }
}

impl<I: Id> World<I> {
    /// Of a node that is running.
    pub(super) fn links_of(&self, node: Address) -> Option<&State<I>> {
        self.nodes.get(node)?.links()
    }

    /// The node that runs under `id`, or else one that did, or else nobody.
    fn best_known_as(&self, id: I) -> Peer<I> {
        let search = || {
            let holders = self.host.switchboard.ids.iter().filter(|(_, other)| **other == id);
            holders.map(|(&address, _)| address).max_by_key(|&it| self.nodes.get(it).is_some())
        };
        Peer::new(id, self.host.oracle.member(id).or_else(search).unwrap_or(Address::NOWHERE))
    }
}

impl<I: Id> Scene<'_, I> {
    fn tell_links(&mut self, node: Address, command: Command<I>) {
        self.command(node, Traffic::Links, rings::Command::Links(command));
    }
}

fn links_mut<'s, I: Id>(scene: &'s mut Scene<'_, I>, node: Address) -> &'s mut State<I> {
    scene.state_mut(node).and_then(|state| state.links.as_mut()).expect("the node is running")
}

/// The same for either order.
fn ends_of<T: Ord + Copy>(one: T, other: T) -> (T, T) {
    (one.min(other), one.max(other))
}
