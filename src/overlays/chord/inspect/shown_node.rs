//! How a finding shows a node.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

/// A node and its list. Ids are spelt as in results.
#[derive(Serialize, Deserialize)]
pub(crate) struct ShownNode {
    pub id: String,
    pub successors: Vec<String>,
    /// Those of them at which no node runs.
    pub dead: Vec<String>,
    /// Those that run, and are not yet members.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub joining: Vec<String>,
}

/// Such as `7 -> [9 (dead), 20]`.
impl Display for ShownNode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let marked = |id: &String| match (self.dead.contains(id), self.joining.contains(id)) {
            (true, _) => format!("{id} (dead)"),
            (_, true) => format!("{id} (still joining)"),
            _ => id.clone(),
        };
        write!(
            f,
            "{} -> [{}]",
            self.id,
            Vec::from_iter(self.successors.iter().map(marked)).join(", ")
        )
    }
}
