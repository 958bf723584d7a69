//! A scenario's `ring` and `keys` sections.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Shape;
use crate::error::{Invalid, require};
use crate::id::{MAX_BITS, PlainId, Space};
use crate::value::{Count, Entries, is_default};

const DEFAULT_MACHINES: u64 = 1024;
pub(in crate::sim) const MAX_NODES: u64 = 50_000_000;
const MAX_SUCCESSORS: u64 = 4096;
const MAX_KEYS: u64 = 10_000_000_000;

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
    pub successors: Count,
    #[serde(skip_serializing_if = "is_default")]
    pub start: Shape,
    #[serde(skip_serializing_if = "Entries::is_empty")]
    pub overrides: Entries<PlainId, Override>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Layout {
    Random,
    Sha1,
    Even,
    WorstCase,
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

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Keys {
    pub count: Count,
}

impl Default for Ring {
    fn default() -> Self {
        Self {
            bits: Count(64),
            nodes: None,
            members: None,
            layout: Layout::Random,
            virtual_nodes: Count(1),
            successors: Count(1),
            start: Shape::Ideal,
            overrides: Entries::default(),
        }
    }
}

impl Ring {
    pub fn space(&self) -> Space {
        Space::new(self.bits.0 as u32)
    }

    pub fn machines(&self) -> usize {
        let counted = self.nodes.map_or(DEFAULT_MACHINES, |nodes| nodes.0);
        self.members.as_ref().map_or(counted as usize, Vec::len)
    }

    pub fn ids_per_machine(&self) -> usize {
        self.virtual_nodes.0 as usize
    }

    pub fn size(&self) -> usize {
        self.machines().saturating_mul(self.ids_per_machine())
    }

    pub fn list_length(&self) -> usize {
        self.successors.0 as usize
    }

    pub fn validate(&self) -> Result<(), Invalid> {
        let (bits, r) = (self.bits.0, self.successors.0);
        require!(
            (1..=MAX_BITS.into()).contains(&bits),
            "ring.bits",
            "a ring has from 1 to {MAX_BITS} bits, not {bits}"
        );
        require!(
            (1..=MAX_SUCCESSORS).contains(&r),
            "ring.successors",
            "a successor list has from 1 to {MAX_SUCCESSORS} entries, not {r}"
        );
        require!(self.virtual_nodes.0 > 0, "ring.virtual_nodes", "a machine needs at least one id");
        match &self.members {
            Some(members) => self.validate_members(members)?,
            None => self.validate_size()?,
        }
        self.start.validate(self.size())?;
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

    fn validate_size(&self) -> Result<(), Invalid> {
        let (size, bits) = (self.size() as u64, self.bits.0);
        require!(size > 0, "ring.nodes", "a ring needs at least one node");
        require!(size <= MAX_NODES, "ring.nodes", "{size} nodes are over the limit of {MAX_NODES}");
        match self.space().size() {
            Some(positions) if positions < size => Err(Invalid::new(
                "ring.nodes",
                format!(
                    "{size} nodes do not fit on a ring of {bits} bits, which has {positions} ids"
                ),
            )
            .help("lower `ring.nodes` or raise `ring.bits`".to_owned())),
            _ => Ok(()),
        }
    }

    fn validate_members(&self, members: &[PlainId]) -> Result<(), Invalid> {
        require!(!members.is_empty(), "ring.members", "a ring needs at least one node");
        for (is_set, field) in [
            (self.nodes.is_some(), "ring.nodes"),
            (self.layout != Layout::Random, "ring.layout"),
            (self.virtual_nodes.0 > 1, "ring.virtual_nodes"),
        ] {
            require!(
                !is_set,
                field,
                "`{field}` cannot go with `ring.members`, which fixes every id"
            );
        }
        let mut seen = BTreeSet::new();
        for (position, &id) in members.iter().enumerate() {
            let path = || format!("ring.members.{position}");
            self.validate_id(id, path)?;
            require!(seen.insert(id), path(), "the id {id} is repeated");
        }
        Ok(())
    }

    pub fn validate_id(&self, id: PlainId, path: impl Fn() -> String) -> Result<(), Invalid> {
        let bits = self.bits.0;
        require!(
            self.space().contains(id),
            path(),
            "{id} is past the end of a ring of {bits} bits"
        );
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

impl Keys {
    pub fn validate(&self) -> Result<(), Invalid> {
        let count = self.count.0;
        require!(count <= MAX_KEYS, "keys.count", "{count} keys are over the limit of {MAX_KEYS}");
        Ok(())
    }
}
