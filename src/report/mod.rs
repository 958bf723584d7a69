//! Results in, bytes out. Nothing here touches a file or a terminal.

mod csv;
mod hlog;
pub(crate) mod json;
pub(crate) mod number;
pub(crate) mod summary;
pub(crate) mod table;

use crate::experiment::Results;

pub(crate) const RESULT: &str = "result.json";
pub(crate) const POINTS: &str = "points.csv";
pub(crate) const HISTOGRAMS: &str = "histograms.hlog";
pub(crate) const TRACE: &str = "trace.jsonl";

/// Each file of a result's folder, by name. The trace is not among them: it is streamed.
pub(crate) fn files(results: &Results) -> Vec<(String, Vec<u8>)> {
    vec![
        (POINTS.to_owned(), csv::points(results)),
        (HISTOGRAMS.to_owned(), hlog::histograms(results)),
        (RESULT.to_owned(), json::laid_out(&json::result(results)).into_bytes()),
    ]
}
