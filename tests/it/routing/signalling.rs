//! Offers, answers and handshakes.

use super::*;

const AT_ONCE: &str = "1s Connect(10, 130); 1s Connect(130, 10)";

#[test]
fn a_link_takes_an_offer_an_answer_and_a_handshake() {
    let handshake = r#"rings.links.handshake=Constant("5s")"#;
    play(&[handshake], "1s Connect(10, 160)").has("links.made", 1).has("messages.total", 6).holds();
    play(&[handshake], "1s Connect(10, 160); 6s Send(10, 160)").has("delivery.hops.max", 3);
    play(&[handshake], "1s Connect(10, 160); 7s Send(10, 160)").has("delivery.hops.max", 1);
}

#[test]
fn an_answer_retraces_its_offer_to_a_node_that_delivery_cannot_find() {
    play(&[HIDDEN_40], "1s Connect(40, 130)").has("links.made", 1).holds();
    play(&[HIDDEN_40, "rings.links.without=[Retracing]"], "1s Connect(40, 130)")
        .has("links.made", 0)
        .has("links.unanswered", 1);
}

#[test]
fn simultaneous_offers_make_one_link_only_by_precedence() {
    play(&[], AT_ONCE).has("links.crossed", 2).has("links.made", 1).has("links.failed", 0).holds();
    play(&["rings.links.without=[Precedence]"], AT_ONCE).has("links.made", 2).breaks(&["OneLink"]);
}

#[test]
fn an_offer_that_is_still_being_created_yields_whoever_is_smaller() {
    for cues in
        ["1s Connect(10, 130); 2s Connect(130, 10)", "1s Connect(130, 10); 2s Connect(10, 130)"]
    {
        play(&["rings.links.gathering=2s"], cues)
            .has("links.offers", 1)
            .has("links.made", 1)
            .holds();
    }
}

#[test]
fn the_link_is_made_if_only_the_smaller_nodes_offer_arrives() {
    play(&[HIDDEN_40], "1s Connect(40, 130); 1s Connect(130, 40)")
        .has("links.crossed", 1)
        .has("links.made", 1)
        .has("links.unanswered", 0)
        .holds();
}

#[test]
fn the_link_takes_a_counter_offer_if_only_the_larger_nodes_offer_arrives() {
    let cues = "1s Connect(10, 40); 1s Connect(40, 10)";
    play(&[HIDDEN_40], cues).has("links.made", 1).has("links.unanswered", 0).holds();
    play(&[HIDDEN_40, "rings.links.without=[CounterOffer]"], cues)
        .has("links.made", 0)
        .breaks(&["OneLink"]);
}

#[test]
fn an_answer_applies_only_to_the_offer_that_it_echoes() {
    let cues = "1s HoldMessages; 2s Connect(10, 100); 3s Wake(id: 10);
        4s Deliver(message: Links(Offer), from: 10, to: 70);
        5s Deliver(message: Links(Offer), from: 70, to: 100);
        6s Deliver(message: Links(Answer), from: 100, to: 70)";
    let offer_again = "7s Wake(id: 10); 8s Connect(10, 100); 9s Wake(id: 10)";
    let answer = "10s Deliver(message: Links(Answer), from: 70, to: 10)";
    play(&[], &format!("{cues}; {answer}")).has("links.made", 1);
    play(&[], &format!("{cues}; {offer_again}; {answer}"))
        .has("churn.refused", 0)
        .has("links.offers", 2)
        .has("links.made", 0)
        .has("links.failed", 0);
}

#[test]
fn a_handshake_fails_by_chance_by_its_length_or_by_an_absent_end() {
    let slow = r#"rings.links.handshake=Constant("5s")"#;
    for (setting, then) in [
        ("rings.links.handshake_failure=1", ""),
        (r#"rings.links.handshake=Constant("181s")"#, ""),
        (slow, "3s Crash(id: 160)"),
        (slow, "3s Partition(id: 160)"),
        (slow, r#"3s Suspend(id: 160, lasting: "10s")"#),
    ] {
        play(&[setting], &format!("1s Connect(10, 160); {then}"))
            .has("links.failed", 1)
            .has("links.made", 0)
            .holds();
    }
}
