//! What a point's overlay makes of the fields that are written. One rule refuses all that it cannot take.

use super::defaults::Defaults;
use super::{Document, syntax};
use crate::base::{Invalid, is_default};
use crate::overlays::{Overlay, Usage};

/// The fields of Chord's sections that the engine reads, and so every overlay has.
const SHARED: [&str; 12] = [
    "ring.bits",
    "ring.nodes",
    "ring.members",
    "ring.layout",
    "ring.virtual_nodes",
    "routing.timeout",
    "routing.deadline",
    "faults.crashed",
    "faults.crashed_ids",
    "faults.unreachable_ids",
    "maintenance.timers",
    "maintenance.judge_false_suspicion",
];

pub(super) fn usage(overlay: &dyn Overlay, path: &str) -> Usage {
    match overlay.usage(path) {
        Usage::Refused if SHARED.contains(&path) => Usage::Taken,
        usage => usage,
    }
}

impl Document {
    pub(super) fn refuse_unused(&self, overlay: &dyn Overlay) -> Result<(), Invalid> {
        let Some(path) = self.changed_paths(overlay, Usage::Refused).next() else { return Ok(()) };
        let whom = if overlay.ring().is_some() { "the built-in node" } else { "Chord alone" };
        let message =
            format!("`{path}` is for {whom}, and {} has no use for it", overlay.mention());
        let help = "to compare the two, set it in Chord's entry of `variants`";
        Err(Invalid::new(&path, message).help(help.to_owned()))
    }

    /// A warning of the settings that the overlay decides for itself.
    pub(super) fn ignored(&self, overlay: &dyn Overlay) -> Option<String> {
        let paths = Vec::from_iter(self.changed_paths(overlay, Usage::Ignored)).join("` and `");
        (!paths.is_empty())
            .then(|| format!("{} goes its own way, whatever `{paths}` may say", overlay.mention()))
    }

    /// Each field of Chord's sections that does not have its usual value, with the one that it has.
    pub(super) fn changed_fields(&self) -> impl Iterator<Item = (String, String)> + use<> {
        let sections = |it: &Self| {
            let maintenance = syntax::write(&it.maintenance.clone().unwrap_or_default());
            [
                syntax::write(&it.ring),
                syntax::write(&it.routing),
                syntax::write(&it.faults),
                maintenance,
            ]
        };
        let mut usual = Self::default();
        usual.fill(Defaults::usual());
        let both = sections(self).into_iter().zip(sections(&usual));
        ["ring", "routing", "faults", "maintenance"].into_iter().zip(both).flat_map(
            |(section, (own, usual))| {
                let fields = syntax::differences(&own, &usual).into_iter();
                fields.map(move |(field, value)| (format!("{section}.{field}"), value))
            },
        )
    }

    fn changed_paths(&self, overlay: &dyn Overlay, wanted: Usage) -> impl Iterator<Item = String> {
        let layers =
            [self.store.as_ref().map(|_| "store"), (!is_default(&self.rings)).then_some("rings")];
        let paths = layers
            .into_iter()
            .flatten()
            .map(str::to_owned)
            .chain(self.changed_fields().map(|it| it.0));
        paths.filter(move |path| usage(overlay, path) == wanted)
    }
}
