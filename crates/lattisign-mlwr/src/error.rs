//! What can go wrong.

use lattisign_kernels::BadChoice;

use crate::{MAX_BATCH, ParameterSet};

/// Why a call failed. No error holds a secret, and text from the caller is shown escaped.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("the seed has {actual} bytes, but must have {expected}")]
    SeedLength { expected: usize, actual: usize },

    #[error("the public key has {actual} bytes, but one of {parameter_set} has {}", parameter_set.public_key_len())]
    PublicKeyLength { parameter_set: ParameterSet, actual: usize },

    #[error("the public key is damaged: it holds a number that is out of range")]
    NonCanonicalKey,

    #[error("ciphertext {index} has {actual} bytes, but one of {parameter_set} has {}", parameter_set.ciphertext_len())]
    CiphertextLength { parameter_set: ParameterSet, index: usize, actual: usize },

    #[error("one call makes at most {MAX_BATCH} ciphertexts, not {0}")]
    BatchSize(usize),

    #[error("unknown parameter set {0:?}: use P2, P3 or P4, or for research P1")]
    UnknownParameterSet(String),

    /// `LATTISIGN_BACKEND` names no back end that this CPU can run.
    #[error("{0}")]
    Backend(String),

    #[error("no randomness: {0}")]
    Randomness(String),
}

pub(crate) fn bad_backend(why: BadChoice) -> Error {
    Error::Backend(why.to_string())
}

/// The seed, if it has `LEN` bytes.
pub(crate) fn seed<const LEN: usize>(bytes: &[u8]) -> Result<&[u8; LEN], Error> {
    bytes.try_into().map_err(|_| Error::SeedLength { expected: LEN, actual: bytes.len() })
}
