//! An HDR histogram, with the exact figures that bucketing would blur kept beside it.
//!
//! Only the buckets that occur are stored, so that a sweep can keep thousands of histograms.

use std::fmt;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

const SIGNIFICANT_DIGITS: u8 = 3;
/// HdrHistogram tells samples apart by this many leading bits, to give those digits.
const SIGNIFICANT_BITS: u32 = 11;
/// Hops and timeouts are below this, and cost one addition each.
const SMALL: usize = 24;

/// A distribution of samples, to three significant digits. Its mean and extremes are exact.
#[derive(Clone)]
pub struct Histogram(pub(super) Samples);

/// Apart from [`Histogram`], so that the way in which it is stored is no public promise.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Samples {
    /// Samples are whole numbers; this many of them make one unit of the metric.
    per_unit: u32,
    small: [u64; SMALL],
    /// By the leading bits. No figure depends on their order.
    large: FxHashMap<u64, Bucket>,
    sum_of_large: u128,
    /// Modulo 2^128, which still gives the exact deviations from the mean.
    squares_of_large: u128,
}

/// The least and the greatest of its samples, and their number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Bucket(u64, u64, u64);

/// A histogram's buckets in order, for questions about ranks.
pub(crate) struct Ranks {
    per_unit: f64,
    /// Each with the number of samples up to its end.
    buckets: Vec<(Bucket, u64)>,
}

impl Histogram {
    pub(crate) fn new() -> Self {
        Self::with_resolution(1)
    }

    /// For `latency_ms`, recorded in microseconds, `per_unit` is 1,000.
    pub(crate) fn with_resolution(per_unit: u32) -> Self {
        Self(Samples { per_unit, ..Samples::default() })
    }

    #[inline]
    pub(crate) fn record(&mut self, sample: u64) {
        match usize::try_from(sample).ok().and_then(|small| self.0.small.get_mut(small)) {
            Some(count) => *count += 1,
            None => self.0.record_large(sample),
        }
    }

    pub(crate) fn merge(&mut self, Self(other): &Self) {
        let own = &mut self.0;
        own.small.iter_mut().zip(other.small).for_each(|(count, more)| *count += more);
        other.large.values().for_each(|&bucket| own.add_bucket(bucket));
        own.sum_of_large += other.sum_of_large;
        own.squares_of_large = own.squares_of_large.wrapping_add(other.squares_of_large);
    }

    /// The number of samples. A histogram in a result has at least one.
    pub fn samples(&self) -> u64 {
        self.0.buckets().map(|Bucket(.., count)| count).sum()
    }

    /// The exact mean.
    pub fn mean(&self) -> f64 {
        self.0.sum() as f64 / (self.samples() as f64 * f64::from(self.0.per_unit))
    }

    /// The exact standard deviation of the samples.
    pub fn standard_deviation(&self) -> f64 {
        let (count, sum) = (u128::from(self.samples().max(1)), self.0.sum());
        let small = (0..).zip(self.0.small).map(|(it, count): (u128, _)| it * it * count as u128);
        let squares = small.fold(self.0.squares_of_large, u128::wrapping_add);
        // About the mean's whole part, so that nothing cancels in floating point.
        let (whole, rest) = (sum / count, sum % count);
        let deviations = squares.wrapping_sub(whole.wrapping_mul(sum + rest));
        let [deviations, rest] = [deviations, rest].map(|total| total as f64 / count as f64);
        (deviations - rest * rest).max(0.0).sqrt() / f64::from(self.0.per_unit)
    }

    /// The smallest sample.
    pub fn min(&self) -> f64 {
        self.in_units(self.0.buckets().map(|Bucket(least, ..)| least).min())
    }

    /// The largest sample.
    pub fn max(&self) -> f64 {
        self.in_units(self.0.buckets().map(|Bucket(_, greatest, _)| greatest).max())
    }

    /// The smallest value that `percent` percent of the samples do not exceed. Where a bucket holds
    /// several values, it is the roundest number among them.
    pub fn percentile(&self, percent: f64) -> f64 {
        self.ranks().quantile(percent / 100.0)
    }

    /// Each value that occurs, with its number of samples, in rising order.
    pub fn buckets(&self) -> impl Iterator<Item = (f64, u64)> + '_ {
        let buckets = self.ranks().buckets.into_iter();
        buckets.map(|(bucket, _)| (self.in_units(Some(bucket.roundest())), bucket.2))
    }

    pub(crate) fn ranks(&self) -> Ranks {
        let (mut sorted, mut seen) = (Vec::from_iter(self.0.buckets()), 0);
        sorted.sort_unstable();
        let buckets = sorted.into_iter().map(|bucket| {
            seen += bucket.2;
            (bucket, seen)
        });
        Ranks { per_unit: self.0.per_unit.into(), buckets: buckets.collect() }
    }

    /// The share of samples that are exactly `sample`, which is small.
    pub(crate) fn share_of(&self, sample: u8) -> f64 {
        self.0.small[usize::from(sample)] as f64 / self.samples() as f64
    }

    pub(crate) fn to_hdr(&self) -> hdrhistogram::Histogram<u64> {
        let mut hdr =
            hdrhistogram::Histogram::new(SIGNIFICANT_DIGITS).expect("3 digits are allowed");
        for (Bucket(least, _, count), _) in self.ranks().buckets {
            hdr.record_n(least, count).expect("the histogram grows to fit");
        }
        hdr
    }

    /// Each sample is taken for the roundest value that its bucket can hold.
    pub(crate) fn of_hdr(hdr: &hdrhistogram::Histogram<u64>, per_unit: u32) -> Self {
        let mut samples = Samples { per_unit, ..Samples::default() };
        for recorded in hdr.iter_recorded() {
            let (greatest, count) = (recorded.value_iterated_to(), recorded.count_at_value());
            match samples.small.get_mut(greatest as usize) {
                Some(small) => *small = count,
                None => {
                    samples.add_bucket(Bucket(hdr.lowest_equivalent(greatest), greatest, count))
                }
            }
        }
        Self(samples)
    }

    pub(crate) fn per_unit(&self) -> u32 {
        self.0.per_unit
    }

    fn in_units(&self, sample: Option<u64>) -> f64 {
        sample.unwrap_or(0) as f64 / f64::from(self.0.per_unit)
    }
}

impl Samples {
    fn record_large(&mut self, sample: u64) {
        self.add_bucket(Bucket(sample, sample, 1));
        self.sum_of_large += u128::from(sample);
        self.squares_of_large = self.squares_of_large.wrapping_add(u128::from(sample).pow(2));
    }

    #[inline]
    fn add_bucket(&mut self, Bucket(least, greatest, count): Bucket) {
        let own = self.large.entry(leading_bits(least)).or_insert(Bucket(least, greatest, 0));
        *own = Bucket(own.0.min(least), own.1.max(greatest), own.2 + count);
    }

    /// In no order.
    fn buckets(&self) -> impl Iterator<Item = Bucket> {
        let small = (0..).zip(self.small).map(|(sample, count)| Bucket(sample, sample, count));
        small.filter(|bucket| bucket.2 > 0).chain(self.large.values().copied())
    }

    fn sum(&self) -> u128 {
        let small = (0..).zip(self.small).map(|(sample, count): (u128, _)| sample * count as u128);
        small.sum::<u128>() + self.sum_of_large
    }
}

impl Bucket {
    /// The number with the most trailing zeros from its least sample to its greatest.
    fn roundest(self) -> u64 {
        let Self(least, greatest, _) = self;
        let steps = (0..=greatest.checked_ilog10().unwrap_or(0)).rev().map(|it| 10u64.pow(it));
        steps.map(|step| greatest / step * step).find(|&round| round >= least).unwrap_or(least)
    }
}

impl Ranks {
    pub fn samples(&self) -> u64 {
        self.buckets.last().map_or(0, |&(_, seen)| seen)
    }

    /// The smallest value that this `share` of the samples do not exceed.
    pub fn quantile(&self, share: f64) -> f64 {
        self.value(self.position(share)).unwrap_or(0.0)
    }

    /// The distance from that quantile to the nearest other value that occurs, or 0 with none.
    pub fn step_at(&self, share: f64) -> f64 {
        let (position, own) = (self.position(share), self.quantile(share));
        let neighbours = [position.wrapping_sub(1), position + 1].map(|at| self.value(at));
        neighbours.iter().flatten().map(|other| (other - own).abs()).reduce(f64::min).unwrap_or(0.0)
    }

    /// How many samples lie below the bucket of `value`, and how many in it or below.
    pub fn counts_around(&self, value: f64) -> [u64; 2] {
        let bucket = leading_bits((value * self.per_unit).round() as u64);
        [bucket, bucket + 1].map(|end| {
            let before = self.buckets.partition_point(|(it, _)| leading_bits(it.0) < end);
            self.buckets[..before].last().map_or(0, |&(_, seen)| seen)
        })
    }

    fn position(&self, share: f64) -> usize {
        // In floating point, 0.07 * 100 rounds up to rank 8.
        const PARTS: u128 = 100_000_000;
        let parts = (share.min(1.0) * PARTS as f64).round() as u128;
        let rank = (parts * u128::from(self.samples())).div_ceil(PARTS) as u64;
        self.buckets.partition_point(|&(_, seen)| seen < rank)
    }

    fn value(&self, position: usize) -> Option<f64> {
        Some(self.buckets.get(position)?.0.roundest() as f64 / self.per_unit)
    }
}

/// The least sample of the bucket that holds `sample`.
#[inline]
fn leading_bits(sample: u64) -> u64 {
    let dropped = (u64::BITS - SIGNIFICANT_BITS).saturating_sub(sample.leading_zeros());
    sample >> dropped << dropped
}

impl fmt::Debug for Histogram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Histogram").field("samples", &self.samples()).finish_non_exhaustive()
    }
}

/// How a finished run stores a histogram.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Histogram")]
pub(super) struct Stored(Samples);

#[cfg(test)]
mod tests {
    use super::*;

    fn of(samples: impl IntoIterator<Item = u64>) -> Histogram {
        let mut histogram = Histogram::new();
        samples.into_iter().for_each(|sample| histogram.record(sample));
        histogram
    }

    #[test]
    fn every_percentile_of_1_to_100_is_itself() {
        let histogram = of(1..=100);
        for percent in (1..=100).map(f64::from) {
            assert_eq!(histogram.percentile(percent), percent);
        }
        assert!((histogram.standard_deviation() - (9_999f64 / 12.0).sqrt()).abs() < 1e-12);
    }

    #[test]
    fn large_samples_keep_exact_figures_through_a_merge() {
        let mut all = of([1_000_001]);
        all.merge(&of([9_000_003]));
        let figures = [all.min(), all.mean(), all.percentile(99.0), all.standard_deviation()];
        assert_eq!(figures, [1_000_001.0, 5_000_002.0, 9_000_003.0, 4_000_001.0]);
    }

    #[test]
    fn a_percentile_is_the_roundest_value_among_those_of_its_bucket() {
        assert_eq!(of([1, 499_970, 500_100, 900_000]).percentile(50.0), 500_000.0);
        assert_eq!(of([1, 500_013, 500_013, 900_000]).percentile(50.0), 500_013.0);
    }

    #[test]
    fn the_buckets_are_those_of_hdrhistogram() {
        let hdr = hdrhistogram::Histogram::<u64>::new(SIGNIFICANT_DIGITS).unwrap();
        for sample in (0..5_000).map(|step: u64| step.pow(4) + step) {
            assert_eq!(leading_bits(sample), hdr.lowest_equivalent(sample));
        }
    }
}
