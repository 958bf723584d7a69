//! `chordsim ring`.

use clap::Args;

use super::select::{Moment, Ring, require_chord};
use super::{Status, terminal};
use crate::base::Result;
use crate::experiment::probe;
use crate::report::ring;

/// Print each node's successor list and finger table
#[derive(Args)]
pub(super) struct Tables {
    #[command(flatten)]
    ring: Ring,
    #[command(flatten)]
    moment: Moment,
    /// Print JSON in place of tables
    #[arg(long)]
    json: bool,
}

impl Tables {
    pub fn execute(self) -> Result<Status> {
        let plan = self.ring.plan()?;
        require_chord(&plan, "ring", |it| it.ring().is_some())?;
        let (probe, base) =
            (probe(&plan, self.moment.of(&plan))?, plan.points[0].settings.ring.base.0);
        match self.json {
            true => terminal::print_each(ring::json(&probe, &plan.names, base))?,
            false => terminal::print_each(ring::text(&probe, &plan.names))?,
        }
        Ok(Status::Passed)
    }
}
