//! What a program is told, and how it is counted.

use serde_json::{Value, json};

use super::{NODE, with_program};
use crate::support::Sandbox;

/// The inputs of a run of `scenario`, which is made to fail so that they are kept, and its metrics.
fn inputs_and_metrics(sandbox: &Sandbox, scenario: &str) -> (Vec<Value>, Value) {
    sandbox
        .write("s.ron", format!(r#"({scenario}, expect: [(metric: "lookups.total", min: 1e9)])"#));
    let result = sandbox.with_node("run s.ron --json").exits(1).json();
    let inputs = sandbox.read("results/s/inputs.jsonl");
    let inputs = inputs.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    (inputs, result["points"][0]["metrics"].clone())
}

#[test]
fn the_textbook_lookup_has_the_papers_pointers_and_hops() {
    let Some(sandbox) = with_program(NODE) else { return };
    let ring = "ring: (bits: 6, members: [1, 8, 14, 21, 32, 38, 42, 48, 51, 56])";
    let (inputs, metrics) =
        inputs_and_metrics(&sandbox, &format!("{ring}, lookups: (list: [(from: 8, key: 54)])"));
    assert_eq!(
        inputs[0],
        json!({"type": "begin", "protocol": 1, "bits": 6, "successors": 1, "timeout_ms": 500})
    );
    assert_eq!((&inputs[2]["node"], &inputs[2]["predecessor"]), (&json!("8"), &json!("1")));
    assert_eq!(inputs[2]["fingers"], json!(["14", "14", "14", "21", "32", "42"]));
    assert_eq!((&metrics["hops.max"], &metrics["lookups.correct"]), (&json!(2), &json!(1)));
    let bodies =
        inputs.iter().filter(|it| it["type"] == "message").map(|it| it["body"].to_string());
    assert_eq!(metrics["bytes.total"], bodies.map(|body| 20 + body.len()).sum::<usize>());

    sandbox.with_node("run s.ron --set expect=[]").exits(0);
    assert!(!sandbox.path("results/s/inputs.jsonl").exists());
}

#[test]
fn a_joiner_that_gets_nowhere_begins_a_new_life_after_twenty_timeouts() {
    let source = r#"
import json, sys
for line in sys.stdin:
    is_join = json.loads(line)["type"] == "join"
    print(json.dumps({"timers": [{"after_ms": 11000}]} if is_join else {}), flush=True)
"#;
    let Some(sandbox) = with_program(source) else { return };
    let scenario = r#"ring: (bits: 4, members: [1, 9]), maintenance: (), duration: "25s",
        lookups: (list: [(from: 1, key: 2)]), script: [(at: "1s", action: Join(id: 5, via: 1))]"#;
    let (inputs, metrics) = inputs_and_metrics(&sandbox, scenario);
    let of_joiner = inputs.iter().filter(|it| it["node"] == "5");
    let of_joiner = Value::from_iter(of_joiner.map(|it| json!([it["type"], it["now_ms"]])).take(3));
    assert_eq!(of_joiner, json!([["join", 1000], ["join", 11000], ["join", 21000]]));
    assert_eq!(metrics["lookups.unknown.deadline"], 1);
}

#[test]
fn under_churn_and_loss_it_runs_beside_the_built_in_node() {
    let Some(sandbox) = with_program(NODE) else { return };
    sandbox.write(
        "s.ron",
        r#"(ring: (bits: 16, nodes: 20, successors: 5), maintenance: (protocol: Chord2003),
            churn: (session: Exponential(mean: "20min"), offline: Constant("1min"), graceful: 0.5),
            network: (loss: 0.05), lookups: (per_second: 1), duration: "10min",
            variants: {"Mine": {"overlay": Program}, "Built in": {}})"#,
    );
    let result = sandbox.with_node("run s.ron --json").exits(0).json();
    let [mine, built_in] = [0, 1].map(|point| &result["points"][point]["metrics"]);
    assert_eq!(mine["lookups.total"], built_in["lookups.total"]);
    assert!(mine["lookups.correct"].as_u64() > Some(0) && mine["churn.joins"].as_u64() > Some(0));
    assert_eq!((&mine["assumptions_broken"], &mine["timeouts.mean"]), (&json!(1), &Value::Null));
}
