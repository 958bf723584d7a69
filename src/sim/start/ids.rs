//! Which ids a run starts with: the part of a scenario's `ring` section that every overlay has.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::base::{Count, Invalid, MAX_BITS, PlainId, Space, require};

const DEFAULT_MACHINES: u64 = 1024;
pub(crate) const MAX_NODES: u64 = 50_000_000;

#[derive(Clone, Copy)]
pub(crate) struct Ids<'a> {
    pub bits: Count,
    /// Machines.
    pub nodes: Option<Count>,
    pub members: Option<&'a [PlainId]>,
    pub layout: Layout,
    pub virtual_nodes: Count,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Layout {
    Random,
    Sha1,
    Even,
    WorstCase,
}

impl Ids<'_> {
    pub fn space(&self) -> Space {
        Space::new(self.bits.0 as u32)
    }

    pub fn machines(&self) -> usize {
        let counted = self.nodes.map_or(DEFAULT_MACHINES, |nodes| nodes.0);
        self.members.map_or(counted as usize, <[_]>::len)
    }

    pub fn ids_per_machine(&self) -> usize {
        self.virtual_nodes.0 as usize
    }

    pub fn size(&self) -> usize {
        self.machines().saturating_mul(self.ids_per_machine())
    }

    pub fn validate(&self) -> Result<(), Invalid> {
        let bits = self.bits.0;
        require!(
            (1..=MAX_BITS.into()).contains(&bits),
            "ring.bits",
            "a ring has from 1 to {MAX_BITS} bits, not {bits}"
        );
        require!(self.virtual_nodes.0 > 0, "ring.virtual_nodes", "a machine needs at least one id");
        self.members.map_or_else(|| self.validate_size(), |members| self.validate_members(members))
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
        let mut seen = FxHashSet::default();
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
}
