//! A scenario that has been checked at every point, and is ready to run.

use std::sync::Arc;

use super::document::Document;
use super::fit::{Fitted, fit};
use super::grid::Grid;
use super::inputs::Inputs;
use super::networks::Networks;
use super::review::Review;
use super::source::{Source, overlaps};
use super::sweep::{self, Param, Picker, PlannedPoint};
use super::{Catalog, Expectation, OVERRIDDEN, Plot, Scenario, Simulation, syntax};
use crate::base::names::Names;
use crate::base::{Error, Invalid, Result};

use crate::overlays::chord::inspect::Dump;

#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub name: String,
    pub about: String,
    /// The scenario with its overrides and defaults written in. Running it gives the same result.
    pub resolved: String,
    /// Each `path = value` that has been overridden.
    pub overrides: Vec<String>,
    pub fitted: Vec<Fitted>,
    pub points: Vec<PlannedPoint>,
    pub expectations: Vec<Picked<Expectation>>,
    /// `None` asks for a sensible set.
    pub plots: Option<Vec<Picked<Plot>>>,
    /// Peak bytes of the largest run.
    pub memory: u64,
    pub warnings: Vec<String>,
    /// Those of the first point.
    pub names: Names,
    /// The dump of a real ring that it was made from, if it was.
    pub dump: Option<Arc<Dump>>,
    /// What was found in the input files.
    pub facts: Vec<String>,
    /// The name and the bytes of each input file, for the result's copy.
    pub inputs: Vec<(String, Arc<[u8]>)>,
}

/// An expectation or a plot, with the points that its `at` picks.
#[derive(Clone, Debug)]
pub(crate) struct Picked<T> {
    pub item: T,
    pub points: Vec<usize>,
}

impl Plan {
    /// Unless it `is_to_run`, nothing is read, fitted or checked.
    pub(super) fn new(scenario: &Scenario, is_to_run: bool) -> Result<Self> {
        let (mut document, source) = (scenario.document.clone(), &scenario.source);
        let mut inputs = Inputs::find(&document, &sweep::expand(&document, source)?);
        document = inputs.renamed(&document)?.unwrap_or(document);
        let (mut networks, mut fitted) = (Networks::default(), scenario.fitted.clone());
        if is_to_run {
            let draft = Grid::new(&document, source, Some(&mut inputs))?.points;
            let anew = fit(&mut document, draft, &mut networks, source.writes("maintenance"));
            let is_new = |new: &Fitted| scenario.fitted.iter().all(|old| old.path != new.path);
            fitted.extend(anew.into_iter().filter(is_new));
        }
        let mut grid = Grid::new(&document, source, is_to_run.then_some(&mut inputs))?;

        grid.points.iter_mut().for_each(|point| point.settings.size_by_trace());
        let review = if is_to_run {
            Review::of(&grid, &inputs, &mut networks, source)?
        } else {
            Review::default()
        };
        let Grid { points, as_written, placed } = grid;

        let mut picker = Picker::new(as_written.as_ref().unwrap_or(&points), source);
        let mut expectations = Vec::new();
        for item in &mut document.expect {
            // These were checked against the file's own sweep; an override may have moved it since.
            let mut points = picker.pick(&item.at, "expect").unwrap_or_default();
            item.skip |= points.len() < if item.trend.is_some() { 2 } else { 1 };
            points.retain(|_| !item.skip);
            expectations.push(Picked { item: item.clone(), points });
        }
        let plots = document.plots.as_ref().map(|plots| {
            let pick = |(position, item): (usize, &Plot)| {
                let place = format!("plots.{position}");
                item.validate(&place, &points[0].params, &document.protocols.catalog)
                    .map_err(|invalid| source.blame(invalid))?;
                Ok(Picked {
                    item: item.clone(),
                    points: picker.pick(&item.at, &format!("{place}.at"))?,
                })
            };
            plots.iter().enumerate().map(pick).collect::<Result<_>>()
        });
        let plots = plots.transpose()?;

        document.spell_out_defaults();
        let overridden = Some(scenario.overridden.join(", ")).filter(|paths| !paths.is_empty());
        let comments = overridden.map(|paths| format!("{OVERRIDDEN}: {paths}\n")).into_iter();
        let comments = String::from_iter(comments.chain(fitted.iter().map(Fitted::to_string)));
        let resolved = comments + &syntax::write_to_depth(&document, 2) + "\n";
        let overrides =
            scenario.overridden.iter().map(|path| assignment(&document, path)).collect();
        let (name, about) = (scenario.name.clone(), document.about);
        let (warnings, inputs) = (review.warnings(&points, &expectations), inputs.into_copies());
        let Review { memory, facts, .. } = review;
        let names = placed.first().map(super::names::Placed::names);
        Ok(Self {
            name,
            names: names.unwrap_or_default(),
            dump: None,
            about,
            resolved,
            overrides,
            fitted,
            points,
            expectations,
            plots,
            memory,
            warnings,
            facts,
            inputs,
        })
    }

    /// What a command that shows one ring goes by.
    pub fn first(&self) -> Simulation<'_> {
        self.points[0].settings.simulation()
    }

    pub fn catalog(&self) -> &Arc<Catalog> {
        &self.points[0].settings.protocols.catalog
    }

    /// What must be said wherever its points' hops are compared.
    pub fn caveat_on_hops(&self) -> Option<String> {
        let overlays = || self.points.iter().map(|point| point.settings.build_overlay());
        let name = overlays().find(|it| it.abilities().counts_the_owner)?.name();
        let is_mixed = overlays().any(|it| !it.abilities().counts_the_owner);
        is_mixed.then(|| format!("{name}'s hops count the step to the owner, and Chord's do not."))
    }

    /// Whether the ring of any point changes as it runs.
    pub fn is_living(&self) -> bool {
        self.points.iter().any(|point| point.settings.simulation().setup.is_living())
    }

    /// In the order of the sweep.
    pub fn swept_paths(&self) -> Vec<&str> {
        self.points[0].params.iter().map(|param| param.path.as_str()).collect()
    }

    pub fn runs(&self) -> u64 {
        self.points.iter().map(|point| point.settings.repeats.0).sum()
    }
}

impl Expectation {
    /// Its `at`, for showing where no point matches it.
    pub fn at_params(&self) -> Vec<Param> {
        self.at.iter().map(|(path, value)| Param::new(path, value.text(), 0)).collect()
    }
}

/// `path = value`, or the path alone for a value that is long or is not written.
fn assignment(document: &Document, path: &str) -> String {
    const LONGEST: usize = 60;
    let swept = document.sweep.iter().find(|(axis, _)| axis == path);
    let value = swept.map(|(_, values)| syntax::write(values));
    let value =
        value.or_else(|| syntax::value_at(&syntax::write(document), path).map(str::to_owned));
    value.filter(|it| it.len() <= LONGEST).map_or(path.to_owned(), |it| format!("{path} = {it}"))
}

pub(super) fn blame(invalid: Invalid, point: &PlannedPoint, source: &Source) -> Error {
    let is_cause = |path: &String| overlaps(path, &invalid.path);
    let swept = point.params.iter().rfind(|it| is_cause(&it.path) && !it.is_absent());
    let of_variant =
        point.overridden.iter().rfind(|it| is_cause(it)).zip(point.settings.variant.as_ref());
    let error = match (swept.filter(|it| !point.overridden.contains(&it.path)), of_variant) {
        (Some(param), _) => source.at_swept_value(invalid.error, &param.path, param.position),
        (_, Some((path, name))) => source.at_variant(invalid.error, name, path),
        _ => source.blame(invalid),
    };
    note_point(error, point)
}

pub(super) fn note_point(error: Error, point: &PlannedPoint) -> Error {
    if point.params.is_empty() {
        error
    } else {
        error.note(format!("at the point where {}", point.label()))
    }
}

impl PlannedPoint {
    pub fn label(&self) -> String {
        label_of(&self.params)
    }
}

/// Such as `ring.nodes = 8, faults.crashed = 0.5`.
pub(crate) fn label_of(params: &[Param]) -> String {
    let present = params.iter().filter(|param| !param.is_absent());
    Vec::from_iter(present.map(|param| format!("{} = {param}", param.path))).join(", ")
}
