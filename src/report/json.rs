//! `result.json`.

use serde_json::{Map, Value, json};

use crate::experiment::{Point, Results, Verdict};
use crate::scenario::{Param, Trend};

const FORMAT: u64 = 1;

pub(crate) fn result(results: &Results) -> Value {
    json!({
        "format": FORMAT,
        "version": env!("CARGO_PKG_VERSION"),
        "name": results.plan.name,
        "scenario": results.plan.resolved,
        "points": results.points.iter().map(point).collect::<Value>(),
        "expectations": results.verdicts.iter().map(verdict).collect::<Value>(),
    })
}

fn point(point: &Point) -> Value {
    let metrics = point.metrics().map(|(name, value)| (name, number(value)));
    let intervals = point.metrics().filter_map(|(name, _)| {
        let interval = point.ci95(&name)?;
        Some((name, interval.map(number).into()))
    });
    json!({
        "params": params(&point.params),
        "repeats": point.repeats,
        "metrics": metrics.collect::<Map<_, _>>(),
        "ci95": intervals.collect::<Map<_, _>>(),
        "digest": format!("{:016x}", point.digest.0),
    })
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
