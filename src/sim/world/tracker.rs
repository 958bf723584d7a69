//! Follows each lookup from its start to the oracle's judgement.

use super::Hosted;
use crate::base::{Id, PlainId, Space, Time};
use crate::protocol::{Address, Cause, Decision, Peer, Token};
use crate::sim::measure::levels::LevelStats;
use crate::sim::measure::{Judged, LookupStats, Timeline};
use crate::sim::slab::Slab;
use crate::sim::trace::{self, Choice, Outcome, Step, Trace};
use crate::sim::{FixedMembers, Oracle};

/// Few lookups take more.
const USUAL_STEPS: usize = 12;

pub(super) struct LookupTracker<P: Hosted> {
    space: Space,
    open: Slab<Open<P::Id>>,
    /// Those of the warm-up too. Only a user's protocol has them counted.
    pub opened: u64,
    pub stats: LookupStats,
    pub timeline: Option<Timeline>,
    pub levels: Option<Box<LevelStats>>,
    /// Whether traces or levels are wanted, both of which need each step.
    is_tracing: bool,
    /// The starting ring, if answers are judged by that and not by the present one.
    original: Option<FixedMembers<P::Id>>,
    /// Lookups that have ended and are yet to be taken. `None` when nobody wants them.
    traces: Option<Vec<Trace>>,
    traces_warmup: bool,
}

struct Open<I> {
    key: I,
    started: Time,
    /// Its place among the measured lookups. One that started in the warm-up has none.
    ordinal: Option<u64>,
    /// Most lookups meet no silence and are not traced.
    details: Option<Box<Details>>,
}

#[derive(Default)]
struct Details {
    /// Only while tracing.
    origin: Option<PlainId>,
    steps: Vec<Step>,
    silent_hops: Vec<PlainId>,
    /// Theirs. One id may be silent at two.
    silent_addresses: Vec<Address>,
    silent_owners: Vec<PlainId>,
}

impl<I: Id, P: Hosted<Id = I>> LookupTracker<P> {
    pub fn new(
        space: Space,
        tracing: bool,
        by_level: bool,
        original: Option<FixedMembers<P::Id>>,
    ) -> Self {
        let (open, stats, traces) = (Slab::new(), LookupStats::new(), tracing.then(Vec::new));
        Self {
            space,
            open,
            opened: 0,
            stats,
            timeline: None,
            levels: by_level.then(Box::default),
            is_tracing: tracing || by_level,
            original,
            traces,
            traces_warmup: false,
        }
    }

    pub fn trace_all(&mut self) {
        self.traces.get_or_insert_default();
        (self.is_tracing, self.traces_warmup) = (true, true);
    }

    pub fn open_count(&self) -> usize {
        self.open.len()
    }

    pub fn open_tickets(&self) -> Vec<Token> {
        self.open.iter().map(|(ticket, _)| ticket).collect()
    }

    pub fn take_traces(&mut self) -> impl Iterator<Item = Trace> {
        self.traces.iter_mut().flat_map(|traces| traces.drain(..))
    }

    /// `origin` is asked for only while tracing.
    #[inline]
    pub fn open(&mut self, origin: impl FnOnce() -> I, key: I, now: Time, measured: bool) -> Token {
        self.opened += 1;
        let ordinal = measured.then(|| self.stats.start());
        let traced = || Details {
            origin: Some(self.space.plain(origin())),
            steps: Vec::with_capacity(USUAL_STEPS),
            ..Details::default()
        };
        let details = self.is_tracing().then(|| Box::new(traced()));
        self.open.insert(Open { key, started: now, ordinal, details })
    }

    pub fn is_tracing(&self) -> bool {
        self.is_tracing
    }

    #[cold]
    pub fn note_step(&mut self, ticket: Token, node: I, hops: u32, decision: &Decision<I>) {
        let space = self.space;
        let plain = |peer: &Peer<I>| space.plain(peer.id());
        let choice = match decision {
            Decision::Forward(next) => Choice::Forward(plain(next)),
            // The origin's pick will take its place.
            Decision::Shortlist(shortlist) => Choice::Forward(plain(&shortlist[0])),
            Decision::Answer(owner) => Choice::Answer(plain(owner)),
            Decision::Offer(owners) => Choice::Offer(owners.iter().map(plain).collect()),
        };
        if let Some(details) = self.details(ticket) {
            details.steps.push(Step { node: space.plain(node), hops, choice });
        }
    }

    /// Ends the path at the node that was reached in this many `hops`: the owner, if that was.
    #[cold]
    pub fn note_conclusion(&mut self, ticket: Token, hops: u32, owner: Option<Peer<I>>) {
        let owner = owner.map(|owner| self.space.plain(owner.id()));
        let Some(Details { origin, steps, .. }) = self.details(ticket) else { return };
        let reached = steps.iter().filter_map(|step| match step.choice {
            Choice::Forward(next) if step.hops + 1 == hops => Some(next),
            _ => None,
        });
        let last = reached.max_by_key(|&node| Some(node) == owner).or(*origin);
        let choice = owner.map_or(Choice::Offer(Vec::new()), Choice::Answer);
        steps.extend(last.map(|node| Step { node, hops, choice }));
    }

    pub fn note_pick(&mut self, ticket: Token, asked: Peer<I>, next: Peer<I>) {
        let [asked, next] = [asked, next].map(|peer| self.space.plain(peer.id()));
        let details = self.open.get_mut(ticket).and_then(|open| open.details.as_mut());
        let step =
            details.and_then(|details| details.steps.iter_mut().rfind(|step| step.node == asked));
        if let Some(step) = step {
            step.choice = Choice::Forward(next);
        }
    }

    pub fn note_silent_hop(&mut self, ticket: Token, peer: Peer<I>) {
        let id = self.space.plain(peer.id());
        if let Some(details) = self
            .details(ticket)
            .filter(|details| !details.silent_addresses.contains(&peer.address()))
        {
            details.silent_hops.push(id);
            details.silent_addresses.push(peer.address());
        }
    }

    pub fn note_silent_owner(&mut self, ticket: Token, peer: Peer<I>) {
        let id = self.space.plain(peer.id());
        if let Some(details) = self.details(ticket) {
            details.silent_owners.push(id);
        }
    }

    /// Has the oracle judge the lookup, as of `now`.
    pub fn close(
        &mut self,
        ticket: Token,
        now: Time,
        hops: u32,
        answer: Result<Peer<I>, Cause>,
        direct: Option<Time>,
        oracle: &Oracle<I>,
    ) {
        let open = self.open.remove(ticket).filter(|it| it.ordinal.is_some() || self.traces_warmup);
        let Some(Open { key, started, ordinal, details }) = open else { return };
        let original_owner = self.original.as_ref().map(|members| P::owner(members, key).id());
        let is_right = |answer: Peer<I>| {
            original_owner.map_or_else(|| P::is_owner(oracle, answer, key), |id| answer.id() == id)
        };
        let outcome = match answer {
            Ok(answer) if is_right(answer) => Outcome::Correct,
            Ok(_) => Outcome::Wrong,
            Err(_) => Outcome::Unknown,
        };
        let silences = details
            .as_ref()
            .map(|details| (details.silent_hops.len(), details.silent_owners.len()));
        let (timeouts, owner_timeouts) = silences.unwrap_or_default();
        let (cause, latency) = (answer.err(), now - started);
        if let Some(ordinal) = ordinal {
            let judged =
                Judged { ordinal, outcome, cause, hops, latency, direct, timeouts, owner_timeouts };
            self.stats.record(&judged);
            if let Some(timeline) = &mut self.timeline {
                timeline.row_at(started).record(&judged);
            }
        }

        if let Some(details) = details.filter(|details| details.origin.is_some()) {
            // An origin that heard nothing back does not know how far its lookup got.
            let is_lost = matches!(cause, Some(Cause::Deadline | Cause::OriginLeft));
            let known_owner = answer.ok().filter(|_| outcome == Outcome::Correct).map(Peer::id);
            let owner =
                known_owner.or(original_owner).unwrap_or_else(|| P::owner(oracle, key).id());
            let answer = answer.map(|answer| self.space.plain(answer.id()));
            let mut path =
                trace::path_through(&details.steps, (!is_lost).then_some(hops), answer.ok());
            path.extend(details.origin.filter(|_| path.is_empty()));
            let trace = Trace {
                space: self.space,
                key: self.space.plain(key),
                started,
                ended: now,
                path,
                steps: details.steps,
                silent_hops: details.silent_hops,
                silent_owners: details.silent_owners,
                answer,
                owner: self.space.plain(owner),
                outcome,
            };
            if let Some(levels) = self.levels.as_mut().filter(|_| ordinal.is_some()) {
                levels.record(&trace);
            }
            if let Some(traces) = &mut self.traces {
                traces.push(trace);
            }
        }
    }

    fn details(&mut self, ticket: Token) -> Option<&mut Details> {
        Some(self.open.get_mut(ticket)?.details.get_or_insert_default())
    }
}
