//! A scenario that has been checked at every point, and is ready to run.

use std::sync::Arc;

use super::document::Document;
use super::inputs::Inputs;
use super::source::{Source, overlaps};
use super::sweep::{self, Param, Picker, PlannedPoint};
use super::{Expectation, OVERRIDDEN, Plot, Scenario, names, syntax};
use crate::error::{Error, Invalid, Result, require};
use crate::names::Names;
use crate::overlays;

const MAX_RUNS: u64 = 1_000_000;

#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub name: String,
    pub about: String,
    /// The scenario with its overrides and defaults written in. Running it gives the same result.
    pub resolved: String,
    /// Each `path = value` that has been overridden.
    pub overrides: Vec<String>,
    pub points: Vec<PlannedPoint>,
    pub expectations: Vec<Picked<Expectation>>,
    /// `None` asks for a sensible set.
    pub plots: Option<Vec<Picked<Plot>>>,
    /// Peak bytes of the largest run.
    pub memory: u64,
    pub warnings: Vec<String>,
    /// Those of the first point.
    pub names: Names,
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
    pub(super) fn new(scenario: &Scenario, is_to_run: bool) -> Result<Self> {
        let (mut document, source) = (scenario.document.clone(), &scenario.source);
        let mut points = sweep::expand(&document, source)?;
        let mut inputs = Inputs::find(&document, &points);
        if let Some(renamed) = inputs.renamed(&document)? {
            (points, document) = (sweep::expand(&renamed, source)?, renamed);
        }
        let (mut facts, mut doubts) = (Vec::new(), Vec::new());
        // An `at` picks a point by what was written, so it looks at them before these changes.
        let has_names = names::has_names(&document);
        let is_changed = has_names || points.iter().any(|it| it.settings.setup().is_program);
        let (as_written, mut placed) = (is_changed.then(|| points.clone()), Vec::new());
        for point in &mut points {
            if has_names {
                placed.push(
                    names::place(&mut point.settings).map_err(|it| blame(it, point, source))?,
                );
            }
            point.settings.suit_a_program();
            if is_to_run {
                inputs.load(point, source)?;
            }
        }

        let (mut runs, mut memory, mut warnings) = (0, 0, Vec::new());
        for (position, point) in points.iter().enumerate().filter(|_| is_to_run) {
            runs = point.settings.repeats.0.saturating_add(runs);
            let explain = |invalid| match placed.get(position) {
                Some(placed) => placed.explain(invalid),
                None => invalid,
            };
            validate(&point.settings, runs).map_err(|it| blame(explain(it), point, source))?;
            let (found, doubted) = inputs.check(point)?;
            add_new(&mut facts, found);
            add_new(&mut doubts, doubted);
            let forecast = overlays::forecast(&point.settings.setup());
            memory = forecast.memory.max(memory);
            // A sweep tends to warn of one thing at many points, so the first point speaks for all.
            if warnings.is_empty() {
                warnings.extend(
                    forecast.warnings.into_iter().map(|warning| warning + &where_in_sweep(point)),
                );
            }
        }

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
                item.validate(&place, &points[0].params)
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
        let mut resolved = syntax::write_to_depth(&document, 2) + "\n";
        if !scenario.overridden.is_empty() {
            resolved.insert_str(0, &format!("{OVERRIDDEN}: {}\n", scenario.overridden.join(", ")));
        }
        let overrides =
            scenario.overridden.iter().map(|path| assignment(&document, path)).collect();
        let (name, about) = (scenario.name.clone(), document.about);
        let (warnings, inputs) = ([doubts, warnings].concat(), inputs.into_copies());
        let names = placed.first().map(|it| it.names(points[0].settings.ring.bits.0));
        Ok(Self {
            name,
            names: names.unwrap_or_default(),
            about,
            resolved,
            overrides,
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
    pub fn first_setup(&self) -> overlays::Setup<'_> {
        self.points[0].settings.setup()
    }

    /// What must be said wherever its points' hops are compared.
    pub fn caveat_on_hops(&self) -> Option<String> {
        let setups = || self.points.iter().map(|point| point.settings.setup());
        let name = setups().find(|it| it.do_hops_reach_the_owner())?.custom?.name();
        let is_mixed = setups().any(|it| !it.do_hops_reach_the_owner());
        is_mixed.then(|| format!("{name}'s hops count the step to the owner, and Chord's do not."))
    }

    /// Whether the ring of any point changes as it runs.
    pub fn is_living(&self) -> bool {
        self.points.iter().any(|point| point.settings.setup().engine().is_living())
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

fn validate(settings: &Document, runs_so_far: u64) -> Result<(), Invalid> {
    super::source::check_format(settings.format.0)?;
    require!(settings.repeats.0 > 0, "repeats", "a scenario needs at least one repeat");
    require!(
        runs_so_far <= MAX_RUNS,
        "repeats",
        "points times repeats is over the limit of {MAX_RUNS} runs"
    );
    overlays::validate(&settings.setup(), settings.repeats.0)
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

fn add_new(lines: &mut Vec<String>, mut more: Vec<String>) {
    more.retain(|line| !lines.contains(line));
    lines.append(&mut more);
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

fn where_in_sweep(point: &PlannedPoint) -> String {
    if point.params.is_empty() {
        String::new()
    } else {
        format!(" (first where {})", point.label())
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
