//! Steps one node through the papers' rules. The ring is that of Stoica et al. 2003, Figure 4:
//! 1, 8, 14, 21, 32, 38, 42, 48, 51 and 56.

use std::num::NonZeroU32;

use super::maintenance::Protocol::{self, Chord2001, Chord2003, Zave2017};
use super::maintenance::Task::{CheckPredecessor, FixFingers, Stabilize};
use super::*;
use crate::base::{Count, Space};
use crate::overlays::chord::settings::{Maintenance, Ring};
use crate::protocol::{Decision, LookupEvent, Protocol as _, Traffic, Wire};

type Rule = Chord<u64>;

fn peer(id: u64) -> Peer<u64> {
    Peer::new(Space::new(6).place(id.into()), Address::first(id as usize))
}

fn peers(ids: &[u64]) -> Vec<Peer<u64>> {
    ids.iter().copied().map(peer).collect()
}

fn token(index: usize) -> Token {
    Token { index: index as u32, generation: NonZeroU32::MIN }
}

/// Writes down what the node does.
#[derive(Default)]
struct Log {
    lines: Vec<String>,
    timers: Vec<Option<Timer<u64>>>,
    traffic: Option<Traffic>,
}

impl Context<Rule> for Log {
    fn now(&self) -> Time {
        Time::ZERO
    }

    fn send(&mut self, to: Address, message: Message<u64>) {
        self.lines.push(format!("{} to {}", message.name(), to.slot()));
    }

    fn set_timer(&mut self, _: Time, timer: Timer<u64>) -> Token {
        self.timers.push(Some(timer));
        token(self.timers.len() - 1)
    }

    fn cancel_timer(&mut self, token: Token) -> Option<Timer<u64>> {
        self.timers[token.index as usize].take()
    }

    fn is_timer_set(&self, token: Token) -> bool {
        self.timers[token.index as usize].is_some()
    }

    fn machine_of(&self, node: Address) -> u32 {
        node.slot() as u32
    }

    fn round_trip(&self, _: Address) -> Option<Time> {
        None
    }

    fn traffic(&mut self) -> &mut Traffic {
        self.traffic.insert(Traffic::LOOKUP)
    }

    fn report_lookup(&mut self, _: Token, event: LookupEvent<'_, u64>) {
        if let LookupEvent::Ended { answer: Ok(owner), .. } = event {
            self.lines.push(format!("owner {}", owner.address().slot()));
        }
    }

    fn report(&mut self, report: protocol::Report<Report<u64>>) {
        match report {
            protocol::Report::Joined => self.lines.push("joined".into()),
            protocol::Report::JoinFailed => self.lines.push("join failed".into()),
            protocol::Report::Overlay(_) => {}
        }
    }
}

/// Each method gives the node one input, and returns what it did. A reply is to its latest request.
struct Transcript {
    chord: Rule,
    node: Node<u64>,
    log: Log,
}

impl Transcript {
    /// Node 8, with lists of two.
    fn member(protocol: Protocol) -> Self {
        Self::new(
            protocol,
            Table::new(peer(8), &peers(&[14, 21]), &peers(&[14, 21, 32, 42])),
            Some(peer(1)),
        )
    }

    /// Node 26, as in Figure 7, once its lookup has found 21 and 32.
    fn joiner(protocol: Protocol) -> (Self, String) {
        let mut node = Self::new(protocol, Table::new(peer(26), &[], &[]), None);
        assert_eq!(node.take(Input::Join { bootstrap: peer(21) }), "Ask to 21");
        let done = node.decided(21, Decision::Answer(peer(32)));
        (node, done)
    }

    fn new(protocol: Protocol, table: Table<u64>, predecessor: Option<Peer<u64>>) -> Self {
        let ring = Ring { bits: Count(6), successors: Count(2).into(), ..Ring::default() };
        let maintenance = Some(Maintenance { protocol, ..Maintenance::default() }.rules(&ring));
        let node = Node::new(table, Some(maintenance::State::new(predecessor, Vec::new())));
        Self {
            chord: Chord::new(Rules {
                timeouts: Routing::default().timeouts(),
                slots: ring.slots(),
                learns: false,
                reads_outside_rows: false,
                routing: Routing::default(),
                maintenance,
            }),
            node,
            log: Log::default(),
        }
    }

    fn take(&mut self, input: Input<Rule>) -> String {
        self.chord.step(&mut self.node, input, &mut self.log);
        std::mem::take(&mut self.log.lines).join(", ")
    }

    fn task(&mut self, task: Task) -> String {
        self.take(Input::Task { task: task.id(), random: 0 })
    }

    fn look_up(&mut self, key: u64) -> String {
        self.take(Input::Lookup { key: peer(key).id(), ticket: token(0) })
    }

    fn receive(&mut self, from: u64, message: impl FnOnce(Token) -> Message<u64>) -> String {
        let latest = token(self.log.timers.len().saturating_sub(1));
        self.take(Input::Message { from: peer(from).address(), message: message(latest) })
    }

    fn decided(&mut self, from: u64, decision: Decision<u64>) -> String {
        self.receive(from, |token| {
            Message::Lookup(lookup::Message::Decided { token, hops: 1, decision, ack: None })
        })
    }

    fn neighbors(&mut self, from: u64, predecessor: u64, list: &[u64]) -> String {
        let neighbors = Neighbors::new(peer(from), Some(peer(predecessor)), &peers(list));
        self.receive(from, |it| Message::Maintenance(maintenance::Message::View(it, neighbors)))
    }

    fn notified(&mut self, from: u64) -> String {
        self.receive(from, |_| Message::Maintenance(maintenance::Message::Notify(peer(from))))
    }

    fn time_out(&mut self) -> String {
        let timer = self.log.timers.last_mut().and_then(Option::take).expect("a request is out");
        self.take(Input::Timer(timer))
    }

    /// As `predecessor [successors]`.
    fn pointers(&self) -> String {
        let list = self.node.table.successors().iter().filter(|entry| entry.is_real());
        let list: Vec<_> = list.map(|entry| entry.address().slot()).collect();
        let predecessor = self.node.predecessor().map(|it| it.address().slot().to_string());
        format!("{} {list:?}", predecessor.unwrap_or("none".into()))
    }
}

#[test]
fn find_successor_answers_for_a_key_up_to_the_successor() {
    assert_eq!(Transcript::member(Chord2003).look_up(10), "owner 14");
    assert_eq!(Transcript::member(Chord2003).look_up(14), "owner 14");
}

#[test]
fn closest_preceding_node_takes_the_path_of_figure_4() {
    let mut node = Transcript::member(Chord2003);
    assert_eq!(node.look_up(54), "Ask to 42");
    assert_eq!(node.decided(42, Decision::Forward(peer(51))), "Ask to 51");
    assert_eq!(node.decided(51, Decision::Answer(peer(56))), "owner 56");
    assert_eq!(node.look_up(42), "Ask to 32", "a finger at the key does not precede it");
}

#[test]
fn join_of_2001_trusts_its_lookup() {
    let (node, done) = Transcript::joiner(Chord2001);
    assert_eq!([done, node.pointers()], ["joined", "none [32]"]);
}

#[test]
fn join_of_2003_copies_its_successors_list() {
    let (mut node, done) = Transcript::joiner(Chord2003);
    assert_eq!(done, "AskView to 32");
    assert_eq!([node.neighbors(32, 21, &[38, 42]), node.pointers()], ["joined", "none [32, 38]"]);
}

#[test]
fn join_of_2017_copies_its_predecessors_list_if_it_still_fits() {
    let (mut node, done) = Transcript::joiner(Zave2017);
    assert_eq!(done, "AskView to 21");
    assert_eq!([node.neighbors(21, 14, &[32, 38]), node.pointers()], ["joined", "21 [32, 38]"]);
    assert_eq!(Transcript::joiner(Zave2017).0.neighbors(21, 14, &[24, 32]), "join failed");
}

#[test]
fn stabilize_adopts_a_closer_node_in_each_protocols_own_way() {
    for (protocol, done, pointers) in [
        (Chord2001, "Notify to 10", "1 [10, 21]"),
        (Chord2003, "AskView to 10", "1 [10, 14]"),
        (Zave2017, "AskView to 10", "1 [14, 21]"),
    ] {
        let mut node = Transcript::member(protocol);
        assert_eq!(node.task(Stabilize), "AskView to 14");
        assert_eq!([node.neighbors(14, 10, &[21, 32]), node.pointers()], [done, pointers]);
    }
}

#[test]
fn stabilize_passes_over_a_dead_successor() {
    for protocol in [Chord2003, Zave2017] {
        let mut node = Transcript::member(protocol);
        node.task(Stabilize);
        assert_eq!(node.time_out(), "AskView to 21");
        assert_eq!(
            [node.neighbors(21, 8, &[32, 38]), node.pointers()],
            ["Notify to 21", "1 [21, 32]"]
        );
    }
}

#[test]
fn notify_takes_only_a_closer_predecessor() {
    for (protocol, done) in [(Chord2001, ""), (Chord2003, "Newcomer to 1")] {
        let mut node = Transcript::member(protocol);
        assert_eq!([node.notified(56), node.pointers()], ["", "1 [14, 21]"]);
        assert_eq!([node.notified(4), node.pointers()], [done, "4 [14, 21]"]);
    }
}

#[test]
fn rectify_takes_a_farther_notifier_only_if_the_predecessor_is_dead() {
    let mut node = Transcript::member(Zave2017);
    assert_eq!(node.notified(56), "Ping to 1");
    assert_eq!([node.receive(1, Message::Ack), node.pointers()], ["", "1 [14, 21]"]);
    node.notified(56);
    assert_eq!([node.time_out(), node.pointers()], ["", "56 [14, 21]"]);
}

#[test]
fn check_predecessor_clears_a_dead_one() {
    let mut node = Transcript::member(Chord2003);
    assert_eq!(node.task(CheckPredecessor), "Ping to 1");
    assert_eq!([node.time_out(), node.pointers()], ["", "none [14, 21]"]);
}

#[test]
fn fix_fingers_looks_up_the_next_distinct_finger() {
    let mut node = Transcript::member(Chord2003);
    assert_eq!(node.task(FixFingers), "", "the successor is the first three fingers");
    assert_eq!(node.task(FixFingers), "Ask to 14", "the fourth starts at 16");
    node.decided(14, Decision::Answer(peer(18)));
    assert!(node.node.table.fingers().eq(peers(&[14, 18, 32, 42])));
}
