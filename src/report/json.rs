//! `result.json`, and the lines of `trace.jsonl`.

use std::fmt::Display;

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::experiment::{Point, RESULT_FORMAT, Results, RunId, Verdict};
use crate::scenario::{Param, Trend};
use crate::sim::{Finding, Trace};

pub(crate) fn result(results: &Results) -> Value {
    json!({
        "format": RESULT_FORMAT,
        "version": crate::VERSION,
        "name": results.plan.name,
        "about": results.plan.about,
        "scenario": results.plan.resolved,
        "points": results.points.iter().map(point).collect::<Value>(),
        "expectations": results.verdicts.iter().map(verdict).collect::<Value>(),
    })
}

/// A result as its file holds it: a line for each expectation, and for each family of metrics.
pub(super) fn laid_out(result: &Value) -> String {
    let lay_out_point = |point: &Value| {
        let lines = fields(point).map(|(name, value)| match (name.as_str(), value) {
            ("metrics", _) => field(name, block("{}", 3, families(value))),
            (_, Value::Array(all)) => field(name, block("[]", 3, all.iter().map(Value::to_string))),
            _ => field(name, value),
        });
        block("{}", 2, lines)
    };
    let lines = fields(result).map(|(name, value)| match (name.as_str(), value) {
        ("points", Value::Array(all)) => field(name, block("[]", 1, all.iter().map(lay_out_point))),
        (_, Value::Array(all)) => field(name, block("[]", 1, all.iter().map(Value::to_string))),
        _ => field(name, value),
    });
    block("{}", 0, lines) + "\n"
}

/// Metrics whose names start alike, such as `hops.mean` and `hops.max`, share a line.
fn families(metrics: &Value) -> Vec<String> {
    let metrics: Vec<_> = fields(metrics).collect();
    let line = |family: &[(&String, &Value)]| {
        family.iter().map(|(name, value)| field(name, value)).collect::<Vec<_>>().join(", ")
    };
    metrics.chunk_by(|a, b| a.0.split('.').next() == b.0.split('.').next()).map(line).collect()
}

fn fields(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn field(name: &str, json: impl Display) -> String {
    format!("{}: {json}", Value::from(name))
}

fn block(brackets: &str, depth: usize, lines: impl IntoIterator<Item = String>) -> String {
    let ((open, close), indent) = (brackets.split_at(1), " ".repeat(depth));
    let lines: Vec<_> = lines.into_iter().map(|line| format!("\n {indent}{line}")).collect();
    if lines.is_empty() {
        return brackets.to_owned();
    }
    format!("{open}{}\n{indent}{close}", lines.join(","))
}

/// One lookup, with the position of its point and the number of its repeat.
pub(crate) fn trace_line(run: RunId, trace: &Trace) -> String {
    #[derive(Serialize)]
    struct Line<'a> {
        point: usize,
        repeat: u64,
        #[serde(flatten)]
        trace: &'a Trace,
    }
    let line = Line { point: run.point, repeat: run.repeat, trace };
    serde_json::to_string(&line).expect("a trace is plain data") + "\n"
}

fn point(point: &Point) -> Value {
    let metrics = point.metrics().map(|(name, value)| (name, number(value)));
    let intervals = point.metrics().filter_map(|(name, _)| {
        let interval = point.ci95(&name)?;
        Some((name, interval.map(number).into()))
    });
    let mut fields = json!({
        "params": params(&point.params),
        "repeats": point.repeats,
        "metrics": metrics.collect::<Map<_, _>>(),
        "ci95": intervals.collect::<Map<_, _>>(),
        "digest": format!("{:016x}", point.digest.0),
    });
    if !point.findings.is_empty() {
        fields["findings"] = point.findings.iter().map(finding).collect();
    }
    fields
}

fn finding((repeat, finding): &(u64, Finding)) -> Value {
    let Finding { invariant, at_s, what, nodes, .. } = finding;
    let at_s = number(*at_s);
    json!({"invariant": invariant, "repeat": repeat, "at_s": at_s, "what": what, "nodes": nodes})
}

fn verdict(verdict: &Verdict) -> Value {
    let Verdict { metric, point, at, value, min, max, near, within, trend, source, held } = verdict;
    let mut fields = json!({"metric": metric, "at": params(at), "value": value.map(number)});
    let trend = trend
        .map(|(trend, before)| (if trend == Trend::Rising { "above" } else { "below" }, before));
    for (name, figure) in [("min", *min), ("max", *max), ("near", *near), ("within", *within)]
        .into_iter()
        .chain(trend)
    {
        if let Some(figure) = figure {
            fields[name] = number(figure);
        }
    }
    if let Some(source) = source {
        fields["source"] = source.as_str().into();
    }
    if point.is_none() {
        fields["skipped"] = true.into();
    }
    fields["held"] = json!(held);
    fields
}

fn params(params: &[Param]) -> Map<String, Value> {
    params.iter().map(|param| (param.path.clone(), param.value.clone())).collect()
}

/// Whole numbers are written without a point.
fn number(value: f64) -> Value {
    let whole = value as i64;
    if whole as f64 == value { whole.into() } else { value.into() }
}
