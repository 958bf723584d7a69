//! Chain repair: neighbors compare digests, and ask for the carriers that differ.

use super::view::Standing;
use super::{Carrier, Message, Report, Safeguard};
use crate::layers::rings_network::Key;
use crate::layers::rings_network::node::Step;
use crate::protocol::Address;

/// What started an exchange of digests.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Round {
    Periodic,
    /// A loss. Its two sides notice it at different times, and the first is turned away, so the
    /// second asks for digests in return.
    Urgent,
    Return,
}

impl Step<'_> {
    pub(super) fn exchange_digests(&mut self, round: Round) {
        self.inbox().neighbors().for_each(|neighbor| self.send_digests(neighbor, round));
    }

    pub(super) fn on_digests(&mut self, from: Address, digests: &[(Key, u64)], round: Round) {
        let mut keys = Vec::new();
        for &(key, digest) in digests {
            let is_same = self.relay_store().get(key).is_some_and(|own| own.digest() == digest);
            if !is_same && self.inbox().admits(from, key) {
                keys.push(key);
            }
        }
        if !keys.is_empty() {
            self.send_inbox(from, Message::Want { keys, round });
        }
        if round == Round::Urgent && self.inbox().is_neighbor(from) {
            self.send_digests(from, Round::Return);
        }
    }

    pub(super) fn on_carriers_wanted(&mut self, from: Address, keys: &[Key], round: Round) {
        let store = self.relay_store();
        let carriers: Vec<_> =
            keys.iter().filter_map(|&key| Some((key, store.get(key)?.clone()))).collect();
        self.note_shipped(from, carriers.iter().flat_map(|(_, carrier)| carrier.holds()));
        self.send_inbox(from, Message::Carriers { carriers, round });
    }

    pub(super) fn on_carriers(&mut self, from: Address, carriers: &[(Key, Carrier)], round: Round) {
        let mut has_changed = false;
        for (key, carrier) in carriers {
            if self.inbox().admits(from, *key) {
                has_changed |= self.keep_mail(*key, carrier.entries());
            }
        }
        // After a loss, what has come goes on along the chain without waiting for a pass.
        if has_changed && round != Round::Periodic {
            let neighbors = self.inbox().neighbors();
            neighbors.filter(|&to| to != from).for_each(|to| self.send_digests(to, Round::Return));
        }
    }

    /// Sends the digests of the carriers whose chains include `neighbor`.
    fn send_digests(&mut self, neighbor: Address, round: Round) {
        let rules = self.inbox_rules();
        // Drops what has expired.
        self.relay_store();
        let inbox = &*self.inbox();
        let [is_previous, is_next] =
            inbox.neighbors.map(|side| side.is_some_and(|peer| peer.address() == neighbor));
        let is_shared = |key: Key| match inbox.view.standing(key) {
            Standing::Member { rank } => {
                is_previous && rank > 0 || is_next && rank + 1 < inbox.view.chain_length()
            }
            Standing::Unplaced => is_previous,
            Standing::Outside => false,
        };
        let shared = inbox.store.iter().filter(|&(key, _)| is_shared(key));
        let digests: Vec<_> = shared.map(|(key, carrier)| (key, carrier.digest())).collect();
        if digests.is_empty() && round == Round::Urgent && rules.replicas > 1 {
            self.send_inbox(neighbor, Message::Digests { digests: Vec::new(), round });
        }
        for set in digests.chunks(if rules.keeps(Safeguard::DigestSets) { usize::MAX } else { 1 }) {
            self.send_inbox(neighbor, Message::Digests { digests: set.to_vec(), round });
            if round == Round::Periodic {
                self.report_inbox(Report::SentDigests);
            }
        }
    }
}
