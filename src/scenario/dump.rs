//! A dump of a real ring, as a scenario that starts from its pointers.

use std::collections::BTreeSet;

use super::{Document, Scenario, syntax};
use crate::base::{Count, Entries, Error, PlainId, Result};
use crate::overlays::chord::inspect::Dump;
use crate::overlays::chord::settings::Override;

impl Scenario {
    /// A node that is named and not listed has crashed. One whose fingers are left out has none.
    pub(crate) fn of_dump(name: &str, dump: &Dump) -> Result<Self> {
        let (mut document, mut named, mut overrides) =
            (Document::default(), BTreeSet::new(), Vec::new());
        for (&id, node) in &dump.nodes {
            let ids = |ids: &[Option<PlainId>]| Vec::from_iter(ids.iter().flatten().copied());
            if node.is_unreachable {
                document.faults.unreachable_ids.push(id);
                continue;
            }
            let successors = ids(node.list());
            if successors.is_empty() && !node.list().is_empty() {
                let error = Error::new(format!(
                    "node {id} has no successor, so no lookup can be followed through it"
                ));
                return Err(error.help("`chordsim verify` takes such a dump".to_owned()));
            }
            let (predecessor, fingers) = (node.predecessor.flatten(), ids(&node.fingers));
            let fingers = Vec::from_iter(BTreeSet::from_iter(fingers));
            named.extend(successors.iter().chain(&fingers).chain(&predecessor).copied());
            document.ring.successors =
                Count(successors.len() as u64).max(*document.ring.successors).into();
            let (successors, fingers) =
                (Some(successors).filter(|it| !it.is_empty()), Some(fingers));
            overrides.push((id, Override { successor: None, successors, predecessor, fingers }));
        }
        named.retain(|id| !dump.nodes.contains_key(id));
        document.ring.members = Some(dump.nodes.keys().chain(&named).copied().collect());
        document.faults.crashed_ids = Vec::from_iter(named);
        document.ring.overrides = Entries(overrides);
        (document.ring.bits, document.ring.base) =
            (Count(dump.space.bits().into()), Count(dump.base));
        Self::from_text(&document.protocols, name, name, &syntax::write_to_depth(&document, 3))
    }
}
