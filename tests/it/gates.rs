//! Nothing is green that was not judged.

use serde_json::Value;

use crate::support::Sandbox;

#[test]
fn an_invariant_does_not_hold_on_a_ring_that_was_hardly_monitored() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "s.ron",
        r#"(ring: (nodes: 100), maintenance: (), churn: (session: Exponential(mean: "1h")),
        lookups: (per_second: 1), duration: "20min", expect: [(metric: "violations.total", max: 0)])"#,
    );
    sandbox.run("run s.ron").exits(0).prints("not judged").prints("was monitored, because");
    let result = sandbox.run("run s.ron --strict --json").exits(1).json();
    assert_eq!(result["expectations"][0]["held"], Value::Null);
    sandbox.run("run s.ron --strict --set ring.successors=8").exits(0);
}

#[test]
fn skipped_expectations_name_the_overrides_and_fail_a_strict_run() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "s.ron",
        r#"(lookups: (count: 9), sweep: {"ring.nodes": [8, 16]}, expect: [(metric: "hops.mean", near: 2),
        (metric: "hops.max", max: 64), (metric: "hops.max", at: {"ring.nodes": 16}, max: 9)])"#,
    );
    sandbox.run("run s.ron --strict").exits(0);
    let line = "run s.ron --set ring.nodes=[8,32] --set faults.missing_fingers=0.9";
    let named = "overrides: ring.nodes = [8, 32], faults.missing_fingers = 0.9";
    sandbox.run(line).exits(0).prints("1 skipped").prints(named);
    sandbox.run("run results/s/result.json --out again").exits(0).prints(named);
    assert!(!sandbox.read("results/index.html").contains(r#"<span class="good""#));
    sandbox.run(&format!("{line} --strict")).exits(1).notes("was skipped");
}

#[test]
fn a_strict_run_wants_each_violation_allowed_by_name() {
    let run = |metric: &str, flags: &str| {
        let expect = format!(r#"expect=[(metric:"violations.{metric}",min:1)]"#);
        let set = "--set maintenance.protocol=Chord2001";
        Sandbox::new().run(&format!("run zave/connected-appendages {set} --set {expect}{flags}"))
    };
    run("total", "").exits(0);
    run("total", " --strict").exits(1).notes("ConnectedAppendages broke");
    run("ConnectedAppendages", " --strict").exits(0);
}

#[test]
fn every_published_value_above_zero_rules_out_a_result_of_zero() {
    let resolved = Sandbox::new().run("check paper").exits(0).stdout;
    assert!(resolved.contains("within: "));
    for line in resolved.lines().filter(|line| line.contains("within: ")) {
        let field = |name: &str| {
            let rest = line.split_once(&format!(" {name}: "))?.1;
            rest.split([',', ')']).next()?.parse::<f64>().ok()
        };
        let (near, within) = (field("near").unwrap(), field("within").unwrap());
        // A percentile of a few keys or timeouts is a whole number, and 0 is its neighbour.
        let is_whole = line.contains(".p1\"") || line.contains("timeouts.p");
        assert!(near == 0.0 || is_whole || near > within || field("min") > Some(0.0), "{line}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_run_that_the_address_space_cannot_hold_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("s.ron", "(ring: (nodes: 10_000_000))");
    let mut limited = std::process::Command::new("sh");
    limited.args([
        "-c",
        r#"ulimit -v 1000000 && exec "$0" run s.ron"#,
        env!("CARGO_BIN_EXE_chordsim"),
    ]);
    let output = limited.current_dir(sandbox.path("")).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("1.02 GB is available"));
}
