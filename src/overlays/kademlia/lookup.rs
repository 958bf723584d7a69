//! Section 2.3: ask the nearest nodes not yet asked, alpha at a time, until the k nearest have replied.
//! When a round brings no closer node, ask all the rest of them at once.

use super::{Kademlia, Message, Step, Timer};
use crate::overlay::{Context, Id, Peer, Ticket};

#[derive(Clone, Copy)]
pub(super) enum Purpose {
    User(Ticket),
    Join,
    Refresh,
}

pub(super) struct Lookup<I> {
    key: I,
    purpose: Purpose,
    /// The nodes that it has heard of, nearest first.
    seen: Vec<Candidate<I>>,
    requests_out: usize,
    /// The requests that have ended since one brought a closer node. Alpha of them are a round.
    fruitless: usize,
    /// Whether the rest of the origin's table has been added, to make up for silent nodes.
    has_whole_table: bool,
}

struct Candidate<I> {
    distance: I,
    peer: Peer<I>,
    /// The referrals from the origin to it.
    hops: u16,
    progress: Progress,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Unasked,
    Asked,
    Replied,
    Silent,
}

impl<I: Id> Step<'_, '_, I> {
    pub(super) fn start_lookup(&mut self, key: I, purpose: Purpose) {
        let depth = self.node.buckets.depth_of(key);
        if self.context.is_maintained()
            && matches!(purpose, Purpose::User(_))
            && !self.node.used.contains(&depth)
        {
            self.node.used.push(depth);
        }
        let seen = Vec::with_capacity(4 * self.rules.k);
        let mut lookup =
            Lookup { key, purpose, seen, requests_out: 0, fruitless: 0, has_whole_table: false };
        let known = self.node.buckets.nearest(key, self.rules.k, &self.node.failures.stale());
        // Stale contacts are the last resort.
        let known = if known.is_empty() { self.node.buckets.all() } else { &known };
        lookup.hear_of(known, self.context.me(), 1, self.context);
        self.node.lookups_started += 1;
        self.node.lookups.insert(self.node.lookups_started, lookup);
        self.go_on(self.node.lookups_started);
    }

    pub(super) fn on_nodes(&mut self, number: u64, from: Peer<I>, nodes: &[Peer<I>]) {
        let Some(lookup) = self.node.lookups.get_mut(&number) else { return };
        let hops = lookup.end_request(from, Progress::Replied);
        lookup.hear_of(nodes, from, hops.saturating_add(1), self.context);
        self.go_on(number);
    }

    pub(super) fn on_silent(&mut self, number: u64, silent: Peer<I>) {
        self.count_failure(silent);
        let Some(lookup) = self.node.lookups.get_mut(&number) else { return };
        lookup.end_request(silent, Progress::Silent);
        if let Purpose::User(ticket) = lookup.purpose {
            self.context.count_timeout(ticket, silent);
        }
        if !lookup.has_whole_table && lookup.nearest(self.rules.k).count() < self.rules.k {
            lookup.has_whole_table = true;
            lookup.hear_of(self.node.buckets.all(), self.context.me(), 1, self.context);
        }
        self.go_on(number);
    }

    fn go_on(&mut self, number: u64) {
        let Some(lookup) = self.node.lookups.get_mut(&number) else { return };
        let (key, mut out, mut is_over) = (lookup.key, lookup.requests_out, true);
        let Kademlia { k, alpha, .. } = *self.rules;
        let most_out = if lookup.fruitless >= alpha { usize::MAX } else { alpha };
        for candidate in lookup.nearest(k) {
            is_over &= candidate.progress == Progress::Replied;
            if out >= most_out && !is_over {
                break;
            }
            if candidate.progress == Progress::Unasked {
                (candidate.progress, out) = (Progress::Asked, out + 1);
                let timer = Timer::FindNode { lookup: number, asked: candidate.peer };
                self.context.request(candidate.peer, timer, |token| Message::FindNode(token, key));
            }
        }
        lookup.requests_out = out;
        if is_over && let Some(lookup) = self.node.lookups.remove(&number) {
            self.end_lookup(lookup);
        }
    }

    fn end_lookup(&mut self, mut lookup: Lookup<I>) {
        let (me, key) = (self.context.me(), lookup.key);
        let nearest = lookup.nearest(1).next().map(|it| (it.peer, it.hops));
        match lookup.purpose {
            Purpose::User(ticket) => {
                let nearer = nearest.filter(|(peer, _)| peer.id().xor(key) < me.id().xor(key));
                let (owner, hops) = nearer.unwrap_or((me, 0));
                self.context.answer(ticket, Some(owner), hops.into());
            }
            Purpose::Join => self.end_join(nearest.is_some()),
            Purpose::Refresh => {}
        }
    }
}

impl<I: Id> Lookup<I> {
    fn nearest(&mut self, count: usize) -> impl Iterator<Item = &mut Candidate<I>> {
        self.seen.iter_mut().filter(|it| it.progress != Progress::Silent).take(count)
    }

    /// `referrer` has named these `peers`, which are that many `hops` from the origin.
    fn hear_of(
        &mut self,
        peers: &[Peer<I>],
        referrer: Peer<I>,
        hops: u16,
        context: &mut Context<'_, Kademlia, I>,
    ) {
        let me = context.me().id();
        for &peer in peers.iter().filter(|peer| peer.id() != me) {
            let Err(place) = self.place_of(peer) else { continue };
            let distance = peer.id().xor(self.key);
            if self.seen[..place].iter().all(|closer| closer.progress == Progress::Silent) {
                self.fruitless = 0;
            }
            self.seen
                .insert(place, Candidate { distance, peer, hops, progress: Progress::Unasked });
            if let Purpose::User(ticket) = self.purpose {
                context.trace_hop(ticket, referrer, peer, hops.into());
            }
        }
    }

    /// Returns the hops to the node that was `asked`.
    fn end_request(&mut self, asked: Peer<I>, progress: Progress) -> u16 {
        self.requests_out -= 1;
        self.fruitless += 1;
        let Ok(place) = self.place_of(asked) else { return 0 };
        self.seen[place].progress = progress;
        self.seen[place].hops
    }

    /// Or else where it belongs. A node that has returned may be known by two addresses.
    fn place_of(&self, peer: Peer<I>) -> Result<usize, usize> {
        let distance = peer.id().xor(self.key);
        let first = self.seen.partition_point(|it| it.distance < distance);
        let mut alike =
            (first..self.seen.len()).take_while(|&it| self.seen[it].distance == distance);
        alike.find(|&place| self.seen[place].peer == peer).ok_or(first)
    }
}
