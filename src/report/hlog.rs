//! `histograms.hlog`: every histogram of every point, as a tagged HdrHistogram interval log.

use std::time::Duration;

use hdrhistogram::serialization::V2DeflateSerializer;
use hdrhistogram::serialization::interval_log::{IntervalLogWriterBuilder, Tag};

use super::summary::distinct;
use crate::experiment::{Point, Results};
use crate::sim::measure::Histogram;

const LEGEND: &str =
    r#""StartTimestamp","Interval_Length","Interval_Max","Interval_Compressed_Histogram""#;

/// The log has no clock to follow, so point n takes second n.
pub(super) fn histograms(results: &Results) -> Vec<u8> {
    let mut log = header(results).into_bytes();
    let mut serializer = V2DeflateSerializer::new();
    let mut writer = IntervalLogWriterBuilder::new()
        .begin_log_with(&mut log, &mut serializer)
        .expect("memory takes every write");
    for (position, point) in results.points.iter().enumerate() {
        for (name, histogram) in histograms_of(point) {
            let (tag, start) = (format!("{name}@{position}"), Duration::from_secs(position as u64));
            writer
                .write_histogram(&histogram.to_hdr(), start, Duration::from_secs(1), Tag::new(&tag))
                .expect("memory takes every write");
        }
    }
    log
}

fn header(results: &Results) -> String {
    let mut comments =
        vec!["[Histogram log format version 1.3]".to_owned(), " Tags are METRIC@POINT.".to_owned()];
    let all = results.points.iter().flat_map(histograms_of);
    for (name, per_unit) in distinct(all.map(|(name, histogram)| (name, histogram.per_unit()))) {
        if per_unit > 1 {
            comments.push(format!(" Divide the values of {name} by {per_unit}."));
        }
    }
    for (position, point) in results.plan.points.iter().enumerate() {
        if !point.params.is_empty() {
            let label = point.label().replace(char::is_control, " ");
            comments.push(format!(" Point {position}: {label}"));
        }
    }
    format!("#{}\n{LEGEND}\n", comments.join("\n#"))
}

fn histograms_of(point: &Point) -> impl Iterator<Item = (&'static str, &Histogram)> {
    point.histograms.iter().map(|(name, histogram)| (*name, histogram))
}
