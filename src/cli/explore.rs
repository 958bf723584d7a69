//! `chordsim explore`.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;

use super::progress::Progress;
use super::select::{Ring, require_chord};
use super::{Status, folder, program, terminal};
use crate::base::{Error, Result};
use crate::experiment::{probe, record};
use crate::overlays::chord::inspect::recorder::Limit;
use crate::overlays::chord::settings;
use crate::report::{explorer, page};
use crate::scenario::Plan;

/// A page holds a reason for every choice, and some reasons name a whole list.
const MOST_SUCCESSORS: usize = 32;

/// Write a web page on which to explore a ring of up to 256 nodes
///
/// Drag a key round the circle, step through its lookup, and see each node's fingers. A living
/// scenario, or a counterexample, also gets a slider that moves through its history.
#[derive(Args)]
pub(super) struct Explore {
    #[command(flatten)]
    ring: Ring,
    /// The page to write
    #[arg(long, value_name = "FILE", default_value = "explorer.html")]
    out: PathBuf,
    #[command(flatten)]
    program: program::Choice,
}

impl Explore {
    pub fn execute(self) -> Result<Status> {
        let plan = self.ring.plan_after(|scenario| self.program.apply(scenario))?;
        require_chord(&plan, "explore", |it| it.abilities().can_be_explored)?;
        check_size(&plan.points[0].settings.ring)?;
        make_way(&self.out)?;
        terminal::warn_about(&plan);
        let watched = self.program.watch(&plan, self.out.parent().unwrap_or(&self.out));
        let page = watched(page_of(&plan))?;
        folder::replace_file(&self.out, page.as_bytes())?;
        terminal::print(format!("{}\n", self.out.display()))?;
        Ok(Status::Passed)
    }
}

fn page_of(plan: &Plan) -> Result<String> {
    let (mut probe, recording) = (probe(plan, None)?, record(&plan.points[0].settings));
    if let Some(notice) = recording.as_ref().and_then(explorer::early_end) {
        terminal::warn(&notice);
    }
    let bar = Progress::new(&plan.name, 1);
    explorer::page(plan, &mut probe, recording.as_ref(), &|share| bar.advance(share))
}

fn check_size(ring: &settings::Ring) -> Result<()> {
    let (nodes, successors) = (ring.ids().size(), ring.list_length());
    let (limit, found, field) = if nodes > Limit::Nodes.most() {
        (format!("{} nodes", Limit::Nodes.most()), nodes, "ring.nodes=32")
    } else if successors > MOST_SUCCESSORS {
        (format!("{MOST_SUCCESSORS} successors a node"), successors, "ring.successors=8")
    } else {
        return Ok(());
    };
    let message = format!("the explorer takes up to {limit}, and this ring has {found}");
    Err(Error::new(message).help(format!(
        "shrink it, as with `--set {field}`, or use `chordsim lookup --explain` and \
         `chordsim ring`, which take any ring"
    )))
}

/// Makes the folder, and refuses to replace anything but an empty file or one of our pages.
fn make_way(out: &Path) -> Result<()> {
    let is_spare = |text: String| text.is_empty() || text.contains(page::SIGNATURE);
    if out.exists() && !(out.is_file() && fs::read_to_string(out).is_ok_and(is_spare)) {
        return Err(Error::io("replace", out, "it is not a page that chordsim wrote")
            .help("name another file with `--out`".to_owned()));
    }
    out.parent().map_or(Ok(()), fs::create_dir_all).map_err(|cause| Error::io("write", out, cause))
}
