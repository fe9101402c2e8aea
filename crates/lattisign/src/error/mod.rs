//! What can go wrong.

#[cfg(feature = "jws")]
pub(crate) mod jwt;
#[cfg(feature = "keyfile")]
pub(crate) mod key_file;

use alloc::format;
use alloc::string::String;

use crate::{Algorithm, Prehash};

/// Why a call failed. No error holds a secret, and text from the caller is shown escaped.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("the signature is not valid for this message, key and context")]
    InvalidSignature,

    #[error("the signature has {actual} bytes, but one of {algorithm} has {}{}", algorithm.signature_len(), length_hint(*algorithm, *actual))]
    SignatureLength { algorithm: Algorithm, actual: usize },

    #[error("{failed} of {} failed; the first is at index {first}", counted(*total, "signature"))]
    InvalidBatch { failed: usize, total: usize, first: usize },

    #[error("the batch has {} but {}", counted(*messages, "message"), counted(*signatures, "signature"))]
    CountMismatch { messages: usize, signatures: usize },

    #[error("the batch has {} but {}", counted(*messages, "message"), counted(*keys, "key"))]
    KeyCountMismatch { messages: usize, keys: usize },

    #[error("{algorithm} is not ML-DSA, and has no {feature}")]
    NotMlDsa { algorithm: Algorithm, feature: &'static str },

    #[error("the context has {0} bytes, but may have at most 255")]
    ContextLength(usize),

    #[error("μ has {0} bytes, but must have 64")]
    MuLength(usize),

    #[error("digest {index} has {actual} bytes, but one of {hash} has {}", hash.digest_len())]
    DigestLength { hash: Prehash, index: usize, actual: usize },

    #[error("the output buffer has {actual} bytes, but the signatures take {expected}")]
    BufferLength { expected: usize, actual: usize },

    #[error("the seed has {0} bytes, but must have 32")]
    SeedLength(usize),

    #[error("the public key has {actual} bytes, but one of {algorithm} has {}", algorithm.public_key_len())]
    PublicKeyLength { algorithm: Algorithm, actual: usize },

    #[error("the expanded key has {actual} bytes, but one of {algorithm} has {}", algorithm.expanded_key_len())]
    ExpandedKeyLength { algorithm: Algorithm, actual: usize },

    #[error("the private key is damaged: {0}")]
    DamagedKey(&'static str),

    #[error(
        "unknown algorithm {0:?}: use ML-DSA-44, ML-DSA-65 or ML-DSA-87, or for old keys Dilithium2, 3 or 5"
    )]
    UnknownAlgorithm(String),

    #[error(
        "unknown hash {0:?}: use a SHA-2, SHA-3 or SHAKE function, such as SHA-512 or SHAKE256"
    )]
    UnknownHash(String),

    /// `LATTISIGN_BACKEND` names no back end that this CPU can run.
    #[error("{0}")]
    Backend(String),

    #[cfg(feature = "keyfile")]
    #[error(transparent)]
    KeyFile(#[from] key_file::KeyFileError),

    #[error("the token is refused: {0}")]
    Token(String),

    #[error("no randomness: {0}")]
    Randomness(String),

    #[error("signing gave up after too many attempts, which points to faulty hardware")]
    AttemptsExhausted,

    #[error(
        "a new signature failed its own verification, which points to faulty hardware or memory"
    )]
    Fault,

    #[error("the queue is full, with {} waiting", counted(*.0, "request"))]
    QueueFull(usize),

    #[error("the request was not carried out: the thread that took it on panicked")]
    Abandoned,

    /// A key that is held elsewhere did not sign.
    #[error("{0}")]
    Holder(String),

    #[cfg(feature = "jws")]
    #[error("the token is refused: {0}")]
    Jwt(jwt::Refusal),

    #[error("item {index} of the batch: {reason}")]
    Claims { index: usize, reason: &'static str },

    #[error("the COSE message is refused: {0}")]
    Cose(&'static str),

    #[error("the message's payload is detached, and is needed")]
    PayloadNeeded,

    /// One option of a signer does not go with its key or its format.
    #[error("{0}")]
    BadOption(&'static str),

    #[error("it cannot serve as a COSE key: {0}")]
    CoseKey(&'static str),
}

/// Whose doing an [`Error`] is, for a caller that has few statuses of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A signature or a token is not valid.
    InvalidSignature,
    /// A key needs a passphrase, or another one.
    Passphrase,
    /// A key or its file cannot be used.
    Key,
    /// The call asks for something that cannot be.
    Argument,
    /// The system has no randomness, or names a back end that does not run; or a key's holder failed.
    Environment,
    /// There is no room now. Try again.
    Busy,
    /// The hardware or this library failed.
    Internal,
}

impl Error {
    /// Its kind.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::InvalidSignature
            | Self::SignatureLength { .. }
            | Self::InvalidBatch { .. }
            | Self::Cose(_)
            | Self::PayloadNeeded
            | Self::Token(_) => ErrorKind::InvalidSignature,
            #[cfg(feature = "jws")]
            Self::Jwt(_) => ErrorKind::InvalidSignature,
            #[cfg(feature = "keyfile")]
            Self::KeyFile(
                key_file::KeyFileError::PassphraseNeeded | key_file::KeyFileError::WrongPassphrase,
            ) => ErrorKind::Passphrase,
            #[cfg(feature = "keyfile")]
            Self::KeyFile(_) => ErrorKind::Key,
            Self::DamagedKey(_)
            | Self::CoseKey(_)
            | Self::SeedLength(_)
            | Self::PublicKeyLength { .. }
            | Self::ExpandedKeyLength { .. } => ErrorKind::Key,
            Self::CountMismatch { .. }
            | Self::KeyCountMismatch { .. }
            | Self::NotMlDsa { .. }
            | Self::ContextLength(_)
            | Self::MuLength(_)
            | Self::DigestLength { .. }
            | Self::BufferLength { .. }
            | Self::Claims { .. }
            | Self::BadOption(_)
            | Self::UnknownAlgorithm(_)
            | Self::UnknownHash(_) => ErrorKind::Argument,
            Self::Randomness(_) | Self::Backend(_) | Self::Holder(_) => ErrorKind::Environment,
            Self::QueueFull(_) => ErrorKind::Busy,
            Self::AttemptsExhausted | Self::Fault | Self::Abandoned => ErrorKind::Internal,
        }
    }
}

impl Algorithm {
    /// Refuses a `feature` that only ML-DSA has.
    pub(crate) fn require_ml_dsa(self, feature: &'static str) -> Result<(), Error> {
        self.is_ml_dsa().then_some(()).ok_or(Error::NotMlDsa { algorithm: self, feature })
    }

    pub(crate) fn require_signature_len(self, signature: &[u8]) -> Result<(), Error> {
        match signature.len() {
            actual if actual == self.signature_len() => Ok(()),
            actual => Err(Error::SignatureLength { algorithm: self, actual }),
        }
    }
}

/// "1 key", "2 keys".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The likely reason for a signature's wrong length.
fn length_hint(algorithm: Algorithm, actual: usize) -> String {
    match Algorithm::all().find(|other| other.signature_len() == actual) {
        Some(other) => format!(": it was made by a key of {other}"),
        None if actual < algorithm.signature_len() => ": it may be cut short".into(),
        None => String::new(),
    }
}
