//! Proving fingers, one attempt at a time.
//!
//! Node 10 has four ranges: slots 0 to 4 are 40's, and 5, 6 and 7 are 70's, 100's and 160's.

use super::*;

/// The share of the ring that one node is.
const ONE_TABLE: f64 = 0.125;

/// Cues for `count` attempts by node 10, a minute apart from the first minute on.
fn attempts(count: u32) -> String {
    (1..=count).map(|minute| format!("{minute}min FixFingers(10);")).collect()
}

#[test]
fn one_lookup_proves_a_whole_range() {
    play(&[RANGES], &attempts(3)).has("finger_lookups.proved", 0);
    play(&[RANGES], &attempts(4)).has("finger_lookups.proved", ONE_TABLE).holds();
    play(&[RANGES, "rings.ranges.without=[Batching]"], &attempts(9))
        .has("finger_lookups.per_node", 8);
}

#[test]
fn a_true_hint_is_no_proof() {
    play(&[RANGES, "faults.missing_fingers=0"], &attempts(5)).has("finger_lookups.per_node", 4);
}

#[test]
fn an_attempt_is_charged_its_handshake_and_its_connect_lookup() {
    // Slot 0 is answered locally, and 5 takes a lookup of 2 messages. Slot 6 takes one too, an offer
    // and an answer of 2 each, and a connect lookup of 4.
    play(&[RANGES], &attempts(3))
        .has("maintenance.messages.fingers", 12)
        .has("messages.total", 12)
        .has("finger_lookups.messages", 4);
}

#[test]
fn stabilization_proves_the_first_range_if_the_head_names_the_node() {
    let cues = format!("1s Stabilize(10); {}", attempts(4));
    play(&[RANGES], &cues).has("finger_lookups.per_node", 3);
    play(&[RANGES, "ring.overrides={40: (predecessor: 220)}"], &cues)
        .has("finger_lookups.per_node", 4);
}

#[test]
fn a_range_that_fails_costs_one_attempt_a_rotation() {
    let settings = [RANGES, "ring.successors=4", "rings.links.unlinked=[(10, 70)]"];
    let settings = [&settings[..], &["rings.links.handshake_failure=1"]].concat();
    // The second range fails. The rotation goes on to the last two, and revalidates the first.
    for (count, failed) in [(1, 0), (2, 1), (5, 1), (6, 2)] {
        play(&settings, &attempts(count)).has("finger_lookups.failed", failed);
    }
}

#[test]
fn a_second_attempt_waits_for_the_first() {
    let cues = "1s FixFingers(10); 2s FixFingers(10); 2s FixFingers(10)";
    play(&[RANGES], cues).has("finger_lookups.total", 2).holds();
    play(&[RANGES, "rings.ranges.without=[OneOperation]"], cues)
        .has("finger_lookups.total", 3)
        .has("violations.OneFingerOperation", 1);
}

#[test]
fn a_report_after_the_timeout_is_taken_only_without_tokens() {
    let slow = r#"network.latency=Constant("6s")"#;
    play(&[RANGES, slow], &attempts(2))
        .has("finger_lookups.failed", 1)
        .has("finger_lookups.stale_reports", 1)
        .holds();
    play(&[RANGES, slow, "rings.ranges.without=[RequestTokens]"], &attempts(2))
        .breaks(&["NoStaleReport"]);
}

#[test]
fn a_departure_invalidates_only_the_slots_of_that_finger_and_is_no_failure() {
    let settings = [RANGES, "faults.missing_fingers=0", r#"network.latency=Constant("1s")"#];
    // The lookup for slot 7 is out when the link closes.
    let leaving = |id: u32| format!("{} 241s Leave(id: {id})", attempts(4));
    play(&settings, &leaving(190)).has_in("finger_lookups.proved", 0.1..);
    play(&settings, &leaving(70))
        .has("finger_lookups.superseded", 0)
        .has("finger_lookups.stale_reports", 0)
        .has("finger_lookups.proved", 0);
    play(&settings, &leaving(160))
        .has("finger_lookups.superseded", 1)
        .has("finger_lookups.stale_reports", 1)
        .has("finger_lookups.failed", 0)
        .holds();
    play(&[&settings[..], &["rings.ranges.without=[RequestTokens]"]].concat(), &leaving(160))
        .breaks(&["NoStaleReport"]);
}

#[test]
fn a_proof_outlasts_its_lookup_for_as_long_as_its_lease() {
    let lasting = |handshake: &str| {
        let handshake = format!("rings.links.handshake=Constant(\"{handshake}\")");
        play(&[RANGES, "rings.links.generation=1h", &handshake], &attempts(3))
    };
    lasting("205s").has("links.made", 1).has("finger_lookups.failed", 0);
    lasting("215s").has("links.made", 1).has("finger_lookups.failed", 1).holds();
}

#[test]
fn an_isolated_node_is_dormant_until_it_links_to_a_successor() {
    let isolated = "rings.links.unlinked=[(10, 40), (10, 70)]";
    play(&[RANGES, isolated], &attempts(2)).has("finger_lookups.total", 0);
    let timed = [RANGES, isolated, "maintenance.timers=true", "duration=10min"];
    play(&timed, "").has("finger_lookups.proved", 1.0 - ONE_TABLE);
    play(&timed, "5min Connect(40, 10)").has("finger_lookups.proved", 1);
}

#[test]
fn the_fingers_become_true_again_after_churn_with_or_without_links() {
    for rings in ["rings=()", "rings=(links: ())"] {
        let settings = [
            "ring=(nodes: 48, successors: 6)",
            "maintenance=(fingers: Ranges)",
            rings,
            "warmup=30min",
            "duration=1min",
        ];
        play(&settings, "1min Crash(count: 4); 2min Join(count: 8); 3min Leave(count: 4)")
            .has("health.stale_fingers", 0)
            .has("health.dead_fingers", 0)
            .has("finger_lookups.proved", 1)
            .has("assumptions_broken", 0)
            .holds();
    }
}
