//! Plots, their numbers, and drawing a stored result again.

use std::collections::{BTreeMap, BTreeSet};

use crate::support::{Sandbox, assert_refused};

const FIRST_RELEASE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format1/results");

fn rows(csv: &str) -> Vec<BTreeMap<String, String>> {
    csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
}

fn distinct(rows: &[BTreeMap<String, String>], column: &str) -> BTreeSet<String> {
    rows.iter().map(|row| row[column].clone()).collect()
}

/// All that an SVG says, in one string.
fn words(svg: &str) -> String {
    let texts = svg.lines().filter_map(|line| line.strip_suffix("</text>")?.rsplit('>').next());
    Vec::from_iter(texts).join(" ")
}

fn ran(scenario: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("s.ron", scenario).run("run s.ron").exits(0);
    sandbox
}

#[test]
fn a_constant_is_a_flat_line_and_no_default_plot() {
    let ring = r#"seed: 3, ring: (bits: 4, nodes: 11), maintenance: (), duration: "7min""#;
    let sandbox =
        ran(&format!(r#"({ring}, plots: [(metrics: ["population.mean"], against: "time")])"#));
    let svg = sandbox.read("results/s/population.mean.timeline.svg");
    let line = svg.split("points=\"").nth(1).unwrap().split('"').next().unwrap();
    let heights = BTreeSet::from_iter(line.split(' ').map(|point| point.split(',').nth(1)));
    assert!(heights.len() == 1 && !svg.contains("NaN"), "{heights:?}");
    let files = ran(&format!("({ring})")).files("results/s");
    assert!(files.contains_key("hops.histogram.svg"));
    assert!(!files.keys().any(|name| name.contains("population") || name.contains("failure")));
}

#[test]
#[cfg_attr(not(thorough), ignore = "a long sweep")]
fn against_a_metric_only_a_number_strings_points_together() {
    let sandbox = ran(
        r#"(ring: (nodes: 20), maintenance: (), lookups: (count: 99), faults: (missing_fingers: 1), warmup: "1h",
            sweep: {"ring.nodes": [20, 40], "maintenance.fingers": [Off, OnePerRound]},
            plots: [(metrics: ["hops.mean"], against: "population.mean")])"#,
    );
    let rows = rows(&sandbox.read("results/s/hops.mean.csv"));
    assert_eq!(Vec::from_iter(distinct(&rows, "series")), ["Fingers: Off", "Fingers: OnePerRound"]);
}

#[test]
fn many_series_become_panels_and_none_is_dropped_or_cut() {
    let sandbox = ran(
        r#"(lookups: (count: 50), plots: [(metrics: ["hops.mean"], against: "ring.nodes"), (histogram: "hops")],
            sweep: {"seed": [7], "ring.successors": [1, 2, 4], "routing.style": [Iterative, Recursive],
                    "faults.missing_fingers": [0, 0.2, 0.4], "ring.nodes": [16, 32]})"#,
    );
    let (curves, svg) =
        (rows(&sandbox.read("results/s/hops.mean.csv")), sandbox.read("results/s/hops.mean.svg"));
    let ours = curves.iter().filter(|row| row["source"].is_empty());
    let points = rows(&sandbox.read("results/s/points.csv"));
    assert_eq!(
        Vec::from_iter(ours.map(|row| &row["value"])),
        Vec::from_iter(points.iter().map(|row| &row["hops.mean"]))
    );
    assert_eq!(distinct(&curves, "panel").len(), 3);
    let words = words(&svg);
    assert_eq!([words.matches("Seed: 7").count(), words.matches("Successors: 4").count()], [1, 1]);
    assert!(
        words.contains("Lookups: Recursive; Missing fingers: 0.4") && !words.contains(['…', '_'])
    );
    let shapes = rows(&sandbox.read("results/s/hops.histogram.csv"));
    assert_eq!(
        BTreeSet::from_iter(shapes.iter().map(|row| (&row["panel"], &row["series"]))).len(),
        36
    );
}

#[test]
fn a_plot_takes_its_own_title_labels_limits_and_scales() {
    let sandbox = ran(r#"(lookups: (count: 99), sweep: {"ring.nodes": [1, 10, 100]},
            expect: [(metric: "hops.mean", at: {"ring.nodes": 100}, near: 3.2, source: "=Them")],
            plots: [(metrics: ["hops.mean"], title: "A <title>", x: (label: "Size", scale: Linear, max: 200),
                     y: (label: "Steps", scale: Log, min: 0.1, max: 100))])"#);
    let words = words(&sandbox.read("results/s/hops.mean.svg"));
    for part in [
        "A &lt;title&gt; 0.1 0.2 0.5 1 2 5 10 20 50 100 0 50 100 150 200 Size Steps",
        "no place for 0",
    ] {
        assert!(words.contains(part), "{part} in {words}");
    }
    let rows = rows(&sandbox.read("results/s/hops.mean.csv"));
    let theirs = rows.iter().find(|row| row["source"] == "'=Them").unwrap();
    assert_eq!([&theirs["ring.nodes"], &theirs["value"]], ["100", "3.2"]);
    assert_refused(r#"(plots: [(histogram: "hops", y: (scale: Log, min: 0))])"#, "above 0");
    assert_refused(r#"(plots: [(histogram: "hops", x: (min: 2, max: 2))])"#, "below `max`");
}

#[test]
fn a_timeline_marks_the_script_gives_the_healing_time_and_is_its_csv() {
    let sandbox = ran(
        r#"(ring: (nodes: 20, successors: 8), maintenance: (protocol: Chord2003, sample: Constant("1min")),
            lookups: (per_second: 1), duration: "40min", plots: [(metrics: ["failure_rate"], against: "time")],
            script: [(at: "2min", action: Partition(count: 5)), (at: "9min", action: Heal)])"#,
    );
    let words = words(&sandbox.read("results/s/failure_rate.timeline.svg"));
    assert!(
        words.starts_with("Partition Heal") && words.contains("predecessors healed "),
        "{words}"
    );
    let pairs = |file: &str, column: &str| {
        let rows = rows(&sandbox.read(&format!("results/s/{file}.csv")));
        Vec::from_iter(rows.iter().map(|row| (row["time_s"].clone(), row[column].clone())))
    };
    assert_eq!(pairs("failure_rate.timeline", "value"), pairs("timeline", "failure_rate"));
}

const LIVING: &str = r#"(repeats: 2, ring: (nodes: 20), maintenance: (), lookups: (count: 500, per_second: 5),
    sweep: {"ring.successors": [1, 4]}, expect: [(metric: "hops.mean", near: 2, within: 1, note: "Roughly.")],
    plots: [(metrics: ["hops.mean"])])"#;
const OTHER_PLOTS: &str = r#"plots=[(metrics: ["latency_ms.p50"]), (histogram: "hops"), (metrics: ["hops.mean"], against: "time")]"#;

#[test]
fn plot_draws_what_a_run_would_have_and_changes_no_number() {
    let sandbox = ran(LIVING);
    let before = sandbox.files("results/s");
    sandbox.run("plot results/s").exits(0).prints("hops.mean.svg");
    let without_the_list = |mut files: BTreeMap<String, _>| files.split_off("a");
    assert_eq!(without_the_list(sandbox.files("results/s")), without_the_list(before.clone()));

    sandbox
        .chordsim(&["plot", "results/s/result.json", "--set", OTHER_PLOTS, "--out", "drawn"])
        .exits(0);
    sandbox.chordsim(&["run", "s.ron", "--set", OTHER_PLOTS, "--out", "run"]).exits(0);
    let (mut drawn, run) = (sandbox.files("drawn/s"), sandbox.files("run/s"));
    assert_eq!(drawn.remove("result.json").unwrap(), before["result.json"]);
    assert_eq!(
        without_the_list(drawn).into_iter().filter(|(name, text)| run[name] != *text).count(),
        0
    );

    sandbox.chordsim(&["plot", "results/s", "--set", OTHER_PLOTS]).exits(0);
    assert!(sandbox.files("results/s").contains_key("hops.mean.svg"));
    sandbox.run("run s.ron").exits(0);
    assert_eq!(sandbox.files("results/s"), before);
    sandbox.run("plot results/s --set ring.nodes=9").exits(2).notes("simulates nothing");
}

#[test]
fn plot_takes_a_result_of_the_first_release_and_says_what_that_lacks() {
    let sandbox = Sandbox::new();
    let plot = |name: &str, plots: &str| {
        let (path, plots) = (format!("{FIRST_RELEASE}/{name}"), format!("plots=[{plots}]"));
        sandbox.chordsim(&["plot", &path, "--set", &plots, "--out", "out"])
    };
    for name in ["frozen", "living", "rings", "inputs"] {
        plot(name, r#"(metrics: ["hops.p99"])"#).exits(0);
        assert!(!rows(&sandbox.read(&format!("out/{name}/hops.p99.csv"))).is_empty());
    }
    plot("frozen", r#"(metrics: ["bytes.total"])"#).exits(2).notes("has no `bytes.total`");
    plot("frozen", r#"(histogram: "hops")"#).exits(2).notes("histograms.hlog");
    plot("living", r#"(metrics: ["hops.mean"], against: "time")"#).exits(2).notes("timeline.csv");
}

#[test]
fn a_run_that_replaces_another_scenarios_result_says_so() {
    let sandbox = ran("(ring: (nodes: 8))");
    assert!(!sandbox.run("run s.ron").stderr.contains("replaces"));
    let changed = sandbox.run("run s.ron --set ring.nodes=9").exits(0);
    changed.notes("replaces the result of a different scenario").notes("it had `nodes: 8`");
    assert!(sandbox.read("results/s/report.html").contains("Overridden: ring.nodes = 9"));
}
