//! Routes, their monitors, and `reply_via`.

use super::*;

#[test]
fn each_hop_goes_to_the_linked_peer_nearest_the_destination() {
    play(&[], "1s Send(10, 160)")
        .has("delivery.delivered", 1)
        .has("delivery.hops.max", 3)
        .has("delivery.crossings.max", 0)
        .has("messages.total", 3)
        .holds();
}

#[test]
fn a_link_to_the_destination_is_taken_though_the_table_lacks_it() {
    play(&[], "1s Send(10, 190)").has("delivery.delivered", 1).has("delivery.hops.max", 1).holds();
}

#[test]
fn a_node_with_no_link_on_the_way_hands_off() {
    play(&["rings.links.unlinked=[(10, 40)]"], "1s Send(10, 40)")
        .has("delivery.delivered", 1)
        .has("delivery.hops.max", 2)
        .has("delivery.crossings.max", 1)
        .holds();
}

#[test]
fn a_second_crossing_is_refused_and_not_counted() {
    play(&[HIDDEN_40], "1s Send(10, 40)")
        .has("delivery.failed.unreachable", 1)
        .has("delivery.hops.max", 4)
        .has("delivery.crossings.max", 1)
        .holds();
}

#[test]
fn a_message_for_nobody_fails_fast_and_is_counted_apart() {
    play(&[], "1s Send(10, 25)")
        .has("delivery.total", 0)
        .has("delivery.gone.total", 1)
        .has("delivery.gone.hops.max", 5)
        .holds();
}

#[test]
fn the_owner_rule_breaks_each_claim_as_its_route_grows() {
    let circle = |budget: u32| {
        let budget = format!("rings.links.hop_budget={budget}");
        play(&["rings.links.without=[OneHandoff]", &budget], "1s Send(10, 25)")
    };
    circle(5).breaks(&["DistanceFalls"]);
    circle(16).breaks(&["DistanceFalls", "OneCrossing"]);
    circle(17).breaks(&["DistanceFalls", "OneCrossing", "BoundedRoute"]);
}

#[test]
fn a_converged_ring_delivers_only_if_hops_keep_to_links() {
    let (unlinked, careless) =
        ("rings.links.unlinked=[(10, 70)]", "rings.links.without=[LinkedOnly]");
    play(&[unlinked], "1s Send(10, 160)").has("delivery.delivered", 1).holds();
    play(&[unlinked, careless], "1s Send(10, 160)")
        .has("delivery.failed.no_link", 1)
        .breaks(&["ConvergedDelivers"]);
    // With a successor unlinked elsewhere, the ring has not converged and owes nothing.
    play(&["rings.links.unlinked=[(10, 70), (190, 220)]", careless], "1s Send(10, 160)")
        .has("delivery.failed.no_link", 1)
        .holds();
}

#[test]
fn the_hop_budget_ends_a_route() {
    play(&["rings.links.hop_budget=2"], "1s Send(10, 160)")
        .has("delivery.failed.hop_budget", 1)
        .holds();
}

#[test]
fn a_crashed_peer_swallows_messages_until_the_liveness_deadline() {
    play(&[], "1s Crash(id: 70); 45s Send(10, 160)").has("delivery.failed.lost", 1);
    play(&[], "1s Crash(id: 70); 47s Send(10, 160)").has("delivery.delivered", 1);
    play(&[], "1s Leave(id: 70); 2s Send(10, 160)").has("delivery.delivered", 1);
}

#[test]
fn a_suspended_relay_delays_a_message() {
    play(&[], r#"1s Suspend(id: 70, lasting: "20s"); 11s Send(10, 160)"#)
        .has_in("delivery.latency_ms.max", 10_050.0..10_150.0)
        .has("assumptions_broken", 0);
}

#[test]
fn a_leaf_stays_on_one_link_and_hands_off() {
    let leaves = ["rings.links.leaves=0.25", "rings.delivery=()", "duration=1min"];
    let busy = ["maintenance.timers=true", r#"maintenance.stabilize=Constant("5s")"#];
    play(&[&leaves[..], &busy].concat(), "")
        .has("links.per_node.min", 1)
        .has("delivery.crossings.max", 1)
        .holds();
}

#[test]
fn a_leaf_whose_guard_has_gone_gets_another() {
    // Sixteen leaves share four guards, and four nodes crash.
    let ring = ["ring=(nodes: 20, successors: 2)", "rings.links.leaves=0.8", "repeats=10"];
    play(&ring, "1s Crash(count: 4)").has("links.per_node.min", 1);
}

#[test]
fn the_workload_sends_to_the_living_and_to_the_departed() {
    let crashed = "faults=(crashed_ids: [70], successors_repaired: true)";
    play(&[crashed, "rings.delivery=(per_second: 100, gone: 0.25)", "duration=40s"], "")
        .has_in("delivery.total", 2_800.0..3_200.0)
        .has_in("delivery.gone.total", 880.0..1_120.0)
        .has("delivery.failure_rate", 0)
        .has("delivery.gone.lost", 0)
        .holds();
}

#[test]
fn a_joiner_gets_its_answer_only_by_reply_via() {
    let join = "1s Join(id: 25, via: 130)";
    play(&[], join).has("population.change", 1).holds();
    play(&["rings.links.without=[ReplyVia]"], join).has("population.change", 0);
}

#[test]
fn reply_via_ends_when_the_joiner_is_first_notified() {
    let lookup = r#"lookups.list=[(from: 25, key: 110, at: "1min")]"#;
    let joined = "1s Join(id: 25, via: 130); 10s Stabilize(25)";
    // Two hops out to 100. The answer comes by 40, or else round by 160, 220 and 10.
    play(&[lookup], joined).has_in("latency_ms.max", 199.0..201.0);
    play(&[lookup], &format!("{joined}; 30s Stabilize(10)")).has_in("latency_ms.max", 299.0..301.0);
}
