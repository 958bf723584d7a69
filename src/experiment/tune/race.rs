//! Spends repeats only on the candidates that may still win. What is run depends on the results
//! alone, so the number of jobs changes nothing.

use std::ops::Range;

use super::{Candidate, Tuning, judge};
use crate::base::Result;
use crate::experiment::pool::Pool;
use crate::experiment::{Point, Results, RunId, Runner};
use crate::scenario::Plan;

/// A candidate is judged after 1, 3, 9, ... repeats, which leaves several to run side by side.
const GROWTH: u64 = 3;

pub(crate) struct Race<'a> {
    pub jobs: usize,
    /// Whether every candidate gets all its repeats.
    pub is_exhaustive: bool,
    /// Told of so many more runs, before they start.
    pub announce: &'a dyn Fn(u64),
    pub progress: &'a (dyn Fn(f64) + Sync),
}

impl Race<'_> {
    pub fn run(&self, plan: Plan, cost: String) -> Result<Tuning> {
        let (mut pools, mut points) = (Vec::new(), Vec::new());
        let first = |at| 0..if self.is_exhaustive { repeats(&plan, at) } else { 1 };
        let all = Vec::from_iter((0..plan.points.len()).map(|at| (at, first(at))));
        self.add(&plan, &all, None, |point, pool| {
            points.push(point);
            pools.push(pool);
        })?;
        let judged = points.iter().enumerate().map(|(at, it)| Candidate::new(&plan, at, it, &cost));
        let (candidates, version) = (judged.collect(), crate::VERSION.to_owned());
        let results = Results { plan, points, verdicts: vec![], diagnosis: vec![], version };
        let mut tuning = Tuning { results, cost, candidates };

        while let Some(at) = next(&tuning) {
            let Tuning { results: Results { plan, points, .. }, cost, candidates } = &mut tuning;
            let (done, all) = (points[at].repeats, repeats(plan, at));
            if candidates[at].is_finished {
                self.add(plan, &[(at, all..2 * all)], None, |fresh, _| {
                    let targets = judge(plan, at, &fresh, cost);
                    candidates[at].confirmation = Some((fresh, targets));
                })?;
            } else {
                let more = [(at, done..all.min(GROWTH * done))];
                self.add(plan, &more, pools[at].take(), |point, pool| {
                    candidates[at] = Candidate::new(plan, at, &point, cost);
                    (points[at], pools[at]) = (point, pool);
                })?;
            }
        }
        Ok(tuning)
    }

    /// Runs some repeats of each of some points, the first on top of its `earlier` ones. `take` gets
    /// each point, and its pool if there are repeats to come.
    fn add(
        &self,
        plan: &Plan,
        work: &[(usize, Range<u64>)],
        mut earlier: Option<Pool>,
        mut take: impl FnMut(Point, Option<Pool>),
    ) -> Result<()> {
        let runs = work.iter().cloned();
        let runs = runs.flat_map(|(point, range)| range.map(move |repeat| RunId { point, repeat }));
        (self.announce)(runs.clone().count() as u64);
        let runner =
            Runner { jobs: self.jobs, progress: self.progress, tracer: None, archive: &() };
        let mut ends = work.iter().map(|(_, range)| range.end).peekable();
        runner.run_some(plan, runs, |id, outputs| {
            let mut pool = earlier.take().unwrap_or_else(|| Pool::new(plan.catalog()));
            pool.add(outputs);
            match ends.next_if_eq(&(id.repeat + 1)) {
                None => earlier = Some(pool),
                Some(end) => {
                    let unfinished = (end < repeats(plan, id.point)).then(|| pool.clone());
                    take(pool.finish(plan.points[id.point].params.clone()), unfinished);
                }
            }
        })
    }
}

fn repeats(plan: &Plan, at: usize) -> u64 {
    plan.points[at].settings.repeats.0
}

/// The candidate that needs more repeats, or fresh ones. `None` once the answer stands.
fn next(tuning: &Tuning) -> Option<usize> {
    let (best, candidates) = (tuning.best(), &tuning.candidates);
    let may_win = |&at: &usize| {
        let is_dearer = best.is_some_and(|best| is_clearly_dearer(tuning, at, best));
        !candidates[at].is_finished && candidates[at].has_missed_nothing() && !is_dearer
    };
    tuning.ranked().into_iter().find(may_win).or_else(|| match best {
        Some(best) => candidates[best].confirmation.is_none().then_some(best),
        // One that was stopped early may only seem to be the nearest.
        None => Some(tuning.nearest()).filter(|&at| !candidates[at].is_finished),
    })
}

/// Whether `one` cost more in each of its repeats than `other` did in any.
fn is_clearly_dearer(tuning: &Tuning, one: usize, other: usize) -> bool {
    let costs = |at: usize| {
        let point = &tuning.results.points[at];
        let column = point.catalog.column(&tuning.cost);
        point.runs.iter().filter_map(move |run| run.get(column?))
    };
    costs(one).reduce(f64::min) > costs(other).reduce(f64::max)
}
