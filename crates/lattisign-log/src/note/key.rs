//! Verifier keys.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use core::fmt;

use lattisign::{Algorithm, VerifyingKey};

use super::signature::{KeyId, Line, Statement, Type};
use super::spelling::{self, hex, quoted};
use crate::error::{Error, Result};
use crate::tree::digest;

pub(super) const PRIVATE: &str = "PRIVATE+KEY+";

/// A log's or a witness's public key, with its name. As text it is one line, C2SP's "vkey".
#[derive(Clone)]
pub struct VerifierKey {
    name: String,
    pub(crate) id: KeyId,
    pub(crate) kind: Type,
    public: Public,
}

#[derive(Clone)]
enum Public {
    Ed25519(Box<ed25519_dalek::VerifyingKey>),
    MlDsa(VerifyingKey),
}

impl VerifierKey {
    /// Reads an ML-DSA-44 or Ed25519 key. White space around it is ignored.
    pub fn load(text: impl AsRef<[u8]>) -> Result<Self> {
        let text = text.as_ref().trim_ascii();
        if text.starts_with(PRIVATE.as_bytes()) {
            return Err(Error::argument("it is a private key, and this needs the verifier key"));
        }
        let (name, id, encoded) = fields(text)?;
        let bytes =
            spelling::bytes(encoded).ok_or(damaged("its base64 is cut short or changed"))?;
        let (kind, public) = typed(&bytes)?;
        Self::new(name, kind, public)?.with_id(id)
    }

    /// A log's is usually its origin.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The SHA-256 of its line with the LF, in hex: what `sha256sum` gives for its file.
    pub fn fingerprint(&self) -> String {
        hex(&digest(&[format!("{self}\n").as_bytes()]))
    }

    pub(super) fn new(name: &str, kind: Type, bytes: &[u8]) -> Result<Self> {
        if !spelling::is_name(name) || name.len() > 255 {
            return Err(Error::argument("a name has 1 to 255 bytes, with no + and no white space"));
        }
        let public = match kind {
            Type::MlDsa44 if bytes.len() == Algorithm::MlDsa44.public_key_len() => {
                Some(Public::MlDsa(
                    VerifyingKey::from_bytes(Algorithm::MlDsa44, bytes)
                        .map_err(Error::of_ml_dsa)?,
                ))
            }
            Type::MlDsa44 => None,
            _ => bytes.try_into().ok().map(Box::new).map(Public::Ed25519),
        };
        let public = public.ok_or(damaged("its bytes are no key of its type"))?;
        let [a, b, c, d, ..] = digest(&[name.as_bytes(), b"\n", &[kind as u8], bytes]);
        Ok(Self { name: name.into(), id: [a, b, c, d], kind, public })
    }

    pub(super) fn with_id(self, id: &str) -> Result<Self> {
        match id == hex(&self.id) {
            true => Ok(self),
            false => Err(damaged("its ID does not match its name and bytes")),
        }
    }

    pub(super) fn bytes(&self) -> &[u8] {
        match &self.public {
            Public::Ed25519(key) => key.as_bytes(),
            Public::MlDsa(key) => key.as_bytes(),
        }
    }

    pub(crate) fn require_log(&self) -> Result<()> {
        let wrong = "the key is of type 04, which is for witnesses and not for logs";
        (self.kind != Type::Ed25519Cosignature).then_some(()).ok_or(Error::argument(wrong))
    }

    pub(crate) fn require_witness(&self) -> Result<()> {
        let wrong = "the key is of type 01, which is for logs and not for witnesses";
        (self.kind != Type::Ed25519).then_some(()).ok_or(Error::argument(wrong))
    }

    pub(crate) fn claims(&self, line: &Line) -> bool {
        line.name == self.name && line.id == self.id
    }

    /// The time at which this key signed, or nothing if no line claims that it did. Each that does must verify.
    pub(crate) fn signed(&self, statement: &Statement, lines: &[Line]) -> Result<Option<u64>> {
        lines.iter().filter(|line| self.claims(line)).try_fold(None, |latest, line| {
            let time = self.verify(statement, &line.signature).ok_or_else(|| {
                Error::invalid(format!("the signature of {} does not match", quoted(&self.name)))
            })?;
            Ok(latest.max(Some(time)))
        })
    }

    fn verify(&self, statement: &Statement, bytes: &[u8]) -> Option<u64> {
        let (time, signature) = match self.kind {
            Type::Ed25519 => (&[0; 8], bytes),
            _ => bytes.split_first_chunk()?,
        };
        let time = u64::from_be_bytes(*time);
        let message = self.kind.message(&self.name, time, statement)?;
        let is_valid = match &self.public {
            Public::Ed25519(key) => {
                key.verify_strict(&message, &signature.try_into().ok()?).is_ok()
            }
            Public::MlDsa(key) => key.verify(&message, signature).is_ok(),
        };
        is_valid.then_some(time)
    }
}

/// The name, the ID and the base64, which may hold a + too.
pub(super) fn fields(text: &[u8]) -> Result<(&str, &str, &str)> {
    let split = || {
        let (name, rest) = str::from_utf8(text).ok()?.split_once('+')?;
        let (id, encoded) = rest.split_once('+')?;
        (spelling::is_name(name) && id.len() == 8).then_some((name, id, encoded))
    };
    split().ok_or(Error::argument("it is not a log's key, which is one line: NAME+ID+BASE64"))
}

pub(super) fn typed(bytes: &[u8]) -> Result<(Type, &[u8])> {
    let (&byte, rest) = bytes.split_first().ok_or(damaged("it has no bytes"))?;
    let unknown = "its type is none of ML-DSA-44 (06) and Ed25519 (01 and 04)";
    Ok((Type::of(byte).ok_or(Error::argument(unknown))?, rest))
}

pub(super) fn damaged(how: &str) -> Error {
    Error::argument(format!("the key is damaged: {how}"))
}

impl fmt::Display for VerifierKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes = [&[self.kind as u8], self.bytes()].concat();
        write!(f, "{}+{}+{}", self.name, hex(&self.id), spelling::base64(&bytes))
    }
}

impl fmt::Debug for VerifierKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "VerifierKey({:?}, {})", self.name, hex(&self.id))
    }
}

impl PartialEq for VerifierKey {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.kind == other.kind && self.bytes() == other.bytes()
    }
}

impl Eq for VerifierKey {}
