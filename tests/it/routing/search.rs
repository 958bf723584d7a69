//! The schedule search finds each rule's absence, and no fault with the rules.

use crate::support::search_for_breaches;

const SCENARIO: &str = "rings/search-routing";

#[test]
fn with_every_rule_kept_nothing_breaks() {
    assert_eq!(search_for_breaches(SCENARIO, 200, &[]), [""; 0]);
}

#[test]
#[cfg_attr(not(thorough), ignore = "a long sweep")]
fn each_property_is_broken_once_its_rule_is_gone() {
    for (setting, properties) in [
        ("links.without=[OneHandoff]", &["DistanceFalls", "OneCrossing", "BoundedRoute"][..]),
        ("links=(without: [LinkedOnly], unlinked: [(4, 25), (4, 37)])", &["ConvergedDelivers"]),
        ("links.without=[ReplyVia]", &["EventuallyIdeal"]),
        ("links.without=[Precedence]", &["OneLink"]),
        ("links.without=[RequestTokens]", &["NoStaleReport"]),
        ("ranges.without=[RequestTokens]", &["NoStaleReport"]),
        ("ranges.without=[OneOperation]", &["OneFingerOperation"]),
    ] {
        let found = search_for_breaches(SCENARIO, 100, &[&format!("rings.{setting}")]);
        let is_found = |property: &&str| found.iter().any(|name| name == property);
        assert!(properties.iter().all(is_found), "{setting}: {found:?}");
    }
}

#[test]
fn a_run_counts_the_schedules_that_do_not_heal() {
    let mut scenario = chordsim::Scenario::bundled(SCENARIO).unwrap();
    scenario.set("repeats", "100").unwrap();
    scenario.set("rings.links.without", "[ReplyVia]").unwrap();
    assert!(scenario.run().unwrap().points()[0].metric("search.unhealed") > Some(0.0));
}
