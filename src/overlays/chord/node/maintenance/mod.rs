//! Keeping the ring together: three protocols, and what they share.

mod chord2001;
mod chord2003;
mod eviction;
mod fingers;
mod neighbors;
mod remedies;
mod rules;
mod task;
mod zave2017;

pub(crate) use fingers::Refresh;
pub(crate) use neighbors::Neighbors;
pub(crate) use remedies::Remedy;
pub(crate) use rules::{FingerMode, Protocol, Rules, Safeguard};
pub(crate) use task::Task;
pub(crate) use zave2017::{Query, Zave2017};

use super::lookup::Purpose;
use super::{Chord, Report, Step};
use crate::base::{Id, Time};
use crate::protocol::{self, Address, Context, Peer, Size, Token};
use chord2001::Chord2001;
use chord2003::Chord2003;

/// What a node keeps for its maintenance.
pub(crate) struct State<I> {
    pub(super) predecessor: Option<Peer<I>>,
    fingers: fingers::Progress,
    queries: zave2017::Queries,
    remedies: remedies::Memory<I>,
}

#[derive(Clone)]
pub(crate) enum Message<I: Copy> {
    AskView(Token),
    /// The sender's predecessor and successors.
    View(Token, Neighbors<I>),
    /// The sender takes the receiver for its successor.
    Notify(Peer<I>),
    /// This node was named by the receiver, and did not reply.
    Evict(Address),
    /// `Zave2017`: the neighbors will follow when the sender's own query is over.
    Pending(Token),
    /// `Chord2003`, to the old predecessor: this node has come between us.
    Newcomer(Peer<I>),
    /// `Chord2003`, from a leaver to its successor, with its predecessor.
    TakePredecessor(Option<Peer<I>>),
    /// `Chord2003`, from a leaver to its predecessor, with the last entry of its list.
    TakeLastEntry(Peer<I>),
}

pub(crate) enum Timer<I> {
    Chord2001(chord2001::Wait<I>),
    Chord2003(chord2003::Wait<I>),
    Zave2017(zave2017::Wait<I>),
    Predecessor(Peer<I>),
    SecondSuccessor(Peer<I>),
    Finger(Peer<I>),
    /// The first node of a finger's interval has been asked for its list.
    Candidates(Refresh),
    /// A lookup went round this node, which the second named.
    Suspect(Peer<I>, Option<Address>),
}

impl<I: Id> Message<I> {
    #[inline]
    pub fn size(&self) -> Size {
        Size::of_ids(match self {
            // A notifier names only itself, as every header does.
            Self::AskView(_) | Self::Pending(_) | Self::Notify(_) => 0,
            Self::View(_, it) => usize::from(it.predecessor().is_some()) + it.successors().len(),
            Self::Evict(_) | Self::Newcomer(_) | Self::TakeLastEntry(_) => 1,
            Self::TakePredecessor(predecessor) => predecessor.is_some().into(),
        })
    }
}

/// What sets one maintenance protocol apart. Each is a step of a node, seen as that protocol.
trait Maintainer<I> {
    /// Whether a joiner's lookup confirms its answer as a user's would.
    fn confirms_join(&self) -> bool {
        false
    }

    /// The joiner's lookup of its own id has ended at `predecessor`, which named `successor`.
    fn join(&mut self, predecessor: Address, successor: Peer<I>);

    /// Unless a protocol has messages for it, a leave is a failure.
    fn leave(&mut self) {}

    fn stabilize(&mut self, random: u64);

    fn reconcile(&mut self, random: u64) {
        self.stabilize(random);
    }

    fn update(&mut self, random: u64) {
        self.stabilize(random);
    }

    fn check_predecessor(&mut self);

    fn on_get_neighbors(&mut self, asker: Address, token: Token);

    /// `notifier` takes this node for its successor.
    fn notify(&mut self, notifier: Peer<I>);

    /// A lookup has waited in vain for this node, which is a finger no more.
    fn evict(&mut self, _silent: Address) {}

    /// A remedy has found a node that is closer than the successor.
    fn adopt_successor(&mut self, closer: Peer<I>);
}

/// Evaluates `$body` with `$protocol` set to `$step` as the ring's [`Maintainer`].
macro_rules! with_protocol {
    ($step:expr, $protocol:ident => $body:expr) => {{
        use $crate::overlays::chord::node::maintenance::{
            Chord2001, Chord2003, Protocol, Zave2017,
        };
        match $step.maintenance_rules().protocol {
            Protocol::Chord2001 => {
                let $protocol = &mut Chord2001 { step: $step };
                $body
            }
            Protocol::Chord2003 => {
                let $protocol = &mut Chord2003 { step: $step };
                $body
            }
            Protocol::Zave2017 => {
                let $protocol = &mut Zave2017 { step: $step };
                $body
            }
        }
    }};
}
use with_protocol;

impl<I: Id> State<I> {
    pub fn new(predecessor: Option<Peer<I>>, remembered: Vec<Peer<I>>) -> Self {
        let remedies = remedies::Memory::new(remembered);
        let (fingers, queries) = Default::default();
        Self { predecessor, fingers, queries, remedies }
    }
}

/// Passing each input on to the protocol.
impl<I: Id, C: Context<Chord<I>>> Step<'_, I, C> {
    /// Stoica et al. 2003, Figure 6: every protocol's joiner has a member look its id up.
    pub(super) fn join(&mut self, bootstrap: Peer<I>) {
        let confirms = with_protocol!(self, protocol => protocol.confirms_join());
        self.start_lookup(self.me().id(), Purpose::Join { confirms }, Some(bootstrap));
    }

    pub(super) fn on_join_lookup_ended(&mut self, found: Option<(Address, Peer<I>)>) {
        // The ring may still list this id from before a crash.
        match found.filter(|(_, successor)| successor.id() != self.me().id()) {
            Some((before, after)) => with_protocol!(self, protocol => protocol.join(before, after)),
            None => self.context.report(protocol::Report::JoinFailed),
        }
    }

    pub(super) fn leave(&mut self) {
        if self.rules.maintenance.is_some() {
            with_protocol!(self, protocol => protocol.leave());
        }
    }

    pub(super) fn run_task(&mut self, task: Task, random: u64) {
        match task {
            Task::Stabilize => with_protocol!(self, protocol => protocol.stabilize(random)),
            Task::Reconcile => with_protocol!(self, protocol => protocol.reconcile(random)),
            Task::Update => with_protocol!(self, protocol => protocol.update(random)),
            Task::CheckPredecessor => {
                with_protocol!(self, protocol => protocol.check_predecessor())
            }
            Task::FixFingers => self.fix_fingers(random),
            Task::FillFingers => self.fill_fingers(),
            Task::StrongStabilize => self.strong_stabilize(),
            Task::Sample => self.sample(random),
        }
    }

    pub fn on_maintenance_message(&mut self, from: Address, message: &Message<I>) {
        match *message {
            Message::AskView(token) => {
                with_protocol!(self, protocol => protocol.on_get_neighbors(from, token))
            }
            Message::View(token, ref neighbors) => self.on_neighbors(token, neighbors),
            Message::Notify(notifier) => {
                with_protocol!(self, protocol => protocol.notify(notifier))
            }
            Message::Evict(silent) => self.evict(silent),
            Message::Pending(token) => Zave2017 { step: self }.on_pending(token),
            Message::Newcomer(newcomer) => Chord2003 { step: self }.adopt_successor(newcomer),
            Message::TakePredecessor(new) => Chord2003 { step: self }.predecessor_left(from, new),
            Message::TakeLastEntry(last) => Chord2003 { step: self }.successor_left(from, last),
        }
    }

    fn on_neighbors(&mut self, token: Token, neighbors: &Neighbors<I>) {
        let Some(super::Timer::Maintenance(timer)) = self.context.cancel_timer(token) else {
            return;
        };
        match timer {
            Timer::Chord2001(wait) => Chord2001 { step: self }.on_reply(wait, neighbors),
            Timer::Chord2003(wait) => Chord2003 { step: self }.on_reply(wait, neighbors),
            Timer::Zave2017(_) => Zave2017 { step: self }.on_reply(neighbors),
            Timer::SecondSuccessor(_) => self.on_neighbors_of_second(neighbors),
            Timer::Candidates(refresh) => self.on_candidates(refresh, neighbors),
            Timer::Predecessor(_) | Timer::Finger(_) | Timer::Suspect(..) => {}
        }
    }

    pub(super) fn on_maintenance_timeout(&mut self, timer: Timer<I>) {
        match timer {
            Timer::Chord2001(wait) => Chord2001 { step: self }.on_timeout(wait),
            Timer::Chord2003(wait) => Chord2003 { step: self }.on_timeout(wait),
            Timer::Zave2017(wait) => Zave2017 { step: self }.on_timeout(wait),
            Timer::Predecessor(silent) => self.replace_dead_predecessor(silent, None),
            Timer::SecondSuccessor(silent) => self.on_second_silent(silent),
            Timer::Finger(silent) => self.on_finger_silent(silent),
            Timer::Candidates(refresh) => self.end_refresh(refresh, None),
            Timer::Suspect(silent, referrer) => self.give_up_on(silent, referrer),
        }
    }
}

/// What the protocols' rules are written in.
impl<'a, I: Id, C: Context<Chord<I>>> Step<'a, I, C> {
    fn successor(&self) -> Option<Peer<I>> {
        self.node.table.successor()
    }

    /// Takes at most r entries.
    pub fn set_successors(&mut self, list: impl Iterator<Item = Peer<I>> + Clone) {
        if self.node.table.set_successors(list.take(self.maintenance_rules().list_length)) {
            self.report(Report::SuccessorsChanged);
        }
    }

    fn set_predecessor(&mut self, predecessor: Option<Peer<I>>) {
        self.state().predecessor = predecessor;
        self.report(Report::PredecessorChanged);
    }

    fn is_closer_predecessor(&self, candidate: Peer<I>) -> bool {
        self.node.predecessor().is_none_or(|known| candidate.is_between(known, self.me()))
    }

    /// The predecessor is cleared unless it replies.
    fn ping_predecessor(&mut self) {
        if let Some(predecessor) = self.node.predecessor() {
            self.ping(predecessor, Timer::Predecessor(predecessor));
        }
    }

    fn replace_dead_predecessor(&mut self, dead: Peer<I>, new: Option<Peer<I>>) {
        if self.node.predecessor() == Some(dead) {
            self.take_for_dead(dead);
            self.set_predecessor(new);
        }
    }

    fn notify_successor(&mut self) {
        if let Some(successor) = self.successor() {
            self.send(successor.address(), Message::Notify(self.me()));
        }
    }

    fn get_neighbors(&mut self, asked: Address, timer: Timer<I>) {
        self.get_neighbors_with(self.rules.routing.retries(), asked, timer);
    }

    fn get_neighbors_with(&mut self, retries: u32, asked: Address, timer: Timer<I>) -> Token {
        let message = |token| super::Message::Maintenance(Message::AskView(token));
        self.request(asked, retries, Time::LIMIT, super::Timer::Maintenance(timer), message)
    }

    fn send_neighbors(&mut self, asker: Address, token: Token) {
        self.send(asker, Message::View(token, self.node.neighbors()));
    }

    /// Nothing follows from an acknowledgement, but that `timer` does not fire.
    fn ping(&mut self, peer: Peer<I>, timer: Timer<I>) {
        self.ping_with(self.rules.routing.retries(), peer, timer);
    }

    fn ping_with(&mut self, retries: u32, peer: Peer<I>, timer: Timer<I>) {
        let timer = super::Timer::Maintenance(timer);
        self.request(peer.address(), retries, Time::LIMIT, timer, super::Message::Ping);
    }

    fn send(&mut self, to: Address, message: Message<I>) {
        self.context.send(to, super::Message::Maintenance(message));
    }

    fn end_join(&mut self, has_joined: bool) {
        self.context.report(if has_joined {
            protocol::Report::Joined
        } else {
            protocol::Report::JoinFailed
        });
    }

    fn state(&mut self) -> &mut State<I> {
        &mut self.node.memory().maintenance
    }

    fn maintenance_rules(&self) -> &'a Rules {
        self.rules.maintenance.as_ref().expect("a frozen ring has no maintenance to set off")
    }
}
