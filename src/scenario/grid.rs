//! The points of a sweep, with their defaults filled in, their files read and their names put on the ring.

use super::inputs::Inputs;
use super::names::{self, Placed};
use super::plan::blame;
use super::source::Source;
use super::{Document, PlannedPoint, format, sweep};
use crate::base::{Invalid, Result, require};

const MAX_RUNS: u64 = 1_000_000;

pub(super) struct Grid {
    pub points: Vec<PlannedPoint>,
    /// The same before that, if it differs. An `at` picks a point by what was written.
    pub as_written: Option<Vec<PlannedPoint>>,
    /// One for each point, if the scenario has names.
    pub placed: Vec<Placed>,
}

impl Grid {
    /// Without `inputs`, no file is read.
    pub fn new(
        document: &Document,
        source: &Source,
        mut inputs: Option<&mut Inputs>,
    ) -> Result<Self> {
        let (mut points, mut runs) = (sweep::expand(document, source)?, 0);
        let has_names = names::has_names(document);

        let (as_written, mut placed) = (has_names.then(|| points.clone()), Vec::new());
        for point in &mut points {
            runs = point.settings.repeats.0.saturating_add(runs);
            validate_counts(&point.settings, runs).map_err(|it| blame(it, point, source))?;
            if has_names {
                placed.push(
                    names::place(&mut point.settings).map_err(|it| blame(it, point, source))?,
                );
            }

            point.settings.fill(document.defaults);
            if let Some(inputs) = &mut inputs {
                inputs.load(point, source)?;
            }
        }
        Ok(Self { points, as_written, placed })
    }
}

fn validate_counts(settings: &Document, runs_so_far: u64) -> Result<(), Invalid> {
    format::check(settings.format.0)?;
    require!(settings.repeats.0 > 0, "repeats", "a scenario needs at least one repeat");
    require!(
        runs_so_far <= MAX_RUNS,
        "repeats",
        "points times repeats is over the limit of {MAX_RUNS} runs"
    );
    Ok(())
}
