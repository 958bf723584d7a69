//! The relay inbox: mail for a peer that is offline, kept by a chain of r nodes until it returns.
//!
//! Where the Rings Network's documentation is silent, these rules are ours:
//!
//! - After a departure, lists are passed on at once, so that later chain members learn of it.
//! - A node whose list is shorter than r trusts the previous chain member about earlier keys.
//! - Only answers to probes sent since a suspicion began can clear it.
//! - A recipient that stores no mail fetches once per pass. Removals spread by repair, so mail can arrive twice.

mod chain;
mod fetch;
mod handoff;
mod liveness;
mod message;
mod neighbors;
mod next;
mod repair;
mod settings;
mod store;
mod view;
mod writer;

pub(crate) use message::{Command, Message, Refusal, Report, Timer};
pub(crate) use neighbors::Custody;
pub(crate) use settings::{Rules, Safeguard};
pub(crate) use store::{Carrier, Hold};
pub(crate) use view::HolderArc;

use crate::base::{Id, Space};
use crate::layers::rings_network::node::{self, Step};
use crate::layers::rings_network::{Key, Peer};
use crate::protocol::Address;
use liveness::Watch;
use neighbors::Contact;
use store::{Entry, Store};
use view::{PreviousHolders, View};

pub(crate) struct State {
    custody: Custody,
    /// Those who were told `NotYet`, and are to hear when the gate opens.
    greeters: Vec<Address>,
    /// The predecessor and the successors.
    contacts: Vec<Contact>,
    previous_holders: PreviousHolders,
    next: next::Search,
    watches: Vec<Watch>,
    /// Derived from the fields above.
    view: View,
    /// The previous holder and the next, if this node holds mail itself.
    neighbors: [Option<Peer>; 2],
    store: Store,
    unacknowledged: Vec<writer::UnacknowledgedHold>,
}

/// The key of a peer's inbox, which the peer owns itself while it is online.
pub(crate) fn key_of(recipient: Key, space: Space) -> Key {
    recipient.plus(space.power_of_two(0))
}

impl State {
    pub fn new(me: Peer, custody: Custody) -> Self {
        let previous_holders = PreviousHolders::behind(me, Vec::new());
        Self {
            custody,
            greeters: Vec::new(),
            contacts: Vec::new(),
            next: next::Search::new(),
            watches: Vec::new(),
            view: View::new((me, false), None, &[], &previous_holders, 1),
            previous_holders,
            neighbors: [None; 2],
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

    pub fn previous_holders(&self) -> &[HolderArc] {
        self.view.behind()
    }

    /// In the chain. On a ring of two holders they are the same node.
    pub fn neighbors(&self) -> impl Iterator<Item = Address> + use<> {
        let [previous, next] = self.neighbors;
        [previous, next.filter(|_| next != previous)].into_iter().flatten().map(Peer::address)
    }

    pub fn is_neighbor(&self, node: Address) -> bool {
        self.neighbors().any(|neighbor| neighbor == node)
    }

    /// Whether the hold `number` is in this node's store, or its removal.
    pub fn knows(&self, key: Key, number: u32) -> bool {
        self.store.knows(key, number)
    }
}

impl<'a> Step<'a> {
    pub(super) fn on_inbox_message(&mut self, from: Address, message: Message) {
        match message {
            Message::Greet => self.on_greeting(from),
            Message::Declare(custody) => self.on_declaration(from, custody),
            Message::Close => self.on_neighbor_closed(from),
            Message::PreviousHolders { arcs, is_urgent } => {
                self.on_previous_holders(from, arcs, is_urgent)
            }
            Message::FindHolder { query, suspects } => self.name_holder(from, query, &suspects),
            Message::HolderFound { query, answer } => self.on_holder_named(query, answer),
            Message::Probe { prober, sent } => self.on_chain_probe(prober, sent),
            Message::Echo { sent } => self.on_echo(from, sent),
            Message::Hold { writer, recipient, hold } => {
                self.on_hold(Peer::new(writer, from), recipient, hold);
            }
            Message::Refuse { number } => self.on_hold_refused(from, number),
            Message::Replicate { chained, is_whole } => self.on_replica(from, chained, is_whole),
            Message::Lack(chained) => self.replicate(from, chained, true),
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

    pub(super) fn on_inbox_command(&mut self, command: Command) {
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
        self.pass_holders_on(false);
        self.resend_holds();
        self.collect_mail();
        self.exchange_digests(repair::Round::Periodic);
        if self.inbox_rules().keeps(Safeguard::HandOff) {
            self.hand_off_carriers();
        }
    }

    /// Joins `entries` into the carrier at `key`, and returns whether any was new.
    fn keep_mail(&mut self, key: Key, entries: impl IntoIterator<Item = Entry>) -> bool {
        let mut has_changed = false;
        for entry in entries {
            let is_new = self.relay_store().join(key, entry);
            has_changed |= is_new;
            if is_new && !entry.is_removed {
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
    fn relay_store(&mut self) -> &mut Store {
        let clock = self.clock();
        let store = &mut self.inbox().store;
        store.advance(clock);
        store
    }

    fn inbox_key(&self, recipient: Key) -> Key {
        key_of(recipient, self.space())
    }

    fn send_inbox(&mut self, to: Address, message: Message) {
        self.send(to, node::OwnMessage::Inbox(Box::new(message)));
    }

    fn report_inbox(&mut self, report: Report) {
        self.report(super::Report::Inbox(report));
    }

    fn inbox(&mut self) -> &mut State {
        self.state().inbox.as_mut().expect("every node has an inbox if the layer is on")
    }

    fn inbox_rules(&self) -> &'a Rules {
        self.protocol.inbox.as_ref().expect("only a ring with an inbox takes its steps")
    }
}
