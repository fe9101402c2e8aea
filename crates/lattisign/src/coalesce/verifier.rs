//! Verifying through a shared queue.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use lattisign_kernels::MAX_LANES;

use super::queue::{Queue, Turn};
use super::{CAPACITY, hash, hash_async};
use crate::threads::Threads;
use crate::{Error, Hasher, Mu, VerifyingKey, verify};

/// Verifies single signatures from many callers, who share the lanes. See [the module](super).
///
/// Clones share the queue, and each has its own context. A full queue is [`Error::QueueFull`].
#[derive(Clone)]
#[must_use]
pub struct Verifier {
    key: VerifyingKey,
    queue: Arc<Queue<Claim, bool>>,
    context: Vec<u8>,
}

struct Claim {
    mu: Mu,
    signature: Vec<u8>,
}

impl Verifier {
    /// A verifier with the empty context, and a new queue where 4,096 requests may wait.
    pub fn new(key: &VerifyingKey) -> Self {
        Self::with_capacity(key, CAPACITY)
    }

    /// As [`new`](Self::new), where `capacity` requests may wait, and at least one.
    pub fn with_capacity(key: &VerifyingKey, capacity: usize) -> Self {
        Self { key: key.clone(), queue: Arc::new(Queue::new(capacity)), context: Vec::new() }
    }

    /// As [`crate::Verifier::context`].
    pub fn context(self, context: impl AsRef<[u8]>) -> Result<Self, Error> {
        let context = context.as_ref().to_vec();
        drop(self.key.verifying().context(&context)?);
        Ok(Self { context, ..self })
    }

    /// `Ok` if the signature is valid. It blocks the thread.
    pub fn verify(
        &self,
        message: impl AsRef<[u8]>,
        signature: impl AsRef<[u8]>,
    ) -> Result<(), Error> {
        self.verify_mu(&hash(self.hasher()?, message.as_ref()), signature)
    }

    /// As [`verify`](Self::verify), in a task.
    pub async fn verify_async(
        &self,
        message: impl AsRef<[u8]>,
        signature: impl AsRef<[u8]>,
    ) -> Result<(), Error> {
        self.verify_mu_async(&hash_async(self.hasher()?, message.as_ref()).await, signature).await
    }

    /// As [`crate::Verifier::verify_mu`]. It blocks the thread.
    pub fn verify_mu(&self, mu: &Mu, signature: impl AsRef<[u8]>) -> Result<(), Error> {
        let claim = self.claim(mu, signature.as_ref())?;
        verdict(self.queue.submit(claim, |turn| self.drive(turn))?)
    }

    /// As [`verify_mu`](Self::verify_mu), in a task.
    pub async fn verify_mu_async(&self, mu: &Mu, signature: impl AsRef<[u8]>) -> Result<(), Error> {
        let claim = self.claim(mu, signature.as_ref())?;
        verdict(self.queue.submit_async(claim, |turn| self.drive(turn)).await?)
    }

    fn hasher(&self) -> Result<Hasher, Error> {
        Ok(self.key.verifying().context(&self.context)?.hasher())
    }

    fn claim(&self, mu: &Mu, signature: &[u8]) -> Result<Claim, Error> {
        self.key.algorithm().require_signature_len(signature)?;
        Ok(Claim { mu: *mu, signature: signature.to_vec() })
    }

    fn drive(&self, mut turn: Turn<Claim, bool>) {
        loop {
            let group: Vec<_> = turn.by_ref().take(MAX_LANES).collect();
            if group.is_empty() {
                break;
            }
            let (mus, signatures): (Vec<_>, Vec<_>) =
                group.iter().map(|(claim, _)| (claim.mu, &claim.signature[..])).unzip();
            let verdicts = verify::batch::verify(&self.key.0, &mus, &signatures, Threads::ONE);
            group.into_iter().zip(verdicts).for_each(|((_, reply), valid)| reply.send(valid));
        }
    }
}

fn verdict(is_valid: bool) -> Result<(), Error> {
    if is_valid { Ok(()) } else { Err(Error::InvalidSignature) }
}

impl fmt::Debug for Verifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Verifier").field("algorithm", &self.key.algorithm()).finish_non_exhaustive()
    }
}
