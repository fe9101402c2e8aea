//! What can go wrong.

use lattisign_kernels::Backend;

use crate::{Algorithm, FileKind};

/// Why a call failed. No error holds a secret, and text from the caller is shown escaped.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("the signature is not valid for this message and key")]
    InvalidSignature,

    #[error(
        "the signature lacks the extra data that a state needs: anyone with the public key can add it with `extend`"
    )]
    MissingExtraData,

    #[error(
        "the signature is valid, but its extra data would not fit: verify it with the public key"
    )]
    CannotExtend,

    #[error("the counts of messages and signatures differ: {messages} and {signatures}")]
    CountMismatch { messages: usize, signatures: usize },

    #[error("the public key has {actual} bytes, but one of {algorithm} has {}", algorithm.public_key_len())]
    ShortPublicKey { algorithm: Algorithm, actual: usize },

    #[error("the public key is longer than the {} bytes of {algorithm}", algorithm.public_key_len())]
    LongPublicKey { algorithm: Algorithm },

    #[error("the public key is damaged: an entry is out of range")]
    EntryOutOfRange,

    #[error("it is {found}, not {expected}")]
    WrongFile { expected: FileKind, found: FileKind },

    #[error("it is not {0}")]
    Unrecognised(FileKind),

    #[error("it is {0}, but was changed or cut short")]
    Damaged(FileKind),

    #[error("it is {0} from a later version of lattisign")]
    LaterVersion(FileKind),

    #[error("it is for {found}, not {expected}")]
    WrongAlgorithm { expected: Algorithm, found: Algorithm },

    #[error("the check was made for another equation")]
    WrongEquation,

    #[error("there is no key {index}: this holds {count}")]
    NoSuchKey { index: usize, count: usize },

    #[error("one secret serves at most {} keys", crate::State::MAX_KEYS)]
    TooManyKeys,

    #[error("that is proved sound to only {proved:.1} bits, not {wanted}")]
    Unsound { proved: f64, wanted: u32 },

    #[error("those parameters cannot be used: {0}")]
    Parameters(&'static str),

    #[error("unknown scheme {0:?}: use squirrels-1, hufu-1 or lwe-1")]
    UnknownAlgorithm(String),

    #[error("key generation was stopped")]
    Stopped,

    #[error("cannot read the key: {0}")]
    Read(String),

    /// `LATTISIGN_BACKEND` names no back end that this CPU can run.
    #[error("{0}")]
    Backend(String),

    #[error("no randomness: {0}")]
    Randomness(String),
}

pub(crate) fn require(holds: bool, rule: &'static str) -> Result<(), Error> {
    holds.then_some(()).ok_or(Error::Parameters(rule))
}

/// The back end that the user chose.
pub(crate) fn backend() -> Result<Backend, Error> {
    Backend::chosen().map_err(|why| Error::Backend(why.to_string()))
}
