//! What happens to a message between two machines.

mod settings;

use rand::{Rng, RngExt};

pub(crate) use settings::{Latency, Network, Topology};

use super::random::{Concern, Luck, Stream, stream_of};
use crate::time::Time;

/// The links of one run.
pub(super) struct Links {
    settings: Network,
    rng: Stream,
    /// A link's delay is worked out from this and its two ends, so nothing is stored per pair.
    topology_seed: u64,
}

impl Links {
    pub fn new(settings: &Network, luck: Luck) -> Self {
        Self {
            settings: settings.clone(),
            rng: luck.stream(Concern::Network),
            topology_seed: luck.stream(Concern::Links).next_u64(),
        }
    }

    /// How long a message takes, unless it is lost. `ends` gives the sending and the receiving
    /// machine, which cost a memory access to find.
    #[inline]
    pub fn transit(&mut self, ends: impl FnOnce() -> (u32, u32)) -> Option<Time> {
        let loss = self.settings.loss.0;
        if loss > 0.0 && self.rng.random_bool(loss) {
            return None;
        }
        Some(self.delay(ends))
    }

    #[inline]
    fn delay(&mut self, ends: impl FnOnce() -> (u32, u32)) -> Time {
        match &self.settings.latency {
            Latency::PerMessage(distribution) => distribution.sample(&mut self.rng),
            Latency::PerPair(Topology::PerLink(distribution)) => {
                let (from, to) = ends();
                let pair = u64::from(from.min(to)) << 32 | u64::from(from.max(to));
                distribution.sample(&mut stream_of([self.topology_seed ^ pair]))
            }
        }
    }
}

impl Network {
    /// Round trips between random pairs of `machines`, for estimates and warnings.
    pub fn sample_round_trips(&self, machines: usize) -> Vec<Time> {
        const SAMPLES: usize = 20_000;
        let luck = Luck { seed: 0, repeat: 0 };
        let (mut links, mut rng) = (Links::new(self, luck), luck.stream(Concern::Workload));
        let mut machine = || super::random::index(&mut rng, machines) as u32;
        let round_trip = |_| {
            let (from, to) = (machine(), machine());
            links.delay(|| (from, to)) + links.delay(|| (to, from))
        };
        (0..SAMPLES).map(round_trip).collect()
    }
}
