//! Reading a file as its layout says, and telling which of its keys is meant.

use alloc::collections::BTreeSet;
use alloc::vec;
use alloc::vec::Vec;
use core::fmt;

use lattisign_kernels::with_wiped_stack;

use super::der::{self, Structure};
use super::jwk::{self, Jwk};
use super::layout::{Layout, is_raw_len};
use super::{Container, Encoding, KeyFile, KeyFileError, encryption, json, pem, text};
use crate::mldsa::params::SEED_LEN;
use crate::{Algorithm, Error, KeySet, SigningKey, VerifyingKey};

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
        let file = file.as_ref();
        let key = with_wiped_stack(|| self.read_one(file, Layout::of(file, &text::narrow(file))?))?;
        self.require_algorithm(key)
    }

    /// The public half of each ML-DSA key in a JWK set, or of the one key in any other file.
    /// They collect into a [`KeySet`]. Each one's form still says whether the file holds its private half.
    pub fn read_all(&self, file: &(impl AsRef<[u8]> + ?Sized)) -> Result<Vec<KeyFile>, Error> {
        let file = file.as_ref();
        let public = |key| Ok::<_, Error>(KeyFile { private: None, ..key });
        let finish = |key: Result<_, Error>| public(self.require_algorithm(key?)?);
        with_wiped_stack(|| match Layout::of(file, &text::narrow(file))? {
            Layout::Jwks(keys, around) => match self.read_pem_beside_jwks(around) {
                None => {
                    ours(jwk::select(keys, self.kid)?.iter().map(Jwk::read)).map(finish).collect()
                }
                beside => Ok(vec![finish(self.read_jwks(keys, beside))?]),
            },
            layout => Ok(vec![finish(self.read_one(file, layout))?]),
        })
    }

    fn require_algorithm(&self, key: KeyFile) -> Result<KeyFile, Error> {
        match (self.algorithm, key.public.algorithm()) {
            (Some(expected), found) if expected != found => {
                Err(KeyFileError::WrongAlgorithm { expected, found }.into())
            }
            _ => Ok(key),
        }
    }

    fn read_one(&self, file: &[u8], layout: Layout) -> Result<KeyFile, Error> {
        match layout {
            Layout::Binary => self.read_binary(file),
            Layout::Pem(text) => self.read_pem(&text),
            Layout::Jwks(keys, around) => self.read_jwks(keys, self.read_pem_beside_jwks(around)),
            Layout::Digits(text) => {
                self.read_digits(text).map_err(|why| self.explain_digits(file, text, why))
            }
        }
    }

    /// Text that spells no key may have been meant as something else.
    fn explain_digits(&self, file: &[u8], text: &[u8], why: Error) -> Error {
        let is_half_a_hex_seed = file.iter().all(u8::is_ascii_hexdigit);
        if self.algorithm.is_some() && file.len() == SEED_LEN && !is_half_a_hex_seed {
            let what = "32 printable bytes, which are taken as text: give a seed as 64 hex digits";
            return KeyFileError::NoKey(what.into()).into();
        }
        if why == KeyFileError::Unrecognised.into() && json::mentions_kty(text) {
            return KeyFileError::NoKey(
                "prose around a JWK, which must open a line to count".into(),
            )
            .into();
        }
        why
    }

    /// Hex or base64, of DER or of a raw key.
    fn read_digits(&self, text: &[u8]) -> Result<KeyFile, Error> {
        let readings: Vec<_> =
            text::readings(text).filter_map(|digits| text::decode(&digits)).collect();
        let plausible =
            |(bytes, _): &&(text::Bytes, _)| is_raw_len(bytes.len()) || der::parse(bytes).is_ok();
        let (bytes, encoding) = readings
            .iter()
            .find(plausible)
            .or(readings.first())
            .ok_or(KeyFileError::Unrecognised)?;
        // A CI's secret is often the base64 of a whole PEM file.
        let is_pem = bytes.starts_with(pem::BEGIN);
        let key = if is_pem { self.read_pem(bytes) } else { self.read_binary(bytes) };
        Ok(KeyFile { encoding: *encoding, ..key? })
    }

    /// DER, a COSE_Key, or a raw key.
    fn read_binary(&self, bytes: &[u8]) -> Result<KeyFile, Error> {
        let raw_len = is_raw_len(bytes.len());
        #[cfg(feature = "cose")]
        if !raw_len && crate::cose::key::Key::is_start(bytes) {
            let key = crate::cose::key::Key::read(bytes)?;
            return Ok(match key.private {
                Some(private) if key.may_sign => {
                    KeyFile::private(private, super::Form::Seed, Container::CoseKey)
                }
                Some(_) => KeyFile {
                    form: super::Form::Seed,
                    ..KeyFile::public(key.public, Container::CoseKey)
                },
                None => KeyFile::public(key.public, Container::CoseKey),
            });
        }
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
        let mut last_issuer = None;
        let mut leaf_is_foreign = None;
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
        let key = choose(structures.into_iter().map(|found| self.read_structure(&found?)))?;
        Ok(KeyFile { encoding: Encoding::Pem, ..key })
    }

    /// A key in PEM that shares a file with JWKs. What is no whole block of ours is prose there.
    fn read_pem_beside_jwks(&self, text: Option<text::Bytes>) -> Option<Result<KeyFile, Error>> {
        match self.read_pem(&text?) {
            Err(Error::KeyFile(KeyFileError::Malformed(_))) => None,
            Err(Error::KeyFile(why)) if why.is_passed_over() => None,
            read => Some(read),
        }
    }

    fn read_jwks(
        &self,
        keys: Vec<Jwk>,
        beside: Option<Result<KeyFile, Error>>,
    ) -> Result<KeyFile, Error> {
        let mut keys = jwk::select(keys, self.kid)?;
        // Beside PEM, an entry without a key only describes that one.
        keys.retain(|key| key.public.is_some() || beside.is_none());
        let usable = keys.iter().filter(|key| key.algorithm().is_ok());
        let has_kids = beside.is_none() && keys.iter().all(|key| key.kid.is_some());
        match choose(keys.iter().map(Jwk::read).chain(beside)) {
            Err(Error::KeyFile(KeyFileError::Ambiguous(_))) if self.kid.is_none() && has_kids => {
                let kids = usable.filter_map(|key| key.kid.clone()).take(8);
                Err(KeyFileError::KidNeeded(kids.collect()).into())
            }
            chosen => chosen,
        }
    }
}

/// The ML-DSA keys among a file's entries, or else one error. Entries of other kinds are passed
/// over; a damaged entry never is.
fn ours(
    mut entries: impl Iterator<Item = Result<KeyFile, Error>>,
) -> impl Iterator<Item = Result<KeyFile, Error>> {
    let mut passed_over = None;
    let first = entries.find_map(|entry| match entry {
        Err(Error::KeyFile(why)) if why.is_passed_over() => {
            passed_over.get_or_insert(why);
            None
        }
        entry => Some(entry),
    });
    let first = first.unwrap_or(Err(passed_over.unwrap_or(KeyFileError::Unrecognised).into()));
    let is_ours = |entry: &_| !matches!(entry, Err(Error::KeyFile(why)) if why.is_passed_over());
    core::iter::once(first).chain(entries.filter(is_ours))
}

/// The one ML-DSA key among a file's entries, as its private half if that is there.
fn choose(entries: impl Iterator<Item = Result<KeyFile, Error>>) -> Result<KeyFile, Error> {
    // A prepared key is hundreds of times the size of its seed, so only one is kept.
    let mut chosen = None::<KeyFile>;
    let mut distinct = BTreeSet::new();
    for entry in ours(entries) {
        let key = entry?;
        distinct.insert(key.public.0.tr().to_vec());
        let is_no_worse = |kept: &KeyFile| kept.private.is_some() || key.private.is_none();
        chosen = chosen.filter(is_no_worse).or(Some(key));
    }
    let only = chosen.filter(|_| distinct.len() == 1);
    only.ok_or(KeyFileError::Ambiguous(distinct.len()).into())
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

impl KeySet {
    /// The keys in a JWK set's bytes, or the one key in any other file's. For more, use [`Reader::read_all`].
    pub fn load(file: &(impl AsRef<[u8]> + ?Sized)) -> Result<Self, Error> {
        Ok(Reader::new().read_all(file)?.into_iter().collect())
    }
}

/// A JWK keeps its `kid`, and one without is known by its thumbprint.
impl FromIterator<KeyFile> for KeySet {
    fn from_iter<I: IntoIterator<Item = KeyFile>>(files: I) -> Self {
        let mut set = Self::new();
        for KeyFile { public, container, kid, .. } in files {
            let kid = match container {
                Container::Jwk => kid.or_else(|| public.thumbprint().ok()),
                _ => None,
            };
            set.push(public, kid.as_deref());
        }
        set
    }
}
