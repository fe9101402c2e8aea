//! Telling files apart, and telling when one has changed.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;
use std::time::SystemTime;

/// What stays the same when a file is renamed. Only Windows needs the file to be opened.
#[cfg(unix)]
pub fn inode(about: &Metadata, _open: impl FnOnce() -> io::Result<File>) -> u64 {
    std::os::unix::fs::MetadataExt::ino(about)
}

/// Its time of creation would not do: a new file inherits that from the last of its name.
#[cfg(windows)]
pub fn inode(_about: &Metadata, open: impl FnOnce() -> io::Result<File>) -> u64 {
    open().and_then(winapi_util::file::information).map_or(0, |about| about.file_index())
}

/// It differs once a file has been written to, or replaced by another, even one with the same time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub modified: SystemTime,
    len: u64,
    inode: u64,
}

impl Stamp {
    /// Nothing unless it is a regular file.
    pub fn of(path: &Path) -> Option<Self> {
        let about = path.metadata().ok().filter(Metadata::is_file)?;
        let inode = inode(&about, || File::open(path));
        Some(Self { modified: about.modified().ok()?, len: about.len(), inode })
    }
}
