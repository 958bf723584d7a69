//! A schedule that a search found, written as an ordinary scenario.

use super::{Document, syntax};
use crate::sim::Maintenance;
use crate::sim::search::{Property, Schedule, Searcher, Staging, Story};
use crate::value::Count;

impl Document {
    /// The text of a scenario that plays `schedule`, and expects all that it breaks.
    pub(crate) fn counterexample(
        &self,
        searcher: &Searcher<'_>,
        property: Property,
        schedule: &Schedule,
        story: &Story,
    ) -> String {
        let Staging { network, routing, lookups, maintenance } = &searcher.staging;
        let protocol = syntax::write(&maintenance.protocol);
        let settings = Self {
            about: format!("{protocol} breaks {}: {}", property.name(), story.breach(property)),
            seed: Count(schedule.seed),
            repeats: Count(1),
            ring: searcher.ring(&schedule.members),
            network: network.clone(),
            routing: routing.clone(),
            lookups: lookups.clone(),
            maintenance: Some(maintenance.clone()),
            search: None,
            warmup: Default::default(),
            duration: Some(story.end),
            ..self.settings()
        };
        let usual = Self { maintenance: Some(Maintenance::default()), ..Self::default() };
        let fields = syntax::differences(&syntax::write(&settings), &syntax::write(&usual));

        let broken = story.findings().filter_map(|finding| finding.invariant);
        let mut expect: Vec<_> =
            broken.map(|it| format!("(metric: \"violations.{}\", min: 1)", it.name())).collect();
        if property == Property::EventuallyIdeal {
            expect.push("(metric: \"health.ideal_at_end\", max: 0)".to_owned());
        }
        let script = story.scenes.iter().map(|scene| syntax::write(&scene.cue)).collect();
        let lists = [("script", script), ("expect", expect)];
        let lists = lists.map(|(field, items)| format!("{field}: [\n{}    ]", lines(items, 2)));
        format!("(\n{})\n", lines(fields.into_iter().chain(lists), 1))
    }
}

fn lines(items: impl IntoIterator<Item = String>, depth: usize) -> String {
    items.into_iter().map(|item| format!("{}{item},\n", "    ".repeat(depth))).collect()
}
