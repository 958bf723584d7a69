//! Checking every point before any runs, and what a user should know of them.

use rustc_hash::FxHashSet;

use super::grid::Grid;
use super::inputs::Inputs;
use super::networks::Networks;
use super::plan::blame;
use super::source::Source;
use super::{Expectation, Figure, Picked, PlannedPoint, Simulation, twins};
use crate::base::Result;

#[derive(Default)]
pub(super) struct Review {
    /// Peak bytes of the largest run.
    pub memory: u64,
    /// What was found in the input files.
    pub facts: Vec<String>,
    doubts: Vec<String>,
    /// For each point, its settings that will make lookups fail.
    misleading: Vec<Vec<String>>,
}

impl Review {
    pub fn of(
        grid: &Grid,
        inputs: &Inputs,
        networks: &mut Networks,
        source: &Source,
    ) -> Result<Self> {
        let (mut review, mut said) = (Self::default(), FxHashSet::default());
        for (position, point) in grid.points.iter().enumerate() {
            let explain = |invalid| match grid.placed.get(position) {
                Some(placed) => placed.explain(invalid),
                None => invalid,
            };
            point
                .settings
                .validate(point.settings.repeats.0)
                .map_err(|it| blame(explain(it), point, source))?;
            let (facts, doubts) = inputs.check(point)?;
            review.facts.extend(facts.into_iter().filter(|it| said.insert(it.clone())));
            review.doubts.extend(doubts.into_iter().filter(|it| said.insert(it.clone())));
            let Simulation { setup, overlay } = point.settings.simulation();
            let mut forecast = overlay.forecast(&setup, networks.of(&point.settings));
            forecast.warnings.extend(point.settings.ignored(&*overlay));
            review.memory = forecast.memory.max(review.memory);
            review.misleading.push(forecast.warnings);
        }
        review.doubts.extend(twins::warning(&grid.points));
        Ok(review)
    }

    /// Each once, with the first point that it is about. A point that is expected to fail lookups
    /// shows a weakness on purpose, and gets none for its settings.
    pub fn warnings(
        &self,
        points: &[PlannedPoint],
        expectations: &[Picked<Expectation>],
    ) -> Vec<String> {
        let expects_failures = |it: &&Picked<Expectation>| {
            let [min, near, within] = [&it.item.min, &it.item.near, &it.item.within]
                .map(|it| it.as_ref().and_then(Figure::number));
            it.item.metric == "failure_rate"
                && (min > Some(0.0) || within.is_some() && near > within)
        };
        let on_purpose = FxHashSet::from_iter(
            expectations.iter().filter(expects_failures).flat_map(|it| &it.points),
        );
        let (mut warnings, mut said) = (self.doubts.clone(), FxHashSet::default());
        for (position, misleading) in self.misleading.iter().enumerate() {
            let label = Some(points[position].label()).filter(|label| !label.is_empty());
            let place = label.map(|label| format!(" (first where {label})")).unwrap_or_default();
            let new =
                misleading.iter().filter(|&it| !on_purpose.contains(&position) && said.insert(it));
            warnings.extend(new.map(|warning| format!("{warning}{place}")));
        }
        let faults = || points.iter().map(|point| &point.settings.faults);
        if faults().any(|it| it.levels.is_some())
            && faults().all(|it| it.missing_fingers.0 + it.dead_fingers.0 == 0.0)
        {
            let idle =
                "`faults.levels` damages nothing without `missing_fingers` or `dead_fingers`";
            warnings.push(idle.to_owned());
        }
        warnings
    }
}
