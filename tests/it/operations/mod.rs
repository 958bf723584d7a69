//! A ring on a real network: loss, bytes, machines that cannot talk, stored values, and tuning.

mod bytes;
mod obstacles;
mod retries;
mod returns;
mod store;
mod tune;

use crate::support::Sandbox;

/// The textbook ring of five bits.
const RING: &str = "bits: 5, members: [1, 4, 8, 14, 21, 28]";

/// Both `check` and `run` refuse `text`, and say `why`.
#[track_caller]
fn assert_refused(text: &str, why: &str) {
    let sandbox = Sandbox::new();
    sandbox.write("s.ron", text).run("check s.ron").exits(2).notes(why);
    sandbox.run("run s.ron").exits(2).notes(why);
}
