//! The true membership. It judges answers, and no node can see it.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::iter;

use super::random::index_from;
use crate::base::Id;
use crate::base::cache::{on_huge_pages, prefetch};
use crate::protocol::{Address, Peer};

/// Nodes in order of their ids, which is all that a rule of ownership needs.
pub(crate) trait Members<I> {
    /// The first at or after `key`, clockwise.
    fn at_or_after(&self, key: I) -> Peer<I>;
}

pub(crate) struct Oracle<I> {
    /// Made when it is first searched, which on a frozen ring may be never.
    members: OnceCell<BTreeMap<I, Address>>,
    /// For each slot, its member's address with the id of the member before it, so that an answer
    /// can be judged without a search.
    arcs: Vec<Peer<I>>,
}

impl<I: Id> Oracle<I> {
    /// `members` are in ring order and in rising slots, and there is at least one.
    pub fn new(members: impl DoubleEndedIterator<Item = Peer<I>> + Clone, slots: usize) -> Self {
        let mut arcs = on_huge_pages(iter::repeat_n(Peer::new(I::ZERO, Address::NOWHERE), slots));
        let previous = members.clone().next_back().into_iter().chain(members.clone());
        for (member, before) in members.zip(previous) {
            arcs[member.address().slot()] = Peer::new(before.id(), member.address());
        }
        Self { members: OnceCell::new(), arcs }
    }

    /// In ring order.
    pub fn members(&self) -> impl ExactSizeIterator<Item = Peer<I>> {
        self.by_id().iter().map(peer)
    }

    pub fn member(&self, id: I) -> Option<Address> {
        self.by_id().get(&id).copied()
    }

    /// False for an earlier life of a member, which had the same id.
    pub fn is_member(&self, node: Peer<I>) -> bool {
        self.member(node.id()) == Some(node.address())
    }

    pub fn insert(&mut self, node: Peer<I>) {
        let (before, after) = (self.before(node.id()), self.at_or_after(node.id()));
        self.by_id_mut().insert(node.id(), node.address());
        let slots = self.arcs.len().max(node.address().slot() + 1);
        self.arcs.resize(slots, Peer::new(I::ZERO, Address::NOWHERE));
        self.set_arc(before, node);
        self.set_arc(node, after);
    }

    /// `node` is not the last member.
    pub fn remove(&mut self, node: Peer<I>) {
        self.by_id_mut().remove(&node.id());
        self.arcs[node.address().slot()] = Peer::new(I::ZERO, Address::NOWHERE);
        self.set_arc(self.before(node.id()), self.at_or_after(node.id()));
    }

    /// The last member before `key`.
    pub fn before(&self, key: I) -> Peer<I> {
        let before =
            self.by_id().range(..key).next_back().or_else(|| self.by_id().last_key_value());
        peer(before.expect("a ring always has a member"))
    }

    /// Whether `node` is the first member at or after `key`.
    #[inline]
    pub fn is_at_or_after(&self, node: Peer<I>, key: I) -> bool {
        let arc = self.arcs[node.address().slot()];
        arc.address() == node.address() && key.is_in_arc(arc.id(), node.id())
    }

    /// Makes ready to judge `answer`.
    #[inline]
    pub fn prefetch(&self, answer: Option<Address>) {
        prefetch(&self.arcs, answer.map_or(0, Address::slot));
    }

    fn by_id(&self) -> &BTreeMap<I, Address> {
        // Nothing has changed yet, so each arc starts at the id of the member before it in `arcs`.
        self.members.get_or_init(|| {
            let arcs = self.arcs.iter().filter(|arc| arc.is_real());
            let ids = arcs.clone().cycle().skip(1).map(|next| next.id());
            ids.zip(arcs.map(|arc| arc.address())).collect()
        })
    }

    fn by_id_mut(&mut self) -> &mut BTreeMap<I, Address> {
        self.by_id();
        self.members.get_mut().expect("it has just been made")
    }

    fn set_arc(&mut self, before: Peer<I>, member: Peer<I>) {
        self.arcs[member.address().slot()] = Peer::new(before.id(), member.address());
    }
}

impl<I: Id> Members<I> for Oracle<I> {
    fn at_or_after(&self, key: I) -> Peer<I> {
        let found = self.by_id().range(key..).next().or_else(|| self.by_id().first_key_value());
        peer(found.expect("a ring always has a member"))
    }
}

/// Members that never change, indexed by the leading bits of their ids.
pub(crate) struct FixedMembers<I> {
    /// In ring order, and not empty.
    members: Vec<Peer<I>>,
    /// For each value of those bits, how many members have a lower one.
    starts: Vec<u32>,
}

impl<I: Id> FromIterator<Peer<I>> for FixedMembers<I> {
    fn from_iter<T: IntoIterator<Item = Peer<I>>>(members: T) -> Self {
        let members = Vec::from_iter(members);
        let mut starts = vec![0; members.len() + 1];
        members
            .iter()
            .for_each(|it| starts[index_from(it.id().top_word(), members.len()) + 1] += 1);
        (1..starts.len()).for_each(|place| starts[place] += starts[place - 1]);
        Self { members, starts }
    }
}

impl<I: Id> Members<I> for FixedMembers<I> {
    #[inline]
    fn at_or_after(&self, key: I) -> Peer<I> {
        let place = index_from(key.top_word(), self.members.len());
        let (start, end) = (self.starts[place] as usize, self.starts[place + 1] as usize);
        let before = start + self.members[start..end].partition_point(|member| member.id() < key);
        *self.members.get(before).unwrap_or(&self.members[0])
    }
}

fn peer<I: Id>((id, address): (&I, &Address)) -> Peer<I> {
    Peer::new(*id, *address)
}
