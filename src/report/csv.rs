//! Results for a spreadsheet.

use crate::experiment::{Point, Results};
use crate::overlays::catalog::TIMELINE_METRICS;
use crate::scenario::Param;
use crate::sim::measure::{Metric, Timeline};

/// A row for each point, and a column for each metric that any of them has.
pub(super) fn points(results: &Results) -> Vec<u8> {
    let points = &results.points;
    let any_has = |read: &dyn Fn(&Point) -> bool| points.iter().any(read);
    let metrics: Vec<_> = Metric::flat_names()
        .filter(|name| any_has(&|point| point.metric(name).is_some()))
        .collect();
    let with_intervals: Vec<_> =
        metrics.iter().filter(|name| any_has(&|point| point.ci95(name).is_some())).collect();
    // A swept `repeats` would make a second column of that name.
    let is_own_column = |param: &&Param| param.path != "repeats";

    let paths = points[0].params.iter().filter(is_own_column).map(|param| as_text(&param.path));
    let ends = |name| [format!("{name}.ci95_low"), format!("{name}.ci95_high")];
    let header = paths
        .chain(["repeats".to_owned()])
        .chain(metrics.iter().cloned())
        .chain(with_intervals.iter().flat_map(ends));

    let rows = points.iter().map(|point| {
        let params = point.params.iter().filter(is_own_column).map(swept_value);
        let ends = |name: &&String| point.ci95(name).map_or([None; 2], |ends| ends.map(Some));
        let numbers = [Some(point.repeats as f64)]
            .into_iter()
            .chain(metrics.iter().map(|name| point.metric(name)))
            .chain(with_intervals.iter().flat_map(ends));
        params.chain(numbers.map(number)).collect()
    });
    written(header.collect(), rows)
}

/// A row for each interval of each point, with the repeats pooled.
pub(super) fn timeline(results: &Results) -> Vec<u8> {
    let paths = results.points[0].params.iter().map(|param| as_text(&param.path));
    let header = paths.chain(["time_s"].into_iter().chain(TIMELINE_METRICS).map(str::to_owned));
    let rows = results.points.iter().flat_map(|point| {
        point.timeline.iter().flat_map(Timeline::rows).map(|(start, row)| {
            let figures = TIMELINE_METRICS.map(|metric| row.read(metric));
            let numbers = [Some(start.secs())].into_iter().chain(figures);
            point.params.iter().map(swept_value).chain(numbers.map(number)).collect()
        })
    });
    written(header.collect(), rows)
}

fn written(header: Vec<String>, rows: impl Iterator<Item = Vec<String>>) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in [header].into_iter().chain(rows) {
        writer.write_record(row).expect("every row is as wide as the header");
    }
    writer.into_inner().expect("memory takes every write")
}

fn swept_value(param: &Param) -> String {
    param.value.as_str().map_or_else(|| param.to_string(), as_text)
}

fn number(number: Option<f64>) -> String {
    number.map_or(String::new(), |number| number.to_string())
}

/// An apostrophe keeps a spreadsheet from taking text for a formula.
fn as_text(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}") } else { text.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_that_a_spreadsheet_would_evaluate_is_marked_as_text() {
        for formula in ["=1+1", "+1", "-a.csv", "@SUM(A1)", "\t=1"] {
            assert_eq!(as_text(formula), format!("'{formula}"));
        }
        assert_eq!(as_text("50ms"), "50ms");
    }
}
