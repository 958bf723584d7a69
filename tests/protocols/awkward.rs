//! A user's protocol that misbehaves on request, for `tests/it/overlays/custom.rs` to run.

use std::process::ExitCode;
use std::time::Duration;

use chordsim::overlay::{self, Context, Id, Input, Peer, Period, Protocol, Start};
use serde::{Deserialize, Serialize};

fn main() -> ExitCode {
    overlay::main::<Awkward>()
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Awkward {
    does: Habit,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
enum Habit {
    #[default]
    Nothing,
    RearmEachSecond,
    RearmAtOnce,
    DoubleMessages,
}

impl Protocol for Awkward {
    const NAME: &str = "Awkward";
    const INVARIANTS: &[&str] = &["FewTicks"];

    /// Its ticks so far.
    type Node<I: Id> = u32;
    type Message<I: Id> = ();
    type Timer<I: Id> = ();

    fn start<I: Id>(&self, _: Peer<I>, _: &mut Start<'_, I>) -> u32 {
        0
    }

    fn joiner<I: Id>(&self, _: Peer<I>) -> Option<u32> {
        Some(0)
    }

    fn tasks(&self) -> Vec<Period> {
        vec![Period::constant(Duration::from_secs(60))]
    }

    fn step<I: Id>(&self, ticks: &mut u32, input: Input<Self, I>, context: &mut Context<Self, I>) {
        match (input, self.does) {
            (Input::Tick(_), _) => *ticks += 1,
            (Input::Join(_), _) => context.end_join(true),
            (_, Habit::Nothing) => {}
            (_, Habit::RearmEachSecond) => _ = context.set_timer(Duration::from_secs(1), ()),
            (_, Habit::RearmAtOnce) => _ = context.set_timer(Duration::ZERO, ()),
            (_, Habit::DoubleMessages) => (0..2).for_each(|_| context.send(context.me(), ())),
        }
    }

    fn ids_in<I: Id>((): &()) -> usize {
        0
    }

    fn known<I: Id>(_: &u32) -> Vec<Peer<I>> {
        Vec::new()
    }

    fn check<I: Id>(&self, _: &str, members: &[(Peer<I>, &u32)]) -> Result<(), String> {
        let is_broken = members.iter().any(|(_, ticks)| **ticks >= 3);
        if is_broken { Err("a node has had three ticks".to_owned()) } else { Ok(()) }
    }
}
