//! Runs every repeat of every point.

use super::{Point, Results, parallel, verdict};
use crate::error::Result;
use crate::scenario::Plan;
use crate::sim::{self, Trace, Watcher};

/// One run of a plan.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RunId {
    pub point: usize,
    pub repeat: u64,
}

/// Takes each measured lookup as it ends.
pub(crate) type Tracer<'a> = &'a mut dyn FnMut(RunId, Trace);

pub(crate) struct Runner<'a> {
    pub jobs: usize,
    /// Called from any thread with the further share of a run that has been done.
    pub progress: &'a (dyn Fn(f64) + Sync),
    /// With one, runs go one at a time, so that traces stream out in order.
    pub tracer: Option<Tracer<'a>>,
}

impl Runner<'_> {
    pub fn run(self, plan: Plan) -> Result<Results> {
        let Self { jobs, progress, tracer } = self;
        let repeats = |(point, repeats)| (0..repeats).map(move |repeat| RunId { point, repeat });
        let runs: Vec<RunId> = plan
            .points
            .iter()
            .map(|point| point.settings.repeats.0)
            .enumerate()
            .flat_map(repeats)
            .collect();
        let run = |id: RunId, tracer: Option<Tracer<'_>>| {
            let mut watcher =
                RunWatcher { id, done: 0.0, progress, tracer: tracer.map(|tracer| tracer as _) };
            let outputs =
                sim::run(&plan.points[id.point].settings.setup(), id.repeat, &mut watcher);
            watcher.progressed(1.0);
            outputs
        };

        let mut points: Vec<_> =
            plan.points.iter().map(|point| Point::new(point.params.clone())).collect();
        match tracer {
            Some(tracer) => {
                runs.iter().for_each(|&id| points[id.point].add_repeat(run(id, Some(tracer))))
            }
            None => parallel::in_order(
                runs.len(),
                jobs,
                |index| run(runs[index], None),
                |index, outputs| {
                    points[runs[index].point].add_repeat(outputs);
                    Ok(())
                },
            )?,
        }
        let verdicts =
            plan.expectations.iter().flat_map(|picked| verdict::judge(picked, &points)).collect();
        Ok(Results { plan, points, verdicts })
    }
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
