//! Walks through a script before the run, to refuse what cannot happen.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Setup;
use crate::base::{Invalid, PlainId, Wide, require};
use crate::sim::churn::ChurnTrace;
use crate::sim::script::{self, Action, ScriptStep, Who};
use crate::sim::start::{MAX_NODES, Start};

impl Setup<'_> {
    /// Checks what does not depend on which ring is drawn.
    pub(super) fn validate_script(&self) -> Result<(), Invalid> {
        let mut machines = self.ids.machines();
        for position in script::in_order(self.script) {
            let ScriptStep { at, action } = &self.script[position];
            if let Some(end) = self.end() {
                require!(*at < end, format!("script.{position}.at"), "the run ends at {end}");
            }
            let path = format!("script.{position}.action");
            let joiners = match action {
                Action::Join { .. } => action.who().map(|who| joiners(who, machines)),
                Action::FlashCrowd { count, .. } => Some(count.0 as usize),
                _ => None,
            };
            require!(
                self.maintenance.is_some()
                    || joiners.is_none()
                        && !matches!(action, Action::Task(..) | Action::StartTimers),
                path,
                "this needs a protocol, and so a `maintenance` section"
            );
            if let Some(who) = action.who() {
                self.validate_who(who, action, &path)?;
            }
            machines = machines.saturating_add(joiners.unwrap_or(0));
            require!(
                machines.saturating_mul(self.ids.ids_per_machine()) as u64 <= MAX_NODES,
                path,
                "these joins take the ring over the limit of {MAX_NODES} nodes"
            );
        }
        self.validate_holding()
    }

    /// While messages are held, nothing may happen but what the script says.
    fn validate_holding(&self) -> Result<(), Invalid> {
        let mut has_timers = self.has_timers();
        let random = (self.lookups.quota(self.duration) != Some(0)).then(|| self.lookups_start());
        let exact = self.lookups.list.iter().map(|lookup| lookup.at.unwrap_or(self.warmup));
        let first_lookup = exact.chain(random).min();
        let (mut hold, mut released_at) = (None, None);
        for position in script::in_order(self.script) {
            let (step, path) = (&self.script[position], format!("script.{position}.action"));
            match step.action {
                Action::HoldMessages => hold = Some(path.clone()),
                Action::ReleaseMessages if hold.take().is_some() => released_at = Some(step.at),
                Action::StartTimers => has_timers = true,
                Action::ReleaseMessages
                | Action::Deliver { .. }
                | Action::TimeOut { .. }
                | Action::Wake { .. } => {
                    require!(hold.is_some(), path, "this needs a `HoldMessages` before it");
                }
                _ => {}
            }
            if let Action::Deliver { from, to, .. }
            | Action::TimeOut { from, to, .. }
            | Action::Wake { id: from @ to, .. } = step.action
            {
                self.ids.validate_id(from.max(to), || path.clone())?;
            }
            if hold.is_some() {
                require!(
                    !has_timers && self.churn.is_none(),
                    path,
                    "messages can be held only with `maintenance.timers` off, and without churn"
                );
            }
            let held_until = if hold.is_some() { None } else { released_at };
            if let Some((first, until)) = first_lookup.zip(held_until) {
                require!(until <= first, path, "lookups start at {first}, while messages are held");
            }
        }
        if let Some(path) = hold {
            require!(
                first_lookup.is_none(),
                path,
                "lookups cannot run while messages are held: set `lookups.count` to 0"
            );
        }
        Ok(())
    }

    /// The machines that the script brings, at most.
    pub(crate) fn scripted_joiners(&self) -> usize {
        let start = self.ids.machines();
        let grow = |machines: usize, position: usize| match &self.script[position].action {
            join @ Action::Join { .. } => {
                machines.saturating_add(join.who().map_or(0, |who| joiners(who, machines)))
            }
            Action::FlashCrowd { count, .. } => machines.saturating_add(count.0 as usize),
            _ => machines,
        };
        script::in_order(self.script).into_iter().fold(start, grow) - start
    }

    pub(crate) fn churn_trace(&self) -> Option<&ChurnTrace> {
        self.churn?.events.as_deref()
    }

    /// The ids that come or go by a trace.
    pub(super) fn traced_ids(&self) -> impl Iterator<Item = PlainId> {
        self.churn_trace()
            .filter(|_| self.ids.members.is_some())
            .into_iter()
            .flat_map(ChurnTrace::named_ids)
    }

    fn validate_who(&self, who: Who<'_>, action: &Action, path: &str) -> Result<(), Invalid> {
        let ways = [who.is_by_name(), who.count.is_some(), who.fraction.is_some()];
        let ways = ways.into_iter().filter(|&is_used| is_used).count();
        let is_join = matches!(action, Action::Join { .. });
        require!(
            ways == 1 || ways == 0 && who.arc.is_some() && !is_join,
            path,
            "say which nodes with one of `id`, `ids`, `count` or `fraction`{}",
            if is_join { "" } else { ", or with an `arc`" }
        );
        require!(!(who.is_by_name() && who.arc.is_some()), path, "`arc` cannot go with ids");
        require!(
            is_join
                || matches!(action, Action::Suspend { .. })
                || who.arc.is_some()
                || who.fraction.is_none_or(|fraction| fraction.0 < 1.0),
            path,
            "a fraction of 1 leaves no node behind"
        );
        let mut ids = who.named().chain(who.arc.into_iter().flat_map(<[_; 2]>::from));
        ids.try_for_each(|id| self.ids.validate_id(id, || path.to_owned()))
    }

    pub(super) fn script_names_nodes(&self) -> bool {
        self.script.iter().any(|step| {
            step.action.actor().is_some()
                || step.action.who().is_some_and(Who::is_by_name)
                || matches!(step.action, Action::Join { via: Some(_), .. })
        })
    }

    /// Checks that each node that the script names can be there, or can be absent if it joins.
    pub(super) fn validate_script_on(&self, start: &Start<Wide>) -> Result<(), Invalid> {
        let is_certain = self.churn.is_none() && self.ids.ids_per_machine() == 1;
        let changed = self.traced_ids().map(|id| (id, true)).collect();
        let mut presence = Presence { setup: self, start, changed, is_certain };
        let base: FxHashSet<_> = self
            .stable_slots()
            .map(|slot| self.ids.space().plain(start.placement.ids[slot]))
            .collect();
        let mut running = start.slots().filter(|&slot| start.is_running(slot)).count();
        for position in script::in_order(self.script) {
            let (action, path) =
                (&self.script[position].action, format!("script.{position}.action"));
            let named = action.who().into_iter().flat_map(Who::named);
            match action {
                Action::Join { via, .. } => {
                    via.map_or(Ok(()), |via| presence.require_present(via, &path))?;
                    for id in named {
                        presence.join(id, &path)?;
                    }
                    running += action.who().map_or(0, |who| joiners(who, running));
                }
                Action::FlashCrowd { count, .. } => running += count.0 as usize,
                Action::Leave { .. } | Action::Crash { .. } => {
                    presence.is_certain &= action.who().is_some_and(Who::is_by_name);
                    for id in named {
                        presence.require_present(id, &path)?;
                        require!(!base.contains(&id), path, "{id} is in the stable base");
                        running = running.saturating_sub(1);
                        require!(
                            running > 0 || !presence.is_certain,
                            path,
                            "this empties the ring"
                        );
                        presence.changed.insert(id, false);
                    }
                }
                _ => named
                    .chain(action.actor())
                    .try_for_each(|id| presence.require_present(id, &path))?,
            }
        }
        Ok(())
    }
}

fn joiners(who: Who<'_>, machines: usize) -> usize {
    if who.is_by_name() { who.named().count() } else { who.how_many(machines) }
}

/// Who is in the ring, as far as that can be known beforehand.
struct Presence<'a> {
    setup: &'a Setup<'a>,
    start: &'a Start<Wide>,
    /// Whether each node that has joined or gone by name is present.
    changed: FxHashMap<PlainId, bool>,
    /// False once nodes may have come or gone unnamed.
    is_certain: bool,
}

impl Presence<'_> {
    /// `None` for an id that has never been there.
    fn is_present(&self, id: PlainId) -> Option<bool> {
        let slot = || self.start.placement.slot_of(self.setup.ids.space().place(id));
        self.changed.get(&id).copied().or_else(|| Some(self.start.is_running(slot()?)))
    }

    fn require_present(&self, id: PlainId, path: &str) -> Result<(), Invalid> {
        self.setup.ids.validate_id(id, || path.to_owned())?;
        match self.is_present(id) {
            None => {
                let message = format!("{id} is not in the starting ring, and has not joined it");
                Err(self.setup.no_such_node(path, message))
            }
            Some(false) if self.is_certain => {
                Err(Invalid::new(path, format!("{id} is gone by then")))
            }
            Some(_) => Ok(()),
        }
    }

    fn join(&mut self, id: PlainId, path: &str) -> Result<(), Invalid> {
        // With the timers off, a failed join is tried again only by joining again.
        let may_be_retry = !self.setup.has_timers() && self.changed.contains_key(&id);
        require!(
            !self.is_certain || may_be_retry || self.is_present(id) != Some(true),
            path,
            "{id} cannot join: a node with that id is already in the ring"
        );
        self.changed.insert(id, true);
        Ok(())
    }
}
