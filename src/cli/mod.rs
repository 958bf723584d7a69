//! The command line: the only floor with a terminal, a wall clock or output files.

mod bound;
mod catalog;
mod check;
mod folder;
mod lookup;
mod progress;
mod ring;
mod run;
mod select;
mod terminal;

use std::process::ExitCode;

use annotate_snippets::Renderer;
use clap::{Parser, Subcommand};

use crate::error::Result;

/// A deterministic simulator of the Chord distributed hash table
#[derive(Parser)]
#[command(name = "chordsim", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Run),
    Check(check::Check),
    List(catalog::List),
    Show(catalog::Show),
    Ring(ring::Tables),
    Lookup(lookup::Lookup),
    Bound(bound::Bound),
}

/// How a command that did its work came out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Passed = 0,
    /// An expectation failed, an invariant broke, or a comparison found a difference.
    Failed = 1,
}

const BAD_INPUT: u8 = 2;

/// Runs the `chordsim` command.
pub fn main() -> ExitCode {
    match Cli::parse().command.execute() {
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
            Self::Check(command) => command.execute(),
            Self::List(command) => command.execute(),
            Self::Show(command) => command.execute(),
            Self::Ring(command) => command.execute(),
            Self::Lookup(command) => command.execute(),
            Self::Bound(command) => command.execute(),
        }
    }
}
