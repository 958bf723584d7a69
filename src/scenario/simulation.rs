//! One point of a scenario as the floors below take it: the engine's settings, and one overlay.

use super::Document;
use crate::overlays::chord::inspect::AnyWorld;
use crate::overlays::{Overlay, Watch};
use crate::sim::{self, Control, Run, Setup};

pub(crate) struct Simulation<'a> {
    pub setup: Setup<'a>,
    pub overlay: Box<dyn Overlay>,
}

impl Document {
    pub fn simulation(&self) -> Simulation<'_> {
        let mut setup = Setup {
            seed: self.seed.0,
            ids: self.ring.ids(),
            failures: self.faults.failures(),
            keys: &self.keys,
            network: &self.network,
            lookups: &self.lookups,
            by_level: self.lookups.by_level.unwrap_or(self.faults.levels.is_some()),
            timeouts: self.routing.timeouts(),
            maintenance: self
                .maintenance
                .as_ref()
                .map(|it| sim::Maintenance { timers: it.timers, ..Default::default() }),
            churn: self.churn_process(),
            same_address: self.churn.as_ref().is_some_and(|it| it.same_address == Some(true)),
            has_workload: false,
            script: &self.script,
            search: self.search.as_ref(),
            warmup: self.warmup,
            duration: self.duration,
        };
        let overlay = self.build_overlay();
        overlay.complete(&mut setup);
        Simulation { setup, overlay }
    }

    /// The `churn` section, unless it only says how machines return.
    pub(super) fn churn_process(&self) -> Option<&sim::Churn> {
        self.churn.as_ref().filter(|churn| churn.has_process())
    }
}

impl Simulation<'_> {
    /// The run of a valid point. `upcast` turns its world into the trait object that the caller needs.
    pub fn start<W: Control + ?Sized>(
        &self,
        repeat: u64,
        watch: Watch,
        upcast: fn(AnyWorld) -> Box<W>,
    ) -> Run<W> {
        let seed = self.setup.run_seed(repeat);
        Run::new(&self.setup, seed, upcast(self.overlay.world(&self.setup, seed, watch)))
    }
}
