//! The invariant of a store that a script or a search drives: only a departure takes a value's last copy.

use super::node::State;
use crate::base::Id;
use crate::layers::stack::Stack;

use crate::sim::{Checker, CheckerContext, Happening, World};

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
        // A key that a script has put is not among them.
        let numbers = holdings.flat_map(|it| it.numbers()).filter(|&it| it < self.is_excused.len());
        numbers.for_each(|number| are_held[number] = true);
        are_held
    }
}

impl<I: Id> Checker<Stack<I>> for LastCopy {
    fn invariants(&self) -> Vec<&'static str> {
        vec![INVARIANT]
    }

    fn observe(
        &mut self,
        context: &mut CheckerContext<'_, Stack<I>>,
        happening: &Happening<'_, Stack<I>>,
    ) {
        match happening {
            Happening::RunStarted | Happening::Departed(_) => {
                self.is_excused =
                    self.are_held(context.world).into_iter().map(|is_held| !is_held).collect();
            }
            Happening::Departing(_) | Happening::Check => {
                let mut values = self.are_held(context.world).into_iter().zip(&self.is_excused);
                if let Some(number) =
                    values.position(|(is_held, &is_excused)| !is_held && !is_excused)
                {
                    context.breach(
                        INVARIANT,
                        format!("a node has deleted the last copy of value {number}"),
                    );
                }
            }
            _ => {}
        }
    }
}
