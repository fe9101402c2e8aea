//! Telling what a file is, and which of its keys is meant.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;
use core::fmt;

use lattisign_kernels::with_wiped_stack;

use super::der::{self, Structure};
use super::{Container, Encoding, KeyFile, KeyFileError, MAX_FILE_LEN, encryption, jwk, pem, text};
use crate::params::SEED_LEN;
use crate::{Algorithm, Error, Signature, SigningKey, VerifyingKey};

/// Reads key files, given whatever they do not say themselves.
#[derive(Clone, Copy, Default)]
#[must_use]
pub struct Reader<'a> {
    algorithm: Option<Algorithm>,
    passphrase: Option<&'a [u8]>,
    kid: Option<&'a str>,
}

impl<'a> Reader<'a> {
    /// A reader for files that need nothing more.
    pub fn new() -> Self {
        Self::default()
    }

    /// The algorithm of a raw key. A file that names another is refused.
    pub fn algorithm(self, algorithm: Algorithm) -> Self {
        Self { algorithm: Some(algorithm), ..self }
    }

    /// The passphrase, in case the file is encrypted.
    pub fn passphrase(self, passphrase: &'a [u8]) -> Self {
        Self { passphrase: Some(passphrase), ..self }
    }

    /// The `kid` of the key to take from a JWK set. Other files have no use for it.
    pub fn kid(self, kid: &'a str) -> Self {
        Self { kid: Some(kid), ..self }
    }

    /// The key in a file's bytes. They are borrowed, so that the caller can wipe them.
    pub fn read(&self, file: &(impl AsRef<[u8]> + ?Sized)) -> Result<KeyFile, Error> {
        let key = with_wiped_stack(|| self.read_any(file.as_ref()))?;
        match (self.algorithm, key.public.algorithm()) {
            (Some(expected), found) if expected != found => {
                Err(KeyFileError::WrongAlgorithm { expected, found }.into())
            }
            _ => Ok(key),
        }
    }

    fn read_any(&self, file: &[u8]) -> Result<KeyFile, Error> {
        if file.len() > MAX_FILE_LEN {
            return Err(KeyFileError::TooLarge.into());
        }
        // DER comes first: a certificate may quote PEM in one of its fields.
        // No text starts as a long SEQUENCE does.
        if file.len() != SEED_LEN
            && (matches!(file, [0x30, 0x81..=0x84, ..]) || der::parse(file).is_ok())
        {
            return self.read_binary(file);
        }
        let text = text::narrow(file);
        if text.trim_ascii().is_empty() {
            return Err(KeyFileError::Empty.into());
        }
        if pem::is_present(&text) {
            return Ok(KeyFile { encoding: Encoding::Pem, ..self.read_pem(&text)? });
        }
        if !text::is_typed(&text) {
            return self.read_binary(file);
        }
        if let Some(keys) = jwk::parse(&text) {
            return self.read_jwks(keys?);
        }
        let readings: Vec<_> = text::readings(&text).collect();
        let plausible =
            |(bytes, _): &&(text::Bytes, _)| is_raw_len(bytes.len()) || der::parse(bytes).is_ok();
        let (bytes, encoding) = readings
            .iter()
            .find(plausible)
            .or(readings.first())
            .ok_or(KeyFileError::Unrecognised)?;
        Ok(KeyFile { encoding: *encoding, ..self.read_binary(bytes)? })
    }

    /// DER, or a raw key.
    fn read_binary(&self, bytes: &[u8]) -> Result<KeyFile, Error> {
        let raw_len = is_raw_len(bytes.len());
        match (der::parse(bytes), self.algorithm) {
            (Ok(structure), _) if bytes.len() != SEED_LEN => self.read_structure(&structure),
            (Err(KeyFileError::Unrecognised), _) if !raw_len && bytes.starts_with(&[0x30]) => {
                Err(der::malformed(
                    "it begins as DER does, but is cut short or has bytes after its end",
                )
                .into())
            }
            (Err(why), _) if !raw_len && why != KeyFileError::Unrecognised => Err(why.into()),
            (_, None) if raw_len => Err(KeyFileError::AlgorithmNeeded(bytes.len()).into()),
            (_, None) => Err(KeyFileError::Unrecognised.into()),
            (_, Some(algorithm)) if bytes.len() == algorithm.public_key_len() => {
                Ok(KeyFile::public(VerifyingKey::from_bytes(algorithm, bytes)?, Container::Raw))
            }
            (_, Some(algorithm)) => der::bare_private_key(algorithm, bytes, Container::Raw)
                .ok_or(KeyFileError::RawLength { algorithm, actual: bytes.len() })?,
        }
    }

    fn read_structure(&self, structure: &Structure) -> Result<KeyFile, Error> {
        match structure {
            Structure::Private(info) => der::private_key(info),
            Structure::Public(info) => der::public_key(info, Container::Spki),
            Structure::Certificate { key, .. } => der::public_key(key, Container::Certificate),
            Structure::Encrypted { scheme, ciphertext } => {
                let (plain, kdf) = encryption::decrypt(*scheme, ciphertext, self.passphrase)?;
                let Ok(Structure::Private(info)) = der::parse(&plain) else {
                    return Err(KeyFileError::WrongPassphrase.into());
                };
                Ok(KeyFile { kdf: Some(kdf), ..der::private_key(&info)? })
            }
        }
    }

    fn read_pem(&self, text: &[u8]) -> Result<KeyFile, Error> {
        let blocks = pem::blocks(text);
        let parsed =
            blocks.iter().map(|block| match der::parse(block.as_ref().map_err(Clone::clone)?) {
                Err(KeyFileError::Unrecognised) => {
                    Err(der::malformed("a PEM block holds no whole DER: a line may be missing"))
                }
                parsed => parsed,
            });
        let mut structures: Vec<_> = parsed.collect();

        // Counting first also bounds the passphrase hashing that one file can ask for.
        let encrypted = structures
            .iter()
            .filter(|found| matches!(found, Ok(Structure::Encrypted { .. })))
            .count();
        if encrypted > 1 {
            return Err(KeyFileError::Ambiguous(encrypted).into());
        }
        // In a chain, the key is the first certificate's, and each one after it issued the one before.
        let (mut last_issuer, mut leaf_is_foreign) = (None, None);
        structures.retain(|found| match found {
            Ok(Structure::Certificate { issuer, subject, key }) => {
                // Even where a link is missing, an issuer's key must not stand in for a leaf's.
                let continues = last_issuer == Some(*subject) || leaf_is_foreign == Some(true);
                last_issuer = (issuer != subject).then_some(*issuer);
                leaf_is_foreign.get_or_insert(der::is_foreign(key));
                !continues
            }
            _ => true,
        });
        choose(structures.into_iter().map(|found| self.read_structure(&found?)))
    }

    fn read_jwks(&self, mut keys: Vec<jwk::Jwk>) -> Result<KeyFile, Error> {
        if let Some(wanted) = self.kid
            && keys.iter().any(|key| key.kid.is_some())
        {
            keys.retain(|key| key.kid.as_deref() == Some(wanted));
            if keys.is_empty() {
                return Err(KeyFileError::NoSuchKid(wanted.into()).into());
            }
        }
        let usable = keys.iter().filter(|key| key.read().is_ok());
        match choose(keys.iter().map(jwk::Jwk::read)) {
            Err(Error::KeyFile(KeyFileError::Ambiguous(_)))
                if self.kid.is_none() && keys.iter().all(|key| key.kid.is_some()) =>
            {
                Err(KeyFileError::KidNeeded(
                    usable.filter_map(|key| key.kid.clone()).take(8).collect(),
                )
                .into())
            }
            chosen => chosen,
        }
    }
}

/// The one ML-DSA key among a file's entries, as its private half if that is there.
/// Entries of other kinds are passed over if there is such a key; a damaged entry never is.
fn choose(entries: impl Iterator<Item = Result<KeyFile, Error>>) -> Result<KeyFile, Error> {
    // A prepared key is hundreds of times the size of its seed, so only one is kept.
    let (mut chosen, mut distinct, mut passed_over) = (None::<KeyFile>, BTreeSet::new(), None);
    for entry in entries {
        match entry {
            Ok(key) => {
                distinct.insert(key.public.0.tr().to_vec());
                let is_no_worse = |kept: &KeyFile| kept.private.is_some() || key.private.is_none();
                chosen = chosen.filter(is_no_worse).or(Some(key));
            }
            Err(Error::KeyFile(why @ KeyFileError::Foreign(_))) => {
                _ = passed_over.get_or_insert(why)
            }
            Err(why) => return Err(why),
        }
    }
    if distinct.len() > 1 {
        return Err(KeyFileError::Ambiguous(distinct.len()).into());
    }
    chosen.ok_or(passed_over.unwrap_or(KeyFileError::Unrecognised).into())
}

fn is_raw_len(len: usize) -> bool {
    Algorithm::all().any(|algorithm| {
        let (public, expanded) = (algorithm.public_key_len(), algorithm.expanded_key_len());
        [SEED_LEN, public, expanded, expanded + public].contains(&len)
    })
}

impl fmt::Debug for Reader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("algorithm", &self.algorithm).finish_non_exhaustive()
    }
}

impl SigningKey {
    /// The private key in a file's bytes. For a raw or encrypted key, use a [`Reader`].
    pub fn load(file: &(impl AsRef<[u8]> + ?Sized)) -> Result<Self, Error> {
        Reader::new().read(file)?.signing_key()
    }
}

impl VerifyingKey {
    /// The public key in a file's bytes, which may be a certificate or a private key.
    /// For a raw or encrypted key, use a [`Reader`].
    pub fn load(file: &(impl AsRef<[u8]> + ?Sized)) -> Result<Self, Error> {
        Ok(Reader::new().read(file)?.public)
    }
}

impl Signature {
    /// The signature of `algorithm` in a file's bytes, which may be raw, base64 or hex.
    pub fn load(algorithm: Algorithm, file: impl AsRef<[u8]>) -> Result<Self, Error> {
        let (file, len) = (file.as_ref(), algorithm.signature_len());
        if file.len() > MAX_FILE_LEN {
            return Err(KeyFileError::TooLarge.into());
        }
        if file.len() == len {
            return Ok(Self(file.to_vec()));
        }
        let text = text::narrow(file);
        if !text::is_typed(&text) {
            return Err(Error::SignatureLength { algorithm, actual: file.len() });
        }
        let readings = text::readings(&text).map(|(bytes, _)| bytes);
        match readings.min_by_key(|bytes| bytes.len().abs_diff(len)) {
            Some(bytes) if bytes.len() == len => Ok(Self(bytes.to_vec())),
            Some(bytes) => Err(Error::SignatureLength { algorithm, actual: bytes.len() }),
            None => {
                Err(der::malformed("it is neither base64 nor hex, and may be cut short").into())
            }
        }
    }
}
