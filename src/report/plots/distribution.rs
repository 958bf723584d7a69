//! The shape of one histogram, at one point or at several.

use super::panels::{self, Line};
use super::{UNSOURCED, add_reference, assignments, note_of, words};
use crate::experiment::{Results, Verdict};
use crate::report::chart::{Axis, Chart, Mark, Scale, Series, Style, round_step};
use crate::report::number::brief;
use crate::scenario::catalog::{Catalog, Column};
use crate::sim::measure::{Histogram, Statistic};

/// With more different values than this, they are gathered into at most this many bins.
const MOST_BINS: usize = 40;
const BUCKETS_PER_DOUBLING: f64 = 1024.0;
/// What the table of numbers calls y.
const SHARE: &str = "share";

/// `None` if none of the `picked` points has the histogram `name`.
pub(super) fn chart(results: &Results, name: &str, picked: &[usize]) -> Option<Chart> {
    let with_histogram = |&point: &usize| Some((point, results.points[point].histogram(name)?));
    let all = Vec::from_iter(picked.iter().filter_map(with_histogram));
    all.first()?;
    let bins = Bins::over(&Vec::from_iter(all.iter().map(|&(_, histogram)| histogram)));
    let style = match bins.width {
        _ if all.len() == 1 => Style::Columns,
        Some(_) => Style::Line,
        None => Style::Joined,
    };
    let line = |&(at, histogram): &(usize, &Histogram)| {
        let point = &results.points[at];
        let mut series = vec![Series::new(
            "",
            SHARE,
            style,
            bins.marks(&(assignments(point) + name), histogram),
        )];
        // A bin of several values cannot be set beside the share of one.
        if bins.width.is_none_or(|width| width == 1.0) {
            let verdicts = results.verdicts.iter().filter(|verdict| verdict.point == Some(at));
            verdicts.for_each(|verdict| add_share(&mut series, name, verdict, &point.catalog));
        }
        Line { metric: name, point, axes: (0..point.params.len()).collect(), series }
    };
    let (mut panels, common) = panels::deal(all.iter().map(line).collect(), false);
    let per_bin =
        bins.width.map(|width| format!(" (bins of {})", brief(width))).unwrap_or_default();
    panels.iter_mut().for_each(|panel| panel.y.label = format!("Share of samples{per_bin}"));
    let catalog = results.plan.catalog();
    let quantity = words::quantity(catalog, name);
    Some(Chart {
        title: format!("Distribution of {}", words::lowered(&words::against(quantity, ""))),
        x: Axis::new(quantity, Scale::Linear),
        x_name: name.to_owned(),
        panels,
        notes: note_of(common),
        ..Chart::default()
    })
}

/// Adds the reference of `verdict`, if that is for one bar of the histogram `name`.
fn add_share(all: &mut Vec<Series>, name: &str, verdict: &Verdict, catalog: &Catalog) {
    if let Some(&Column { metric, statistic: Statistic::Share(value), .. }) =
        catalog.column(&verdict.metric)
        && let Some(y) = verdict.near.filter(|_| metric.name == name)
    {
        let (x, source) = (value.into(), verdict.source.as_deref().unwrap_or(UNSOURCED));
        if let Some(ours) = all[0].marks.iter_mut().find(|it| it.x == x && !it.reading.is_empty()) {
            ours.reading += &format!("; {} ({source})", brief(y));
        }
        let mark = Mark { x, y, source: Some(source.to_owned()), ..Mark::default() };
        add_reference(all, source.to_owned(), SHARE, Style::Open, mark);
    }
}

struct Bins {
    /// The least value of each, rising.
    starts: Vec<f64>,
    /// `None` where each bin is one value.
    width: Option<f64>,
    is_whole: bool,
}

impl Bins {
    fn over(histograms: &[&Histogram]) -> Self {
        let buckets = histograms.iter().flat_map(|histogram| histogram.buckets());
        let mut values: Vec<_> = buckets.map(|(value, _)| value).collect();
        values.sort_by(f64::total_cmp);
        // A histogram knows its greatest value exactly, where another knows only the bucket.
        values.dedup_by(|later, earlier| *later - *earlier <= *earlier / BUCKETS_PER_DOUBLING);
        let is_whole = histograms[0].per_unit() == 1;
        if values.len() <= MOST_BINS {
            return Self { starts: values, width: None, is_whole };
        }
        let (least, most) = (values[0], values[values.len() - 1]);
        let width = round_step((most - least) / MOST_BINS as f64, is_whole);
        let starts = ((least / width) as u64..=(most / width) as u64).map(|bin| bin as f64 * width);
        Self { starts: starts.collect(), width: Some(width), is_whole }
    }

    fn marks(&self, name: &str, histogram: &Histogram) -> Vec<Mark> {
        let mut counts = vec![0; self.starts.len()];
        for (value, count) in histogram.buckets() {
            counts[self.starts.partition_point(|&start| start <= value).saturating_sub(1)] += count;
        }
        let reach = self.width.map_or(0.0, |width| width - f64::from(self.is_whole));
        let mark = |(&start, count): (&f64, u64)| {
            let share = count as f64 / histogram.samples() as f64;
            let end = (reach > 0.0).then(|| format!(" to {}", brief(start + reach)));
            let values = brief(start) + &end.unwrap_or_default();
            let reading = (count > 0).then(|| format!("{name} {values}: share {}", brief(share)));
            Mark::new(start + reach / 2.0, share, reading.unwrap_or_default())
        };
        self.starts.iter().zip(counts).map(mark).collect()
    }
}
