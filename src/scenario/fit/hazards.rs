//! What one point of a scenario asks of its settings.

use crate::base::Count;
use crate::overlays::chord::node::lookup::Style;
use crate::overlays::chord::node::maintenance::Protocol;
use crate::scenario::document::Document;
use crate::sim::start::Layout;
use crate::sim::{Action, NEGLIGIBLE, RoundTrips};

const MOST_RETRIES: u64 = 20;

/// A point whose ring and network are valid.
pub(super) struct Hazards<'a> {
    pub settings: &'a mut Document,
    pub round_trips: &'a RoundTrips,
}

impl Hazards<'_> {
    /// Why a node may fail to reply, if one may.
    pub fn cause_of_silence(&self) -> Option<&'static str> {
        let Document { faults, network, script, search, .. } = &*self.settings;
        let silences = |action: &Action| {
            use Action::{Crash, Leave, Partition, Suspend};
            matches!(action, Crash { .. } | Leave { .. } | Suspend { .. } | Partition { .. })
        };
        let causes = [
            (self.settings.churn_process().is_some(), "nodes come and go"),
            (faults.crashed.0 > 0.0 || !faults.crashed_ids.is_empty(), "nodes have crashed"),
            (faults.dead_fingers.0 > 0.0, "fingers are dead"),
            (!faults.unreachable_ids.is_empty(), "nodes are unreachable"),
            (script.iter().any(|step| silences(&step.action)), "the script silences nodes"),
            (search.is_some(), "a search makes nodes fail"),
            (network.loss.0 > 0.0, "messages are lost"),
            (network.obstacle().is_some(), "some machines cannot talk"),
            (self.late() > 0.0, "some replies outlast the timeout"),
        ];
        causes.into_iter().find(|(applies, _)| *applies).map(|(_, cause)| cause)
    }

    /// Whether most hops of a recursive lookup would be taken for silent. Rerouting would then only
    /// copy the lookup at each.
    pub fn would_multiply_lookups(&self) -> bool {
        self.settings.chord_in_force().routing.style == Style::Recursive && self.late() > 0.5
    }

    /// The chance that a request to a live node gets no reply in time.
    pub fn unanswered(&self) -> f64 {
        let arrives = 1.0 - self.settings.network.loss.0;
        1.0 - arrives * arrives * (1.0 - self.late())
    }

    /// The fewest that make it negligible for all the tries to go unanswered.
    pub fn retries(&self) -> Count {
        let all_fail = |retries: u64| libm::pow(self.unanswered(), (retries + 1) as f64);
        // The product of two chances is not exact.
        let is_enough = |&retries: &u64| all_fail(retries) <= NEGLIGIBLE * (1.0 + 1e-9);
        // Where no number is enough, each restart would use them all.
        let restarts = self.settings.routing.restart_after.is_some();
        let most = if restarts && !is_enough(&MOST_RETRIES) { 3 } else { MOST_RETRIES };
        Count((self.has_short_pause().into()..most).find(is_enough).unwrap_or(most))
    }

    /// Whether a reply can be late for its first try, and in time for a second.
    pub fn has_short_pause(&self) -> bool {
        let timeout = *self.settings.routing.timeout;
        let is_short =
            |it: &Action| matches!(*it, Action::Suspend { lasting, .. } if lasting <= timeout);
        self.settings.script.iter().any(|step| is_short(&step.action))
    }

    /// The most nodes that the ring is likely to have.
    pub fn largest_ring(&self) -> u64 {
        let engine = self.settings.simulation().setup;
        let ids = &engine.ids;
        let traced = engine.churn_trace().map_or(0, |trace| trace.growth());
        let searched = engine.search.map_or(0, |search| search.joiners.len());
        let machines = [traced, searched, engine.scripted_joiners()];
        let machines = machines.into_iter().fold(ids.machines(), usize::saturating_add);
        machines.saturating_mul(ids.ids_per_machine()) as u64
    }

    /// Under `Zave2017`, r + 1 nodes must stay principal, and a list of half the ring leaves them room.
    pub fn longest_list(&self) -> Option<u64> {
        let is_zave = self.settings.chord_in_force().maintenance?.protocol == Protocol::Zave2017;
        is_zave.then(|| self.half_the_ring())
    }

    pub fn half_the_ring(&self) -> u64 {
        self.settings.ring.ids().size() as u64 / 2
    }

    /// The list that other settings count on, and which of them does.
    pub fn shortest_list(&self) -> (u64, &'static str) {
        let Document { ring, routing, maintenance, store, repeats, .. } = &*self.settings;
        let replicas = store
            .as_ref()
            .map(|it| it.successors_needed(&self.settings.simulation().setup, repeats.0));
        let candidates = maintenance.as_ref().map(|_| ring.nearest_among.0.saturating_sub(1));
        let given = ring.overrides.iter().filter_map(|(_, it)| it.successors.as_ref());
        let followers = routing.proximity.then(|| log2_ceil(self.largest_ring()).into());
        let needs = [
            (followers, "`routing.proximity` to have a choice"),
            (given.map(|list| list.len() as u64).max(), "`ring.overrides`"),
            (candidates, "`ring.nearest_among`"),
            (replicas, "the store's replicas"),
        ];
        needs
            .into_iter()
            .map(|(need, what)| (need.unwrap_or(0).max(1), what))
            .max()
            .unwrap_or_default()
    }

    /// The requests of a lookup that is among the longest.
    pub fn most_requests(&self) -> u32 {
        let ring = &self.settings.ring;
        let is_worst_case = ring.layout == Layout::WorstCase;
        2 + if is_worst_case { ring.bits.0 as u32 } else { 2 * log2_ceil(self.largest_ring()) }
    }

    fn late(&self) -> f64 {
        let (chord, has_others) = (self.settings.chord_in_force(), self.largest_ring() > 1);
        let waits = chord.waits_for_replies() || self.settings.store.is_some();
        if waits && has_others { self.round_trips.late(*chord.routing.timeout) } else { 0.0 }
    }
}

pub(super) fn log2_ceil(count: u64) -> u32 {
    u64::BITS - count.saturating_sub(1).leading_zeros()
}
