//! Two protocols of a user's, in one program. The first is nothing like Chord, so it also shows that the
//! engine knows no protocol.

use std::time::Duration;

use chordsim::overlay::{Context, Id, Input, Peer, Period, Protocol, Protocols, Start, Ticket};
use chordsim::{Point, Scenario};
use serde::{Deserialize, Serialize};

/// Every node knows every other. A lookup calls them all, and takes the nearest by XOR that is there.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct RollCall {
    is_mute: bool,
}

struct Node<I> {
    known: Vec<Peer<I>>,
    /// Each lookup, with its key and the nearest node that has replied.
    calls: Vec<(Ticket, I, Peer<I>)>,
}

#[derive(Clone)]
enum Message<I: Id> {
    Call(Ticket),
    Here(Ticket),
    Hello,
    Welcome(Vec<Peer<I>>),
}

impl Protocol for RollCall {
    const NAME: &str = "RollCall";
    const METRICS: &[(&str, &str)] = &[("calls", "Nodes called")];
    const INVARIANTS: &[&str] = &["AtMostEight"];
    const MESSAGES: &[&str] = &["Hello"];

    type Node<I: Id> = Node<I>;
    type Message<I: Id> = Message<I>;
    type Timer<I: Id> = ();

    fn start<I: Id>(&self, _: Peer<I>, ring: &mut Start<'_, I>) -> Node<I> {
        Node { known: ring.peers().to_vec(), calls: Vec::new() }
    }

    fn joiner<I: Id>(&self, _: Peer<I>) -> Option<Node<I>> {
        Some(Node { known: Vec::new(), calls: Vec::new() })
    }

    fn tasks(&self) -> Vec<Period> {
        vec![Period::constant(Duration::from_secs(10))]
    }

    fn step<I: Id>(
        &self,
        node: &mut Node<I>,
        input: Input<Self, I>,
        context: &mut Context<'_, Self, I>,
    ) {
        match input {
            Input::Lookup(key, ticket) if !self.is_mute => {
                context.set_timer(Duration::from_millis(500), ());
                context.record("calls", node.known.len() as u64);
                node.calls.push((ticket, key, context.me()));
                node.known.iter().for_each(|&it| context.send(it, Message::Call(ticket)));
            }
            Input::Timer(()) => {
                let (ticket, _, nearest) = node.calls.remove(0);
                context.answer(ticket, Some(nearest), 1);
            }
            Input::Join(member) => context.send(member, Message::Hello),
            Input::Tick(_) => node.known.iter().for_each(|&it| context.send(it, Message::Hello)),
            Input::Message(from, Message::Call(ticket)) => {
                context.send(from, Message::Here(ticket))
            }
            Input::Message(from, Message::Here(ticket)) => {
                for (_, key, best) in node.calls.iter_mut().filter(|it| it.0 == ticket) {
                    *best = std::cmp::min_by_key(*best, from, |it| it.id().xor(*key));
                }
            }
            Input::Message(from, Message::Hello) if !node.known.contains(&from) => {
                node.known.push(from);
                context.send(from, Message::Welcome(node.known.clone()));
            }
            Input::Message(_, Message::Welcome(known)) if node.known.is_empty() => {
                node.known = known;
                context.end_join(true);
            }
            _ => {}
        }
    }

    fn ids_in<I: Id>(message: &Message<I>) -> usize {
        if let Message::Welcome(known) = message { known.len() } else { 0 }
    }

    fn name_of<I: Id>(message: &Message<I>) -> &'static str {
        if let Message::Hello = message { "Hello" } else { "Message" }
    }

    fn known<I: Id>(node: &Node<I>) -> Vec<Peer<I>> {
        node.known.clone()
    }

    /// Takes each bit of the key that some member shares, from the top down.
    fn owner<I: Id>(key: I, at_or_after: impl Fn(I) -> Peer<I>) -> Peer<I> {
        at_or_after((0..I::WIDTH).fold(I::ZERO, |prefix, depth| {
            let wanted = prefix.xor(key.prefix(depth + 1).xor(key.prefix(depth)));
            let is_shared = at_or_after(wanted).id().prefix(depth + 1) == wanted;
            if is_shared { wanted } else { wanted.xor(I::nth_bit(depth)) }
        }))
    }

    fn check<I: Id>(&self, _: &str, members: &[(Peer<I>, &Node<I>)]) -> Result<(), String> {
        let crowded = members.iter().map(|(_, node)| node.known.len()).find(|&known| known > 8);
        crowded.map_or(Ok(()), |known| Err(format!("a node knows {known}")))
    }
}

/// Chord, and a receipt of so many `bytes` for the owner that each lookup finds.
#[derive(Serialize, Deserialize)]
struct Receipts {
    bytes: u64,
}

impl Protocol for Receipts {
    const NAME: &str = "Receipts";
    const OVER_CHORD: bool = true;
    const METRICS: &[(&str, &str)] = RollCall::METRICS;

    type Node<I: Id> = ();
    type Message<I: Id> = u64;
    type Timer<I: Id> = ();

    fn start<I: Id>(&self, _: Peer<I>, _: &mut Start<'_, I>) {}

    fn step<I: Id>(&self, (): &mut (), input: Input<Self, I>, context: &mut Context<'_, Self, I>) {
        match input {
            Input::Lookup(key, ticket) => context.chord_look_up(key, ticket, None),
            Input::ChordAnswered(owner) if owner != context.me() => {
                context.record("calls", 1);
                context.send(owner, self.bytes);
            }
            _ => {}
        }
    }

    fn ids_in<I: Id>(_: &u64) -> usize {
        0
    }

    fn payload_of<I: Id>(bytes: &u64) -> u64 {
        *bytes
    }

    fn known<I: Id>((): &()) -> Vec<Peer<I>> {
        Vec::new()
    }
}

fn both() -> Protocols {
    Protocols::default().with::<RollCall>().and_then(Protocols::with::<Receipts>).unwrap()
}

/// A minute on eight nodes.
fn run(fields: &str) -> Vec<Point> {
    let text = format!(
        r#"(ring: (bits: 8, members: [3, 40, 77, 100, 129, 130, 200, 250]), keys: (count: 800), duration: "1min", {fields})"#
    );
    both().parse(&text).unwrap().run().unwrap().points().to_vec()
}

fn read<const N: usize>(point: &Point, names: [&str; N]) -> [f64; N] {
    names.map(|name| point.metric(name).unwrap_or_else(|| panic!("no `{name}`")))
}

#[test]
fn two_protocols_are_compared_in_one_scenario() {
    let points = run(r#"lookups: (count: 200), variants: {
        "all": {"overlay": RollCall}, "one": {"overlay": Receipts(bytes: 0), "overlay.bytes": [0, 1000]},
    }"#);
    let [all, empty, full] = &points[..] else { panic!("{points:?}") };
    assert_eq!(read(all, ["failure_rate", "calls.mean", "hops.mean"]), [0.0, 8.0, 1.0]);
    assert_eq!(read(full, ["failure_rate", "calls.mean"]), [0.0, 1.0]);
    let receipts = full.histogram("calls").unwrap().samples() as f64;
    assert_eq!(
        read(full, ["bytes.total"])[0] - read(empty, ["bytes.total"])[0],
        1_000.0 * receipts
    );
}

#[test]
fn a_protocol_and_its_metrics_belong_to_the_scenarios_that_were_read_with_it() {
    let expects = r#"(expect: [(metric: "calls.mean", min: 1)])"#;
    assert!(both().parse(expects).is_ok());
    assert_eq!(Scenario::parse(expects).unwrap_err().message(), "unknown metric `calls.mean`");
    assert_eq!(
        Scenario::parse("(overlay: RollCall)").unwrap_err().message(),
        "unknown choice `RollCall`"
    );
    assert_eq!(
        both().with::<RollCall>().unwrap_err().message(),
        "a protocol cannot be called `RollCall`"
    );
}

#[test]
fn answers_are_judged_by_the_protocols_own_rule_of_ownership() {
    let points = run("overlay: RollCall, lookups: (count: 200), faults: (crashed: 0.25)");
    // Each lookup calls the five others that live, and each of them replies.
    assert_eq!(
        read(&points[0], ["lookups.correct", "messages.total", "load.mean"]),
        [200.0, 2_000.0, 800.0 / 6.0]
    );
}

#[test]
fn the_engine_closes_the_lookups_that_a_node_never_will() {
    let points = run("overlay: RollCall(is_mute: true), lookups: (count: 200)");
    assert_eq!(read(&points[0], ["lookups.total", "lookups.unknown.deadline"]), [200.0; 2]);
}

#[test]
fn a_protocol_gets_churn_timers_and_checkers() {
    let point = &run("overlay: RollCall, lookups: (count: 200), churn: (per_second: 0.1)")[0];
    let [joins, crashes, greetings] =
        read(point, ["churn.joins", "churn.crashes", "maintenance.messages.tasks"]);
    assert!(joins > 0.0 && crashes > 0.0 && greetings > 0.0);
    assert_eq!(
        read(point, ["population.end", "violations.AtMostEight"]),
        [8.0 + joins - crashes, 1.0]
    );
}

#[test]
fn a_script_can_hold_its_messages_and_deliver_them_by_name() {
    for (last, violations) in [("Heal", 0.0), ("Deliver(message: Hello, from: 5, to: 3)", 1.0)] {
        let steps = ["HoldMessages", "Join(id: 5, via: 3)", last]
            .map(|it| format!(r#"(at: "30s", action: {it})"#));
        let fields = "overlay: RollCall, lookups: (count: 0), maintenance: (timers: false)";
        let points = run(&format!("{fields}, script: [{}]", steps.join(", ")));
        assert_eq!(
            read(&points[0], ["violations.AtMostEight", "population.end"]),
            [violations, 8.0]
        );
    }
}
