//! `result.json`, and the lines of `trace.jsonl`.

use std::fmt::Display;

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::experiment::{Point, RESULT_FORMAT, Results, RunId, Verdict};
use crate::scenario::{Param, Trend};
use crate::sim::{Finding, Trace};

/// `result.json` on one line.
pub(crate) fn result(results: &Results) -> String {
    let mut fields = heading(results);
    let points: Vec<_> = results.points.iter().map(|it| point(it).to_string()).collect();
    fields.push(("points", format!("[{}]", points.join(","))));
    fields
        .push(("expectations", Value::from_iter(results.verdicts.iter().map(verdict)).to_string()));
    let fields: Vec<_> = fields.iter().map(|(name, json)| format!("\"{name}\":{json}")).collect();
    format!("{{{}}}\n", fields.join(","))
}

/// The same as its file holds it: a line for each expectation, and for each family of metrics.
pub(super) fn laid_out(results: &Results) -> String {
    let verdicts = results.verdicts.iter().map(|it| verdict(it).to_string());
    let mut fields = heading(results);
    fields
        .push(("points", block("[]", 1, results.points.iter().map(|it| in_lines(&point(it), 2)))));
    fields.push(("expectations", block("[]", 1, verdicts)));
    block("{}", 0, fields.into_iter().map(|(name, json)| field(name, json))) + "\n"
}

/// Any object, with a line for each field, and for each item of a list.
pub(super) fn in_lines(object: &Value, depth: usize) -> String {
    let lines = fields(object).map(|(name, value)| match (name.as_str(), value) {
        ("metrics" | "ci95" | "noise", _) => field(name, block("{}", depth + 1, families(value))),
        (_, Value::Array(all)) => {
            field(name, block("[]", depth + 1, all.iter().map(Value::to_string)))
        }
        _ => field(name, value),
    });
    block("{}", depth, lines)
}

/// The fields before the points, each as JSON. A large sweep is never held as one `Value`.
fn heading(Results { plan, diagnosis, .. }: &Results) -> Vec<(&'static str, String)> {
    let texts = [
        ("version", crate::VERSION),
        ("name", &plan.name),
        ("about", &plan.about),
        ("scenario", &plan.resolved),
    ];
    let texts = texts.map(|(name, text)| (name, Value::from(text).to_string()));
    let diagnosis = (!diagnosis.is_empty()).then(|| ("diagnosis", json!(diagnosis).to_string()));
    [("format", RESULT_FORMAT.to_string())].into_iter().chain(texts).chain(diagnosis).collect()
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
    let mut text = open.to_owned();
    lines.into_iter().for_each(|line| text.extend(["\n ", &indent, &line, ","]));
    if text.pop() == Some(',') { text + "\n" + &indent + close } else { brackets.to_owned() }
}

/// One lookup, with the position of its point and the number of its repeat. It replaces `line`.
pub(crate) fn trace_line(run: RunId, trace: &Trace, line: &mut Vec<u8>) {
    #[derive(Serialize)]
    struct Line<'a> {
        point: usize,
        repeat: u64,
        #[serde(flatten)]
        trace: &'a Trace,
    }
    line.clear();
    serde_json::to_writer(&mut *line, &Line { point: run.point, repeat: run.repeat, trace })
        .expect("a trace is plain data");
    line.push(b'\n');
}

pub(super) fn point(point: &Point) -> Value {
    let metrics = point.metrics().map(|(name, value)| (name, number(value)));
    let intervals = point.estimates().map(|(name, it)| (name.into(), it.ci95.map(number).into()));
    let noise = point.estimates().map(|(name, it)| {
        let (centre, standard_error, freedom) = it.noise.into();
        (name.into(), json!([number(centre), number(standard_error), freedom]))
    });
    let mut fields = json!({
        "params": params(&point.params),
        "repeats": point.repeats,
        "metrics": metrics.collect::<Map<_, _>>(),
        "ci95": intervals.collect::<Map<_, _>>(),
        "noise": noise.collect::<Map<_, _>>(),
        "digest": format!("{:016x}", point.digest.0),
    });
    if !point.findings.is_empty() {
        fields["findings"] = point.findings.iter().map(finding).collect();
    }
    fields
}

fn finding((repeat, finding): &(u64, Finding)) -> Value {
    let Finding { invariant, fault, at_s, what, nodes } = finding;
    let at_s = number(*at_s);
    let mut fields = json!({"invariant": invariant, "repeat": repeat, "at_s": at_s, "what": what, "nodes": nodes});
    fault.iter().for_each(|kind| fields["fault"] = kind.as_str().into());
    fields
}

fn verdict(verdict: &Verdict) -> Value {
    let Verdict { metric, point, at, value, min, max, near, within, trend, source, note, .. } =
        verdict;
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
    for (name, text) in [("source", source), ("note", note)] {
        text.as_deref().inspect(|&text| fields[name] = text.into());
    }
    if point.is_none() {
        fields["skipped"] = true.into();
    }
    if let Some(why) = &verdict.not_judged {
        fields["not_judged"] = why.as_str().into();
    }
    fields["held"] = json!(verdict.held);
    fields
}

pub(super) fn params(params: &[Param]) -> Map<String, Value> {
    params
        .iter()
        .filter(|it| !it.is_absent())
        .map(|param| (param.path.clone(), param.value.clone()))
        .collect()
}

/// Whole numbers are written without a point.
fn number(value: f64) -> Value {
    let whole = value as i64;
    if whole as f64 == value { whole.into() } else { value.into() }
}
