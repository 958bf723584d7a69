//! Links: who starts with which, the transport that makes and closes them, and what they cost.

mod settings;
mod start;
mod transport;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use settings::{Action, Links};

use super::claim;
use crate::base::PlainId;
use crate::layers::rings_network::checkers::stream;
use crate::layers::rings_network::node::links::{Command, Report, State};
use crate::layers::rings_network::node::{self, Node, Stacked, traffic};
use crate::layers::rings_network::{
    CheckerContext, Happening, Key, LayerAction, Peer, WorkloadContext, World,
};
use crate::overlays::chord::node as chord;
use crate::protocol::Address;
use crate::sim::measure::Kind::{Count, Histogram};
use crate::sim::measure::{Metric, Metrics, Tally, metric};
use crate::sim::random::{Generator, RunSeed};
use crate::sim::{self, Checker, Observe};

pub(super) const METRICS: &[Metric] = &[
    metric("links.offers", Count, "Offers sent"),
    metric("links.crossed", Count, "Offers that met one going the other way"),
    metric("links.unanswered", Count, "Offers that got no answer"),
    metric("links.failed", Count, "Handshakes that failed"),
    metric("links.made", Count, "Links made by a handshake"),
    metric(
        "links.unexplained_suspicions",
        Count,
        "Live nodes taken for dead with no route refused",
    ),
    metric("links.per_node", Histogram, "Links per node at the end"),
    metric("violations.OneLink", Count, "Runs that broke OneLink"),
    metric("violations.NoStaleReport", Count, "Runs that broke NoStaleReport"),
];

const DIAL_ENDS: u8 = 0;
const LIVENESS_ENDS: u8 = 1;

pub(super) struct LinksChecker {
    settings: Links,
    unlinked: FxHashSet<(PlainId, PlainId)>,
    /// The handshakes in progress, by offerer.
    dials: FxHashMap<Address, Vec<transport::Dial>>,
    /// The peers of each departed node, whose links to it have not closed yet.
    dangling: FxHashMap<Address, Vec<Address>>,
    /// The pairs whose offers have met, and have yet to lead to a handshake.
    crossings: FxHashSet<(Address, Address)>,
    /// For each pair, the replies to offers that have been sent and have not arrived.
    replies_in_flight: FxHashMap<(Address, Address), u32>,
    /// For each running node, those to which delivery has refused it a route.
    unreached: FxHashMap<Address, FxHashSet<Address>>,
    tally: Tally,
    rng: Generator,
}

impl LinksChecker {
    pub fn new(settings: &Links, seed: RunSeed) -> Self {
        Self {
            settings: settings.clone(),
            unlinked: settings.unlinked.iter().map(|&(one, other)| ends_of(one, other)).collect(),
            dials: FxHashMap::default(),
            dangling: FxHashMap::default(),
            crossings: FxHashSet::default(),
            replies_in_flight: FxHashMap::default(),
            unreached: FxHashMap::default(),
            tally: Tally::new(METRICS, "links."),
            rng: seed.generator(stream::HANDSHAKES),
        }
    }

    /// Simultaneous offers must end in a handshake, unless a reply is lost or late.
    fn on_unanswered(&mut self, context: &mut CheckerContext<'_>, node: Address, peer: Address) {
        let (pair, is_there) = (ends_of(node, peer), context.world.nodes.get(peer).is_some());
        if self.crossings.remove(&pair) && !self.replies_in_flight.contains_key(&pair) && is_there {
            let (node, peer) = (context.world.name_of(node), context.world.name_of(peer));
            let what = format!("the offers of {node} and {peer} met, and made no link");
            context.breach(claim::ONE_LINK, what);
        }
    }

    fn on_report(&mut self, context: &mut CheckerContext<'_>, node: Peer, report: &Report) {
        let (node, counted) = (node.address(), u64::from(context.world.is_measuring()));
        match *report {
            Report::Offered => self.tally.add("links.offers", counted),
            Report::Crossed { peer, prevails } => {
                self.tally.add("links.crossed", counted);
                if prevails {
                    self.crossings.insert(ends_of(node, peer));
                }
            }
            Report::Replied(peer) => {
                *self.replies_in_flight.entry(ends_of(node, peer)).or_default() += 1
            }
            Report::ReplyArrived(peer) => {
                let pair = ends_of(node, peer);
                if let Some(count @ 2..) = self.replies_in_flight.remove(&pair) {
                    self.replies_in_flight.insert(pair, count - 1);
                }
            }
            Report::Unanswered(peer) => {
                self.tally.add("links.unanswered", counted);
                self.on_unanswered(context, node, peer);
            }
            Report::Dial { peer, .. } => {
                self.crossings.remove(&ends_of(node, peer.address()));
            }
            Report::ListTaken { was_awaited: false } => {
                let node = context.world.name_of(node);
                let what =
                    format!("{node} took its successors from a report that it did not await");
                context.breach(claim::NO_STALE_REPORT, what);
            }
            Report::Ended { label, failure: Some(_) }
                if !label.is_probe && context.world.is_running(label.from.address()) =>
            {
                self.unreached.entry(label.from.address()).or_default().insert(label.to.address());
            }
            _ => {}
        }
    }
}

impl sim::Workload<Stacked> for LinksChecker {
    fn drive(&mut self, context: &mut WorkloadContext<'_>, happening: &Happening<'_>) {
        match *happening {
            Happening::Started(node) => {
                let is_member = context.world.oracle().is_member(node);
                context.state_mut(node.address()).links = Some(State::new(is_member, false));
            }
            Happening::RunStarted => self.link_starting_nodes(context),
            Happening::Departing(node) => self.plan_closing(context, node.address()),
            Happening::Report(node, report)
                if let Some(node::Report::Links(report)) = report.of_layer() =>
            {
                match *report {
                    Report::Attached(bootstrap)
                        if context.world.is_running(bootstrap.address()) =>
                    {
                        links_mut(context, bootstrap.address()).link(node.address())
                    }
                    // The joiner was suspended, and its bootstrap has gone meanwhile.
                    Report::Attached(bootstrap) => {
                        context.tell_links(node.address(), Command::Closed(bootstrap.address()))
                    }
                    Report::Dial { peer, transaction, traffic } => {
                        self.dial(context, node.address(), peer.address(), transaction, traffic)
                    }
                    _ => {}
                }
            }
            Happening::Planned(DIAL_ENDS, node) => self.end_dial(context, node),
            Happening::Planned(_, node) => self.close(context, node),
            Happening::Action(action)
                if let Some(&LayerAction::Links(action)) = action.of_overlay() =>
            {
                perform(context, action)
            }
            _ => {}
        }
    }

    /// Any member may send to any node that there has been, and offer to any that it has no link to.
    fn moves(&self, world: &World) -> Vec<sim::Action> {
        let mut moves = Vec::new();
        for member in world.oracle().members() {
            let (from, links) = (world.space.plain(member.id()), world.links_of(member.address()));
            for (&address, &id) in world.rings().ids.iter() {
                let to = world.space.plain(id);
                let is_unlinked = links.is_some_and(|links| !links.is_linked(address));
                if from != to {
                    moves.push(Action::Send { from, to });
                    moves.extend(is_unlinked.then_some(Action::Connect { from, to }));
                }
            }
        }
        moves.into_iter().map(|it| LayerAction::Links(it).into()).collect()
    }
}

impl Checker<Stacked> for LinksChecker {
    fn invariants(&self) -> Vec<&'static str> {
        vec![claim::ONE_LINK, claim::NO_STALE_REPORT]
    }

    fn observe(&mut self, context: &mut CheckerContext<'_>, happening: &Happening<'_>) {
        match *happening {
            Happening::Departing(node) => {
                self.unreached.remove(&node.address());
                let is_unaffected = |&(one, other): &_| ![one, other].contains(&node.address());
                self.crossings.retain(is_unaffected);
                self.replies_in_flight.retain(|pair, _| is_unaffected(pair));
            }
            Happening::Report(node, &node::AnyReport::Chord(chord::Report::Suspected(suspect))) => {
                let is_unreached = self
                    .unreached
                    .get(&node.address())
                    .is_some_and(|peers| peers.contains(&suspect));
                let is_unexplained = context.world.is_running(suspect) && !is_unreached;
                self.tally.add(
                    "links.unexplained_suspicions",
                    u64::from(is_unexplained && context.world.is_measuring()),
                );
            }
            Happening::Report(node, report)
                if let Some(node::Report::Links(report)) = report.of_layer() =>
            {
                self.on_report(context, node, report)
            }
            Happening::Planned(DIAL_ENDS, offerer) => self.judge_dial(context, offerer),
            _ => {}
        }
    }

    fn finish(mut self: Box<Self>, context: &mut CheckerContext<'_>, metrics: &mut Metrics) {
        let links = context.world.nodes.iter().filter_map(Node::links);
        links.for_each(|links| self.tally.add("links.per_node", links.linked().len() as u64));
        self.tally.add_to(metrics, &[]);
    }
}

impl World {
    /// `None` unless `node` is running.
    pub(super) fn links_of(&self, node: Address) -> Option<&State> {
        self.nodes.get(node)?.links()
    }

    /// The node that runs under `id`, or else one that did, or else nobody.
    fn peer_with_id(&self, id: Key) -> Peer {
        let search = || {
            let matches = self.rings().ids.iter().filter(|(_, other)| **other == id);
            matches.map(|(&address, _)| address).max_by_key(|&it| self.nodes.get(it).is_some())
        };
        Peer::new(id, self.oracle().member(id).or_else(search).unwrap_or(Address::NOWHERE))
    }
}

impl WorkloadContext<'_> {
    fn tell_links(&mut self, node: Address, command: Command) {
        self.command(node, traffic::LINKS, node::Command::Links(command));
    }
}

fn perform(context: &mut WorkloadContext<'_>, action: Action) {
    let (world, (from, to)) = (&*context.world, action.ends());
    let Some(from) = world.oracle().member(world.space.place(from)) else { return };
    let to = world.peer_with_id(world.space.place(to));
    let (traffic, command) = match action {
        Action::Send { .. } => (traffic::DELIVERY, Command::Send(to)),
        Action::Connect { .. } => (traffic::LINKS, Command::Connect(to)),
    };
    context.command(from, traffic, node::Command::Links(command));
}

fn links_mut<'s>(context: &'s mut WorkloadContext<'_>, node: Address) -> &'s mut State {
    context.state_mut(node).links.as_mut().expect("every node has links")
}

/// An unordered pair.
fn ends_of<T: Ord + Copy>(one: T, other: T) -> (T, T) {
    (one.min(other), one.max(other))
}
