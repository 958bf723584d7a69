//! `chordsim verify`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::{Status, terminal};
use crate::base::{Error, Result};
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
        let [given, not_given] = dump.given_and_not();
        if given == 0 {
            return Err(Error::io(
                "verify",
                &self.dump,
                "it gives no pointer, so there is nothing to judge",
            ));
        }
        let (nodes, flaws, breaches) = (dump.nodes.len(), dump.flaws(), dump.breaches());
        let (are_judged, breaches) = (breaches.is_some(), breaches.unwrap_or_default());
        let is_right = flaws.is_empty() && breaches.is_empty();
        if !are_judged {
            let lacking = counted(dump.without_successor().len(), "node");
            terminal::warn(&format!(
                "the invariants are not judged: the dump gives no successor for {lacking}"
            ));
        }
        if self.json {
            let invariants = Vec::from_iter(breaches.iter().map(|(name, _)| name));
            let mut fields = json!({"nodes": nodes, "wrong": flaws, "invariants": invariants});
            if not_given > 0 {
                (fields["not_given"], fields["invariants_judged"]) =
                    (not_given.into(), are_judged.into());
            }
            terminal::print(format!("{fields}\n"))?;
        } else {
            let broken = breaches.iter().map(|(name, what)| format!("{name} is broken: {what}\n"));
            let mut score = vec![counted(nodes, "node"), counted(flaws.len(), "wrong pointer")];
            score.push(if are_judged {
                counted(breaches.len(), "broken invariant")
            } else {
                "invariants not judged".to_owned()
            });
            score.extend((not_given > 0).then(|| counted(not_given, "pointer") + " not given"));
            let tone = match (is_right, are_judged) {
                (false, _) => Tone::Bad,
                (_, true) => Tone::Good,
                (_, false) => Tone::Plain,
            };
            let score = tone.paint(&score.join(", ")) + "\n";
            terminal::print_each(
                flaws.iter().map(|flaw| format!("{flaw}\n")).chain(broken).chain([score]),
            )?;
        }
        Ok(if is_right { Status::Passed } else { Status::Failed })
    }
}
