//! Shares numbered jobs among threads, with a result that does not depend on how.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

/// Runs jobs `0..count`, one thread for each worker. Gives the results in order, or the error of
/// the lowest-numbered job that fails.
pub(crate) fn try_map<W: Send, T: Send, E: Send>(
    workers: &mut [W],
    count: usize,
    job: impl Fn(&mut W, usize) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E> {
    let (own, helpers) = workers.split_first_mut().expect("there is a worker");
    if helpers.is_empty() {
        return (0..count).map(|index| job(own, index)).collect();
    }
    // Jobs are taken in order and always finished, so none below a failed one is left out.
    let next = AtomicUsize::new(0);
    let work = |worker: &mut W| {
        let taken = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let run = |index| {
            (index, job(worker, index).inspect_err(|_| next.store(count, Ordering::Relaxed)))
        };
        taken.take_while(|&index| index < count).map(run).collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        // If the system has no thread to spare, the others do its share.
        let spawn = |worker| thread::Builder::new().spawn_scoped(scope, || work(worker)).ok();
        let threads: Vec<_> = helpers.iter_mut().filter_map(spawn).collect();
        let mut results = work(own);
        for thread in threads {
            results.extend(thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload)));
        }
        results
    });
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
