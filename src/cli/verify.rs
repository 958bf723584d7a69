//! `chordsim verify`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::{Status, terminal};
use crate::error::Result;
use crate::overlays::chord::inspect::Dump;
use crate::report::number::counted;
use crate::report::table::Tone;

/// List the wrong pointers and the broken invariants of a real ring
///
/// A pointer to a node that is not listed is a dead one. The exit status is 1 if anything is wrong.
#[derive(Args)]
pub(super) struct Verify {
    /// The ring's pointers, in the form that `ring --json` prints
    dump: PathBuf,
    /// Print JSON in place of text
    #[arg(long)]
    json: bool,
}

impl Verify {
    pub fn execute(self) -> Result<Status> {
        let dump = Dump::read(&self.dump)?;
        dump.remark.inspect(|remark| terminal::warn(remark));
        let (nodes, flaws, breaches) = (dump.nodes.len(), dump.flaws(), dump.breaches());
        let is_right = flaws.is_empty() && breaches.is_empty();
        if self.json {
            let invariants = Vec::from_iter(breaches.iter().map(|(name, _)| name));
            terminal::print(format!(
                "{}\n",
                json!({"nodes": nodes, "wrong": flaws, "invariants": invariants})
            ))?;
        } else {
            let broken = breaches.iter().map(|(name, what)| format!("{name} is broken: {what}\n"));
            let [wrong, all] = [counted(flaws.len(), "wrong pointer"), counted(nodes, "node")];
            let score = format!("{all}, {wrong}, {}", counted(breaches.len(), "broken invariant"));
            let score = if is_right { Tone::Good } else { Tone::Bad }.paint(&score) + "\n";
            terminal::print_each(
                flaws.iter().map(|flaw| format!("{flaw}\n")).chain(broken).chain([score]),
            )?;
        }
        Ok(if is_right { Status::Passed } else { Status::Failed })
    }
}
