//! Memory and cores for large requests. One that would overdraw the memory is shed at once.

use std::sync::Arc;

use axum::body::Bytes;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::limits;
use crate::transit::Failure;

pub struct Budget {
    memory: Arc<Semaphore>,
    cores: Arc<Semaphore>,
}

/// Memory that a request holds until it is dropped.
#[derive(Default)]
pub struct Loan(Option<OwnedSemaphorePermit>);

impl Budget {
    pub fn new() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self { memory: Semaphore::new(limits::MEMORY).into(), cores: Semaphore::new(cores).into() }
    }

    pub fn lend(&self, loan: &mut Loan, bytes: usize) -> Result<(), Failure> {
        let more = self.memory.clone().try_acquire_many_owned(bytes.try_into().unwrap_or(u32::MAX));
        let more = more.map_err(|_| Failure::busy())?;
        match &mut loan.0 {
            Some(held) => held.merge(more),
            None => loan.0 = Some(more),
        }
        Ok(())
    }

    /// Waits for a core, and does `work` off the threads that serve connections.
    pub async fn compute<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let core = self.cores.clone().acquire_owned().await.map_err(Failure::internal)?;
        let holding_the_core = move || (work(), core).0;
        tokio::task::spawn_blocking(holding_the_core).await.map_err(Failure::internal)?
    }
}

impl Loan {
    /// Keeps enough of the loan for `response`, until the client has taken the last of it.
    pub fn carry(mut self, response: Vec<u8>) -> Bytes {
        struct Carried {
            response: Vec<u8>,
            _loan: Loan,
        }
        impl AsRef<[u8]> for Carried {
            fn as_ref(&self) -> &[u8] {
                &self.response
            }
        }
        if let Some(held) = &mut self.0 {
            drop(held.split(held.num_permits().saturating_sub(response.capacity())));
        }
        Bytes::from_owner(Carried { response, _loan: self })
    }
}
