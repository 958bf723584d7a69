//! The x axis of a plot of curves: a swept field, or a metric.

use std::collections::BTreeMap;

use super::words;
use crate::experiment::Point;
use crate::report::chart::{Axis, Mark, Scale};
use crate::scenario::{Param, Plot};

pub(super) struct Across<'a> {
    /// Which swept field runs along it, unless a metric does or nothing is swept.
    field: Option<usize>,
    metric: Option<&'a str>,
    pub axis: Axis,
    /// Its column in the table of numbers.
    pub name: String,
    /// For a field: where each of its values goes, by its position in the sweep.
    pub places: BTreeMap<usize, f64>,
    /// The swept fields that are numbers, and vary.
    numeric: Vec<usize>,
}

impl<'a> Across<'a> {
    /// Unless the plot names a field: a numeric one, with the most values, and the last of those.
    pub fn choose(plot: &'a Plot, points: &[&Point]) -> Self {
        let values_of = |axis: usize| -> BTreeMap<usize, &Param> {
            let params =
                points.iter().map(|point| &point.params[axis]).filter(|it| !it.is_absent());
            params.map(|param| (param.position, param)).collect()
        };
        let fields = 0..points[0].params.len();
        let is_number =
            |param: &&Param| param.path != "seed" && param.number().or(param.mean_secs()).is_some();
        let is_numeric =
            |&axis: &usize| values_of(axis).len() > 1 && values_of(axis).values().all(is_number);
        let numeric = Vec::from_iter(fields.clone().filter(is_numeric));
        let merit = |&axis: &usize| {
            let is_named = plot.against.as_ref() == Some(&points[0].params[axis].path);
            let is_shared = points.iter().all(|point| !point.params[axis].is_absent());
            (is_named, is_shared, numeric.contains(&axis), values_of(axis).len())
        };
        let catalog = &points[0].catalog;
        let (metric, field) = (plot.against_metric(catalog), fields.max_by_key(merit));
        let (axis, name, places) = Default::default();
        let mut across =
            Self { field: field.filter(|_| metric.is_none()), metric, axis, name, places, numeric };
        match (metric, field) {
            (Some(name), _) => {
                let scale = Scale::for_measurements(points.iter().filter_map(|it| it.metric(name)));
                (across.axis, across.name) =
                    (Axis::new(words::metric(catalog, name), scale), name.to_owned());
            }
            (None, Some(field)) => across.lay_out(&points[0].params[field].path, &values_of(field)),
            (None, None) => across.axis.scale = Scale::Categories(vec![String::new()]),
        }
        across
    }

    fn lay_out(&mut self, path: &str, values: &BTreeMap<usize, &Param>) {
        let numbers: Option<Vec<_>> = values.values().map(|param| param.number()).collect();
        let mut label = words::field(path);
        self.name = path.to_owned();
        let (scale, places) = match numbers {
            // Seeds are names, and a double cannot tell the large ones apart.
            Some(mut places) if path != "seed" => {
                if values.values().all(|param| param.duration().is_some()) {
                    let is_brief = places.iter().all(|&seconds| seconds <= 2.0);
                    places.iter_mut().for_each(|place| *place *= if is_brief { 1e3 } else { 1.0 });
                    label += if is_brief { " (ms)" } else { " (s)" };
                    self.name += ".s";
                }
                let mut rising = places.clone();
                rising.sort_by(f64::total_cmp);
                (Scale::for_sweep(&rising), places)
            }
            _ => (
                Scale::Categories(values.values().copied().map(words::value).collect()),
                (0..values.len()).map(|place| place as f64).collect(),
            ),
        };
        (self.axis, self.places) =
            (Axis::new(label, scale), values.keys().copied().zip(places).collect());
    }

    /// The swept field along which the line through `point` runs. Against a metric, only a number can
    /// string points together.
    pub fn field_through(&self, point: &Point) -> Option<usize> {
        let numeric = self.numeric.iter().copied().rfind(|&axis| !point.params[axis].is_absent());
        if self.metric.is_some() { numeric } else { self.field }
    }

    /// `None` if `point` has no place on the axis.
    pub fn mark(&self, point: &Point, y: f64) -> Option<Mark> {
        let (x, written_x) = match (self.metric, self.field.map(|axis| &point.params[axis])) {
            (Some(name), _) => (point.metric(name)?, None),
            (None, Some(param)) => {
                let seconds = param.duration().filter(|_| self.name != param.path);
                let written = seconds.map_or(param.to_string(), |it| it.secs().to_string());
                (*self.places.get(&param.position)?, Some(written))
            }
            (None, None) => (0.0, Some(String::new())),
        };
        Some(Mark { x, written_x, y, ..Mark::default() })
    }
}
