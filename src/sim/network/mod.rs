//! What happens to a message between two machines.

mod coordinates;
mod euclidean;
mod latency;
mod machines;
mod matrix;
mod measured;
mod obstacles;
mod overload;
mod rate;
mod round_trips;
mod settings;
mod topology;
mod transit_stub;

use rand::RngExt;

pub(crate) use latency::Latency;
pub(crate) use machines::{Arrival, Machines};
pub(crate) use round_trips::{NEGLIGIBLE, RoundTrips};
pub(crate) use settings::Network;

use super::Distribution;
use super::random::{Generator, RunSeed, Stream};
use crate::base::Time;
use crate::protocol::Size;
use obstacles::Obstacles;
use topology::PairDelays;

/// The links of one run.
pub(crate) struct Links {
    loss: f64,
    common_delay: Option<Time>,
    certain_delay: Option<Time>,
    delays: Delays,
    obstacles: Option<Box<Obstacles>>,
    header_bytes: u64,
    id_bytes: u64,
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
        let common_delay = match delays {
            Delays::PerMessage(Distribution::Constant(it)) => {
                // Most messages find their uplink idle, and name a key and a node.
                let bytes = settings.header_bytes.0 + 2 * settings.id_bytes.0;
                Some(
                    it + settings
                        .uplink
                        .map_or(Time::ZERO, |rate| machines::sending_time(bytes, rate)),
                )
            }
            _ => None,
        };
        let loses_none = settings.loss.0 == 0.0 && settings.obstacle().is_none();
        Self {
            loss: settings.loss.0,
            common_delay,
            certain_delay: common_delay.filter(|_| loses_none && settings.uplink.is_none()),
            delays,
            obstacles: Obstacles::new(settings, machines, seed),
            header_bytes: settings.header_bytes.0,
            id_bytes: settings.id_bytes.0,
            rng: seed.generator(Stream::NETWORK),
        }
    }

    #[inline]
    pub fn bytes_of(&self, size: Size) -> u64 {
        self.header_bytes + self.id_bytes * size.ids + size.payload
    }

    /// The delay of every message, if they all have one and none is lost.
    #[inline]
    pub fn certain_delay(&self) -> Option<Time> {
        self.certain_delay
    }

    /// How long a message takes, unless it is lost. `ends` gives the sending and the receiving
    /// machine, which cost a memory access to find.
    #[inline]
    pub fn transit(&mut self, now: Time, ends: impl Fn() -> (u32, u32)) -> Option<Time> {
        let is_lost = self.loss > 0.0 && self.rng.random_bool(self.loss);
        let delay = (!is_lost).then(|| self.delay(&ends));
        let Some(obstacles) = &mut self.obstacles else { return delay };
        let (from, to) = ends();
        obstacles.on_sent(from, to, now);
        delay.filter(|&delay| obstacles.lets_through(from, to, now + delay))
    }

    /// The delay of most messages, if there is one.
    pub fn common_delay(&self) -> Option<Time> {
        self.common_delay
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
