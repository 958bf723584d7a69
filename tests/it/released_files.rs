//! Scenarios and results, exactly as the releases wrote them, still open and rerun.

use std::fs;

use serde_json::Value;

use crate::support::Sandbox;

const FORMAT_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format1");
const FORMAT_2: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format2");
const RESULTS: [&str; 4] = ["frozen", "living", "rings", "inputs"];

#[test]
fn every_scenario_still_holds() {
    for name in RESULTS {
        Sandbox::new().chordsim(&["run", &format!("{FORMAT_1}/scenarios/{name}.ron")]).exits(0);
    }
}

#[test]
fn a_counterexample_still_breaks_its_invariant() {
    for (folder, invariant) in [(FORMAT_1, "AtLeastOneRing"), (FORMAT_2, "NoLostWrite")] {
        let path = format!("{folder}/scenarios/counterexample.ron");
        let result = Sandbox::new().chordsim(&["run", &path, "--json"]).exits(0).json();
        assert_eq!(result["points"][0]["metrics"][format!("violations.{invariant}")], 1);
    }
}

#[test]
fn every_result_reruns_with_all_its_metrics_and_agrees_statistically() {
    let format_1 = RESULTS.map(|name| (FORMAT_1, name)).into_iter();
    for (folder, name) in format_1.chain([(FORMAT_2, "fitted"), (FORMAT_2, "variants")]) {
        let (sandbox, path) = (Sandbox::new(), format!("{folder}/results/{name}/result.json"));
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
        let compared =
            sandbox.chordsim(&["compare", &path, &format!("results/{name}"), "--json"]).json();
        for change in compared["changes"].as_array().unwrap() {
            // The first release left the layers' upkeep out of this one.
            let is_redefined =
                name == "rings" && change["metric"] == "maintenance.messages_per_node_s";
            let agrees = change["old"].is_null()
                || change["change"] == 0.0
                || change["verdict"] == "within_noise";
            assert!(agrees || is_redefined, "{change}");
        }
    }
}

#[test]
fn a_result_that_relied_on_the_old_defaults_runs_again_as_it_was() {
    let rates = |result: &Value| {
        let of = |it: &Value| {
            (
                it["params"].clone(),
                it["metrics"]["failure_rate"].clone(),
                it["metrics"]["hops.mean"].clone(),
            )
        };
        Vec::from_iter(result["points"].as_array().unwrap().iter().map(of))
    };
    let stored = |name: &str| format!("{FORMAT_1}/second-release/results/{name}/result.json");
    let read = |name: &str| {
        serde_json::from_str::<Value>(&fs::read_to_string(stored(name)).unwrap()).unwrap()
    };
    for name in ["usual", "sections", "variants", "padded"] {
        let sandbox = Sandbox::new();
        let new = sandbox.chordsim(&["run", &stored(name), "--json"]).exits(0).json();
        assert_eq!((rates(&new), &new["format"]), (rates(&read(name)), &2.into()), "{name}");
        let again = sandbox.run(&format!("run results/{name}/result.json --json --out again"));
        assert_eq!(again.json(), new, "{name}");
    }
    let checked = format!("{FORMAT_1}/second-release/scenarios/checked.ron");
    assert_eq!(
        rates(&Sandbox::new().chordsim(&["run", &checked, "--json"]).json()),
        rates(&read("usual"))
    );
}

#[test]
fn a_counterexample_that_states_no_format_has_nothing_fitted() {
    for path in ["scenarios/race.ron", "results/lone/search/AtLeastOneRing.ron"] {
        let path = format!("{FORMAT_1}/second-release/{path}");
        let replayed = Sandbox::new().chordsim(&["run", &path, "--strict"]).exits(0);
        assert!(!replayed.stdout.contains("Fitted"), "{}", replayed.stdout);
    }
}

#[test]
fn stored_results_searches_and_tunings_are_drawn_and_listed() {
    let (sandbox, stored) = (Sandbox::new(), format!("{FORMAT_1}/second-release/results"));
    for file in ["lone/search/search.json", "tuned/tune/tune.json"] {
        sandbox.write(&format!("out/{file}"), fs::read(format!("{stored}/{file}")).unwrap());
    }
    sandbox.chordsim(&["plot", &format!("{stored}/broken"), "--out", "out"]).exits(0);
    assert!(sandbox.read("out/zave/connected-appendages/report.html").contains("[9 (dead)]"));
    let index = sandbox.read("out/index.html");
    assert!(
        index.contains("ConnectedAppendages broke") && index.contains("2 of 2 candidates"),
        "{index}"
    );
}

#[test]
fn a_stored_histogram_and_timeline_are_drawn() {
    let (sandbox, stored) = (Sandbox::new(), format!("{FORMAT_2}/results/fitted"));
    let plots = r#"plots=[(histogram: "hops"), (metrics: ["hops.mean"], against: "time")]"#;
    sandbox.chordsim(&["plot", &stored, "--set", plots, "--out", "out"]).exits(0);
    for file in ["hops.histogram.csv", "hops.mean.timeline.csv"] {
        assert!(sandbox.read(&format!("out/fitted/{file}")).lines().count() > 3, "{file}");
    }
}
