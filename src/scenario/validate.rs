//! Whether the runs of one point can go ahead.

use super::Document;
use super::simulation::Simulation;
use crate::base::{Invalid, require, suggest};
use crate::overlays::storage;
use crate::sim::{Action, ScriptStep};

impl Document {
    /// For its first `repeats` runs.
    pub fn validate(&self, repeats: u64) -> Result<(), Invalid> {
        let simulation = self.simulation();
        let Simulation { setup, overlay } = &simulation;
        self.refuse_unused(&**overlay)?;
        require!(
            !setup.by_level || overlay.ring().is_some(),
            "lookups.by_level",
            "levels are those of Chord's fingers, and {} has none",
            overlay.mention()
        );
        setup.ids.validate()?;
        self.routing.validate()?;
        setup.validate_sections()?;
        self.search.iter().try_for_each(|search| search.validate(setup))?;
        overlay.validate(setup, repeats)?;
        let is_for_a_store =
            |step: &ScriptStep| step.action.of_overlay::<storage::Action>().is_some();
        if let Some(position) = self.script.iter().position(is_for_a_store) {
            require!(
                self.store.is_some(),
                format!("script.{position}.action"),
                "this needs a `store` section"
            );
        }
        simulation.validate_script()?;
        match &self.search {
            Some(search) => self.validate_schedules(search),
            None => setup.validate_runs(repeats, overlay.named_nodes()),
        }
    }
}

impl Simulation<'_> {
    /// The part of it that is about the overlay.
    fn validate_script(&self) -> Result<(), Invalid> {
        let known = self.overlay.message_names();
        for (position, step) in self.setup.script.iter().enumerate() {
            let path = format!("script.{position}.action");
            match &step.action {
                Action::Task(..) | Action::Overlay(_) => {
                    self.overlay
                        .refusal_of(&step.action)
                        .map_or(Ok(()), |why| Err(Invalid::new(path, why)))?;
                }
                Action::Deliver { message, .. } | Action::TimeOut { message, .. }
                    if !known.contains(&&*message.0) =>
                {
                    let help = suggest(&message.0, &known)
                        .unwrap_or_else(|| format!("expected one of `{}`", known.join("`, `")));
                    let message =
                        format!("unknown message `{}` for {}", message.0, self.overlay.mention());
                    return Err(Invalid::new(path + ".message", message).help(help));
                }
                _ => {}
            }
        }
        Ok(())
    }
}
