//! The files that a scenario names.
//!
//! A result holds a copy of each, and its resolved scenario names the copies. So the result can be
//! rerun anywhere, and shows nothing of where the files came from.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::describe::describe;
use super::document::Document;
use super::plan::{blame, note_point};
use super::source::Source;
use super::sweep::Variant;
use super::syntax;
use crate::delimited::Sheet;
use crate::error::{Error, Invalid, Result};
use crate::sim::Matrix;
use crate::sim::churn::ChurnTrace;
use crate::text;

const MAX_FILE_MIB: u64 = 512;
/// A copy must not take the name of one of the result's own files.
const RESERVED_ENDINGS: [&str; 6] = [".json", ".jsonl", ".hlog", ".svg", ".html", ".ron"];
const RESERVED_NAMES: [&str; 2] = ["points.csv", "timeline.csv"];

/// One file, which is read when a point first needs it.
#[derive(Default)]
struct Input {
    /// As the scenario has it.
    path: String,
    bytes: Option<Arc<[u8]>>,
    matrix: Option<Arc<Matrix>>,
    /// With its sheet, so that an event that cannot happen at some point can be shown.
    trace: Option<(Arc<ChurnTrace>, Sheet)>,
}

/// By the name of the copy.
pub(super) struct Inputs(BTreeMap<String, Input>);

impl Inputs {
    /// Finds the files that `document` and its `points` name, and names their copies.
    pub fn find(document: &Document, points: &[Variant]) -> Self {
        let mut inputs = BTreeMap::<String, Input>::new();
        let all = points.iter().map(|point| &point.settings).chain([document]);
        for path in all.flat_map(|it| it.network.matrix_file().into_iter().chain(trace_file(it))) {
            let is_free = |name: &String| inputs.get(name).is_none_or(|other| other.path == path);
            let name = names_for(path).find(is_free).expect("the names never run out");
            inputs.insert(name, Input { path: path.to_owned(), ..Input::default() });
        }
        Self(inputs)
    }

    /// `document` with the copies' names in place of the paths, if that changes anything.
    pub fn renamed(&self, document: &Document) -> Result<Option<Document>> {
        let moved: Vec<_> = self.0.iter().filter(|(name, input)| **name != input.path).collect();
        if moved.is_empty() {
            return Ok(None);
        }
        // A sweep keeps its values as text, so this is an edit to the text. It takes two steps,
        // because one file's path may be the name of another's copy.
        let mut text = syntax::write(document);
        let stand_in = |position| format!("\"\0{position}\"");
        for (position, (_, Input { path, .. })) in moved.iter().enumerate() {
            for spelling in [syntax::write(path), format!("\"{path}\"")] {
                text = text.replace(&spelling, &stand_in(position));
            }
        }
        for (position, (name, _)) in moved.iter().enumerate() {
            text = text.replace(&stand_in(position), &syntax::write(name));
        }
        syntax::read(&text).map(Some).map_err(|error| describe(&error.code))
    }

    /// Gives a `point`, which names the copies, what its files hold.
    pub fn load(&mut self, point: &mut Variant, source: &Source) -> Result<()> {
        let at = |path: &str, error, point: &Variant| {
            blame(Invalid { path: path.to_owned(), error }, point, source)
        };
        if let Some(name) = point.settings.network.matrix_file() {
            let unreadable = |error| at("network.latency.file", error, point);
            let input = self.named(name).map_err(unreadable)?;
            if input.matrix.is_none() {
                input.matrix =
                    Some(Matrix::read(&input.sheet(source).map_err(unreadable)?)?.into());
            }
            point.settings.network.set_matrix(input.matrix.clone());
        }
        if let Some(name) = trace_file(&point.settings) {
            let unreadable = |error| at("churn.trace", error, point);
            let input = self.named(name).map_err(unreadable)?;
            if input.trace.is_none() {
                let sheet = input.sheet(source).map_err(unreadable)?;
                input.trace = Some((ChurnTrace::read(&sheet)?.into(), sheet));
            }
            if let Some((churn, (trace, _))) =
                point.settings.churn.as_mut().zip(input.trace.as_ref())
            {
                churn.events = Some(trace.clone());
            }
        }
        Ok(())
    }

    /// Holds the trace of a loaded and valid `point` to its ring, and says what it found.
    pub fn check_trace(&self, point: &Variant) -> Result<Option<String>> {
        let loaded = |name| Some((name, self.0.get(name)?.trace.as_ref()?));
        let Some((name, (trace, sheet))) = trace_file(&point.settings).and_then(loaded) else {
            return Ok(None);
        };
        let setup = point.settings.setup().engine();
        trace
            .check(sheet, &setup.ids, &setup.failures, setup.scripted_joiners() > 0)
            .map_err(|error| note_point(error, point))?;
        Ok(Some(trace.fact(name, &setup.ids)))
    }

    /// The name and the bytes of each file that was read.
    pub fn into_copies(self) -> Vec<(String, Arc<[u8]>)> {
        self.0.into_iter().filter_map(|(name, input)| Some((name, input.bytes?))).collect()
    }

    fn named(&mut self, name: &str) -> Result<&mut Input> {
        let refusal = || Error::new("write the characters of this path as they are, unescaped");
        self.0.get_mut(name).ok_or_else(refusal)
    }
}

impl Input {
    fn sheet(&mut self, source: &Source) -> Result<Sheet> {
        let path = source.resolve(&self.path);
        let bytes = self.bytes.insert(text::read_bytes(&path, MAX_FILE_MIB)?.into());
        Ok(Sheet::new(&path.to_string_lossy(), &text::decode(bytes)))
    }
}

fn trace_file(settings: &Document) -> Option<&str> {
    settings.churn.as_ref()?.trace.as_deref()
}

/// What a copy of the file at `path` could be called, the best first.
fn names_for(path: &str) -> impl Iterator<Item = String> {
    let name = Path::new(path).file_name().unwrap_or_default().to_string_lossy();
    let lowercase = name.to_lowercase();
    let is_reserved = RESERVED_ENDINGS.iter().any(|ending| lowercase.ends_with(ending))
        || RESERVED_NAMES.contains(&&*lowercase)
        || name.starts_with('.');
    let name = if is_reserved { format!("input-{name}.txt") } else { name.into_owned() };
    (1..).map(move |nth| if nth == 1 { name.clone() } else { format!("{nth}-{name}") })
}
