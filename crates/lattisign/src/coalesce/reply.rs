//! One answer, from the caller who worked it out to the one who asked.

use alloc::sync::Arc;
use core::task::{Poll, Waker};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// No code that can panic runs under our locks, so their state is sound even if poisoned.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Slot<A> {
    answer: Option<A>,
    closed: bool,
    waker: Option<Waker>,
}

/// The sending end. Dropping it wakes the receiver, answered or not.
pub(super) struct Reply<A>(Arc<Mutex<Slot<A>>>);

pub(super) struct Receiver<A>(Arc<Mutex<Slot<A>>>);

pub(super) fn channel<A>() -> (Reply<A>, Receiver<A>) {
    let slot = Arc::new(Mutex::new(Slot { answer: None, closed: false, waker: None }));
    (Reply(slot.clone()), Receiver(slot))
}

impl<A> Reply<A> {
    pub(super) fn send(self, answer: A) {
        lock(&self.0).answer = Some(answer);
    }
}

impl<A> Drop for Reply<A> {
    fn drop(&mut self) {
        let mut slot = lock(&self.0);
        slot.closed = true;
        let waker = slot.waker.take();
        drop(slot);
        if let Some(waker) = waker {
            waker.wake();
        }
    }
}

impl<A> Receiver<A> {
    /// The answer, or nothing if the sender gave up. `waker` is called only if there is a wait.
    pub(super) fn poll(&self, waker: impl FnOnce() -> Waker) -> Poll<Option<A>> {
        let mut slot = lock(&self.0);
        if slot.closed {
            return Poll::Ready(slot.answer.take());
        }
        slot.waker = Some(waker());
        Poll::Pending
    }
}
