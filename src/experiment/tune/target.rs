//! One target at one candidate.

use crate::experiment::statistics::{standard_error, student_quantile};
use crate::experiment::{Point, verdict};

use crate::scenario::{Expectation, Figure};
use crate::sim::measure::{Kind, Statistic};

const SECONDS_PER_DAY: f64 = 86_400.0;

pub(crate) struct Target {
    pub metric: String,
    pub limits: Limits,
    /// Pooled, or for a count the mean of a repeat.
    pub value: Option<f64>,
    /// What has to lie inside the limits.
    pub range: Option<[f64; 2]>,
    /// Whether that is from the lowest repeat to the highest, and not the 95% interval.
    pub is_of_repeats: bool,
    /// Whether a repeat broke a limit that each must keep, or the whole interval is outside the limits.
    pub is_clearly_missed: bool,
    pub bound: Option<Bound>,
    /// Why meeting it would prove nothing.
    pub doubt: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Limits {
    pub min: Option<f64>,
    pub max: Option<f64>,
}

/// The upper end, at 95%, of the rate of something that a target counts or forbids.
#[derive(Clone, Copy)]
pub(crate) enum Bound {
    Share(f64),
    PerDay(f64),
}

impl Limits {
    /// `None` for an expectation that is a trend, or is only shown.
    pub fn of(expectation: &Expectation) -> Option<Self> {
        let Expectation { min, max, near, within, .. } = expectation;
        let [min, max, near, within] =
            [min, max, near, within].map(|figure| figure.as_ref().and_then(Figure::number));
        let around = |side: f64| near.zip(within).map(|(near, within)| near + side * within);
        let min = min.into_iter().chain(around(-1.0)).reduce(f64::max);
        let max = max.into_iter().chain(around(1.0)).reduce(f64::min);
        min.or(max).map(|_| Self { min, max })
    }
}

impl Target {
    /// Each repeat of `point` was measured for this many `seconds`.
    pub(super) fn judge(metric: &str, limits: Limits, point: &Point, seconds: f64) -> Self {
        let column = point.catalog.column(metric).expect("the name has been checked");
        let (kind, pooled) = (column.metric.kind, point.metric(metric));
        let each: Vec<_> = point.runs.iter().filter_map(|run| run.get(column)).collect();
        let extremes = [f64::min, f64::max].map(|pick| each.iter().copied().reduce(pick));
        // No interval fits inside "never" or "always".
        let is_absolute =
            limits.max == Some(0.0) || matches!(kind, Kind::Share(_)) && limits.min == Some(1.0);
        let days = seconds / SECONDS_PER_DAY;
        // What has one chance in twenty of never showing happens about three times.
        let unseen_per_day = -libm::log(0.05) / (days * each.len() as f64);
        let interval = match pooled {
            _ if is_absolute => None,
            Some(0.0) if metric.ends_with("_per_day") => Some([0.0, unseen_per_day]),
            _ => point.ci95(metric),
        };

        let bound = match kind {
            _ if interval.is_some() || limits.max.is_none() || pooled.is_none() => None,
            Kind::Share(_) => point.ci95(metric).map(|[_, high]| Bound::Share(high)),
            _ if pooled == Some(0.0) => Some(Bound::PerDay(unseen_per_day)),
            Kind::Count => upper_end(&each).map(|count| Bound::PerDay(count / days)),
            _ => None,
        };
        let is_outside = |low: f64, high: f64| {
            limits.max.is_some_and(|max| low > max) || limits.min.is_some_and(|min| high < min)
        };
        let binds_each_repeat = is_absolute
            || kind == Kind::Count
            || matches!(column.statistic, Statistic::Min | Statistic::Max);
        Self {
            is_clearly_missed: match interval {
                Some([low, high]) => is_outside(low, high),
                None => binds_each_repeat && each.iter().any(|&it| is_outside(it, it)),
            },
            metric: metric.to_owned(),
            limits,
            value: pooled.map(|it| if kind == Kind::Count { it / each.len() as f64 } else { it }),
            range: interval.or(extremes[0].zip(extremes[1]).map(Into::into)),
            is_of_repeats: interval.is_none(),
            bound,
            doubt: verdict::doubt(metric, point),
        }
    }

    pub fn is_met(&self) -> bool {
        self.doubt.is_none() && self.range.is_some() && self.excess() <= 0.0
    }

    /// How far it is missed by, from 0 to 1.
    pub fn shortfall(&self) -> f64 {
        let Limits { min, max } = self.limits;
        let limit = [min, max].into_iter().flatten().map(f64::abs).fold(0.0, f64::max);
        match self.excess() {
            // Against a limit of 0 there is no scale, but less is still nearer.
            excess if excess > 0.0 => excess / (excess + if limit > 0.0 { limit } else { 1.0 }),
            _ => 1.0,
        }
    }

    /// How far the range reaches outside the limits.
    fn excess(&self) -> f64 {
        let Some([low, high]) = self.range else { return 0.0 };
        let (below, above) =
            (self.limits.min.map(|min| min - low), self.limits.max.map(|max| high - max));
        below.into_iter().chain(above).fold(0.0, f64::max)
    }
}

/// Of the interval of the mean of `counts`.
fn upper_end(counts: &[f64]) -> Option<f64> {
    let freedom = counts.len().checked_sub(1).filter(|&freedom| freedom > 0)?;
    let error = standard_error(&Vec::from_iter(counts.iter().map(|&count| (count, 1.0))));
    let mean = counts.iter().sum::<f64>() / counts.len() as f64;
    Some(mean + student_quantile(0.95, freedom as u64) * error)
}
