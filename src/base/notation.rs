//! Reading and writing RON, in the dialect of a scenario.

use ron::error::SpannedResult;
use ron::extensions::Extensions;
use ron::ser::PrettyConfig;
use serde::{Deserialize, Serialize};

/// In the parser's steps, of which a level of brackets takes two or three.
const RECURSION_LIMIT: usize = 96;

fn options() -> ron::Options {
    ron::Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME)
        .with_recursion_limit(RECURSION_LIMIT)
}

pub(crate) fn read<'a, T: Deserialize<'a>>(text: &'a str) -> SpannedResult<T> {
    options().from_str(text)
}

/// On one line.
pub(crate) fn write(value: &impl Serialize) -> String {
    write_to_depth(value, 0)
}

/// With a line for each item that is at most `depth` brackets deep.
pub(crate) fn write_to_depth(value: &impl Serialize, depth: usize) -> String {
    let style = PrettyConfig::new().depth_limit(depth).new_line("\n");
    options().to_string_pretty(value, style).expect("settings always serialize")
}
