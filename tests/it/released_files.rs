//! Scenarios and results of format 1, exactly as that release wrote them, still open and rerun.

use std::fs;

use serde_json::Value;

use crate::support::Sandbox;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format1");
const RESULTS: [&str; 4] = ["frozen", "living", "rings", "inputs"];

#[test]
fn every_scenario_still_holds() {
    for name in RESULTS {
        Sandbox::new().chordsim(&["run", &format!("{FOLDER}/scenarios/{name}.ron")]).exits(0);
    }
}

#[test]
fn a_counterexample_still_breaks_its_invariant() {
    let path = format!("{FOLDER}/scenarios/counterexample.ron");
    let result = Sandbox::new().chordsim(&["run", &path, "--json"]).exits(0).json();
    assert_eq!(result["points"][0]["metrics"]["violations.AtLeastOneRing"], 1);
}

#[test]
fn every_result_reruns_with_all_its_metrics_and_agrees_statistically() {
    for name in RESULTS {
        let (sandbox, path) = (Sandbox::new(), format!("{FOLDER}/results/{name}/result.json"));
        let old: Value = serde_json::from_str(&fs::read_to_string(&path).unwrap()).unwrap();
        let new = sandbox.chordsim(&["run", &path, "--json"]).exits(0).json();

        let points = |result: &Value| result["points"].as_array().unwrap().clone();
        assert_eq!(points(&old).len(), points(&new).len(), "{name}");
        for (old, new) in points(&old).iter().zip(points(&new)) {
            assert_eq!(old["params"], new["params"], "{name}");
            for metric in old["metrics"].as_object().unwrap().keys() {
                assert!(new["metrics"][metric].is_number(), "{name} lacks {metric}");
            }
        }
        sandbox.chordsim(&["compare", &path, &format!("results/{name}")]).exits(0);
    }
}
