//! A scenario's `lookups` and `keys` sections.

use serde::{Deserialize, Serialize};

use crate::base::{Count, Invalid, PlainId, Positive, Time, require};

const DEFAULT_COUNT: u64 = 10_000;
const MAX_KEYS: u64 = 10_000_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Lookups {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<Count>,
    pub per_second: Positive,
    pub keys: KeyChoice,
    pub judge: Judge,
    /// Whether to measure level by level. Left out, it is so if faults are confined to levels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by_level: Option<bool>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub list: Vec<ExactLookup>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum KeyChoice {
    Uniform,
    /// A fixed set of `keys`, the one of rank k asked for in proportion to 1 / k^`exponent`.
    Zipf {
        keys: Count,
        exponent: Positive,
    },
    /// The position just behind the origin: the longest way round.
    Farthest,
    /// Each key in turn from the first node, then from the second, and so on.
    Every,
}

/// Which node a lookup has to find.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Judge {
    CurrentOwner,
    /// The key's owner on the starting ring, before any fault: as if keys were never copied.
    OriginalOwner,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ExactLookup {
    pub from: PlainId,
    pub key: PlainId,
    /// When it starts, if not as soon as measuring does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Time>,
}

impl Default for Lookups {
    fn default() -> Self {
        Self {
            count: None,
            per_second: Positive(100.0),
            keys: KeyChoice::Uniform,
            judge: Judge::CurrentOwner,
            by_level: None,
            list: Vec::new(),
        }
    }
}

impl Lookups {
    /// How many random lookups are measured. `None` means as many as the duration holds.
    pub fn quota(&self, duration: Option<Time>) -> Option<u64> {
        match self.count {
            Some(Count(count)) => Some(count),
            None if !self.list.is_empty() => Some(0),
            None => duration.is_none().then_some(DEFAULT_COUNT),
        }
    }

    pub fn validate(&self) -> Result<(), Invalid> {
        if let KeyChoice::Zipf { keys, .. } = self.keys {
            require!(keys.0 > 0, "lookups.keys.keys", "`Zipf` needs at least one key");
        }
        Ok(())
    }
}

/// The keys that are placed on the ring, to see how evenly they spread.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Keys {
    pub count: Count,
}

impl Keys {
    pub fn validate(&self) -> Result<(), Invalid> {
        let count = self.count.0;
        require!(count <= MAX_KEYS, "keys.count", "{count} keys are over the limit of {MAX_KEYS}");
        Ok(())
    }
}
