//! Times the queue, the next-hop choice, ring building and whole runs.
//!
//! `cargo run --release --example bench [WORD]` runs those whose names hold the word. It is an
//! example because `cargo bench` builds with unwinding, which the shipped binary does not have.

#![allow(clippy::disallowed_methods, reason = "it reads the wall clock")]

mod parts;
mod runs;

use std::time::Instant;

const ROUNDS: usize = 3;

/// One thing to time.
struct Bench {
    name: String,
    unit: &'static str,
    /// Does the work, and returns how many units that was.
    work: Box<dyn Fn() -> f64>,
}

impl Bench {
    fn new(name: String, unit: &'static str, work: impl Fn() -> f64 + 'static) -> Self {
        Self { name, unit, work: Box::new(work) }
    }

    /// The best round, since a busy machine only ever adds time.
    fn nanoseconds_a_unit(&self) -> f64 {
        let round = |_| {
            let start = Instant::now();
            let units = (self.work)();
            start.elapsed().as_secs_f64() * 1e9 / units
        };
        (0..ROUNDS).map(round).fold(f64::INFINITY, f64::min)
    }
}

fn main() {
    let word = std::env::args().nth(1).unwrap_or_default();
    let all = [parts::queue(), parts::next_hop(), runs::building(), runs::whole()];
    for bench in all.iter().flatten().filter(|bench| bench.name.contains(&word)) {
        println!("{:<50} {:>8.1} ns per {}", bench.name, bench.nanoseconds_a_unit(), bench.unit);
    }
}
