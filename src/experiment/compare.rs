//! Whether two results differ by more than their noise.
//!
//! Each mean and rate of each pair of points gets Welch's interval for its change. Bonferroni's
//! correction widens them all, so that the chance of even one false alarm stays at `FALSE_ALARMS`.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::saved::{Saved, SavedPoint};
use super::statistics::student_quantile;
use crate::overlays::catalog::METRICS;
use crate::sim::measure::Kind;

pub(crate) const FALSE_ALARMS: f64 = 0.001;
/// With fewer, intervals are so wide that little is caught, and repeats may agree by luck alone.
pub(crate) const ENOUGH_REPEATS: u32 = 5;

pub(crate) struct Comparison<'a> {
    pub results: Vec<Paired<'a>>,
    /// Results that only one side has.
    pub unpaired: Vec<(Side, &'a str)>,
}

pub(crate) struct Paired<'a> {
    pub name: &'a str,
    pub changes: Vec<Change<'a>>,
    /// Points that only one side has.
    pub unpaired: Vec<(Side, &'a Map<String, Value>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Old,
    New,
}

/// One metric at one point.
pub(crate) struct Change<'a> {
    pub at: &'a Map<String, Value>,
    pub metric: String,
    pub old: Option<f64>,
    pub new: Option<f64>,
    /// The fewer of the two sides'.
    pub repeats: u32,
    noise: Option<Noise>,
    /// Of new minus old. `None` where it cannot be judged.
    pub interval: Option<[f64; 2]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Finding {
    Rose,
    Fell,
    WithinNoise,
    TooFewRepeats,
    /// One side has no samples of it.
    Absent,
}

#[derive(Clone, Copy)]
struct Noise {
    standard_error: f64,
    freedom: u64,
}

impl<'a> Comparison<'a> {
    /// Pairs the results that have the same name.
    pub fn new(old: &'a BTreeMap<String, Saved>, new: &'a BTreeMap<String, Saved>) -> Self {
        let named = |all: &'a BTreeMap<String, Saved>| all.iter().map(|it| (it.0.as_str(), it));
        let (pairs, unpaired) = pair(named(old), named(new));
        let unpaired =
            unpaired.into_iter().map(|(side, (name, _))| (side, name.as_str())).collect();
        let paired = |((name, old), (_, new)): ((&'a String, _), _)| Paired::new(name, old, new);
        let mut results: Vec<_> = pairs.into_iter().map(paired).collect();

        let changes = results.iter_mut().flat_map(|result| &mut result.changes);
        let judged: Vec<_> = changes.filter_map(|change| Some((change.noise?, change))).collect();
        let coverage = 1.0 - FALSE_ALARMS / judged.len() as f64;
        for (Noise { standard_error, freedom }, change) in judged {
            let margin = student_quantile(coverage, freedom) * standard_error;
            change.interval = change.size().map(|size| [size - margin, size + margin]);
        }
        Self { results, unpaired }
    }

    pub fn changes(&self) -> impl Iterator<Item = &Change<'a>> + Clone {
        self.results.iter().flat_map(|result| &result.changes)
    }

    pub fn count(&self, findings: &[Finding]) -> usize {
        self.changes().filter(|change| findings.contains(&change.finding())).count()
    }

    pub fn judged(&self) -> usize {
        self.count(&[Finding::Rose, Finding::Fell, Finding::WithinNoise])
    }

    pub fn differences(&self) -> usize {
        self.count(&[Finding::Rose, Finding::Fell])
    }
}

impl<'a> Paired<'a> {
    fn new(name: &'a str, old: &'a Saved, new: &'a Saved) -> Self {
        let keyed = |result: &'a Saved| result.points.iter().map(|point| (key(point), point));
        let (pairs, unpaired) = pair(keyed(old), keyed(new));
        let metrics = METRICS.iter().filter_map(|metric| match metric.kind {
            Kind::Count => None,
            Kind::Ratio => Some(metric.name.to_owned()),
            Kind::Histogram => Some(format!("{}.mean", metric.name)),
        });
        let changes = pairs.into_iter().flat_map(|(old, new)| {
            metrics.clone().filter_map(move |metric| Change::between(old, new, metric))
        });
        let unpaired = unpaired.into_iter().map(|(side, point)| (side, &point.params)).collect();
        Self { name, changes: changes.collect(), unpaired }
    }
}

/// The same for the same values, in whatever order the fields were swept.
fn key(point: &SavedPoint) -> BTreeMap<&String, String> {
    point.params.iter().map(|(path, value)| (path, value.to_string())).collect()
}

type Pairing<T> = (Vec<(T, T)>, Vec<(Side, T)>);

/// The items whose keys are on both sides, and then the rest.
fn pair<K: Ord, T: Copy>(
    old: impl Iterator<Item = (K, T)>,
    new: impl Iterator<Item = (K, T)>,
) -> Pairing<T> {
    let mut waiting: BTreeMap<_, _> =
        new.enumerate().map(|(position, (key, item))| (key, (position, item))).collect();
    let (mut pairs, mut unpaired) = (Vec::new(), Vec::new());
    for (key, item) in old {
        match waiting.remove(&key) {
            Some((_, partner)) => pairs.push((item, partner)),
            None => unpaired.push((Side::Old, item)),
        }
    }
    let in_order: BTreeMap<_, _> = waiting.into_values().collect();
    unpaired.extend(in_order.into_values().map(|item| (Side::New, item)));
    (pairs, unpaired)
}

impl<'a> Change<'a> {
    /// `None` if neither point has the metric.
    fn between(before: &'a SavedPoint, after: &'a SavedPoint, metric: String) -> Option<Self> {
        let [old, new] = [before, after].map(|point| point.metrics.get(&metric).copied());
        old.or(new)?;
        let repeats = before.repeats.min(after.repeats);
        let noise = Noise::of(before, &metric).zip(Noise::of(after, &metric));
        let noise = noise.map(|(old, new)| old.with(new));
        let noise = noise.filter(|noise| noise.standard_error > 0.0 || repeats >= ENOUGH_REPEATS);
        Some(Self { at: &after.params, metric, old, new, repeats, noise, interval: None })
    }

    /// New minus old.
    pub fn size(&self) -> Option<f64> {
        Some(self.new? - self.old?)
    }

    pub fn finding(&self) -> Finding {
        // A value that every repeat shares is still pooled in floating point.
        let rounding = self.old.unwrap_or(0.0).abs() * 1e-12;
        match self.interval {
            Some([low, _]) if low > rounding => Finding::Rose,
            Some([_, high]) if high < -rounding => Finding::Fell,
            Some(_) => Finding::WithinNoise,
            None if self.size().is_none() => Finding::Absent,
            None => Finding::TooFewRepeats,
        }
    }
}

impl Noise {
    /// Worked back from the 95% interval.
    fn of(point: &SavedPoint, metric: &str) -> Option<Self> {
        let [low, high] = point.ci95.get(metric)?;
        let freedom = u64::from(point.repeats).checked_sub(1).filter(|&freedom| freedom > 0)?;
        Some(Self { standard_error: (high - low) / 2.0 / student_quantile(0.95, freedom), freedom })
    }

    /// The noise of a difference, with Welch and Satterthwaite's degrees of freedom rounded down.
    fn with(self, other: Self) -> Self {
        let squared = |value: f64| value * value;
        let variance = squared(self.standard_error) + squared(other.standard_error);
        let share = |it: Self| squared(squared(it.standard_error) / variance) / it.freedom as f64;
        let freedom = (1.0 / (share(self) + share(other))) as u64;
        let least = self.freedom.min(other.freedom);
        Self { standard_error: variance.sqrt(), freedom: freedom.max(least) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn degrees_of_freedom_run_from_the_noisier_sides_to_the_sum_of_both() {
        let noise = |standard_error, freedom| Noise { standard_error, freedom };
        assert_eq!(noise(1.0, 8).with(noise(1.0, 8)).freedom, 16);
        assert_eq!(noise(1.0, 8).with(noise(0.0, 30)).freedom, 8);
        // 25^2 / (3^4 / 9 + 4^4 / 4) is 8.56.
        let both = noise(3.0, 9).with(noise(4.0, 4));
        assert_eq!((both.standard_error, both.freedom), (5.0, 8));
    }
}
