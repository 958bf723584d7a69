//! The simulator's copy of the pointers that a program has stated for one node.

use std::iter;

use crate::base::{Id, Wide};
use crate::overlays::chord::node::{self as chord, Table, maintenance};
use crate::protocol::{self, Address, Peer, Token};

type Pointer = Option<Peer<Wide>>;

pub(crate) struct Node {
    pub(super) chord: chord::Node<Wide>,
    /// One for each slot. A Chord node keeps only the distinct ones, which would hide a wrong slot.
    pub(super) fingers: Vec<Pointer>,
    /// Set until it is a member.
    pub(super) join_timer: Option<Token>,
}

/// What a reply says of a node's pointers. A part that is `None` is unchanged.
pub(super) struct Update {
    pub successors: Option<Vec<Peer<Wide>>>,
    pub predecessor: Option<Pointer>,
    pub fingers: Option<Vec<Pointer>>,
}

impl Node {
    pub(super) fn around(chord: chord::Node<Wide>) -> Self {
        Self { chord, fingers: Vec::new(), join_timer: None }
    }

    pub(super) fn joiner(me: Peer<Wide>) -> Self {
        Self::around(chord::Node::new(Table::new(me, &[], &[]), None))
    }

    /// Lists have at most `r` entries, and there are `bits` fingers.
    pub(super) fn update(&mut self, update: Update, r: usize, bits: u32) {
        let me = self.chord.peer();
        let mut list = match update.successors {
            Some(stated) => list_of(me, &stated, r),
            None => self.chord.table.successors().to_vec(),
        };
        if self.join_timer.is_some() {
            list.retain(|&entry| entry != me);
        }
        let predecessor = update.predecessor.unwrap_or(self.chord.predecessor());
        let predecessor = predecessor.or((list == [me]).then_some(me));

        if let Some(fingers) = update.fingers {
            self.fingers = fingers;
        }
        self.fingers.resize(bits as usize, None);
        self.fingers[0] = list.first().copied();
        let mut distinct = Vec::from_iter(self.fingers.iter().flatten().copied());
        distinct.dedup();
        distinct.retain(|&finger| finger != me && finger.is_real());
        distinct.sort_by_key(|finger| me.id().distance_to(finger.id()));
        distinct.dedup();
        let state = maintenance::State::new(predecessor, Vec::new());
        self.chord = chord::Node::new(Table::new(me, &list, &distinct), Some(state));
    }
}

/// It stops before the first repeat or the node itself, unless it starts with that.
fn list_of(me: Peer<Wide>, stated: &[Peer<Wide>], r: usize) -> Vec<Peer<Wide>> {
    if stated.first() == Some(&me) {
        return vec![me];
    }
    let is_new =
        |&(at, entry): &(usize, &Peer<Wide>)| *entry != me && !stated[..at].contains(entry);
    iter::zip(0..r, stated).take_while(is_new).map(|(_, &entry)| entry).collect()
}

impl protocol::Node for Node {
    type Id = Wide;

    fn peer(&self) -> Peer<Wide> {
        self.chord.peer()
    }

    fn known(&self) -> impl Iterator<Item = Address> {
        self.chord.known()
    }
}
