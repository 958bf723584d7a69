//! Cut pairs, and machines behind a NAT.

use super::assert_refused;
use crate::living::{assert_metrics, findings, value};
use crate::support::measure;

#[test]
fn a_pair_is_cut_both_ways_and_for_good() {
    // On a ring of two, each of these is one hop to the other node.
    let list = "[(from: 0, key: 3), (from: 2, key: 1), (from: 0, key: 3, at: \"1h\")]";
    let correct = |seed| {
        let rest = "ring: (bits: 2, members: [0, 2]), network: (cut_pairs: 0.5)";
        value(
            &measure(&format!("(seed: {seed}, {rest}, lookups: (list: {list}))")),
            "lookups.correct",
        )
    };
    let outcomes = Vec::from_iter((0..20).map(correct));
    assert!(outcomes.contains(&0.0) && outcomes.contains(&3.0));
    assert!(outcomes.iter().all(|&it| it == 0.0 || it == 3.0), "{outcomes:?}");
}

#[test]
fn a_nat_lets_in_only_what_answers_a_recent_message() {
    for (second, correct) in [("1min", 1.0), ("3min", 0.0)] {
        // The first lookup is stopped, but opens its origin's NAT to the second.
        let point = measure(&format!(
            r#"(ring: (bits: 2, members: [0, 2]), network: (undialable: 1),
                lookups: (list: [(from: 0, key: 3), (from: 2, key: 1, at: "{second}")]))"#
        ));
        assert_metrics(&point, &[("lookups.correct", correct)]);
    }
}

#[test]
fn either_is_a_broken_assumption() {
    for field in ["cut_pairs", "undialable"] {
        let text = format!(
            "(ring: (nodes: 20, successors: 3), maintenance: (), network: ({field}: 0.2), lookups: (count: 9))"
        );
        let found = findings(&text, 0);
        assert!(
            found[0]["invariant"].is_null() && found[0]["what"].as_str().unwrap().contains(field)
        );
    }
}

#[test]
fn a_search_and_links_have_faults_of_their_own() {
    let ring = "ring: (bits: 6, members: [0, 20, 40]), maintenance: ()";
    assert_refused(
        &format!("({ring}, search: (joiners: [7]), network: (cut_pairs: 0.1))"),
        "cannot go with `search`",
    );
    assert_refused(
        &format!("({ring}, rings: (links: ()), network: (undialable: 0.1))"),
        "over links",
    );
}
