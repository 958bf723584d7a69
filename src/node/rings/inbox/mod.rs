//! The relay inbox: mail for a peer that is offline, kept by a chain of r nodes until it returns.

mod chain;
mod fetch;
mod handoff;
mod liveness;
mod neighbours;
mod next;
mod repair;
mod settings;
mod signals;
mod store;
mod view;
mod writer;

pub(crate) use neighbours::Custody;
pub(crate) use settings::{Rules, Safeguard};
pub(crate) use signals::{Command, Message, Refusal, Report, Timer};
pub(crate) use store::{Carrier, Hold};
pub(crate) use view::Post;

use crate::id::{Id, Space};
use crate::node::{Address, Effects, Node, Peer, Turn};
use liveness::Watch;
use neighbours::Contact;
use store::{Entry, Store};
use view::{Trail, View};

pub(crate) struct State<I> {
    custody: Custody,
    /// Those who were told `NotYet`, and are to hear when the gate opens.
    greeters: Vec<Address>,
    /// The predecessor and the successors.
    contacts: Vec<Contact<I>>,
    trail: Trail<I>,
    next: next::Search<I>,
    watches: Vec<Watch<I>>,
    /// What all the above comes to.
    view: View<I>,
    /// The previous holder and the next, if this node holds mail itself.
    neighbours: [Option<Peer<I>>; 2],
    store: Store<I>,
    unacknowledged: Vec<writer::Kept<I>>,
}

/// The key of a peer's inbox, which the peer owns itself while it is online.
pub(crate) fn key_of<I: Id>(recipient: I, space: Space) -> I {
    recipient.plus(space.reach(0))
}

impl<I: Id> State<I> {
    pub fn new(me: Peer<I>, custody: Custody) -> Self {
        let trail = Trail::behind(me, Vec::new());
        Self {
            custody,
            greeters: Vec::new(),
            contacts: Vec::new(),
            next: next::Search::new(),
            watches: Vec::new(),
            view: View::new((me, false), None, &[], &trail, 1),
            trail,
            neighbours: [None; 2],
            store: Store::new(),
            unacknowledged: Vec::new(),
        }
    }

    pub fn custody(&self) -> Custody {
        self.custody
    }

    pub fn holds_mail(&self) -> bool {
        self.custody == Custody::Holds
    }

    pub fn previous_holders(&self) -> &[Post<I>] {
        self.view.behind()
    }

    /// In the chain. On a ring of two holders they are the same node.
    pub fn neighbours(&self) -> impl Iterator<Item = Address> + use<I> {
        let [previous, next] = self.neighbours;
        [previous, next.filter(|_| next != previous)].into_iter().flatten().map(Peer::address)
    }

    pub fn is_neighbour(&self, node: Address) -> bool {
        self.neighbours().any(|neighbour| neighbour == node)
    }

    /// Whether the hold `number` is in this node's store, or its removal.
    pub fn knows(&self, key: I, number: u32) -> bool {
        self.store.knows(key, number)
    }
}

impl<I: Id> Node<I> {
    pub fn inbox(&self) -> Option<&State<I>> {
        self.rings()?.inbox.as_ref()
    }
}

impl<'a, I: Id, E: Effects<I>> Turn<'a, I, E> {
    pub(super) fn on_inbox_message(&mut self, from: Address, message: Message<I>) {
        match message {
            Message::Greet => self.on_greeting(from),
            Message::Declare(custody) => self.on_declaration(from, custody),
            Message::Close => self.on_neighbour_closed(from),
            Message::PreviousHolders { posts, is_urgent } => self.on_trail(from, posts, is_urgent),
            Message::FindHolder { quest, suspects } => self.name_holder(from, quest, &suspects),
            Message::HolderFound { quest, answer } => self.on_holder_named(quest, answer),
            Message::Probe { prober, sent } => self.on_chain_probe(prober, sent),
            Message::Echo { sent } => self.on_echo(from, sent),
            Message::Hold { writer, recipient, hold } => {
                self.on_hold(Peer::new(writer, from), recipient, hold);
            }
            Message::Refuse { number } => self.on_hold_refused(from, number),
            Message::Replicate { leg, is_whole } => self.on_replica(from, leg, is_whole),
            Message::Lack(leg) => self.replicate(from, leg, true),
            Message::Acknowledge { number, rest } if rest.is_empty() => {
                self.on_hold_acknowledged(from, number);
            }
            Message::Acknowledge { number, rest } => self.acknowledge_hold(number, rest),
            Message::Digests { digests, round } => self.on_digests(from, &digests, round),
            Message::Want { keys, round } => self.on_carriers_wanted(from, &keys, round),
            Message::Carriers { carriers, round } => self.on_carriers(from, &carriers, round),
            Message::HandOff(offer, carrier) => self.on_carrier_offered(from, offer, &carrier),
            Message::TakeOver(offer) => self.on_carrier_taken(offer),
            Message::Fetch { recipient, token } => self.on_mail_fetch(from, recipient, token),
            Message::Mail { holds, token } => self.on_mail(from, holds, token),
            Message::Remove { recipient, holds } => self.on_mail_removal(recipient, &holds),
        }
    }

    pub(super) fn on_inbox_command(&mut self, command: Command<I>) {
        match command {
            Command::Start { declarations, previous } => self.start_inbox(declarations, previous),
            Command::OpenGate => self.open_gate(),
            Command::Probe => self.probe_chain(),
            Command::Pass => self.make_pass(),
            Command::Write { recipient, number, bytes } => {
                self.write_hold(recipient, number, bytes)
            }
        }
    }

    fn make_pass(&mut self) {
        self.greet_again();
        self.seek_next_holder();
        self.pass_trail(false);
        self.resend_holds();
        self.collect_mail();
        self.exchange_digests(repair::Round::Periodic);
        if self.inbox_rules().keeps(Safeguard::HandOff) {
            self.hand_off_carriers();
        }
    }

    /// Joins `entries` into the carrier at `key`, and returns whether any was news.
    fn keep_mail(&mut self, key: I, entries: impl IntoIterator<Item = Entry>) -> bool {
        let mut has_changed = false;
        for entry in entries {
            let is_news = self.relay_store().join(key, entry);
            has_changed |= is_news;
            if is_news && !entry.is_removed {
                self.report_inbox(Report::Stored(entry.hold.number));
            }
        }
        if has_changed && key == self.inbox_key(self.me().id()) {
            self.drain_own_inbox();
        }
        has_changed
    }

    fn note_shipped(&mut self, to: Address, holds: impl IntoIterator<Item = Hold>) {
        let add = |(copies, bytes), hold: Hold| (copies + 1, bytes + u64::from(hold.bytes));
        let (copies, bytes) = holds.into_iter().fold((0, 0), add);
        if copies > 0 && to != self.me().address() {
            self.report_inbox(Report::Shipped { copies, bytes });
        }
    }

    /// Every read and every write sees the store as it is by now.
    fn relay_store(&mut self) -> &mut Store<I> {
        let clock = self.clock();
        let store = &mut self.inbox().store;
        store.advance(clock);
        store
    }

    fn inbox_key(&self, recipient: I) -> I {
        key_of(recipient, self.upkeep_rules().space)
    }

    fn send_inbox(&mut self, to: Address, message: Message<I>) {
        self.send_rings(to, super::Message::Inbox(message));
    }

    fn report_inbox(&mut self, report: Report) {
        self.report_rings(super::Report::Inbox(report));
    }

    fn inbox(&mut self) -> &mut State<I> {
        self.rings().inbox.as_mut().expect("every node is equipped before its first step")
    }

    fn inbox_rules(&self) -> &'a Rules {
        self.rings_rules().inbox.as_ref().expect("only a ring with an inbox takes its steps")
    }
}
