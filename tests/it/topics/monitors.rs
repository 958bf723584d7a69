//! Each monitor is silent while the rules are kept, and trips when one is taken out.

use super::*;
use crate::support::Sandbox;

/// The first replica sleeps through a removal.
const STALE_REPLICA: &str =
    "1s Write(200, value: 1); 5s Partition(id: 10); 6s Remove(200, value: 1); 20s Heal";

/// Asserts that `cues` break nothing, and then that with `fault` they break just `invariants`.
#[track_caller]
fn trips(fault: &str, cues: &str, invariants: &[&str]) -> Point {
    assert_eq!(broken(&play("", cues)), [""; 0]);
    let point = play(fault, cues);
    assert_eq!(broken(&point), invariants);
    point
}

#[test]
fn a_stale_replica_makes_a_stale_read_and_no_resurrection() {
    let point = play("", &format!("{STALE_REPLICA}; 30s Read(240); 31s Read(200)"));
    assert_eq!([of(&point, "stale_reads.removed"), of(&point, "resurrected")], [1.0, 0.0]);
}

#[test]
fn collecting_a_tombstone_early_is_caught_and_so_is_the_value_that_returns() {
    let (fault, cues) = (r#"collect_after: "1min""#, format!("{STALE_REPLICA}; 2min Read(200)"));
    let point = trips(fault, &cues, &["NoResurrection", "SafeCollection"]);
    assert_eq!(of(&point, "resurrected"), 1.0);
}

#[test]
fn collecting_an_overwrite_early_is_caught_too() {
    let cues = STALE_REPLICA.replace("Remove(200, value: 1)", "Overwrite(200, values: [2])");
    let cues = format!("{cues}; 2min Repair(10)");
    trips(r#"collect_after: "1min""#, &cues, &["NoResurrection", "SafeCollection"]);
}

#[test]
fn the_tolerance_is_exactly_what_collection_needs() {
    let cues = STALE_REPLICA
        .replace("Write(200, value: 1)", r#"Extend(200, values: [1], lifetime: "100min")"#);
    // By the slow clock of 10, the element has a millisecond to live.
    let breaches = |ahead: &str| {
        let fast = format!(r#"1min SetClock(100, ahead: "{ahead}"); 6000999ms Repair(100)"#);
        broken(&play("", &format!("{cues}; {fast}")))
    };
    assert_eq!(breaches("3s"), [""; 0]);
    assert_eq!(breaches("3001ms"), ["SafeCollection"]);
}

#[test]
fn a_cache_that_does_not_merge_brings_a_value_back() {
    let cues = format!("{STALE_REPLICA}; 30s Read(200)");
    trips("without: [MergingCache]", &cues, &["NoResurrection", "SafeCollection"]);
}

#[test]
fn a_writer_that_skips_its_cache_misses_its_write_and_its_removal() {
    for cues in [
        "1s Write(200, value: 1)",
        "1s Write(50, value: 1); 2s Read(200); 3s Remove(200, value: 1)",
    ] {
        let point = trips("without: [WriteThrough]", cues, &["OwnWritesInOrder"]);
        assert_eq!(of(&point, "own_writes_missed"), of(&point, "writes") + of(&point, "removals"));
    }
}

#[test]
fn a_bare_clock_puts_writes_out_of_order() {
    let in_one_millisecond = "1s Write(200, value: 2); 1000500us Write(200, value: 1)";
    let across_a_step = |step| {
        format!(
            r#"0s SetClock(200, ahead: "{step}"); 1s Write(200, value: 1);
            1s SetClock(200, ahead: "0s"); 1s Write(200, value: 2)"#
        )
    };
    for cues in [in_one_millisecond, &across_a_step("3s")] {
        let point = trips("without: [OrderedStamps]", cues, &["OwnWritesInOrder"]);
        assert_eq!(of(&point, "own_writes_missed"), 1.0);
    }
    assert_eq!(broken(&play("", &across_a_step("3001ms"))), ["OwnWritesInOrder"]);
}

#[test]
fn a_write_that_expired_or_was_capped_or_removed_is_not_missed() {
    let cues = "1s Write(200, value: 1); 2s Write(200, value: 2); 3s Write(200, value: 3);
        4s Remove(50, value: 2); 5s Read(200); 6s Overwrite(50, values: []); 7s Read(200);
        8s Write(200, value: 4); 11min Read(200)";
    let point = play("max_elements: 2", cues);
    assert_eq!([of(&point, "own_writes_missed"), of(&point, "capped")], [0.0, 3.0]);
}

#[test]
fn what_a_node_does_at_once_on_waking_is_judged_in_turn() {
    let cues = r#"1s Write(200, value: 1); 2s Suspend(id: 200, lasting: "400ms");
        2s Remove(200, value: 1); 2s Write(200, value: 1)"#;
    let point = play("", cues);
    assert_eq!((broken(&point), of(&point, "writes")), (vec![], 2.0));
}

#[test]
fn every_cap_holds_and_is_watched() {
    let cues = format!(
        r#"1s Extend(200, values: [1, 2, 3, 4], lifetime: "1h"); 2s Remove(200, value: 3);
        3s Remove(10, value: 4); {NEW_OWNER}; 20s Repair(10)"#
    );
    for (cap, binds) in [
        ("max_elements: 3", "capped"),
        ("max_tombstones: 1", "refused.topic_full"),
        ("byte_budget: 511", "evicted"),
        ("tombstone_shares: (own: 0)", "refused.share_full"),
        ("tombstone_shares: (floor: 0, pool: 1)", "refused.share_full"),
        ("tombstone_shares: (custody: 1)", "refused.share_full"),
    ] {
        let capped = play(cap, &cues);
        assert!(broken(&capped).is_empty() && of(&capped, binds) > 0.0, "{cap}");
        assert_eq!(
            broken(&play(&format!("{cap}, without: [Caps]"), &cues)),
            ["TopicCaps"],
            "{cap}"
        );
    }
}

/// With the timers on, for eight minutes.
fn left_to_repair(topics: &str, cues: &str) -> Point {
    let scenario = scripted(topics, &format!("1s Write(200, value: 1); {cues}"));
    measure(&scenario.replace("(timers: false)", r#"(), duration: "8min""#))
}

#[test]
fn replicas_that_nobody_republishes_diverge() {
    let figures = |topics| {
        let point = left_to_repair(topics, "5s Crash(id: 100)");
        (broken(&point), ["diverged", "elements_compared", "unsettled"].map(|it| of(&point, it)))
    };
    assert_eq!(figures(""), (vec![], [0.0, 2.0, 0.0]));
    assert_eq!(figures("without: [Republish]"), (vec!["ReplicasAgree".into()], [1.0, 2.0, 0.0]));
}

#[test]
fn replicas_are_not_compared_before_they_have_had_time_or_while_a_cap_binds() {
    for (topics, cues) in [
        ("", "479s Crash(id: 100)"),
        ("", "5s Partition(id: 100); 9s Write(200, value: 2)"),
        (
            "max_tombstones: 1",
            "2s Write(200, value: 2); 3s Partition(id: 10); 3s Remove(10, value: 1);
            3s Remove(200, value: 2); 4s Heal",
        ),
    ] {
        let point = left_to_repair(topics, cues);
        assert_eq!([of(&point, "diverged"), of(&point, "unsettled")], [0.0, 1.0], "{cues}");
    }
}

#[test]
fn a_breach_is_spelt_out_and_fails_the_run() {
    let sandbox = Sandbox::new();
    let cues = format!("{STALE_REPLICA}; 2min Repair(100)");
    sandbox.write("early.ron", scripted(r#"collect_after: "1min""#, &cues));
    sandbox.run("run early.ron").exits(1).prints(
        "SafeCollection broke at 120 s: topic 20 in the store of 100 forgot a removal of value 1, \
         which the store of 10 still serves",
    );
}
