//! The shape of one histogram, at one point or at several.

use super::{Axes, UNSOURCED, add_published, assignments, joined};
use crate::experiment::Results;
use crate::report::chart::{Axis, Chart, Mark, Scale, Series, Style, round_step};
use crate::report::number::brief;
use crate::sim::measure::{Histogram, Metric, Statistic};

const MOST_POINTS: usize = 6;
/// With more different values than this, they are gathered into at most this many bins.
const MOST_BINS: usize = 40;
const BUCKETS_PER_DOUBLING: f64 = 1024.0;

/// `None` if none of the `picked` points has the histogram `name`.
pub(super) fn chart(results: &Results, name: &str, picked: &[usize]) -> Option<Chart> {
    let with_histogram = |&point: &usize| Some((point, results.points[point].histogram(name)?));
    let all: Vec<_> = picked.iter().filter_map(with_histogram).collect();
    let shown = spread(&all);
    let points: Vec<_> = shown.iter().map(|&(point, _)| &results.points[point]).collect();
    let first = *points.first()?;
    let Axes { varying, fixed } = Axes::among(&points);
    let bins = Bins::over(&shown.iter().map(|&(_, histogram)| histogram).collect::<Vec<_>>());
    let style = match bins.width {
        _ if shown.len() == 1 => Style::Columns,
        Some(_) => Style::Line,
        None => Style::Joined,
    };

    let (mut series, mut published) = (Vec::new(), Vec::new());
    for (pen, &(point, histogram)) in shown.iter().enumerate() {
        let at = assignments(&results.points[point], &varying);
        let marks = bins.marks(&joined([at.clone(), name.to_owned()]), histogram);
        let label = if at.is_empty() { name.to_owned() } else { at };
        series.push(Series { label, style, pen, marks });
        // A bin of several values cannot be set beside the share of one.
        if bins.width.is_none_or(|width| width == 1.0) {
            add_published_shares(&mut published, results, name, point, pen);
        }
    }
    series.extend(published);

    let mut notes = Vec::new();
    if !fixed.is_empty() {
        notes.push(format!("At {}.", assignments(first, &fixed)));
    }
    if shown.len() < all.len() {
        notes.push(format!("{} of the {} points are shown.", shown.len(), all.len()));
    }
    let per_bin = bins.width.map(|width| format!(" (bins of {})", brief(width)));
    let axis = |label| Axis { label, scale: Scale::Linear };
    Some(Chart {
        title: format!("Distribution of {name}"),
        x: axis(Metric::named(name)?.label.to_owned()),
        y: axis(format!("Share of samples{}", per_bin.unwrap_or_default())),
        series,
        bars: None,
        notes,
    })
}

/// As many as a chart can hold, evenly from the first to the last.
pub(super) fn spread<T: Copy>(all: &[T]) -> Vec<T> {
    if all.len() <= MOST_POINTS {
        return all.to_vec();
    }
    (0..MOST_POINTS).map(|nth| all[nth * (all.len() - 1) / (MOST_POINTS - 1)]).collect()
}

fn add_published_shares(
    all: &mut Vec<Series>,
    results: &Results,
    name: &str,
    point: usize,
    pen: usize,
) {
    for verdict in results.verdicts.iter().filter(|verdict| verdict.point == Some(point)) {
        if let Some((metric, Statistic::Share(value))) = Metric::behind(&verdict.metric)
            && let Some(near) = verdict.near.filter(|_| metric.name == name)
        {
            let source = verdict.source.as_deref().unwrap_or(UNSOURCED);
            let reading = format!("{name} {value}: share {} ({source})", brief(near));
            let mark = Mark::new(value.into(), near, reading);
            add_published(all, source.to_owned(), Style::Open, pen, mark);
        }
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
