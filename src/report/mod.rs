//! Results in, bytes out. Nothing here touches a file or a terminal.

pub(crate) mod bound;
mod chart;
pub(crate) mod comparison;
mod csv;
pub(crate) mod explain;
pub(crate) mod explorer;
mod findings;
mod hlog;
mod html;
pub(crate) mod index;
pub(crate) mod json;
pub(crate) mod lookup;
mod markup;
pub(crate) mod number;
pub(crate) mod page;
mod plots;
pub(crate) mod ring;
pub(crate) mod search;
mod story;
pub(crate) mod summary;
pub(crate) mod table;
pub(crate) mod tune;

use crate::experiment::Results;
use crate::scenario::Plan;
use chart::Medium;
use plots::Figure;

pub(crate) const RESULT: &str = "result.json";
pub(crate) const REPORT: &str = "report.html";
pub(crate) const INDEX: &str = "index.html";
const POINTS: &str = "points.csv";
const RUNS: &str = "runs.csv";
const TIMELINE: &str = "timeline.csv";
const HISTOGRAMS: &str = "histograms.hlog";
pub(crate) const TRACE: &str = "trace.jsonl";

/// Every name that [`files`] may give.
pub(crate) fn file_names(plan: &Plan) -> Vec<String> {
    let plots = plots::planned(plan).into_iter().map(|(name, _)| name);
    let inputs = plan.inputs.iter().map(|(name, _)| name.clone());
    let timeline = plan.is_living().then_some(TIMELINE);
    let rest = timeline.into_iter().chain([POINTS, RUNS, HISTOGRAMS, RESULT, REPORT]);
    plots.chain(inputs).chain(rest.map(str::to_owned)).collect()
}

/// Each file of a result's folder, by name. The trace is not among them: it is streamed.
pub(crate) fn files(results: &Results) -> Vec<(String, Vec<u8>)> {
    let figures = plots::figures(results);
    let plot = |figure: &Figure| (figure.name.clone(), figure.chart.svg(Medium::File).into_bytes());
    let mut files: Vec<_> = figures.iter().map(plot).collect();
    files.extend(results.plan.inputs.iter().map(|(name, bytes)| (name.clone(), bytes.to_vec())));
    files.extend(results.plan.is_living().then(|| (TIMELINE.to_owned(), csv::timeline(results))));
    files.extend([
        (POINTS.to_owned(), csv::points(results)),
        (RUNS.to_owned(), csv::runs(results)),
        (HISTOGRAMS.to_owned(), hlog::histograms(results)),
        (RESULT.to_owned(), json::laid_out(results).into_bytes()),
    ]);
    let names: Vec<_> = files.iter().map(|(name, _)| name.as_str()).collect();
    files.push((REPORT.to_owned(), html::report(results, &figures, &names).into_bytes()));
    files
}
