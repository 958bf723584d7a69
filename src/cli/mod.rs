//! The command line: the only floor with a terminal, a wall clock or output files.

mod bound;
mod catalog;
mod check;
mod compare;
mod explore;
mod failure;
mod folder;
mod journal;
mod lookup;
mod manual;
mod merge;
mod output;
mod plot;
mod program;
mod progress;
mod ring;
mod run;
mod search;
mod select;
mod shards;
mod shelf;
mod terminal;
mod tune;
mod verify;

use std::process::ExitCode;
use std::sync::OnceLock;

use annotate_snippets::Renderer;
use clap::{Parser, Subcommand};

use crate::base::Result;
use crate::scenario::Protocols;

/// A deterministic simulator of the Chord distributed hash table
///
/// Results go to standard output; progress, timing and warnings go to standard error.
///
/// The exit status is 0 when what was asked was judged, and held; 1 when an expectation failed or
/// could not be judged, an invariant broke, a comparison found a difference, or no candidate was
/// feasible; and 2 for bad input or an I/O error.
#[derive(Parser)]
#[command(name = "chordsim", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Also exit 1 after any warning
    #[arg(long, global = true, display_order = 900)]
    strict: bool,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Run),
    Plot(plot::Plot),
    Check(check::Check),
    List(catalog::List),
    Show(catalog::Show),
    Ring(ring::Tables),
    Lookup(lookup::Lookup),
    Explore(explore::Explore),
    Verify(verify::Verify),
    Bound(bound::Bound),
    Search(search::Search),
    Tune(tune::Tune),
    Compare(compare::Compare),
    Merge(merge::Merge),
    Completions(manual::Completions),
    Man(manual::Manual),
}

/// How a command that did its work came out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Passed = 0,
    /// An expectation failed, an invariant broke, or a comparison found a difference.
    Failed = 1,
}

static PROTOCOLS: OnceLock<Protocols> = OnceLock::new();

const BAD_INPUT: u8 = 2;

/// Runs the `chordsim` command.
pub fn main() -> ExitCode {
    exit_code(Cli::parse().execute())
}

/// The same for a program that has `protocols` of its own.
pub(crate) fn main_with(protocols: Result<Protocols>) -> ExitCode {
    exit_code(protocols.and_then(|protocols| {
        PROTOCOLS.get_or_init(|| protocols);
        journal::cover_this_program()?;
        Cli::parse().execute()
    }))
}

/// Those that this command's scenarios may name.
fn protocols() -> &'static Protocols {
    PROTOCOLS.get_or_init(Protocols::default)
}

fn exit_code(status: Result<Status>) -> ExitCode {
    match status {
        Ok(status) => ExitCode::from(status as u8),
        Err(error) => {
            terminal::note(error.render(&Renderer::styled()));
            ExitCode::from(BAD_INPUT)
        }
    }
}

impl Cli {
    fn execute(self) -> Result<Status> {
        let status = self.command.execute()?;
        if status == Status::Passed && self.strict && terminal::has_warned() {
            terminal::remark("--strict: there were warnings");
            return Ok(Status::Failed);
        }
        Ok(status)
    }
}

impl Command {
    fn execute(self) -> Result<Status> {
        match self {
            Self::Run(command) => command.execute(),
            Self::Plot(command) => command.execute(),
            Self::Check(command) => command.execute(),
            Self::List(command) => command.execute(),
            Self::Show(command) => command.execute(),
            Self::Ring(command) => command.execute(),
            Self::Lookup(command) => command.execute(),
            Self::Explore(command) => command.execute(),
            Self::Verify(command) => command.execute(),
            Self::Bound(command) => command.execute(),
            Self::Search(command) => command.execute(),
            Self::Tune(command) => command.execute(),
            Self::Compare(command) => command.execute(),
            Self::Merge(command) => command.execute(),
            Self::Completions(command) => command.execute(),
            Self::Man(command) => command.execute(),
        }
    }
}
