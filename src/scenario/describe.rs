//! The parser's errors, reworded for a scenario's author.

use super::document::Document;
use super::syntax;
use crate::base::{Error, suggest};

pub(super) fn describe(error: &ron::Error) -> Error {
    use ron::Error as Ron;
    let unknown = |what: &str, found: &str, known: &[&str], elsewhere: Option<String>| {
        let all = || format!("expected one of `{}`", known.join("`, `"));
        Error::new(format!("unknown {what} `{found}`"))
            .help(suggest(found, known).or(elsewhere).unwrap_or_else(all))
    };
    match error {
        Ron::NoSuchStructField { expected, found, .. } => {
            let elsewhere = section_with(found).map(|at| format!("did you mean `{at}.{found}`?"));
            unknown("field", found, expected, elsewhere)
        }
        Ron::NoSuchEnumVariant { expected, found, .. } => unknown("choice", found, expected, None),
        Ron::DuplicateStructField { field, .. } => {
            Error::new(format!("the field `{field}` is repeated"))
        }
        Ron::MissingStructField { field, .. } => {
            Error::new(format!("the field `{field}` is missing"))
        }
        Ron::InvalidValueForType { expected, found } => {
            Error::new(format!("expected {expected}, found {}", plainly(found)))
        }
        Ron::ExpectedNamedStructLike(_) | Ron::ExpectedDifferentStructName { .. } => {
            Error::new("expected `(`, and then `field: value` pairs")
        }
        Ron::SuggestRawIdentifier(found) if found.starts_with(|c: char| c.is_ascii_digit()) => {
            Error::new(format!("expected a name, found `{found}`"))
                .help("a number has no commas: write 1000, 1_000 or 0.5".to_owned())
        }
        Ron::SuggestRawIdentifier(found) => Error::new(format!("`{found}` is not a name"))
            .help("write `ring: (nodes: 8)` for `ring.nodes`, and `_` between words".to_owned()),
        Ron::ExpectedAttribute => Error::new("a comment starts with `//`, not `#`"),
        Ron::ExpectedComma => Error::new("expected a comma, or a closing bracket"),
        Ron::ExpectedBoolean => Error::new("expected `true` or `false`"),
        Ron::ExpectedString => Error::new("expected text in straight double quotes"),
        Ron::Eof => Error::new("the text ends too soon"),
        Ron::TrailingCharacters => Error::new("there is more text after the end"),
        Ron::ExpectedIdentifier => Error::new("expected a name, without quotes")
            .help("a distribution is written whole, as in Constant(\"20s\") or Exponential(mean: \"20s\")".to_owned()),
        Ron::ExpectedFloat => Error::new("expected a number"),
        Ron::ExceededRecursionLimit => Error::new("brackets are nested too deeply"),
        Ron::IntegerOutOfBounds => Error::new("this number is too large")
            .help("an id of over 128 bits goes in quotes".to_owned()),
        other => {
            let mut message = other.to_string();
            if let Some(initial) = message.get_mut(..1) {
                initial.make_ascii_lowercase();
            }
            Error::new(message)
        }
    }
}

/// What the parser `found`, without the names of Rust's types.
fn plainly(found: &str) -> &str {
    match found {
        "a unit value" => "a word",
        "a sequence" => "a list",
        _ if found.starts_with("the string") => found,
        _ => found.find('`').map_or(found, |value| &found[value..]),
    }
}

/// The section of a scenario that has a field of this name.
fn section_with(field: &str) -> Option<&'static str> {
    // Serde tells a struct's fields only to somebody who names a wrong one.
    let fields_in = |text: &str| match syntax::read::<Document>(text).map_err(|error| error.code) {
        Err(ron::Error::NoSuchStructField { expected, .. }) => expected,
        _ => &[],
    };
    let has_it = |section: &&str| fields_in(&format!("({section}: (_: 0))")).contains(&field);
    fields_in("(_: 0)").iter().copied().find(has_it)
}
