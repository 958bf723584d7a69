//! What a trace's `up` and `down` mean: the state at each poll, or a change of it.

use super::{Entry, Event};
use crate::base::Time;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reading {
    Polls,
    Outages,
    Changes,
}

impl Reading {
    pub fn description(self) -> &'static str {
        match self {
            Self::Polls => {
                "a polled log, since states repeat: a host is absent until its first `up`"
            }
            Self::Outages => {
                "a log of outages, since every host starts with `down`: all are up until then"
            }
            Self::Changes => {
                "a log of changes: a host that first goes `down` after the start is up until then"
            }
        }
    }

    /// `None` for `entries` that have no states.
    fn of(entries: &[Entry], nodes: usize) -> Option<Self> {
        entries.iter().find(|entry| matches!(entry.event, Event::Up | Event::Down))?;
        let (mut last, mut firsts, mut repeats) = (vec![None; nodes], Vec::new(), false);
        for entry in entries {
            match last[entry.node].replace(entry.event) {
                None => firsts.push(entry),
                Some(before) => {
                    repeats |= before == entry.event && matches!(before, Event::Up | Event::Down)
                }
            }
        }
        // A poll that starts before any host is up shows them all down at one time.
        let is_first_poll = repeats && firsts.iter().all(|first| first.at == firsts[0].at);
        Some(match firsts.iter().all(|first| first.event == Event::Down) && !is_first_poll {
            true => Self::Outages,
            false if repeats => Self::Polls,
            false => Self::Changes,
        })
    }

    /// Whether a host whose first row is a `down` at this time was up before it.
    fn was_up_before(self, at: Time) -> bool {
        self == Self::Outages || self == Self::Changes && at > Time::ZERO
    }
}

/// Drops each `up` and `down` that changes nothing, and adds a join for each host that starts up
/// without a row to say so. The `entries` are in order of time.
pub(super) fn keep_changes(entries: &mut Vec<Entry>, nodes: usize) -> Option<Reading> {
    let reading = Reading::of(entries, nodes)?;
    let (mut is_up, mut early) = (vec![None; nodes], Vec::new());
    entries.retain(|entry| match (is_up[entry.node].replace(entry.event.is_join()), entry.event) {
        (None, Event::Down) if reading.was_up_before(entry.at) => {
            early.push(Entry { at: Time::ZERO, event: Event::Join, ..*entry });
            true
        }
        (Some(true), Event::Up) | (None | Some(false), Event::Down) => false,
        _ => true,
    });
    entries.splice(..0, early);
    Some(reading)
}
