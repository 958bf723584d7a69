//! Zave's corrected Chord.
//!
//! Its proof takes each step as atomic, at the moment when the queried node answers. So a node has
//! one query out at a time, and shows nobody its state until that is over.

mod postponed;

use std::mem;

pub(in crate::node) use postponed::Question;

use super::{Message, News, Rules, Safeguard, Timer, View};
use crate::id::Id;
use crate::node::{self, Address, Effects, Node, Peer, Token, Turn};
use crate::time::Time;

#[derive(Default)]
pub(super) struct Queries {
    own: Option<Query>,
    /// Other nodes' queries, which wait for the end of this node's own.
    held: Vec<(Address, Token)>,
}

#[derive(Clone, Copy)]
struct Query {
    token: Token,
    step: Step,
    /// The queried node has said that it lives, but is busy.
    is_pending: bool,
    /// A random word, for the jitter of a retry.
    luck: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Join,
    Head,
    /// Asks the head's predecessor, which is closer.
    Closer,
}

pub(crate) enum Wait<I> {
    /// A joiner knows the node that it asks only by its address.
    Answer(Option<Peer<I>>),
    Retry {
        luck: u64,
    },
    Rectify {
        predecessor: Peer<I>,
        notifier: Peer<I>,
    },
}

impl<I: Id> Node<I> {
    /// Whether the query that `token` names is still out.
    pub fn awaits(&self, token: Token) -> bool {
        self.open_query().is_some_and(|query| query.token == token)
    }

    /// Whether that query has been answered with "pending", so that its timeout suspects nobody.
    pub fn was_told_to_wait(&self, token: Token) -> bool {
        self.open_query().is_some_and(|query| query.token == token && query.is_pending)
    }

    /// The list that this node will have once `view` has answered its query, if it takes one.
    pub fn list_after(&self, rules: &Rules, view: &View<I>) -> Option<Vec<Peer<I>>> {
        list_after(rules, self.peer(), self.open_query()?.step, view)
    }

    fn open_query(&self) -> Option<Query> {
        self.upkeep.as_ref()?.queries.own
    }
}

fn list_after<I: Id>(
    rules: &Rules,
    me: Peer<I>,
    step: Step,
    view: &View<I>,
) -> Option<Vec<Peer<I>>> {
    if step == Step::Join {
        // Another joiner may have come between them since the lookup.
        let still_fits = me.is_between(view.owner(), *view.successors().first()?);
        let accepts = still_fits || !rules.keeps(Safeguard::JoinRecheck);
        return accepts.then(|| view.successors().to_vec());
    }
    let mut list: Vec<_> = view.chain().take(rules.list_length).collect();
    if step == Step::Head && !rules.keeps(Safeguard::AdoptOnlyIfAlive) {
        list[0] = view.closer_than(view.owner(), me).unwrap_or(list[0]);
    }
    Some(list)
}

impl<I: Id, E: Effects<I>> Turn<'_, I, E> {
    pub(super) fn join_zave(&mut self, before: Address) {
        self.query(before, None, Step::Join, 0);
    }

    pub(super) fn stabilize_zave(&mut self, luck: u64) {
        if let Some(head) = self.node.table.successor() {
            self.query(head.address(), Some(head), Step::Head, luck);
        }
    }

    /// Adopts `closer` and its list, but only if it answers.
    pub(super) fn try_closer(&mut self, closer: Peer<I>, luck: u64) {
        self.query(closer.address(), Some(closer), Step::Closer, luck);
    }

    pub(super) fn rectify(&mut self, notifier: Peer<I>) {
        if self.is_closer_predecessor(notifier) {
            self.set_predecessor(Some(notifier));
        } else if let Some(predecessor) = self.upkeep().predecessor.filter(|&old| old != notifier) {
            self.ping(predecessor, Timer::Zave2017(Wait::Rectify { predecessor, notifier }));
        }
    }

    pub(super) fn on_query(&mut self, asker: Address, token: Token) {
        let queries = &mut self.upkeep().queries;
        // A node that has come to head its own list must not wait for itself.
        if queries.own.is_some_and(|own| own.token != token) {
            queries.held.push((asker, token));
            self.send_upkeep(asker, Message::Pending(token));
        } else {
            self.answer(asker, token);
        }
    }

    pub(super) fn on_pending(&mut self, token: Token) {
        if let Some(query) = self.upkeep().queries.own.as_mut().filter(|own| own.token == token) {
            query.is_pending = true;
        }
    }

    pub(super) fn on_answer(&mut self, view: &View<I>) {
        let (rules, Query { step, luck, .. }) = (self.upkeep_rules(), self.end_query());
        let Some(list) = list_after(rules, self.me(), step, view) else {
            return self.announce(News::JoinFailed);
        };
        let head = list[0];
        self.set_successors(list.into_iter());
        if step == Step::Join {
            self.set_predecessor(Some(view.owner()));
            return self.announce(News::Joined);
        }
        self.answer_held();
        match view.closer_than(head, self.me()) {
            Some(closer) if step == Step::Head => self.try_closer(closer, luck),
            _ => self.notify_head(),
        }
    }

    pub(super) fn on_timer_zave(&mut self, wait: Wait<I>) {
        match wait {
            Wait::Answer(asked) => self.on_no_answer(asked),
            Wait::Retry { luck } => self.stabilize_zave(luck),
            Wait::Rectify { predecessor, notifier } => {
                self.replace_dead_predecessor(predecessor, Some(notifier));
            }
        }
    }

    fn on_no_answer(&mut self, asked: Option<Peer<I>>) {
        let Query { step, is_pending, luck, .. } = self.end_query();
        let dead_head = asked.filter(|_| step == Step::Head && !is_pending);
        // A false suspicion has to be heard of before the list that it leads to is judged.
        dead_head.into_iter().for_each(|head| self.take_for_dead(head));
        self.announce(News::QueryFailed);
        let Some(asked) = asked else { return self.announce(News::JoinFailed) };
        if is_pending {
            // In a tiny ring every node can be waiting for the next.
            self.answer_held();
            let jitter = Time::from_micros(luck % self.rules.routing.timeout.micros());
            let retry = Timer::Zave2017(Wait::Retry { luck: luck.rotate_right(19) });
            self.effects.set_timer(jitter, node::Timer::Upkeep(retry));
        } else if dead_head.is_some() {
            self.drop_head();
            self.answer_held();
            self.stabilize_zave(luck);
        } else {
            self.give_up_on(asked, None);
            self.answer_held();
            self.notify_head();
        }
    }

    /// The list keeps its length by a placeholder, one past its end, which skips nobody.
    fn drop_head(&mut self) {
        let mut list = self.node.table.successors().to_vec();
        let past_the_end = list[list.len() - 1].id().plus(self.upkeep_rules().space.reach(0));
        list.push(Peer::new(past_the_end, Address::NOWHERE));
        self.set_successors(list.into_iter().skip(1));
    }

    fn query(&mut self, address: Address, asked: Option<Peer<I>>, step: Step, luck: u64) {
        if self.node.lacks_link(address) {
            self.postpone(Question::new(address, asked, step, luck));
        } else if self.upkeep().queries.own.is_none() {
            let token = self.ask_view(address, Timer::Zave2017(Wait::Answer(asked)));
            self.upkeep().queries.own = Some(Query { token, step, is_pending: false, luck });
        }
    }

    fn end_query(&mut self) -> Query {
        self.upkeep().queries.own.take().expect("a query lasts as long as its timer")
    }

    fn answer_held(&mut self) {
        for (asker, token) in mem::take(&mut self.upkeep().queries.held) {
            self.answer(asker, token);
        }
    }

    fn answer(&mut self, asker: Address, token: Token) {
        self.send_view(asker, token);
        self.announce(News::Answered { asker, token });
    }
}
