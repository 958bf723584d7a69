//! Where a scenario's words came from, so that an error can point at them.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::describe::describe;
use super::document::Document;
use super::{Protocols, format, syntax};
use crate::base::{Count, Error, Invalid, Result};

#[derive(Clone, Debug)]
pub(super) struct Source {
    /// A path, or a bundled name.
    pub origin: String,
    pub text: String,
    /// Each override's path and value.
    pub overrides: Vec<(String, String)>,
}

impl Source {
    pub fn read(&self, protocols: &Protocols) -> Result<Document> {
        // A newer format may have fields that this version has never heard of.
        let format =
            syntax::value_at(&self.text, "format").and_then(|value| syntax::read(value).ok());
        if let Some(Count(format)) = format {
            format::check(format).map_err(|invalid| self.blame(invalid))?;
        }
        let mut document = Document::read(&self.text, protocols).map_err(|(error, span)| {
            if syntax::read::<()>(&format!("{}\n()", self.text)).is_ok() {
                return Error::new(format!("`{}` is empty", self.origin))
                    .help("the smallest scenario is `()`".to_owned());
            }
            self.point_at(describe(&error), span)
        })?;
        document.migrate(&self.text);
        Ok(document)
    }

    /// Whether the text or an override gives the section at `path`, if only as `None`.
    pub fn writes(&self, path: &str) -> bool {
        self.overrides.iter().any(|(set, _)| set == path)
            || syntax::value_at(&self.text, path).is_some()
    }

    /// A path starts from the folder of the scenario's file, unless it was typed in an override.
    pub fn resolve(&self, field: &str, path: &str) -> PathBuf {
        let quoted = [syntax::write(&path), format!("\"{path}\"")];
        let is_typed = self.overrides.iter().any(|(set, value)| {
            let names_it = value.trim() == path || quoted.iter().any(|it| value.contains(it));
            names_it && [field, "sweep", "variants"].iter().any(|it| overlaps(set, it))
        });
        let folder = Path::new(&self.origin).parent().filter(|_| !is_typed);
        folder.unwrap_or("".as_ref()).join(path)
    }

    /// Points at the override or the line that gave the invalid setting.
    pub fn blame(&self, Invalid { path, error }: Invalid) -> Error {
        let is_cause = |(set, _): &&(String, String)| overlaps(set, &path);
        match self.overrides.iter().rfind(is_cause) {
            Some((path, value)) => self.at_override(error, path, value),
            None => self.at_value(error, &syntax::steps(&path)),
        }
    }

    /// Points at value number `position` of the swept `path`.
    pub fn at_swept_value(&self, error: Error, path: &str, position: usize) -> Error {
        match self.overrides.iter().rfind(|(set, _)| set == "sweep" || overlaps(set, path)) {
            Some((path, value)) => self.at_override(error, path, value),
            None => self.at_value(error, &["sweep", path, &position.to_string()]),
        }
    }

    /// Points at what the variant called `name` says of `path`.
    pub fn at_variant(&self, error: Error, name: &str, path: &str) -> Error {
        match self.overrides.iter().rfind(|(set, _)| overlaps(set, "variants")) {
            Some((path, value)) => self.at_override(error, path, value),
            None => self.at_value(error, &["variants", name, path]),
        }
    }

    /// Points at `key` in the map at `path`.
    pub fn at_key(&self, error: Error, path: &str, key: &str) -> Error {
        match self.overrides.iter().rfind(|(set, _)| overlaps(set, path)) {
            Some((path, value)) => self.at_override(error, path, value),
            None => self.point_at(error, syntax::locate_key(&self.text, &syntax::steps(path), key)),
        }
    }

    pub fn at_override(&self, error: Error, path: &str, value: &str) -> Error {
        let text = format!("{path}={value}");
        error.at("--set", &text, 0..text.len()).note(format!("in the scenario `{}`", self.origin))
    }

    fn at_value(&self, error: Error, path: &[&str]) -> Error {
        let (span, _) = syntax::locate(&self.text, path);
        // A setting left at its default has no line of its own: the start of its section will do.
        let first_line = self.text[span.clone()].lines().next().unwrap_or_default();
        self.point_at(error, span.start..span.start + first_line.len())
    }

    fn point_at(&self, error: Error, span: Range<usize>) -> Error {
        error.at(&self.origin, &self.text, span)
    }
}

/// Whether one path is the other, or lies inside it.
pub(super) fn overlaps(a: &str, b: &str) -> bool {
    a.split('.').zip(b.split('.')).all(|(a, b)| a == b)
}
