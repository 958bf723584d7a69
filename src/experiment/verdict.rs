//! Holds the results to the expectations.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::{Point, Results};
use crate::scenario::{Expectation, Figure, Param, Picked, Plan, Trend};

/// Decimal figures are not exact in binary, and a value on the edge of a tolerance is inside it.
const ROUNDING: f64 = 1e-12;
/// If the monitors watched less of a run than this, their silence says little.
const LEAST_MONITORED_SHARE: f64 = 0.5;

const UNFORESEEN: &str = "no violation was expected";

/// One expectation at one point.
#[derive(Clone, Debug, Default)]
pub(crate) struct Verdict {
    pub metric: String,
    /// `None` if the expectation was skipped.
    pub point: Option<usize>,
    pub at: Vec<Param>,
    pub value: Option<f64>,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub near: Option<f64>,
    pub within: Option<f64>,
    /// With the value at the point before.
    pub trend: Option<(Trend, Option<f64>)>,
    pub source: Option<String>,
    pub note: Option<String>,
    /// `None` if nothing was judged.
    pub held: Option<bool>,
    /// Why it could not be.
    pub not_judged: Option<String>,
}

/// The scenario's own expectations, and then a failed one for each point at which an invariant
/// broke while none of them counted on a violation.
pub(super) fn judge_all(plan: &Plan, points: &[Point]) -> Vec<Verdict> {
    const METRIC: &str = "violations.total";
    let mut verdicts: Vec<_> = plan.expectations.iter().flat_map(|it| judge(it, points)).collect();
    let mut is_foreseen = vec![false; points.len()];
    for Verdict { metric, point, value, held, .. } in &verdicts {
        // One that is only shown allows nothing.
        if let Some(point) = point.filter(|_| held.is_some()) {
            is_foreseen[point] |= metric.starts_with("violations.") && *value > Some(0.0);
        }
    }
    for (position, point) in points.iter().enumerate() {
        let value = point.metric(METRIC);
        if value > Some(0.0) && !is_foreseen[position] {
            let breach =
                point.findings.iter().find_map(|(_, it)| Some((it.invariant.as_ref()?, &it.what)));
            verdicts.push(Verdict {
                metric: METRIC.to_owned(),
                point: Some(position),
                at: point.params.clone(),
                value,
                max: Some(0.0),
                source: Some(UNFORESEEN.to_owned()),
                note: breach.map(|(name, what)| {
                    format!("{name} broke, and no expectation allows that: {what}")
                }),
                held: Some(false),
                ..Verdict::default()
            });
        }
    }
    verdicts
}

fn judge(expectation: &Picked<Expectation>, points: &[Point]) -> Vec<Verdict> {
    let Picked { item, points: picked } = expectation;
    let value_at = |point: usize| points[point].metric(&item.metric);
    let [min, max, near, within] = [&item.min, &item.max, &item.near, &item.within]
        .map(|figure| figure.as_ref().and_then(Figure::number));
    let skipped = Verdict {
        metric: item.metric.clone(),
        point: None,
        at: item.at_params(),
        value: None,
        min,
        max,
        near,
        within,
        trend: item.trend.map(|trend| (trend, None)),
        source: item.source.clone(),
        note: item.note.clone(),
        held: None,
        not_judged: None,
    };
    let verdict_at = |point: usize, trend| {
        let at = points[point].params.clone();
        let verdict =
            Verdict { point: Some(point), at, value: value_at(point), trend, ..skipped.clone() };
        match (verdict.decide(), doubt(&item.metric, &points[point])) {
            (Some(true), not_judged @ Some(_)) => Verdict { not_judged, ..verdict },
            (held, _) => Verdict { held, ..verdict },
        }
    };
    match item.trend {
        _ if picked.is_empty() => vec![skipped],
        Some(trend) => picked
            .windows(2)
            .map(|pair| verdict_at(pair[1], Some((trend, value_at(pair[0])))))
            .collect(),
        None => picked.iter().map(|&point| verdict_at(point, None)).collect(),
    }
}

impl Results {
    /// What passed without a verdict of its own.
    pub(crate) fn warnings(&self) -> BTreeSet<String> {
        let skipped = self.verdicts.iter().filter(|it| it.point.is_none());
        let skipped = skipped.map(|it| format!("an expectation on `{}` was skipped", it.metric));
        let judged = self.verdicts.iter().filter(|it| it.held.is_some());
        let named = FxHashSet::from_iter(judged.map(|it| (it.point, it.metric.clone())));
        let failed = FxHashSet::from_iter(
            self.verdicts.iter().filter(|it| it.is_unforeseen()).map(|it| it.point),
        );
        let broken = self.points.iter().enumerate().flat_map(|(position, point)| {
            point
                .findings
                .iter()
                .filter_map(move |(_, it)| Some((Some(position), it.invariant.as_ref()?)))
        });
        let unnamed = broken.filter(|(point, name)| {
            !failed.contains(point) && !named.contains(&(*point, format!("violations.{name}")))
        });
        let unnamed = unnamed.map(|(_, name)| format!("{name} broke, and no expectation names it"));
        skipped.chain(unnamed).collect()
    }
}

/// Why a `metric` that counts no violation at `point` would prove nothing.
pub(super) fn doubt(metric: &str, point: &Point) -> Option<String> {
    let share = point.metric("monitored_share").filter(|&it| it < LEAST_MONITORED_SHARE)?;
    let (_, stop) = point.findings.iter().find(|(_, finding)| finding.is_of_an_assumption())?;
    let is_about_none = metric.starts_with("violations.") && point.metric(metric) == Some(0.0);
    let percent = (1e3 * share).floor() / 10.0;
    is_about_none.then(|| format!("{percent}% of the run was monitored, because {}", stop.what))
}

impl Verdict {
    /// Whether it stands for no expectation, but for an invariant that broke where none allowed that.
    pub fn is_unforeseen(&self) -> bool {
        self.source.as_deref() == Some(UNFORESEEN)
    }

    pub(super) fn decide(&self) -> Option<bool> {
        let Some(value) = self.value else { return Some(false) };
        let conditions = [
            self.min.map(|min| value >= min),
            self.max.map(|max| value <= max),
            self.near
                .zip(self.within)
                .map(|(near, within)| (value - near).abs() <= within + near.abs() * ROUNDING),
            self.trend.map(|(trend, before)| match trend {
                Trend::Rising => before.is_some_and(|before| value > before),
                Trend::Falling => before.is_some_and(|before| value < before),
            }),
        ];
        conditions.into_iter().flatten().reduce(|all, one| all && one)
    }
}
