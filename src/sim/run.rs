//! One timed run: the queue chooses each event, and the world applies it.

use super::host::{Appointment, Event};
use super::measure::{Tally, census};
use super::queue::Due;
use super::random::{Concern, Luck};
use super::workload::Arrivals;
use super::world::World;
use super::{Digest, Setup, Trace};
use crate::id::{Id, with_id_type};
use crate::node::Address;
use crate::time::Time;

/// What a run leaves behind.
pub(crate) struct Outputs {
    pub tally: Tally,
    pub digest: Digest,
}

/// Looks on while a run goes.
pub(crate) trait Watcher {
    /// Whether [`Watcher::lookup_ended`] is wanted. Tracing costs time.
    fn wants_traces(&self) -> bool {
        false
    }
    fn lookup_ended(&mut self, _trace: Trace) {}
    /// Now and then, the share of the run that is done.
    fn progressed(&mut self, _share: f64) {}
}

/// Watches nothing.
impl Watcher for () {}

/// Runs repeat number `repeat` of a valid `setup`.
pub(crate) fn run(setup: &Setup<'_>, repeat: u64, watcher: &mut dyn Watcher) -> Outputs {
    let luck = setup.luck(repeat);
    with_id_type!(setup.ring.space(), I => Run::<I>::new(setup, luck, watcher).finish())
}

const EVENTS_PER_PROGRESS_REPORT: u64 = 1 << 16;

struct Run<'a, I> {
    setup: &'a Setup<'a>,
    luck: Luck,
    watcher: &'a mut dyn Watcher,
    world: World<I>,
    arrivals: Arrivals,
    /// The nodes that a random lookup may start from.
    origins: Vec<Address>,
    /// How many more random lookups are to be measured.
    quota: u64,
}

impl<'a, I: Id> Run<'a, I> {
    fn new(setup: &'a Setup<'a>, luck: Luck, watcher: &'a mut dyn Watcher) -> Self {
        let world = World::<I>::new(setup, luck, watcher.wants_traces());
        let origins = world.nodes.iter().map(|node| node.peer().address()).collect();
        let arrivals = Arrivals::new(setup.lookups, setup.ring.space(), luck);
        let quota = setup.lookups.quota(setup.duration).unwrap_or(u64::MAX);
        let mut run = Self { setup, luck, watcher, world, arrivals, origins, quota };
        for (position, lookup) in setup.lookups.list.iter().enumerate() {
            let at = lookup.at.unwrap_or(setup.warmup);
            run.world.host.queue.appoint(at, Appointment::ExactLookup(position));
        }
        run.plan_arrival();
        run
    }

    fn finish(mut self) -> Outputs {
        let mut events = 0u64;
        while let Some(due) = self.world.host.queue.pop() {
            match due {
                Due::Event(Event::Delivery { from, to, message }) => {
                    self.world.deliver(from, to, message)
                }
                Due::Event(Event::Arrival) => self.start_random_lookup(),
                Due::Timer((owner, timer)) => self.world.fire(owner, timer),
                Due::Appointment(Appointment::ExactLookup(position)) => {
                    self.start_exact_lookup(position)
                }
            }
            events += 1;
            if events.is_multiple_of(EVENTS_PER_PROGRESS_REPORT) {
                self.inform_watcher();
            }
        }
        self.inform_watcher();
        debug_assert!(self.world.host.ledger.is_settled(), "every lookup ends");
        self.measure()
    }

    fn plan_arrival(&mut self) {
        let gap = self.arrivals.gap();
        if self.quota > 0 && self.world.now() + gap < self.setup.end().unwrap_or(Time::NEVER) {
            self.world.host.queue.post(gap, Event::Arrival);
        }
    }

    fn start_random_lookup(&mut self) {
        let origin = self.origins[self.arrivals.origin(self.origins.len())];
        let nodes = &self.world.nodes;
        let key = self.arrivals.key(|| nodes.get(origin).map_or(I::ZERO, |node| node.peer().id()));
        self.quota -= u64::from(self.world.is_measuring());
        self.world.start_lookup(origin, key);
        self.plan_arrival();
    }

    fn start_exact_lookup(&mut self, position: usize) {
        let (lookup, space) = (&self.setup.lookups.list[position], self.setup.ring.space());
        let origin = self.world.host.oracle.owner(space.place(lookup.from));
        self.world.start_lookup(origin.address(), space.place(lookup.key));
    }

    fn inform_watcher(&mut self) {
        for trace in self.world.host.ledger.take_traces() {
            self.watcher.lookup_ended(trace);
        }
        self.watcher.progressed((self.world.now().secs() / self.setup.expected_secs()).min(1.0));
    }

    fn measure(self) -> Outputs {
        let Self { setup, luck, world: World { nodes, host, messages_delivered, .. }, .. } = self;
        let mut tally = Tally::default();
        host.ledger.stats.add_to(&mut tally);
        tally.count("messages.total", messages_delivered);
        let entries =
            census::table_entries(nodes.iter(), &host.machines, setup.ring.ids_per_machine());
        tally.histogram("table_entries", entries);
        if setup.keys.count.0 > 0 {
            let (mut rng, space) = (luck.stream(Concern::Keys), setup.ring.space());
            let keys = (0..setup.keys.count.0).map(|_| space.random(&mut rng));
            tally.histogram("load", census::load(keys, &host.oracle, &host.machines));
        }
        Outputs { tally, digest: host.digest }
    }
}
