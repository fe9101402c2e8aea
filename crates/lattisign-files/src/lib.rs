//! Files that appear whole or not at all, and the folders and locks around them.
//!
//! lattisign's front ends share this crate. It has no stable API.

#![doc(hidden)]
#![forbid(unsafe_code)]

mod folder;
mod lock;
mod read;
mod staged;
mod stamp;

use std::io;
use std::path::{Path, PathBuf};

pub use folder::{
    create_empty_file, create_folder, create_shared_folder, is_inside, parent, sync_folder, walk,
    with_suffix,
};
pub use lock::{lock_folder, open_lock_file};
pub use read::{read_pieces, read_wiped};
pub use staged::{Access, Staged, abandon, commit, commit_durably, is_unfinished, write_together};
pub use stamp::{Stamp, inode};

/// A failure, and the file that it befell. Each front end words it in its own way.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Error {
    pub path: PathBuf,
    pub cause: io::Error,
}

impl Error {
    fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        |cause| Self { path: path.into(), cause }
    }
}
