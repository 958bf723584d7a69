//! `chordsim bound`.

use std::num::NonZeroUsize;

use clap::{Args, value_parser};

use super::progress::Progress;
use super::{Status, terminal};
use crate::base::{Fraction, MAX_BITS, Result, Space};
use crate::experiment::{bound, capacity};
use crate::report;

/// Test that no lookup on a ring of m bits takes m hops, and that every hop halves the distance
#[derive(Args)]
pub(super) struct Bound {
    /// The bits of the ring. Up to 4, every ring, origin and key is tried
    #[arg(long, value_name = "M", value_parser = value_parser!(u32).range(1..=i64::from(MAX_BITS)))]
    bits: u32,
    /// Above 4 bits, how many rings to try: the worst case, then random and clustered ones
    #[arg(long, value_name = "N", default_value = "2000")]
    rings: NonZeroUsize,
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
}

impl Bound {
    pub fn execute(self) -> Result<Status> {
        let Self { bits, rings, seed, missing_fingers, jobs, json } = self;
        let bound =
            bound::Bound { space: Space::new(bits), seed, samples: rings.get(), missing_fingers };
        let progress = Progress::new("bound", bound.rings());
        let jobs = jobs.map_or_else(capacity::cores, NonZeroUsize::get);
        let findings = bound.test(jobs, || progress.advance(1.0))?;
        drop(progress);
        terminal::print(if json {
            format!("{}\n", report::bound::json(&bound, &findings))
        } else {
            report::bound::text(&bound, &findings)
        })?;
        Ok(if findings.breaches == 0 { Status::Passed } else { Status::Failed })
    }
}

fn fraction(text: &str) -> Result<Fraction, &'static str> {
    let share = text.parse().ok().filter(|share| (0.0..=1.0).contains(share));
    share.map(Fraction).ok_or("expected a fraction from 0 to 1")
}
