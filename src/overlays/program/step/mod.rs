//! One step of a node: its input goes to the program.

mod reply;
mod values;

use std::cell::RefCell;

use rand::Rng;
use rustc_hash::FxHashMap;

use super::exchange::{self, Begin, Body, Decimal, Event, Reply, Stored, milliseconds};
use super::node::Node;
use super::sessions::Session;
use crate::base::{Space, Wide};
use crate::overlays::chord::node::maintenance::Task;
use crate::overlays::chord::node::{self as chord_node, Rules};
use crate::overlays::storage::{self, Request, Store};
use crate::overlays::{chord, custom};
use crate::protocol::{
    self, Address, Cause, Context, Input, LookupEvent, Peer, Protocol, Size, Token, Vocabulary,
    Wire,
};
use crate::sim::RoundTrips;
use crate::sim::random::{Generator, RunSeed, Stream};

const RANDOM_WORDS: Stream = Stream(90);
/// A join counts as failed after this many timeouts. The engine then pauses for one more, so a joiner
/// is handed another member every twenty.
const TIMEOUTS_TO_JOIN: u32 = 19;

pub(crate) struct ProgramNodes {
    pub(super) rules: Rules,
    pub(super) has_store: bool,
    space: Space,
    list_length: usize,
    /// Whether a live node's reply may be lost or late.
    is_unreliable: bool,
    run: RefCell<Run>,
}

struct Run {
    session: Session,
    /// The latest life of every id that has had one.
    lives: FxHashMap<Wide, Life>,
    lookups: FxHashMap<u64, Lookup>,
    accesses: FxHashMap<u64, values::Access>,
    tickets_given: u64,
    rng: Generator,
}

#[derive(Clone, Copy)]
struct Life {
    address: Address,
    /// The `join` inputs that its id has had.
    number: u32,
}

struct Lookup {
    ticket: Token,
    deadline: Token,
    /// The nodes that have taken a step for it, the origin first.
    visited: Vec<Peer<Wide>>,
    key: Wide,
}

/// What a message or a timer inherits from the step that made it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Chain {
    /// The program's ticket, if a user's lookup set it off.
    lookup: Option<u64>,
    /// The steps since the last pause.
    length: u32,
}

/// A message, or one of the program's timers.
#[derive(Clone)]
pub(crate) struct Parcel {
    from: Wide,
    /// The number of the life that it is meant for.
    life: u32,
    chain: Chain,
    body: Body,
}

pub(crate) enum Timer {
    Own(Parcel),
    /// With the program's ticket, and the engine's.
    Deadline(u64, Token),
    /// That of a put or a get, with the program's ticket.
    Access(u64),
    Join,
}

pub(crate) enum Command {
    /// Tells a node of the starting ring its pointers, and the key and the number of each of its values.
    Start {
        fingers: Vec<Option<Peer<Wide>>>,
        values: Option<Vec<(Wide, u32)>>,
    },
    Store(Request<Wide>),
}

pub(crate) enum Report {
    Chord(chord_node::Report<Wide>),
    Store(storage::Answer),
}

impl ProgramNodes {
    pub(super) fn new(setup: &chord::Setup<'_>, store: Option<&Store>, seed: RunSeed) -> Self {
        let (space, list_length) = (setup.ids.space(), setup.ring.list_length());
        let session = Session::begin(&Begin::new(
            space.bits(),
            list_length,
            setup.routing.timeout.micros(),
            store.map(|it| it.replicas.0),
        ));
        let (lives, lookups, accesses, tickets_given) = Default::default();
        let run = Run {
            session,
            lives,
            lookups,
            accesses,
            tickets_given,
            rng: seed.generator(RANDOM_WORDS),
        };
        let is_late = || RoundTrips::of(setup.network, 0).late(*setup.routing.timeout) > 0.0;
        let is_unreliable =
            setup.network.loss.0 > 0.0 || setup.network.queueing().is_some() || is_late();
        Self {
            rules: setup.rules(),
            has_store: store.is_some(),
            space,
            list_length,
            is_unreliable,
            run: run.into(),
        }
    }

    /// Lets messages to the id of `node` find it.
    pub(super) fn enrol(&self, node: Peer<Wide>) {
        let life = Life { address: node.address(), number: 0 };
        self.run.borrow_mut().lives.entry(node.id()).or_insert(life);
    }
}

impl Vocabulary for ProgramNodes {
    type Id = Wide;
    type Message = Parcel;
    type Timer = Timer;
    type Command = Command;
    type Report = Report;

    fn lookup_behind(timer: &Timer) -> Option<Token> {
        if let Timer::Deadline(_, ticket) = *timer { Some(ticket) } else { None }
    }
}

impl Protocol for ProgramNodes {
    type Node = Node;

    fn step(&self, node: &mut Node, input: Input<Self>, world: &mut impl Context<Self>) {
        let (run, me) = (&mut *self.run.borrow_mut(), node.chord.peer());
        let mut step = Step { overlay: self, run, node, me, world, chain: Chain::default() };
        if let Err(what) = step.take(input) {
            let (node, now) = (self.space.plain(me.id()).0, step.world.now());
            step.run.session.fail(format!("at node {node}, at {now}, {what}"));
        }
    }
}

struct Step<'a> {
    overlay: &'a ProgramNodes,
    run: &'a mut Run,
    node: &'a mut Node,
    me: Peer<Wide>,
    world: &'a mut dyn Context<ProgramNodes>,
    chain: Chain,
}

/// An error says what the program did wrong.
type Outcome<T = ()> = Result<T, String>;

impl Step<'_> {
    fn take(&mut self, input: Input<ProgramNodes>) -> Outcome {
        match input {
            Input::Command(Command::Start { fingers, values }) => self.start(fingers, values),
            Input::Command(Command::Store(request)) => self.request(request),
            Input::Join { bootstrap } => self.join(bootstrap),
            Input::Lookup { key, ticket } => self.look_up(key, ticket),
            Input::Leave => self.give(Event::Leave),
            Input::Task { task, .. } => {
                match Task::of(task).expect("a program has only Chord's tasks") {
                    Task::Stabilize => self.give(Event::Tick { task: "stabilize" }),
                    Task::FixFingers => self.give(Event::Tick { task: "fix_fingers" }),
                    Task::CheckPredecessor => self.give(Event::Tick { task: "check_predecessor" }),
                    _ => Ok(()),
                }
            }
            Input::Message { message: parcel, .. } | Input::Timer(Timer::Own(parcel))
                if parcel.life != self.run.lives[&self.me.id()].number =>
            {
                Ok(())
            }
            Input::Message { message: Parcel { from, chain, body, .. }, .. } => {
                self.follow(chain);
                self.give(Event::Message { from: self.decimal(from), body: &body.0 })
            }
            Input::Timer(Timer::Own(Parcel { chain, body, .. })) => self.wake(chain, &body),
            Input::Timer(Timer::Deadline(number, _)) => {
                self.end_lookup(number, Err(Cause::Deadline));
                Ok(())
            }
            Input::Timer(Timer::Access(ticket)) => {
                self.end_access(ticket, storage::Outcome::Failed);
                Ok(())
            }
            Input::Timer(Timer::Join) => {
                self.world.report(protocol::Report::JoinFailed);
                Ok(())
            }
        }
    }

    fn start(
        &mut self,
        fingers: Vec<Option<Peer<Wide>>>,
        values: Option<Vec<(Wide, u32)>>,
    ) -> Outcome {
        let (name, chord) = (|peer: Peer<Wide>| self.decimal(peer.id()), &self.node.chord);
        let mut fingers = fingers;
        fingers[0] = chord.table.successor();
        let stored =
            |(key, number)| Stored { key: self.decimal(key), value: storage::first_text(number) };
        let event = Event::Start {
            predecessor: chord.predecessor().map(name),
            successors: chord.table.successors().iter().copied().map(name).collect(),
            fingers: fingers.iter().map(|finger| finger.map(name)).collect(),
            values: values.map(|values| values.into_iter().map(stored).collect()),
        };
        self.node.fingers = fingers;
        self.give(event)
    }

    fn join(&mut self, via: Peer<Wide>) -> Outcome {
        self.run.lives.entry(self.me.id()).and_modify(|life| life.number += 1);
        *self.node = Node::joiner(self.me);
        let patience = self.overlay.rules.routing.timeout.times(TIMEOUTS_TO_JOIN);
        self.node.join_timer = Some(self.world.set_timer(patience, Timer::Join));
        self.give(Event::Join { via: self.decimal(via.id()) })
    }

    fn look_up(&mut self, key: Wide, ticket: Token) -> Outcome {
        self.run.tickets_given += 1;
        let (number, wait) = (self.run.tickets_given, *self.overlay.rules.routing.deadline);
        let deadline = self.world.set_timer(wait, Timer::Deadline(number, ticket));
        self.run.lookups.insert(number, Lookup { ticket, deadline, visited: Vec::new(), key });
        self.follow(Chain { lookup: Some(number), length: 0 });
        self.give(Event::Lookup { ticket: number, key: self.decimal(key) })
    }

    /// A program does not say whom it takes for dead. Where that can be a mistake, dropping its
    /// successor at a timer counts as such.
    fn wake(&mut self, chain: Chain, body: &Body) -> Outcome {
        self.follow(chain);
        let successor = self.node.chord.table.successor().filter(|_| self.overlay.is_unreliable);
        let reply = self.ask(Event::Timer { body: &body.0 })?;
        let list = reply.state.as_ref().and_then(|state| state.successors.as_ref());
        if let Some((old, list)) = successor.zip(list)
            && !list.contains(&Some(self.overlay.space.plain(old.id())))
        {
            self.report(chord_node::Report::Suspected(old.address()));
        }
        self.carry_out(reply)
    }

    /// Counts this node among the hops of the lookup that `chain` is for.
    fn follow(&mut self, chain: Chain) {
        self.chain = Chain { length: chain.length + 1, ..chain };
        let lookup = chain.lookup.and_then(|number| self.run.lookups.get_mut(&number));
        let Some(Lookup { ticket, visited, .. }) =
            lookup.filter(|it| !it.visited.contains(&self.me))
        else {
            return;
        };
        self.world.report_lookup(*ticket, LookupEvent::Routed);
        if let Some(&from) = visited.last().filter(|_| self.world.is_tracing()) {
            let hops = visited.len() as u32;
            self.world.report_lookup(*ticket, LookupEvent::Referred { from, to: self.me, hops });
        }
        visited.push(self.me);
    }

    fn give(&mut self, event: Event<'_>) -> Outcome {
        let reply = self.ask(event)?;
        self.carry_out(reply)
    }

    fn ask(&mut self, event: Event<'_>) -> Outcome<Reply> {
        let (node, now_ms) = (self.decimal(self.me.id()), milliseconds(self.world.now().micros()));
        let random = self.run.rng.next_u32();
        self.run.session.ask(&exchange::Input { event, node, now_ms, random })
    }

    fn decimal(&self, id: Wide) -> Decimal {
        Decimal(self.overlay.space.plain(id).0)
    }
}

impl Wire for Parcel {
    fn name(&self) -> &'static str {
        custom::MESSAGE_NAME
    }

    fn contents(&self, _: Space) -> Vec<protocol::Content> {
        vec![protocol::Content::Text(self.body.0.get().to_owned())]
    }

    fn size(&self) -> Size {
        Size { ids: 0, payload: self.body.compact_length() }
    }

    fn tokens(&self) -> [Option<Token>; 2] {
        [None; 2]
    }
}
