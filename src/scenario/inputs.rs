//! The files that a scenario names.
//!
//! A result holds a copy of each, and its resolved scenario names the copies. So the result can be
//! rerun anywhere, and shows nothing of where the files came from.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::Catalog;
use super::describe::describe;
use super::document::Document;
use super::plan::{blame, note_point};
use super::source::{Source, overlaps};
use super::sweep::PlannedPoint;
use super::syntax::{self, Raw};
use crate::base::delimited::Sheet;
use crate::base::{Invalid, Result, text};
use crate::sim::{Churn, Network};

const MAX_FILE_MIB: u64 = 512;
const NETWORK: &str = "network.latency.file";
const TRACE: &str = "churn.trace";
/// A copy must not take the name of one of the result's own files.
const RESERVED_ENDINGS: [&str; 6] = [".json", ".jsonl", ".hlog", ".svg", ".html", ".ron"];
const RESERVED_NAMES: [&str; 3] = ["points.csv", "runs.csv", "timeline.csv"];

/// One file, which is read when a point first needs it.
#[derive(Default)]
struct Input {
    /// The field that names it, and what that says.
    origin: (&'static str, String),
    contents: Option<(Arc<[u8]>, Sheet)>,
    /// One for each way in which it has been read.
    networks: Vec<Network>,
    churns: Vec<Churn>,
}

/// By the name of the copy.
pub(super) struct Inputs(BTreeMap<String, Input>);

/// What a user should know of the files: the facts, and the causes for doubt.
pub(super) type Remarks = (Vec<String>, Vec<String>);

impl Inputs {
    /// Finds the files that `document` and its `points` name, and names their copies.
    pub fn find(document: &Document, points: &[PlannedPoint]) -> Self {
        let mut inputs = BTreeMap::<String, Input>::new();
        for (field, path) in points.iter().map(|it| &it.settings).chain([document]).flat_map(files)
        {
            let origin = (field, path.to_owned());
            let is_free = |name: &String| inputs.get(name).is_none_or(|it| it.origin == origin);
            let name = names_for(path, &document.protocols.catalog)
                .find(is_free)
                .expect("the names never run out");
            inputs.insert(name, Input { origin, ..Input::default() });
        }
        Self(inputs)
    }

    /// `document` with the copies' names in place of the paths, if that changes anything.
    pub fn renamed(&self, document: &Document) -> Result<Option<Document>> {
        if self.0.iter().all(|(name, input)| *name == input.origin.1) {
            return Ok(None);
        }
        let text = self.renamed_in(&syntax::write(document), "");
        let mut renamed = document.reread(&text).map_err(|error| describe(&error))?;
        let swept =
            renamed.sweep.0.iter_mut().flat_map(|(at, all)| all.iter_mut().map(|it| (&*at, it)));
        let plots = renamed.plots.iter_mut().flatten().map(|plot| &mut plot.at);
        let variants = renamed.variants.0.iter_mut().map(|(_, overrides)| overrides);
        let picks =
            renamed.expect.iter_mut().map(|expected| &mut expected.at).chain(plots).chain(variants);
        for (at, value) in swept.chain(picks.flat_map(|it| &mut it.0).map(|(at, it)| (&*at, it))) {
            *value = syntax::read::<Raw>(&self.renamed_in(value.text(), at))
                .map_err(|it| describe(&it.code))?;
        }
        Ok(Some(renamed))
    }

    /// Gives a `point`, which names the copies, what its files hold.
    pub fn load(&mut self, point: &mut PlannedPoint, source: &Source) -> Result<()> {
        for (field, name) in
            Vec::from_iter(files(&point.settings).map(|(at, it)| (at, it.to_owned())))
        {
            let Input { origin, contents, networks, churns } =
                self.0.get_mut(&name).expect("it was found");
            let (_, sheet) = match contents {
                Some(contents) => contents,
                None => {
                    let path = source.resolve(field, &origin.1);
                    let unreadable =
                        |error| blame(Invalid { path: field.to_owned(), error }, point, source);
                    let bytes = text::read_bytes(&path, MAX_FILE_MIB).map_err(unreadable)?;
                    let sheet = Sheet::new(&path.to_string_lossy(), &text::decode_table(&bytes));
                    let sheet = sheet.map_err(unreadable)?;
                    contents.insert((
                        bytes.into(),
                        if field == NETWORK { sheet.without_totals() } else { sheet },
                    ))
                }
            };
            let Document { ring, network, churn, .. } = &mut point.settings;
            match churn.as_mut().filter(|_| field == TRACE) {
                Some(churn) => churns.extend(churn.load(sheet, churns)?.then(|| churn.clone())),
                None => networks.extend(network.load(sheet, networks)?.then(|| network.clone())),
            }
            if let Some(trace) = churn.as_mut().and_then(|churn| churn.events.as_mut())
                && let Some(placed) = trace.on_ring(ring.bits.0)
            {
                *trace = placed.into();
            }
        }
        Ok(())
    }

    /// Holds the trace of a loaded and valid `point` to its ring, and says what its files hold.
    pub fn check(&self, point: &PlannedPoint) -> Result<Remarks> {
        let (mut facts, mut doubts) = point.settings.network.remarks();
        for (field, name) in files(&point.settings) {
            let (_, sheet) = self.0[name].contents.as_ref().expect("the point has been loaded");
            let setup = point.settings.simulation().setup;
            if let Some(trace) = setup.churn_trace().filter(|_| field == TRACE) {
                trace
                    .check(sheet, &setup.ids, &setup.failures, setup.scripted_joiners() > 0)
                    .map_err(|error| note_point(error, point))?;
                facts.extend(trace.facts(name, &setup.ids));
                doubts.extend(trace.doubt.clone());
            }
            facts.extend(sheet.facts(name));
            doubts.extend(sheet.doubt(name));
        }
        Ok((facts, doubts))
    }

    /// The name and the bytes of each file that was read. For an outline, every name with no bytes.
    pub fn into_copies(self) -> Vec<(String, Arc<[u8]>)> {
        let is_any_read = self.0.values().any(|input| input.contents.is_some());
        let bytes =
            |input: Input| input.contents.map(|it| it.0).or((!is_any_read).then(Arc::default));
        self.0.into_iter().filter_map(|(name, input)| Some((name, bytes(input)?))).collect()
    }

    /// The same for the RON `text` of the value `at` a path, which is empty for the whole.
    fn renamed_in(&self, text: &str, at: &str) -> String {
        // A variant may have a list of values.
        if let Ok(values) = syntax::read::<Vec<Raw>>(text)
            && [NETWORK, TRACE].iter().any(|field| overlaps(field, at) && at.len() <= field.len())
        {
            let values = Vec::from_iter(values.iter().map(|it| self.renamed_in(it.text(), at)));
            return format!("[{}]", values.join(", "));
        }
        let mut text = text.to_owned();
        for field in
            [NETWORK, TRACE].into_iter().filter(|field| at.is_empty() || overlaps(field, at))
        {
            let steps = syntax::steps(field)
                .split_off(at.split_terminator('.').count().min(syntax::steps(field).len()));
            let (span, _) = syntax::locate(&text, &steps);
            let origin = syntax::read::<Option<String>>(&text[span.clone()])
                .ok()
                .flatten()
                .map(|it| (field, it));
            if let Some((name, _)) =
                self.0.iter().find(|(_, it)| Some(&it.origin) == origin.as_ref())
            {
                text.replace_range(span, &syntax::write(name));
            }
        }
        text
    }
}

/// Each field that names a file, with what it says.
fn files(settings: &Document) -> impl Iterator<Item = (&'static str, &str)> {
    let trace = settings.churn.as_ref().and_then(|churn| churn.trace.as_deref());
    [(NETWORK, settings.network.file()), (TRACE, trace)]
        .into_iter()
        .filter_map(|(at, it)| Some((at, it?)))
}

/// What a copy of the file at `path` could be called, the best first.
fn names_for(path: &str, catalog: &Catalog) -> impl Iterator<Item = String> + use<> {
    let name = Path::new(path).file_name().unwrap_or_default().to_string_lossy();
    let lowercase = name.to_lowercase();
    let is_reserved = RESERVED_ENDINGS.iter().any(|ending| lowercase.ends_with(ending))
        || RESERVED_NAMES.contains(&&*lowercase)
        || lowercase.strip_suffix(".csv").is_some_and(|stem| is_a_plots(stem, catalog))
        || name.starts_with('.');
    let name = if is_reserved { format!("input-{name}.txt") } else { name.into_owned() };
    (1..).map(move |nth| if nth == 1 { name.clone() } else { format!("{nth}-{name}") })
}

/// Whether a plot's files could have this stem.
fn is_a_plots(stem: &str, catalog: &Catalog) -> bool {
    let stem = stem.split('-').next().unwrap_or(stem);
    catalog.column(stem).is_some() || stem.ends_with(".timeline") || stem.ends_with(".histogram")
}
