//! The scenarios that are built into the binary.

use crate::support::Sandbox;

#[test]
fn a_bundled_scenario_runs_in_an_empty_folder() {
    let args = ["run", "paper/mass-failure", "--set", "repeats=1", "--set", "expect=[]", "--json"];
    let result = Sandbox::new().chordsim(&args).exits(0).json();
    assert_eq!(result["name"], "paper/mass-failure");
}

#[test]
fn a_file_wins_over_a_bundled_name() {
    let sandbox = Sandbox::new();
    sandbox.write("paper/mine.ron", "(lookups: (count: 1))");
    assert_eq!(sandbox.chordsim(&["run", "paper", "--json"]).exits(0).json()["name"], "paper/mine");
}
