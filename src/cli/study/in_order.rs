//! Work that is done on many threads, and whose results are taken in order.

use std::collections::VecDeque;
use std::ops::{ControlFlow, Range};
use std::sync::mpsc;

use rayon::ThreadPool;

/// How far each thread may get ahead of one slow piece. It bounds the results that wait.
const LEAD: usize = 256;

/// Gives `take` the result for each index, until it breaks. Work that has been handed out by then is waited for.
pub fn in_order<T: Send, B>(
    pool: &ThreadPool,
    indices: Range<usize>,
    work: impl Fn(usize) -> T + Sync,
    mut take: impl FnMut(usize, T) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let (work, mut unstarted, mut waiting) = (&work, indices, VecDeque::new());
    pool.in_place_scope_fifo(|scope| {
        loop {
            for index in unstarted.by_ref().take(LEAD * pool.current_num_threads() - waiting.len()) {
                let (sender, receiver) = mpsc::sync_channel(1);
                scope.spawn_fifo(move |_| drop(sender.send(work(index))));
                waiting.push_back((index, receiver));
            }
            // Only a panic, which the scope passes on, leaves a result missing.
            let next = waiting.pop_front().and_then(|(index, receiver)| Some((index, receiver.recv().ok()?)));
            let Some((index, result)) = next else { return ControlFlow::Continue(()) };
            take(index, result)?;
        }
    })
}
