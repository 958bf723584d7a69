//! Judges reads and writes from what clients see: when each began and ended, and what a read returned.
//!
//! Write A *precedes* B if A was acknowledged before B began, and the value from before the run precedes
//! every write. A write is forgotten once no read that is under way, or yet to come, may return it.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::first_text;
use crate::base::Time;

/// `By` names a client. A value goes by its number, and a write by its version.
pub(super) struct Oracle<By> {
    /// So many values were there before the run.
    first_values: u32,
    written: FxHashMap<u32, Writes<By>>,
    /// What has happened since the oldest open operation began. A place in it is a moment, and a ticket.
    log: VecDeque<Entry<By>>,
    first_place: u64,
    /// The forgotten writes that were never acknowledged, and so may take effect at any time.
    failed: FxHashSet<(u32, u32)>,
    /// The texts that clients chose, both ways. Any other write has a text of its own.
    texts: FxHashMap<(u32, u32), String>,
    versions: FxHashMap<(u32, String), Vec<u32>>,
}

#[derive(Clone, Copy)]
pub(super) struct Operation<By> {
    pub number: u32,
    pub by: By,
    pub at: Time,
    pub kind: Kind,
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Write {
        version: u32,
    },
    /// `latest` is that of [`Oracle::latest`] when it began.
    Read {
        latest: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Verdict {
    Right,
    /// With a version that has the text.
    Stale(u32),
    Missing,
    Invented,
}

enum Entry<By> {
    Open(Operation<By>),
    Ended,
    Acknowledged { number: u32, began: u64 },
}

/// Those to one value.
struct Writes<By> {
    /// The versions after the `forgotten`.
    known: VecDeque<Write<By>>,
    forgotten: u32,
    latest: u32,
}

pub(super) struct Write<By> {
    pub by: By,
    pub at: Time,
    began: u64,
    pub acknowledged: Option<(u64, Time)>,
}

impl<By: Copy + PartialEq> Oracle<By> {
    pub fn new(first_values: u32) -> Self {
        let (written, log, first_place, failed, texts, versions) = Default::default();
        Self { first_values, written, log, first_place, failed, texts, versions }
    }

    /// Returns its ticket and its version.
    pub fn begin_write(&mut self, number: u32, by: By, at: Time, text: Option<&str>) -> (u64, u32) {
        let began = self.next_place();
        let new = || Writes { known: VecDeque::with_capacity(2), forgotten: 0, latest: 0 };
        let writes = self.written.entry(number).or_insert_with(new);
        writes.known.push_back(Write { by, at, began, acknowledged: None });
        let version = writes.count();
        if let Some(text) = text {
            self.texts.insert((number, version), text.to_owned());
            self.versions.entry((number, text.to_owned())).or_default().push(version);
        }
        self.log.push_back(Entry::Open(Operation {
            number,
            by,
            at,
            kind: Kind::Write { version },
        }));
        (began, version)
    }

    /// Returns its ticket.
    pub fn begin_read(&mut self, number: u32, by: By, at: Time) -> u64 {
        let kind = Kind::Read { latest: self.latest(number) };
        self.log.push_back(Entry::Open(Operation { number, by, at, kind }));
        self.next_place() - 1
    }

    /// Ends an operation, if it is open. It can be judged until the next one ends.
    pub fn end(&mut self, ticket: u64) -> Option<Operation<By>> {
        self.forget();
        let entry = self.log.get_mut(ticket.checked_sub(self.first_place)? as usize)?;
        let Entry::Open(operation) = *entry else { return None };
        *entry = Entry::Ended;
        Some(operation)
    }

    /// The write that has just ended was acknowledged.
    pub fn acknowledge(&mut self, number: u32, version: u32, at: Time) {
        let now = self.next_place();
        let writes = self.written.get_mut(&number).expect("the write has begun");
        let write = &mut writes.known[(version - writes.forgotten - 1) as usize];
        write.acknowledged = Some((now, at));
        self.log.push_back(Entry::Acknowledged { number, began: write.began });
        writes.latest = writes.latest.max(version);
    }

    /// Of a read that began when `latest` was the latest.
    pub fn judge(&self, number: u32, latest: u32, returned: Option<&str>) -> Verdict {
        let Some(text) = returned else {
            return if number < self.first_values || latest > 0 {
                Verdict::Missing
            } else {
                Verdict::Right
            };
        };
        let chosen = self.versions.get(&(number, text.to_owned())).into_iter().flatten().copied();
        let own = text.split_once('.').map_or(Some(0), |(_, version)| version.parse().ok());
        let own = own.filter(|&it| self.has_begun(number, it) && self.text(number, it) == text);
        let mut verdict = Verdict::Invented;
        for version in own.into_iter().chain(chosen).rev() {
            if !self.precedes(number, version, latest) {
                return Verdict::Right;
            } else if verdict == Verdict::Invented {
                verdict = Verdict::Stale(version);
            }
        }
        verdict
    }

    /// The acknowledged write that began last, or 0. What precedes any acknowledged write precedes this.
    pub fn latest(&self, number: u32) -> u32 {
        self.written.get(&number).map_or(0, |writes| writes.latest)
    }

    /// Whether the write of `version` precedes one that is, or has lately been, the `latest`.
    pub fn precedes(&self, number: u32, version: u32, latest: u32) -> bool {
        let Some(later) = self.write(number, latest) else { return false };
        match self.write(number, version) {
            Some(write) => write.precedes(later.began),
            None => !self.failed.contains(&(number, version)),
        }
    }

    pub fn text(&self, number: u32, version: u32) -> String {
        match self.texts.get(&(number, version)) {
            Some(chosen) => chosen.clone(),
            None if version == 0 => first_text(number),
            None => format!("{}.{version}", first_text(number)),
        }
    }

    /// `None` once it is forgotten.
    pub fn write(&self, number: u32, version: u32) -> Option<&Write<By>> {
        let writes = self.written.get(&number)?;
        writes.known.get(version.checked_sub(writes.forgotten + 1)? as usize)
    }

    /// The ticket and the client of each operation that is under way.
    pub fn open(&self) -> impl Iterator<Item = (u64, By)> {
        (self.first_place..).zip(&self.log).filter_map(|(ticket, entry)| match entry {
            Entry::Open(operation) => Some((ticket, operation.by)),
            _ => None,
        })
    }

    /// The values with an acknowledged write, rising.
    pub fn acknowledged(&self) -> Vec<u32> {
        let numbers = self.written.iter().filter(|(_, writes)| writes.latest > 0).map(|it| *it.0);
        let mut numbers = Vec::from_iter(numbers);
        numbers.sort_unstable();
        numbers
    }

    pub fn next_place(&self) -> u64 {
        self.first_place + self.log.len() as u64
    }

    fn has_begun(&self, number: u32, version: u32) -> bool {
        match version {
            0 => number < self.first_values,
            _ => self.written.get(&number).is_some_and(|writes| version <= writes.count()),
        }
    }

    /// When an acknowledgement is the oldest entry, every operation that began before it has ended.
    fn forget(&mut self) {
        while let Some(oldest) = self.log.pop_front_if(|it| !matches!(it, Entry::Open(_))) {
            self.first_place += 1;
            let Entry::Acknowledged { number, began } = oldest else { continue };
            let writes = self.written.get_mut(&number).expect("the write has begun");
            let is_outdated = |it: &Write<By>| {
                it.precedes(began) || it.acknowledged.is_none() && it.began < began
            };
            // The last of them is what a stale read is likely to return, and is kept to tell of it.
            while writes.known.len() > 1 && writes.known.iter().take(2).all(is_outdated) {
                writes.forgotten += 1;
                if writes.known.pop_front().is_some_and(|it| it.acknowledged.is_none()) {
                    self.failed.insert((number, writes.forgotten));
                }
            }
        }
    }
}

impl<By> Writes<By> {
    fn count(&self) -> u32 {
        self.forgotten + self.known.len() as u32
    }
}

impl<By> Write<By> {
    /// Whether it precedes a write that `began` then.
    fn precedes(&self, began: u64) -> bool {
        self.acknowledged.is_some_and(|(place, _)| place < began)
    }
}

#[cfg(test)]
mod tests;
