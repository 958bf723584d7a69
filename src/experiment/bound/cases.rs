//! The rings that the bound is tested on, and the lookups made on each.

use std::collections::BTreeSet;

use crate::base::{Count, Id, PlainId, Space, Wide};
use crate::overlays::chord::settings::Ring;
use crate::scenario::Document;
use crate::sim::random::{self, Generator};
use crate::sim::start::Layout;

/// A sampled ring has up to 2 to this power members: few enough to print if it is at fault.
const MOST_DOUBLINGS: usize = 8;
const MOST_CLUSTERS: usize = 4;

pub(super) struct Case {
    /// In ring order.
    pub members: Vec<PlainId>,
    /// Each origin, with its key.
    pub lookups: Vec<(PlainId, PlainId)>,
}

impl Case {
    /// The ring whose members are the bits set in `mask`, with every key from every member.
    pub fn subset(space: Space, mask: usize) -> Self {
        let positions = 0..1u64 << space.bits();
        let members: Vec<PlainId> = positions
            .clone()
            .filter(|position| mask >> position & 1 == 1)
            .map(Into::into)
            .collect();
        let every_key = |&from| positions.clone().map(move |key| (from, key.into()));
        Self { lookups: members.iter().flat_map(every_key).collect(), members }
    }

    /// Ring 0 is the worst case. Random and clustered ones follow in turn.
    pub fn sampled(space: Space, seed: u64, number: usize) -> Self {
        let rng = &mut random::generator_of([seed, number as u64]);
        let most = 1 << random::index(rng, MOST_DOUBLINGS + 1);
        let size = 1 + random::index(rng, most);
        let ids: BTreeSet<Wide> = match number {
            0 => worst_case(space),
            _ if number % 2 == 1 => (0..size).map(|_| space.random(rng)).collect(),
            _ => clustered(space, size, rng),
        };
        let ids = Vec::from_iter(ids);

        let (mut lookups, one) = (Vec::new(), space.power_of_two(0));
        for &from in &ids {
            // The longest way round, anywhere at all, and the two sides of a change of owner.
            let member = ids[random::index(rng, ids.len())];
            let keys = [from.minus(one), space.random(rng), member, member.plus(one)];
            lookups.extend(keys.map(|key| (space.plain(from), space.plain(key))));
        }
        Self { members: ids.into_iter().map(|id| space.plain(id)).collect(), lookups }
    }
}

fn worst_case(space: Space) -> BTreeSet<Wide> {
    let (mut settings, bits) = (Document::default(), Count(space.bits().into()));
    settings.ring = Ring { bits, nodes: Some(bits), layout: Layout::WorstCase, ..settings.ring };
    settings.simulation().setup.starting_ids().into_iter().map(|id| space.place(id)).collect()
}

/// Members crowd towards a few centres at every scale, which is what makes paths long.
fn clustered(space: Space, size: usize, rng: &mut Generator) -> BTreeSet<Wide> {
    let centres: Vec<Wide> =
        (0..=random::index(rng, MOST_CLUSTERS)).map(|_| space.random(rng)).collect();
    let member = |&centre: &Wide| {
        let offset = space.plain(space.random::<Wide>(rng)).0;
        centre.minus(space.place(PlainId(offset >> random::index(rng, space.bits() as usize))))
    };
    centres.iter().cycle().take(size).map(member).collect()
}
