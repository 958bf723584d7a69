//! A user's protocol as an overlay. One that runs over Chord is a layer, which builds on this.

use std::sync::Arc;

use super::{Action, Adapter, MESSAGE_NAME, Node, OwnChecker, Protocol, Start, script};
use crate::base::{Id, Invalid, require, with_id_type};
use crate::overlays::chord::inspect::AnyWorld;
use crate::overlays::{Abilities, Forecast, Overlay, Usage, Watch, chord};
use crate::protocol::{Address, Peer, TaskId};
use crate::sim::random::{RunSeed, Stream};
use crate::sim::search::Profile;
use crate::sim::start::Placement;
use crate::sim::{self, Distribution, NodeStore, RoundTrips, Setup, World};

const STARTING_TABLES: Stream = Stream(80);
/// A node's slot, its entry in the oracle, and the allocator's share.
const BYTES_PER_NODE: usize = 300;
const BYTES_PER_RUN: u64 = 2_000_000;
/// Some schedules of a search do without a task, since it may hide a flaw.
const TASK_WEIGHTS: &[usize] = &[0, 4, 16, 32];

pub(crate) struct Custom<P>(pub Arc<P>);

impl<P: Protocol> Custom<P> {
    /// Gives the node for each slot of the starting ring.
    pub fn starting_nodes<I: Id>(
        &self,
        setup: &Setup<'_>,
        seed: RunSeed,
    ) -> impl FnMut(usize) -> Node<P, I> + use<P, I> {
        let (placement, protocol) = (Placement::<I>::new(&setup.ids, seed), self.0.clone());
        let peers = Vec::from_iter((0..placement.ids.len()).map(|slot| placement.peer(slot)));
        let mut rng = seed.generator(STARTING_TABLES);
        move |slot| Node {
            me: peers[slot],
            own: protocol.start(peers[slot], &mut Start { peers: &peers, rng: &mut rng }),
        }
    }

    /// About how many bytes its nodes take.
    pub fn memory(&self, setup: &Setup<'_>) -> u64 {
        let (nodes, peer) =
            (setup.ids.size(), with_id_type!(setup.ids.space(), I => size_of::<Peer<I>>()));
        nodes.saturating_mul(
            self.0.table_size(nodes).saturating_mul(peer).saturating_add(BYTES_PER_NODE),
        ) as u64
    }

    pub fn add_tasks_to(&self, setup: &mut Setup<'_>) {
        // Its invariants and metrics need a checker, even on a frozen ring.
        setup.has_workload |= !P::INVARIANTS.is_empty() || !P::METRICS.is_empty();
        setup
            .maintenance
            .iter_mut()
            .for_each(|maintenance| maintenance.periods.extend(self.periods()));
    }

    pub fn has_task(&self, action: &sim::Action) -> bool {
        Action::of(action)
            .is_some_and(|Action::Tick { task, .. }| usize::from(task) < self.0.tasks().len())
    }

    pub fn validate_settings(&self, setup: &Setup<'_>) -> Result<(), Invalid> {
        let (name, most) = (P::NAME, script::MOST_TASKS);
        self.0.validate().map_err(|message| Invalid::new("overlay", message))?;
        require!(
            self.0.tasks().len() <= most,
            "overlay",
            "`{name}` has over the limit of {most} tasks"
        );
        self.0.tasks().iter().try_for_each(|period| period.0.validate_period("overlay"))?;
        require!(
            setup.maintenance.is_none()
                || self.0.joiner(Peer::new(0u64, Address::first(0))).is_some(),
            "maintenance",
            "`{name}` runs only on a frozen ring: it has no `joiner`"
        );
        Ok(())
    }

    pub fn describe_tasks_to(&self, profile: &mut Profile) {
        profile.tasks.extend(self.periods().map(|(task, _)| (task, TASK_WEIGHTS)));
        profile.hides_requests = true;
    }

    pub fn abilities_alone() -> Abilities {
        Abilities { counts_the_owner: P::HOPS_REACH_THE_OWNER, ..Abilities::default() }
    }

    pub fn names_of_messages() -> Vec<&'static str> {
        [P::MESSAGES, &[MESSAGE_NAME]].concat()
    }

    fn periods(&self) -> impl Iterator<Item = (TaskId, Distribution)> {
        (0..=u8::MAX).map(script::task).zip(self.0.tasks().into_iter().map(|period| period.0))
    }
}

impl<P: Protocol> Overlay for Custom<P> {
    fn name(&self) -> String {
        P::NAME.to_owned()
    }

    fn usage(&self, path: &str) -> Usage {
        // `Context::request` goes by these.
        if ["routing.retries", "routing.timeout_round_trips"].contains(&path) {
            Usage::Taken
        } else {
            Usage::Refused
        }
    }

    fn abilities(&self) -> Abilities {
        Self::abilities_alone()
    }

    fn ring(&self) -> Option<&chord::Settings> {
        None
    }

    fn message_names(&self) -> Vec<&'static str> {
        Self::names_of_messages()
    }

    fn complete(&self, setup: &mut Setup<'_>) {
        self.add_tasks_to(setup);
    }

    fn validate(&self, setup: &Setup<'_>, _: u64) -> Result<(), Invalid> {
        self.validate_settings(setup)?;
        if setup.search.is_some() && P::INVARIANTS.is_empty() {
            let message = format!(
                "there is nothing to check: `{}` declares no invariant, and has no ideal state",
                P::NAME
            );
            return Err(Invalid::new("search", message)
                .help("a protocol declares them in `INVARIANTS`".to_owned()));
        }
        Ok(())
    }

    fn refusal_of(&self, action: &sim::Action) -> Option<String> {
        let why = match Action::of(action) {
            Some(Action::Tick { task, .. }) => format!("the overlay has no task number {task}"),
            None => "this is one of Chord's tasks or of its layers'; `Tick(id: ...)` runs one of this overlay's".to_owned(),
        };
        (!self.has_task(action)).then_some(why)
    }

    fn forecast(&self, setup: &Setup<'_>, round_trips: &RoundTrips) -> Forecast {
        let memory = self.memory(setup).saturating_add(BYTES_PER_RUN);
        Forecast { memory, warnings: Vec::from_iter(setup.late_replies(round_trips)) }
    }

    fn describe_to(&self, profile: &mut Profile) {
        self.describe_tasks_to(profile);
    }

    fn world(&self, setup: &Setup<'_>, seed: RunSeed, watch: Watch) -> AnyWorld {
        AnyWorld::Other(with_id_type!(setup.ids.space(), I => {
            let mut node_at = self.starting_nodes::<I>(setup, seed);
            World::new(
                setup,
                seed,
                watch.traces_lookups(),
                Adapter::<P, I>::new(self.0.clone(), setup, seed),
                |start| NodeStore::new(start.slots().map(|slot| start.is_running(slot).then(|| node_at(slot)))),
                |_| vec![sim::Attendant::Checker(Box::new(OwnChecker::new(self.0.clone())))],
            )
        }))
    }
}
