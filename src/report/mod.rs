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
mod verdicts;

use crate::experiment::Results;
use crate::scenario::Plan;
use plots::Figure;

pub(crate) const RESULT: &str = "result.json";
pub(crate) const REPORT: &str = "report.html";
pub(crate) const INDEX: &str = "index.html";
const POINTS: &str = "points.csv";
const RUNS: &str = "runs.csv";
pub(crate) const TIMELINE: &str = "timeline.csv";
pub(crate) const HISTOGRAMS: &str = "histograms.hlog";
pub(crate) const TRACE: &str = "trace.jsonl";

/// Each by its name.
type Files = Vec<(String, Vec<u8>)>;

/// Every name that [`files`] may give.
pub(crate) fn file_names(plan: &Plan) -> Vec<String> {
    let plots = plots::planned(plan).into_iter().flat_map(|(stem, _)| Figure::file_names(&stem));
    plots.chain(data_names(plan)).chain([REPORT.to_owned()]).collect()
}

/// Those of them that are not drawn from the others.
pub(crate) fn data_names(plan: &Plan) -> Vec<String> {
    let own = [RESULT, POINTS, RUNS].into_iter().chain(plan.is_living().then_some(TIMELINE));
    let inputs = plan.inputs.iter().map(|(name, _)| name.clone());
    own.chain([HISTOGRAMS]).map(str::to_owned).chain(inputs).collect()
}

/// Each file of a result's folder, and a complaint for each plot that the result cannot fill. The trace
/// is not among them: it is streamed.
pub(crate) fn files(results: &Results) -> (Files, Vec<String>) {
    let (mut files, complaints) = drawings(results, &data_names(&results.plan));
    files.extend(results.plan.inputs.iter().map(|(name, bytes)| (name.clone(), bytes.to_vec())));
    files.extend(results.plan.is_living().then(|| (TIMELINE.to_owned(), csv::timeline(results))));
    files.extend([
        (POINTS.to_owned(), csv::points(results)),
        (RUNS.to_owned(), csv::runs(results)),
        (HISTOGRAMS.to_owned(), hlog::histograms(results)),
        (RESULT.to_owned(), json::laid_out(results).into_bytes()),
    ]);
    (files, complaints)
}

/// The same for only the plots and the report, which links to the `data` beside it.
pub(crate) fn drawings(results: &Results, data: &[String]) -> (Files, Vec<String>) {
    let (figures, complaints) = plots::figures(results);
    let report = html::report(results, &figures, &complaints, data).into_bytes();
    (
        figures.iter().flat_map(Figure::files).chain([(REPORT.to_owned(), report)]).collect(),
        complaints,
    )
}
