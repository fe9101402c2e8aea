//! A log's files: their names and bytes, and where they are read from.

pub(crate) mod bundle;
pub(crate) mod folder;
pub(crate) mod path;
pub(crate) mod source;
pub(crate) mod state;
#[cfg(feature = "http")]
mod web;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::error::{Error, Result};

pub(crate) const CHECKPOINT: &str = "checkpoint";
/// A log of digests has this file, with these bytes, to tell its readers so.
pub(crate) const MARKER: &str = "digests";
pub(crate) const MARKER_TEXT: &[u8] = crate::note::proof::OF_DIGEST;

/// The most bytes in a record, unless the log keeps only digests.
pub const MAX_RECORD_LEN: usize = u16::MAX as usize;

/// What a log keeps of each record. That is its *entry*.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Contents {
    /// The record itself.
    Records,
    /// Its SHA-256. Whoever can guess a record can confirm the guess.
    Digests,
}

impl Contents {
    /// Refuses a record that such a log cannot take.
    #[doc(hidden)]
    pub fn admit(self, record: &[u8]) -> Result<()> {
        if self == Self::Digests || record.len() <= MAX_RECORD_LEN {
            return Ok(());
        }
        Err(Error::argument(format!(
            "it is over the limit of {MAX_RECORD_LEN} bytes for a record: split it, or use a log of digests"
        )))
    }
}

/// Paths are relative, with slashes.
pub(crate) trait Files: Send + Sync {
    /// Nothing if it is not there. A file over the limit is invalid.
    fn read(&self, path: &str, limit: usize) -> Result<Option<Vec<u8>>>;

    /// The names in a folder, or nothing if it is not there or cannot be listed from here.
    fn list(&self, path: &str) -> Result<Option<Vec<String>>>;

    /// For messages.
    fn name(&self, path: &str) -> String;

    /// These paths will be read next, with these limits.
    fn prefetch(&self, _: &mut dyn Iterator<Item = (String, usize)>) {}

    fn damaged(&self, path: &str, how: &str) -> Error {
        Error::invalid(format!("{} is damaged: {how}", self.name(path)))
    }

    fn too_long(&self, path: &str) -> Error {
        self.damaged(path, "it is too long")
    }

    fn missing(&self, path: &str) -> Error {
        Error::invalid(format!("{} is missing", self.name(path)))
    }

    fn contents(&self) -> Result<Contents> {
        match self.read(MARKER, MARKER_TEXT.len())?.as_deref() {
            None => Ok(Contents::Records),
            Some(MARKER_TEXT) => Ok(Contents::Digests),
            Some(_) => Err(self.damaged(MARKER, "it is not what a log of digests has there")),
        }
    }
}
