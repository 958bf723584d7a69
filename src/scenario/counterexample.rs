//! A schedule that a search found, written as an ordinary scenario.

use super::{Document, SearchSubject, syntax};
use crate::base::Count;
use crate::overlays::chord::inspect::Story;
use crate::overlays::chord::settings::Maintenance;
use crate::sim::Action;
use crate::sim::search::{Property, Schedule};

impl SearchSubject<'_> {
    /// The text of a scenario that plays `schedule`, and expects all that it breaks.
    pub fn counterexample(&self, property: Property, schedule: &Schedule, story: &Story) -> String {
        let mut settings = self.settings_for(schedule.seed, &schedule.members);
        if !schedule.steps.iter().any(|it| matches!(it, Action::Join { .. })) {
            settings = settings.without_returns();
        }
        let name = settings.build_overlay().name();
        settings.about = format!("{name} breaks {}: {}", property.name(), story.breach(property));
        settings.duration = Some(story.end);
        // It states its format, so that it means the same to every later version.
        let usual = Document {
            format: Count(0),
            maintenance: Some(Maintenance::default()),
            ..Document::default()
        };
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
        format!(
            "(\n{})\n",
            lines(fields.into_iter().map(|(field, it)| format!("{field}: {it}")).chain(lists), 1)
        )
    }
}

fn lines(items: impl IntoIterator<Item = String>, depth: usize) -> String {
    items.into_iter().map(|item| format!("{}{item},\n", "    ".repeat(depth))).collect()
}
