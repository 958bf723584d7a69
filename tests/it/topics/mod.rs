//! The Rings Network's data topics.

mod input;
mod monitors;
mod rules;
mod search;
mod workload;

use chordsim::Point;

use crate::support::{broken, measure};

/// On this ring, topic 20 has its replicas at 20, 105 and 190, which 10, 100 and 150 store.
const RING: &str = "ring: (bits: 8, members: [10, 50, 100, 150, 200, 240], successors: 3),
    routing: (on_timeout: Reroute), lookups: (count: 0)";

/// Puts 15 between 10 and the first replica.
const NEW_OWNER: &str = "10s Join(id: 15, via: 10); 11s Stabilize(15); 12s Stabilize(10)";

/// A scenario in which nothing happens but the cues, each a time and an action. In these, a bare
/// `Write(200, value: 1)` is short for `Topics(Write(id: 200, topic: 20, value: 1))`.
fn scripted(topics: &str, cues: &str) -> String {
    let cue = |cue: &str| {
        let (at, action) = cue.trim().split_once(' ').unwrap();
        let action = match action.split_once('(') {
            Some((verb @ ("Repair" | "SetClock"), rest)) => format!("Topics({verb}(id: {rest})"),
            Some((verb @ ("Write" | "Extend" | "Overwrite" | "Remove" | "Read"), rest)) => {
                format!("Topics({verb}(topic: 20, id: {rest})")
            }
            _ => action.to_owned(),
        };
        format!("(at: \"{at}\", action: {action})")
    };
    let script = Vec::from_iter(cues.split(';').map(cue)).join(", ");
    format!(
        "({RING}, maintenance: (timers: false), rings: (topics: ({topics})), script: [{script}])"
    )
}

#[track_caller]
fn play(topics: &str, cues: &str) -> Point {
    measure(&scripted(topics, cues))
}

/// The metric `topics.NAME`.
#[track_caller]
fn of(point: &Point, name: &str) -> f64 {
    point.metric(&format!("topics.{name}")).unwrap_or_else(|| panic!("no topics.{name}"))
}
