//! When attempts at fingers are made.

use super::*;

/// Every pair is linked but 10 and its finger 70, whose handshakes fail.
const ONE_BAD_RANGE: [&str; 3] =
    ["ring.successors=4", "rings.links.unlinked=[(10, 70)]", "rings.links.handshake_failure=1"];
/// Each of 200 nodes makes one attempt.
const FLEET: [&str; 2] = ["ring=(nodes: 200, successors: 4)", "rings.ranges.pace=1h"];

#[track_caller]
fn run(settings: &[&str], more: &[&str], cues: &str) -> Played {
    play(&[&[RANGES, "maintenance.timers=true"], settings, more].concat(), cues)
}

#[test]
fn the_retry_floor_doubles_from_2_to_60_seconds_with_as_much_jitter() {
    // The ranges above the bad one are proved after its first failure, which resets the floor.
    let floors = [2.0, 2.0, 4.0, 8.0, 16.0, 32.0, 60.0, 60.0, 60.0];
    let (mut seconds, mut is_jittered) = (0, false);
    for (failures, floor) in (1..).zip(floors) {
        let longer = std::iter::repeat_with(|| {
            seconds += 2;
            run(&ONE_BAD_RANGE, &[&format!("duration={seconds}s")], "")
        });
        let played =
            longer.take(100).find(|it| it.of("finger_lookups.failed") == f64::from(failures));
        let played = played.unwrap().has_in("finger_lookups.retry_s.max", floor..=2.0 * floor);
        is_jittered |= played.of("finger_lookups.retry_s.max") > 1.5 * floor;
    }
    assert!(is_jittered);
    run(&ONE_BAD_RANGE, &["duration=5min", "rings.ranges.without=[BackOff]"], "")
        .has_in("finger_lookups.failed", 100.0..);
}

#[test]
fn only_progress_resets_the_floor() {
    // A local proof of another range than the one attempted is no progress.
    run(&ONE_BAD_RANGE, &["duration=20min", r#"maintenance.stabilize=Constant("5s")"#], "")
        .has_in("finger_lookups.retry_s.max", 60.0..);
    // Revalidation does not wait for work that fails, and each range that it proves is progress.
    run(&ONE_BAD_RANGE, &["duration=20min", r#"maintenance.fix_fingers=Constant("5s")"#], "")
        .has_in("finger_lookups.retry_s.max", ..32.0);
}

#[test]
fn revalidation_reopens_one_range_a_period() {
    let settled = ["warmup=5min", "duration=5min"];
    run(&settled, &[], "").has("finger_lookups.total", 0);
    run(&settled, &[r#"maintenance.fix_fingers=Constant("30s")"#], "")
        .has("finger_lookups.total", 80);
}

#[test]
fn revalidation_waits_for_work_that_is_succeeding() {
    let eager = r#"maintenance.fix_fingers=Constant("100ms")"#;
    // Six nodes have four ranges, and two have three.
    run(&["ring.successors=4", eager], &["duration=30s"], "")
        .has("finger_lookups.per_node", 30.0 / 8.0);
}

#[test]
fn first_attempts_are_spread_over_the_phase_window() {
    run(&FLEET, &["duration=5s"], "").has_in("finger_lookups.total", 75.0..125.0);
    run(&FLEET, &["duration=10s"], "")
        .has("finger_lookups.total", 200)
        .has_in("finger_lookups.burst", ..12.0);
    run(&FLEET, &["duration=10s", "rings.ranges.without=[PhaseWindow]"], "")
        .has("finger_lookups.burst", 200);
}

#[test]
fn overdue_attempts_are_spread_over_1_to_11_seconds_on_resuming() {
    let asleep = r#"0s Suspend(fraction: 1.0, lasting: "30s")"#;
    run(&FLEET, &["duration=31s"], asleep).has("finger_lookups.total", 0);
    run(&FLEET, &["duration=41s"], asleep)
        .has("finger_lookups.total", 200)
        .has_in("finger_lookups.burst", ..12.0);
    run(&FLEET, &["duration=41s", "rings.ranges.without=[ResumeSpread]"], asleep)
        .has("finger_lookups.burst", 200);
    // Less than 10 s late, they go at once.
    run(&FLEET, &["duration=41s"], &asleep.replace("30s", "10s"))
        .has_in("finger_lookups.burst", 190.0..);
}

#[test]
fn missed_rounds_are_not_caught_up_on() {
    let after = ["warmup=15min", "duration=30s", r#"maintenance.fix_fingers=Constant("30s")"#];
    run(&after, &[], r#"5min Suspend(fraction: 1.0, lasting: "10min")"#)
        .has("finger_lookups.total", 8);
}

#[test]
fn an_attempt_yields_to_at_most_two_other_phases() {
    let slow = ["duration=5min", r#"network.latency=Constant("500ms")"#];
    run(&slow, &[], "").has("finger_lookups.yields.max", 0);
    run(&slow, &[r#"maintenance.stabilize=Constant("100ms")"#], "")
        .has("finger_lookups.yields.max", 2)
        .has("finger_lookups.proved", 1);
}
