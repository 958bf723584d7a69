//! RON text: finding or replacing the value at a path.
//!
//! Sweeps and overrides are edits to the text, because `ron::Value` forgets the names of variants.

use std::marker::PhantomData;
use std::ops::Range;

use ron::error::{Position, SpannedError};
use ron::value::RawValue;
use serde::{Deserialize, Deserializer, Serialize};

pub(super) use crate::base::notation::{read, write, write_to_depth};
use crate::base::{Entries, EntriesVisitor, Error, Name};

/// Each field of the struct `text` whose value is not that in `usual`. Sections are cut down in the
/// same way.
pub(super) fn differences(text: &str, usual: &str) -> Vec<(String, String)> {
    let Fields(fields) = read(text).expect("a struct was written");
    let difference = |(Name(name), value): (Name, &RawValue)| {
        let value = value.trim().get_ron();
        match value_at(usual, &name) {
            Some(usual) if usual == value => None,
            Some(usual) if usual.starts_with('(') && read::<Fields<'_>>(value).is_ok() => {
                let inner = differences(value, usual)
                    .into_iter()
                    .map(|(field, it)| format!("{field}: {it}"));
                Some((name, format!("({})", Vec::from_iter(inner).join(", "))))
            }
            _ => Some((name, value.to_owned())),
        }
    };
    fields.0.into_iter().filter_map(difference).collect()
}

/// The bytes of the value at `path`, or else of the nearest value that would contain it; and how
/// many steps of the path were found.
pub(super) fn locate(text: &str, path: &[&str]) -> (Range<usize>, usize) {
    let mut value = read::<&RawValue>(text).map_or(text, |raw| raw.trim().get_ron());
    let mut depth = 0;
    while let Some((_, child)) = path.get(depth).and_then(|step| child(value, step)) {
        (value, depth) = (child, depth + 1);
    }
    (span_in(text, value), depth)
}

/// The bytes of `key` itself, in the map at `path`.
pub(super) fn locate_key(text: &str, path: &[&str], key: &str) -> Range<usize> {
    let (map, _) = locate(text, path);
    child(&text[map.clone()], key).and_then(|(key, _)| key).map_or(map, |key| span_in(text, key))
}

pub(super) fn value_at<'a>(text: &'a str, path: &str) -> Option<&'a str> {
    let path = steps(path);
    let (span, depth) = locate(text, &path);
    (depth == path.len()).then(|| &text[span])
}

/// `text` with `value` at `path`. Structs and maps on the way are made as needed.
pub(super) fn assign(text: &str, path: &str, value: &str) -> Result<String, Error> {
    const LONGEST_QUOTED: usize = 60;
    let path = steps(path);
    let (span, depth) = locate(text, &path);
    let (found, missing) = path.split_at(depth);
    let Some((step, inner_steps)) = missing.split_first() else {
        return Ok([&text[..span.start], value, &text[span.end..]].concat());
    };
    let is_word =
        |step: &&str| !step.is_empty() && step.chars().all(|c| c.is_alphanumeric() || c == '_');
    let held = &text[span];
    let parent =
        if is_id(step) { held.starts_with('{').then_some(held) } else { struct_body(held) };
    let Some(parent) = parent.filter(|_| missing.iter().all(is_word)) else {
        let parent = if found.is_empty() {
            "a scenario".to_owned()
        } else {
            format!("`{}`", found.join("."))
        };
        let error = Error::new(format!("{parent} has no field `{}`", missing.join(".")));
        let help = format!("it is `{held}` here, so give the whole of it a new value");
        let is_one_value = held.len() <= LONGEST_QUOTED && struct_body(held).is_none();
        return Err(error.help(is_one_value.then_some(help)));
    };
    let wrap = |value, step: &&str| match step {
        id if is_id(id) => format!("{{{id}: {value}}}"),
        field => format!("({field}: {value})"),
    };
    let nested = inner_steps.iter().rfold(value.to_owned(), wrap);
    let (before, after) = text.split_at(span_in(text, parent).start + 1);
    Ok(format!("{before}{step}: {nested}, {after}"))
}

/// No field's name starts with a digit, so such a step is the key of a map.
fn is_id(step: &str) -> bool {
    step.starts_with(|c: char| c.is_ascii_digit())
}

pub(super) fn steps(path: &str) -> Vec<&str> {
    path.split('.').collect()
}

/// A struct's field, a list's position or a map's key: the key's text if it is a map's, and the value's.
fn child<'a>(value: &'a str, step: &str) -> Option<(Option<&'a str>, &'a str)> {
    let text = |raw: &'a RawValue| raw.trim().get_ron();
    if value.starts_with('[') {
        let items: Vec<&RawValue> = read(value).ok()?;
        return Some((None, text(items.get(step.parse::<usize>().ok()?)?)));
    }
    if value.starts_with('{') {
        let Entries::<&RawValue, &RawValue>(entries) = read(value).ok()?;
        let (key, value) =
            entries.into_iter().find(|(key, _)| text(key).trim_matches('"') == step)?;
        return Some((Some(text(key)), text(value)));
    }
    let Fields(fields) = read(struct_body(value)?).ok()?;
    fields.0.into_iter().find(|(name, _)| name.0 == step).map(|(_, value)| (None, text(value)))
}

/// The `(...)` that holds a value's named fields, looking through wrappers such as `PerLink(...)`.
fn struct_body(value: &str) -> Option<&str> {
    let body = value.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_').trim_start();
    if read::<Fields<'_>>(body).is_ok() {
        return Some(body);
    }
    let (wrapped,): (&RawValue,) = read(body).ok()?;
    struct_body(wrapped.trim().get_ron())
}

/// A value kept as text, without the space and the comments around it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
pub(crate) struct Raw(Box<RawValue>);

impl Raw {
    pub fn text(&self) -> &str {
        self.0.get_ron()
    }
}

impl<'de> Deserialize<'de> for Raw {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(<Box<RawValue>>::deserialize(deserializer)?.trim_boxed()))
    }
}

/// Any struct's fields, unread.
struct Fields<'a>(Entries<Name, &'a RawValue>);

impl<'de> Deserialize<'de> for Fields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct("", &[], EntriesVisitor(PhantomData)).map(Self)
    }
}

fn span_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// The bytes that a parser's error covers. It counts lines and characters.
pub(super) fn span_of(error: &SpannedError, text: &str) -> Range<usize> {
    let offset = |Position { line, col }| {
        let line_start: usize = text.split_inclusive('\n').take(line - 1).map(str::len).sum();
        let rest = &text[line_start..];
        line_start + rest.char_indices().nth(col - 1).map_or(rest.len(), |(offset, _)| offset)
    };
    let (start, end) = (offset(error.span.start), offset(error.span.end));
    // The parser's span leaves out an opening quote or a minus sign.
    let start =
        text[..start].strip_suffix(['"', '-']).filter(|_| start < end).map_or(start, str::len);
    let covered = &text[start.min(end)..end];
    if covered.trim().is_empty() { end..end } else { span_in(text, covered.trim()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = r#"// é
        (ring: (members: [1, /* two */ 2], overrides: {2: (successor: 1)}), latency: PerLink(Exponential(mean: "5ms")))"#;

    #[test]
    fn a_path_goes_through_structs_lists_maps_and_wrappers() {
        assert_eq!(value_at(TEXT, "ring.members.1"), Some("2"));
        assert_eq!(value_at(TEXT, "ring.overrides.2.successor"), Some("1"));
        assert_eq!(value_at(TEXT, "latency.mean"), Some("\"5ms\""));
        assert_eq!(value_at(TEXT, "ring.bits"), None);
    }

    #[test]
    fn assigning_replaces_a_value_or_makes_its_place() {
        assert_eq!(assign("(a: (b: 1))", "a.b", "2").unwrap(), "(a: (b: 2))");
        assert_eq!(assign("(a: 1)", "x.y.z", "2").unwrap(), "(x: (y: (z: 2)), a: 1)");
        assert_eq!(assign("()", "x.7.z", "2").unwrap(), "(x: {7: (z: 2)}, )");
        assert_eq!(assign("(x: {5: 1})", "x.7", "2").unwrap(), "(x: {7: 2, 5: 1})");
        let error = assign("(a: Constant(1))", "a.b", "2").unwrap_err();
        assert_eq!(error.message(), "`a` has no field `b`");
        assert!(error.to_string().contains("it is `Constant(1)` here"), "{error}");
    }
}
