//! Spreads independent jobs over threads, and takes their results in order.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use rustc_hash::FxHashMap;

use crate::base::Result;

/// Calls `work` for each index below `count`, and `take` with each result in the order of the
/// indices, so nothing that `take` builds can depend on `threads`. An error stops the rest.
pub(super) fn in_order<T: Send>(
    count: usize,
    threads: usize,
    work: impl Fn(usize) -> T + Sync,
    mut take: impl FnMut(usize, T) -> Result<()>,
) -> Result<()> {
    if threads.min(count) <= 1 {
        return (0..count).try_for_each(|index| take(index, work(index)));
    }
    let next_to_start = AtomicUsize::new(0);
    thread::scope(|scope| {
        let (sender, finished) = mpsc::sync_channel(threads);
        for _ in 0..threads.min(count) {
            let (sender, work, next_to_start) = (sender.clone(), &work, &next_to_start);
            scope.spawn(move || {
                loop {
                    let index = next_to_start.fetch_add(1, Ordering::Relaxed);
                    if index >= count || sender.send((index, work(index))).is_err() {
                        break;
                    }
                }
            });
        }
        drop(sender);

        let (mut early, mut next_to_take) = (FxHashMap::default(), 0);
        for (index, result) in finished {
            early.insert(index, result);
            while let Some(result) = early.remove(&next_to_take) {
                take(next_to_take, result)?;
                next_to_take += 1;
            }
        }
        Ok(())
    })
}
