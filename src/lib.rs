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

mod base;
mod cli;
mod experiment;
mod layers;
mod overlays;
mod protocol;
mod report;
mod scenario;
mod sim;

pub mod overlay {
    //! Your own protocol, beside Chord and Kademlia.
    //!
    //! Implement [`Protocol`] for the type of its settings, and call [`main`]. Your program is then the
    //! whole `chordsim` command, and a scenario's `overlay` can name your protocol. `examples/koorde.rs`
    //! is a whole protocol, and `examples/location_cache.rs` adds one thing to Chord.
    //!
    //! [`Protocols`] holds several of them, and reads scenarios for [`Scenario::run`](crate::Scenario::run).

    use std::process::ExitCode;

    pub use crate::base::Id;
    pub use crate::overlays::custom::{Context, Input, Period, Protocol, Start, Ticket};
    pub use crate::protocol::{Peer, Token};
    pub use crate::scenario::Protocols;

    /// Runs the `chordsim` command, with `P` as one more choice of `overlay`.
    pub fn main<P: Protocol>() -> ExitCode {
        crate::cli::main_with(Protocols::default().with::<P>())
    }

    impl Protocols {
        /// Runs the `chordsim` command, with these as choices of `overlay`.
        pub fn main(self) -> ExitCode {
            crate::cli::main_with(Ok(self))
        }
    }
}

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub use base::Error;
/// For the binary alone.
#[doc(hidden)]
pub use cli::main as run_command_line;
pub use experiment::{Point, Results};
/// For the benchmarks alone.
#[doc(hidden)]
pub use overlays::workbench;
pub use scenario::Scenario;
pub use sim::measure::Histogram;
pub use sim::{Outcome, Trace};
