//! One key of the service.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use lattisign::{KeySet, Mu, SignMu, VerifyingKey};
use serde::{Deserialize, Serialize};

use super::connection::{Connection, Request};
use super::description::Description;
use crate::error::{Error, ErrorKind, Result};
use crate::wire::{self, Batch, Form, Mount, Name};

/// Short, since the likely cause is a wrong address.
const PERSISTENCE_AT_FIRST: Duration = Duration::from_secs(2);
/// Long enough for the service to restart.
const PERSISTENCE_IN_A_RUN: Duration = Duration::from_secs(30);
/// Enough for 10,000 versions at the highest level.
pub(super) const MAX_DESCRIPTION_LEN: usize = 48 << 20;
/// By default OpenBao takes 1,000 strings in a request's JSON, and an item has two.
const BATCH: usize = 480;
/// For an item beside its signature, and for the answer beside its items.
const ITEM_SLACK: usize = 1 << 10;
const ANSWER_SLACK: usize = 64 << 10;

/// A key that stays in its service. [`lattisign::Signer::new`] signs with it, always under one version.
///
/// A service that is busy or restarting is tried again for 30 seconds.
pub struct RemoteKey {
    connection: Connection,
    sign_path: String,
    version: u32,
    /// The live ones, which include that one.
    versions: BTreeMap<u32, VerifyingKey>,
}

#[derive(Serialize)]
struct Signing {
    key_version: u32,
    prehashed: bool,
    hash_algorithm: &'static str,
    batch_input: Vec<Input>,
}

#[derive(Serialize)]
struct Input {
    input: String,
}

#[derive(Deserialize)]
struct Envelope<Data> {
    data: Data,
}

#[derive(Deserialize)]
struct Signed<'a> {
    /// As bytes, which are several times quicker to scan. Decoding checks each.
    #[serde(default, borrow)]
    signature: Cow<'a, [u8]>,
    error: Option<String>,
}

/// Its error's kind is `Key` only if there is no such key.
pub(super) fn describe(connection: &Connection, mount: &Mount, name: &Name) -> Result<Vec<u8>> {
    connection.send(&Request {
        path: &format!("{mount}/keys/{name}"),
        body: None,
        answer_limit: MAX_DESCRIPTION_LEN,
        persistence: PERSISTENCE_AT_FIRST,
    })
}

impl RemoteKey {
    pub(super) fn open(connection: Connection, mount: Mount, name: Name) -> Result<Self> {
        let answer = describe(&connection, &mount, &name)?;
        let description: Description = data(&connection, &answer)?;
        if !description.is_ml_dsa() {
            let why = format!(
                "the key is of type {}, and not ML-DSA",
                connection.quote(&description.kind)
            );
            return Err(connection.fault(ErrorKind::Key, why));
        }
        let unreadable = |number: u32| {
            let why = format!("it gives no readable public key for version {number}");
            connection.fault(ErrorKind::Server, why)
        };
        let versions = description.live_versions().map_err(unreadable)?;
        let version = description.latest_version;
        if !versions.contains_key(&version) {
            return Err(unreadable(version));
        }
        Ok(Self { connection, sign_path: format!("{mount}/sign/{name}"), version, versions })
    }

    /// Signs with another live version, as the workers of one job must to agree.
    pub fn with_version(self, version: u32) -> Result<Self> {
        if !self.versions.contains_key(&version) {
            let why = format!("the key has no live version {version}");
            return Err(self.connection.fault(ErrorKind::Key, why));
        }
        Ok(Self { version, ..self })
    }

    /// The number of the version that signs.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// The versions that were not retired when this was made, newest first.
    pub fn versions(&self) -> impl ExactSizeIterator<Item = (u32, &VerifyingKey)> {
        self.versions.iter().rev().map(|(&number, key)| (number, key))
    }

    /// Those, to verify with. As in the service's JWK set, the `kid` of each is its thumbprint.
    pub fn keys(&self) -> KeySet {
        let mut set = KeySet::new();
        self.versions()
            .for_each(|(_, key)| set.push(key.clone(), key.thumbprint().ok().as_deref()));
        set
    }

    fn sign_batch(&self, mus: &[Mu], signatures: &mut [u8]) -> Result<()> {
        let inputs = mus.iter().map(|mu| Input { input: Form::Standard.text(mu.as_bytes()) });
        let signing = Signing {
            key_version: self.version,
            prehashed: true,
            hash_algorithm: wire::MU,
            batch_input: inputs.collect(),
        };
        let body = serde_json::to_vec(&signing).expect("its keys are strings");
        let len = self.verifying_key().algorithm().signature_len();
        let answer = self.connection.send(&Request {
            path: &self.sign_path,
            body: Some(&body),
            answer_limit: mus.len() * (2 * len + ITEM_SLACK) + ANSWER_SLACK,
            persistence: PERSISTENCE_IN_A_RUN,
        })?;
        let Batch { batch_results: items } = data::<Batch<Signed>>(&self.connection, &answer)?;
        if items.len() != mus.len() {
            return Err(self.fault(format!(
                "it answers for {} of {} messages",
                items.len(),
                mus.len()
            )));
        }
        let mut room = Vec::new();
        for (item, signature) in items.iter().zip(signatures.chunks_exact_mut(len)) {
            room = self.decode(item, room)?;
            if room.len() != len {
                return Err(
                    self.fault(format!("a signature has {} bytes, and not {len}", room.len()))
                );
            }
            signature.copy_from_slice(&room);
        }
        Ok(())
    }

    fn decode(&self, item: &Signed, room: Vec<u8>) -> Result<Vec<u8>> {
        if let Some(error) = item.error.as_deref().filter(|error| !error.is_empty()) {
            return Err(self.fault(format!("it did not sign: {}", self.connection.quote(error))));
        }
        let malformed = |why: &str| self.fault(format!("a signature is malformed: {why}"));
        let (version, text) = wire::signature::split(&item.signature).map_err(malformed)?;
        if version != self.version {
            return Err(
                self.fault(format!("it signed with version {version}, and not {}", self.version))
            );
        }
        Form::Standard.decode_into(text, room).map_err(|why| malformed(&why))
    }

    fn fault(&self, why: String) -> Error {
        self.connection.fault(ErrorKind::Server, why)
    }
}

/// serde's own errors can quote the answer, which may echo the token.
fn data<'a, Data: Deserialize<'a>>(connection: &Connection, answer: &'a [u8]) -> Result<Data> {
    let envelope = serde_json::from_slice::<Envelope<Data>>(answer).map_err(|error| {
        let how = if error.is_eof() { "is cut short" } else { "is not Transit's" };
        connection.fault(ErrorKind::Server, format_args!("its answer {how}"))
    });
    Ok(envelope?.data)
}

impl SignMu for RemoteKey {
    fn verifying_key(&self) -> VerifyingKey {
        self.versions[&self.version].clone()
    }

    fn sign_mu_batch_into(
        &self,
        mus: &[Mu],
        signatures: &mut [u8],
    ) -> Result<(), lattisign::Error> {
        let len = self.verifying_key().algorithm().signature_len();
        let expected = mus.len() * len;
        if signatures.len() != expected {
            return Err(lattisign::Error::BufferLength { expected, actual: signatures.len() });
        }
        let mut batches = mus.chunks(BATCH).zip(signatures.chunks_mut(BATCH * len));
        let signed = batches.try_for_each(|(mus, signatures)| self.sign_batch(mus, signatures));
        signed.map_err(|why| lattisign::Error::Holder(why.to_string()))
    }
}

impl fmt::Debug for RemoteKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("RemoteKey");
        fields
            .field("version", &self.version)
            .field("public", &self.verifying_key())
            .finish_non_exhaustive()
    }
}
