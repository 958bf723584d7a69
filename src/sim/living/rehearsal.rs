//! Walks through a script before the run, to refuse what cannot happen.

use std::collections::{BTreeMap, BTreeSet};

use super::History;
use super::script::{self, Action, Cue, Who};
use crate::error::{Invalid, require};
use crate::id::{Id, PlainId};
use crate::sim::Setup;
use crate::sim::ring::{MAX_NODES, Start};

impl Setup<'_> {
    /// Checks what does not depend on which ring is drawn.
    pub(in crate::sim) fn validate_script(&self) -> Result<(), Invalid> {
        let mut machines = self.ring.machines();
        for position in script::in_order(self.script) {
            let Cue { at, action } = &self.script[position];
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
                        && action.chore().is_none()
                        && *action != Action::StartTimers,
                path,
                "this needs a protocol, and so a `maintenance` section"
            );
            if let Action::Suspend { .. } = action {
                self.validate_suspension(&path)?;
            }
            if let Action::Links(action) = action {
                action.validate(self, &path)?;
            }
            if let Action::Topics(action) = action {
                action.validate(self, &path)?;
            }
            if let Action::Inbox(action) = action {
                action.validate(self, &path)?;
            }
            if let Some(who) = action.who() {
                self.validate_who(who, action, &path)?;
            }
            machines = machines.saturating_add(joiners.unwrap_or(0));
            require!(
                machines.saturating_mul(self.ring.ids_per_machine()) as u64 <= MAX_NODES,
                path,
                "these joins take the ring over the limit of {MAX_NODES} nodes"
            );
        }
        self.validate_holding()
    }

    /// The machines that the script brings, at most.
    pub(in crate::sim) fn scripted_joiners(&self) -> usize {
        let start = self.ring.machines();
        let grow = |machines: usize, position: usize| match &self.script[position].action {
            join @ Action::Join { .. } => {
                machines + join.who().map_or(0, |who| joiners(who, machines))
            }
            Action::FlashCrowd { count, .. } => machines + count.0 as usize,
            _ => machines,
        };
        script::in_order(self.script).into_iter().fold(start, grow) - start
    }

    pub(in crate::sim) fn history(&self) -> Option<&History> {
        self.churn?.history.as_deref()
    }

    /// The ids that come or go by a trace.
    pub(in crate::sim) fn traced_ids(&self) -> impl Iterator<Item = PlainId> {
        self.history().filter(|_| self.ring.members.is_some()).into_iter().flat_map(History::ids)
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
        ids.try_for_each(|id| self.ring.validate_id(id, || path.to_owned()))
    }

    pub(in crate::sim) fn script_names_nodes(&self) -> bool {
        self.script.iter().any(|cue| {
            cue.action.actor().is_some()
                || cue.action.who().is_some_and(Who::is_by_name)
                || matches!(cue.action, Action::Join { via: Some(_), .. })
        })
    }

    /// Checks that each node that the script names can be there, or can be absent if it joins.
    pub(in crate::sim) fn rehearse<I: Id>(&self, start: &Start<'_, I>) -> Result<(), Invalid> {
        let is_certain = self.churn.is_none() && self.ring.ids_per_machine() == 1;
        let changed = self.traced_ids().map(|id| (id, true)).collect();
        let mut stage = Stage { setup: self, start, changed, is_certain };
        let base = self.maintenance.iter().flat_map(|upkeep| upkeep.base_slots(self.ring));
        let base: BTreeSet<_> =
            base.map(|slot| self.ring.space().plain(start.placement.ids[slot])).collect();
        let mut running = start.slots().filter(|&slot| start.fate(slot).answers()).count();
        for position in script::in_order(self.script) {
            let (action, path) =
                (&self.script[position].action, format!("script.{position}.action"));
            let named = action.who().into_iter().flat_map(Who::named);
            match action {
                Action::Join { via, .. } => {
                    via.map_or(Ok(()), |via| stage.require_present(via, &path))?;
                    for id in named {
                        stage.join(id, &path)?;
                    }
                    running += action.who().map_or(0, |who| joiners(who, running));
                }
                Action::FlashCrowd { count, .. } => running += count.0 as usize,
                Action::Leave { .. } | Action::Crash { .. } => {
                    stage.is_certain &= action.who().is_some_and(Who::is_by_name);
                    for id in named {
                        stage.require_present(id, &path)?;
                        require!(!base.contains(&id), path, "{id} is in the stable base");
                        running = running.saturating_sub(1);
                        require!(running > 0 || !stage.is_certain, path, "this empties the ring");
                        stage.changed.insert(id, false);
                    }
                }
                _ => named
                    .chain(action.actor())
                    .try_for_each(|id| stage.require_present(id, &path))?,
            }
        }
        Ok(())
    }
}

fn joiners(who: Who<'_>, machines: usize) -> usize {
    if who.is_by_name() { who.named().count() } else { who.how_many(machines) }
}

/// Who is in the ring, as far as that can be known beforehand.
struct Stage<'a, I> {
    setup: &'a Setup<'a>,
    start: &'a Start<'a, I>,
    /// Whether each node that has joined or gone by name is present.
    changed: BTreeMap<PlainId, bool>,
    /// False once nodes may have come or gone unnamed.
    is_certain: bool,
}

impl<I: Id> Stage<'_, I> {
    /// `None` for an id that has never been there.
    fn is_present(&self, id: PlainId) -> Option<bool> {
        let slot = || self.start.placement.slot_of(self.setup.ring.space().place(id));
        self.changed.get(&id).copied().or_else(|| Some(self.start.fate(slot()?).answers()))
    }

    fn require_present(&self, id: PlainId, path: &str) -> Result<(), Invalid> {
        self.setup.ring.validate_id(id, || path.to_owned())?;
        match self.is_present(id) {
            None => {
                let help = "fix the ids with `ring.members`, or list them with `chordsim ring`";
                let message = format!("{id} is not in the starting ring, and has not joined it");
                let help = self.setup.ring.members.is_none().then(|| help.to_owned());
                Err(Invalid::new(path, message).help(help))
            }
            Some(false) if self.is_certain => {
                Err(Invalid::new(path, format!("{id} is gone by then")))
            }
            Some(_) => Ok(()),
        }
    }

    fn join(&mut self, id: PlainId, path: &str) -> Result<(), Invalid> {
        // With the timers off, a failed join is tried again only by joining again.
        let may_be_retry = self.setup.maintenance.is_some_and(|upkeep| !upkeep.timers)
            && self.changed.contains_key(&id);
        require!(
            !self.is_certain || may_be_retry || self.is_present(id) != Some(true),
            path,
            "{id} cannot join: a node with that id is already in the ring"
        );
        self.changed.insert(id, true);
        Ok(())
    }
}
