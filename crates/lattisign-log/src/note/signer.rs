//! Private keys.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use std::time::UNIX_EPOCH;

use base64ct::{Base64, Encoding};
use ed25519_dalek::Signer as _;
use lattisign::{Algorithm, SigningKey, Zeroizing};
use lattisign_kernels::with_wiped_stack;

use super::checkpoint::Checkpoint;
use super::key::{PRIVATE, VerifierKey, damaged, fields, typed};
use super::signature::{Line, Statement, Type};
use super::spelling::hex;
use crate::error::{Error, Result};
use crate::tree::verify::Head;

/// The type and the seed, and their base64.
const TYPED_LEN: usize = 33;
const ENCODED_LEN: usize = 44;

/// The private key of one log or one witness. It signs nothing but checkpoints, and is wiped when dropped.
#[derive(Clone)]
pub struct LogKey {
    private: Private,
    public: VerifierKey,
}

#[derive(Clone)]
enum Private {
    Ed25519(Box<ed25519_dalek::SigningKey>),
    MlDsa(SigningKey),
}

impl LogKey {
    /// A new ML-DSA-44 key. A log's name is its origin, such as `example.com/audit`.
    pub fn generate(name: &str) -> Result<Self> {
        if name.contains(char::is_control) {
            return Err(Error::argument("a name has no control characters"));
        }
        Self::of_ml_dsa(name, SigningKey::generate(Algorithm::MlDsa44).map_err(Error::of_ml_dsa)?)
    }

    /// Reads what [`Self::to_text`] wrote, or an Ed25519 key of Go's. White space around it is ignored.
    pub fn load(text: impl AsRef<[u8]>) -> Result<Self> {
        let text = text.as_ref().trim_ascii();
        let Some(text) = text.strip_prefix(PRIVATE.as_bytes()) else {
            return Err(Error::argument(match VerifierKey::load(text) {
                Ok(_) => "it is a verifier key, and this needs the private key",
                Err(_) => "it is not a log's private key, which starts with PRIVATE+KEY+",
            }));
        };
        // The seed is cut off by its length, so that no search looks at it.
        let (public_part, encoded) = text.split_at(text.len().saturating_sub(ENCODED_LEN));
        let cut_short = || damaged("it is cut short, changed, or followed by other text");
        let Ok((name, id, "")) = fields(public_part) else { return Err(cut_short()) };
        let key = with_wiped_stack(|| {
            let mut bytes = Zeroizing::new([0; TYPED_LEN]);
            let (kind, seed) =
                typed(Base64::decode(encoded, &mut *bytes).map_err(|_| cut_short())?)?;
            Self::from_seed(name, kind, seed.try_into().map_err(|_| cut_short())?)
        })?;
        Ok(Self { public: key.public.with_id(id)?, ..key })
    }

    /// For the front ends: whether the text is meant as a private key, however damaged it is.
    #[doc(hidden)]
    pub fn is_text(text: &[u8]) -> bool {
        text.trim_ascii_start().starts_with(PRIVATE.as_bytes())
    }

    /// One line, with its end: `PRIVATE+KEY+name+ID+base64`, as Go writes it.
    pub fn to_text(&self) -> Zeroizing<String> {
        let seed = match &self.private {
            Private::Ed25519(key) => key.as_bytes(),
            Private::MlDsa(key) => key.seed().expect("it was made from one"),
        };
        let mut text =
            Zeroizing::new(format!("{PRIVATE}{}+{}+", self.name(), hex(&self.public.id)));
        text.reserve_exact(ENCODED_LEN + 1);
        with_wiped_stack(|| {
            let mut bytes = [self.public.kind as u8; TYPED_LEN];
            bytes[1..].copy_from_slice(seed);
            text.push_str(Base64::encode(&bytes, &mut [0; ENCODED_LEN]).expect("it fits"));
        });
        text.push('\n');
        text
    }

    /// What others need to check its signatures.
    pub fn verifier_key(&self) -> &VerifierKey {
        &self.public
    }

    pub(crate) fn name(&self) -> &str {
        self.public.name()
    }

    fn from_seed(name: &str, kind: Type, seed: &[u8; 32]) -> Result<Self> {
        if kind == Type::MlDsa44 {
            return Self::of_ml_dsa(
                name,
                SigningKey::from_seed(Algorithm::MlDsa44, seed).map_err(Error::of_ml_dsa)?,
            );
        }
        let key = Box::new(ed25519_dalek::SigningKey::from_bytes(seed));
        let public = VerifierKey::new(name, kind, key.verifying_key().as_bytes())?;
        Ok(Self { private: Private::Ed25519(key), public })
    }

    fn of_ml_dsa(name: &str, key: SigningKey) -> Result<Self> {
        let public = VerifierKey::new(name, Type::MlDsa44, key.verifying_key().as_bytes())?;
        Ok(Self { private: Private::MlDsa(key), public })
    }

    /// A checkpoint of the log that bears this key's name.
    pub(crate) fn checkpoint(&self, head: Head, time: u64) -> Result<Checkpoint> {
        self.public.require_log()?;
        let statement = Statement { origin: self.name().into(), head, extensions: String::new() };
        let lines = Vec::from_iter(self.sign(&statement, time)?);
        Ok(Checkpoint { statement, lines })
    }

    /// Nothing if this key's type cannot cover the statement.
    pub(crate) fn sign(&self, statement: &Statement, time: u64) -> Result<Option<Line>> {
        let kind = self.public.kind;
        let Some(message) = kind.message(self.name(), time, statement) else { return Ok(None) };
        let mut signature =
            if kind == Type::Ed25519 { Vec::new() } else { time.to_be_bytes().into() };
        match &self.private {
            Private::Ed25519(key) => {
                signature.extend(with_wiped_stack(|| key.sign(&message)).to_bytes())
            }
            Private::MlDsa(key) => {
                signature.extend(key.sign(&message).map_err(Error::of_ml_dsa)?.as_ref())
            }
        }
        Ok(Some(Line { name: self.name().into(), id: self.public.id, signature }))
    }
}

/// In Unix seconds. It is never 0, which would claim nothing.
pub(crate) fn now() -> u64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().max(1)
}

impl fmt::Debug for LogKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LogKey").field("public", &self.public).finish_non_exhaustive()
    }
}
