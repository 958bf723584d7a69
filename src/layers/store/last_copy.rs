//! The invariant of a store that a script or a search drives: only a departure takes a value's last copy.

use super::Action;
use super::node::State;
use crate::base::id::Id;
use crate::layers::stack::Stack;
use crate::protocol::Peer;
use crate::sim::{self, Checker, CheckerContext, World};

pub(super) const INVARIANT: &str = "LastCopyKept";

pub(super) struct LastCopy {
    /// For each value, whether its last copy has gone with a node, and no other has turned up since.
    is_excused: Vec<bool>,
}

impl LastCopy {
    pub fn new(values: usize) -> Self {
        Self { is_excused: vec![false; values] }
    }

    fn are_held<I: Id>(&self, world: &World<Stack<I>>) -> Vec<bool> {
        let mut are_held = vec![false; self.is_excused.len()];
        let holdings = world.nodes.iter().map(|node| &node.state::<State<I>>().holdings);
        holdings.flat_map(|it| it.numbers()).for_each(|number| are_held[number] = true);
        are_held
    }

    fn excuse_the_missing<I: Id>(&mut self, world: &World<Stack<I>>) {
        self.is_excused = self.are_held(world).into_iter().map(|is_held| !is_held).collect();
    }
}

impl<I: Id> Checker<Stack<I>> for LastCopy {
    fn invariants(&self) -> Vec<&'static str> {
        vec![INVARIANT]
    }

    fn start(&mut self, context: &mut CheckerContext<'_, Stack<I>>) {
        self.excuse_the_missing(context.world);
    }

    fn before_departure(&mut self, context: &mut CheckerContext<'_, Stack<I>>, _: Peer<I>) {
        self.check(context);
    }

    fn after_departure(&mut self, context: &mut CheckerContext<'_, Stack<I>>, _: Peer<I>) {
        self.excuse_the_missing(context.world);
    }

    fn check(&mut self, context: &mut CheckerContext<'_, Stack<I>>) {
        let mut values = self.are_held(context.world).into_iter().zip(&self.is_excused);
        if let Some(number) = values.position(|(is_held, &is_excused)| !is_held && !is_excused) {
            context
                .breach(INVARIANT, format!("a node has deleted the last copy of value {number}"));
        }
    }

    fn moves(&self, world: &World<Stack<I>>) -> Vec<sim::Action> {
        world
            .oracle()
            .members()
            .map(|it| Action::Repair(world.space.plain(it.id())).into())
            .collect()
    }
}
