//! Settings that cannot be run, and odd ones that can.

use super::*;

#[track_caller]
fn refuses(settings: &[&str], cues: &str, cause: &str) {
    let error = try_to_play(settings, cues).map(drop).expect_err(cause);
    assert!(error.to_string().contains(cause), "no `{cause}` in:\n{error}");
}

#[test]
fn bad_settings_name_their_cause() {
    for (setting, cause) in [
        ("rings.links.linked=1.5", "1.5"),
        ("rings.links.leaves=1", "left as a guard"),
        ("rings.links.unlinked=[(10, 11)]", "11"),
        ("rings.links.generation=0s", "above zero"),
        ("rings.links.liveness=0s", "above zero"),
        ("rings.links.hop_budget=0", "from 1 to 1000000"),
        ("rings.links.hop_budget=5e9", "from 1 to 1000000"),
        (r#"rings.links.handshake=Uniform(min: "2s", max: "1s")"#, "min"),
        ("rings.links.without=[BackOff]", "BackOff"),
        ("rings.ranges.pace=0s", "above zero"),
        ("rings.ranges.lookup_timeout=0s", "above zero"),
        ("rings.ranges.lease=0s", "above zero"),
        ("rings.ranges.first_retry=0s", "above zero"),
        ("rings.ranges.first_retry=2min", "above the `longest_retry`"),
        ("rings.delivery=()", "needs a `duration`"),
        ("rings=(delivery: ())", "add a `rings.links` section"),
        ("routing.timeout=2s", "`rings.links.liveness`"),
        ("routing.proximity=true", "proximity"),
        ("maintenance.protocol=Chord2003", "Zave2017"),
    ] {
        refuses(&[RANGES, setting], "1s Stabilize(10)", cause);
    }
}

#[test]
fn endless_work_is_refused() {
    refuses(&["duration=1000d", "rings.delivery=(per_second: 1e6)"], "", "over the limit");
    refuses(&["duration=1000d", RANGES, "rings.ranges.pace=1us"], "", "over the limit");
}

#[test]
fn bad_cues_name_their_cause() {
    refuses(&[], "1s Send(10, 10)", "the same node");
    refuses(&[], "1s Send(11, 10)", "11 is not in the starting ring");
    refuses(&[], "1s Connect(10, 256)", "256");
    refuses(&["rings=()"], "1s Send(10, 40)", "needs a `rings.links` section");
}

#[test]
fn a_search_takes_neither_a_workload_nor_leaves() {
    let search = ["faults=()", "search=()"];
    refuses(&[&search[..], &["rings.delivery=()"]].concat(), "", "chooses each message itself");
    refuses(&[&search[..], &["rings.links.leaves=0.5"]].concat(), "", "cannot become ideal");
}

#[test]
fn extreme_settings_run_to_their_end() {
    let busy = ["maintenance=(fingers: Ranges)", "rings.delivery=(gone: 0.5)", "duration=5min"];
    for settings in [
        &["rings.links.linked=0"][..],
        &["rings.links.leaves=0.99"],
        &["ring=(bits: 2, nodes: 2)"],
        &["ring=(nodes: 8, virtual_nodes: 3, successors: 2)"],
        &["faults=(unreachable_ids: [40])", "network.loss=0.3"],
        &["rings.links.liveness=1us", "rings.ranges.lookup_timeout=1us"],
        &[
            r#"network.latency=Constant("0s")"#,
            r#"rings.links=(gathering: "0s", handshake: Constant("0s"), handshake_failure: 1)"#,
        ],
    ] {
        play(&[&busy, settings].concat(), "1min Join(count: 1); 2min Crash(count: 2)")
            .has_in("delivery.gone.total", 1.0..)
            .holds();
    }
}
