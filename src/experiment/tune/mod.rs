//! Picks the cheapest point of a sweep that meets every expectation with room to spare.

mod race;
mod target;

pub(crate) use race::Race;
pub(crate) use target::{Bound, Target};

use super::{Point, Results};
use crate::base::{Error, Result};

use crate::scenario::Plan;
use crate::sim::measure::Kind;
use target::Limits;

pub(crate) struct Tuning {
    pub results: Results,
    /// The metric to minimize.
    pub cost: String,
    /// One for each point.
    pub candidates: Vec<Candidate>,
}

pub(crate) struct Candidate {
    pub targets: Vec<Target>,
    /// Whether it has had all the repeats that the scenario asks for.
    pub is_finished: bool,
    /// A count is scaled up to all the repeats, and so is its interval.
    pub cost: Option<f64>,
    pub cost_ci95: Option<[f64; 2]>,
    /// Its targets on repeats that took no part in the choice.
    pub confirmation: Option<(Point, Vec<Target>)>,
}

/// Whether `plan` can be tuned. Returns a warning for each expectation that is no target.
pub(crate) fn validate(plan: &Plan) -> Result<Vec<String>> {
    let (targets, others): (Vec<_>, Vec<_>) = (plan.expectations.iter())
        .partition(|it| !it.points.is_empty() && Limits::of(&it.item).is_some());
    if targets.is_empty() {
        let help = r#"give it one, such as `expect: [(metric: "failure_rate", max: 0.001)]`"#;
        return Err(Error::new(format!("`{}` has no target", plan.name)).help(help.to_owned()));
    }
    for point in &plan.points {
        let repeats = point.settings.repeats.0;
        if repeats < 2 {
            let error = Error::new("a target is judged by its interval, which needs two repeats");
            return Err(error.help("add `--set repeats=5`".to_owned()));
        }
        point.settings.validate(2 * repeats).map_err(|invalid| {
            invalid.error.note("in the further repeats that would confirm the winner")
        })?;
    }
    let why = "is no target: it has no limits, or picks no point";
    Ok(others.iter().map(|it| format!("an expectation on `{}` {why}", it.item.metric)).collect())
}

impl Tuning {
    /// The positions of all the candidates, cheapest first.
    pub fn ranked(&self) -> Vec<usize> {
        let cost = |&at: &usize| self.candidates[at].cost.unwrap_or(f64::INFINITY);
        let mut ranked = Vec::from_iter(0..self.candidates.len());
        ranked.sort_by(|one, other| cost(one).total_cmp(&cost(other)));
        ranked
    }

    /// Cheapest first.
    pub fn feasible(&self) -> Vec<usize> {
        self.ranked().into_iter().filter(|&at| self.candidates[at].is_feasible()).collect()
    }

    pub fn best(&self) -> Option<usize> {
        self.feasible().first().copied()
    }

    /// The candidate that missed the fewest targets, and those by the least.
    pub fn nearest(&self) -> usize {
        let shortfall = |&at: &usize| {
            let missed = || self.candidates[at].missed();
            (missed().count(), missed().map(Target::shortfall).sum::<f64>())
        };
        let ranked = self.ranked().into_iter().map(|at| (shortfall(&at), at));
        let nearest = ranked.min_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        nearest.expect("a sweep has a point").1
    }
}

impl Candidate {
    fn new(plan: &Plan, position: usize, point: &Point, cost: &str) -> Self {
        let repeats = plan.points[position].settings.repeats.0;
        let is_count = point.catalog.column(cost).is_some_and(|it| it.metric.kind == Kind::Count);
        let scale = if is_count { repeats as f64 / point.repeats as f64 } else { 1.0 };
        Self {
            targets: judge(plan, position, point, cost),
            is_finished: point.repeats == repeats,
            cost: point.metric(cost).map(|cost| cost * scale),
            cost_ci95: point.ci95(cost).map(|ends| ends.map(|end| end * scale)),
            confirmation: None,
        }
    }

    pub fn is_feasible(&self) -> bool {
        self.is_finished && self.has_missed_nothing()
    }

    pub fn has_missed_nothing(&self) -> bool {
        self.missed().next().is_none()
    }

    /// Those of its confirmation if it had one, since it met all the others to get there.
    pub fn latest_targets(&self) -> &[Target] {
        self.confirmation.as_ref().map_or(&self.targets, |(_, targets)| targets)
    }

    /// Until it is finished, only those that further repeats would not mend.
    pub fn missed(&self) -> impl Iterator<Item = &Target> {
        let targets = self.latest_targets().iter();
        targets.filter(|it| if self.is_finished { !it.is_met() } else { it.is_clearly_missed })
    }
}

/// The scenario's targets at `position`. A broken invariant, or a cost that was not measured, is a
/// missed one besides.
fn judge(plan: &Plan, position: usize, point: &Point, cost: &str) -> Vec<Target> {
    let engine = plan.points[position].settings.simulation().setup;
    let seconds = engine.expected_secs() - engine.warmup.secs();
    let target = |metric: &str, limits| Target::judge(metric, limits, point, seconds);
    let expected = plan.expectations.iter().filter(|it| it.points.contains(&position));
    let mut targets: Vec<_> =
        expected.filter_map(|it| Some(target(&it.item.metric, Limits::of(&it.item)?))).collect();
    let is_missed = |it: &Target| it.metric.starts_with("violations.") && !it.is_met();
    if point.metric("violations.total") > Some(0.0) && !targets.iter().any(is_missed) {
        targets.push(target("violations.total", Limits { min: None, max: Some(0.0) }));
    }
    if point.metric(cost).is_none() {
        targets.push(target(cost, Limits { min: None, max: None }));
    }
    targets
}
