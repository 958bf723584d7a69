//! One copy of a topic: a replicated set that merges by join, and forgets by the clock.

use std::collections::BTreeMap;

use super::{Dot, Rules, Safeguard};
use crate::base::Time;

/// Stands for a payload.
pub(crate) type Value = u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Element {
    pub dot: Dot,
    pub bytes: u32,
}

/// A replica, a cached copy, or the change that one write makes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Carrier {
    /// The newest write of each value.
    elements: BTreeMap<Value, Element>,
    /// Each covers every dot of its value up to its own.
    tombstones: BTreeMap<Value, Dot>,
    /// The newest overwrite, which covers every dot before its own.
    reset: Option<Dot>,
    /// The latest instant that any write has asked the topic to be kept until.
    bound: Time,
}

/// Why a change was turned away whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    /// The topic would hold too many tombstones.
    TopicFull,
    /// Whoever brought the tombstones has no room left in the node's store of them.
    ShareFull,
}

impl Carrier {
    pub const EMPTY: Self = Self {
        elements: BTreeMap::new(),
        tombstones: BTreeMap::new(),
        reset: None,
        bound: Time::ZERO,
    };

    /// What a write of `values`, each with its size, adds to a topic.
    pub fn written(dot: Dot, values: &[(Value, u32)], lifetime: Time) -> Self {
        let elements = values.iter().map(|&(value, bytes)| (value, Element { dot, bytes }));
        Self { elements: elements.collect(), bound: dot.at + lifetime, ..Self::default() }
    }

    /// The same for a write that replaces the topic.
    pub fn overwritten(dot: Dot, values: &[(Value, u32)], lifetime: Time) -> Self {
        Self { reset: Some(dot), ..Self::written(dot, values, lifetime) }
    }

    /// What a removal of `value` adds to this copy: a tombstone for the dot that it holds, if any.
    pub fn removal_of(&self, value: Value) -> Self {
        let tombstone = self.elements.get(&value).map(|element| (value, element.dot));
        Self { tombstones: tombstone.into_iter().collect(), ..Self::default() }
    }

    pub fn elements(&self) -> &BTreeMap<Value, Element> {
        &self.elements
    }

    pub fn tombstones(&self) -> &BTreeMap<Value, Dot> {
        &self.tombstones
    }

    pub fn reset(&self) -> Option<Dot> {
        self.reset
    }

    pub fn bound(&self) -> Time {
        self.bound
    }

    /// The values, in the order of their dots.
    pub fn listing(&self) -> Vec<(Dot, Value)> {
        let mut listing: Vec<_> =
            self.elements.iter().map(|(&value, it)| (it.dot, value)).collect();
        listing.sort_unstable();
        listing
    }

    /// The dot of `value` that a node whose clock reads `clock` would serve.
    pub fn served(&self, value: Value, clock: Time, rules: &Rules) -> Option<Dot> {
        let dot = self.elements.get(&value)?.dot;
        (clock < self.bound.min(dot.at + rules.horizon)).then_some(dot)
    }

    /// Whether it answers a lookup as present. The caller must have aged it.
    pub fn is_live(&self) -> bool {
        self.bound > Time::ZERO
    }

    pub fn is_empty(&self) -> bool {
        !self.is_live() && self.tombstones.is_empty() && self.reset.is_none()
    }

    pub fn covers(&self, value: Value, dot: Dot) -> bool {
        self.reset > Some(dot) || self.tombstones.get(&value) >= Some(&dot)
    }

    pub fn newest_dot(&self) -> Option<Dot> {
        let written = self.elements.values().map(|element| element.dot);
        written.chain(self.tombstones.values().copied()).chain(self.reset).max()
    }

    pub fn bytes(&self) -> u64 {
        self.elements.values().map(|element| u64::from(element.bytes)).sum()
    }

    /// Drops what has expired by `clock`, and collects what has nothing left to cover.
    pub fn age(&mut self, clock: Time, rules: &Rules) {
        if self.bound <= clock {
            self.drop_values();
        }
        self.elements.retain(|_, element| clock < element.dot.at + rules.horizon);
        let is_needed = |dot: &Dot| clock < dot.at + rules.collect_after;
        self.tombstones.retain(|_, dot| is_needed(dot));
        self.reset = self.reset.filter(is_needed);
    }

    pub fn aged(mut self, clock: Time, rules: &Rules) -> Self {
        self.age(clock, rules);
        self
    }

    /// Leaves a topic that answers as absent, and still covers all that it did.
    pub fn drop_values(&mut self) {
        self.elements.clear();
        self.bound = Time::ZERO;
    }

    /// The values whose tombstones a join with `other` would add or raise.
    pub fn newer_tombstones_in<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Value> + 'a {
        let tombstones = other.tombstones.iter();
        tombstones.filter(|&(&value, &dot)| !self.covers(value, dot)).map(|(&value, _)| value)
    }

    /// The least copy that holds all that either knows.
    pub fn join(&mut self, other: &Self) {
        self.bound = self.bound.max(other.bound);
        if other.reset > self.reset {
            self.reset = other.reset;
            self.elements.retain(|_, element| Some(element.dot) >= other.reset);
            self.tombstones.retain(|_, dot| Some(*dot) >= other.reset);
        }
        for (&value, &dot) in &other.tombstones {
            if !self.covers(value, dot) {
                self.tombstones.insert(value, dot);
                if self.elements.get(&value).is_some_and(|element| element.dot <= dot) {
                    self.elements.remove(&value);
                }
            }
        }
        for (&value, &element) in &other.elements {
            if !self.covers(value, element.dot) {
                let held = self.elements.entry(value).or_insert(element);
                *held = element.max(*held);
            }
        }
    }

    /// A join within a topic's caps. Returns how many of the oldest elements had to go.
    pub fn admit(&mut self, other: &Self, rules: &Rules) -> Result<usize, Refusal> {
        let is_capped = rules.keeps(Safeguard::Caps);
        if is_capped
            && self.tombstones_with(other).max(other.tombstones.len()) > rules.max_tombstones
        {
            return Err(Refusal::TopicFull);
        }
        self.join(other);
        Ok(if is_capped { self.keep_newest(rules.max_elements) } else { 0 })
    }

    /// Returns how many elements it dropped.
    pub fn keep_newest(&mut self, count: usize) -> usize {
        let excess = self.elements.len().saturating_sub(count);
        if excess > 0 {
            for (_, value) in &self.listing()[..excess] {
                self.elements.remove(value);
            }
        }
        excess
    }

    /// How many tombstones a join with `other` would leave.
    fn tombstones_with(&self, other: &Self) -> usize {
        let stays = |dot: &Dot| Some(*dot) >= other.reset;
        let is_added = |value: &Value| !self.tombstones.get(value).is_some_and(stays);
        self.tombstones.values().filter(|dot| stays(dot)).count()
            + self.newer_tombstones_in(other).filter(is_added).count()
    }
}
