//! The schedule search finds each rule's absence, and no fault with the rules.

use crate::support::search_for_breaches;

const SCENARIO: &str = "rings/search-routing";

#[test]
fn with_every_rule_kept_nothing_breaks() {
    assert_eq!(search_for_breaches(SCENARIO, 200, &[]), [""; 0]);
}

#[test]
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
