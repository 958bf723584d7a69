//! The source's rules, each played out on a small ring.

use super::*;

/// How many elements a node that has not met the topic before reads, after `cues`.
#[track_caller]
fn read_at(at: &str, cues: &str) -> f64 {
    let point = play("", &format!("{cues}; {at} Read(240)"));
    assert_eq!(broken(&point), [""; 0]);
    of(&point, "read_elements.min")
}

#[test]
fn a_key_is_stored_by_the_node_before_it() {
    let lost = |topic, victim| {
        let write = format!("1s Topics(Write(id: 200, topic: {topic}, value: 1))");
        of(&play("replicas: 1", &format!("{write}; 5s Crash(id: {victim})")), "lost_writes")
    };
    assert_eq!([lost(20, 10), lost(50, 10), lost(200, 150), lost(5, 240)], [1.0; 4]);
    assert_eq!([lost(20, 50), lost(50, 50), lost(200, 200), lost(5, 10)], [0.0; 4]);
}

#[test]
fn a_write_is_lost_only_with_all_its_replicas() {
    let lost = |ids| {
        of(&play("", &format!("1s Write(200, value: 1); 5s Crash(ids: {ids})")), "lost_writes")
    };
    assert_eq!([lost("[10, 100]"), lost("[100, 150]"), lost("[10, 150]")], [0.0; 3]);
    assert_eq!(lost("[10, 100, 150]"), 1.0);
}

#[test]
fn writes_extends_removals_and_overwrites_reach_another_reader() {
    let written = r#"1s Write(200, value: 1); 2s Extend(50, values: [2, 3, 4], lifetime: "1h")"#;
    assert_eq!(read_at("9s", written), 4.0);
    assert_eq!(read_at("9s", &format!("{written}; 3s Remove(200, value: 3)")), 3.0);
    assert_eq!(read_at("9s", &format!("{written}; 3s Overwrite(200, values: [1, 9])")), 2.0);
}

#[test]
fn an_element_expires_with_its_topic_or_at_its_horizon() {
    let write = "1s Write(200, value: 1)";
    assert_eq!([read_at("600s", write), read_at("601s", write)], [1.0, 0.0]);
    let kept = format!(r#"{write}; 5min Extend(50, values: [2], lifetime: "100min")"#);
    assert_eq!(["6000s", "6001s", "6300s"].map(|at| read_at(at, &kept)), [2.0, 1.0, 0.0]);
}

#[test]
fn a_replica_that_has_expired_or_gone_sends_the_reader_to_the_next() {
    let write = "1s Write(200, value: 1)";
    assert_eq!(read_at("9s", &format!("{write}; 5s Crash(id: 10)")), 1.0);
    // The first replica misses the write that keeps the others alive, and is repaired by the read.
    let missed = "5min Partition(id: 10); 5min Write(200, value: 2); 6min Heal";
    let point = play("", &format!("{write}; {missed}; 11min Read(240); 12min Read(50)"));
    assert_eq!([of(&point, "read_elements.min"), of(&point, "read_repairs")], [2.0, 1.0]);
}

#[test]
fn a_new_owner_has_nothing_until_the_old_one_hands_off() {
    let joined = format!("1s Write(200, value: 1); {NEW_OWNER}");
    let early = play("replicas: 1", &format!("{joined}; 20s Read(240); 21s Read(200)"));
    // The writer's own read is not stale, and proves nothing.
    assert_eq!([of(&early, "reads"), of(&early, "stale_reads.missing")], [2.0, 1.0]);

    let cues = format!("{joined}; 15s Repair(10); 20s Read(240); 30s Crash(id: 15)");
    let figures = |topics| {
        let point = play(topics, &cues);
        ["hand_offs", "stale_reads", "lost_writes"].map(|name| of(&point, name))
    };
    assert_eq!(figures("replicas: 1"), [1.0, 0.0, 1.0]);
    assert_eq!(figures("replicas: 1, without: [HandOff]"), [0.0, 1.0, 0.0]);
}

#[test]
fn read_repair_fills_a_missed_replica() {
    let cues = format!("1s Write(200, value: 1); {NEW_OWNER}; 20s Read(240)");
    let cues = format!("{cues}; 30s Crash(ids: [10, 100, 150])");
    assert_eq!(of(&play("", &cues), "lost_writes"), 0.0);
    assert_eq!(of(&play("without: [ReadRepair]", &cues), "lost_writes"), 1.0);
}

#[test]
fn the_tombstones_of_an_expired_topic_still_spread() {
    let removed = format!("1s Write(200, value: 1); 2s Remove(200, value: 1); {NEW_OWNER}");
    // The new owner shows that it held the tombstone by collecting it.
    let collected = |topics, spreading| {
        let point = play(topics, &format!("{removed}; {spreading}; 6010s Repair(15)"));
        of(&point, "collected")
    };
    assert_eq!(collected("", "11min Read(240)"), 0.0);
    assert_eq!(collected("", "11min Read(200)"), 1.0);
    assert_eq!(collected("", "11min Repair(100)"), 1.0);
    assert_eq!(collected("replicas: 1", "11min Repair(10)"), 1.0);
}

#[test]
fn a_tombstone_is_collected_the_horizon_and_the_tolerance_after_its_dot() {
    let removed = "1s Write(200, value: 1); 5min Remove(50, value: 1)";
    let repaired = |at| play("replicas: 1", &format!("{removed}; {at} Repair(10)"));
    let collected = |at| of(&repaired(at), "collected");
    assert_eq!([collected("6003999ms"), collected("6004s")], [0.0, 1.0]);
}

#[test]
fn a_rewrite_from_a_slow_clock_stays_removed_unless_its_writer_has_read_the_removal() {
    let removed =
        r#"0s SetClock(50, ahead: "3s"); 1s Write(50, value: 1); 2s Remove(50, value: 1)"#;
    assert_eq!(read_at("9s", &format!("{removed}; 3500ms Write(200, value: 1)")), 0.0);
    let informed =
        format!("{removed}; 2500ms Read(200); 3500ms Write(200, value: 1); 9s Read(240)");
    assert_eq!(of(&play("", &informed), "read_elements.max"), 1.0);
}

#[test]
fn a_removal_that_arrives_after_its_clients_rewrite_removes_that_too() {
    let figures = |first, second| {
        let deliver = |kind| format!("5s Deliver(message: Topics({kind}), from: 240, to: 10)");
        let lookup = "4s Deliver(message: Ask, from: 240, to: 10);
            4s Deliver(message: Decided, from: 10, to: 240)";
        let (first, second) = (deliver(first), deliver(second));
        let cues = format!(
            "1s Write(240, value: 1); 2s HoldMessages; 3s Remove(240, value: 1);
            3s Write(240, value: 1); {lookup}; {lookup}; {first}; {second}; 6s ReleaseMessages;
            9s Read(50)"
        );
        let point = play("replicas: 1", &cues);
        [of(&point, "read_elements.max"), of(&point, "lost_writes")]
    };
    assert_eq!(figures("Remove", "Write"), [1.0, 0.0]);
    assert_eq!(figures("Write", "Remove"), [0.0, 1.0]);
}

#[test]
fn a_hand_off_draws_on_the_custody_share_and_is_kept_if_that_is_full() {
    let cues =
        format!("1s Write(10, value: 1); 2s Remove(10, value: 1); {NEW_OWNER}; 20s Repair(10)");
    let figures = |shares| {
        let point = play(&format!("replicas: 1, tombstone_shares: ({shares})"), &cues);
        [of(&point, "hand_offs"), of(&point, "refused.share_full")]
    };
    assert_eq!(figures("floor: 0, pool: 0, own: 1, custody: 1"), [1.0, 0.0]);
    assert_eq!(figures("custody: 0"), [0.0, 1.0]);
}

#[test]
fn over_links_a_tombstone_is_charged_to_the_peer_that_passed_it_on() {
    let cues = r#"1s Extend(200, values: [1, 2], lifetime: "1h");
        5s Remove(200, value: 1); 9s Remove(240, value: 2)"#;
    let direct = scripted("replicas: 1, tombstone_shares: (floor: 1, pool: 0)", cues);
    let through_240 = direct.replace("rings: (", "rings: (links: (unlinked: [(200, 10)]), ");
    assert_eq!([direct, through_240].map(|it| of(&measure(&it), "refused.share_full")), [0.0, 1.0]);
}

#[test]
fn a_removal_past_the_tombstone_cap_is_refused_and_the_value_stays() {
    let cues = r#"1s Extend(200, values: [1, 2], lifetime: "1h");
        2s Remove(200, value: 1); 3s Remove(200, value: 2); 9s Read(240)"#;
    let point = play("max_tombstones: 1", cues);
    assert_eq!([of(&point, "refused.topic_full"), of(&point, "stale_reads.removed")], [3.0, 1.0]);
    assert_eq!(broken(&point), [""; 0]);
}
