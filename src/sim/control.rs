//! A world with its protocol's type erased. Churn, scripts and the search act through these traits,
//! and so are compiled once.
//!
//! Each method leaves the world consistent: the oracle and the checkers have heard all that came
//! of it.

use std::any::Any;

use rustc_hash::FxHashMap;

use super::measure::{Metrics, Timeline};
use super::{Action, Digest, Findings, Trace};
use crate::base::{PlainId, Result, Space, Time};
use crate::protocol::{Address, Content, TaskId, Token, Traffic};

pub(crate) trait Control: Observe + Advance + ChangeMembership + Intercept {
    fn erased(&mut self) -> &mut dyn Control;
}

/// Something that the run has planned for itself, as opposed to a node's message or timer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Plan {
    /// A node's periodic timer, by its position among the maintenance's periods.
    Tick {
        node: Address,
        timer: u8,
    },
    /// A joiner is handed another member.
    JoinRetry(Address),
    Checker(CheckerEvent),
    /// The entry of `lookups.list` at this position.
    ExactLookup(usize),
    /// The script's next step.
    ScriptStep,
    /// The next machine of the flash crowd at this position in the script.
    FlashCrowd {
        position: usize,
        arrived: u64,
    },
    Churn(ChurnEvent),
    /// The churn stops, and the nodes that a checker has asked for come back.
    Recall,
    /// The pause of this machine is over.
    Resume(u32),
    Sample,
    /// The caller gets control back.
    Pause,
    End,
}

/// What a checker has asked to be told of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct CheckerEvent {
    pub checker: u8,
    pub tag: u8,
    pub node: Address,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum ChurnEvent {
    Join,
    Departure,
    /// Of the machine of this node.
    SessionEnd(Address),
    Return(Token),
    /// The churn trace's next event.
    Traced,
}

/// One event, for those who follow a run an event at a time.
pub(crate) enum Occurrence {
    Plan(Plan),
    Message(Heard),
    /// Of this node.
    Timer(PlainId),
    Other,
}

/// A message that has come to the end of its way.
#[derive(Clone)]
pub(crate) struct Heard {
    pub name: &'static str,
    pub contents: Vec<Content>,
    pub from: Address,
    pub to: Address,
    /// Whether no node runs there any more.
    pub is_in_vain: bool,
    pub traffic: Traffic,
    pub tokens: [Option<Token>; 2],
}

/// A message that has been taken out of the network.
pub(crate) struct Intercepted {
    pub name: &'static str,
    pub from: (Address, PlainId),
    pub to: (Address, PlainId),
    pub traffic: Traffic,
    /// The timers that wait on it.
    pub tokens: [Option<Token>; 2],
    pub contents: Box<dyn Any>,
}

pub(crate) trait Observe {
    fn space(&self) -> Space;
    fn now(&self) -> Time;
    /// Whether the warm-up is over.
    fn is_measuring(&self) -> bool;

    /// The members that run, in no order.
    fn running_members(&self) -> &[Address];
    /// `None` unless a node runs at `node`, be it a member or still joining.
    fn id_at(&self, node: Address) -> Option<PlainId>;
    fn machine_of(&self, node: Address) -> u32;
    /// Where the network fixes one.
    fn round_trip(&self, from: Address, to: Address) -> Option<Time>;
    /// The member that has `id`, be it running or unreachable.
    fn member(&self, id: PlainId) -> Option<Address>;
    /// The same, or else the joiner that has it.
    fn address_of(&self, id: PlainId) -> Option<Address>;
    /// Whether a request would reach a node at `node`.
    fn hears_requests(&self, node: Address) -> bool;
    /// Whether `id` is a joiner whose last attempt has failed.
    fn is_waiting_to_retry(&self, id: PlainId) -> bool;
    /// How many members and joiners there are.
    fn ids_taken(&self) -> usize;
    fn owner_of(&self, key: PlainId) -> PlainId;

    fn findings(&self) -> &Findings;
    /// If the ring is ideal, when it last was not.
    fn ideal_since(&self) -> Option<Time>;
    /// The actions of the overlay's own that a search may try now.
    fn moves(&self) -> Vec<Action>;
    fn allows(&self, action: &Action) -> bool;
    /// Whether the checkers have judged all that is promised of a quiet ring.
    fn are_checkers_settled(&self) -> bool;

    fn is_running(&self, node: Address) -> bool {
        self.id_at(node).is_some()
    }

    /// The node that runs under `id`.
    fn running(&self, id: PlainId) -> Option<Address> {
        self.address_of(id).filter(|&node| self.is_running(node))
    }
}

pub(crate) trait Advance {
    /// Applies messages, timers and random lookups in their order, until something else is due or
    /// the `budget` of events is spent. `None` with some budget left means that nothing will happen.
    fn advance(&mut self, budget: &mut u64) -> Option<Plan>;
    /// Applies one event, or gives the plan that is due. `None` means that nothing will happen.
    fn advance_once(&mut self) -> Option<Occurrence>;
    /// From now on, and in the warm-up too.
    fn trace_every_lookup(&mut self);
    /// Makes the plan, or moves it.
    fn appoint(&mut self, after: Time, plan: Plan);

    fn start_random_lookups(&mut self);
    /// The lookup is unanswered at once unless a member runs at `from`.
    fn start_lookup(&mut self, from: PlainId, key: PlainId);
    fn take_traces(&mut self) -> Vec<Trace>;

    /// Has the checkers judge the present state.
    fn check(&mut self);
    fn tell_checker(&mut self, event: CheckerEvent);
    /// Tells the checkers of a script's action, once the engine has done its part.
    fn tell_of_action(&mut self, action: &Action);
    /// Fills the timeline up to now, and returns the time until the next sample.
    fn sample(&mut self) -> Time;

    /// Stops the maintenance, and takes the last look at a living ring. Lookups go on.
    fn end(&mut self, yet_to_return: Vec<PlainId>, metrics: &mut Metrics);
    /// The part of that which the checkers do.
    fn end_checks(&mut self, metrics: &mut Metrics);
    /// Closes the lookups that no node has, and adds what every run measures.
    fn finish(&mut self, metrics: &mut Metrics) -> Option<Timeline>;
    fn digest(&self) -> Digest;
    /// Fails if the run, which has applied this many `events`, must not go on.
    fn check_progress(&self, events: u64) -> Result<()>;
    /// Whether all that is left is a protocol that may never come to rest.
    fn has_nothing_to_wait_for(&self) -> bool;
}

pub(crate) trait ChangeMembership {
    /// Starts a node with `id`, which is free, and hands it the member `via` or a random one.
    fn join(&mut self, id: PlainId, machine: u32, via: Option<PlainId>) -> Address;
    /// Hands a joiner whose last attempt failed another member. Returns whether it was one.
    fn retry_join(&mut self, node: Address, via: Option<PlainId>) -> bool;
    /// Stops a running node, which is not the last running member.
    fn depart(&mut self, node: Address, is_graceful: bool);
    /// The ids that a checker has asked to have back.
    fn take_recalled(&mut self) -> Vec<PlainId>;

    fn start_timers(&mut self);
    fn tick(&mut self, node: Address, timer: u8);
    /// Has a member do one task out of turn.
    fn run_task(&mut self, node: Address, task: TaskId);

    /// Puts the machines of `nodes` on a side of their own, which no message leaves or enters.
    fn partition(&mut self, nodes: &[Address]);
    fn heal(&mut self);
    /// Pauses the machines of `nodes`.
    fn suspend(&mut self, nodes: &[Address], lasting: Time);
    fn resume(&mut self, machine: u32);
}

pub(crate) trait Intercept {
    /// Takes every message in flight whose ends are running, or among the `departed`.
    fn take_messages(&mut self, departed: &FxHashMap<Address, PlainId>) -> Vec<Intercepted>;
    fn read(&self, message: &Intercepted) -> Heard;
    fn deliver_now(&mut self, message: Intercepted);
    /// The message arrives when the run goes on.
    fn put_back(&mut self, message: Intercepted);

    /// Each timer that is set, with its node.
    fn timers(&self) -> Vec<(Token, Address, Traffic)>;
    fn fire_now(&mut self, timer: Token);
    /// Returns how long the timer had left.
    fn move_timer(&mut self, timer: Token, after: Time) -> Option<Time>;
    fn cancel_timer(&mut self, timer: Token);
}
