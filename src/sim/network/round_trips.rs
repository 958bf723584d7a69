//! How long a network's round trips are, and so how long a node must wait.

use super::measured::Hosts;
use super::settings::Topology;
use super::topology::PairDelays;
use super::{Latency, Links, Network};
use crate::base::Time;
use crate::protocol::Size;
use crate::sim::Distribution;
use crate::sim::random::{self, RunSeed, Stream};

/// A chance that is too small to matter.
pub(crate) const NEGLIGIBLE: f64 = 1e-6;
/// A timeout may leave this share of the round trips to a retry, which then makes it negligible.
const LEFT_TO_A_RETRY: f64 = 1e-3;
const SAMPLES: usize = 20_000;
const SEED: RunSeed = RunSeed { seed: 0, repeat: 0 };
/// A message is allowed the time to send this many ids: a bucket, or the list of a large ring.
const IDS_IN_A_MESSAGE: u64 = 48;
/// Of the usual timeout. That makes it some days.
const MOST_DOUBLINGS: u32 = 20;

pub(crate) struct RoundTrips {
    /// Of a sample between random pairs of machines: some lengths, each with its rank from the longest.
    ranked: Vec<(usize, Time)>,
    pub mean_secs: f64,
    /// One way, where that is drawn.
    delay: Option<Distribution>,
    longest: Time,
    /// Whether a pair's is the same every time, so that a retry would be as late.
    are_fixed: bool,
    /// The sample's messages are small. A large one takes this much longer to send.
    more_if_large: Time,
    /// What two idle machines add by sending and handling, but for a negligible chance.
    at_the_machines: Time,
}

impl RoundTrips {
    /// A message may carry a `payload` of this many bytes.
    pub fn of(network: &Network, payload: u64) -> Self {
        let (mut links, mut rng) =
            (Links::new(network, SAMPLES, SEED), SEED.generator(Stream::WORKLOAD));
        let mut machine = || random::index(&mut rng, SAMPLES) as u32;
        let [sending, more_if_large] =
            [2 * links.bytes_of(Size::of_ids(1)), IDS_IN_A_MESSAGE * network.id_bytes.0 + payload]
                .map(|bytes| {
                    let nanos =
                        network.uplink.map_or(0.0, |rate| bytes as f64 * rate.nanos_per_byte());
                    Time::rounded(nanos / 1e3)
                });
        let handling = network.processing.unwrap_or(Distribution::Constant(Time::ZERO));
        let mut draws = SEED.generator(Stream::PROCESSING);
        let round_trip = |_| {
            let (from, to) = (machine(), machine());
            let handled = handling.sample(&mut draws) + handling.sample(&mut draws);
            links.delay(|| (from, to)) + links.delay(|| (to, from)) + sending + handled
        };
        let at_the_machines =
            sending + more_if_large + handling.rarely_exceeded(NEGLIGIBLE / 2.0).times(2);
        let (delay, longest) = match &network.latency {
            Latency::PerMessage(delay) | Latency::PerPair(Topology::PerLink(delay)) => {
                (Some(*delay), delay.longest().times(2))
            }
            Latency::PerPair(topology) => (
                None,
                PairDelays::new(topology, 1, SEED.generator(Stream::LINKS)).longest_round_trip(),
            ),
        };
        let are_fixed = matches!(
            (&network.latency, handling),
            (Latency::PerPair(_), Distribution::Constant(_))
        );
        let mut sample = Vec::from_iter((0..SAMPLES).map(round_trip));
        sample.sort_unstable_by(|one, other| other.cmp(one));
        let mean_secs = sample.iter().map(|trip| trip.secs()).sum::<f64>() / SAMPLES as f64;
        // A sweep keeps one of these for each latency, and only the tail is needed in full.
        let ranked = (1..).zip(sample).filter(|(rank, _)| *rank < 200 || rank % 20 == 0).collect();
        Self { ranked, mean_secs, delay, longest, are_fixed, more_if_large, at_the_machines }
    }

    /// The share that outlast `timeout`. It is zero only if that is negligible.
    pub fn late(&self, timeout: Time) -> f64 {
        if self.are_within(timeout) {
            0.0
        } else {
            self.sampled_late(timeout).max(NEGLIGIBLE * 2.0)
        }
    }

    /// The same where it is seen to be more than the retries, if there are any, make good.
    pub fn harmfully_late(&self, timeout: Time, has_retries: bool) -> Option<f64> {
        let harmless = if has_retries && !self.are_fixed { LEFT_TO_A_RETRY } else { 0.0 };
        Some(self.sampled_late(timeout))
            .filter(|&late| late > harmless && !self.are_within(timeout))
    }

    /// The `usual` timeout, doubled until no round trip outlasts it. A long tail is left to retries.
    pub fn timeout(&self, usual: Time) -> Time {
        let doubled = || (0..=MOST_DOUBLINGS).map(|doublings| usual.times(1 << doublings));
        let longest = usual.times(1 << MOST_DOUBLINGS);
        let for_most = doubled()
            .find(|&it| self.sampled_late(it - self.more_if_large) <= LEFT_TO_A_RETRY)
            .unwrap_or(longest);
        let for_all = doubled().find(|&it| self.are_within(it)).unwrap_or(longest);
        if self.are_fixed || for_all <= for_most.times(2) { for_all } else { for_most }
    }

    fn are_within(&self, timeout: Time) -> bool {
        let timeout = timeout - self.at_the_machines;
        // One of the two messages of a late round trip has taken half of the timeout.
        let is_rare = |delay: Distribution| {
            2.0 * delay.chance_above(timeout.micros() as f64 / 2.0) <= NEGLIGIBLE
        };
        self.longest < timeout || timeout > Time::ZERO && self.delay.is_some_and(is_rare)
    }

    fn sampled_late(&self, timeout: Time) -> f64 {
        let late = self.ranked.iter().take_while(|(_, trip)| *trip >= timeout).last();
        late.map_or(0.0, |(rank, _)| *rank as f64 / SAMPLES as f64)
    }
}

impl Hosts {
    /// There and back, in the file's unit.
    pub(super) fn longest_round_trip(&self) -> f64 {
        let farthest_from = |from| {
            let round_trip = |to| self.between(from, to) + self.between(to, from);
            (0..self.count()).map(round_trip).fold(0.0, f64::max)
        };
        match self {
            // Too many for every pair to be tried. No two are farther apart than by way of the first.
            Self::Coordinates(points) if points.hosts() > SAMPLES / 10 => 2.0 * farthest_from(0),
            _ => (0..self.count()).map(farthest_from).fold(0.0, f64::max),
        }
    }
}
