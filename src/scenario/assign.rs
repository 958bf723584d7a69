//! Giving one field of a document a new value.

use super::describe::describe;
use super::document::Document;
use super::syntax::{self, Raw};
use crate::base::names::PREFIX;
use crate::base::{Error, Result, Time};

/// Why an assignment failed.
pub(super) enum Refusal {
    Path(Error),
    Value(Error),
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        let (Refusal::Path(error) | Refusal::Value(error)) = refusal;
        error
    }
}

/// `document` with the RON `value` at `path`.
pub(super) fn assigned(document: &Document, path: &str, value: &Raw) -> Result<Document, Refusal> {
    let text =
        syntax::assign(&syntax::write(document), path, value.text()).map_err(Refusal::Path)?;
    document.reread(&text).map_err(|error| {
        let described = describe(&error);
        match &error {
            ron::Error::NoSuchStructField { found, .. }
                if syntax::steps(path).contains(&found.as_str()) =>
            {
                Refusal::Path(described)
            }
            _ => Refusal::Value(described),
        }
    })
}

/// Applies an override as typed on a command line.
///
/// A swept field's axis is replaced. A list for a field that holds one value makes a new axis.
pub(super) fn apply_override(document: &mut Document, path: &str, typed: &str) -> Result<()> {
    let mut first_error = None;
    for reading in readings(typed.trim()) {
        match reading.and_then(|value| set(document, path, &value)) {
            Ok(()) => return Ok(()),
            Err(error) => drop(first_error.get_or_insert(error)),
        }
    }
    Err(first_error.expect("there is always a reading"))
}

/// What typed text may mean, the likeliest first: RON, or else a string that lacks its quotes.
fn readings(typed: &str) -> Vec<Result<Raw>> {
    let parse = |text: &str| syntax::read(text).map_err(|error| describe(&error.code));
    let (as_ron, as_string) = (parse(&restore_quotes(typed)), parse(&syntax::write(&typed)));
    let looks_like_ron = as_ron.is_ok() || typed.contains(['(', '[', '{', '"']);
    if looks_like_ron { vec![as_ron, as_string] } else { vec![as_string] }
}

/// Shells eat quotes, so `Constant(10ms)` is taken for `Constant("10ms")`, and likewise a name.
fn restore_quotes(typed: &str) -> String {
    const PUNCTUATION: [char; 8] = ['(', ')', '[', ']', '{', '}', ',', ':'];
    if typed.contains('"') {
        return typed.to_owned();
    }
    if let Some((before, named)) = typed.split_once(PREFIX) {
        let (name, rest) = named.split_at(named.find([',', ')', ']', '}']).unwrap_or(named.len()));
        return format!(
            "{}\"{PREFIX}{}\"{}",
            restore_quotes(before),
            name.trim(),
            restore_quotes(rest)
        );
    }
    let quote = |piece: &str| match piece.trim_end_matches(PUNCTUATION) {
        word if word.parse::<Time>().is_ok() => {
            format!("\"{}\"{}", word.trim(), &piece[word.len()..])
        }
        _ => piece.to_owned(),
    };
    typed.split_inclusive(PUNCTUATION).map(quote).collect()
}

fn set(document: &mut Document, path: &str, value: &Raw) -> Result<()> {
    let inside = |axis: &str| path.strip_prefix(axis)?.strip_prefix('.');
    if let Some((axis, values)) =
        document.sweep.0.iter_mut().find(|(axis, _)| inside(axis).is_some())
    {
        // The sweep would overwrite the field, so each of its values takes the override.
        for swept in values {
            let text = syntax::assign(swept.text(), &path[axis.len() + 1..], value.text())?;
            *swept = syntax::read(&text).map_err(|error| describe(&error.code))?;
        }
        return Ok(());
    }

    let axis = document.sweep.iter().position(|(axis, _)| axis == path);
    let values = match (assigned(document, path, value), syntax::read::<Vec<Raw>>(value.text())) {
        (Ok(changed), _) if axis.is_none() => {
            *document = changed;
            return Ok(());
        }
        (Ok(_), _) => vec![value.clone()],
        (Err(Refusal::Value(_)), Ok(values)) if super::sweep::can_vary(path) => {
            values.iter().try_for_each(|value| assigned(document, path, value).map(drop))?;
            values
        }
        (Err(refusal), _) => return Err(refusal.into()),
    };
    match axis {
        Some(axis) => document.sweep.0[axis].1 = values,
        None => document.sweep.0.push((path.to_owned(), values)),
    }
    Ok(())
}
