//! Writing keys as PEM and DER (RFC 9881).

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use lattisign_kernels::with_wiped_stack;
use pkcs8::{LineEnding, SecretDocument};
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use super::der::{encode_private, encode_public, unwritable};
use super::{Form, Kdf, encryption};
use crate::{Error, SigningKey, VerifyingKey};

/// Writes a private key as PKCS#8, made by [`SigningKey::export`].
#[derive(Clone, Copy)]
#[must_use]
pub struct Writer<'a> {
    key: &'a SigningKey,
    form: Form,
    encryption: Option<(&'a [u8], Kdf)>,
}

impl<'a> Writer<'a> {
    /// [`Form::Seed`], [`Form::Expanded`] or [`Form::Both`].
    pub fn form(self, form: Form) -> Self {
        Self { form, ..self }
    }

    /// Encrypts the key with AES-256, under a passphrase that is not empty.
    pub fn encrypt(self, passphrase: &'a [u8], kdf: Kdf) -> Self {
        Self { encryption: Some((passphrase, kdf)), ..self }
    }

    /// The key as DER.
    pub fn to_der(&self) -> Result<Zeroizing<Vec<u8>>, Error> {
        Ok(self.document()?.to_bytes())
    }

    /// The key as PEM.
    pub fn to_pem(&self) -> Result<Zeroizing<String>, Error> {
        let label = if self.encryption.is_some() { "ENCRYPTED PRIVATE KEY" } else { "PRIVATE KEY" };
        let document = self.document()?;
        with_wiped_stack(|| document.to_pem(label, LineEnding::LF).map_err(unwritable))
    }

    fn document(&self) -> Result<SecretDocument, Error> {
        with_wiped_stack(|| {
            let plain = encode_private(self.key, self.form)?;
            match self.encryption {
                Some((passphrase, kdf)) => encryption::encrypt(plain.as_bytes(), passphrase, kdf),
                None => Ok(plain),
            }
        })
    }
}

impl fmt::Debug for Writer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer").field("form", &self.form).finish_non_exhaustive()
    }
}

impl SigningKey {
    /// A writer for the key's seed, or for its expanded form if it has no seed, unencrypted.
    pub fn export(&self) -> Writer<'_> {
        let form = if self.seed().is_some() { Form::Seed } else { Form::Expanded };
        Writer { key: self, form, encryption: None }
    }

    /// Shorthand for [`Writer::to_pem`] with the default options.
    pub fn to_pem(&self) -> Result<Zeroizing<String>, Error> {
        self.export().to_pem()
    }
}

impl VerifyingKey {
    /// The key as a SubjectPublicKeyInfo, in DER.
    pub fn to_der(&self) -> Result<Vec<u8>, Error> {
        Ok(encode_public(self)?.into_vec())
    }

    /// The same, as PEM.
    pub fn to_pem(&self) -> Result<String, Error> {
        encode_public(self)?.to_pem("PUBLIC KEY", LineEnding::LF).map_err(unwritable)
    }

    /// The SHA-256 of [`to_der`](Self::to_der) in hex, as `openssl pkey -pubout -outform DER | sha256sum` gives it.
    /// A Dilithium key has no DER, so its raw bytes are hashed.
    pub fn fingerprint(&self) -> String {
        let digest = Sha256::digest(self.to_der().as_deref().unwrap_or(self.as_bytes()));
        format!("{:x}", base16ct::HexDisplay(&digest))
    }
}
