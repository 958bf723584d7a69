//! The queue and the lookup rule, each on its own.

use std::hint::black_box;

use chordsim::workbench::{cancel_timers, choose_hops, pass_events};

use crate::Bench;

const COUNT: u64 = 5_000_000;

pub fn queue() -> Vec<Bench> {
    let benches = |in_flight| {
        let name = |what| format!("queue: {what}, {in_flight} in flight");
        [
            counted(name("constant delay"), "event", move || pass_events(in_flight, false, COUNT)),
            counted(name("random delay"), "event", move || pass_events(in_flight, true, COUNT)),
            counted(name("cancelled timeouts"), "timer", move || cancel_timers(in_flight, COUNT)),
        ]
    };
    [400, 40_000].into_iter().flat_map(benches).collect()
}

pub fn next_hop() -> Vec<Bench> {
    let bench = |(bits, fingers)| {
        let name = format!("next hop: {bits} bits, {fingers} fingers");
        counted(name, "choice", move || choose_hops(bits, fingers, COUNT))
    };
    [(64, 14), (64, 24), (160, 14)].map(bench).into()
}

fn counted(name: String, unit: &'static str, checksum: impl Fn() -> u64 + 'static) -> Bench {
    Bench::new(name, unit, move || {
        black_box(checksum());
        COUNT as f64
    })
}
