//! Probing the two chain neighbours: suspicion, clearing and eviction.

use super::{Message, Report, Rules, Safeguard, State};
use crate::id::Id;
use crate::node::{Address, Effects, Peer, Turn};
use crate::time::Time;

const TIMELY_ANSWERS_TO_CLEAR: u8 = 2;

pub(super) struct Watch<I> {
    peer: Peer<I>,
    opinion: Opinion,
    /// When the first probe left that is later than every one answered.
    waiting_since: Option<Time>,
    last_probe: Time,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Opinion {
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

impl<I: Id> Watch<I> {
    fn new(peer: Peer<I>) -> Self {
        Self { peer, opinion: Opinion::Trusted, waiting_since: None, last_probe: Time::ZERO }
    }

    /// Judges the silence so far, as the next probe leaves. Returns a changed opinion.
    fn tick(&mut self, now: Time, rules: &Rules) -> Option<Opinion> {
        let silence = now - *self.waiting_since.get_or_insert(now);
        let is_late = silence >= rules.suspect_after && rules.keeps(Safeguard::Suspicion);
        self.last_probe = now;
        self.opinion = match &mut self.opinion {
            Opinion::Evicted => return None,
            _ if silence >= rules.evict_after => Opinion::Evicted,
            Opinion::Trusted if is_late => Opinion::Suspect { since: now, timely: 0 },
            Opinion::Suspect { timely, .. } if is_late => {
                *timely = 0;
                return None;
            }
            _ => return None,
        };
        Some(self.opinion)
    }

    /// Takes the answer to the probe `sent`. Returns whether that clears a suspect.
    fn hear(&mut self, sent: Time, now: Time, rules: &Rules) -> bool {
        let later = (sent < self.last_probe).then_some(sent + rules.probe);
        self.waiting_since = self.waiting_since.zip(later).map(|(since, later)| since.max(later));
        let Opinion::Suspect { since, timely } = &mut self.opinion else { return false };
        let counts = sent >= *since && now - sent < rules.suspect_after;
        *timely = if counts { *timely + 1 } else { 0 };
        let is_cleared = *timely == TIMELY_ANSWERS_TO_CLEAR;
        if is_cleared {
            self.opinion = Opinion::Trusted;
        }
        is_cleared
    }
}

impl<I: Id> State<I> {
    /// The suspects and the evicted.
    pub fn shunned(&self) -> impl Iterator<Item = Peer<I>> {
        let shunned = self.watches.iter().filter(|watch| watch.opinion != Opinion::Trusted);
        shunned.map(|watch| watch.peer)
    }

    pub(super) fn shuns(&self, peer: Peer<I>) -> bool {
        self.shunned().any(|shunned| shunned == peer)
    }

    pub(super) fn evicted(&self) -> impl Iterator<Item = Peer<I>> {
        let evicted = self.watches.iter().filter(|watch| watch.opinion == Opinion::Evicted);
        evicted.map(|watch| watch.peer)
    }

    /// Returns whether `node` had been evicted.
    pub(super) fn readmit(&mut self, node: Address) -> bool {
        let is_it = |watch: &mut Watch<I>| {
            watch.peer.address() == node && watch.opinion == Opinion::Evicted
        };
        self.watches.extract_if(.., is_it).count() > 0
    }

    pub(super) fn watch_neighbours(&mut self) {
        let mut watches = std::mem::take(&mut self.watches);
        watches.retain(|watch| match watch.opinion {
            Opinion::Trusted => self.neighbours.contains(&Some(watch.peer)),
            Opinion::Suspect { .. } => true,
            Opinion::Evicted => self.names(watch.peer),
        });
        for neighbour in self.neighbours.into_iter().flatten() {
            if !watches.iter().any(|watch| watch.peer == neighbour) {
                watches.push(Watch::new(neighbour));
            }
        }
        self.watches = watches;
    }

    fn watch_of(&mut self, node: Address) -> Option<&mut Watch<I>> {
        self.watches.iter_mut().find(|watch| watch.peer.address() == node)
    }
}

impl<I: Id, E: Effects<I>> Turn<'_, I, E> {
    pub(super) fn probe_chain(&mut self) {
        let (prober, now, rules) = (self.me(), self.now, self.inbox_rules());
        let mut has_changed = false;
        for position in 0..self.inbox().watches.len() {
            let watch = &mut self.inbox().watches[position];
            let (verdict, peer, opinion) = (watch.tick(now, rules), watch.peer, watch.opinion);
            has_changed |= verdict.is_some();
            match verdict {
                Some(Opinion::Evicted) => {
                    self.report_inbox(Report::Evicted(peer.address()));
                    self.give_up_on(peer, None);
                }
                Some(_) => self.report_inbox(Report::Suspected(peer.address())),
                None => {}
            }
            if opinion != Opinion::Evicted {
                self.send_inbox(peer.address(), Message::Probe { prober, sent: now });
            }
        }
        if has_changed {
            self.review_chain(false);
        }
    }

    pub(super) fn on_chain_probe(&mut self, prober: Peer<I>, sent: Time) {
        self.send_inbox(prober.address(), Message::Echo { sent });
        // A gate that opens past the successor list changes no list, and the cache would go stale.
        let me = self.me();
        if self.inbox().next.cached.is_some_and(|next| prober.is_between(me, next)) {
            self.cache_next_holder(prober);
        }
    }

    pub(super) fn on_echo(&mut self, from: Address, sent: Time) {
        let (now, rules) = (self.now, self.inbox_rules());
        if self.inbox().watch_of(from).is_some_and(|watch| watch.hear(sent, now, rules)) {
            self.report_inbox(Report::Cleared);
            self.review_chain(true);
        }
    }

    /// A node that leaves gracefully closes its connections.
    pub(in crate::node::rings) fn close_chain(&mut self) {
        self.inbox().neighbours().for_each(|neighbour| self.send_inbox(neighbour, Message::Close));
    }

    pub(super) fn on_neighbour_closed(&mut self, from: Address) {
        if let Some(watch) = self.inbox().watch_of(from) {
            watch.opinion = Opinion::Evicted;
            self.review_chain(false);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROBE_MS: u64 = 2_500;

    /// When the opinion of a peer changes, in milliseconds, if it answers each probe after `delay`.
    fn changes(mut delay: impl FnMut(u64) -> Option<u64>) -> Vec<(u64, Opinion)> {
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
        let mut watch = Watch::new(Peer::new(0u64, Address::first(0)));
        let change = |(now, answered): (u64, Option<u64>)| match answered {
            None => watch.tick(ms(now), &rules).map(|opinion| (now, opinion)),
            Some(sent) => watch.hear(ms(sent), ms(now), &rules).then_some((now, Opinion::Trusted)),
        };
        events.into_iter().filter_map(change).collect()
    }

    fn suspect(since: u64) -> (u64, Opinion) {
        (since, Opinion::Suspect { since: Time::from_millis(since), timely: 0 })
    }

    #[test]
    fn silence_brings_suspicion_at_7_5_s_and_eviction_at_45_s() {
        let changes = changes(|sent| (sent < 10_000).then_some(100));
        assert_eq!(changes, [suspect(17_500), (55_000, Opinion::Evicted)]);
    }

    #[test]
    fn two_timely_answers_clear_a_suspect() {
        let changes = changes(|sent| (!(10_000..20_000).contains(&sent)).then_some(100));
        assert_eq!(changes, [suspect(17_500), (22_600, Opinion::Trusted)]);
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
