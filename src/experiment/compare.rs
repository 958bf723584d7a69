//! Whether two results differ by more than their noise.
//!
//! Each mean, rate and percentile of each pair of points gets Welch's interval for its change. Bonferroni's
//! correction widens them all, so that the chance of even one false alarm stays at `FALSE_ALARMS`.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

use super::estimate::Noise;
use super::saved::{Saved, SavedPoint};
use super::statistics::student_quantile;
use crate::scenario::catalog::{Catalog, Column};
use crate::sim::measure::{Kind, Statistic};

pub(crate) const FALSE_ALARMS: f64 = 0.001;
/// With fewer, intervals are so wide that little is caught, and repeats may agree by luck alone.
pub(crate) const ENOUGH_REPEATS: u32 = 5;

/// A value that every repeat shares is still pooled in floating point.
const ROUNDING: f64 = 1e-12;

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
    pub column: &'a Column,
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

impl<'a> Comparison<'a> {
    /// Pairs the results that have the same name.
    pub fn new(
        old: &'a BTreeMap<String, Saved>,
        new: &'a BTreeMap<String, Saved>,
        catalog: &'a Catalog,
    ) -> Self {
        let named = |all: &'a BTreeMap<String, Saved>| all.iter().map(|it| (it.0.as_str(), it));
        let (pairs, unpaired) = pair(named(old), named(new));
        let unpaired =
            unpaired.into_iter().map(|(side, (name, _))| (side, name.as_str())).collect();
        let paired =
            |((name, old), (_, new)): ((&'a String, _), _)| Paired::new(name, old, new, catalog);
        let mut results: Vec<_> = pairs.into_iter().map(paired).collect();

        let changes = results.iter_mut().flat_map(|result| &mut result.changes);
        let judged: Vec<_> = changes.filter_map(|change| Some((change.noise?, change))).collect();
        let coverage = 1.0 - FALSE_ALARMS / judged.len() as f64;
        let mut quantiles = FxHashMap::default();
        for (Noise { centre, standard_error, freedom }, change) in judged {
            let [margin, with_enough] =
                [freedom, freedom.max((ENOUGH_REPEATS - 1).into())].map(|freedom| {
                    standard_error
                        * *quantiles
                            .entry(freedom)
                            .or_insert_with(|| student_quantile(coverage, freedom))
                });
            // Two repeats give so wide an interval that any change would pass for noise.
            let is_hidden = with_enough < centre.abs() && centre.abs() <= margin;
            let is_judged = !is_hidden && margin < change.largest_possible();
            let interval = |size: f64| [(centre - margin).min(size), (centre + margin).max(size)];
            change.interval = change.size().filter(|_| is_judged).map(interval);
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

    /// The results and the points that have no partner on the other side.
    pub fn only_in(&self, side: Side) -> usize {
        let of_points = self.results.iter().flat_map(|result| &result.unpaired).map(|it| it.0);
        self.unpaired.iter().map(|it| it.0).chain(of_points).filter(|&it| it == side).count()
    }

    /// Of the means and rates that have too few repeats to be judged, the one that has changed most.
    pub fn unjudged_change(&self) -> Option<&Change<'a>> {
        let relative = |change: &&Change<'_>| {
            let (old, new) = change.old.zip(change.new).unwrap_or_default();
            (new - old).abs() / old.abs().max(new.abs()).max(f64::MIN_POSITIVE)
        };
        let unjudged = self
            .changes()
            .filter(|change| change.finding() == Finding::TooFewRepeats && !change.is_rare());
        let changed =
            unjudged.filter(|change| !is_percentile(change.column) && relative(change) > ROUNDING);
        // The first of equals, which is the one that people know best.
        changed.min_by(|a, b| relative(b).total_cmp(&relative(a)))
    }

    pub fn differences(&self) -> usize {
        self.count(&[Finding::Rose, Finding::Fell])
    }
}

impl<'a> Paired<'a> {
    fn new(name: &'a str, old: &'a Saved, new: &'a Saved, catalog: &'a Catalog) -> Self {
        let keyed = |result: &'a Saved| result.points.iter().map(|point| (key(point), point));
        let (pairs, unpaired) = pair(keyed(old), keyed(new));
        let changes = pairs.into_iter().flat_map(|(old, new)| {
            catalog.columns.iter().filter_map(move |column| Change::between(old, new, column))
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
fn pair<K: std::hash::Hash + Eq, T: Copy>(
    old: impl Iterator<Item = (K, T)>,
    new: impl Iterator<Item = (K, T)>,
) -> Pairing<T> {
    let new = Vec::from_iter(new);
    let mut waiting = FxHashMap::from_iter(new.iter().map(|(key, item)| (key, *item)));
    let (mut pairs, mut unpaired) = (Vec::new(), Vec::new());
    for (key, item) in old {
        match waiting.remove(&key) {
            Some(partner) => pairs.push((item, partner)),
            None => unpaired.push((Side::Old, item)),
        }
    }
    unpaired.extend(new.iter().filter_map(|(key, _)| Some((Side::New, waiting.remove(key)?))));
    (pairs, unpaired)
}

impl<'a> Change<'a> {
    /// `None` if neither point has the metric, or if it is of a kind that has no interval.
    fn between(before: &'a SavedPoint, after: &'a SavedPoint, column: &'a Column) -> Option<Self> {
        let is_compared = match column.statistic {
            Statistic::Value | Statistic::Mean => column.metric.kind != Kind::Count,
            _ => is_percentile(column) && before.noise.is_some() && after.noise.is_some(),
        };
        let [old, new] = [before, after].map(|point| point.metrics.get(&column.name).copied());
        old.or(new).filter(|_| is_compared)?;
        let sides = Noise::of(before, &column.name).zip(Noise::of(after, &column.name));
        let noise = sides.and_then(|(old, new)| old.change_to(new));
        let repeats = before.repeats.min(after.repeats);
        Some(Self { at: &after.params, column, old, new, repeats, noise, interval: None })
    }

    /// New minus old.
    pub fn size(&self) -> Option<f64> {
        Some(self.new? - self.old?)
    }

    /// A margin as wide as this would pass any change for noise.
    fn largest_possible(&self) -> f64 {
        match (self.column.metric.kind, self.old) {
            (Kind::Share(_), Some(old)) => old.max(1.0 - old),
            _ => f64::INFINITY,
        }
    }

    /// Whether the point has enough repeats, but few of them have a sample of the metric.
    fn is_rare(&self) -> bool {
        self.repeats >= ENOUGH_REPEATS
            && self.noise.is_none_or(|noise| noise.freedom + 1 < ENOUGH_REPEATS.into())
    }

    pub fn finding(&self) -> Finding {
        let rounding = self.old.unwrap_or(0.0).abs() * ROUNDING;
        match self.interval {
            Some([low, _]) if low > rounding => Finding::Rose,
            Some([_, high]) if high < -rounding => Finding::Fell,
            Some(_) => Finding::WithinNoise,
            None if self.size().is_none() => Finding::Absent,
            None => Finding::TooFewRepeats,
        }
    }
}

pub(crate) fn is_percentile(column: &Column) -> bool {
    matches!(column.statistic, Statistic::Quantile(_))
}

impl Noise {
    /// For a result of the first release, it is worked back from the 95% interval.
    fn of(point: &SavedPoint, metric: &str) -> Option<Self> {
        if let Some(stored) = &point.noise {
            return stored.get(metric).copied().filter(|noise| noise.freedom > 0);
        }
        let ([low, high], &centre) = point.ci95.get(metric).zip(point.metrics.get(metric))?;
        let freedom = u64::from(point.repeats).checked_sub(1).filter(|&freedom| freedom > 0)?;
        let standard_error = (high - low) / 2.0 / student_quantile(0.95, freedom);
        Some(Self { centre, standard_error, freedom })
    }

    /// The noise of the difference, with Welch and Satterthwaite's degrees of freedom rounded down.
    /// `None` where a few repeats all agree, which may be luck.
    fn change_to(self, new: Self) -> Option<Self> {
        let squared = |value: f64| value * value;
        let variance = squared(self.standard_error) + squared(new.standard_error);
        let share = |it: Self| squared(squared(it.standard_error) / variance) / it.freedom as f64;
        let least = self.freedom.min(new.freedom);
        // Two or three repeats can lie close by luck, and then the other side's freedom misleads.
        let is_enough = least + 1 >= ENOUGH_REPEATS.into();
        let welch = if is_enough { (1.0 / (share(self) + share(new))) as u64 } else { least };
        let (centre, standard_error) = (new.centre - self.centre, variance.sqrt());
        (variance > 0.0 || is_enough).then_some(Self {
            centre,
            standard_error,
            freedom: welch.max(least),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn degrees_of_freedom_run_from_the_noisier_sides_to_the_sum_of_both() {
        let both = |old: (f64, u64), new: (f64, u64)| {
            let [old, new] = [old, new].map(|(error, freedom)| Noise::from((0.0, error, freedom)));
            old.change_to(new).map(|noise| (noise.standard_error, noise.freedom))
        };
        assert_eq!(both((1.0, 8), (1.0, 8)), Some((2f64.sqrt(), 16)));
        assert_eq!(both((1.0, 8), (0.0, 30)), Some((1.0, 8)));
        // 25^2 / (3^4 / 9 + 4^4 / 4) is 8.56.
        assert_eq!(both((3.0, 9), (4.0, 4)), Some((5.0, 8)));
        assert_eq!(both((0.0, 1), (1.0, 30)), Some((1.0, 1)));
        assert_eq!(both((0.0, 3), (0.0, 30)), None);
    }
}
