//! A stored result, made whole again from its files, so that it can be drawn without a run.

use std::path::Path;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use hdrhistogram::serialization::Deserializer;
use hdrhistogram::serialization::interval_log::{IntervalLogIterator, LogEntry};
use rustc_hash::FxHashMap;

use super::estimate::Estimate;
use super::point::Values;
use super::saved::{MAX_FILE_MIB, SavedFinding, SavedPoint};
use super::{History, Point, Results, Saved, verdict};
use crate::base::{Error, Result, Time, text};
use crate::scenario::catalog::{Catalog, TIMELINE_METRICS};
use crate::scenario::{Param, Plan};
use crate::sim::measure::Histogram;
use crate::sim::{Digest, Finding};

impl Results {
    /// `plan` is that of the `saved` scenario. Either file may be missing.
    pub(crate) fn from_files(
        plan: Plan,
        saved: Saved,
        [histograms, timeline]: [&Path; 2],
    ) -> Result<Self> {
        if saved.points.len() != plan.points.len() {
            return Err(Error::new(format!(
                "the points of `{}` are not those of its scenario",
                saved.name
            )));
        }
        let params = plan.points.iter().map(|point| point.params.clone());
        let mut points = Vec::from_iter(
            saved
                .points
                .into_iter()
                .zip(params)
                .map(|(saved, params)| point(saved, params, plan.catalog())),
        );
        for (path, add) in
            [(histograms, add_histograms as fn(&str, &mut [Point]) -> _), (timeline, add_timeline)]
        {
            if path.exists() {
                let damaged = || Error::io("read", path, "it is damaged, or is not of this result");
                add(&text::read(path, MAX_FILE_MIB)?, &mut points).ok_or_else(damaged)?;
            }
        }
        let verdicts = verdict::judge_all(&plan, &points);
        Ok(Self { plan, points, verdicts, diagnosis: saved.diagnosis, version: saved.version })
    }
}

fn point(saved: SavedPoint, params: Vec<Param>, catalog: &Arc<Catalog>) -> Point {
    fn by_column<T: Copy, U>(
        catalog: &Catalog,
        named: FxHashMap<String, T>,
        convert: impl Fn(T) -> U,
    ) -> Box<[(usize, U)]> {
        catalog
            .columns
            .iter()
            .filter_map(|it| Some((it.position, convert(*named.get(&it.name)?))))
            .collect()
    }
    Point {
        catalog: catalog.clone(),
        params,
        repeats: saved.repeats.into(),
        values: Values(by_column(catalog, saved.metrics, |value| value)),
        estimates: by_column(catalog, saved.ci95, |ci95| Estimate {
            ci95,
            noise: Default::default(),
        }),
        histograms: Box::default(),
        runs: Vec::new(),
        digest: Digest::default(),
        history: None,
        findings: saved.findings.into_iter().map(finding).collect(),
    }
}

fn finding(
    SavedFinding { invariant, fault, repeat, at_s, what, nodes }: SavedFinding,
) -> (u64, Finding) {
    (repeat, Finding { invariant, fault, at_s, what, nodes })
}

fn add_histograms(log: &str, points: &mut [Point]) -> Option<()> {
    let divisor = |line: &str| {
        let (name, by) =
            line.strip_prefix("# Divide the values of ")?.strip_suffix('.')?.split_once(" by ")?;
        Some((name.to_owned(), by.parse().ok().filter(|&by: &u32| by > 0)?))
    };
    let (divisors, log) =
        (FxHashMap::from_iter(log.lines().filter_map(divisor)), log.replace("\r\n", "\n"));
    for entry in IntervalLogIterator::new(log.as_bytes()) {
        let LogEntry::Interval(entry) = entry.ok()? else { continue };
        let (name, position) = entry.tag()?.as_str().split_once('@')?;
        let bytes = BASE64_STANDARD.decode(entry.encoded_histogram()).ok()?;
        let hdr = Deserializer::new().deserialize(&mut &bytes[..]).ok()?;
        let histogram = Histogram::of_hdr(&hdr, divisors.get(name).copied().unwrap_or(1));
        let point = points.get_mut(position.parse::<usize>().ok()?)?;
        let known = point
            .catalog
            .metric(name)
            .filter(|_| !hdr.is_empty())
            .map(|metric| (metric.name, histogram));
        point.histograms = std::mem::take(&mut point.histograms).into_iter().chain(known).collect();
    }
    Some(())
}

/// Its rows are those of each living point in turn.
fn add_timeline(csv: &str, points: &mut [Point]) -> Option<()> {
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let headings = reader.headers().ok()?.clone();
    let column = |name| headings.iter().position(|heading| heading == name);
    let (time, columns) = (column("time_s")?, TIMELINE_METRICS.map(column));
    let records = reader.records().collect::<Result<Vec<_>, _>>().ok()?;
    let mut living = points.iter_mut().filter(|point| point.metric("population.mean").is_some());
    for rows in records.chunk_by(|one, next| one.iter().take(time).eq(next.iter().take(time))) {
        let row = |record: &csv::StringRecord| {
            let number =
                |column: usize| record[column].parse().ok().filter(|it: &f64| it.is_finite());
            Some((
                Time::rounded(number(time)? * 1e6),
                columns.map(|it| it.and_then(number).unwrap_or(f64::NAN)),
            ))
        };
        living.next()?.history =
            Some(History { rows: rows.iter().map(row).collect::<Option<_>>()? });
    }
    Some(())
}
