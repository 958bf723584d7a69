//! The Rings Network's links, delivery and finger convergence.

mod admission;
mod delivery;
mod input;
mod ranges;
mod schedule;
mod search;
mod signalling;

use std::ops::RangeBounds;

use chordsim::{Error, Point, Scenario};

use crate::support::broken;

/// Each node knows the next two, and so is linked to two on either side. A hop takes 50 ms, and
/// nothing happens but what the cues say.
const RING: &str = r#"
    ring: (bits: 8, members: [10, 40, 70, 100, 130, 160, 190, 220], successors: 2),
    faults: (missing_fingers: 1.0),
    lookups: (count: 0),
    maintenance: (timers: false, stabilize: Constant("100d"), fix_fingers: Constant("100d")),
    rings: (links: (), ranges: ())"#;

const RANGES: &str = "maintenance.fingers=Ranges";
/// Leaves 40 linked to 100 alone, which no route for it passes.
const HIDDEN_40: &str = "rings.links.unlinked=[(220, 40), (10, 40), (40, 70)]";

/// Each setting is a `PATH=VALUE`, and each cue a time and an action. In these, `Send(10, 40)` is
/// short for `Links(Send(from: 10, to: 40))`, and likewise `Connect`.
fn try_to_play(settings: &[&str], cues: &str) -> Result<Point, Error> {
    let cue = |cue: &str| {
        let (at, action) = cue.trim().split_once(' ')?;
        let action = match action.split_once('(') {
            Some((verb @ ("Send" | "Connect"), ends)) => {
                format!("Links({verb}(from: {})", ends.replace(", ", ", to: "))
            }
            _ => action.to_owned(),
        };
        Some(format!("(at: \"{at}\", action: {action})"))
    };
    let script = Vec::from_iter(cues.split(';').filter_map(cue)).join(", ");
    let mut scenario = Scenario::parse(&format!("({RING}, script: [{script}])"))?;
    for (path, value) in settings.iter().map(|setting| setting.split_once('=').unwrap()) {
        scenario.set(path, value)?;
    }
    Ok(scenario.run()?.points()[0].clone())
}

#[track_caller]
fn play(settings: &[&str], cues: &str) -> Played {
    Played(try_to_play(settings, cues).unwrap())
}

struct Played(Point);

impl Played {
    #[track_caller]
    fn of(&self, metric: &str) -> f64 {
        self.0.metric(metric).unwrap_or_else(|| panic!("no {metric}"))
    }

    #[track_caller]
    fn has(self, metric: &str, value: impl Into<f64>) -> Self {
        assert_eq!(self.of(metric), value.into(), "{metric}");
        self
    }

    #[track_caller]
    fn has_in(self, metric: &str, range: impl RangeBounds<f64>) -> Self {
        assert!(range.contains(&self.of(metric)), "{metric} is {}", self.of(metric));
        self
    }

    /// Asserts that these invariants broke, and no others.
    #[track_caller]
    fn breaks(self, invariants: &[&str]) -> Self {
        assert_eq!(broken(&self.0), invariants);
        self
    }

    #[track_caller]
    fn holds(self) -> Self {
        self.has("violations.total", 0)
    }
}
