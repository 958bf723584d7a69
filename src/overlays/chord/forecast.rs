//! What can be said of a run before it starts: its memory, and settings that will mislead.

use super::node::Node;
use super::node::lookup::Style;
use super::node::maintenance::Protocol;
use super::{Settings, Setup};
use crate::base::with_id_type;
use crate::overlays::Forecast;
use crate::protocol::Peer;
use crate::sim::RoundTrips;

/// The allocator's share of each table, and the oracle's and the workload's of each node.
const OVERHEAD_PER_NODE: usize = 24;
const PEERS_PER_NODE_OUTSIDE_ITS_TABLE: f64 = 3.0;
/// An open lookup holds an event, a timer and an entry in the tracker, in lists that grow by doubling.
const PEERS_PER_OPEN_LOOKUP: usize = 32;
/// A living node's maintenance, its timers and messages, and the monitors' records of it.
const PEERS_PER_LIVING_NODE: f64 = 70.0;
const BYTES_PER_MACHINE_AWAY: f64 = 150.0;
const BYTES_PER_RUN: f64 = 2e6;

impl Settings {
    /// Whether any node ever waits for a reply, which the hops of a plain recursive lookup do not.
    pub fn waits_for_replies(&self) -> bool {
        self.routing.style == Style::Iterative
            || self.routing.acknowledges_legs()
            || self.maintenance.is_some()
    }
}

impl Setup<'_> {
    pub fn forecast(&self, round_trips: &RoundTrips) -> Forecast {
        let late = self.late_replies(round_trips).filter(|_| self.settings.waits_for_replies());
        let warnings = [late, self.unrepeated_loss(), self.lone_successor()];
        Forecast {
            memory: self.memory(round_trips),
            warnings: warnings.into_iter().flatten().collect(),
        }
    }

    fn memory(&self, round_trips: &RoundTrips) -> u64 {
        let (node, peer) =
            with_id_type!(self.ids.space(), I => (size_of::<Node<I>>(), size_of::<Peer<I>>()));
        let joiners = self.scripted_joiners() + self.churn_trace().map_or(0, |trace| trace.peak());
        let nodes = (self.ids.size() + joiners * self.ids.ids_per_machine()) as f64;
        let fingers = libm::log2(nodes) + 1.0;
        let list = nodes.min(self.ring.list_length() as f64);
        // The nearest fingers' followers overlap.
        let runs = fingers - libm::log2(list);
        // A table holds the fingers of a plain starting ring within itself.
        let base = self.ring.base.0 as f64;
        let in_this_base = nodes.min((base - 1.0) * fingers / libm::log2(base));
        let known = match (self.routing.proximity, self.maintenance) {
            (true, _) => nodes.min(runs * list),
            (_, Some(_)) => in_this_base,
            _ if base > 2.0 => in_this_base,
            _ => 0.0,
        };
        let peers = known + list + PEERS_PER_NODE_OUTSIDE_ITS_TABLE;
        let ring = nodes * ((node + OVERHEAD_PER_NODE) as f64 + peers * peer as f64);

        let lifetime = (round_trips.mean_secs * fingers / 2.0).min(self.routing.deadline.secs());
        let open = (self.lookups.per_second.0 * lifetime).min(self.expected_lookups());
        let living = if self.is_living() { self.living_memory(nodes, peer as f64) } else { 0.0 };
        (BYTES_PER_RUN + ring + living + open * (PEERS_PER_OPEN_LOOKUP * peer) as f64) as u64
    }

    fn living_memory(&self, nodes: f64, peer: f64) -> f64 {
        let away = self.churn.map_or(0.0, |churn| churn.machines_away(self.ids.machines()));
        (nodes * PEERS_PER_LIVING_NODE + self.keys.count.0 as f64) * peer
            + away * BYTES_PER_MACHINE_AWAY
    }

    fn lone_successor(&self) -> Option<String> {
        let is_zave = self.maintenance?.protocol == Protocol::Zave2017;
        let has_departures =
            self.churn?.joins_per_second(self.ids.machines()) > 0.0 || self.churn_trace().is_some();
        let has_room_for_more = self.ids.size() >= 4;
        (is_zave && has_departures && self.ring.list_length() == 1 && has_room_for_more).then(
            || {
                "with lists of one, the first departure breaks a `Zave2017` ring for good; \
             raise `ring.successors`, or leave it out"
                    .to_owned()
            },
        )
    }

    fn unrepeated_loss(&self) -> Option<String> {
        let (loss, has_list) = (self.network.loss.0, self.ring.list_length() > 1);
        let passes_over = self.maintenance.is_some() || self.routing.reroutes() && has_list;
        (passes_over && loss > 0.0 && self.routing.retries() == 0 && self.ids.size() > 1).then(
            || {
                format!(
                    "about {:.2}% of round trips are lost, and one is enough for a live node to be \
                 taken for dead, which gives wrong answers; raise `routing.retries`, or leave it out",
                    100.0 * loss * (2.0 - loss)
                )
            },
        )
    }
}
