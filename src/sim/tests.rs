//! The engine runs a protocol that is nothing like Chord: keys belong to the nearest id by XOR,
//! there is no ring, and a lookup has many requests out at once.

use super::measure::{Metrics, Statistic};
use super::start::{Failures, Ids, Layout};
use super::*;
use crate::base::id::Id;
use crate::base::time::Time;
use crate::base::value::{Count, Finite, Fraction};
use crate::protocol::{
    self, Address, Context, Input, LookupEvent, Peer, Protocol, Report, Size, TaskId, Token,
    Traffic, Vocabulary, Wire,
};

const TIMEOUT: Time = Time::from_millis(500);
const GREET: TaskId = TaskId { number: 0, traffic: Traffic::LEAVE.next() };

/// Every node knows every other. A lookup calls them all, and takes the nearest that is there.
struct RollCall {
    is_mute: bool,
}

struct Node {
    me: Peer<u64>,
    known: Vec<Peer<u64>>,
    /// Each lookup, by its timer, with its key and the nearest node that has replied.
    calls: Vec<(Token, u64, Peer<u64>)>,
}

enum Message {
    Call(Token),
    Here(Token, Peer<u64>),
    Hello(Peer<u64>),
    Welcome(Vec<Peer<u64>>),
}

impl protocol::Node for Node {
    type Id = u64;

    fn peer(&self) -> Peer<u64> {
        self.me
    }

    fn known(&self) -> impl Iterator<Item = Address> {
        self.known.iter().map(|peer| peer.address())
    }
}

impl Wire for Message {
    fn name(&self) -> &'static str {
        if let Self::Hello(_) = self { "Hello" } else { "Other" }
    }

    fn size(&self) -> Size {
        Size::of_ids(if let Self::Welcome(known) = self { known.len() } else { 0 })
    }

    fn tokens(&self) -> [Option<Token>; 2] {
        [None; 2]
    }
}

impl Vocabulary for RollCall {
    type Id = u64;
    type Message = Message;
    /// A lookup's ticket.
    type Timer = Token;
    type Command = ();
    /// How many nodes it knows now.
    type Report = usize;

    fn lookup_behind(ticket: &Token) -> Option<Token> {
        Some(*ticket)
    }
}

impl Protocol for RollCall {
    type Node = Node;

    fn step(&self, node: &mut Node, input: Input<Self>, context: &mut impl Context<Self>) {
        match input {
            Input::Lookup { key, ticket } if !self.is_mute => {
                let call = context.set_timer(TIMEOUT, ticket);
                node.calls.push((call, key, node.me));
                node.known.iter().for_each(|it| context.send(it.address(), Message::Call(call)));
            }
            Input::Timer(ticket) => {
                let answer = Ok(node.calls.remove(0).2);
                context.report_lookup(ticket, LookupEvent::Ended { hops: 1, answer });
            }
            Input::Join { bootstrap } => context.send(bootstrap.address(), Message::Hello(node.me)),
            Input::Task { .. } => {
                node.known
                    .iter()
                    .for_each(|it| context.send(it.address(), Message::Hello(node.me)));
            }
            Input::Message { from, message: Message::Call(call) } => {
                context.send(from, Message::Here(call, node.me))
            }
            Input::Message { message: Message::Here(call, peer), .. } => {
                for (_, key, best) in node.calls.iter_mut().filter(|it| it.0 == call) {
                    *best = std::cmp::min_by_key(*best, peer, |it| it.id() ^ *key);
                }
            }
            Input::Message { from, message: Message::Hello(peer) }
                if !node.known.contains(&peer) =>
            {
                node.known.push(peer);
                context.send(from, Message::Welcome(node.known.clone()));
                context.report(Report::Overlay(node.known.len()));
            }
            Input::Message { message: Message::Welcome(known), .. } if node.known.is_empty() => {
                node.known = known;
                context.report(Report::Joined);
            }
            _ => {}
        }
    }
}

impl Hosted for RollCall {
    fn maintenance_traffic(&self) -> Vec<(Traffic, &'static str)> {
        vec![(GREET.traffic, "greet")]
    }

    /// Takes each bit of the key that some member shares, from the top down.
    fn owner(members: &impl Members<u64>, key: u64) -> Peer<u64> {
        let nearest = (0..u64::BITS).rev().fold(0, |prefix, bit| {
            let wanted = prefix | key & 1 << bit;
            let is_shared = members.at_or_after(wanted).id().clear_low_bits(bit) == wanted;
            if is_shared { wanted } else { wanted ^ 1 << bit }
        });
        members.at_or_after(nearest)
    }

    fn joiner(&self, me: Peer<u64>, _: Vec<Peer<u64>>) -> Node {
        Node { me, known: Vec::new(), calls: Vec::new() }
    }
}

struct KnowsAtMostEight;

impl Checker<RollCall> for KnowsAtMostEight {
    fn invariants(&self) -> Vec<&'static str> {
        vec!["AtMostEight"]
    }

    fn on_report(
        &mut self,
        context: &mut CheckerContext<'_, RollCall>,
        _: Peer<u64>,
        known: &usize,
    ) {
        if *known > 8 {
            context.breach("AtMostEight", format!("a node knows {known}"));
        }
    }
}

/// What a test adds to a minute on eight nodes.
#[derive(Default)]
struct Extras<'a> {
    is_mute: bool,
    crashed: f64,
    churn: Option<&'a Churn>,
    script: &'a [ScriptStep],
}

fn run(Extras { is_mute, crashed, churn, script }: Extras<'_>) -> Metrics {
    let members = [3, 40, 77, 100, 129, 130, 200, 250].map(Into::into);
    let periods = vec![(GREET, Distribution::Constant(Time::from_secs(10)))];
    let timers = churn.is_some();
    let maintenance = Maintenance { periods, after_join: vec![GREET], timers, stable_base: 0 };
    let setup = Setup {
        seed: 1,
        ids: Ids {
            bits: Count(8),
            nodes: None,
            members: Some(&members),
            layout: Layout::Random,
            virtual_nodes: Count(1),
        },
        failures: Failures { crashed: Fraction(crashed), ..Failures::default() },
        keys: &Keys { count: Count(800) },
        network: &Network::default(),
        lookups: &Lookups { count: Some(Count(200)), ..Lookups::default() },
        timeouts: crate::protocol::Timeouts {
            timeout: TIMEOUT,
            round_trips: None,
            retries: 0,
            deadline: TIMEOUT,
        },
        search: None,
        same_address: false,
        has_workload: false,
        maintenance: (timers || !script.is_empty()).then_some(maintenance),
        churn,
        script,
        warmup: Time::ZERO,
        duration: Some(Time::from_secs(60)),
    };

    let nodes = |start: &start::Start<u64>| {
        let known: Vec<_> = start.members().collect();
        let node =
            |slot| Node { me: start.placement.peer(slot), known: known.clone(), calls: Vec::new() };
        NodeStore::new(start.slots().map(|slot| start.is_running(slot).then(|| node(slot))))
    };
    let (seed, protocol) = (setup.run_seed(0), RollCall { is_mute });
    let world =
        World::new(&setup, seed, false, protocol, nodes, |_| vec![Box::new(KnowsAtMostEight)]);
    Run::<dyn Control>::new(&setup, seed, world).finish(&mut ()).unwrap().metrics
}

fn read<const N: usize>(metrics: &Metrics, names: [&str; N]) -> [f64; N] {
    names.map(|name| metrics.get(name).map_or(f64::NAN, |it| it.reader()(Statistic::Mean)))
}

#[test]
fn answers_are_judged_by_the_protocols_own_rule_of_ownership() {
    let metrics = run(Extras { crashed: 0.25, ..Extras::default() });
    // Each lookup calls the five others that live, and each of them replies.
    assert_eq!(
        read(&metrics, ["lookups.correct", "messages.total", "load"]),
        [200.0, 2_000.0, 800.0 / 6.0]
    );
}

#[test]
fn the_engine_closes_the_lookups_that_a_node_never_will() {
    let metrics = run(Extras { is_mute: true, ..Extras::default() });
    assert_eq!(read(&metrics, ["lookups.total", "lookups.unknown.deadline"]), [200.0; 2]);
}

#[test]
fn it_gets_churn_timers_and_checkers() {
    let churn = &Churn { per_second: Some(Finite(0.1)), ..Churn::default() };
    let metrics = run(Extras { churn: Some(churn), ..Extras::default() });
    let [joins, crashes, members, greetings, violations] = read(
        &metrics,
        [
            "churn.joins",
            "churn.crashes",
            "population.end",
            "maintenance.messages.greet",
            "violations.AtMostEight",
        ],
    );
    assert!(joins > 0.0 && crashes > 0.0 && greetings > 0.0);
    assert_eq!((members, violations), (8.0 + joins - crashes, 1.0));
}

#[test]
fn a_script_can_hold_its_messages_and_deliver_them_by_name() {
    let hello = Action::Deliver {
        message: MessageName("Hello".into()),
        from: 5.into(),
        to: 3.into(),
        skip: 0,
    };
    let steps = [Action::HoldMessages, Action::join(5.into(), 3.into()), hello];
    let script = &steps.map(|action| ScriptStep { at: Time::from_secs(30), action });
    for (steps, violations) in [(2, 0.0), (3, 1.0)] {
        let metrics = run(Extras { script: &script[..steps], ..Extras::default() });
        assert_eq!(read(&metrics, ["violations.AtMostEight", "population.end"]), [violations, 8.0]);
    }
}
