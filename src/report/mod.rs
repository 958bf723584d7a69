//! Results in, bytes out. Nothing here touches a file or a terminal.

pub(crate) mod bound;
mod chart;
mod csv;
pub(crate) mod explain;
mod hlog;
pub(crate) mod json;
pub(crate) mod lookup;
mod markup;
pub(crate) mod number;
mod plots;
pub(crate) mod ring;
pub(crate) mod summary;
pub(crate) mod table;

use crate::experiment::Results;
use crate::scenario::Plan;
use chart::Medium;
use plots::Figure;

pub(crate) const RESULT: &str = "result.json";
const POINTS: &str = "points.csv";
const HISTOGRAMS: &str = "histograms.hlog";
pub(crate) const TRACE: &str = "trace.jsonl";

/// Every name that [`files`] may give.
pub(crate) fn file_names(plan: &Plan) -> Vec<String> {
    let plots = plots::planned(plan).into_iter().map(|(name, _)| name);
    let inputs = plan.inputs.iter().map(|(name, _)| name.clone());
    plots.chain(inputs).chain([POINTS, HISTOGRAMS, RESULT].map(str::to_owned)).collect()
}

/// Each file of a result's folder, by name. The trace is not among them: it is streamed.
pub(crate) fn files(results: &Results) -> Vec<(String, Vec<u8>)> {
    let plot = |Figure { name, chart }| (name, chart.svg(Medium::File).into_bytes());
    let mut files: Vec<_> = plots::figures(results).into_iter().map(plot).collect();
    files.extend(results.plan.inputs.iter().map(|(name, bytes)| (name.clone(), bytes.to_vec())));
    files.extend([
        (POINTS.to_owned(), csv::points(results)),
        (HISTOGRAMS.to_owned(), hlog::histograms(results)),
        (RESULT.to_owned(), json::laid_out(&json::result(results)).into_bytes()),
    ]);
    files
}
