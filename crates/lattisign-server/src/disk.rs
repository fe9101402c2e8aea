//! Files that are private, appear whole or not at all, and survive a power cut.

use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::path::Path;

/// How the name of a file starts while it is being written.
pub const UNFINISHED: &str = ".unfinished-";

/// Fails if the file exists.
pub fn create_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Its mode is 0600.
    let mut file = tempfile::Builder::new().prefix(UNFINISHED).tempfile_in(parent(path))?;
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist_noclobber(path)?;
    sync_folder(parent(path))
}

/// Makes it and its parents, if need be.
pub fn create_folder(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        return Ok(());
    }
    if !parent(path).exists() {
        create_folder(parent(path))?;
    }
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)?;
    sync_folder(parent(path))
}

/// Makes its names durable. Windows cannot open a folder, and NTFS journals them anyway.
pub fn sync_folder(path: &Path) -> io::Result<()> {
    if cfg!(unix) { fs::File::open(path)?.sync_all() } else { Ok(()) }
}

fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
