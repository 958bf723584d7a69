//! Points of a sweep that differ only in what their runs ignore, and so would show the same numbers.

use std::collections::BTreeMap;

use super::{Document, Plan, PlannedPoint, syntax};
use crate::error::{Error, Result};
use crate::overlays::Selection;
use crate::overlays::chord::SearchSettings;
use crate::overlays::chord::settings::{Maintenance, Routing};

impl Plan {
    pub fn require_distinct_programs(&self) -> Result<()> {
        let programs = self.points.iter().filter(|it| it.settings.overlay == Selection::Program);
        first_twins(programs).map_or(Ok(()), |twins| {
            Err(Error::new(format!(
                "a program ignores what tells these points of `{}` apart: {twins}",
                self.name
            ))
            .help("fix the swept field with `--set`".to_owned()))
        })
    }
}

/// For the built-in nodes, in a search or over links.
pub(super) fn warning(points: &[PlannedPoint]) -> Option<String> {
    let ignores_some = |it: &Document| it.search.is_some() || it.rings.links.is_some();
    let built_in = points.iter().filter(|it| it.settings.overlay != Selection::Program);
    let twins = first_twins(built_in.filter(|it| ignores_some(&it.settings)))?;
    Some(format!("the runs ignore what tells these points apart: {twins}"))
}

fn first_twins<'a>(mut points: impl Iterator<Item = &'a PlannedPoint>) -> Option<String> {
    let mut seen = BTreeMap::new();
    points.find_map(|point| {
        let twin = seen.insert(syntax::write(&in_force(&point.settings)), point)?;
        Some(format!("`{}` and `{}`", twin.label(), point.label()))
    })
}

/// Valid `settings`, with a fixed value for each that its runs ignore.
fn in_force(settings: &Document) -> Document {
    let setup = settings.setup();
    let mut own = Document { variant: None, routing: setup.routing_in_force(), ..settings.clone() };
    if let Some(search) = setup.search {
        let SearchSettings { network, routing, lookups, maintenance, .. } =
            SearchSettings::new(&setup.in_force(), search);
        (own.network, own.routing, own.lookups, own.maintenance) =
            (network, routing, lookups, Some(maintenance));
        (own.warmup, own.duration) = Default::default();
    }
    if setup.is_program {
        own.routing = Routing {
            timeout: own.routing.timeout,
            deadline: own.routing.deadline,
            ..Routing::default()
        };
        own.maintenance = own.maintenance.map(|it| Maintenance { evict: true, ..it });
    }
    own
}
