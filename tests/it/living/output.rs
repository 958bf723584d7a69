//! What a run says of its violations, and of its course over time.

use chordsim::Scenario;

use super::{assert_near, column};
use crate::support::Sandbox;

#[test]
fn a_violation_fails_a_run_unless_it_is_expected_at_that_point() {
    for (expect, passes) in [
        ("", false),
        (r#"(metric: "population.end", min: 1)"#, false),
        (r#"(metric: "violations.total", at: {"maintenance.protocol": Zave2017}, max: 1)"#, false),
        (r#"(metric: "violations.AtMostOneRing", max: 0)"#, false),
        (
            r#"(metric: "violations.OrderedRing", at: {"maintenance.protocol": Chord2001}, min: 1)"#,
            true,
        ),
        (r#"(metric: "violations.total", max: 1)"#, true),
    ] {
        let mut scenario = Scenario::bundled("zave/ordered-ring").unwrap();
        scenario.set("expect", &format!("[{expect}]")).unwrap();
        assert_eq!(scenario.run().unwrap().passed(), passes, "{expect}");
    }
}

#[test]
fn a_violation_names_the_invariant_the_time_and_the_lists_everywhere() {
    let sandbox = Sandbox::new();
    let headline = "ConnectedAppendages broke at 4.1 s, where maintenance.protocol = Chord2001";
    let run = sandbox.run("run zave/connected-appendages --set expect=[]").exits(1);
    run.prints(headline).prints("7 -> [9 (dead)]").prints("no violation was expected");
    let read = |file| sandbox.read(&format!("results/zave/connected-appendages/{file}"));
    assert!(read("report.html").contains(headline) && read("report.html").contains("[9 (dead)]"));
    assert!(read("result.json").contains(r#"[{"id":"7","successors":["9"],"dead":["9"]}]"#));
    assert!(sandbox.read("results/index.html").contains("FAILED"));
}

#[test]
fn the_timeline_adds_up_to_the_metrics_and_does_not_grow_with_the_run() {
    let scenario = r#"(ring: (nodes: 30, successors: 5), maintenance: (), repeats: 2,
        churn: (session: Exponential(mean: "20min")), lookups: (per_second: 0.5))"#;
    for duration in ["10min", "100min"] {
        let sandbox = Sandbox::new();
        sandbox.write("s.ron", scenario);
        let result = sandbox.run(&format!("run s.ron --json --set duration={duration}")).exits(0);
        let metric = |name: &str| result.json()["points"][0]["metrics"][name].as_f64().unwrap();
        let timeline = sandbox.read("results/s/timeline.csv");
        assert_eq!(timeline.lines().count(), 101);
        let sum = |name| column(&timeline, name).iter().sum::<f64>();
        assert_eq!(sum("lookups.total"), metric("lookups.total"));
        for name in ["population.mean", "health.wrong_successors", "health.stale_fingers"] {
            assert_near(sum(name) / 100.0, metric(name), 1e-9);
        }
        assert!(
            sandbox.read("results/s/health.wrong_successors.timeline.svg").contains("Time (min)")
        );
        assert!(sandbox.read("results/s/report.html").contains("Failed lookups over time"));
    }
}

#[test]
fn one_metric_can_be_plotted_against_another() {
    let scenario = r#"(ring: (nodes: 9), maintenance: (), lookups: (count: 99), duration: "1min",
        sweep: {"ring.successors": [1, 2], "maintenance.stabilize": [Constant("1s"), Constant("9s")]},
        plots: [(metrics: ["hops.mean"], against: "maintenance.messages_per_node_s")])"#;
    let sandbox = Sandbox::new();
    sandbox.write("s.ron", scenario).run("run s.ron").exits(0);
    let plot = sandbox.read("results/s/hops.mean.svg");
    assert!(plot.contains("Maintenance (messages") && plot.contains("Successors: 2"), "{plot}");
}

#[test]
fn a_frozen_ring_has_no_timeline() {
    let sandbox = Sandbox::new();
    sandbox.write("s.ron", "(lookups: (count: 9))").run("run s.ron").exits(0);
    assert!(sandbox.files("results/s").keys().all(|name| !name.contains("timeline")));
}
