//! Judges a user's invariants, and gathers the samples of their metrics.

use std::sync::Arc;

use super::Protocol;
use super::adapter::{Adapter, Node, Sample};
use crate::base::Id;
use crate::protocol::Peer;
use crate::sim::measure::{Histogram, Metrics};
use crate::sim::{Checker, CheckerContext, Happening, Hosted};

/// An overlay that runs a user's protocol, alone or over Chord.
pub(crate) trait Runs<P: Protocol>: Hosted {
    fn own(node: &Self::Node) -> &Node<P, Self::Id>;

    fn sample(report: &Self::Report) -> Option<&Sample>;
}

impl<P: Protocol, I: Id> Runs<P> for Adapter<P, I> {
    fn own(node: &Node<P, I>) -> &Node<P, I> {
        node
    }

    fn sample(sample: &Sample) -> Option<&Sample> {
        Some(sample)
    }
}

pub(crate) struct OwnChecker<P> {
    protocol: Arc<P>,
    /// One for each of its metrics.
    histograms: Vec<Histogram>,
}

impl<P: Protocol> OwnChecker<P> {
    pub fn new(protocol: Arc<P>) -> Self {
        Self { protocol, histograms: P::METRICS.iter().map(|_| Histogram::new()).collect() }
    }

    fn check<O: Runs<P>>(&self, context: &mut CheckerContext<'_, O>) {
        let world = context.world;
        let running =
            |member: Peer<O::Id>| Some((member, &O::own(world.nodes.get(member.address())?).own));
        let members = Vec::from_iter(world.oracle().members().filter_map(running));
        let breach = |&invariant: &&'static str| {
            Some((invariant, self.protocol.check(invariant, &members).err()?))
        };
        for (invariant, what) in Vec::from_iter(P::INVARIANTS.iter().filter_map(breach)) {
            context.breach(invariant, what);
        }
    }
}

impl<P: Protocol, O: Runs<P>> Checker<O> for OwnChecker<P> {
    fn invariants(&self) -> Vec<&'static str> {
        P::INVARIANTS.to_vec()
    }

    fn observe(&mut self, context: &mut CheckerContext<'_, O>, happening: &Happening<'_, O>) {
        match *happening {
            Happening::Report(_, report)
                if let Some(it) = O::sample(report)
                    && context.world.is_measuring() =>
            {
                self.histograms[it.metric].record(it.sample)
            }
            Happening::Check if !P::INVARIANTS.is_empty() => self.check(context),
            _ => {}
        }
    }

    /// The last lookups may yet have something to record.
    fn outlasts_the_end(&self) -> bool {
        true
    }

    fn finish(self: Box<Self>, _: &mut CheckerContext<'_, O>, metrics: &mut Metrics) {
        for ((name, _), histogram) in P::METRICS.iter().zip(self.histograms) {
            metrics.histogram(name, histogram);
        }
    }
}
