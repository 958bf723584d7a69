//! Points of a sweep that differ only in what their runs ignore, and so would show the same numbers.

use rustc_hash::FxHashMap;

use super::usage::usage;
use super::{Document, Plan, PlannedPoint, syntax};
use crate::base::{Error, Result};
use crate::overlays::Usage;

impl Plan {
    /// Twins would pass a node under test twice for one piece of work.
    pub fn require_distinct_tests(&self) -> Result<()> {
        first_twins(self.points.iter().filter(|it| is_under_test(it))).map_or(Ok(()), |twins| {
            let message = format!(
                "a program ignores what tells these points of `{}` apart: {twins}",
                self.name
            );
            Err(Error::new(message).help("fix the swept field with `--set`".to_owned()))
        })
    }
}

/// For the other points, in a search or over links.
pub(super) fn warning(points: &[PlannedPoint]) -> Option<String> {
    let ignores_some = |it: &Document| it.search.is_some() || it.rings.links.is_some();
    let twins =
        first_twins(points.iter().filter(|it| ignores_some(&it.settings) && !is_under_test(it)))?;
    Some(format!("the runs ignore what tells these points apart: {twins}"))
}

fn is_under_test(point: &PlannedPoint) -> bool {
    point.settings.build_overlay().abilities().is_under_test
}

fn first_twins<'a>(mut points: impl Iterator<Item = &'a PlannedPoint>) -> Option<String> {
    let mut seen = FxHashMap::default();
    points.find_map(|point| {
        let twin = seen.insert(in_force(&point.settings), point)?;
        Some(format!("`{}` and `{}`", twin.label(), point.label()))
    })
}

/// Valid `settings` as text, without those that its runs ignore.
fn in_force(settings: &Document) -> (String, Vec<(String, String)>) {
    let (overlay, mut own) =
        (settings.build_overlay(), Document { variant: None, ..settings.clone() });
    if let Some(search) = &settings.search {
        let Document { ring, repeats, search: own_search, .. } = own;
        own = Document { ring, repeats, search: own_search, ..settings.for_schedules(search) };
    } else if let Some(chord) = overlay.ring() {
        (own.routing, own.maintenance) = (chord.routing, chord.maintenance.clone());
    }
    let heeded =
        own.changed_fields().filter(|(path, _)| usage(&*overlay, path) != Usage::Ignored).collect();
    (own.routing, own.maintenance) =
        (Default::default(), own.maintenance.map(|_| Default::default()));
    (syntax::write(&own), heeded)
}
