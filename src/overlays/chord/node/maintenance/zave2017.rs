//! Zave's corrected Chord.
//!
//! Its proof takes each step as atomic, at the moment when the queried node answers. So a node has
//! one query out at a time, and shows nobody its state until that is over (Zave 2017, Section III-B).
//! For the same reason a retry is a new query, and a late reply to the one before is ignored.

mod postponed;

use std::mem;

use super::{Maintainer, Message, Neighbors, Rules, Safeguard, Timer};
use crate::base::{Id, Time};
use crate::overlays::chord::node::{self, Chord, Node, Report, Step};
use crate::protocol::{Address, Context, Peer, Token};

pub(crate) struct Zave2017<'s, 'a, I, C> {
    pub step: &'s mut Step<'a, I, C>,
}

/// A request for a node's neighbors.
#[derive(Clone, Copy)]
pub(crate) struct Query<I: Copy> {
    pub address: Address,
    /// A joiner knows the node that it asks only by its address.
    asked: Option<Peer<I>>,
    kind: QueryKind,
    /// A random word, for the pause before it asks a busy node again.
    random: u64,
}

/// The step of the protocol that a query is for.
#[derive(Clone, Copy, PartialEq)]
enum QueryKind {
    Join,
    FromSuccessor,
    FromPredecessor,
}

#[derive(Default)]
pub(super) struct Queries {
    own: Option<OpenQuery>,
    /// Other nodes' queries, which wait for the end of this node's own.
    held: Vec<(Address, Token)>,
}

#[derive(Clone, Copy)]
struct OpenQuery {
    token: Token,
    kind: QueryKind,
    /// The queried node has said that it lives, but is busy.
    is_pending: bool,
    retries_left: u32,
    address: Address,
    random: u64,
}

pub(crate) enum Wait<I> {
    Answer(Option<Peer<I>>),
    Retry { random: u64 },
    Rectify { predecessor: Peer<I>, notifier: Peer<I> },
}

impl<I: Id, C: Context<Chord<I>>> Maintainer<I> for Zave2017<'_, '_, I, C> {
    /// Zave 2017, Section III-C: copy the list of the node before, and take that as the predecessor.
    fn join(&mut self, predecessor: Address, _: Peer<I>) {
        self.query(Query { address: predecessor, asked: None, kind: QueryKind::Join, random: 0 });
    }

    /// Zave 2017, Section III-D, StabilizeFromSuccessor: ask the successor, and copy its list.
    fn stabilize(&mut self, random: u64) {
        if let Some(successor) = self.step.successor() {
            self.ask(successor, QueryKind::FromSuccessor, random);
        }
    }

    /// `rectify` checks the predecessor, when another node lays claim to its place.
    fn check_predecessor(&mut self) {}

    fn on_get_neighbors(&mut self, asker: Address, token: Token) {
        let queries = &mut self.step.state().queries;
        // A node that has come to be its own successor must not wait for itself.
        if queries.own.is_some_and(|own| own.token != token) {
            queries.held.push((asker, token));
            self.step.send(asker, Message::Pending(token));
        } else {
            self.answer(asker, token);
        }
    }

    fn notify(&mut self, notifier: Peer<I>) {
        self.rectify(notifier);
    }

    fn adopt_successor(&mut self, closer: Peer<I>) {
        self.stabilize_from_predecessor(closer, 0);
    }
}

impl<I: Id, C: Context<Chord<I>>> Zave2017<'_, '_, I, C> {
    /// Zave 2017, Section III-D, StabilizeFromPredecessor: adopt the successor's predecessor and its
    /// list, but only if it answers.
    fn stabilize_from_predecessor(&mut self, closer: Peer<I>, random: u64) {
        self.ask(closer, QueryKind::FromPredecessor, random);
    }

    /// Zave 2017, Section III-D: adopt a closer notifier, and any other only if the predecessor is dead.
    fn rectify(&mut self, notifier: Peer<I>) {
        if self.step.is_closer_predecessor(notifier) {
            self.step.set_predecessor(Some(notifier));
        } else if let Some(predecessor) =
            self.step.node.predecessor().filter(|&old| old != notifier)
        {
            self.step.ping(predecessor, Timer::Zave2017(Wait::Rectify { predecessor, notifier }));
        }
    }

    pub(super) fn on_pending(&mut self, token: Token) {
        if let Some(query) = self.step.state().queries.own.as_mut().filter(|own| own.token == token)
        {
            query.is_pending = true;
        }
    }

    pub(super) fn on_reply(&mut self, neighbors: &Neighbors<I>) {
        let (me, OpenQuery { kind, random, .. }) = (self.step.me(), self.end_query());
        let Some(list) = list_after(self.step.maintenance_rules(), me, kind, neighbors) else {
            return self.step.end_join(false);
        };
        let successor = list[0];
        self.step.set_successors(list.into_iter());
        if kind == QueryKind::Join {
            self.step.set_predecessor(Some(neighbors.owner()));
            return self.step.end_join(true);
        }
        self.answer_held();
        match neighbors.closer_than(successor, me) {
            Some(closer) if kind == QueryKind::FromSuccessor => {
                self.stabilize_from_predecessor(closer, random)
            }
            _ => self.step.notify_successor(),
        }
    }

    pub(super) fn on_timeout(&mut self, wait: Wait<I>) {
        match wait {
            Wait::Answer(asked) => self.query_timeout(asked),
            Wait::Retry { random } => self.stabilize(random),
            Wait::Rectify { predecessor, notifier } => {
                self.step.replace_dead_predecessor(predecessor, Some(notifier))
            }
        }
    }

    fn query_timeout(&mut self, asked: Option<Peer<I>>) {
        let OpenQuery { kind, is_pending, retries_left, address, random, .. } = self.end_query();
        if !is_pending && retries_left > 0 {
            self.step.report(Report::QueryFailed);
            return self.send_query(Query { address, asked, kind, random }, retries_left - 1);
        }
        let dead_successor = asked.filter(|_| kind == QueryKind::FromSuccessor && !is_pending);
        // A false suspicion has to be heard of before the list that it leads to is judged.
        dead_successor.into_iter().for_each(|dead| self.step.take_for_dead(dead));
        self.step.report(Report::QueryFailed);
        let Some(asked) = asked else { return self.step.end_join(false) };
        if is_pending {
            // In a tiny ring every node can be waiting for the next (Zave 2017, Section VII-C).
            self.answer_held();
            let jitter = Time::from_micros(random % self.step.rules.routing.timeout.micros());
            let retry = Timer::Zave2017(Wait::Retry { random: random.rotate_right(19) });
            self.step.context.set_timer(jitter, node::Timer::Maintenance(retry));
        } else if dead_successor.is_some() {
            self.drop_successor();
            self.answer_held();
            self.stabilize(random);
        } else {
            self.step.give_up_on(asked, None);
            self.answer_held();
            self.step.notify_successor();
        }
    }

    /// The list keeps its length by a placeholder, one past its end, which skips nobody.
    fn drop_successor(&mut self) {
        let mut list = self.step.node.table.successors().to_vec();
        let one = self.step.maintenance_rules().space.power_of_two(0);
        list.push(Peer::new(list[list.len() - 1].id().plus(one), Address::NOWHERE));
        self.step.set_successors(list.into_iter().skip(1));
    }

    fn ask(&mut self, asked: Peer<I>, kind: QueryKind, random: u64) {
        self.query(Query { address: asked.address(), asked: Some(asked), kind, random });
    }

    fn query(&mut self, query: Query<I>) {
        if !self.step.context.is_connected(query.address) {
            self.step.report(Report::Postponed(query));
        } else if !self.step.node.is_querying() {
            self.send_query(query, self.step.rules.routing.retries());
        }
    }

    fn send_query(&mut self, Query { address, asked, kind, random }: Query<I>, retries_left: u32) {
        let token = self.step.get_neighbors_with(0, address, Timer::Zave2017(Wait::Answer(asked)));
        self.step.state().queries.own =
            Some(OpenQuery { token, kind, is_pending: false, retries_left, address, random });
    }

    fn end_query(&mut self) -> OpenQuery {
        self.step.state().queries.own.take().expect("a query lasts as long as its timer")
    }

    fn answer_held(&mut self) {
        for (asker, token) in mem::take(&mut self.step.state().queries.held) {
            self.answer(asker, token);
        }
    }

    fn answer(&mut self, asker: Address, token: Token) {
        self.step.send_neighbors(asker, token);
        self.step.report(Report::Answered { asker, token });
    }
}

/// The list that the answer to a query of this kind gives `me`. `None` if a join has to start again.
fn list_after<I: Id>(
    rules: &Rules,
    me: Peer<I>,
    kind: QueryKind,
    neighbors: &Neighbors<I>,
) -> Option<Vec<Peer<I>>> {
    if kind == QueryKind::Join {
        // Another joiner may have come between them since the lookup.
        let still_fits = me.is_between(neighbors.owner(), *neighbors.successors().first()?);
        let accepts = still_fits || !rules.keeps(Safeguard::JoinRecheck);
        return accepts.then(|| neighbors.successors().to_vec());
    }
    let mut list: Vec<_> = neighbors.list_behind().take(rules.list_length).collect();
    if kind == QueryKind::FromSuccessor && !rules.keeps(Safeguard::AdoptOnlyIfAlive) {
        list[0] = neighbors.closer_than(neighbors.owner(), me).unwrap_or(list[0]);
    }
    Some(list)
}

impl<I: Id> Node<I> {
    pub fn is_querying(&self) -> bool {
        self.open_query().is_some()
    }

    /// Whether the query that `token` names is still out.
    pub fn awaits(&self, token: Token) -> bool {
        self.open_query().is_some_and(|query| query.token == token)
    }

    /// Whether that query's timeout suspects nobody: it was answered with "pending", or has retries.
    pub fn will_ask_again(&self, token: Token) -> bool {
        let is_not_final = |query: OpenQuery| query.is_pending || query.retries_left > 0;
        self.awaits(token) && self.open_query().is_some_and(is_not_final)
    }

    /// The list that this node will have once `neighbors` has answered its query, if it takes one.
    pub fn list_after(&self, rules: &Rules, neighbors: &Neighbors<I>) -> Option<Vec<Peer<I>>> {
        list_after(rules, self.peer(), self.open_query()?.kind, neighbors)
    }

    fn open_query(&self) -> Option<OpenQuery> {
        self.memory.as_ref()?.maintenance.queries.own
    }
}
