//! Files that are private, appear whole or not at all, and survive a power cut.

use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// How the name of a file starts while it is being written.
pub const UNFINISHED: &str = ".unfinished-";

/// A file that is on the disk, but not yet under its name. Dropping it deletes it.
pub struct Unfinished {
    file: NamedTempFile,
    path: PathBuf,
}

impl Unfinished {
    pub fn write(path: &Path, bytes: &[u8]) -> io::Result<Self> {
        // Its mode is 0600.
        let mut file = tempfile::Builder::new().prefix(UNFINISHED).tempfile_in(parent(path))?;
        file.as_file_mut().write_all(bytes).map_err(|error| match error.kind() {
            io::ErrorKind::FileTooLarge => {
                io::Error::new(error.kind(), "the limit on a file's size (ulimit -f) is too low")
            }
            _ => error,
        })?;
        file.as_file().sync_all()?;
        Ok(Self { file, path: path.into() })
    }

    /// Fails if the name is taken.
    pub fn finish(self) -> io::Result<()> {
        self.file.persist_noclobber(&self.path)?;
        sync_folder(parent(&self.path))
    }
}

/// Fails if the file exists.
pub fn create_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    Unfinished::write(path, bytes)?.finish()
}

/// It is whole from the start, and durable once its folder is synced.
pub fn create_empty_file(path: &Path) -> io::Result<()> {
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.append(true).create(true).open(path).map(drop)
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
