//! A named key and its versions, in memory.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use axum::body::Bytes;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use lattisign::{Algorithm, SigningKey, VerifyingKey, coalesce};
use lattisign_files::Stamp;
use lattisign_transit::wire::Name;
use serde_json::value::RawValue;

use crate::limits;

pub fn file_of(name: &Name, version: u32) -> String {
    format!("{name}.v{version}.pem")
}

/// The reverse of [`file_of`].
pub fn version_of(file: &str) -> Option<(Name, u32)> {
    let (name, version) = file.strip_suffix(".pem")?.rsplit_once(".v")?;
    let name = Name::parse(name)?;
    let version = version.parse().ok()?;
    (version > 0 && file_of(&name, version) == file).then_some((name, version))
}

/// One version that is ready for use.
pub struct Usable {
    public: VerifyingKey,
    /// Nothing if it only verifies.
    pub private: Option<Private>,
    pub verifier: coalesce::Verifier,
    /// These two are kept, so that a rotation does not encode every older version again.
    pub public_base64: String,
    jwk: Option<Box<RawValue>>,
}

impl Usable {
    pub fn new(
        public: VerifyingKey,
        private: Option<SigningKey>,
        verify_after_signing: bool,
    ) -> Self {
        Self {
            private: private.map(|key| Private::new(key, verify_after_signing)),
            verifier: coalesce::Verifier::with_capacity(&public, limits::QUEUE),
            public_base64: STANDARD.encode(public.as_bytes()),
            jwk: public.to_jwk().ok().and_then(|jwk| RawValue::from_string(jwk).ok()),
            public,
        }
    }

    pub fn public(&self) -> VerifyingKey {
        self.public.clone()
    }
}

pub struct Private {
    pub key: SigningKey,
    pub signer: coalesce::Signer,
    verify_after_signing: bool,
}

impl Private {
    fn new(key: SigningKey, verify_after_signing: bool) -> Self {
        let signer = coalesce::Signer::with_capacity(&key, limits::QUEUE);
        Self {
            key,
            signer: signer.verify_after_signing(verify_after_signing),
            verify_after_signing,
        }
    }

    pub fn signing(&self) -> lattisign::Signer<'_> {
        self.key.signing().verify_after_signing(self.verify_after_signing)
    }
}

/// One file.
pub struct Version {
    /// Its time and length, if they could be read. It is loaded again when they change.
    pub stamp: Option<Stamp>,
    /// Or else what is wrong, with the file's name.
    pub contents: Result<Usable, String>,
}

pub struct Key {
    pub name: Name,
    /// Never empty.
    pub versions: BTreeMap<u32, Arc<Version>>,
    /// Versions below this are retired.
    pub oldest: u32,
    jwks: OnceLock<Bytes>,
}

impl Key {
    pub fn new(name: Name, versions: BTreeMap<u32, Arc<Version>>, oldest: u32) -> Self {
        Self { name, versions, oldest, jwks: OnceLock::new() }
    }

    pub fn live(&self) -> impl DoubleEndedIterator<Item = (&u32, &Arc<Version>)> {
        self.versions.range(self.oldest..)
    }

    /// Anyone may ask for this, so it is made only once.
    pub fn jwks(&self) -> &Bytes {
        self.jwks.get_or_init(|| {
            let versions = self.live().rev().map(|(_, version)| version);
            let jwks =
                versions.filter_map(|version| version.contents.as_ref().ok()?.jwk.as_deref());
            let set = BTreeMap::from([("keys", Vec::from_iter(jwks))]);
            serde_json::to_vec(&set).expect("its key is a string").into()
        })
    }

    /// The highest number, even if its file is damaged.
    pub fn latest(&self) -> u32 {
        self.versions.keys().next_back().copied().unwrap_or_default()
    }

    /// That of the newest usable version, or else what is wrong with the newest.
    pub fn algorithm(&self) -> Result<Algorithm, &str> {
        let all = self.versions.values().rev().map(|version| match &version.contents {
            Ok(usable) => Ok(usable.public.algorithm()),
            Err(damage) => Err(damage.as_str()),
        });
        all.min_by_key(Result::is_err).unwrap_or(Err("the key has no version"))
    }

    /// Whether its newest usable version has no private key.
    pub fn only_verifies(&self) -> bool {
        let newest =
            self.versions.values().rev().find_map(|version| version.contents.as_ref().ok());
        newest.is_some_and(|usable| usable.private.is_none())
    }

    pub fn damage(&self) -> impl Iterator<Item = &String> {
        self.versions.values().filter_map(|version| version.contents.as_ref().err())
    }
}
