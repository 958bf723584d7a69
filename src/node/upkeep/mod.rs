//! Keeping the ring together: three protocols, and the little that they share.

mod chord2001;
mod chord2003;
mod eviction;
mod fingers;
mod remedies;
mod settings;
mod view;
mod zave2017;

pub(crate) use fingers::Refresh;
pub(crate) use settings::{FingerUpkeep, Protocol, Rules, Safeguard};
pub(crate) use view::View;
pub(super) use zave2017::Question;

use super::lookup::{Decision, Purpose};
use super::{Address, Effects, Peer, Report, Token, Turn, rings};
use crate::id::Id;

/// What a node of a living ring keeps besides its table.
pub(crate) struct Upkeep<I> {
    pub(super) predecessor: Option<Peer<I>>,
    /// The finger slot whose turn is next.
    next_slot: u8,
    queries: zave2017::Queries,
    remedies: remedies::Memory<I>,
    pub(super) rings: Option<Box<rings::State<I>>>,
}

/// One operation of a protocol, which a timer or a script sets off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Chore {
    Stabilize,
    /// `Chord2001` alone has this and [`Chore::Update`] apart from stabilizing.
    Reconcile,
    Update,
    CheckPredecessor,
    FixFingers,
    /// All the fingers, whatever the usual pace.
    FillFingers,
    StrongStabilize,
    Sample,
}

pub(crate) enum Message<I> {
    AskView(Token),
    View(Token, View<I>),
    /// The view will follow when the sender's own query is over.
    Pending(Token),
    /// The sender takes the receiver for its successor.
    Notify(Peer<I>),
    /// This node was named by the receiver, and did not reply.
    Evict(Address),
    Chord2003(chord2003::Message<I>),
}

pub(crate) enum Timer<I> {
    Chord2001(chord2001::Wait<I>),
    Chord2003(chord2003::Wait<I>),
    Zave2017(zave2017::Wait<I>),
    Predecessor(Peer<I>),
    SecondSuccessor(Peer<I>),
}

/// What a node's upkeep tells whoever is measuring it.
#[derive(Clone, Copy)]
pub(crate) enum News {
    Joined,
    JoinFailed,
    ListChanged,
    /// A `Zave2017` query is over, and no answer to it will be taken.
    QueryFailed,
    PredecessorChanged,
    /// The node changed its pointers because it took this one for dead.
    Suspected(Address),
    /// The node answered a `Zave2017` query, and so the asker's step has taken effect.
    Answered {
        asker: Address,
        token: Token,
    },
    /// One of the Rings layers has reported.
    Rings,
}

impl<I: Id> Upkeep<I> {
    pub fn new(predecessor: Option<Peer<I>>, remembered: Vec<Peer<I>>) -> Self {
        let remedies = remedies::Memory::new(remembered);
        Self { predecessor, next_slot: 0, queries: Default::default(), remedies, rings: None }
    }
}

impl<'a, I: Id, E: Effects<I>> Turn<'a, I, E> {
    pub(super) fn join(&mut self, bootstrap: Peer<I>) {
        let purpose = match self.upkeep_rules().protocol {
            Protocol::Chord2003 => Purpose::Join,
            Protocol::Chord2001 | Protocol::Zave2017 => Purpose::FindGap,
        };
        self.start_lookup_via(bootstrap, self.me().id(), purpose);
    }

    /// `before` is the node whose `decision` ended a joiner's lookup.
    pub(super) fn on_gap_found(&mut self, before: Address, decision: &Decision<I>) {
        // The ring may still list this id from before a crash.
        let successor = decision.first_owner().filter(|owner| owner.id() != self.me().id());
        match (successor, self.upkeep_rules().protocol) {
            (None, _) => self.announce(News::JoinFailed),
            (Some(_), Protocol::Zave2017) => self.join_zave(before),
            (Some(successor), _) => self.join_2001(successor),
        }
    }

    /// Only `Chord2003` says goodbye. To the others a leave is a failure.
    pub(super) fn leave(&mut self) {
        if self.upkeep_rules().protocol == Protocol::Chord2003 {
            self.leave_2003();
        }
    }

    /// `luck` is a random word.
    pub(super) fn do_chore(&mut self, chore: Chore, luck: u64) {
        use {Chore::*, Protocol::*};
        match (chore, self.upkeep_rules().protocol) {
            (Stabilize, Chord2001) => self.stabilize_2001(),
            (Reconcile, Chord2001) => self.reconcile(),
            (Update, Chord2001) => self.update(),
            (Stabilize | Reconcile | Update, Chord2003) => self.stabilize_2003(Vec::new()),
            (Stabilize | Reconcile | Update, Zave2017) => self.stabilize_zave(luck),
            (CheckPredecessor, Chord2001 | Chord2003) => self.check_predecessor(),
            // It checks its predecessor when another node lays claim to the place.
            (CheckPredecessor, Zave2017) => {}
            (FixFingers, _) => self.fix_fingers(luck),
            (FillFingers, _) => self.fill_fingers(),
            (StrongStabilize, _) => self.stabilize_strongly(),
            (Sample, _) => self.sample(luck),
        }
    }

    pub(super) fn on_upkeep_message(&mut self, from: Address, message: &Message<I>) {
        let protocol = self.upkeep_rules().protocol;
        match *message {
            Message::AskView(token) if protocol == Protocol::Zave2017 => self.on_query(from, token),
            Message::AskView(token) => self.send_view(from, token),
            Message::View(token, ref view) => self.on_view(token, view),
            Message::Pending(token) => self.on_pending(token),
            Message::Notify(notifier) => match protocol {
                Protocol::Chord2001 => self.on_notify_2001(notifier),
                Protocol::Chord2003 => self.on_notify_2003(notifier),
                Protocol::Zave2017 => self.rectify(notifier),
            },
            Message::Evict(silent) => self.evict(silent),
            Message::Chord2003(ref message) => self.on_message_2003(from, message),
        }
    }

    fn on_view(&mut self, token: Token, view: &View<I>) {
        let Some(super::Timer::Upkeep(timer)) = self.effects.cancel_timer(token) else { return };
        match timer {
            Timer::Chord2001(wait) => self.on_view_2001(wait, view),
            Timer::Chord2003(wait) => self.on_view_2003(wait, view),
            Timer::Zave2017(_) => self.on_answer(view),
            Timer::SecondSuccessor(_) => self.on_view_of_second(view),
            Timer::Predecessor(_) => {}
        }
    }

    pub(super) fn on_upkeep_timer(&mut self, timer: Timer<I>) {
        match timer {
            Timer::Chord2001(wait) => self.on_silence_2001(wait),
            Timer::Chord2003(wait) => self.on_silence_2003(wait),
            Timer::Zave2017(wait) => self.on_timer_zave(wait),
            Timer::Predecessor(silent) => self.replace_dead_predecessor(silent, None),
            Timer::SecondSuccessor(silent) => self.on_second_silent(silent),
        }
    }

    fn check_predecessor(&mut self) {
        if let Some(predecessor) = self.upkeep().predecessor {
            self.ping(predecessor, Timer::Predecessor(predecessor));
        }
    }

    fn replace_dead_predecessor(&mut self, dead: Peer<I>, heir: Option<Peer<I>>) {
        if self.upkeep().predecessor == Some(dead) {
            self.take_for_dead(dead);
            self.set_predecessor(heir);
        }
    }

    fn is_closer_predecessor(&mut self, candidate: Peer<I>) -> bool {
        let me = self.me();
        self.upkeep().predecessor.is_none_or(|known| candidate.is_between(known, me))
    }

    fn notify_head(&mut self) {
        if let Some(head) = self.node.table.successor() {
            self.send_upkeep(head.address(), Message::Notify(self.me()));
        }
    }

    fn ask_view(&mut self, asked: Address, timer: Timer<I>) -> Token {
        let token = self.wait(timer);
        self.send_upkeep(asked, Message::AskView(token));
        token
    }

    fn send_view(&mut self, asker: Address, token: Token) {
        self.send_upkeep(asker, Message::View(token, self.node.view()));
    }

    /// Nothing follows from an acknowledgement, but that `timer` does not fire.
    fn ping(&mut self, peer: Peer<I>, timer: Timer<I>) {
        let token = self.wait(timer);
        self.effects.send(peer.address(), super::Message::Ping(token));
    }

    fn wait(&mut self, timer: Timer<I>) -> Token {
        self.effects.set_timer(self.rules.routing.timeout, super::Timer::Upkeep(timer))
    }

    pub(super) fn set_successors(&mut self, list: impl Iterator<Item = Peer<I>> + Clone) {
        if self.node.table.set_successors(list.take(self.upkeep_rules().list_length)) {
            self.announce(News::ListChanged);
        }
    }

    fn set_predecessor(&mut self, predecessor: Option<Peer<I>>) {
        self.upkeep().predecessor = predecessor;
        self.announce(News::PredecessorChanged);
    }

    fn send_upkeep(&mut self, to: Address, message: Message<I>) {
        self.effects.send(to, super::Message::Upkeep(message));
    }

    pub(super) fn announce(&mut self, news: News) {
        self.effects.report(Report::Upkeep(news));
    }

    fn upkeep(&mut self) -> &mut Upkeep<I> {
        self.node.upkeep.as_mut().expect("a frozen ring has no upkeep to set off")
    }

    pub(super) fn upkeep_rules(&self) -> &'a Rules {
        self.rules.upkeep.as_ref().expect("a frozen ring has no upkeep to set off")
    }
}
