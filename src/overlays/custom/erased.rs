//! A user's protocol with its type erased, as a scenario holds it.

use std::sync::Arc;

use super::adapter::{Adapter, Node};
use super::checker::OwnChecker;
use super::{Protocol, Start, script};
use crate::error::{Invalid, require};
use crate::id::{Id, with_id_type};
use crate::overlays::chord::inspect::AnyWorld;
use crate::overlays::{chord, layered};
use crate::protocol::{Address, Peer, TaskId};
use crate::sim::random::{RunSeed, Stream};
use crate::sim::start::Placement;
use crate::sim::{self, Distribution, NodeStore, World};

const STARTING_TABLES: Stream = Stream(80);
/// A node's slot, its entry in the oracle, and the allocator's share.
const BYTES_PER_NODE: usize = 300;

pub(crate) trait Erased: Send + Sync {
    fn name(&self) -> &'static str;
    fn is_over_chord(&self) -> bool;
    fn do_hops_reach_the_owner(&self) -> bool;
    /// Whether it has invariants or metrics, which need a checker even on a frozen ring.
    fn has_checks(&self) -> bool;
    fn periods(&self) -> Vec<(TaskId, Distribution)>;
    fn validate(&self, setup: &chord::Setup<'_>) -> Result<(), Invalid>;
    /// About how many bytes its nodes take.
    fn memory(&self, setup: &chord::Setup<'_>) -> usize;

    /// The world at time zero.
    fn world(
        self: Arc<Self>,
        setup: &chord::Setup<'_>,
        engine: &sim::Setup<'_>,
        seed: RunSeed,
        is_tracing: bool,
    ) -> AnyWorld;
}

impl<P: Protocol> Erased for P {
    fn name(&self) -> &'static str {
        P::NAME
    }

    fn is_over_chord(&self) -> bool {
        P::OVER_CHORD
    }

    fn do_hops_reach_the_owner(&self) -> bool {
        P::HOPS_REACH_THE_OWNER
    }

    fn has_checks(&self) -> bool {
        !P::INVARIANTS.is_empty() || !P::METRICS.is_empty()
    }

    fn periods(&self) -> Vec<(TaskId, Distribution)> {
        (0..=u8::MAX)
            .map(script::task)
            .zip(self.tasks().into_iter().map(|period| period.0))
            .collect()
    }

    fn validate(&self, setup: &chord::Setup<'_>) -> Result<(), Invalid> {
        let (name, most) = (P::NAME, script::MOST_TASKS);
        Protocol::validate(self).map_err(|message| Invalid::new("overlay", message))?;
        require!(
            self.tasks().len() <= most,
            "overlay",
            "`{name}` has over the limit of {most} tasks"
        );
        self.tasks().iter().try_for_each(|period| period.0.validate_period("overlay"))?;
        if setup.search.is_some() && !P::OVER_CHORD && P::INVARIANTS.is_empty() {
            let message = format!(
                "there is nothing to check: `{name}` declares no invariant, and has no ideal state"
            );
            return Err(Invalid::new("search", message)
                .help("a protocol declares them in `INVARIANTS`".to_owned()));
        }
        require!(
            setup.maintenance.is_none()
                || self.joiner(Peer::new(0u64, Address::first(0))).is_some(),
            "maintenance",
            "`{name}` runs only on a frozen ring: it has no `joiner`"
        );
        Ok(())
    }

    fn memory(&self, setup: &chord::Setup<'_>) -> usize {
        let (nodes, space) = (setup.ids().size(), setup.ids().space());
        let peer = with_id_type!(space, I => size_of::<Peer<I>>());
        nodes.saturating_mul(
            self.table_size(nodes).saturating_mul(peer).saturating_add(BYTES_PER_NODE),
        )
    }

    fn world(
        self: Arc<Self>,
        setup: &chord::Setup<'_>,
        engine: &sim::Setup<'_>,
        seed: RunSeed,
        is_tracing: bool,
    ) -> AnyWorld {
        with_id_type!(setup.ids().space(), I => world::<P, I>(self, setup, engine, seed, is_tracing))
    }
}

fn world<P: Protocol, I: Id>(
    protocol: Arc<P>,
    setup: &chord::Setup<'_>,
    engine: &sim::Setup<'_>,
    seed: RunSeed,
    is_tracing: bool,
) -> AnyWorld {
    let placement = Placement::<I>::new(&setup.ids(), seed);
    let peers = &Vec::from_iter((0..placement.ids.len()).map(|slot| placement.peer(slot)));
    let mut ring = Start { peers, rng: seed.generator(STARTING_TABLES) };
    let mut node_at =
        |slot: usize| Node { me: peers[slot], own: protocol.start(peers[slot], &mut ring) };
    let (adapter, checker) =
        (Adapter::new(protocol.clone(), setup, seed), OwnChecker::new(protocol.clone()));
    // A constant condition, so that only one of the two worlds is compiled.
    if P::OVER_CHORD {
        return AnyWorld::Chord(layered::world(
            setup, engine, seed, is_tracing, adapter, node_at, checker,
        ));
    }
    AnyWorld::Other(World::new(
        engine,
        seed,
        is_tracing,
        adapter,
        |start| {
            NodeStore::new(start.slots().map(|slot| start.is_running(slot).then(|| node_at(slot))))
        },
        |_| vec![Box::new(checker)],
    ))
}
