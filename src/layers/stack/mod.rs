//! Chord with layers on it. An input passes through each layer in turn, until one takes it or it reaches
//! Chord, which runs unchanged. So Chord's checkers, its search and its explorer work as ever.

mod node;
mod overlay;

pub(crate) use node::{
    Below, ChordStep, Command, Event, Interposer, Layer, LayerContext, Message, Node, PartContext,
    Report, Stack,
};
pub(crate) use overlay::{Builder, LayerSettings, Layered};

use crate::base::Id;
use crate::overlays::chord::OnChord;
use crate::overlays::chord::node::{self as chord, Chord, Rules};
use crate::protocol::{Peer, Traffic};
use crate::sim::{Hosted, Members, Oracle};

impl<I: Id> Hosted for Stack<I> {
    const MIXES_TOKENS_UP: bool = true;
    const CAUSE_OF_STORMS: Option<[&str; 2]> = Chord::<I>::CAUSE_OF_STORMS;

    fn maintenance_traffic(&self) -> Vec<(Traffic, &'static str)> {
        let of_layers = self.layers.iter().flat_map(|layer| layer.maintenance_traffic());
        chord::traffic::MAINTENANCE.iter().chain(of_layers).copied().collect()
    }

    fn owner(members: &impl Members<I>, key: I) -> Peer<I> {
        Chord::owner(members, key)
    }

    fn is_owner(oracle: &Oracle<I>, node: Peer<I>, key: I) -> bool {
        Chord::is_owner(oracle, node, key)
    }

    fn acquaintances(&self) -> usize {
        self.chord.acquaintances()
    }

    fn joiner(&self, me: Peer<I>, acquaintances: Vec<Peer<I>>) -> Node<I> {
        Node::new(self.chord.joiner(me, acquaintances), self.layers.iter().map(|it| it.joiner(me)))
    }

    fn has_users(&self, machine: impl Fn() -> u32) -> bool {
        self.layers.iter().all(|layer| layer.has_users(machine()))
    }

    fn comes_to_rest(&self) -> bool {
        self.layers.iter().all(|layer| layer.comes_to_rest())
    }
}

impl<I: Id> OnChord for Stack<I> {
    fn chord_rules(&self) -> &Rules {
        &self.chord.rules
    }

    fn chord_report(report: &Report<I>) -> Option<&chord::Report<I>> {
        if let Report::Chord(report) = report { Some(report) } else { None }
    }
}
