//! `chordsim bound`.

use std::num::NonZeroUsize;
use std::path::Path;

use clap::{Args, value_parser};

use super::progress::Progress;
use super::{Status, program, terminal};
use crate::base::{Fraction, MAX_BITS, Result, Space};
use crate::experiment::{bound, capacity};
use crate::report;

const RINGS: usize = 2_000;
const LOOKUPS_OF_A_PROGRAM: usize = 10_000;

/// Test that no lookup on a ring of m bits takes m hops, and that every hop more than halves the distance
#[derive(Args)]
pub(super) struct Bound {
    /// The bits of the ring. Up to 4, or 3 with a program, every ring, origin and key is tried
    #[arg(long, value_name = "M", value_parser = value_parser!(u32).range(1..=i64::from(MAX_BITS)))]
    bits: u32,
    /// Above that, how many rings to try: the worst case, then random and clustered ones [default: 2000]
    #[arg(long, value_name = "N")]
    rings: Option<NonZeroUsize>,
    /// In place of that, try rings until this many lookups are made [default for a program: 10000]
    #[arg(long, value_name = "N", conflicts_with = "rings")]
    lookups: Option<NonZeroUsize>,
    /// The seed of those rings
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Drop each finger with this chance, to see the bound break
    #[arg(long, value_name = "FRACTION", default_value = "0", value_parser = fraction)]
    missing_fingers: Fraction,
    /// Rings at a time [default: one a core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    program: program::Choice,
}

impl Bound {
    pub fn execute(self) -> Result<Status> {
        let Self { bits, rings, lookups, seed, missing_fingers, jobs, json, program } = self;
        let usual = (program.is_given() && rings.is_none()).then_some(LOOKUPS_OF_A_PROGRAM);
        let most_lookups = lookups.map(NonZeroUsize::get).or(usual);
        let samples = rings.map(NonZeroUsize::get).or(most_lookups).unwrap_or(RINGS);
        let (space, is_of_a_program) = (Space::new(bits), program.is_given());
        let bound =
            bound::Bound { space, seed, samples, most_lookups, is_of_a_program, missing_fingers };
        let watched = program.watch_runs(true, Path::new("results/bound"));
        let progress = Progress::new("bound", bound.rings());
        let jobs = jobs.map_or_else(capacity::cores, NonZeroUsize::get);
        let findings = watched(bound.test(jobs, || progress.advance(1.0)))?;
        drop(progress);
        terminal::print(if json {
            format!("{}\n", report::bound::json(&bound, &findings))
        } else {
            report::bound::text(&bound, &findings, &program.as_typed())
        })?;
        Ok(if findings.breaches == 0 { Status::Passed } else { Status::Failed })
    }
}

fn fraction(text: &str) -> Result<Fraction, &'static str> {
    let share = text.parse().ok().filter(|share| (0.0..=1.0).contains(share));
    share.map(Fraction).ok_or("expected a fraction from 0 to 1")
}
