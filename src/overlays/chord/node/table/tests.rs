//! Holds the short keys to what a scan of the whole ids finds.

use rand::RngExt;

use super::*;
use crate::base::Wide;
use crate::sim::random::generator_of;

/// Clusters make keys tie, and the largest tables are crowded.
fn finds_what_a_scan_does<I: Id>() {
    let (mut rng, mut glances) = (generator_of([1]), [0, 0]);
    for size in (0..40).cycle().take(400) {
        let (base, spread) = (I::random(&mut rng), rng.random_range(1..I::WIDTH));
        let base = if size % 2 == 0 { base } else { I::ONE };
        let mut near = || {
            let far = I::random(&mut rng);
            base.plus(far.minus(far.prefix(I::WIDTH - spread)))
        };
        let mut ids: Vec<I> = (0..size).map(|_| near()).collect();
        ids.sort_unstable();
        ids.dedup();
        let fingers: Vec<_> =
            (0..).zip(&ids).map(|(at, &id)| Peer::new(id, Address::first(at))).collect();
        let other = (size % 3 == 0).then(|| Peer::new(near(), Address::first(98)));
        let list = Vec::from_iter(fingers.first().copied().into_iter().chain(other));
        let (owner, ids) = (Peer::new(I::ZERO, Address::first(99)), Rc::new(ids));
        let tables =
            [Table::new(owner, &list, &fingers), Table::starting(owner, &list, &fingers, &ids)];
        for table in tables {
            assert!(table.fingers().eq(fingers.iter().copied()));
            assert_eq!(table.others_known(), distinct(table.entries().map(Peer::address)));
            for distance in ids.iter().flat_map(|&id| [id, id.plus(I::ONE), near()]) {
                let within = ids.partition_point(|&id| id < distance);
                assert_eq!(table.fingers_within(distance), within);

                let found = table.farthest_by_keys(distance).map(|it| table.peer_of(it).id());
                let farthest = table.entries().map(Peer::id).filter(|&id| id < distance).max();
                assert!(found.is_none() || found == farthest);
                glances[usize::from(found.is_some())] += 1;
            }
        }
    }
    assert!(!glances.contains(&0));
}

#[test]
fn short_keys_find_the_same_fingers_as_whole_ids() {
    finds_what_a_scan_does::<u64>();
    finds_what_a_scan_does::<Wide>();
}
