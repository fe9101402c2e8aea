//! Why a key file cannot be read or written, and the limits that it may be past.

use alloc::string::String;
use alloc::vec::Vec;

use crate::Algorithm;

/// The most bytes that a key file or a signature file may have, unless it is a JWK set.
pub const MAX_FILE_LEN: usize = 1 << 20;
/// The most bytes that a JWK set may have.
pub const MAX_SET_LEN: usize = 64 << 20;
/// The most ML-DSA keys in a JWK set. Each takes up to 64 KB once prepared.
pub(crate) const MAX_SET_KEYS: usize = 10_000;

/// The cause of an [`Error::KeyFile`](crate::Error::KeyFile). None quotes a key's bytes.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum KeyFileError {
    #[error("it is empty")]
    Empty,

    #[error("it has over {MAX_FILE_LEN} bytes, which is more than any ML-DSA key or signature")]
    TooLarge,

    #[error("it holds no key as PEM, DER, JWK, hex, base64 or raw bytes")]
    Unrecognised,

    #[error("it is damaged: {0}")]
    Malformed(String),

    #[error("it holds {0}, not an ML-DSA key")]
    Foreign(String),

    #[error("it is {what}, which lattisign does not read; convert it with `{command}`")]
    Unsupported { what: &'static str, command: &'static str },

    #[error("it holds {0} raw bytes, which do not say what algorithm they are for")]
    AlgorithmNeeded(usize),

    #[error("its {actual} raw bytes are no key of {algorithm}: a seed has 32, a public key {} and an expanded key {}", algorithm.public_key_len(), algorithm.expanded_key_len())]
    RawLength { algorithm: Algorithm, actual: usize },

    #[error("it holds a key of {found}, not {expected}")]
    WrongAlgorithm { expected: Algorithm, found: Algorithm },

    #[error("it holds {0} different keys, and nothing says which to use")]
    Ambiguous(usize),

    #[error("it holds several keys, among them those with the kids {0:?}")]
    KidNeeded(Vec<String>),

    #[error("it holds no ML-DSA key whose kid is {0:?}")]
    NoSuchKid(String),

    #[error("it is encrypted, and needs a passphrase")]
    PassphraseNeeded,

    #[error("the passphrase is wrong, or the file is damaged")]
    WrongPassphrase,

    #[error("its passphrase hashing costs too much: the limit is {0}")]
    TooCostly(&'static str),

    #[error("it holds only a public key, and this needs the private key")]
    NotPrivate,

    #[error("the key came in expanded form, from which its seed cannot be found")]
    NoSeed,

    #[error("cannot write the key: {0}")]
    Unwritable(String),

    #[error("it is over the limit for a JWK set, which is {MAX_SET_KEYS} keys and {} MiB", MAX_SET_LEN >> 20)]
    SetTooLarge,

    #[error("it is {0}")]
    NoKey(String),

    #[error("its passphrase hashing needs {0} MiB, and the system refuses that much memory")]
    OutOfMemory(usize),
}

impl KeyFileError {
    /// Whether the entry is sound, but no key of ours, so that a file's other entries may serve.
    pub(crate) fn is_passed_over(&self) -> bool {
        matches!(self, Self::Foreign(_) | Self::NoKey(_))
    }
}
