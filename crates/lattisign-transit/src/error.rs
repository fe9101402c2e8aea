//! What can go wrong.

use std::fmt::Display;

use crate::ALLOW_PLAIN_HTTP;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, in words that name its cause. They quote no token, and escape the server's text.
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
    /// An address, a token, a name or a file cannot be used.
    Argument,
    /// The server could not be reached, or was too slow or too busy. It may do better later.
    Unavailable,
    /// The server refuses the token, or its certificate is not trusted.
    Denied,
    /// There is no such key, or it is not ML-DSA.
    Key,
    /// The server failed, or its answer makes no sense.
    Server,
}

impl ErrorKind {
    /// For any status but a success.
    pub(crate) fn of_status(status: u16) -> Self {
        match status {
            401 | 403 => Self::Denied,
            404 => Self::Key,
            // Vault's 412 is from a replica that has yet to catch up.
            408 | 412 | 429 | 502..=504 => Self::Unavailable,
            _ => Self::Server,
        }
    }
}

impl Error {
    /// What sort of thing it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string() }
    }

    /// Puts `place` before the message.
    pub(crate) fn at(self, place: impl Display) -> Self {
        Self::new(self.kind, format_args!("{place}: {}", self.message))
    }

    /// No `From`, since that crate is no part of our API.
    pub(crate) fn of_http(error: lattisign_fetch::Error) -> Self {
        use lattisign_fetch::Error::{
            Cleartext, NotHttp, Redirects, Tls, TooLarge, TooSlow, Transport,
        };

        let kind = match &error {
            Cleartext => {
                let message = format_args!("{error}, or set {ALLOW_PLAIN_HTTP}=1");
                return Self::new(ErrorKind::Argument, message);
            }
            Tls(_) => ErrorKind::Denied,
            TooSlow(_) | Transport(_) => ErrorKind::Unavailable,
            TooLarge(_) | NotHttp(_) | Redirects => ErrorKind::Server,
            _ => ErrorKind::Argument,
        };
        Self::new(kind, error)
    }
}

/// Another's text, short and with escapes.
pub(crate) fn quoted(text: &str) -> String {
    format!("{:?}", String::from_iter(text.trim().chars().take(200)))
}
