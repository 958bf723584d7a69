//! A scenario's `ring` section.

use serde::{Deserialize, Serialize};

use super::Shape;
use crate::base::{Count, Entries, Fittable, Invalid, PlainId, is_default, require};
use crate::overlays::chord::node::Slots;
use crate::sim::start::{Ids, Layout};

const MAX_BASE: u64 = 256;
const MAX_SUCCESSORS: u64 = 4096;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Ring {
    pub bits: Count,
    /// Machines.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nodes: Option<Count>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub members: Option<Vec<PlainId>>,
    pub layout: Layout,
    pub virtual_nodes: Count,
    #[serde(skip_serializing_if = "Fittable::is_left_out")]
    pub successors: Fittable<Count>,
    /// Fingers start at j x base^i.
    #[serde(skip_serializing_if = "is::<2>")]
    pub base: Count,
    /// Each finger is the nearest in the network of this many candidates.
    #[serde(skip_serializing_if = "is::<1>")]
    pub nearest_among: Count,
    #[serde(skip_serializing_if = "is_default")]
    pub start: Shape,
    #[serde(skip_serializing_if = "Entries::is_empty")]
    pub overrides: Entries<PlainId, Override>,
}

/// Pointers that replace the true ones on one node.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Override {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub successor: Option<PlainId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub successors: Option<Vec<PlainId>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub predecessor: Option<PlainId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingers: Option<Vec<PlainId>>,
}

fn is<const N: u64>(count: &Count) -> bool {
    count.0 == N
}

impl Default for Ring {
    fn default() -> Self {
        Self {
            bits: Count(64),
            nodes: None,
            members: None,
            layout: Layout::Random,
            virtual_nodes: Count(1),
            successors: Fittable::usually(Count(1)),
            base: Count(2),
            nearest_among: Count(1),
            start: Shape::Ideal,
            overrides: Entries::default(),
        }
    }
}

impl Ring {
    pub fn ids(&self) -> Ids<'_> {
        let Self { bits, nodes, layout, virtual_nodes, .. } = *self;
        Ids { bits, nodes, members: self.members.as_deref(), layout, virtual_nodes }
    }

    /// r, the length of a full successor list.
    pub fn list_length(&self) -> usize {
        self.successors.0 as usize
    }

    pub fn slots(&self) -> Slots {
        Slots::new(self.ids().space(), self.base.0, self.nearest_among.0 as usize)
    }

    pub fn validate(&self) -> Result<(), Invalid> {
        let r = self.successors.0;
        require!(
            (1..=MAX_SUCCESSORS).contains(&r),
            "ring.successors",
            "a successor list has from 1 to {MAX_SUCCESSORS} entries, not {r}"
        );
        let (base, candidates) = (self.base.0, self.nearest_among.0);
        require!(
            (2..=MAX_BASE).contains(&base),
            "ring.base",
            "the base is from 2 to {MAX_BASE}, not {base}"
        );
        require!(candidates > 0, "ring.nearest_among", "a finger needs at least one candidate");
        self.start.validate(self.ids().size())?;
        for (node, pointers) in self.overrides.iter() {
            let path = format!("ring.overrides.{node}");
            let Some(list) = &pointers.successors else { continue };
            require!(
                pointers.successor.is_none(),
                path,
                "give `successor` or `successors`, not both"
            );
            require!(
                (1..=self.list_length()).contains(&list.len()),
                format!("{path}.successors"),
                "this list has {} entries, but `ring.successors` allows from 1 to {r}",
                list.len()
            );
        }
        Ok(())
    }

    /// Every id that an override names, with its path.
    pub fn named_nodes(&self) -> Vec<(String, PlainId)> {
        let mut named = Vec::new();
        for (node, pointers) in self.overrides.iter() {
            let Override { successor, successors, predecessor, fingers } = pointers;
            let lists = successors.iter().chain(fingers).flatten();
            let ids = [node].into_iter().chain(successor).chain(predecessor).chain(lists);
            named.extend(ids.map(|&id| (format!("ring.overrides.{node}"), id)));
        }
        named
    }
}
