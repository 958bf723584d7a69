//! A schedule that a search found, written as an ordinary scenario.

use super::{Document, syntax};
use crate::overlays::chord::SearchSettings;
use crate::overlays::chord::inspect::Story;
use crate::overlays::chord::settings::Maintenance;
use crate::sim::Action;
use crate::sim::search::{Property, Schedule};
use crate::value::Count;

impl Document {
    /// The text of a scenario that plays `schedule`, and expects all that it breaks.
    pub(crate) fn counterexample(
        &self,
        played_under: &SearchSettings,
        property: Property,
        schedule: &Schedule,
        story: &Story,
    ) -> String {
        let SearchSettings { network, routing, lookups, maintenance, .. } = played_under;
        let own = self.overlay.protocol().map(|protocol| protocol.name().to_owned());
        let own = own.or(self.setup().is_program.then(|| "The program".to_owned()));
        let protocol = own.unwrap_or_else(|| syntax::write(&maintenance.protocol));
        let settings = Self {
            about: format!("{protocol} breaks {}: {}", property.name(), story.breach(property)),
            seed: Count(schedule.seed),
            repeats: Count(1),
            ring: played_under.ring(&schedule.members),
            network: network.clone(),
            routing: *routing,
            lookups: lookups.clone(),
            maintenance: Some(maintenance.clone()),
            churn: self
                .churn
                .clone()
                .filter(|_| schedule.steps.iter().any(|it| matches!(it, Action::Join { .. }))),
            search: None,
            variant: None,
            warmup: Default::default(),
            defaults: Default::default(),
            duration: Some(story.end),
            ..self.settings()
        };
        // It states its format, so that it means the same to every later version.
        let usual =
            Self { format: Count(0), maintenance: Some(Maintenance::default()), ..Self::default() };
        let fields = syntax::differences(&syntax::write(&settings), &syntax::write(&usual));

        let broken = story.findings().filter_map(|finding| finding.invariant.as_ref());
        let mut expect: Vec<_> =
            broken.map(|it| format!("(metric: \"violations.{it}\", min: 1)")).collect();
        if property == Property::EventuallyIdeal {
            expect.push("(metric: \"health.ideal_at_end\", max: 0)".to_owned());
        }
        let script = story.steps.iter().map(|it| syntax::write(&it.step)).collect();
        let lists = [("script", script), ("expect", expect)];
        let lists = lists.map(|(field, items)| format!("{field}: [\n{}    ]", lines(items, 2)));
        format!("(\n{})\n", lines(fields.into_iter().chain(lists), 1))
    }
}

fn lines(items: impl IntoIterator<Item = String>, depth: usize) -> String {
    items.into_iter().map(|item| format!("{}{item},\n", "    ".repeat(depth))).collect()
}
