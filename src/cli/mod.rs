//! The command line: the only floor with a terminal, a wall clock or output files.

mod bound;
mod catalog;
mod check;
mod compare;
mod explore;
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

use annotate_snippets::Renderer;
use clap::{Parser, Subcommand};

use crate::error::Result;

/// A deterministic simulator of the Chord distributed hash table
///
/// Results go to standard output; progress, timing and warnings go to standard error.
///
/// The exit status is 0 when all is done; 1 when an expectation failed, an invariant broke, a
/// comparison found a difference, or no candidate was feasible; and 2 for bad input or an I/O error.
#[derive(Parser)]
#[command(name = "chordsim", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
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

const BAD_INPUT: u8 = 2;

/// Runs the `chordsim` command.
pub fn main() -> ExitCode {
    exit_code(Cli::parse().command.execute())
}

/// The same for a program that must first `add` a protocol of its own.
pub(crate) fn main_after(add: fn() -> Result<()>) -> ExitCode {
    exit_code(
        add()
            .and_then(|()| journal::cover_this_program())
            .and_then(|()| Cli::parse().command.execute()),
    )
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
