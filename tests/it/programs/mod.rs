//! A user's own Chord, as a program. These tests need Python, and are skipped without it outside CI.

mod bound;
mod bugs;
mod exchange;
mod misbehaviour;
mod store;

use std::io::Write;
use std::process::Command;

use crate::support::{Finished, Sandbox};

const NODE: &str = include_str!("../../../examples/node.py");

/// A folder in which `source` is `node.py`.
fn with_program(source: &str) -> Option<Sandbox> {
    let is_recent = ["-c", "import sys; sys.exit(sys.version_info < (3, 10))"];
    if !Command::new("python3").args(is_recent).output().is_ok_and(|it| it.status.success()) {
        assert!(std::env::var_os("CI").is_none(), "CI needs Python 3.10 or later");
        // Straight to the stream, since the harness swallows `eprintln`.
        _ = writeln!(std::io::stderr(), "skipped: this test needs Python 3.10 or later");
        return None;
    }
    let sandbox = Sandbox::new();
    sandbox.write("node.py", source);
    Some(sandbox)
}

/// The example node with `new` in place of `old`.
#[track_caller]
fn changed(old: &str, new: &str) -> String {
    assert_eq!(NODE.matches(old).count(), 1, "`{old}` is not in the example once");
    NODE.replace(old, new)
}

impl Sandbox {
    fn with_node(&self, line: &str) -> Finished {
        self.run(&format!("{line} -- python3 node.py"))
    }
}

#[test]
fn the_example_conforms() {
    let Some(sandbox) = with_program(NODE) else { return };
    assert!(NODE.lines().count() < 200);
    let scenarios = if cfg!(thorough) { "conformance" } else { "conformance/crashes" };
    sandbox.with_node(&format!("run {scenarios} --strict")).exits(0);
}

#[test]
fn the_example_ignores_a_reply_to_an_earlier_life() {
    const TWO_LIVES: &str = r#"
from node import Node
ring = {"bits": 6, "successors": 2, "timeout_ms": 500}
first, second = Node(7, ring, 100), Node(7, ring, 200)
calls = [life.step({"type": "join", "via": "0"})["send"][0]["body"]["call"] for life in (first, second)]
for call in calls:
    second.on_result(call, {"is_owner": True, "node": 20})
    print(second.successors, end="")
"#;
    let Some(sandbox) = with_program(NODE) else { return };
    let mut python = Command::new("python3");
    let printed = python.args(["-c", TWO_LIVES]).current_dir(sandbox.path("")).output().unwrap();
    assert_eq!(printed.stdout, b"[][20]");
}

#[test]
fn a_result_says_that_it_came_from_a_program_and_needs_one() {
    let Some(sandbox) = with_program(NODE) else { return };
    let first = sandbox.with_node("run conformance/wide --json").exits(0).json();
    assert!(first["scenario"].as_str().unwrap().contains("overlay: Program"));
    assert!(!first.to_string().contains("python3"));
    let again = "run results/conformance/wide/result.json --json --out again";
    sandbox.run(again).exits(2).notes("none was given");
    assert_eq!(sandbox.with_node(again).exits(0).json(), first);
    sandbox.write("s.ron", r#"(overlay: Program("python3"))"#);
    sandbox.run("run s.ron").exits(2).notes("only the command line can name a program");
}

#[test]
fn the_search_finds_a_flaw_of_zaves_and_the_explorer_replays_it() {
    let Some(sandbox) = with_program(NODE) else { return };
    let found =
        sandbox.with_node("search zave/search-original --schedules 12 --json").exits(1).json();
    let violation = &found["violations"][0];
    let (path, name) = (violation["scenario"].as_str().unwrap(), &violation["invariant"]);
    assert!(violation["steps"].as_u64() <= Some(20), "{violation}");
    sandbox.with_node(&format!("explore {path}")).exits(0);
    assert!(sandbox.read("explorer.html").contains(&format!(r#""invariant":{name}"#)));
    sandbox.run(&format!("explore {path}")).exits(2).notes("none was given");
}

#[test]
fn what_only_the_built_in_node_can_do_is_refused_by_name() {
    let Some(sandbox) = with_program(NODE) else { return };
    for (field, value) in
        [("routing.retries", "2"), ("ring.base", "4"), ("faults.dead_fingers", "0.5")]
    {
        let line = format!("run examples/starter --set {field}={value}");
        sandbox.with_node(&line).exits(2).notes(&format!("`{field}` is for the built-in node"));
    }
    sandbox.with_node("run zave/ordered-ring").exits(2).notes("the built-in node's");
    sandbox.with_node("run overlays/kademlia").exits(2).notes("another overlay");
}

#[test]
fn a_sweep_of_what_a_program_ignores_is_refused() {
    let Some(sandbox) = with_program(NODE) else { return };
    sandbox.write("s.ron", "(ring: (nodes: 4), maintenance: (), lookups: (count: 3))");
    for axis in ["routing.style=[Iterative,Recursive]", "maintenance.protocol=[Chord2001,Zave2017]"]
    {
        sandbox.with_node(&format!("run s.ron --set {axis}")).exits(2).notes("a program ignores");
    }
    sandbox
        .with_node("run s.ron --set routing.timeout=[1s,2s] --set network.loss=0.01 --strict")
        .exits(0);
}

#[test]
fn a_program_can_be_paused_and_slowed_but_cannot_be_made_to_lie() {
    let Some(sandbox) = with_program(NODE) else { return };
    let text = r#"(
        ring: (nodes: 12, successors: 3), maintenance: (stabilize: Constant("5s"), fix_fingers: Constant("1s")),
        network: (uplink: "1Mbit/s", processing: Constant("1ms")), lookups: (per_second: 0.5),
        script: [(at: "10s", action: Suspend(count: 1, lasting: "1min"))], duration: "4min",
        expect: [
            (metric: "health.wrong_successors", min: 0.001), (metric: "health.ideal_at_end", min: 1),
            (metric: "population.end", min: 12), (metric: "processing_wait_ms.max", min: 0.001),
            (metric: "uplink.utilization.max", min: 0.001),
        ],
    )"#;
    sandbox.write("s.ron", text).with_node("run s.ron").exits(0);
    sandbox.with_node("run s.ron --set faults.liars=0.2").exits(2).notes("the built-in node");
}
