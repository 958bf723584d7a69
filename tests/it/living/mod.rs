//! Rings that change as they run.

mod churn;
mod engine;
mod monitors;
mod output;
mod pitfalls;
mod protocols;
mod refusals;
mod traces;

use chordsim::{Point, Scenario};
use serde_json::Value;

use crate::support::Sandbox;

pub const PROTOCOLS: [&str; 3] = ["Chord2001", "Chord2003", "Zave2017"];

/// A script from each step's time and action.
pub fn script(steps: &[(&str, &str)]) -> String {
    let steps = steps.iter().map(|(at, action)| format!(r#"(at: "{at}", action: {action}),"#));
    format!("script: [{}]", steps.collect::<String>())
}

#[track_caller]
pub fn value(point: &Point, metric: &str) -> f64 {
    point.metric(metric).unwrap_or_else(|| panic!("{metric} is absent"))
}

#[track_caller]
pub fn assert_metrics(point: &Point, expected: &[(&str, f64)]) {
    let found: Vec<_> = expected.iter().map(|&(name, _)| (name, value(point, name))).collect();
    assert_eq!(found, expected);
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, share: f64) {
    assert!((found / expected - 1.0).abs() <= share, "{found} is not within {share} of {expected}");
}

#[track_caller]
pub fn points(text: &str) -> Vec<Point> {
    Scenario::parse(text).unwrap().run().unwrap().points().to_vec()
}

/// The findings at the first point of a run that exits with `status`.
#[track_caller]
pub fn findings(text: &str, status: i32) -> Vec<Value> {
    let result = Sandbox::new().write("s.ron", text).run("run s.ron --json").exits(status).json();
    result["points"][0]["findings"].as_array().cloned().unwrap_or_default()
}

/// One column of a result's `timeline.csv`, without its empty cells.
#[track_caller]
pub fn column(timeline: &str, name: &str) -> Vec<f64> {
    let mut rows = timeline.lines().map(|line| line.split(','));
    let position = rows.next().unwrap().position(|heading| heading == name).unwrap();
    rows.filter_map(|mut row| row.nth(position).unwrap().parse().ok()).collect()
}
