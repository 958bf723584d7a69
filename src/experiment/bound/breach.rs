//! The three things that the bound promises of a lookup.

use crate::base::PlainId;

use crate::sim::{Outcome, Trace};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Breach {
    /// The answer, if there was one, is not the owner.
    Answer { owner: PlainId },
    /// There were m hops or more. A lookup of the origin's own id may go right round, in m.
    Length,
    /// The hop from `node` took the distance to the key's predecessor only this far down.
    Halving { node: PlainId, before: PlainId, after: PlainId },
}

impl Breach {
    /// The gravest in `trace`, if there is any. `predecessor` is its key's.
    pub(super) fn find(trace: &Trace, predecessor: PlainId) -> Option<Self> {
        let space = trace.space;
        if trace.outcome != Outcome::Correct {
            return Some(Self::Answer { owner: trace.owner });
        }
        if trace.hops() >= space.bits() as usize + usize::from(trace.key == trace.path[0]) {
            return Some(Self::Length);
        }
        let left = |node| PlainId(space.distance(node, predecessor));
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
    use crate::base::Space;

    #[test]
    fn each_promise_is_broken_by_a_path_of_its_own() {
        // Key 31 on the ring of 1, 4, 8, 12, 14, 21 and 28.
        let breach = |path: &[u64], answer: u64| {
            let (started, ended, steps, silent_hops, silent_owners) = Default::default();
            let (space, key, owner, path) =
                (Space::new(5), 31.into(), 1.into(), path.iter().map(|&it| it.into()).collect());
            let (outcome, answer) =
                (if answer == 1 { Outcome::Correct } else { Outcome::Wrong }, Ok(answer.into()));
            let trace = Trace {
                space,
                key,
                started,
                ended,
                path,
                steps,
                silent_hops,
                silent_owners,
                answer,
                owner,
                outcome,
            };
            Breach::find(&trace, 28.into())
        };
        assert_eq!(breach(&[4, 21, 28], 1), None);
        assert_eq!(breach(&[4, 21, 28], 4), Some(Breach::Answer { owner: 1.into() }));
        assert_eq!(breach(&[4, 8, 12, 14, 21, 28], 1), Some(Breach::Length));
        let exactly_half = Breach::Halving { node: 14.into(), before: 14.into(), after: 7.into() };
        assert_eq!(breach(&[14, 21, 28], 1), Some(exactly_half));
    }
}
