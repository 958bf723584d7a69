//! The schedule search finds each rule's absence, and no fault with the rules.

use crate::support::search_for_breaches;

const SCENARIO: &str = "rings/search-topics";

#[test]
fn with_every_rule_kept_nothing_breaks() {
    assert_eq!(search_for_breaches(SCENARIO, 200, &[]), [""; 0]);
}

#[test]
#[cfg_attr(not(thorough), ignore = "a long sweep")]
fn each_invariant_is_broken_once_its_rule_is_gone() {
    // Each has the schedules for about a dozen hits, so that no seed is special.
    for (settings, schedules, invariant) in [
        (&["rings.topics.without=[OrderedStamps]"][..], 600, "OwnWritesInOrder"),
        (
            &[
                "rings.topics.without=[Republish]",
                "rings.topics.horizon=1h",
                "rings.topics.lifetime=1h",
                "search.steps=15",
            ],
            60,
            "ReplicasAgree",
        ),
        (&["rings.topics.without=[MergingCache]"], 600, "NoResurrection"),
        (&["rings.topics.collect_after=30s", "search.steps=30"], 60, "SafeCollection"),
        (
            &["rings.topics.without=[Caps]", "rings.topics.max_elements=1", "search.steps=9"],
            60,
            "TopicCaps",
        ),
    ] {
        let found = search_for_breaches(SCENARIO, schedules, settings);
        assert!(found.iter().any(|name| name == invariant), "{settings:?}: {found:?}");
    }
}
