//! From messages, streams and digests to μ, the only form that signing and verifying know.

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;
use core::fmt;

use lattisign_kernels::Shake256;
use lattisign_kernels::parts::{parts, parts_mut};

use crate::params::DIGEST_LEN;
use crate::prehash::{MAX_DIGEST_LEN, Running};
use crate::threads::Threads;
use crate::verifying_key::PublicKey;
use crate::{Error, Prehash};

/// The message representative μ: 64 bytes that bind a message to a public key and a context.
///
/// A [`Hasher`] computes it from public data, so a large message need not travel to the private
/// key. A signature of μ is an ordinary signature of the message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mu(pub(crate) [u8; DIGEST_LEN]);

impl Mu {
    /// Its 64 bytes.
    pub fn as_bytes(&self) -> &[u8; 64] {
        &self.0
    }
}

impl From<[u8; 64]> for Mu {
    fn from(bytes: [u8; 64]) -> Self {
        Self(bytes)
    }
}

impl TryFrom<&[u8]> for Mu {
    type Error = Error;

    fn try_from(bytes: &[u8]) -> Result<Self, Error> {
        bytes.try_into().map(Self).map_err(|_| Error::MuLength(bytes.len()))
    }
}

/// Computes [`Mu`] for a message that arrives in pieces. With `std`, it is an `io::Write`.
///
/// ```
/// # use lattisign::{Algorithm, SigningKey};
/// # let key = SigningKey::generate(Algorithm::MlDsa65)?;
/// let mut file: &[u8] = b"as large as you like";
/// let mut hasher = key.signing().hasher();
/// std::io::copy(&mut file, &mut hasher)?;
/// let signature = key.signing().sign_mu(&hasher.finish())?;
///
/// key.verifying_key().verify(b"as large as you like", &signature)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Hasher {
    shake: Shake256,
    prehash: Option<(Prehash, Box<dyn Running>)>,
}

impl Hasher {
    /// Takes the next piece of the message.
    pub fn update(&mut self, bytes: impl AsRef<[u8]>) {
        match &mut self.prehash {
            Some((_, running)) => running.update(bytes.as_ref()),
            None => self.shake.update(bytes.as_ref()),
        }
    }

    /// μ for all the pieces, joined.
    pub fn finish(mut self) -> Mu {
        if let Some((hash, running)) = self.prehash {
            let digest = &mut [0; MAX_DIGEST_LEN][..hash.digest_len()];
            running.finish(digest);
            self.shake.update(digest);
        }
        let mut mu = Mu([0; DIGEST_LEN]);
        self.shake.finish(&mut mu.0);
        mu
    }
}

#[cfg(feature = "std")]
impl std::io::Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

impl fmt::Debug for Hasher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hasher").finish_non_exhaustive()
    }
}

/// Calls `work` with the bytes of each item. Each is asked for its bytes once.
pub(crate) fn with_slices<R>(
    items: impl IntoIterator<Item: AsRef<[u8]>>,
    work: impl FnOnce(&[&[u8]]) -> R,
) -> R {
    let items: Vec<_> = items.into_iter().collect();
    work(&items.iter().map(AsRef::as_ref).collect::<Vec<_>>())
}

/// What a signer and its verifier must agree on: all that goes into μ before the message.
#[derive(Clone)]
pub(crate) struct Framing<'a> {
    pub(crate) key: &'a PublicKey,
    context: Vec<u8>,
    prehash: Option<Prehash>,
}

/// Hashing this much takes far longer than starting a thread.
const BYTES_PER_THREAD: usize = 256 * 1024;

impl<'a> Framing<'a> {
    pub(crate) fn new(key: &'a PublicKey) -> Self {
        Self { key, context: Vec::new(), prehash: None }
    }

    pub(crate) fn set_context(&mut self, context: &[u8]) -> Result<(), Error> {
        u8::try_from(context.len()).map_err(|_| Error::ContextLength(context.len()))?;
        if !context.is_empty() {
            self.key.algorithm.require_ml_dsa("contexts")?;
        }
        self.context = context.to_vec();
        Ok(())
    }

    pub(crate) fn set_prehash(&mut self, hash: Prehash) -> Result<(), Error> {
        self.key.algorithm.require_ml_dsa("pre-hashing")?;
        self.prehash = Some(hash);
        Ok(())
    }

    /// tr, then the start of M' (Algorithms 2 and 4). Dilithium has only tr.
    fn prefix(&self, prehash: Option<Prehash>) -> Vec<u8> {
        if !self.key.algorithm.is_ml_dsa() {
            return self.key.tr().to_vec();
        }
        let header = [u8::from(prehash.is_some()), self.context.len() as u8];
        let oid = prehash.map(Prehash::oid);
        [self.key.tr(), &header, &self.context, oid.as_slice().as_flattened()].concat()
    }

    pub(crate) fn hasher(&self) -> Hasher {
        let mut shake = Shake256::new(self.key.backend);
        shake.update(&self.prefix(self.prehash));
        Hasher { shake, prehash: self.prehash.map(|hash| (hash, hash.start())) }
    }

    pub(crate) fn mus(&self, messages: &[&[u8]], threads: Threads) -> Vec<Mu> {
        let Some(hash) = self.prehash else { return self.absorb(None, messages, threads) };
        let mut digests = vec![[0; MAX_DIGEST_LEN]; messages.len()];
        let team = threads.team(messages.len(), hashing_shares(messages));
        team.share(
            parts(messages, team.grain).zip(parts_mut(&mut digests, team.grain)),
            |chunks| {
                for (message, digest) in
                    chunks.flat_map(|(messages, digests)| messages.iter().zip(digests))
                {
                    let mut running = hash.start();
                    running.update(message);
                    running.finish(&mut digest[..hash.digest_len()]);
                }
            },
        );
        let digests: Vec<_> = digests.iter().map(|digest| &digest[..hash.digest_len()]).collect();
        self.absorb(Some(hash), &digests, threads)
    }

    pub(crate) fn mus_of_digests(
        &self,
        hash: Prehash,
        digests: &[&[u8]],
        threads: Threads,
    ) -> Result<Vec<Mu>, Error> {
        self.key.algorithm.require_ml_dsa("pre-hashing")?;
        match digests.iter().position(|digest| digest.len() != hash.digest_len()) {
            Some(index) => Err(Error::DigestLength { hash, index, actual: digests[index].len() }),
            None => Ok(self.absorb(Some(hash), digests, threads)),
        }
    }

    /// μ for each body: a message, or its digest under `prehash`.
    fn absorb(&self, prehash: Option<Prehash>, bodies: &[&[u8]], threads: Threads) -> Vec<Mu> {
        let prefix = self.prefix(prehash);
        let mut mus = vec![Mu([0; DIGEST_LEN]); bodies.len()];
        let team = threads.team(bodies.len(), hashing_shares(bodies));
        team.share(parts(bodies, team.grain).zip(parts_mut(&mut mus, team.grain)), |chunks| {
            let jobs = chunks.flat_map(|(bodies, mus)| bodies.iter().zip(mus));
            self.key
                .backend
                .shake256_mixed(&mut jobs.map(|(body, mu)| ([&prefix, *body], &mut mu.0[..])));
        });
        mus
    }
}

/// How many threads hashing these would keep busy. Even an empty message costs a block.
fn hashing_shares(messages: &[&[u8]]) -> usize {
    messages.iter().fold(0usize, |sum, message| sum.saturating_add(message.len() + 136))
        / BYTES_PER_THREAD
}
