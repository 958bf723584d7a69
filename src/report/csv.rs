//! Results for a spreadsheet.

use super::chart::{Chart, Style};
use super::plots::OURS;
use super::summary::distinct;
use crate::experiment::{History, Point, Results};
use crate::scenario::Param;
use crate::scenario::catalog::{Column, TIMELINE_METRICS};

/// A row for each point, and a column for each metric that any of them has.
pub(super) fn points(results: &Results) -> Vec<u8> {
    let columns = columns_of(results);
    let has_interval = |it: &&Column| results.points.iter().any(|at| at.ci95(&it.name).is_some());
    let with_intervals: Vec<_> = columns.iter().copied().filter(has_interval).collect();
    let ends = |it: &&Column| ["low", "high"].map(|end| format!("{}.ci95_{end}", it.name));
    let names =
        columns.iter().map(|it| it.name.clone()).chain(with_intervals.iter().flat_map(ends));
    written(results, "repeats", names, |point| {
        let ends = |it: &&Column| point.ci95(&it.name).map_or([None; 2], |ends| ends.map(Some));
        let values = columns.iter().map(|column| point.values.get(column));
        vec![(point.repeats as f64, values.chain(with_intervals.iter().flat_map(ends)).collect())]
    })
}

/// A row for each repeat of each point.
pub(super) fn runs(results: &Results) -> Vec<u8> {
    let columns = &columns_of(results);
    written(results, "repeat", columns.iter().map(|column| column.name.clone()), |point| {
        let runs = point.runs.iter().map(|run| columns.iter().map(|it| run.get(it)).collect());
        (0..).map(f64::from).zip(runs)
    })
}

/// A row for each interval of each point, with the repeats pooled.
pub(super) fn timeline(results: &Results) -> Vec<u8> {
    written(results, "time_s", TIMELINE_METRICS.map(str::to_owned), |point| {
        point.history.iter().flat_map(History::rows).map(|(start, row)| (start.secs(), row.into()))
    })
}

/// A row for each mark. Only a value that is not our own has a `source`.
pub(super) fn chart(chart: &Chart) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let x = if chart.x_name.is_empty() { "x".to_owned() } else { as_text(&chart.x_name) };
    let headings = [
        "panel",
        "series",
        "source",
        "metric",
        &x,
        "value",
        "ci95_low",
        "ci95_high",
        "bar_low",
        "bar_high",
    ];
    let swept = distinct(chart.marks().flat_map(|it| &it.settings).map(|(path, _)| path));
    let headings =
        headings.into_iter().map(str::to_owned).chain(swept.iter().map(|it| as_text(it)));
    writer.write_record(headings).expect("memory takes every write");
    for panel in &chart.panels {
        for series in &panel.series {
            // A reference is a series of its own, which also names the line that it is for.
            let is_reference = series.marks.iter().any(|it| it.source.is_some());
            let line = panel.series.iter().find(|it| it.pen == series.pen).map(|it| &*it.label);
            let label = match line.filter(|_| is_reference && series.style != Style::Guide) {
                Some(line) if !["", OURS, &series.label].contains(&line) => {
                    format!("{}, for {line}", series.label)
                }
                _ => series.label.clone(),
            };
            for mark in &series.marks {
                let texts = [
                    &panel.title,
                    &label,
                    mark.source.as_deref().unwrap_or_default(),
                    &series.metric,
                ]
                .map(as_text);
                let written = |text: &String| {
                    if text.parse::<f64>().is_ok() { text.clone() } else { as_text(text) }
                };
                let x = mark.written_x.as_ref().map_or(mark.x.to_string(), written);
                let ends =
                    [mark.interval, mark.bar].map(|ends| ends.map_or([None; 2], |it| it.map(Some)));
                let numbers =
                    [Some(mark.y)].into_iter().chain(ends.into_iter().flatten()).map(number);
                let setting = |path| mark.settings.iter().find(|it| &it.0 == path);
                let settings = swept.iter().map(|&it| setting(it).map(|it| it.1.clone()));
                let row = texts.into_iter().chain([x]).chain(numbers);
                writer
                    .write_record(row.chain(settings.map(Option::unwrap_or_default)))
                    .expect("the rows are equally wide");
            }
        }
    }
    writer.into_inner().expect("memory takes every write")
}

/// The swept values of `point`, for a mark.
pub(super) fn settings(point: &Point) -> Vec<(String, String)> {
    point.params.iter().map(|it| (it.path.clone(), swept_value(it))).collect()
}

fn columns_of(results: &Results) -> Vec<&Column> {
    let is_present = |it: &&Column| results.points.iter().any(|at| at.values.get(it).is_some());
    results.plan.catalog().columns.iter().filter(is_present).collect()
}

/// The swept values, then the column called `index`, and then those with these `names`.
fn written<'a, Rows: IntoIterator<Item = (f64, Vec<Option<f64>>)>>(
    results: &'a Results,
    index: &str,
    names: impl IntoIterator<Item = String>,
    rows_of: impl Fn(&'a Point) -> Rows,
) -> Vec<u8> {
    let paths = results.plan.swept_paths().into_iter().filter(|path| *path != index);
    let param = |point: &'a Point, path: &str| point.params.iter().find(|it| it.path == path);
    let is_timed =
        |path| results.points.iter().any(|it| param(it, path).and_then(Param::mean_secs).is_some());
    let swept: Vec<_> = paths.map(|path| (path, is_timed(path))).collect();

    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut write = |row: Vec<String>| writer.write_record(row).expect("the rows are equally wide");
    let headings = swept.iter().flat_map(|&(path, is_timed)| {
        [as_text(path)].into_iter().chain(is_timed.then(|| as_text(&format!("{path}.s"))))
    });
    write(headings.chain([index.to_owned()]).chain(names).collect());
    for point in &results.points {
        let cells = swept.iter().flat_map(|&(path, is_timed)| {
            let param = param(point, path);
            let seconds = is_timed.then(|| number(param.and_then(Param::mean_secs)));
            [param.map(swept_value).unwrap_or_default()].into_iter().chain(seconds)
        });
        let cells: Vec<_> = cells.collect();
        for (index, numbers) in rows_of(point) {
            let numbers = [Some(index)].into_iter().chain(numbers).map(number);
            write(cells.iter().cloned().chain(numbers).collect());
        }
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
