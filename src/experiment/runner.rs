//! Runs every repeat of every point.

use std::mem;

use super::pool::Pool;
use super::{Results, Shard, parallel, runs, verdict};
use crate::base::Result;

use crate::scenario::Plan;
use crate::sim::{Outputs, Trace, Watcher};

/// One run of a plan.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RunId {
    pub point: usize,
    pub repeat: u64,
}

/// Takes each measured lookup as it ends.
pub(crate) type Tracer<'a> = &'a mut dyn FnMut(RunId, Trace);

/// Holds finished runs, by their position among all of a plan's, so that none is done twice.
pub(crate) trait Archive: Sync {
    fn recall(&self, _run: usize) -> Result<Option<Outputs>> {
        Ok(None)
    }
    fn keep(&self, _run: usize, _outputs: &Outputs) -> Result<()> {
        Ok(())
    }
}

/// Holds nothing.
impl Archive for () {}

pub(crate) struct Runner<'a> {
    pub jobs: usize,
    /// Called from any thread with the further share of a run that has been done.
    pub progress: &'a (dyn Fn(f64) + Sync),
    /// With one, runs go one at a time, so that traces stream out in order.
    pub tracer: Option<Tracer<'a>>,
    pub archive: &'a dyn Archive,
}

impl Runner<'_> {
    pub fn run(self, plan: Plan) -> Result<Results> {
        let (mut points, mut pool) =
            (Vec::with_capacity(plan.points.len()), Pool::new(plan.catalog()));
        self.each_run(&plan, &runs_of(&plan, Shard::WHOLE), |id, outputs| {
            let point = &plan.points[id.point];
            pool.add(outputs);
            if pool.repeats() == point.settings.repeats.0 {
                points.push(
                    mem::replace(&mut pool, Pool::new(plan.catalog())).finish(point.params.clone()),
                );
            }
        })?;
        let verdicts = verdict::judge_all(&plan, &points);
        Ok(Results {
            plan,
            points,
            verdicts,
            diagnosis: Vec::new(),
            version: crate::VERSION.to_owned(),
        })
    }

    /// Only fills the archive.
    pub fn run_shard(self, plan: &Plan, shard: Shard) -> Result<()> {
        self.each_run(plan, &runs_of(plan, shard), |_, _| {})
    }

    /// Hands `take` the outputs of any `runs`, in order. The archive must hold nothing.
    pub fn run_some(
        self,
        plan: &Plan,
        runs: impl Iterator<Item = RunId>,
        take: impl FnMut(RunId, Outputs),
    ) -> Result<()> {
        self.each_run(plan, &Vec::from_iter(runs.enumerate()), take)
    }

    /// Hands `take` the outputs of `runs` in order, from the archive or afresh.
    fn each_run(
        self,
        plan: &Plan,
        runs: &[(usize, RunId)],
        mut take: impl FnMut(RunId, Outputs),
    ) -> Result<()> {
        let Self { jobs, progress, tracer, archive } = self;
        let obtain = |(run, id): (usize, RunId), tracer: Option<Tracer<'_>>| {
            let tracer = tracer.map(|tracer| tracer as _);
            let mut watcher = RunWatcher { id, done: 0.0, progress, tracer };
            let outputs = match archive.recall(run)? {
                Some(outputs) => outputs,
                None => {
                    let outputs =
                        runs::run(&plan.points[id.point].settings, id.repeat, &mut watcher)?;
                    archive.keep(run, &outputs)?;
                    outputs
                }
            };
            watcher.progressed(1.0);
            Ok(outputs)
        };
        let mut take = |nth: usize, outputs: Result<_>| outputs.map(|it| take(runs[nth].1, it));
        match tracer {
            Some(tracer) => {
                (0..runs.len()).try_for_each(|nth| take(nth, obtain(runs[nth], Some(tracer))))
            }
            None => parallel::in_order(runs.len(), jobs, |nth| obtain(runs[nth], None), take),
        }
    }
}

/// Each with its position among all of the plan's.
fn runs_of(plan: &Plan, shard: Shard) -> Vec<(usize, RunId)> {
    let repeats = |(point, repeats)| (0..repeats).map(move |repeat| RunId { point, repeat });
    let counts = plan.points.iter().map(|point| point.settings.repeats.0);
    let ids: Vec<RunId> = counts.enumerate().flat_map(repeats).collect();
    shard.runs(plan.runs()).map(|run| (run, ids[run])).collect()
}

struct RunWatcher<'a> {
    id: RunId,
    done: f64,
    progress: &'a (dyn Fn(f64) + Sync),
    tracer: Option<Tracer<'a>>,
}

impl Watcher for RunWatcher<'_> {
    fn wants_traces(&self) -> bool {
        self.tracer.is_some()
    }

    fn lookup_ended(&mut self, trace: Trace) {
        if let Some(tracer) = &mut self.tracer {
            tracer(self.id, trace);
        }
    }

    fn progressed(&mut self, share: f64) {
        (self.progress)(share - self.done);
        self.done = share;
    }
}
