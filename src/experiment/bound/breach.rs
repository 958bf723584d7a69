//! The three things that the bound promises of a lookup.

use crate::base::{Id, PlainId, Wide};
use crate::overlays::chord::inspect::Probe;
use crate::sim::{Outcome, Trace};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Breach {
    /// The answer, if there was one, is not the owner.
    Answer { owner: PlainId },
    /// There were m hops or more.
    Length,
    /// The hop from `node` took the distance to the key's predecessor only this far down.
    Halving { node: PlainId, before: PlainId, after: PlainId },
}

impl Breach {
    /// The gravest in `trace`, if there is any.
    pub(super) fn find(ring: &Probe, trace: &Trace) -> Option<Self> {
        let space = ring.space();
        if trace.outcome != Outcome::Correct {
            return Some(Self::Answer { owner: trace.owner });
        }
        if trace.hops() >= space.bits() as usize {
            return Some(Self::Length);
        }
        let goal: Wide = space.place(ring.predecessor(trace.key));
        let left = |node| space.plain(space.place::<Wide>(node).distance_to(goal));
        trace.path.array_windows().find_map(|&[node, next]| {
            let (before, after) = (left(node), left(next));
            let halves = after.0.checked_add(after.0).is_some_and(|twice| twice < before.0);
            (!halves).then_some(Self::Halving { node, before, after })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Count;
    use crate::experiment::runs;
    use crate::overlays::chord::settings::Override;
    use crate::scenario::Document;

    /// On the sound ring, the lookup from node 4 goes by 21 and 28.
    fn breach_from(origin: u64, overrides: &[(u64, &Override)]) -> Option<Breach> {
        let mut settings = Document::default();
        settings.ring.bits = Count(5);
        settings.ring.members = Some([1, 4, 8, 12, 14, 21, 28].map(PlainId::from).into());
        settings.ring.overrides.0.extend(overrides.iter().map(|&(id, it)| (id.into(), it.clone())));
        let mut ring = runs::probe(&settings, None).unwrap();
        let trace = ring.lookup(origin.into(), 31.into()).unwrap();
        Breach::find(&ring, &trace)
    }

    fn no_fingers() -> Override {
        Override { fingers: Some(Vec::new()), ..Override::default() }
    }

    #[test]
    fn a_sound_ring_breaks_nothing() {
        assert_eq!(breach_from(4, &[]), None);
    }

    #[test]
    fn a_wrong_successor_breaks_the_answer() {
        let wrong = Override { successor: Some(4.into()), ..Override::default() };
        assert_eq!(breach_from(4, &[(28, &wrong)]), Some(Breach::Answer { owner: 1.into() }));
    }

    #[test]
    fn a_walk_of_m_hops_breaks_the_length() {
        let none = no_fingers();
        let walk = [4, 8, 12, 14].map(|node| (node, &none));
        assert_eq!(breach_from(4, &walk), Some(Breach::Length));
    }

    #[test]
    fn a_hop_that_leaves_exactly_half_breaks_the_halving() {
        let breach = Breach::Halving { node: 14.into(), before: 14.into(), after: 7.into() };
        assert_eq!(breach_from(14, &[(14, &no_fingers())]), Some(breach));
    }
}
