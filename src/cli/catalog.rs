//! `chordsim list` and `chordsim show`.

use clap::Args;

use super::{Status, terminal};
use crate::base::Result;
use crate::report::table::Tone;
use crate::scenario::{Scenario, bundled};

/// List the bundled scenarios, each with the question that it answers
#[derive(Args)]
pub(super) struct List {}

impl List {
    pub fn execute(self) -> Result<Status> {
        let all = bundled::all();
        let width = all.iter().map(|found| found.name.len()).max().unwrap_or(0);
        let line = |found: &bundled::Bundled| {
            let name = Tone::Strong.paint(&format!("{:width$}", found.name));
            Ok(format!("{name}  {}\n", Tone::Plain.paint(Scenario::bundled(found.name)?.about())))
        };
        terminal::print(all.iter().map(line).collect::<Result<String>>()?)?;
        Ok(Status::Passed)
    }
}

/// What the docs use besides the bundled scenarios, for those who have no checkout.
const FILES: [(&str, &str); 3] = [
    ("tune.ron", include_str!("../../scenarios/tune.ron")),
    ("node.py", include_str!("../../examples/node.py")),
    ("store.py", include_str!("../../examples/store.py")),
];

/// Print a bundled scenario, or a node in Python, to start your own from
#[derive(Args)]
pub(super) struct Show {
    /// A name that `chordsim list` gives, or a file: node.py, store.py or tune.ron
    name: String,
}

impl Show {
    pub fn execute(self) -> Result<Status> {
        let file = self.name.trim_start_matches("examples/").trim_start_matches("scenarios/");
        terminal::print(match FILES.iter().find(|(name, _)| *name == file) {
            Some((_, text)) => text,
            None => bundled::named(&self.name)?.text,
        })?;
        Ok(Status::Passed)
    }
}
