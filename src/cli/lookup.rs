//! `chordsim lookup`.

use std::path::Path;

use clap::Args;

use super::select::{Moment, Ring};
use super::{Status, program, terminal};
use crate::base::{Error, PlainId, Result};
use crate::experiment::{self, probe};
use crate::report::explain::Explanation;
use crate::report::lookup;

/// Trace one lookup
#[derive(Args)]
pub(super) struct Lookup {
    #[command(flatten)]
    ring: Ring,
    #[command(flatten)]
    moment: Moment,
    /// The node that starts it, in decimal, as 0x hexadecimal, or as sha1:NAME
    #[arg(long, value_name = "ID")]
    from: PlainId,
    /// The key to look up
    #[arg(long, value_name = "ID")]
    key: PlainId,
    /// Show each node's table, and why it chose as it did
    #[arg(long)]
    explain: bool,
    /// Print JSON in place of text
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    program: program::Choice,
}

impl Lookup {
    pub fn execute(self) -> Result<Status> {
        let plan = self.ring.plan_after(|scenario| self.program.apply(scenario))?;
        let at = self.moment.of(&plan);
        let (trace, explanation) = if self.explain {
            if !plan.first().overlay.abilities().explains_hops {
                let error = Error::new(
                    "`--explain` is for Chord alone, and only our own node, with one path and no liars",
                );
                return Err(error.help("leave it out, to see the path and the outcome".to_owned()));
            }
            let mut probe = probe(&plan, at)?;
            let trace = probe.lookup(self.from, self.key)?;
            let explanation =
                Explanation::of(&trace, &probe, &plan.points[0].settings.chord_in_force().routing);
            (trace, Some(explanation))
        } else {
            let watched = self.program.watch(&plan, Path::new("results/lookup"));
            (watched(experiment::trace(&plan, at, self.from, self.key))?, None)
        };
        terminal::warn_about(&plan);
        terminal::print(match self.json {
            true => lookup::json(&trace, explanation.as_ref()),
            false => lookup::text(
                &trace,
                explanation.as_ref(),
                plan.first().overlay.abilities().counts_the_owner,
                &plan.names,
                self.key.name(),
            ),
        })?;
        Ok(Status::Passed)
    }
}
