//! Sharing a batch among scoped threads. There is no global pool, which would not survive `fork`.

use alloc::vec;
use alloc::vec::Vec;

use lattisign_kernels::MAX_LANES;

/// The most threads that a call may use, its caller's included.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Threads(usize);

impl Threads {
    pub(crate) const ONE: Self = Self(1);

    /// Zero means one for each core.
    #[cfg(feature = "threads")]
    pub(crate) fn new(count: usize) -> Self {
        /// A larger request would only exhaust the system's threads.
        const MOST: usize = 1024;
        Self(match count {
            0 => std::thread::available_parallelism().map_or(1, usize::from),
            _ => count.min(MOST),
        })
    }

    /// A team for `items` items, whose work is worth at most `shares` threads.
    #[inline(never)] // Keeps its division out of the signer.
    pub(crate) fn team(self, items: usize, shares: usize) -> Team {
        let size = self.0.min(shares).min(items.div_ceil(MAX_LANES)).max(1);
        // Many chunks to a thread even out their luck; large ones spare the lock.
        let groups = (items / (size * 64 * MAX_LANES)).clamp(1, 32);
        Team { size, grain: groups * MAX_LANES }
    }
}

/// The threads that take part in one step of a call.
#[derive(Clone, Copy)]
pub(crate) struct Team {
    #[cfg_attr(not(feature = "threads"), expect(dead_code))]
    size: usize,
    /// Items in a chunk.
    pub(crate) grain: usize,
}

impl Team {
    /// Runs `work` once on each thread. Each chunk goes to whichever asks first.
    pub(crate) fn share<C, R: Send>(
        self,
        mut chunks: impl Iterator<Item = C> + Send,
        work: impl Fn(&mut dyn Iterator<Item = C>) -> R + Sync,
    ) -> Vec<R> {
        #[cfg(feature = "threads")]
        if self.size > 1 {
            use std::thread::{Builder, scope};

            let queue = std::sync::Mutex::new(chunks.fuse());
            let take_part = || work(&mut core::iter::from_fn(|| queue.lock().ok()?.next()));
            return scope(|scope| {
                // If a thread cannot start, the others do its share.
                let spawn = |_| Builder::new().spawn_scoped(scope, take_part).ok();
                let helpers: Vec<_> = (1..self.size).map_while(spawn).collect();
                let mut results = vec![take_part()];
                for helper in helpers {
                    results.push(
                        helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                    );
                }
                results
            });
        }
        vec![work(&mut chunks)]
    }
}
