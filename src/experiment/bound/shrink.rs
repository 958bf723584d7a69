//! Takes members out of a ring for as long as its lookup still breaks the bound.

use super::cases::Case;
use super::{Bound, Counterexample};
use crate::base::Result;

impl Bound {
    /// Tries long runs of members first, and ends when no single one can go.
    pub(super) fn shrunk(&self, mut found: Counterexample) -> Result<Counterexample> {
        let (origin, mut run) = (found.path[0], found.members.len().div_ceil(2));
        loop {
            let (size, mut start) = (found.members.len(), 0);
            while start < found.members.len() {
                let stays =
                    |&(at, &id): &(usize, _)| id == origin || !(start..start + run).contains(&at);
                let members =
                    Vec::from_iter(found.members.iter().enumerate().filter(stays).map(|it| *it.1));
                let case = (members.len() < found.members.len())
                    .then(|| Case { members, lookups: vec![(origin, found.key)] });
                match case.map(|case| self.test_ring(case)).transpose()?.and_then(|it| it.smallest)
                {
                    Some(smaller) => found = smaller,
                    None => start += run,
                }
            }
            if run == 1 && found.members.len() == size {
                return Ok(found);
            }
            run = run.div_ceil(2);
        }
    }
}
