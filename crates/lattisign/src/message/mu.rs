//! The message representative μ, and computing it from a stream.

use alloc::boxed::Box;
use core::fmt;

use lattisign_kernels::Shake256;

use crate::mldsa::params::DIGEST_LEN;
use crate::mldsa::prehash::{MAX_DIGEST_LEN, Running};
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
/// A clone goes on from the same pieces.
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
#[derive(Clone)]
pub struct Hasher {
    shake: Shake256,
    prehash: Option<(Prehash, Box<dyn Running>)>,
}

impl Hasher {
    /// `shake` has taken all that comes before the message.
    pub(crate) fn new(shake: Shake256, prehash: Option<Prehash>) -> Self {
        Self { shake, prehash: prehash.map(|hash| (hash, hash.start())) }
    }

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
