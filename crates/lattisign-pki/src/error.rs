//! What can go wrong.

use std::fmt::Display;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, in words that name its cause, and the certificate at fault if there is one.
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
    /// The call asks for something that cannot or must not be done.
    Argument,
    /// A file is damaged, past a limit, or of a kind that is not read.
    Malformed,
    /// A signature or a digest does not match.
    InvalidSignature,
    /// No acceptable path leads from a certificate to a trusted one.
    Untrusted,
    /// A certificate has expired, or is not valid yet.
    Expired,
    /// A certificate is revoked.
    Revoked,
    /// Reading, the system's randomness or a key's holder failed.
    Environment,
}

impl Error {
    /// What sort of thing it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Puts `place` before the message.
    pub(crate) fn at(self, place: impl Display) -> Self {
        self.kind.because(format_args!("{place}: {}", self.message))
    }
}

impl ErrorKind {
    pub(crate) fn because(self, message: impl Display) -> Error {
        Error { kind: self, message: message.to_string() }
    }
}

/// Returns an error of this kind unless the condition holds.
macro_rules! require {
    ($condition:expr, $kind:ident, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::ErrorKind::$kind.because(format_args!($($message)+)));
        }
    };
}
pub(crate) use require;

/// `der` is no part of our API, so its errors convert only here.
pub(crate) trait OrDamaged<T> {
    fn or_damaged(self) -> Result<T>;
}

impl<T> OrDamaged<T> for der::Result<T> {
    fn or_damaged(self) -> Result<T> {
        self.map_err(|why| {
            let how = match why.kind() {
                der::ErrorKind::Incomplete { .. } => "it is cut short".into(),
                der::ErrorKind::TrailingData { .. } => "it has bytes after its end".into(),
                other => other.to_string(),
            };
            ErrorKind::Malformed.because(format_args!("it is damaged: {how}"))
        })
    }
}

impl From<lattisign::Error> for Error {
    fn from(error: lattisign::Error) -> Self {
        let kind = match error.kind() {
            lattisign::ErrorKind::InvalidSignature => ErrorKind::InvalidSignature,
            lattisign::ErrorKind::Key | lattisign::ErrorKind::Argument => ErrorKind::Argument,
            _ => ErrorKind::Environment,
        };
        kind.because(error)
    }
}
