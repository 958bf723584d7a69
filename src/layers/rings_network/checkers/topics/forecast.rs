//! About how much memory topics take.

use super::Topics;
use super::settings::Rates;
use crate::layers::rings_network::Setup;

const BYTES_PER_NODE: f64 = 600.0;
/// The first block of each map of a copy, and of what the monitors keep of it.
const BYTES_PER_COPY: f64 = 2_000.0;
/// An element or a tombstone, in maps that are two-thirds full, and the monitors' note of it.
const BYTES_PER_ENTRY: f64 = 80.0;

impl Topics {
    pub fn memory(&self, setup: &Setup<'_>) -> f64 {
        let nodes = setup.ids.size() as f64;
        let Some(workload) = &self.workload else { return nodes * BYTES_PER_NODE };
        let Rates { writes, extends, reads, .. } = workload.per_second;
        let (topics, registries) = (workload.topics.0 as f64, workload.registries.0 as f64);
        let kept_s = self.horizon.secs().min(setup.expected_secs());
        // The replicas, the ideal copy, and the caches of the clients that have come by.
        let visits = (writes.0 + extends.0 + reads.0) * kept_s / (topics + registries);
        let copies =
            self.replicas.0 as f64 + 1.0 + visits.min(workload.clients.0 as f64).min(nodes);
        let copy = |entries: f64| {
            BYTES_PER_COPY + BYTES_PER_ENTRY * entries.min(self.max_elements.0 as f64)
        };
        let written = (writes.0 + extends.0 * workload.extend_values.0 as f64) * kept_s;
        let of_topics = topics.min(written) * copies * copy(written / topics.max(1.0));
        let registrants = nodes * workload.registrants.0;
        let leases = 1.0 + kept_s / workload.lease.max(workload.heartbeat).secs();
        let of_registry = copies * copy(registrants * leases) + registrants * copy(leases);
        nodes * BYTES_PER_NODE + of_topics + registries * of_registry
    }
}
