//! The scenarios that are built into the binary.

use std::fs;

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

#[test]
#[cfg_attr(not(thorough), ignore = "a long sweep")]
fn every_bundled_scenario_asks_a_question_and_expects_an_answer() {
    let groups = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios")).unwrap();
    let files = groups.flat_map(|group| fs::read_dir(group.unwrap().path())).flatten();
    let paths = files.map(|file| file.unwrap().path());
    for path in paths.filter(|path| path.extension().is_some_and(|ending| ending == "ron")) {
        let text = fs::read_to_string(&path).unwrap();
        assert!(text.contains("about: ") && text.contains("expect: ["), "{path:?}");
        Sandbox::new().chordsim(&["check", path.to_str().unwrap()]).exits(0);
    }
}

#[test]
fn the_examples_hold() {
    Sandbox::new().chordsim(&["run", "examples"]).exits(0);
}

#[test]
fn the_bounds_scenario_fails_when_fingers_go_missing() {
    let args = ["run", "theorems/hop-bound", "--set=ring.bits=8"];
    Sandbox::new().chordsim(&args).exits(0);
    Sandbox::new().chordsim(&[&args[..], &["--set=faults.missing_fingers=0.5"]].concat()).exits(1);
}
