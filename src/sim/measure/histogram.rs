//! An HDR histogram, with the exact figures that bucketing would blur kept beside it.

use std::fmt;

use serde::{Deserialize, Serialize};

const SIGNIFICANT_DIGITS: u8 = 3;

/// A distribution of samples, to three significant digits. Its mean and extremes are exact.
#[derive(Clone)]
pub struct Histogram {
    hdr: hdrhistogram::Histogram<u64>,
    /// Samples are whole numbers; this many of them make one unit of the metric.
    per_unit: u32,
    sum: u128,
    min: u64,
    max: u64,
}

impl Histogram {
    pub(crate) fn new() -> Self {
        Self::with_resolution(1)
    }

    /// For `latency_ms`, recorded in microseconds, `per_unit` is 1,000.
    pub(crate) fn with_resolution(per_unit: u32) -> Self {
        let hdr =
            hdrhistogram::Histogram::new(SIGNIFICANT_DIGITS).expect("three digits are allowed");
        Self { hdr, per_unit, sum: 0, min: u64::MAX, max: 0 }
    }

    #[inline]
    pub(crate) fn record(&mut self, sample: u64) {
        self.hdr.record(sample).expect("the histogram grows to fit");
        self.sum += u128::from(sample);
        self.min = self.min.min(sample);
        self.max = self.max.max(sample);
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.hdr.add(&other.hdr).expect("the histogram grows to fit");
        self.sum += other.sum;
        self.min = self.min.min(other.min);
        self.max = self.max.max(other.max);
    }

    /// The number of samples. A histogram in a result has at least one.
    pub fn samples(&self) -> u64 {
        self.hdr.len()
    }

    /// The exact mean.
    pub fn mean(&self) -> f64 {
        self.sum as f64 / (self.samples() as f64 * f64::from(self.per_unit))
    }

    /// The smallest sample.
    pub fn min(&self) -> f64 {
        self.in_units(self.min)
    }

    /// The largest sample.
    pub fn max(&self) -> f64 {
        self.in_units(self.max)
    }

    /// The smallest value that `percent` percent of the samples do not exceed.
    pub fn percentile(&self, percent: f64) -> f64 {
        // In floating point, 0.07 * 100 rounds up to rank 8.
        const PARTS: u128 = 1_000_000;
        let parts = (percent * PARTS as f64).round() as u128;
        let rank = parts.saturating_mul(self.samples().into()).div_ceil(100 * PARTS);
        let mut seen = 0;
        let reaching_rank = self.buckets().find(|(_, count)| {
            seen += u128::from(*count);
            seen >= rank
        });
        reaching_rank.map_or(self.max(), |(value, _)| value)
    }

    /// Each value that occurs, with its number of samples, in rising order.
    pub fn buckets(&self) -> impl Iterator<Item = (f64, u64)> + '_ {
        self.hdr.iter_recorded().map(|bucket| {
            (self.in_units(bucket.value_iterated_to().min(self.max)), bucket.count_at_value())
        })
    }

    /// The share of samples that are exactly `sample`, which is below 2,048.
    pub(crate) fn share_of(&self, sample: u64) -> f64 {
        self.hdr.count_at(sample) as f64 / self.samples() as f64
    }

    pub(crate) fn hdr(&self) -> &hdrhistogram::Histogram<u64> {
        &self.hdr
    }

    pub(crate) fn per_unit(&self) -> u32 {
        self.per_unit
    }

    fn in_units(&self, sample: u64) -> f64 {
        sample as f64 / f64::from(self.per_unit)
    }
}

impl fmt::Debug for Histogram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Histogram").field("samples", &self.samples()).finish_non_exhaustive()
    }
}

/// How a finished run stores a histogram. It is kept apart, so that it is no public promise.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Histogram")]
pub(super) struct Stored {
    #[serde(with = "encoded")]
    hdr: hdrhistogram::Histogram<u64>,
    per_unit: u32,
    sum: u128,
    min: u64,
    max: u64,
}

/// HdrHistogram's own V2 encoding, in base 64.
mod encoded {
    use base64::prelude::{BASE64_STANDARD, Engine};
    use hdrhistogram::Histogram;
    use hdrhistogram::serialization::{self as hdr, Serializer as _};
    use serde::{Deserialize, Deserializer, Serializer, de, ser};

    pub fn serialize<S: Serializer>(histogram: &Histogram<u64>, to: S) -> Result<S::Ok, S::Error> {
        let mut bytes = Vec::new();
        hdr::V2Serializer::new().serialize(histogram, &mut bytes).map_err(ser::Error::custom)?;
        to.serialize_str(&BASE64_STANDARD.encode(bytes))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Histogram<u64>, D::Error> {
        let bytes =
            BASE64_STANDARD.decode(String::deserialize(from)?).map_err(de::Error::custom)?;
        let mut histogram: Histogram<u64> =
            hdr::Deserializer::new().deserialize(&mut &bytes[..]).map_err(de::Error::custom)?;
        // The encoding forgets that it may grow.
        histogram.auto(true);
        Ok(histogram)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_percentile_of_1_to_100_is_itself() {
        let mut histogram = Histogram::new();
        (1..=100).for_each(|sample| histogram.record(sample));
        for percent in (1..=100).map(f64::from) {
            assert_eq!(histogram.percentile(percent), percent);
        }
    }

    #[test]
    fn large_samples_keep_an_exact_mean_and_extremes_through_a_merge() {
        let (mut first, mut second) = (Histogram::new(), Histogram::new());
        first.record(1_000_001);
        second.record(9_000_003);
        first.merge(&second);
        assert_eq!(
            [first.min(), first.mean(), first.max()],
            [1_000_001.0, 5_000_002.0, 9_000_003.0]
        );
        assert_eq!(first.percentile(99.0), 9_000_003.0);
    }
}
