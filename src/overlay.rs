//! Your own protocol, beside Chord and Kademlia.
//!
//! Implement [`Protocol`] for the type of its settings, and call [`main`]. Your program is then the
//! whole `chordsim` command, and a scenario's `overlay` can name your protocol. `examples/koorde.rs`
//! is a whole protocol, and `examples/location_cache.rs` adds one thing to Chord.

use std::process::ExitCode;

pub use crate::id::Id;
pub use crate::overlays::custom::{Context, Input, Period, Protocol, Start, Ticket};
pub use crate::protocol::{Peer, Token};

/// Runs the `chordsim` command, with `P` as one more choice of `overlay`.
pub fn main<P: Protocol>() -> ExitCode {
    crate::cli::main_after(crate::overlays::register::<P>)
}
