//! Where a log is.

use alloc::format;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;
use std::path::PathBuf;

use super::folder::Folder;
use super::path::Tile;
use super::{CHECKPOINT, Files, MARKER, MARKER_TEXT};
use crate::error::{Error, Result};
use crate::note::checkpoint::Checkpoint;
use crate::note::spelling::MAX_TEXT_LEN;

/// A folder or a URL that holds a log, ours or any other in C2SP's tiles.
#[derive(Clone)]
pub struct Source(pub(crate) Arc<dyn Files>);

impl Source {
    /// A writer may be at work there.
    pub fn folder(path: impl Into<PathBuf>) -> Self {
        Self(Arc::new(Folder(path.into())))
    }

    /// The URL under which `checkpoint` is. Each file gets 30 seconds and three redirects.
    /// A bearer `token` goes only to this host, and only over HTTPS or loopback.
    #[cfg(feature = "http")]
    pub fn url(url: &str, token: Option<&str>) -> Result<Self> {
        Ok(Self(Arc::new(super::web::Web::new(url, token)?)))
    }

    /// For the front ends: whether what a user gave is meant as a URL.
    #[doc(hidden)]
    pub fn as_url(location: &std::path::Path) -> Option<&str> {
        location.to_str().filter(|text| text.starts_with("http://") || text.starts_with("https://"))
    }

    /// This verifies no signature.
    pub(crate) fn checkpoint(&self) -> Result<Checkpoint> {
        let Some(text) = self.0.read(CHECKPOINT, MAX_TEXT_LEN)? else {
            if self.0.list("tile")?.is_some() {
                return Err(self.0.missing(CHECKPOINT));
            }
            let place = self.0.name("");
            return Err(Error::argument(format!(
                "there is no log at {place}: it has no checkpoint"
            )));
        };
        Checkpoint::parse(&text).map_err(|error| error.at(self.0.name(CHECKPOINT)))
    }

    /// For the service: a file that readers of a tree of this size may ask for, unchecked.
    #[doc(hidden)]
    pub fn published(&self, path: &str, size: u64) -> Result<Option<Vec<u8>>> {
        match Tile::parse(path) {
            Some(tile) if tile.is_within(size) => self.0.read(path, tile.max_len()),
            _ if path == MARKER => self.0.read(path, MARKER_TEXT.len()),
            _ => Ok(None),
        }
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Source({})", self.0.name(""))
    }
}
