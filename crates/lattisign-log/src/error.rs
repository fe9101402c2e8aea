//! What can go wrong.

use alloc::string::{String, ToString};

pub(crate) type Result<T, E = Error> = core::result::Result<T, E>;

/// A failure, in words that name its cause. They quote no private key, and escape other people's text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// What sort of thing an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A checkpoint, a proof or a file of a log does not verify, or is damaged or missing.
    InvalidSignature,
    /// A key, a policy, a record, an index or a place cannot be used.
    Argument,
    /// Another writer has the folder.
    Busy,
    /// Too few witnesses cosigned. The records are stored, and the next checkpoint will cover them.
    Unwitnessed,
    /// The disk, the network or the system failed.
    Environment,
}

impl Error {
    /// What sort of thing it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidSignature, message)
    }

    pub(crate) fn argument(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Argument, message)
    }

    /// With our fixed parameters, ML-DSA fails only for want of randomness or a back end.
    pub(crate) fn of_ml_dsa(error: lattisign::Error) -> Self {
        Self::new(ErrorKind::Environment, error.to_string())
    }

    /// Puts `place` before the message.
    pub(crate) fn at(self, place: impl core::fmt::Display) -> Self {
        Self { message: alloc::format!("{place}: {}", self.message), ..self }
    }
}
