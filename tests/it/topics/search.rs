//! The schedule search finds each rule's absence, and no fault with the rules.

use crate::support::Sandbox;

/// The invariants that a search breaks, each with a counterexample that has been seen to replay.
#[track_caller]
fn found(schedules: u32, settings: &[&str]) -> Vec<String> {
    let (sandbox, schedules) = (Sandbox::new(), schedules.to_string());
    let mut args = vec!["search", "rings/search-topics", "--json", "--schedules", &schedules];
    args.extend(settings.iter().flat_map(|setting| ["--set", setting]));
    let finished = sandbox.chordsim(&args);
    let violations = finished.json()["violations"].as_array().unwrap().clone();
    finished.exits(i32::from(!violations.is_empty()));
    let replayed = |violation: &serde_json::Value| {
        sandbox.chordsim(&["run", violation["scenario"].as_str().unwrap()]).exits(0);
        violation["invariant"].as_str().unwrap().to_owned()
    };
    violations.iter().map(replayed).collect()
}

#[test]
fn with_every_rule_kept_nothing_breaks() {
    assert_eq!(found(200, &[]), [""; 0]);
}

#[test]
fn each_invariant_is_broken_once_its_rule_is_gone() {
    for (settings, invariant) in [
        (&["rings.topics.without=[OrderedStamps]"][..], "OwnWritesInOrder"),
        (
            &[
                "rings.topics.without=[Republish]",
                "rings.topics.horizon=1h",
                "rings.topics.lifetime=1h",
                "search.steps=15",
            ],
            "ReplicasAgree",
        ),
        (&["rings.topics.without=[MergingCache]"], "NoResurrection"),
        (&["rings.topics.collect_after=30s", "search.steps=30"], "SafeCollection"),
        (
            &["rings.topics.without=[Caps]", "rings.topics.max_elements=1", "search.steps=9"],
            "TopicCaps",
        ),
    ] {
        let found = found(60, settings);
        assert!(found.iter().any(|name| name == invariant), "{settings:?}: {found:?}");
    }
}
