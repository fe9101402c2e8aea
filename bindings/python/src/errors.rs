//! The libraries' errors as Python's exceptions.

use std::io;

use lattisign::ErrorKind;
use lattisign_mlwr::age;
use pyo3::exceptions::{
    PyBlockingIOError, PyConnectionError, PyException, PyOSError, PyPermissionError,
    PyRuntimeError, PyTypeError, PyValueError,
};
use pyo3::{PyErr, PyResult, create_exception};

create_exception!(
    lattisign,
    InvalidSignature,
    PyException,
    "A signature is not valid for its message, key and context."
);
create_exception!(
    lattisign.mlwr,
    DecryptionError,
    PyException,
    "A file is for other keys, or was changed or cut short."
);
create_exception!(
    lattisign.compact,
    MissingExtraData,
    PyValueError,
    "A state cannot judge a signature until `PublicKey.extend` has added its extra data."
);
create_exception!(
    lattisign.log,
    Unwitnessed,
    PyException,
    "Too few witnesses cosigned. The records are stored, and the next checkpoint will cover them."
);

pub trait Raisable {
    fn exception(self) -> PyErr;
}

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T, E: Raisable> OrRaise<T> for Result<T, E> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(E::exception)
    }
}

impl Raisable for lattisign::Error {
    fn exception(self) -> PyErr {
        use lattisign::keyfile::KeyFileError::{
            AlgorithmNeeded, KidNeeded, Unrecognised, Unwritable,
        };

        let message = self.to_string();
        match self {
            _ if self.kind() == ErrorKind::InvalidSignature => InvalidSignature::new_err(message),
            Self::KeyFile(Unwritable(_)) => PyValueError::new_err(message),
            Self::KeyFile(cause) => {
                let advice = match cause {
                    AlgorithmNeeded(_) => "; pass algorithm=",
                    KidNeeded(_) => "; pass kid=, or load a KeySet",
                    Unrecognised => "; to read a file, pass a pathlib.Path",
                    _ => "",
                };
                PyValueError::new_err(format!("cannot use this key: {message}{advice}"))
            }
            Self::Randomness(_) | Self::Holder(_) => PyOSError::new_err(message),
            _ if self.kind() == ErrorKind::Internal => PyRuntimeError::new_err(message),
            _ => PyValueError::new_err(message),
        }
    }
}

impl Raisable for lattisign_transit::Error {
    fn exception(self) -> PyErr {
        use lattisign_transit::ErrorKind::{Argument, Denied, Key, Unavailable};

        let message = self.to_string();
        match self.kind() {
            Argument | Key => PyValueError::new_err(message),
            Denied => PyPermissionError::new_err(message),
            Unavailable => PyConnectionError::new_err(message),
            _ => PyOSError::new_err(message),
        }
    }
}

impl Raisable for lattisign_pki::Error {
    fn exception(self) -> PyErr {
        match self.kind() {
            lattisign_pki::ErrorKind::Environment => PyOSError::new_err(self.to_string()),
            _ => PyValueError::new_err(self.to_string()),
        }
    }
}

impl Raisable for lattisign_mlwr::Error {
    fn exception(self) -> PyErr {
        match self {
            Self::Randomness(_) => PyOSError::new_err(self.to_string()),
            _ => PyValueError::new_err(self.to_string()),
        }
    }
}

impl Raisable for age::Error {
    fn exception(self) -> PyErr {
        match self {
            Self::Refused(why) => {
                DecryptionError::new_err(format!("the file does not decrypt: {why}"))
            }
            // These hold the exception that the caller's file raised.
            Self::Read(cause) | Self::Write(cause) => cause.into(),
            Self::Kem(cause) => cause.exception(),
            _ => PyValueError::new_err(self.to_string()),
        }
    }
}

impl Raisable for lattisign_compact::Error {
    fn exception(self) -> PyErr {
        let message = self.to_string();
        match self {
            Self::InvalidSignature => InvalidSignature::new_err(message),
            Self::MissingExtraData => MissingExtraData::new_err(message),
            Self::Randomness(_) | Self::Read(_) => PyOSError::new_err(message),
            _ => PyValueError::new_err(message),
        }
    }
}

impl Raisable for lattisign_log::Error {
    fn exception(self) -> PyErr {
        use lattisign_log::ErrorKind::{Busy, Environment};

        let message = self.to_string();
        match self.kind() {
            lattisign_log::ErrorKind::InvalidSignature => InvalidSignature::new_err(message),
            Busy => PyBlockingIOError::new_err(message),
            Environment => PyOSError::new_err(message),
            lattisign_log::ErrorKind::Unwitnessed => Unwitnessed::new_err(message),
            _ => PyValueError::new_err(message),
        }
    }
}

/// From `lattisign-formats`, whose errors are the system's or else the input's.
impl Raisable for anyhow::Error {
    fn exception(self) -> PyErr {
        let message = format!("{self:#}");
        match self.downcast::<io::Error>().map(io::Error::downcast::<PyErr>) {
            Ok(Ok(raised_by_a_file)) => raised_by_a_file,
            // Python picks the subclass by the number.
            Ok(Err(cause)) => match cause.raw_os_error().filter(|_| cfg!(unix)) {
                Some(number) => PyOSError::new_err((number, message)),
                None => io::Error::new(cause.kind(), message).into(),
            },
            Err(_) => PyValueError::new_err(message),
        }
    }
}

pub fn refuse_pickling(what: &str) -> PyErr {
    PyTypeError::new_err(format!(
        "{what} is secret, and is never pickled: have each process load it from a file"
    ))
}
