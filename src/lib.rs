//! A deterministic discrete-event simulator of the Chord distributed hash table.
//!
//! Load a [`Scenario`], override what you like, run it, and read the metrics at each [`Point`]:
//!
//! ```
//! use chordsim::{Outcome, Scenario};
//!
//! let mut scenario = Scenario::parse("(ring: (bits: 16, layout: WorstCase))")?;
//! scenario.set("lookups.count", "2000")?;
//! let results = scenario.run()?;
//! let point = &results.points()[0];
//! assert_eq!(point.metric("failure_rate"), Some(0.0));
//! assert!(point.histogram("hops").is_some_and(|hops| hops.max() < 16.0));
//!
//! // One lookup, hop by hop: the worst that a ring of 16 bits allows.
//! let trace = scenario.lookup("0", "0xffff")?;
//! assert_eq!((trace.hops(), trace.outcome()), (15, Outcome::Correct));
//! # Ok::<(), chordsim::Error>(())
//! ```

mod cache;
mod cli;
mod composed;
mod delimited;
mod error;
mod experiment;
mod id;
mod names;
mod notation;
pub mod overlay;
mod overlays;
mod protocol;
mod report;
mod scenario;
mod sim;
mod text;
mod time;
mod value;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// For the binary alone.
#[doc(hidden)]
pub use cli::main as run_command_line;
pub use error::Error;
pub use experiment::{Point, Results};
/// For the benchmarks alone.
#[doc(hidden)]
pub use overlays::workbench;
pub use scenario::Scenario;
pub use sim::measure::Histogram;
pub use sim::{Outcome, Trace};
