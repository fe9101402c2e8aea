//! Public keys.

use alloc::boxed::Box;
use alloc::sync::Arc;
use core::fmt;
use core::hash::{Hash, Hasher};

use lattisign_kernels::{Backend, D, Matrix, NttPoly, Poly, Shake256};

use crate::expand::expand_a;
use crate::params::{DIGEST_LEN, SEED_LEN, T1};
use crate::{Algorithm, Error, Verdicts, Verifier, backend};

/// A public key, prepared for verifying. Clones share the preparation, so they are cheap.
#[derive(Clone)]
pub struct VerifyingKey(pub(crate) Arc<PublicKey>);

pub(crate) struct PublicKey {
    pub(crate) algorithm: Algorithm,
    pub(crate) backend: Backend,
    bytes: Box<[u8]>,
    /// H(pk, 64), which begins with Dilithium's shorter tr.
    hash: [u8; DIGEST_LEN],
    /// Â with NTT(−t1 · 2^d) as one more column, so that one product with (z, c) gives w'.
    pub(crate) matrix: Matrix,
}

impl PublicKey {
    pub(crate) fn tr(&self) -> &[u8] {
        &self.hash[..self.algorithm.params().tr_len]
    }
}

impl VerifyingKey {
    /// Prepares a raw public key (Algorithm 23). Every string of the right length is one.
    pub fn from_bytes(algorithm: Algorithm, bytes: &[u8]) -> Result<Self, Error> {
        Self::from_bytes_on(backend::chosen()?, algorithm, bytes)
    }

    pub(crate) fn from_bytes_on(
        backend: Backend,
        algorithm: Algorithm,
        bytes: &[u8],
    ) -> Result<Self, Error> {
        if bytes.len() != algorithm.public_key_len() {
            return Err(Error::PublicKeyLength { algorithm, actual: bytes.len() });
        }
        let bytes: Box<[u8]> = bytes.into();
        let matrix = expand_a(backend, algorithm.params(), &bytes[..SEED_LEN]);
        Ok(Self::complete(backend, algorithm, bytes, matrix))
    }

    /// Finishes preparing a key whose Â is already expanded.
    pub(crate) fn complete(
        backend: Backend,
        algorithm: Algorithm,
        bytes: Box<[u8]>,
        mut matrix: Matrix,
    ) -> Self {
        let (mut t1, mut t1_hat) = (Poly::default(), NttPoly::default());
        for (row, packed) in bytes[SEED_LEN..].chunks_exact(T1.bytes()).enumerate() {
            backend.unpack(T1, packed, &mut t1);
            t1.scale(-(1 << D));
            backend.ntt(&t1, &mut t1_hat);
            matrix.set(row, algorithm.params().l, &t1_hat);
        }
        let mut hash = [0; DIGEST_LEN];
        let mut shake = Shake256::new(backend);
        shake.update(&bytes);
        shake.finish(&mut hash);
        Self(Arc::new(PublicKey { algorithm, backend, bytes, hash, matrix }))
    }

    /// The key's algorithm.
    pub fn algorithm(&self) -> Algorithm {
        self.0.algorithm
    }

    /// The raw public key (Algorithm 22).
    pub fn as_bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    /// A verifier with the default options: pure ML-DSA, an empty context and one thread.
    pub fn verifying(&self) -> Verifier<'_> {
        Verifier::new(&self.0)
    }

    /// Shorthand for [`Verifier::verify`] with the default options.
    pub fn verify(
        &self,
        message: impl AsRef<[u8]>,
        signature: impl AsRef<[u8]>,
    ) -> Result<(), Error> {
        self.verifying().verify(message, signature)
    }

    /// Shorthand for [`Verifier::verify_batch`] with the default options.
    pub fn verify_batch(
        &self,
        messages: impl IntoIterator<Item: AsRef<[u8]>>,
        signatures: impl IntoIterator<Item: AsRef<[u8]>>,
    ) -> Verdicts {
        self.verifying().verify_batch(messages, signatures)
    }
}

impl PartialEq for VerifyingKey {
    fn eq(&self, other: &Self) -> bool {
        (self.algorithm(), self.as_bytes()) == (other.algorithm(), other.as_bytes())
    }
}

impl Eq for VerifyingKey {}

impl Hash for VerifyingKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash.hash(state);
    }
}

impl fmt::Debug for VerifyingKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("VerifyingKey").field("algorithm", &self.algorithm()).finish_non_exhaustive()
    }
}
