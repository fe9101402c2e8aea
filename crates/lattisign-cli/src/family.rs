//! Which commands a key file is for, so that one given to the wrong command is named.

use std::path::Path;

use anyhow::{Error, anyhow};
use lattisign::keyfile::{KeyFileError, Reader};
use lattisign_mlwr::age;

use crate::terminal::shown;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Signing,
    Mlwr,
}

impl Family {
    /// A damaged or encrypted key counts too.
    pub fn of(file: &[u8]) -> Option<Self> {
        if is_mlwr(file) { Some(Self::Mlwr) } else { is_signing(file).then_some(Self::Signing) }
    }

    /// Why `file` does not serve this family: it is of another, or else `cause`.
    pub fn refuse(self, path: &Path, file: &[u8], cause: Error) -> Error {
        let what = match Self::of(file).filter(|&found| found != self) {
            None => return cause,
            Some(Self::Signing) => "a signing key, for `lattisign sign` and `lattisign verify`",
            Some(Self::Mlwr) => "an MLWR encryption key, for `lattisign mlwr`",
        };
        let (needed, command) = match self {
            Self::Signing => ("an ML-DSA signing key", "keygen"),
            Self::Mlwr => ("an MLWR encryption key", "mlwr keygen"),
        };
        anyhow!(
            "{}: it holds {what}; this needs {needed}, which `lattisign {command}` makes",
            shown(path)
        )
    }
}

fn is_mlwr(file: &[u8]) -> bool {
    match age::read_recipients(file) {
        Ok(_) | Err(age::Error::KeyCount) => true,
        Err(age::Error::AtLine { line: _, cause }) => !matches!(*cause, age::Error::WrongKey(_)),
        Err(_) => false,
    }
}

fn is_signing(file: &[u8]) -> bool {
    use KeyFileError::{
        AlgorithmNeeded, Ambiguous, KeyIdNeeded, PassphraseNeeded, TooCostly, Unsupported,
    };

    match Reader::new().read(file) {
        Ok(_) | Err(lattisign::Error::DamagedKey(_)) => true,
        Err(lattisign::Error::KeyFile(
            AlgorithmNeeded(_)
            | Ambiguous(_)
            | KeyIdNeeded(_)
            | PassphraseNeeded
            | TooCostly(_)
            | Unsupported { .. },
        )) => true,
        Err(_) => false,
    }
}
