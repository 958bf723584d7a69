//! One timed run: the queue chooses each event, and the world applies it.

use serde::{Deserialize, Serialize};

use super::arrivals::Arrivals;
use super::host::{Appointment, Event, Next};
use super::living::Director;
use super::measure::{Tally, Timeline, census};
use super::queue::{Due, Lead};
use super::random::{Concern, Luck};
use super::search::Searcher;
use super::world::World;
use super::{Digest, Finding, Setup, Trace};
use crate::id::{Id, with_id_type};
use crate::time::Time;

/// What a run leaves behind. It must come back from JSON exactly, for resuming and for shards.
#[derive(Serialize, Deserialize)]
pub(crate) struct Outputs {
    pub tally: Tally,
    pub digest: Digest,
    /// Only a living ring has one.
    pub timeline: Option<Timeline>,
    pub findings: Vec<Finding>,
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

/// Runs repeat number `repeat` of a valid `setup`. In a search, that is one schedule.
pub(crate) fn run(setup: &Setup<'_>, repeat: u64, watcher: &mut dyn Watcher) -> Outputs {
    if let Some(search) = setup.search {
        return Searcher::new(setup, search).run(repeat);
    }
    let luck = setup.luck(repeat);
    with_id_type!(setup.ring.space(), I => Run::<I>::new(setup, luck, watcher).finish())
}

const EVENTS_PER_PROGRESS_REPORT: u64 = 1 << 16;

pub(super) struct Run<'a, I> {
    setup: &'a Setup<'a>,
    luck: Luck,
    watcher: &'a mut dyn Watcher,
    pub world: World<I>,
    /// `None` on a frozen ring, and after the end, while the last lookups finish.
    pub director: Option<Director<'a, I>>,
    arrivals: Arrivals<I>,
    /// How many more random lookups are to be measured.
    quota: u64,
    tally: Tally,
    pub findings: Vec<Finding>,
}

impl<'a, I: Id> Run<'a, I> {
    pub fn new(setup: &'a Setup<'a>, luck: Luck, watcher: &'a mut dyn Watcher) -> Self {
        let mut world = World::<I>::new(setup, luck, watcher.wants_traces());
        let director = setup.is_living().then(|| Director::new(setup, luck, &mut world));
        for (position, lookup) in setup.lookups.list.iter().enumerate() {
            let at = lookup.at.unwrap_or(setup.warmup);
            world.host.queue.appoint(at, Appointment::ExactLookup(position));
        }
        if let Some(end) = setup.fixed_end() {
            world.host.queue.appoint(end, Appointment::End);
        }
        let arrivals =
            Arrivals::new(setup.lookups, setup.ring.space(), luck.stream(Concern::Workload));
        let quota = setup.lookups.quota(setup.duration).unwrap_or(u64::MAX);
        let (tally, findings) = Default::default();
        let mut run =
            Self { setup, luck, watcher, world, director, arrivals, quota, tally, findings };
        run.plan_arrival(setup.lookups_start());
        run
    }

    /// Lets `span` pass, for a chooser that acts in between. The run then never ends by itself.
    pub fn advance(&mut self, span: Time) {
        self.world.host.queue.appoint(span, Appointment::End);
        let is_before_end = |due: &Next<I>| !matches!(due, Due::Appointment(Appointment::End));
        while let Some(due) = self.world.host.queue.pop().filter(is_before_end) {
            self.apply(due);
            if !self.world.host.news.is_empty() {
                self.pass_on_news();
            }
        }
    }

    fn finish(mut self) -> Outputs {
        let mut events = 0u64;
        while let Some(due) = self.pop() {
            self.apply(due);
            if !self.world.host.news.is_empty() {
                self.pass_on_news();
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

    /// Takes what is next, and has the nodes of later events on their way from memory meanwhile.
    #[inline(always)]
    fn pop(&mut self) -> Option<Next<I>> {
        let World { host, nodes, .. } = &mut self.world;
        host.queue.pop_foreseeing(
            #[inline(always)]
            |event, lead, timers| {
                if let Some(node) = event.node() {
                    nodes.prefetch(node, lead);
                }
                if let Lead::Near = lead {
                    timers.prefetch(event.reply_to());
                }
            },
        )
    }

    #[inline(always)]
    pub fn apply(&mut self, due: Next<I>) {
        let world = &mut self.world;
        match (due, &mut self.director) {
            (Due::Event(Event::Delivery(delivery)), _) => world.deliver(delivery),
            (Due::Event(Event::Arrival), _) => self.start_random_lookup(),
            (Due::Timer(wait), _) => world.fire(wait),
            (Due::Appointment(Appointment::ExactLookup(position)), _) => {
                self.start_exact_lookup(position);
            }
            (Due::Appointment(Appointment::End), _) => self.end(),
            (Due::Event(Event::Tick { node, beat }), Some(director)) => {
                director.life.tick(world, node, beat);
            }
            (Due::Event(Event::JoinRetry(node)), Some(director)) => {
                director.life.retry_join(world, node, None);
            }
            (Due::Event(Event::Layer(planned)), Some(director)) => {
                director.carry_out_for_layer(world, planned);
            }
            (Due::Appointment(Appointment::Living(plan)), Some(director)) => {
                director.carry_out(world, plan);
            }
            (_, None) => {}
        }
    }

    pub fn pass_on_news(&mut self) {
        match &mut self.director {
            Some(director) => director.life.take_news(&mut self.world),
            None => self.world.host.news.clear(),
        }
    }

    /// Plans the next random lookup, if there is one, at least `pause` from now.
    fn plan_arrival(&mut self, pause: Time) {
        let (gap, now) = (pause + self.arrivals.gap(), self.world.now());
        if self.quota > 0 && now + gap < self.setup.end().unwrap_or(Time::NEVER) {
            self.world.host.queue.post(gap, Event::Arrival);
        } else if self.setup.fixed_end().is_none() {
            self.world.host.queue.appoint(self.setup.script_end() - now, Appointment::End);
        }
    }

    fn start_random_lookup(&mut self) {
        let (origins, nodes) = (&self.world.origins, &self.world.nodes);
        let origin = self.arrivals.origin(origins, |node, lead| nodes.prefetch(node, lead));
        let key = self.arrivals.take(|| nodes.get(origin).map_or(I::ZERO, |node| node.peer().id()));
        self.quota -= u64::from(self.world.is_measuring());
        self.world.start_lookup(origin, key);
        self.plan_arrival(Time::ZERO);
    }

    fn start_exact_lookup(&mut self, position: usize) {
        let (lookup, world) = (&self.setup.lookups.list[position], &mut self.world);
        let (from, key) = (world.space.place(lookup.from), world.space.place(lookup.key));
        match world.host.oracle.member(from).filter(|&from| world.nodes.get(from).is_some()) {
            Some(origin) => world.start_lookup(origin, key),
            None => world.lose_lookup(from, key),
        }
    }

    /// Stops the timers, the churn and the measuring of the ring. Lookups go on to their ends.
    fn end(&mut self) {
        if let Some(director) = self.director.take() {
            self.findings = director.finish(&mut self.world, &mut self.tally);
        }
    }

    fn inform_watcher(&mut self) {
        for trace in self.world.host.ledger.take_traces() {
            self.watcher.lookup_ended(trace);
        }
        self.watcher.progressed((self.world.now().secs() / self.setup.expected_secs()).min(1.0));
    }

    fn measure(self) -> Outputs {
        let Self { setup, luck, mut tally, findings, world, .. } = self;
        let World { nodes, host, delivered, .. } = world;
        host.ledger.stats.add_to(&mut tally);
        tally.count("messages.total", delivered.total());
        let entries =
            census::table_entries(nodes.iter(), &host.machines, setup.ring.ids_per_machine());
        tally.histogram("table_entries", entries);
        if setup.keys.count.0 > 0 {
            let keys = census::keys(setup, luck);
            tally.histogram("load", census::load(keys, &host.oracle, &host.machines));
        }
        Outputs { tally, digest: host.digest, timeline: host.ledger.timeline, findings }
    }
}
