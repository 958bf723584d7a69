//! What was fitted, and why. A resolved scenario starts with a comment for each, so that it says the
//! same when it is run again.

use std::fmt::{self, Display};

const PREFIX: &str = "// Fitted ";

#[derive(Clone, Debug)]
pub(crate) struct Fitted {
    pub path: String,
    pub value: String,
    why: String,
}

impl Fitted {
    pub(super) fn new(path: &str, value: &str, why: &str) -> Self {
        Self { path: path.to_owned(), value: value.to_owned(), why: why.to_owned() }
    }

    /// Those of a resolved `text`, which come before any other comment but that on its overrides.
    pub fn listed_in(text: &str) -> Vec<Self> {
        let read = |line: &str| {
            let (path, rest) = line.strip_prefix(PREFIX)?.split_once(" = ")?;
            rest.split_once("; ").map(|(value, why)| Self::new(path, value, why))
        };
        let lines = text.lines().skip_while(|line| line.starts_with(crate::scenario::OVERRIDDEN));
        lines.map_while(read).collect()
    }

    /// All of them in one sentence, if there are any.
    pub fn summary(all: &[Self]) -> Option<String> {
        let each = Vec::from_iter(all.iter().map(|it| format!("{} = {}", it.path, it.value)));
        (!all.is_empty()).then(|| format!("Fitted to this scenario: {}.", each.join(", ")))
    }
}

/// As a comment.
impl Display for Fitted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{PREFIX}{} = {}; {}", self.path, self.value, self.why)
    }
}
