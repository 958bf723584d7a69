//! Every step of one lookup.

use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::base::{PlainId, Space, Time};
use crate::protocol::Cause;

/// One lookup, as the oracle judged it.
///
/// Ids are spelt as in results: decimal on rings of up to 64 bits, `0x` hexadecimal above.
#[derive(Clone, Debug)]
pub struct Trace {
    pub(crate) space: Space,
    pub(crate) key: PlainId,
    pub(crate) started: Time,
    pub(crate) ended: Time,
    pub(crate) path: Vec<PlainId>,
    /// Every routing decision, in order. A node decides again after a silence.
    pub(crate) steps: Vec<Step>,
    pub(crate) silent_hops: Vec<PlainId>,
    pub(crate) silent_owners: Vec<PlainId>,
    pub(crate) answer: Result<PlainId, Cause>,
    pub(crate) owner: PlainId,
    pub(crate) outcome: Outcome,
}

/// The oracle's judgement of a lookup.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The answer is the key's owner.
    Correct,
    /// The answer is some other node.
    Wrong,
    /// There was no answer.
    Unknown,
}

#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub node: PlainId,
    pub hops: u32,
    pub choice: Choice,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Choice {
    Forward(PlainId),
    Answer(PlainId),
    Offer(Vec<PlainId>),
}

impl Trace {
    /// The live nodes that handled the lookup, origin first. It may stop short of the owner.
    pub fn path(&self) -> Vec<String> {
        self.format_ids(&self.path)
    }

    /// The length of the path, less one.
    pub fn hops(&self) -> usize {
        self.path.len() - 1
    }

    /// The node that the lookup named, if it named one.
    pub fn answer(&self) -> Option<String> {
        self.answer.ok().map(|answer| self.space.format_id(answer))
    }

    /// The node that really owns the key.
    pub fn owner(&self) -> String {
        self.space.format_id(self.owner)
    }

    /// Whether the answer was right.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// Why there was no answer: `unreachable`, `hop_budget`, `dead_end`, `deadline` or
    /// `origin_left`.
    pub fn cause(&self) -> Option<&'static str> {
        self.answer.err().map(Cause::name)
    }

    fn format_ids(&self, ids: &[PlainId]) -> Vec<String> {
        ids.iter().map(|&id| self.space.format_id(id)).collect()
    }
}

impl Outcome {
    pub(crate) const ALL: [Self; 3] = [Self::Correct, Self::Wrong, Self::Unknown];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Correct => "correct",
            Self::Wrong => "wrong",
            Self::Unknown => "unknown",
        }
    }
}

impl Serialize for Trace {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Trace", 12)?;
        let spelt = |id| Spelt(self.space, id);
        fields.serialize_field("path", &Spelt(self.space, &self.path[..]))?;
        fields.serialize_field("hops", &self.hops())?;
        fields.serialize_field("answer", &self.answer.ok().map(spelt))?;
        fields.serialize_field("owner", &spelt(self.owner))?;
        fields.serialize_field("outcome", self.outcome.name())?;
        fields.serialize_field("cause", &self.cause())?;
        fields.serialize_field("key", &spelt(self.key))?;
        fields.serialize_field("started_us", &self.started.micros())?;
        fields.serialize_field("ended_us", &self.ended.micros())?;
        fields
            .serialize_field("latency_ms", &((self.ended - self.started).micros() as f64 / 1e3))?;
        fields.serialize_field("timeouts", &Spelt(self.space, &self.silent_hops[..]))?;
        fields.serialize_field("owner_timeouts", &Spelt(self.space, &self.silent_owners[..]))?;
        fields.end()
    }
}

/// An id, or several, written as [`Space::format_id`] does but with no string of their own.
struct Spelt<T>(Space, T);

impl Serialize for Spelt<PlainId> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(space, id) = *self;
        match space.is_narrow() {
            true => serializer.serialize_str(itoa::Buffer::new().format(id.0.as_limbs()[0])),
            false => serializer.serialize_str(&space.format_id(id)),
        }
    }
}

impl Serialize for Spelt<&[PlainId]> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.1.iter().map(|&id| Spelt(self.0, id)))
    }
}

/// The chain of nodes that led to the last step at `hops`, or to the last step of all. A step that
/// named the `answer` comes before any that did not.
///
/// Not every step is on it: a node that was slow, not dead, carries on beside its replacement.
pub(crate) fn path_through(
    steps: &[Step],
    hops: Option<u32>,
    answer: Option<PlainId>,
) -> Vec<PlainId> {
    let has_answered = |step: &Step| match &step.choice {
        Choice::Forward(_) => false,
        Choice::Answer(owner) => answer == Some(*owner),
        Choice::Offer(owners) => answer.is_some_and(|answer| owners.contains(&answer)),
    };
    let candidates = (0..steps.len()).filter(|&at| hops.is_none_or(|hops| steps[at].hops == hops));
    let last = candidates.max_by_key(|&at| has_answered(&steps[at]));
    let Some((mut reached, earlier)) = last.map(|last| (&steps[last], &steps[..last])) else {
        return Vec::new();
    };
    let mut path = Vec::with_capacity(earlier.len() + 1);
    path.push(reached.node);
    for step in earlier.iter().rev() {
        if step.hops + 1 == reached.hops && step.choice == Choice::Forward(reached.node) {
            path.push(step.node);
            reached = step;
        }
    }
    path.reverse();
    path
}
