//! Signing, and its options.

use alloc::boxed::Box;
use alloc::string::ToString;
use alloc::vec;
use alloc::vec::Vec;
use core::fmt;

use lattisign_kernels::Wiped;
use lattisign_kernels::parts::parts;
use zeroize::Zeroize;

use super::batch;
use crate::message::framing::{Framing, with_slices};
use crate::mldsa::keygen::{PrivateKey, PublicKey};
use crate::mldsa::params::SEED_LEN;
use crate::threads::Threads;
use crate::verify::batch::{Secrecy, verify_as};
use crate::{Error, Hasher, Mu, Prehash, SignMu, Signature, Signatures, VerifyingKey};

/// A private key with options, made by [`SigningKey::signing`](crate::SigningKey::signing).
///
/// ```
/// # use lattisign::{Algorithm, SigningKey};
/// # let key = SigningKey::generate(Algorithm::MlDsa65)?;
/// let messages = ["alice logged in", "alice logged out"];
/// let size = key.algorithm().signature_len();
/// let mut buffer = vec![0; messages.len() * size];
///
/// let signer = key.signing().context(b"audit-log")?.threads(4);
/// signer.sign_batch_into(&messages, &mut buffer)?;
///
/// let public = key.verifying_key();
/// public.verifying().context(b"audit-log")?.verify_batch(&messages, buffer.chunks(size)).into_result()?;
/// # Ok::<(), lattisign::Error>(())
/// ```
#[must_use]
pub struct Signer<'a> {
    key: Key<'a>,
    framing: Framing,
    /// Nothing for deterministic signing.
    randomness: Option<Randomness<'a>>,
    threads: Threads,
    verify_after_signing: bool,
}

enum Key<'a> {
    Here(&'a PrivateKey),
    Elsewhere(&'a dyn SignMu, VerifyingKey),
}

impl Key<'_> {
    fn public(&self) -> &PublicKey {
        match self {
            Self::Here(private) => &private.public,
            Self::Elsewhere(_, public) => &public.0,
        }
    }
}

/// Fills a buffer with the rnd of each message.
type Randomness<'a> = Box<dyn Fn(&mut [u8]) -> Result<(), Error> + Send + Sync + 'a>;

impl<'a> Signer<'a> {
    /// As [`SigningKey::signing`](crate::SigningKey::signing), for a key that may be held elsewhere.
    ///
    /// Such a key is sent only μ, and each of its signatures is verified. Its holder brings the
    /// randomness, so [`rng`](Self::rng) has no effect, and [`deterministic`](Self::deterministic) signing fails.
    pub fn new(holder: &'a dyn SignMu) -> Self {
        let key = match holder.as_signing_key() {
            Some(key) => Key::Here(&key.0),
            None => Key::Elsewhere(holder, holder.verifying_key()),
        };
        let framing = Framing::of(key.public());
        let randomness: Option<Randomness> = Some(Box::new(system_randomness));
        Self { key, framing, randomness, threads: Threads::ONE, verify_after_signing: false }
    }

    /// Binds the signatures to a purpose, of up to 255 bytes. The verifier must give the same.
    pub fn context(mut self, context: impl AsRef<[u8]>) -> Result<Self, Error> {
        self.framing.set_context(context.as_ref())?;
        Ok(self)
    }

    /// Signs with HashML-DSA (Algorithm 4), hashing each message with `hash` first.
    pub fn prehash(mut self, hash: Prehash) -> Result<Self, Error> {
        self.framing.set_prehash(hash)?;
        Ok(self)
    }

    /// Uses no randomness, so that a message always gets the same signature.
    /// The hedged default stands up better to faults and side channels.
    pub fn deterministic(self) -> Self {
        Self { randomness: None, ..self }
    }

    /// Hedges with `fill` in place of the operating system, which a build without `std` lacks.
    /// Each signing call asks it once, for 32 bytes a message, in order.
    pub fn rng<E: fmt::Display>(
        self,
        fill: impl Fn(&mut [u8]) -> Result<(), E> + Send + Sync + 'a,
    ) -> Self {
        let fill =
            move |bytes: &mut [u8]| fill(bytes).map_err(|why| Error::Randomness(why.to_string()));
        Self { randomness: Some(Box::new(fill)), ..self }
    }

    /// Verifies each signature before releasing any. A fault in the hardware can spoil a signature in a
    /// way that gives the key away; with this, the call fails with [`Error::Fault`] instead.
    pub fn verify_after_signing(self, verify: bool) -> Self {
        Self { verify_after_signing: verify, ..self }
    }

    /// Spreads a batch over at most `count` threads, the caller's included. Zero means one for each core.
    #[cfg(feature = "threads")]
    pub fn threads(self, count: usize) -> Self {
        Self { threads: Threads::new(count), ..self }
    }

    /// Signs one message.
    pub fn sign(&self, message: impl AsRef<[u8]>) -> Result<Signature, Error> {
        self.sign_batch([message]).map(|batch| Signature(batch.bytes))
    }

    /// Signs each message. They may differ in length.
    pub fn sign_batch(
        &self,
        messages: impl IntoIterator<Item: AsRef<[u8]>>,
    ) -> Result<Signatures, Error> {
        self.sign_mu_batch(&with_slices(messages, |messages| {
            self.framing.mus(&[self.tr()], messages, self.threads)
        }))
    }

    /// Signs each message into `buffer`, which must have exactly the signatures' length.
    /// Reusing a buffer spares the cost of fresh pages. On an error it is untouched or zeroed.
    pub fn sign_batch_into(
        &self,
        messages: impl IntoIterator<Item: AsRef<[u8]>>,
        buffer: &mut [u8],
    ) -> Result<(), Error> {
        let mus = with_slices(messages, |messages| {
            self.require_room(messages.len(), buffer)?;
            Ok::<_, Error>(self.framing.mus(&[self.tr()], messages, self.threads))
        })?;
        self.fill(&mus, buffer)
    }

    /// Signs digests that the caller made with `hash`, as [`prehash`](Self::prehash) signs their messages.
    pub fn sign_digest_batch(
        &self,
        hash: Prehash,
        digests: impl IntoIterator<Item: AsRef<[u8]>>,
    ) -> Result<Signatures, Error> {
        self.sign_mu_batch(&with_slices(digests, |digests| {
            self.framing.mus_of_digests(self.tr(), hash, digests, self.threads)
        })?)
    }

    /// Starts on a message that arrives in pieces, for [`sign_mu`](Self::sign_mu).
    pub fn hasher(&self) -> Hasher {
        self.framing.hasher(self.tr())
    }

    /// Signs one μ. It already holds its context and pre-hash, so this signer's play no part.
    pub fn sign_mu(&self, mu: &Mu) -> Result<Signature, Error> {
        self.sign_mu_batch(core::slice::from_ref(mu)).map(|batch| Signature(batch.bytes))
    }

    /// Signs each μ, as [`sign_mu`](Self::sign_mu) does.
    pub fn sign_mu_batch(&self, mus: &[Mu]) -> Result<Signatures, Error> {
        let mut bytes = vec![0; self.batch_len(mus.len())];
        self.fill(mus, &mut bytes)?;
        Ok(Signatures { algorithm: self.key.public().algorithm, bytes })
    }

    /// The public key, unless there is a context or a pre-hash.
    #[cfg(feature = "cose")]
    pub(crate) fn key_if_pure(&self) -> Option<VerifyingKey> {
        self.framing.is_pure().then(|| match &self.key {
            Key::Here(private) => VerifyingKey(private.public.clone()),
            Key::Elsewhere(_, public) => public.clone(),
        })
    }

    fn tr(&self) -> &[u8] {
        self.key.public().tr()
    }

    fn batch_len(&self, count: usize) -> usize {
        count.saturating_mul(self.key.public().algorithm.signature_len())
    }

    fn require_room(&self, count: usize, buffer: &[u8]) -> Result<(), Error> {
        let expected = self.batch_len(count);
        let actual = buffer.len();
        (actual == expected).then_some(()).ok_or(Error::BufferLength { expected, actual })
    }

    pub(super) fn fill(&self, mus: &[Mu], buffer: &mut [u8]) -> Result<(), Error> {
        self.require_room(mus.len(), buffer)?;
        match self.key {
            Key::Here(key) => self.sign_here(key, mus, buffer),
            Key::Elsewhere(holder, _) => self.ask(holder, mus, buffer),
        }
    }

    fn ask(&self, holder: &dyn SignMu, mus: &[Mu], buffer: &mut [u8]) -> Result<(), Error> {
        if self.randomness.is_none() {
            return Err(Error::BadOption("a key held elsewhere cannot sign deterministically"));
        }
        if !mus.is_empty() {
            holder.sign_mu_batch_into(mus, buffer).inspect_err(|_| buffer.fill(0))?;
        }
        let wrong = |_| Error::Holder("the key's holder gave a signature that is not valid".into());
        check_for_faults(self.key.public(), mus, buffer, self.threads).map_err(wrong)
    }

    fn sign_here(&self, key: &PrivateKey, mus: &[Mu], buffer: &mut [u8]) -> Result<(), Error> {
        let mut rnds = Wiped::new(mus.len() * SEED_LEN);
        if let Some(randomness) = &self.randomness {
            randomness(&mut rnds)?;
        }
        let rnds = self.randomness.as_ref().map(|_| &rnds[..]);
        batch::sign(key, mus, rnds, buffer, self.threads).inspect_err(|_| buffer.fill(0))?;
        if self.verify_after_signing {
            check_for_faults(&key.public, mus, buffer, self.threads)?;
        }
        Ok(())
    }
}

/// Wipes all the `signatures`, which lie end to end, unless each is valid.
pub(crate) fn check_for_faults(
    key: &PublicKey,
    mus: &[Mu],
    signatures: &mut [u8],
    threads: Threads,
) -> Result<(), Error> {
    let each: Vec<_> = parts(signatures, key.algorithm.signature_len()).collect();
    if verify_as(Secrecy::Unreleased, key, mus, &each, threads).contains(&false) {
        signatures.zeroize();
        return Err(Error::Fault);
    }
    Ok(())
}

impl fmt::Debug for Signer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Signer")
            .field("algorithm", &self.key.public().algorithm)
            .finish_non_exhaustive()
    }
}

/// Asks afresh each time: with no generator of our own, a fork has no state to repeat.
#[cfg(feature = "std")]
pub(crate) fn system_randomness(bytes: &mut [u8]) -> Result<(), Error> {
    getrandom::fill(bytes).map_err(|why| Error::Randomness(why.to_string()))
}

#[cfg(not(feature = "std"))]
fn system_randomness(_: &mut [u8]) -> Result<(), Error> {
    Err(Error::Randomness("without `std`, choose `rng` or `deterministic`".into()))
}
