//! Verifying, and its options.

use alloc::vec::Vec;
use core::fmt;

use super::batch;
use crate::message::framing::{Framing, with_slices};
use crate::mldsa::keygen::PublicKey;
use crate::threads::Threads;
use crate::{Error, Hasher, Mu, Prehash, Verdicts};

/// A public key with options, made by [`VerifyingKey::verifying`](crate::VerifyingKey::verifying).
///
/// The context and the pre-hash must be the [`Signer`](crate::Signer)'s.
#[derive(Clone)]
#[must_use]
pub struct Verifier<'a> {
    key: &'a PublicKey,
    framing: Framing,
    threads: Threads,
}

impl<'a> Verifier<'a> {
    pub(crate) fn new(key: &'a PublicKey) -> Self {
        Self { key, framing: Framing::of(key), threads: Threads::ONE }
    }

    /// Accepts only signatures made for this purpose, of up to 255 bytes.
    pub fn context(mut self, context: impl AsRef<[u8]>) -> Result<Self, Error> {
        self.framing.set_context(context.as_ref())?;
        Ok(self)
    }

    /// Verifies HashML-DSA (Algorithm 5), hashing each message with `hash` first.
    pub fn prehash(mut self, hash: Prehash) -> Result<Self, Error> {
        self.framing.set_prehash(hash)?;
        Ok(self)
    }

    /// Spreads a batch over at most `count` threads, the caller's included. Zero means one for each core.
    #[cfg(feature = "threads")]
    pub fn threads(self, count: usize) -> Self {
        self.on(Threads::new(count))
    }

    pub(crate) fn on(self, threads: Threads) -> Self {
        Self { threads, ..self }
    }

    /// `Ok` if the signature is valid.
    pub fn verify(
        &self,
        message: impl AsRef<[u8]>,
        signature: impl AsRef<[u8]>,
    ) -> Result<(), Error> {
        self.verify_mu(
            &self.framing.mus(&[self.key.tr()], &[message.as_ref()], Threads::ONE)[0],
            signature,
        )
    }

    /// Judges each message with its signature. A malformed signature fails alone.
    /// If the counts differ, all fail, and [`Verdicts::into_result`] says why.
    pub fn verify_batch(
        &self,
        messages: impl IntoIterator<Item: AsRef<[u8]>>,
        signatures: impl IntoIterator<Item: AsRef<[u8]>>,
    ) -> Verdicts {
        self.verify_mu_batch(&self.mu_batch(messages), signatures)
    }

    /// μ for each message, as [`hasher`](Self::hasher) gives it for one, but across the lanes.
    pub fn mu_batch(&self, messages: impl IntoIterator<Item: AsRef<[u8]>>) -> Vec<Mu> {
        with_slices(messages, |messages| self.framing.mus(&[self.key.tr()], messages, self.threads))
    }

    /// Judges digests that the caller made with `hash`, as [`prehash`](Self::prehash) judges their
    /// messages. If one has the wrong length, all fail, and [`Verdicts::into_result`] says why.
    pub fn verify_digest_batch(
        &self,
        hash: Prehash,
        digests: impl IntoIterator<Item: AsRef<[u8]>>,
        signatures: impl IntoIterator<Item: AsRef<[u8]>>,
    ) -> Verdicts {
        with_slices(digests, |digests| {
            match self.framing.mus_of_digests(self.key.tr(), hash, digests, self.threads) {
                Ok(mus) => self.verify_mu_batch(&mus, signatures),
                Err(why) => Verdicts::refused(digests.len(), why),
            }
        })
    }

    /// Starts on a message that arrives in pieces, for [`verify_mu`](Self::verify_mu), or for the
    /// holder of the private key to sign.
    pub fn hasher(&self) -> Hasher {
        self.framing.hasher(self.key.tr())
    }

    /// `Ok` if the signature is valid for μ. That already holds its context and pre-hash, so this
    /// verifier's play no part. Compute μ yourself: one that you are handed may stand for anything.
    pub fn verify_mu(&self, mu: &Mu, signature: impl AsRef<[u8]>) -> Result<(), Error> {
        let key = self.key;
        let signature = signature.as_ref();
        key.algorithm.require_signature_len(signature)?;
        match batch::verify(key, &[*mu], &[signature], Threads::ONE)[0] {
            true => Ok(()),
            false => Err(Error::InvalidSignature),
        }
    }

    /// Judges each μ with its signature, as [`verify_batch`](Self::verify_batch) does messages.
    pub fn verify_mu_batch(
        &self,
        mus: &[Mu],
        signatures: impl IntoIterator<Item: AsRef<[u8]>>,
    ) -> Verdicts {
        with_slices(signatures, |signatures| {
            if mus.len() != signatures.len() {
                let why =
                    Error::CountMismatch { messages: mus.len(), signatures: signatures.len() };
                return Verdicts::refused(mus.len(), why);
            }
            Verdicts::new(batch::verify(self.key, mus, signatures, self.threads))
        })
    }
}

impl fmt::Debug for Verifier<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Verifier").field("algorithm", &self.key.algorithm).finish_non_exhaustive()
    }
}
