//! A ring on a real network: loss, bytes, machines that cannot talk, stored values, and tuning.

mod bytes;
mod liars;
mod obstacles;
mod pauses;
mod queues;
mod retries;
mod returns;
mod store;
mod tune;
mod writes;

use crate::support::assert_refused;

/// The textbook ring of five bits.
const RING: &str = "bits: 5, members: [1, 4, 8, 14, 21, 28]";
