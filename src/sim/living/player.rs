//! Plays a script.

use std::collections::{BTreeMap, BTreeSet};

use super::churn::Churner;
use super::holding::Holding;
use super::population::{Arrival, Machine};
use super::script::{self, Action, Cue, Who};
use super::{Cast, Plan};
use crate::id::{Id, PlainId};
use crate::node::Address;
use crate::sim::measure::Traffic;
use crate::sim::random::{self, Concern, Luck, Stream};
use crate::sim::rings::Layers;
use crate::time::Time;

pub(super) struct Player<'a, I> {
    script: &'a [Cue],
    /// The positions of the cues that are yet to come, soonest last.
    coming: Vec<usize>,
    /// The ids that the script has join by name.
    named_joiners: BTreeSet<PlainId>,
    /// Their machines, while they are away.
    away: BTreeMap<PlainId, Machine<I>>,
    pub holding: Holding<I>,
    rng: Stream,
}

impl<'a, I: Id> Player<'a, I> {
    pub fn new(script: &'a [Cue], luck: Luck, cast: &mut Cast<'_, I>) -> Self {
        let named_joiners = script::named_joiners(script);
        let mut coming = script::in_order(script);
        coming.reverse();
        let rng = luck.stream(Concern::Script);
        let (away, holding) = (BTreeMap::new(), Holding::new());
        let player = Self { script, coming, named_joiners, away, holding, rng };
        player.plan_next(cast);
        player
    }

    pub fn play_next(&mut self, cast: &mut Cast<'_, I>, churner: &mut Option<Churner<'_, I>>) {
        let Some(position) = self.coming.pop() else { return };
        let action = &self.script[position].action;
        // The layers judge what each cue has led to, as they do in a search.
        cast.life.with_layers(cast.world, Layers::check);
        // A crowd comes over time, and is found again by its position.
        self.swell(cast, churner, position, 0);
        self.play(cast, churner, action);
        self.plan_next(cast);
    }

    pub fn play(
        &mut self,
        cast: &mut Cast<'_, I>,
        churner: &mut Option<Churner<'_, I>>,
        action: &Action,
    ) {
        let who = action.who().unwrap_or_default();
        match *action {
            Action::Join { via, .. } => self.join(cast, churner, who, via),
            Action::Leave { .. } => self.depart(cast, who, true),
            Action::Crash { .. } => self.depart(cast, who, false),
            Action::Partition { .. } => {
                let cut_off = self.pick(cast, who, cast.population.all());
                cast.world.cut_off(&cut_off);
                cast.life.monitor.on_partition(cast.world);
            }
            Action::Suspend { lasting, .. } => {
                let nodes = self.pick(cast, who, cast.population.all());
                cast.life.with_layers(cast.world, |_, ring| Layers::suspend(ring, &nodes, lasting));
            }
            Action::Heal => {
                cast.world.heal();
                cast.life.observer.on_fault(cast.world.now());
            }
            Action::StopChurn => *churner = None,
            Action::StartTimers => cast.life.start_timers(cast.world),
            // Whatever these set off has been planned.
            Action::StartLookups | Action::FlashCrowd { .. } => {}
            Action::Stabilize(_)
            | Action::Reconcile(_)
            | Action::Update(_)
            | Action::Flush(_)
            | Action::FixFingers(_)
            | Action::Links(_)
            | Action::Topics(_)
            | Action::Inbox(_)
            | Action::StrongStabilize(_)
            | Action::Sample(_) => perform(cast, action),
            Action::HoldMessages => self.holding.is_on = true,
            Action::ReleaseMessages => self.holding.release(cast.world),
            Action::Deliver { .. } | Action::TimeOut { .. } | Action::Wake { .. } => {
                match self.holding.find(action) {
                    Some(held) => self.holding.let_through(cast.world, held),
                    None => drop(cast.population.refuse::<()>(cast.world)),
                }
            }
        }
        cast.life.with_layers(cast.world, |layers, ring| layers.play(ring, action));
        cast.life.take_news(cast.world);
        if self.holding.is_on {
            self.holding.collect(cast.world);
        }
    }

    /// Has each of `ids` join, unless it is there already.
    pub fn recall(&mut self, cast: &mut Cast<'_, I>, ids: Vec<I>) {
        for id in ids {
            if cast.life.address_of(cast.world, id).is_none() {
                cast.join(Arrival { id: Some(id), ..Arrival::NEW }, &mut self.rng);
            }
        }
    }

    /// Brings in the next machine of the flash crowd at `position`, of which `arrived` are in.
    pub fn swell(
        &mut self,
        cast: &mut Cast<'_, I>,
        churner: &mut Option<Churner<'_, I>>,
        position: usize,
        arrived: u64,
    ) {
        let Cue { at, action: Action::FlashCrowd { count, over } } = self.script[position] else {
            return;
        };
        if arrived < count.0 {
            self.bring_in(cast, churner, Arrival::NEW);
            let share = (arrived + 1) as f64 / count.0 as f64;
            let next = at + Time::rounded(over.micros() as f64 * share);
            cast.plan(next - cast.world.now(), Plan::Crowd { position, arrived: arrived + 1 });
        }
    }

    fn join(
        &mut self,
        cast: &mut Cast<'_, I>,
        churner: &mut Option<Churner<'_, I>>,
        who: Who<'_>,
        via: Option<PlainId>,
    ) {
        let space = cast.world.space;
        let via = via.map(|via| space.place(via));
        for plain in who.named() {
            let id = space.place(plain);
            let running = cast.life.address_of(cast.world, id);
            if !running.is_some_and(|node| cast.life.retry_join(cast.world, node, via)) {
                let returning = self.away.remove(&plain);
                self.bring_in(cast, churner, Arrival { returning, id: Some(id), arc: None, via });
            }
        }
        if !who.is_by_name() {
            let arc = who.arc.map(|(first, last)| (space.place(first), space.place(last)));
            for _ in 0..who.how_many(cast.population.all().len()) {
                self.bring_in(cast, churner, Arrival { arc, via, ..Arrival::NEW });
            }
        }
    }

    fn bring_in(
        &mut self,
        cast: &mut Cast<'_, I>,
        churner: &mut Option<Churner<'_, I>>,
        arrival: Arrival<I>,
    ) {
        if let Some((node, churner)) = cast.join(arrival, &mut self.rng).zip(churner.as_mut()) {
            churner.start_session(cast, node);
        }
    }

    fn depart(&mut self, cast: &mut Cast<'_, I>, who: Who<'_>, is_graceful: bool) {
        let victims = self.pick(cast, who, cast.population.mortal());
        for _ in victims.len()..who.named().count() {
            cast.population.refuse::<()>(cast.world);
        }
        for victim in victims {
            // Two ids may name one machine.
            let is_there = cast.world.nodes.get(victim).is_some();
            let Some(machine) = is_there.then(|| cast.depart(victim, is_graceful)).flatten() else {
                continue;
            };
            for node in &machine.nodes {
                self.holding.note_departure(node.address(), cast.world.space.plain(node.id()));
            }
            let mut ids = machine.nodes.iter().map(|node| cast.world.space.plain(node.id()));
            if let Some(id) = ids.find(|id| self.named_joiners.contains(id)) {
                self.away.insert(id, machine);
            }
        }
    }

    /// A running node of each machine that `who` names, or draws from `candidates`.
    fn pick(
        &mut self,
        cast: &Cast<'_, I>,
        who: Who<'_>,
        candidates: &[Machine<I>],
    ) -> Vec<Address> {
        let (world, space) = (&*cast.world, cast.world.space);
        if who.is_by_name() {
            let named = who.named().filter_map(|id| cast.life.address_of(world, space.place(id)));
            return named.filter(|&node| world.nodes.get(node).is_some()).collect();
        }
        let is_in_arc = |id: I| {
            let arc = who.arc.map(|(first, last)| (space.place::<I>(first), space.place(last)));
            arc.is_none_or(|(first, last)| first.distance_to(id) <= first.distance_to(last))
        };
        let eligible =
            |machine: &&Machine<I>| machine.nodes.iter().any(|node| is_in_arc(node.id()));
        let mut pool: Vec<_> = candidates.iter().filter(eligible).map(Machine::address).collect();
        let count = who.how_many(pool.len()).min(pool.len());
        random::choose(&mut self.rng, &mut pool, count).to_vec()
    }

    fn plan_next(&self, cast: &mut Cast<'_, I>) {
        if let Some(&next) = self.coming.last() {
            cast.plan(self.script[next].at - cast.world.now(), Plan::Cue);
        }
    }
}

fn perform<I: Id>(cast: &mut Cast<'_, I>, action: &Action) {
    let Some(id) = action.actor() else { return };
    match (cast.world.host.oracle.member(cast.world.space.place(id)), action.chore()) {
        (Some(node), Some((_, chore))) => {
            cast.life.perform(cast.world, node, chore, Traffic::of(chore));
        }
        // It is a layer's to play.
        (Some(_), None) => {}
        (None, _) => drop(cast.population.refuse::<()>(cast.world)),
    }
}
