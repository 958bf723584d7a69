//! Probing the two chain neighbors: suspicion, clearing and eviction.

use super::{Message, Report, Rules, Safeguard, State};
use crate::base::Time;
use crate::layers::rings_network::Peer;
use crate::layers::rings_network::node::Step;
use crate::protocol::Address;

const TIMELY_ANSWERS_TO_CLEAR: u8 = 2;

pub(super) struct Watch {
    peer: Peer,
    trust: Trust,
    /// When the oldest probe was sent that is newer than every answered one.
    waiting_since: Option<Time>,
    last_probe: Time,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Trust {
    Trusted,
    /// Only the answers to probes from `since` on can clear it.
    Suspect {
        since: Time,
        timely: u8,
    },
    /// It is probed no more, and stays out for as long as a list names it, or until it answers a
    /// greeting.
    Evicted,
}

impl Watch {
    fn new(peer: Peer) -> Self {
        Self { peer, trust: Trust::Trusted, waiting_since: None, last_probe: Time::ZERO }
    }

    /// Judges the silence so far, as the next probe leaves. Returns the trust if it changed.
    fn tick(&mut self, now: Time, rules: &Rules) -> Option<Trust> {
        let silence = now - *self.waiting_since.get_or_insert(now);
        let is_late = silence >= rules.suspect_after && rules.keeps(Safeguard::Suspicion);
        self.last_probe = now;
        self.trust = match &mut self.trust {
            Trust::Evicted => return None,
            _ if silence >= rules.evict_after => Trust::Evicted,
            Trust::Trusted if is_late => Trust::Suspect { since: now, timely: 0 },
            Trust::Suspect { timely, .. } if is_late => {
                *timely = 0;
                return None;
            }
            _ => return None,
        };
        Some(self.trust)
    }

    /// Takes the answer to the probe `sent`. Returns whether that clears a suspect.
    fn on_echo(&mut self, sent: Time, now: Time, rules: &Rules) -> bool {
        let later = (sent < self.last_probe).then_some(sent + rules.probe);
        self.waiting_since = self.waiting_since.zip(later).map(|(since, later)| since.max(later));
        let Trust::Suspect { since, timely } = &mut self.trust else { return false };
        let counts = sent >= *since && now - sent < rules.suspect_after;
        *timely = if counts { *timely + 1 } else { 0 };
        let is_cleared = *timely == TIMELY_ANSWERS_TO_CLEAR;
        if is_cleared {
            self.trust = Trust::Trusted;
        }
        is_cleared
    }
}

impl State {
    /// The suspects and the evicted.
    pub fn distrusted(&self) -> impl Iterator<Item = Peer> {
        let distrusted = self.watches.iter().filter(|watch| watch.trust != Trust::Trusted);
        distrusted.map(|watch| watch.peer)
    }

    pub(super) fn distrusts(&self, peer: Peer) -> bool {
        self.distrusted().any(|distrusted| distrusted == peer)
    }

    pub(super) fn evicted(&self) -> impl Iterator<Item = Peer> {
        let evicted = self.watches.iter().filter(|watch| watch.trust == Trust::Evicted);
        evicted.map(|watch| watch.peer)
    }

    /// Returns whether `node` had been evicted.
    pub(super) fn readmit(&mut self, node: Address) -> bool {
        let is_it =
            |watch: &mut Watch| watch.peer.address() == node && watch.trust == Trust::Evicted;
        self.watches.extract_if(.., is_it).count() > 0
    }

    pub(super) fn watch_neighbors(&mut self) {
        let mut watches = std::mem::take(&mut self.watches);
        watches.retain(|watch| match watch.trust {
            Trust::Trusted => self.neighbors.contains(&Some(watch.peer)),
            Trust::Suspect { .. } => true,
            Trust::Evicted => self.names(watch.peer),
        });
        for neighbor in self.neighbors.into_iter().flatten() {
            if !watches.iter().any(|watch| watch.peer == neighbor) {
                watches.push(Watch::new(neighbor));
            }
        }
        self.watches = watches;
    }

    fn watch_of(&mut self, node: Address) -> Option<&mut Watch> {
        self.watches.iter_mut().find(|watch| watch.peer.address() == node)
    }
}

impl Step<'_> {
    pub(super) fn probe_chain(&mut self) {
        let (prober, now, rules) = (self.me(), self.now, self.inbox_rules());
        let mut has_changed = false;
        for position in 0..self.inbox().watches.len() {
            let watch = &mut self.inbox().watches[position];
            let (verdict, peer, trust) = (watch.tick(now, rules), watch.peer, watch.trust);
            has_changed |= verdict.is_some();
            match verdict {
                Some(Trust::Evicted) => {
                    self.report_inbox(Report::Evicted(peer.address()));
                    self.with_chord(|chord| chord.give_up_on(peer, None));
                }
                Some(_) => self.report_inbox(Report::Suspected(peer.address())),
                None => {}
            }
            if trust != Trust::Evicted {
                self.send_inbox(peer.address(), Message::Probe { prober, sent: now });
            }
        }
        if has_changed {
            self.review_chain(false);
        }
    }

    pub(super) fn on_chain_probe(&mut self, prober: Peer, sent: Time) {
        self.send_inbox(prober.address(), Message::Echo { sent });
        // A gate that opens past the successor list changes no list, and the cache would go stale.
        let me = self.me();
        if self.inbox().next.cached.is_some_and(|next| prober.is_between(me, next)) {
            self.cache_next_holder(prober);
        }
    }

    pub(super) fn on_echo(&mut self, from: Address, sent: Time) {
        let (now, rules) = (self.now, self.inbox_rules());
        if self.inbox().watch_of(from).is_some_and(|watch| watch.on_echo(sent, now, rules)) {
            self.report_inbox(Report::Cleared);
            self.review_chain(true);
        }
    }

    /// A node that leaves gracefully closes its connections.
    pub(crate) fn close_chain(&mut self) {
        self.inbox().neighbors().for_each(|neighbor| self.send_inbox(neighbor, Message::Close));
    }

    pub(super) fn on_neighbor_closed(&mut self, from: Address) {
        if let Some(watch) = self.inbox().watch_of(from) {
            watch.trust = Trust::Evicted;
            self.review_chain(false);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROBE_MS: u64 = 2_500;

    /// When the trust of a peer changes, in milliseconds, if it answers each probe after `delay`.
    fn changes(mut delay: impl FnMut(u64) -> Option<u64>) -> Vec<(u64, Trust)> {
        let ms = Time::from_millis;
        let rules = Rules {
            replicas: 1,
            age_gate: Time::ZERO,
            probe: ms(PROBE_MS),
            suspect_after: ms(7_500),
            evict_after: ms(45_000),
            resend_for: Time::ZERO,
            max_unacknowledged: 0,
            expiry: Time::ZERO,
            without: Vec::new(),
        };
        let mut events = Vec::new();
        for sent in (0..400).map(|nth| nth * PROBE_MS) {
            events.push((sent, None));
            events.extend(delay(sent).map(|delay| (sent + delay, Some(sent))));
        }
        events.sort_unstable();
        let mut watch = Watch::new(Peer::new(crate::base::Wide::ZERO, Address::first(0)));
        let change = |(now, answered): (u64, Option<u64>)| match answered {
            None => watch.tick(ms(now), &rules).map(|trust| (now, trust)),
            Some(sent) => watch.on_echo(ms(sent), ms(now), &rules).then_some((now, Trust::Trusted)),
        };
        events.into_iter().filter_map(change).collect()
    }

    fn suspect(since: u64) -> (u64, Trust) {
        (since, Trust::Suspect { since: Time::from_millis(since), timely: 0 })
    }

    #[test]
    fn silence_brings_suspicion_at_7_5_s_and_eviction_at_45_s() {
        let changes = changes(|sent| (sent < 10_000).then_some(100));
        assert_eq!(changes, [suspect(17_500), (55_000, Trust::Evicted)]);
    }

    #[test]
    fn two_timely_answers_clear_a_suspect() {
        let changes = changes(|sent| (!(10_000..20_000).contains(&sent)).then_some(100));
        assert_eq!(changes, [suspect(17_500), (22_600, Trust::Trusted)]);
    }

    #[test]
    fn slow_or_missing_answers_within_the_limit_change_nothing() {
        assert_eq!(changes(|_| Some(7_400)), []);
        assert_eq!(changes(|sent| (sent % 7_500 == 0).then_some(100)), []);
    }

    #[test]
    fn answers_that_hover_at_the_limit_change_the_chain_at_most_twice_in_12_5_s() {
        for period in 2..8 {
            let is_late = |sent: u64| (sent / PROBE_MS).is_multiple_of(period);
            let changes = changes(|sent| Some(if is_late(sent) { 7_510 } else { 7_490 }));
            assert!(changes.len() > 50 || period == 2, "{period}");
            assert!(changes.windows(3).all(|three| three[2].0 - three[0].0 >= 12_500), "{period}");
        }
    }
}
