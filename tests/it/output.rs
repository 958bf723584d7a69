//! What `run` prints and writes, and what it leaves alone.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use hdrhistogram::serialization::Deserializer;
use hdrhistogram::serialization::interval_log::{IntervalLogIterator, LogEntry};
use serde_json::Value;

use crate::support::Sandbox;

const SWEEP: &str = r#"(
    repeats: 2,
    lookups: (count: 200),
    sweep: {"ring.nodes": [8, 32, 128]},
    expect: [(metric: "hops.mean", at: {"ring.nodes": 128}, near: 3.4, within: 0.5, source: "A & B")],
)"#;

fn with_sweep() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.ron", SWEEP);
    sandbox
}

#[test]
fn a_verdict_shows_ours_beside_the_published_value() {
    let sandbox = with_sweep();
    let held = sandbox.run("run a.ron").exits(0).prints("ours reference tolerance source");
    let held = held.prints("held hops.mean 128").prints("3.4 ±0.5 A & B 1 expectation held");
    assert_eq!(held.stderr.lines().count(), 1, "a pipe gets no progress bar: {}", held.stderr);
    sandbox.run("run a.ron --set faults.missing_fingers=1").exits(1).prints("FAILED hops.mean");
    sandbox.run("run a.ron --set ring.nodes=8").exits(0).prints("skipped hops.mean");
}

#[test]
fn the_json_the_csv_and_the_histogram_log_agree() {
    let sandbox = with_sweep();
    let result = sandbox.run("run a.ron --json").exits(0).json();
    let files = sandbox.files("results/a");
    assert_eq!(serde_json::from_str::<Value>(&files["result.json"]).unwrap(), result);
    let metric = |point: usize, name: &str| result["points"][point]["metrics"][name].as_f64();

    let mut csv = csv::Reader::from_reader(files["points.csv"].as_bytes());
    let column = csv.headers().unwrap().iter().position(|name| name == "hops.mean").unwrap();
    let means: Vec<_> = csv.records().map(|row| row.unwrap()[column].parse().ok()).collect();
    assert_eq!(means, [0, 1, 2].map(|point| metric(point, "hops.mean")));

    let mut log = IntervalLogIterator::new(files["histograms.hlog"].as_bytes());
    let encoded = log.find_map(|entry| match entry.unwrap() {
        LogEntry::Interval(it) if it.tag()?.as_str() == "hops@2" => Some(it.encoded_histogram()),
        _ => None,
    });
    let bytes = BASE64_STANDARD.decode(encoded.unwrap()).unwrap();
    let hops = Deserializer::new().deserialize::<u64, _>(&mut &bytes[..]).unwrap();
    assert_eq!(hops.len(), 400);
    assert_eq!(Some(hops.value_at_quantile(0.5) as f64), metric(2, "hops.p50"));
}

#[test]
fn a_plot_has_its_labels_its_guide_and_the_published_values() {
    let sandbox = with_sweep();
    sandbox.run("run a.ron").exits(0);
    let svg = sandbox.read("results/a/hops.mean.svg");
    for text in [
        "Nodes, N",
        "Mean path length (hops)",
        "½ log₂ N",
        "A &amp; B",
        "1st percentile to 99th percentile",
    ] {
        assert!(svg.contains(&format!(">{text}</text>")), "{text}");
    }
    let x_of = |tick: &str| -> f64 {
        let line = svg.lines().rfind(|line| line.ends_with(&format!(">{tick}</text>"))).unwrap();
        line.split('"').nth(1).unwrap().parse().unwrap()
    };
    let [first, second] = [x_of("32") - x_of("8"), x_of("128") - x_of("32")];
    assert!((first - second).abs() < 0.3, "equal ratios are equally far apart");
}

#[test]
fn the_trace_has_a_line_for_each_lookup_and_changes_no_result() {
    let sandbox = with_sweep();
    let traced = sandbox.run("run a.ron --trace --json").exits(0).json();
    let trace = sandbox.read("results/a/trace.jsonl");
    let lines = trace.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let hops = lines.filter(|line| line["point"] == 1).map(|line| line["hops"].as_f64().unwrap());
    assert_eq!(hops.sum::<f64>() / 400.0, traced["points"][1]["metrics"]["hops.mean"]);
    assert_eq!(sandbox.run("run a.ron --json").json(), traced);
}

#[test]
fn nothing_runs_until_every_scenario_and_folder_is_known_to_be_good() {
    let sandbox = with_sweep();
    sandbox.write("bad.ron", r#"(sweep: {"ring.bits": [32, 3]})"#).write("other/A.ron", "()");
    sandbox.write("b.ron", "()").write("results/b", "a file, where a folder should go");
    let before = sandbox.files(".");
    sandbox.run("run a.ron bad.ron").exits(2).notes("where ring.bits = 3");
    sandbox.run("run a.ron other/A.ron").exits(2).notes("two scenarios are called");
    sandbox.run("run a.ron b.ron").exits(2).notes("cannot write to");
    assert_eq!(sandbox.files("."), before);
}

#[test]
fn a_rerun_removes_its_own_stale_files_and_no_others() {
    let sandbox = with_sweep();
    sandbox.run("run a.ron --trace").exits(0);
    sandbox.write("results/a/mine.svg", "mine").write("results/a/hops.mean.svg", "retouched");
    sandbox.run("run a.ron --set plots=[]").exits(0);
    let files = sandbox.files("results/a");
    let plots: Vec<_> = files.keys().filter(|name| name.ends_with(".svg")).collect();
    assert_eq!(plots, ["hops.mean.svg", "mine.svg"]);
    assert!(!files.contains_key("trace.jsonl"));
}

#[test]
fn a_file_that_chordsim_did_not_write_is_never_replaced() {
    for name in ["points.csv", "result.json", "hops.mean.svg"] {
        let sandbox = with_sweep();
        sandbox.write(&format!("results/a/{name}"), "mine");
        sandbox.run("run a.ron").exits(2).notes("chordsim did not write it");
        assert_eq!(sandbox.files("results"), [(format!("a/{name}"), "mine".to_owned())].into());
    }
}

#[test]
fn a_result_that_has_lost_its_list_of_files_can_be_replaced() {
    let sandbox = with_sweep();
    sandbox.run("run a.ron").exits(0);
    let before = sandbox.files("results");
    fs::remove_file(sandbox.path("results/a/.written.sha1")).unwrap();
    sandbox.run("run a.ron").exits(0);
    assert_eq!(sandbox.files("results"), before);
}

/// A limit on the size of files stands in for a full disk.
#[cfg(unix)]
#[test]
fn a_write_that_fails_leaves_the_earlier_result_whole() {
    let sandbox = with_sweep();
    sandbox.run("run a.ron").exits(0);
    let before = sandbox.files("results");
    let script = r#"trap "" XFSZ; ulimit -f 64; exec "$0" run a.ron --seed 2 --trace"#;
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_chordsim")]).current_dir(sandbox.path(""));
    let output = shell.output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("trace.jsonl"));
    assert_eq!(sandbox.files("results"), before);
}
