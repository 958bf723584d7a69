//! Intervals, and the files and columns that go with them.

use serde_json::Value;

use crate::support::{Sandbox, measure};

fn table(text: &str) -> Vec<std::collections::BTreeMap<&str, &str>> {
    let mut lines = text.lines().map(|line| line.split(','));
    let header = lines.next().unwrap();
    lines.map(|cells| header.clone().zip(cells).collect()).collect()
}

#[test]
fn an_interval_holds_its_value_when_the_repeats_weigh_unequally() {
    let point = measure(
        r#"(repeats: 30, ring: (nodes: 10), maintenance: (protocol: Chord2003), keys: (count: 500),
        churn: (per_second: 0.1), lookups: (count: 0), duration: "10min")"#,
    );
    for name in ["load.mean", "load.p50", "load.p99", "join.messages", "health.wrong_successors"] {
        let [low, high] = point.ci95(name).unwrap();
        assert!(0.0 <= low && low < high && [low, point.metric(name).unwrap(), high].is_sorted());
    }
}

#[test]
fn a_mean_of_equal_weights_has_students_interval_over_the_rows_of_runs_csv() {
    let sandbox = Sandbox::new();
    sandbox.write("s.ron", "(repeats: 10, ring: (nodes: 64), lookups: (count: 300), plots: [])");
    let point = sandbox.run("run s.ron --json").exits(0).json()["points"][0].take();
    let runs = sandbox.read("results/s/runs.csv");
    let means: Vec<f64> =
        table(&runs).iter().map(|row| row["hops.mean"].parse().unwrap()).collect();
    assert_eq!((means.len(), table(&runs)[9]["repeat"]), (10, "9"));
    let mean = means.iter().sum::<f64>() / 10.0;
    let variance = means.iter().map(|it| (it - mean) * (it - mean)).sum::<f64>() / 9.0;
    let high = point["ci95"]["hops.mean"][1].as_f64().unwrap();
    assert!((high - mean - 2.262157 * (variance / 10.0).sqrt()).abs() < 1e-6);
}

#[test]
fn a_rate_of_zero_has_the_rule_of_three_for_its_upper_end_and_prints_both_ends() {
    let text = "(repeats: 5, ring: (nodes: 20), lookups: (count: 1000))";
    let [low, high] = measure(text).ci95("failure_rate").unwrap();
    assert!(low == 0.0 && (high * 5000.0 - 3.0).abs() < 0.01);
    let sandbox = Sandbox::new();
    let printed = sandbox.write("s.ron", text).run("run s.ron --metrics failure_rate,hops.sd");
    assert!(
        !printed.exits(0).prints("failure_rate hops.sd 0 (0 to 0.0006)").stdout.contains("mean")
    );
    sandbox.run("run s.ron --metrics hops").exits(2).notes("did you mean `hops.mean`?");
}

#[test]
fn lookups_that_wait_for_the_deadline_show_in_the_elapsed_time() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "s.ron",
        r#"(ring: (successors: 8), network: (loss: 0.03), lookups: (count: 2000),
        routing: (on_timeout: Reroute, style: Recursive, retries: 0),
        expect: [(metric: "elapsed_ms.p99", min: "5min", max: "5min"), (metric: "latency_ms.max", max: "9s"),
            (metric: "failure_rate", min: "1%", max: "10%")])"#,
    );
    sandbox.run("run s.ron").exits(0).prints("elapsed_ms.p99").prints("exactly 300000");
    for (limit, cause) in [(r#""2s""#, "no duration"), (r#""2%""#, "no percentage")] {
        let line = format!(r#"check s.ron --set expect=[(metric:"hops.mean",max:{limit})]"#);
        sandbox.run(&line).exits(2).notes(cause);
    }
}

#[test]
fn a_percentile_of_round_latencies_is_round() {
    assert_eq!(measure("()").metric("latency_ms.p50"), Some(500.0));
}

#[test]
fn durations_have_a_column_in_seconds_and_the_timeline_agrees_with_the_trace() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "s.ron",
        r#"(ring: (nodes: 20, successors: 2), maintenance: (), lookups: (per_second: 5),
        duration: "100s", plots: [], sweep: {"routing.timeout": ["1500ms"],
            "maintenance.stabilize": [Exponential(mean: "1min")]})"#,
    );
    sandbox.run("run s.ron --trace").exits(0);
    for file in ["points", "runs", "timeline"] {
        let text = sandbox.read(&format!("results/s/{file}.csv"));
        let seconds =
            ["routing.timeout.s", "maintenance.stabilize.s"].map(|it| table(&text)[0][it]);
        assert_eq!(seconds, ["1.5", "60"]);
    }
    let traces = sandbox.read("results/s/trace.jsonl");
    let traces = traces.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let first_second = traces.filter(|it| it["started_us"].as_u64().unwrap() < 1_000_000);
    let latencies: Vec<_> = first_second.map(|it| it["latency_ms"].as_f64().unwrap()).collect();
    let timeline = sandbox.read("results/s/timeline.csv");
    let read = |name| table(&timeline)[0][name].parse::<f64>().unwrap();
    assert!(
        (read("latency_ms.mean") * latencies.len() as f64 - latencies.iter().sum::<f64>()).abs()
            < 1e-6
    );
    assert_eq!(read("elapsed_ms.p99"), latencies.into_iter().fold(0.0, f64::max));
    assert_eq!([read("elapsed_ms.mean"), read("timeouts.mean")], [read("latency_ms.mean"), 0.0]);
}
