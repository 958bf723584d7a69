//! Nothing is green that was not judged.

use serde_json::Value;

use crate::support::Sandbox;

#[test]
fn an_invariant_does_not_hold_on_a_ring_that_was_hardly_monitored() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "s.ron",
        r#"(ring: (nodes: 100, successors: 1), churn: (session: Exponential(mean: "1h")),
        lookups: (per_second: 1), duration: "20min", expect: [(metric: "violations.total", max: 0)])"#,
    );
    sandbox.run("run s.ron").exits(1).prints("not judged").prints("was monitored, because");
    assert!(sandbox.read("results/index.html").contains("1 of 1 result FAILED"));
    let result = sandbox.run("run s.ron --json").exits(1).json();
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

#[test]
fn a_violation_that_is_only_shown_is_not_allowed() {
    let set =
        r#"--set maintenance.protocol=Chord2001 --set expect=[(metric:"violations.total",near:0)]"#;
    Sandbox::new().run(&format!("run zave/connected-appendages {set}")).exits(1);
}

#[test]
fn strict_fails_for_a_warning_and_not_for_a_notice() {
    let sandbox = Sandbox::new();
    sandbox.write("s.ron", "(network: (loss: 0.01), lookups: (count: 9))");
    sandbox.run("run s.ron --strict").exits(0);
    sandbox.run("run s.ron --strict --set ring.nodes=9").exits(0).notes("this replaces");
    for command in ["run", "check"] {
        let line = format!("{command} s.ron --set routing.retries=0");
        sandbox.run(&line).exits(0).notes("warning");
        sandbox.run(&format!("{line} --strict")).exits(1);
    }
}

#[test]
fn a_search_with_nothing_to_check_is_refused() {
    let sandbox = Sandbox::new();
    let text = "(overlay: Kademlia(k: 2), ring: (bits: 6, members: [0, 20, 40]), maintenance: (),
        search: (joiners: [7, 14]))";
    sandbox.write("s.ron", text).run("search s.ron").exits(2).notes("nothing to check");
    sandbox.run("run s.ron").exits(2).notes("nothing to check");
}

#[test]
fn points_that_a_search_cannot_tell_apart_are_warned_of() {
    let line = "check zave/search-original --set";
    Sandbox::new().run(&format!("{line} routing.timeout=[1s,2s]")).notes("the runs ignore");
    Sandbox::new().run(&format!("{line} routing.retries=[0,1] --strict")).exits(0);
}

#[test]
fn the_index_lists_a_damaged_result_and_counts_only_the_bundled_experiment() {
    let sandbox = Sandbox::new();
    let index = || sandbox.read("results/index.html");
    sandbox.run("run paper/wide-area-latency --seed 1 --set plots=[]").exits(0);
    assert!(index().contains("1 of 9 published"));

    let own = r#"(ring: (nodes: 8), expect: [(metric: "failure_rate", max: 0)])"#;
    sandbox.write("paper/wide-area-latency.ron", own).run("run paper").exits(0);
    assert!(index().contains("0 of 9 published") && index().contains("not the bundled scenario"));

    let result = "results/paper/wide-area-latency/result.json";
    sandbox
        .write(result, &sandbox.read(result)[..200])
        .write("s.ron", own)
        .run("run s.ron")
        .exits(0);
    assert!(index().contains("unreadable") && index().contains("1 of 2 results FAILED"));
}

#[test]
fn drawing_a_result_again_changes_nothing() {
    let sandbox = Sandbox::new();
    let text = r#"(ring: (bits: 6, members: [0, 20, 40], successors: 2), lookups: (count: 0), duration: "1min",
        network: (latency: Matrix(file: "rtt.csv"), loss: 1e-9), routing: (retries: 0, confirm: false),
        maintenance: (protocol: Chord2001, timers: false),
        script: [(at: "1s", action: Crash(id: 20)), (at: "2s", action: Join(id: 9, via: 0))])"#;
    sandbox.write("s.ron", text).write("rtt.csv", "0,5\n5,0").run("run s.ron").exits(1);
    let report = sandbox.read("results/s/report.html");
    for part in ["9 -&gt; [20 (dead)]", "Warning: ", "Fitted to", "2 hosts"] {
        assert!(report.contains(part), "{part}");
    }
    sandbox.run("plot results/s").exits(0);
    assert_eq!(sandbox.read("results/s/report.html"), report);
}
