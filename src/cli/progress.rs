//! The progress bar, which only a terminal sees, and the wall clock.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::report::table::Tone;

/// A long run reports small shares of itself.
const STEPS_PER_RUN: f64 = 1e9;
const REDRAW: Duration = Duration::from_millis(200);

/// The bar is cleared when this is dropped.
pub(super) struct Progress(ProgressBar);

impl Progress {
    pub fn new(name: &str, runs: usize) -> Self {
        let style = ProgressStyle::with_template("{msg} [{wide_bar}] {percent:>3}%, {eta} left")
            .expect("the template is valid")
            .progress_chars("=> ");
        let bar = ProgressBar::new((runs as f64 * STEPS_PER_RUN) as u64)
            .with_style(style)
            .with_message(Tone::Plain.paint(name))
            .with_finish(ProgressFinish::AndClear);
        // Building a large ring reports nothing for a while.
        bar.enable_steady_tick(REDRAW);
        Self(bar)
    }

    pub fn advance(&self, runs: f64) {
        self.0.inc((runs * STEPS_PER_RUN) as u64);
    }

    /// There turn out to be more `runs`.
    pub fn extend(&self, runs: u64) {
        self.0.inc_length((runs as f64 * STEPS_PER_RUN) as u64);
    }

    pub fn finish(self) -> Duration {
        self.0.elapsed()
    }
}
