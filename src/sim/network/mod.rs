//! What happens to a message between two machines.

mod coordinates;
mod euclidean;
mod latency;
mod matrix;
mod measured;
mod settings;
mod topology;
mod transit_stub;

use rand::RngExt;

pub(crate) use latency::Latency;
pub(crate) use settings::Network;

use super::Distribution;
use super::random::{self, Generator, RunSeed, Stream};
use crate::time::Time;
use topology::PairDelays;

/// The links of one run.
pub(super) struct Links {
    loss: f64,
    certain_delay: Option<Time>,
    delays: Delays,
    rng: Generator,
}

enum Delays {
    PerMessage(Distribution),
    PerPair(Box<PairDelays>),
}

impl Links {
    /// For a ring that starts with this many `machines`.
    pub fn new(settings: &Network, machines: usize, seed: RunSeed) -> Self {
        let delays = match &settings.latency {
            Latency::PerMessage(distribution) => Delays::PerMessage(*distribution),
            Latency::PerPair(topology) => Delays::PerPair(
                PairDelays::new(topology, machines, seed.generator(Stream::LINKS)).into(),
            ),
        };
        let (loss, rng) = (settings.loss.0, seed.generator(Stream::NETWORK));
        let links = Self { loss, certain_delay: None, delays, rng };
        Self { certain_delay: links.common_delay().filter(|_| loss == 0.0), ..links }
    }

    /// The delay of every message, if they all have one and none is lost.
    #[inline]
    pub fn certain_delay(&self) -> Option<Time> {
        self.certain_delay
    }

    /// How long a message takes, unless it is lost. `ends` gives the sending and the receiving
    /// machine, which cost a memory access to find.
    #[inline]
    pub fn transit(&mut self, ends: impl FnOnce() -> (u32, u32)) -> Option<Time> {
        if self.loss > 0.0 && self.rng.random_bool(self.loss) {
            return None;
        }
        Some(self.delay(ends))
    }

    /// The delay of every message, if they all have one.
    pub fn common_delay(&self) -> Option<Time> {
        match self.delays {
            Delays::PerMessage(Distribution::Constant(delay)) => Some(delay),
            _ => None,
        }
    }

    /// There and back between two machines, where that is the same every time.
    #[inline]
    pub fn round_trip(&self, ends: impl FnOnce() -> (u32, u32)) -> Option<Time> {
        let Delays::PerPair(topology) = &self.delays else { return None };
        let (from, to) = ends();
        Some(topology.round_trip(from, to))
    }

    #[inline]
    fn delay(&mut self, ends: impl FnOnce() -> (u32, u32)) -> Time {
        match &self.delays {
            Delays::PerMessage(distribution) => distribution.sample(&mut self.rng),
            Delays::PerPair(topology) => {
                let (from, to) = ends();
                topology.delay(from, to)
            }
        }
    }
}

impl Network {
    /// Round trips between random pairs of `machines`, for estimates and warnings.
    pub fn sample_round_trips(&self, machines: usize) -> Vec<Time> {
        const SAMPLES: usize = 20_000;
        let (seed, machines) = (RunSeed { seed: 0, repeat: 0 }, machines.min(SAMPLES));
        let (mut links, mut rng) =
            (Links::new(self, machines, seed), seed.generator(Stream::WORKLOAD));
        let mut machine = || random::index(&mut rng, machines) as u32;
        let round_trip = |_| {
            let (from, to) = (machine(), machine());
            links.delay(|| (from, to)) + links.delay(|| (to, from))
        };
        (0..SAMPLES).map(round_trip).collect()
    }
}
