//! Deals the lines of a plot into panels, so that each can be told from the rest.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{OURS, words};
use crate::experiment::Point;
use crate::report::chart::{Axis, MOST_SERIES, Panel, Series};
use crate::report::summary::distinct;

/// One metric for one choice of the swept fields.
pub(super) struct Line<'a> {
    pub metric: &'a str,
    /// Any of its points.
    pub point: &'a Point,
    /// The swept fields along which it does not run.
    pub axes: Vec<usize>,
    /// Ours, and then any references.
    pub series: Vec<Series>,
}

/// Also returns what all the `lines` have in common, to be said once. Different quantities get a panel
/// each, unless they `share_an_axis`.
pub(super) fn deal(mut lines: Vec<Line<'_>>, share_an_axis: bool) -> (Vec<Panel>, String) {
    lines.retain(|line| !line.series[0].marks.is_empty());
    let Some(first) = lines.first() else { return Default::default() };
    let varies =
        |axis: &usize| lines.iter().any(|line| line.position(*axis) != first.position(*axis));
    let (varying, fixed): (Vec<_>, Vec<_>) = (0..first.point.params.len()).partition(varies);
    let catalog = &first.point.catalog.clone();
    let common = first.settings(&fixed);

    let metrics = distinct(lines.iter().map(|line| line.metric));
    let quantity = |metric: &str| if share_an_axis { "" } else { words::quantity(catalog, metric) };
    let quantities = distinct(metrics.iter().map(|it| quantity(it)));
    let panel_of = |line: &Line<'_>, split: usize| {
        let positions = Vec::from_iter(varying[..split].iter().map(|&axis| line.position(axis)));
        (quantities.iter().position(|it| *it == quantity(line.metric)), positions)
    };
    // As few of the first fields as will do make the panels, and at least one is left for the legend.
    let fits = |&split: &usize| {
        let mut sizes = FxHashMap::default();
        lines.iter().for_each(|line| *sizes.entry(panel_of(line, split)).or_insert(0) += 1);
        sizes.into_values().all(|size: usize| size <= MOST_SERIES)
    };
    let most = if metrics.len() > quantities.len() {
        varying.len()
    } else {
        varying.len().saturating_sub(1)
    };
    let split = (0..most).find(fits).unwrap_or(most);

    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for line in lines {
        groups.entry(panel_of(&line, split)).or_default().push(line);
    }
    let mut panels = Vec::new();
    for mut group in groups.into_values() {
        let metrics = distinct(group.iter().map(|line| line.metric));
        let pieces = group.len().div_ceil(MOST_SERIES);
        let size = group.len().div_ceil(pieces);
        while !group.is_empty() {
            let lines = Vec::from_iter(group.drain(..size.min(group.len())));
            panels.push(panel(lines, &metrics, varying.split_at(split)));
        }
    }
    (panels, common)
}

fn panel(
    lines: Vec<Line<'_>>,
    metrics: &[&str],
    (of_panel, of_line): (&[usize], &[usize]),
) -> Panel {
    let catalog = &lines[0].point.catalog;
    let quantities = distinct(metrics.iter().map(|it| words::quantity(catalog, it)));
    let label =
        if let [only] = metrics { words::metric(catalog, only) } else { quantities.join("; ") };
    let has_references = lines.iter().any(|line| line.series.len() > 1);
    let (title, mut ours, mut references) = (lines[0].settings(of_panel), Vec::new(), Vec::new());
    for (pen, mut line) in lines.into_iter().enumerate() {
        let metric = match (metrics.len(), quantities.len()) {
            (1, _) => String::new(),
            (_, 1) => words::statistic(catalog, line.metric),
            _ => words::metric(catalog, line.metric),
        };
        let name = words::joined([metric, line.settings(of_line)]);
        line.series[0].label =
            if name.is_empty() && has_references { OURS.to_owned() } else { name };
        line.series.iter_mut().for_each(|series| series.pen = pen);
        references.extend(line.series.drain(1..));
        ours.extend(line.series);
    }
    ours.extend(references);
    Panel { title, y: Axis { label, ..Axis::default() }, series: ours }
}

impl Line<'_> {
    fn position(&self, axis: usize) -> Option<usize> {
        self.axes.contains(&axis).then(|| self.point.params[axis].position)
    }

    fn settings(&self, axes: &[usize]) -> String {
        words::settings(
            self.point,
            &Vec::from_iter(axes.iter().copied().filter(|it| self.axes.contains(it))),
        )
    }
}
