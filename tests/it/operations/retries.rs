//! Retries, restarts, and timeouts in round trips.

use chordsim::{Outcome, Point};

use super::{RING, assert_refused};
use crate::living::{PROTOCOLS, assert_metrics, assert_near, script, value};
use crate::support::{Sandbox, measure};

const STYLES: [&str; 2] = ["Iterative", "Recursive"];

/// The lookup that goes 4 -> 21 -> 28 -> 1 on a healthy ring.
fn one_lookup(routing: &str, rest: &str) -> Point {
    let lookups = "lookups: (list: [(from: 4, key: 31)])";
    let usual = if routing.contains("on_timeout") { "" } else { "on_timeout: GiveUp, " };
    measure(&format!(
        "(ring: ({RING}, successors: 1), routing: ({usual}{routing}), {lookups}, {rest})"
    ))
}

#[test]
fn a_lookup_gives_up_only_after_every_try() {
    let point = one_lookup("retries: 2", "faults: (crashed_ids: [21])");
    let expected = [("elapsed_ms.max", 1_500.0), ("bytes.total", 72.0), ("timeouts.max", 1.0)];
    assert_metrics(&point, &expected);
}

#[test]
fn a_hop_with_another_way_takes_it_at_the_first_timeout() {
    let faults = "faults: (crashed_ids: [21], successors_repaired: true)";
    let point = one_lookup("retries: 5, on_timeout: Reroute", faults);
    assert_metrics(&point, &[("latency_ms.max", 800.0), ("lookups.correct", 1.0)]);
}

#[test]
fn a_hop_with_no_other_way_gets_its_retries() {
    for style in STYLES {
        let failures = |retries| {
            let routing = format!("style: {style}, on_timeout: Reroute, retries: {retries}");
            let text = format!(
                "(ring: (nodes: 64, successors: 1), network: (loss: 0.05), routing: ({routing}))"
            );
            value(&measure(&text), "failure_rate")
        };
        // With lists of one, the key's predecessor and its owner must both reply.
        assert!(failures(0) > 0.1 && failures(6) == 0.0, "{style}");
    }
}

#[test]
fn a_late_reply_counts_and_a_repeated_leg_goes_no_further() {
    for (style, messages) in [("Iterative", 8.0), ("Recursive", 12.0)] {
        let point = one_lookup(&format!(r#"style: {style}, retries: 3, timeout: "60ms""#), "");
        // Each request is sent twice before its reply comes, and each copy is answered.
        let expected = [("lookups.correct", 1.0), ("hops.max", 2.0), ("messages.total", messages)];
        assert_metrics(&point, &expected);
    }
}

#[test]
fn with_retries_loss_costs_no_protocol_a_pointer() {
    for (protocol, style) in PROTOCOLS.into_iter().flat_map(|it| STYLES.map(|style| (it, style))) {
        let run = |retries| {
            measure(&format!(
                r#"(ring: (nodes: 40, successors: 4), network: (loss: 0.03), duration: "30min",
                    routing: (style: {style}, on_timeout: Reroute, retries: {retries}),
                    maintenance: (protocol: {protocol}), lookups: (per_second: 2))"#
            ))
        };
        assert_metrics(&run(0), &[("assumptions_broken", 1.0)]);
        let untouched = [
            "assumptions_broken",
            "failure_rate",
            "health.wrong_successors",
            "health.stale_fingers",
        ];
        assert_metrics(&run(6), &untouched.map(|name| (name, 0.0)));
    }
}

#[test]
fn with_retries_the_dead_are_still_dropped() {
    for protocol in PROTOCOLS {
        let point = measure(&format!(
            r#"(ring: (nodes: 40, successors: 6), routing: (on_timeout: Reroute, retries: 2),
                maintenance: (protocol: {protocol}, fingers: Off), faults: (crashed: 0.1),
                warmup: "10min", duration: "1min")"#
        ));
        assert_metrics(&point, &[("health.ideal_at_end", 1.0), ("timeouts.max", 0.0)]);
    }
}

#[test]
fn an_origin_starts_again_until_it_has_an_answer() {
    let cut = script(&[("0s", "Partition(id: 28)"), ("5s", "Heal")]);
    for (style, latency) in [("Iterative", 6_200.0), ("Recursive", 6_150.0)] {
        let point = one_lookup(&format!(r#"style: {style}, restart_after: "2s""#), &cut);
        let expected = [("lookups.correct", 1.0), ("latency_ms.max", latency), ("hops.max", 2.0)];
        assert_metrics(&point, &expected);
    }
}

#[test]
fn the_first_attempt_can_still_answer_and_the_last_ends_the_lookup() {
    assert_metrics(&one_lookup(r#"restart_after: "70ms""#, ""), &[("latency_ms.max", 200.0)]);
    let point = one_lookup(r#"restart_after: "2s", deadline: "5s""#, "faults: (crashed_ids: [21])");
    assert_metrics(&point, &[("lookups.unknown.unreachable", 1.0), ("elapsed_ms.max", 4_500.0)]);
}

#[test]
fn a_timeout_in_round_trips_is_at_most_the_plain_one() {
    let rest = r#"network: (latency: PerLink(Constant("20ms"))), faults: (crashed_ids: [21])"#;
    for (trips, waited) in [(3, 120.0), (100, 500.0)] {
        let point = one_lookup(&format!("timeout_round_trips: {trips}"), rest);
        assert_near(value(&point, "elapsed_ms.max"), waited, 0.0);
    }
    let tight = "(network: (latency: Euclidean(sites: 3)), routing: (timeout_round_trips: 1))";
    assert_metrics(&measure(tight), &[("failure_rate", 0.0)]);
}

#[test]
fn a_traced_lookup_has_the_path_of_its_answer() {
    for style in STYLES {
        let text = format!(
            r#"(ring: ({RING}), network: (loss: 0.4),
                routing: (style: {style}, on_timeout: GiveUp, retries: 2, restart_after: "1s"))"#
        );
        for seed in 0..20 {
            let mut scenario = chordsim::Scenario::parse(&text).unwrap();
            scenario.set("seed", &seed.to_string()).unwrap();
            let trace = scenario.lookup("4", "31").unwrap();
            assert_eq!(
                (trace.path().join(" "), trace.outcome()),
                ("4 21 28".into(), Outcome::Correct)
            );
        }
    }
}

#[test]
fn check_warns_of_loss_without_retries() {
    let sandbox = Sandbox::new();
    sandbox.write("s.ron", "(network: (loss: 0.01), routing: (retries: 0))");
    sandbox.run("check s.ron").exits(0).notes("1.99%").notes("routing.retries");
    assert_eq!(sandbox.run("check s.ron --set routing.retries=1").stderr, "");
    assert_eq!(sandbox.run("check s.ron --set routing.on_timeout=GiveUp").stderr, "");
}

#[test]
fn settings_that_make_no_sense_are_refused() {
    assert_refused("(routing: (timeout_round_trips: 3))", "no node is nearer");
    assert_refused("(routing: (timeout_round_trips: 0.5))", "less than one round trip");
    assert_refused(r#"(routing: (restart_after: "0s"))"#, "more than the limit");
    assert_refused(r#"(routing: (restart_after: "5min"))"#, "no lookup would start again");
    assert_refused("(routing: (retries: 1000))", "over the limit");
}

#[test]
fn a_search_drives_retries() {
    let search = |name| crate::support::search_for_breaches(name, 1_000, &["routing.retries=1"]);
    assert!(
        search("zave/search-corrected").is_empty() && !search("zave/search-original").is_empty()
    );
}
