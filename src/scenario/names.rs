//! Puts the names in a scenario on the ring of each point.

use std::collections::BTreeSet;

use super::document::Document;
use super::syntax;
use crate::base::names::{Names, PREFIX};
use crate::base::{Invalid, MAX_BITS, PlainId, Space};

/// Each name, with its id on the ring, in the order in which they are written, and that ring's bits.
pub(super) struct Placed(Vec<(PlainId, String)>, u64);

pub(super) fn has_names(document: &Document) -> bool {
    syntax::write(document).contains(PREFIX)
}

/// Gives every `sha1:NAME` in one point's `settings` its id there.
pub(super) fn place(settings: &mut Document) -> Result<Placed, Invalid> {
    let (written, opening) = (syntax::write(settings), format!("\"{PREFIX}"));
    let (mut text, mut rest, mut placed) = (String::new(), &*written, Vec::new());
    while let Some(start) = rest.find(&opening) {
        let ends = rest[start + 1..].match_indices('"').map(|(at, _)| start + at + 2);
        let read = |end| Some((end, syntax::read::<PlainId>(&rest[start..end]).ok()?));
        let Some((end, hash)) = ends.into_iter().find_map(read) else { break };
        let id = hash.on_ring(settings.ring.bits.0);
        text += &format!("{}\"{id}\"", &rest[..start]);
        placed.extend(hash.name().map(|name| (id, name)));
        rest = &rest[end..];
    }
    let placed = Placed(placed, settings.ring.bits.0);
    let refusal = |error: ron::Error| placed.explain(Invalid::new("ring", error.to_string()));
    *settings = settings.reread(&(text + rest)).map_err(refusal)?;
    Ok(placed)
}

impl Placed {
    pub fn names(&self) -> Names {
        let (space, mut names) = (Space::new(self.1.min(MAX_BITS.into()) as u32), Names::default());
        self.0.iter().for_each(|(id, name)| names.add(space.format_id(*id), name.clone()));
        names
    }

    /// Adds the names of any id that the error speaks of.
    pub fn explain(&self, mut invalid: Invalid) -> Invalid {
        let message = invalid.error.message().to_owned();
        let is_meant =
            |id: &PlainId| message.split([' ', ',', '`']).any(|word| word == id.to_string());
        let meant = BTreeSet::from_iter(self.0.iter().filter(|(id, _)| is_meant(id)));
        for (id, name) in &meant {
            invalid.error = invalid.error.note(format!("`{PREFIX}{name}` is {id} on this ring"));
        }
        let collides = BTreeSet::from_iter(meant.iter().map(|it| it.0)).len() < meant.len();
        if let Some(bits) = self.bits_that_would_do().filter(|_| collides) {
            let help = format!("at {bits} bits, each of these names has an id of its own");
            invalid.error = invalid.error.help(help);
        }
        invalid
    }

    fn bits_that_would_do(&self) -> Option<u64> {
        let hashes = BTreeSet::from_iter(self.0.iter().map(|(_, name)| PlainId::of_name(name)));
        let ids = |bits| BTreeSet::from_iter(hashes.iter().map(|hash| hash.on_ring(bits))).len();
        (self.1..=MAX_BITS.into()).find(|&bits| ids(bits) == hashes.len())
    }
}
