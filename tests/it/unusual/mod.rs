//! What must hold of every scenario, tried on unusual ones.
//!
//! `CHORDSIM_SCENARIOS=20000 cargo test --test it unusual` draws more of them.

mod draw;

use std::sync::atomic::{AtomicU64, Ordering};
use std::{env, panic, thread};

use serde_json::Value;

use crate::support::{Finished, Sandbox};
use draw::Draw;

/// Tries `holds` on a `share` of the cases, and on at least 15. It returns false for a scenario that is refused.
fn for_each_case(share: f64, holds: fn(u64) -> bool) {
    let usual = if cfg!(thorough) { 150.0 } else { 0.0 };
    let all = env::var("CHORDSIM_SCENARIOS").map_or(usual, |count| count.parse().unwrap());
    let (cases, next, accepted) =
        (15.max((all * share) as u64), AtomicU64::new(0), AtomicU64::new(0));
    let work = || {
        let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&case| case < cases);
        // A long sweep goes on past a failure, so that it shows them all.
        let outcomes = std::iter::from_fn(take).map(|case| panic::catch_unwind(|| holds(case)));
        let outcomes = Vec::from_iter(outcomes);
        let count = outcomes.into_iter().map(Result::unwrap).filter(|&holds| holds).count();
        accepted.fetch_add(count as u64, Ordering::Relaxed);
    };
    let cores = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| (0..cores).for_each(|_| drop(scope.spawn(work))));
    let accepted = accepted.into_inner();
    println!("{accepted} of {cases} scenarios were accepted");
    assert!(2 * accepted > cases, "too few scenarios are valid for this to test much");
}

/// `None` if the scenario is refused, in which case `check` must refuse it too, or if it is stopped
/// for its retries, in which case it must have been warned of.
fn attempt(sandbox: &Sandbox, scenario: &str, command: &str) -> Option<Finished> {
    let finished = sandbox.write("s.ron", scenario).run(command);
    if finished.status == 2 && finished.stderr.contains("messages are under way") {
        assert!(finished.stderr.contains("round trips outlast"), "unforeseen: {scenario}");
        return None;
    } else if finished.status == 2 {
        assert_eq!(sandbox.run("check s.ron").status, 2, "{}{scenario}", finished.stderr);
        return None;
    }
    assert!(finished.status <= 1, "{}{scenario}", finished.stderr);
    Some(finished)
}

#[test]
fn an_unusual_run_adds_up_and_repeats() {
    for_each_case(1.0, |case| {
        let (sandbox, scenario) = (Sandbox::new(), Draw::new(case).timed_scenario());
        let Some(first) = attempt(&sandbox, &scenario, "run s.ron --json --trace --out a") else {
            return false;
        };
        let (result, mut files) = (first.json(), sandbox.files("a/s"));
        let traces = files.remove("trace.jsonl").unwrap_or_default();
        let points = result["points"].as_array().unwrap();
        let lookups: f64 = points.iter().map(|point| check_point(point, &scenario)).sum();
        assert_eq!(traces.lines().count() as f64, lookups, "{scenario}");
        for (name, text) in files.iter().filter(|(name, _)| !name.ends_with(".hlog")) {
            let mut words = text.split(|c: char| !c.is_alphanumeric());
            assert!(!words.any(|word| word == "NaN" || word == "inf"), "in {name} of {scenario}");
        }

        // Neither tracing nor the number of threads changes a result.
        assert_eq!(
            sandbox.run("run s.ron --json --jobs 2 --out b").stdout,
            first.stdout,
            "{scenario}"
        );
        let again = sandbox.files("b/s");
        // These two name the trace.
        files.retain(|name, _| name != "report.html" && !name.starts_with('.'));
        assert!(files.iter().all(|(name, text)| again.get(name) == Some(text)), "{scenario}");
        true
    });
}

#[test]
fn an_unusual_search_replays_what_it_finds() {
    static REPLAYED: AtomicU64 = AtomicU64::new(0);
    for_each_case(0.1, |case| {
        let (sandbox, scenario) = (Sandbox::new(), Draw::new(case).search_scenario());
        let Some(found) = attempt(&sandbox, &scenario, "search s.ron --json") else { return false };
        for violation in found.json()["violations"].as_array().unwrap() {
            let replay = sandbox
                .chordsim(&["run", violation["scenario"].as_str().unwrap(), "--json"])
                .exits(0)
                .json();
            let metrics = &replay["points"][0]["metrics"];
            match violation["invariant"].as_str().unwrap() {
                "EventuallyIdeal" => assert_eq!(metrics["health.ideal_at_end"], 0, "{scenario}"),
                name => assert_eq!(metrics[format!("violations.{name}")], 1, "{scenario}"),
            }
            REPLAYED.fetch_add(1, Ordering::Relaxed);
        }
        true
    });
    assert!(REPLAYED.load(Ordering::Relaxed) > 0, "no search found anything to replay");
}

#[test]
fn a_storm_of_retries_is_stopped_and_leaves_no_result() {
    let scenario = r#"(
        ring: (nodes: 100, successors: 2),
        routing: (style: Recursive, on_timeout: Reroute, timeout: "20ms"),
        faults: (missing_fingers: 1),
        lookups: (count: 10),
    )"#;
    let sandbox = Sandbox::new();
    sandbox.write("s.ron", scenario).run("run s.ron --out a").exits(2).notes("routing.timeout");
    assert!(!sandbox.path("a/s/result.json").exists());
}

#[test]
fn thousands_of_finger_lookups_may_fail_in_one_step() {
    let scenario = r#"(
        repeats: 2,
        ring: (bits: 160, members: [0, 1, 2], base: 256, successors: 1),
        routing: (on_timeout: Reroute),
        maintenance: (fingers: All),
        script: [(at: "1s", action: Crash(ids: [1, 2]))],
        lookups: (count: 0),
        duration: "5min",
    )"#;
    Sandbox::new().write("s.ron", scenario).run("run s.ron --jobs 2").exits(0);
}

/// Returns the number of lookups.
fn check_point(point: &Value, scenario: &str) -> f64 {
    let metrics = point["metrics"].as_object().unwrap();
    let value = |name: &str| metrics.get(name).map_or(0.0, |value| value.as_f64().unwrap());
    let sum = |prefix: &str, parts: &[&str]| -> f64 {
        parts.iter().map(|part| value(&format!("{prefix}.{part}"))).sum()
    };
    assert!(metrics.values().all(Value::is_number), "{scenario}");
    let total = value("lookups.total");
    assert_eq!(sum("lookups", &["correct", "wrong", "unknown"]), total, "{scenario}");
    let causes = ["unreachable", "hop_budget", "dead_end", "deadline", "origin_left"];
    assert_eq!(sum("lookups.unknown", &causes), value("lookups.unknown"), "{scenario}");
    assert!((0.0..=1.0).contains(&value("monitored_share")), "{scenario}");

    for histogram in metrics.keys().filter_map(|name| name.strip_suffix(".p50")) {
        let read = |statistic| value(&format!("{histogram}.{statistic}"));
        let ranks = ["min", "p1", "p10", "p50", "p90", "p99", "max"].map(read);
        let is_in_order = ranks.is_sorted() && ["min", "mean", "max"].map(read).is_sorted();
        assert!(is_in_order, "{histogram} of {scenario}");
    }
    for (name, interval) in point["ci95"].as_object().into_iter().flatten() {
        let [low, high] = [0, 1].map(|end| interval[end].as_f64().unwrap());
        assert!([low, value(name), high].is_sorted(), "{name} is not in {interval}: {scenario}");
    }
    total
}
