//! The bare encryption, for research. **Whoever can submit ciphertexts, and see anything of the
//! result, recovers the private key.** Use the KEM instead.
//!
//! Never give [`DecryptionKey`] any part of a KEM's seed: that would expose the KEM's key too.

use std::fmt;

use lattisign_kernels::with_wiped_stack;
use zeroize::Zeroizing;

use crate::hash::Scheme;
use crate::pke::{self, Encryptor, PrivateKey, PublicKey};
use crate::{Error, ParameterSet, error};

/// A public key of the bare encryption.
pub struct EncryptionKey(pub(crate) PublicKey);

impl EncryptionKey {
    /// Reads a public key. Only its form is checked.
    pub fn from_bytes(set: ParameterSet, bytes: impl AsRef<[u8]>) -> Result<Self, Error> {
        PublicKey::parse(Scheme::new(set)?, bytes.as_ref()).map(Self)
    }

    /// The bytes that [`from_bytes`](Self::from_bytes) reads.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    /// Encrypts with `coins`, which must be random, secret and never used again.
    pub fn encrypt(&self, message: &[u8; 32], coins: &[u8; 32]) -> Vec<u8> {
        with_wiped_stack(|| {
            let mut ciphertext = vec![0; self.0.scheme.set.ciphertext_len()];
            let mut encryptor = Encryptor::new(&self.0, 1);
            encryptor.toss([coins].into_iter());
            encryptor.encrypt(0, message, &mut ciphertext);
            ciphertext
        })
    }
}

/// A private key of the bare encryption. It is wiped when dropped.
pub struct DecryptionKey {
    private: PrivateKey,
    public: EncryptionKey,
}

impl DecryptionKey {
    /// The key of a 32-byte seed.
    pub fn from_seed(set: ParameterSet, seed: &[u8]) -> Result<Self, Error> {
        Ok(Self::expand(Scheme::new(set)?, error::seed(seed)?))
    }

    pub(crate) fn expand(scheme: Scheme, seed: &pke::Seed) -> Self {
        let (public, private) = with_wiped_stack(|| pke::generate(scheme, seed));
        Self { private, public: EncryptionKey(public) }
    }

    /// The public key.
    pub fn encryption_key(&self) -> &EncryptionKey {
        &self.public
    }

    /// Any ciphertext of the right length decrypts to 32 bytes.
    pub fn decrypt(&self, ciphertext: impl AsRef<[u8]>) -> Result<Zeroizing<Vec<u8>>, Error> {
        let ciphertext = ciphertext.as_ref();
        let mut message = Zeroizing::new(vec![0; 32]);
        self.public.0.check_length(0, ciphertext)?;
        with_wiped_stack(|| {
            self.private.decrypt(
                ciphertext,
                &mut self.private.room(),
                &mut message.as_chunks_mut().0[0],
            )
        });
        Ok(message)
    }
}

impl fmt::Debug for EncryptionKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EncryptionKey").field("set", &self.0.scheme.set).finish_non_exhaustive()
    }
}

impl fmt::Debug for DecryptionKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DecryptionKey").field("public", &self.public).finish_non_exhaustive()
    }
}
