//! A fault, told as a short history of its key.

use std::iter;

use super::oracle::{Operation, Oracle, Verdict};
use super::{Stores, on_distinct_machines};
use crate::base::Id;
use crate::protocol::{Address, Peer};
use crate::sim::{Members, Observe, World};

/// A program's text can be of any length.
const LONGEST_TEXT: usize = 60;

pub(super) struct History<'a, P: Stores> {
    pub world: &'a World<P>,
    pub oracle: &'a Oracle<P::Id>,
    pub replicas: usize,
    pub number: u32,
    pub key: P::Id,
}

impl<P: Stores> History<'_, P> {
    /// Of a `read` that began when `latest` was the latest write.
    pub fn of_read(
        &self,
        read: Operation<P::Id>,
        latest: u32,
        (verdict, got): (Verdict, Option<&str>),
        replied: &[Address],
    ) -> String {
        let got = match verdict {
            Verdict::Stale(version) => self.version(version),
            Verdict::Invented => {
                format!("{}, which nobody had put there", quoted(got.unwrap_or_default()))
            }
            Verdict::Right | Verdict::Missing => "nothing".to_owned(),
        };
        let (by, key) = (self.name(read.by), self.name(self.key));
        let mut parts =
            vec![format!("node {by} read key {key} at {} s, and got {got}", read.at.secs())];
        parts.extend(self.departure(read.by));
        if latest > 0 || verdict == Verdict::Missing {
            parts.push(format!("it should have had {}", self.version(latest)));
        }
        let replied = replied
            .iter()
            .filter_map(|&it| self.world.nodes.get(it).map(|_| self.world.name_of(it)));
        if let replied @ [_, ..] = &Vec::from_iter(replied)[..] {
            parts.push(format!("{} replied", replied.join(", ")));
        }
        parts.push(self.holders());
        parts.join("; ")
    }

    pub fn of_failed_write(&self, write: Operation<P::Id>) -> String {
        let (by, key) = (self.name(write.by), self.name(self.key));
        let put = format!("node {by} put key {key} at {} s", write.at.secs());
        let parts = [Some(put), self.departure(write.by), Some(self.holders())];
        Vec::from_iter(parts.into_iter().flatten()).join("; ")
    }

    fn departure(&self, client: P::Id) -> Option<String> {
        let is_gone = self.world.running(self.world.space.plain(client)).is_none();
        is_gone.then(|| "it departed before the answer".to_owned())
    }

    /// Of the latest write, or else the value from before the run. `left` is the best that is.
    pub fn of_loss(&self, left: Option<&str>) -> String {
        let (key, lost) = (self.name(self.key), self.version(self.oracle.latest(self.number)));
        let left = left.map_or("nothing".to_owned(), |text| format!("only {}", quoted(text)));
        format!("key {key} has lost {lost}; {left} is left; {}", self.holders())
    }

    fn version(&self, version: u32) -> String {
        let origin = match self.oracle.write(self.number, version) {
            None if version == 0 => "there from the start".to_owned(),
            None => "put and overwritten long before".to_owned(),
            Some(write) => {
                let acknowledged =
                    write.acknowledged.map(|(_, at)| format!(", acknowledged at {} s", at.secs()));
                format!(
                    "put by {} at {} s{}",
                    self.name(write.by),
                    write.at.secs(),
                    acknowledged.unwrap_or_default()
                )
            }
        };
        format!("{} ({origin})", quoted(&self.oracle.text(self.number, version)))
    }

    fn holders(&self) -> String {
        let ring = self.world.oracle();
        let next = |last: &Peer<P::Id>| Some(ring.at_or_after(last.id().plus(Id::ONE)));
        let onward =
            iter::successors(Some(ring.at_or_after(self.key)), next).take(ring.members().len());
        let holders = on_distinct_machines(onward, |it| self.world.machine_of(it.address()));
        let names = Vec::from_iter(holders.take(self.replicas).map(|it| self.name(it.id())));
        format!("{} should hold it", names.join(", "))
    }

    fn name(&self, id: P::Id) -> String {
        self.world.space.format_placed(id)
    }
}

fn quoted(text: &str) -> String {
    let start = String::from_iter(text.chars().take(LONGEST_TEXT));
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}
