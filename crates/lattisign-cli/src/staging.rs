//! Files that appear whole or not at all: each is written under a hidden name, then renamed.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use tempfile::TempPath;

use crate::interrupt;
use crate::terminal::{counted, note, shown};

/// The hidden files, by path. Whoever removes one from here deletes or renames it.
static HIDDEN: Mutex<BTreeMap<OsString, TempPath>> = Mutex::new(BTreeMap::new());

/// How a hidden file's name starts.
const PREFIX: &str = ".lattisign-";

fn hidden() -> MutexGuard<'static, BTreeMap<OsString, TempPath>> {
    HIDDEN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Deletes the hidden files. While the result lives, no file is made or renamed.
pub fn abandon() -> impl Sized {
    let mut hidden = hidden();
    hidden.clear();
    hidden
}

/// Whether a run that was killed may have left this file: one of this program's, or of `sign_parquet`'s.
pub fn is_unfinished(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name.strip_prefix(PREFIX.as_bytes()).is_some_and(|random| {
        matches!(random.len(), 6 | 32) && random.iter().all(u8::is_ascii_alphanumeric)
    })
}

/// Says that these files, for which [`is_unfinished`] holds, were not signed.
pub fn note_unfinished(paths: &[PathBuf]) {
    if let Some(first) = paths.first() {
        note(format_args!(
            "lattisign: left out {} that an interrupted run seems to have left, such as {}: delete or rename each, or verifying will report it",
            counted(paths.len(), "unfinished file"),
            shown(first)
        ));
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// As the umask allows.
    Shared,
    /// The owner alone.
    Private,
}

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", shown(path))
}

/// The folder that a path is in.
pub fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A file on its way to `target`. Dropping it deletes it.
pub struct Staged {
    hidden: OsString,
    target: PathBuf,
}

impl Staged {
    #[cfg_attr(windows, expect(unused_variables, reason = "a file takes its folder's permissions"))]
    pub fn create(target: &Path, access: Access) -> Result<(Self, File)> {
        // Find out now what would stop the rename, while nothing has been replaced.
        let existing = match target.symlink_metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            found => Some(found.with_context(|| cannot_write(target))?),
        };
        ensure!(
            !existing.as_ref().is_some_and(Metadata::is_dir),
            "{}: it is a folder",
            cannot_write(target)
        );
        let mut options = File::options();
        options.write(true).create_new(true);
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
            // A file that is replaced does not become easier to read.
            let shared = existing.map_or(0o666, |existing| existing.mode() & 0o666 | 0o600);
            options.mode(if access == Access::Private { 0o600 } else { shared });
        }

        interrupt::watch()?;
        let mut files = hidden();
        let made = tempfile::Builder::new()
            .prefix(PREFIX)
            .make_in(parent(target), |path| options.open(path));
        let (file, path) = made.with_context(|| cannot_write(target))?.into_parts();
        let staged = Self { hidden: path.as_os_str().into(), target: target.into() };
        files.insert(path.as_os_str().into(), path);
        Ok((staged, file))
    }

    /// A file of these bytes, left to the system to write back. For one of thousands.
    pub fn write(target: &Path, bytes: &[u8]) -> Result<Self> {
        let (staged, mut file) = Self::create(target, Access::Shared)?;
        file.write_all(bytes).with_context(|| cannot_write(target))?;
        Ok(staged)
    }

    /// A file of these bytes, which are on the disk before it gets its name.
    pub fn write_durably(target: &Path, bytes: &[u8], access: Access) -> Result<Self> {
        let (staged, mut file) = Self::create(target, access)?;
        file.write_all(bytes)
            .and_then(|()| file.sync_all())
            .with_context(|| cannot_write(target))?;
        Ok(staged)
    }

    pub fn sync(&self) -> Result<()> {
        File::options()
            .write(true)
            .open(&self.hidden)
            .and_then(|file| file.sync_all())
            .with_context(|| cannot_write(&self.target))
    }

    fn rename(&self, hidden: &mut BTreeMap<OsString, TempPath>, replace: bool) -> Result<()> {
        let path = hidden.remove(&self.hidden).with_context(|| cannot_write(&self.target))?;
        let renamed =
            if replace { path.persist(&self.target) } else { path.persist_noclobber(&self.target) };
        renamed.map_err(|failure| failure.error).with_context(|| cannot_write(&self.target))
    }

    /// Puts the names in the target's folder on the disk, where the system has a way.
    fn sync_folder(&self) -> Result<()> {
        use io::ErrorKind::{InvalidInput, PermissionDenied, Unsupported};

        match File::open(parent(&self.target)).and_then(|folder| folder.sync_all()) {
            // Windows, a folder that may not be listed, and some network file systems.
            Err(error) if matches!(error.kind(), PermissionDenied | InvalidInput | Unsupported) => {
                Ok(())
            }
            synced => synced.with_context(|| cannot_write(&self.target)),
        }
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        hidden().remove(&self.hidden);
    }
}

/// Gives the files their names. An interrupt waits until all have them.
pub fn commit(files: &[Staged], replace: bool) -> Result<()> {
    let mut hidden = hidden();
    files.iter().try_for_each(|file| file.rename(&mut hidden, replace))
}

/// As [`commit`], for a file and those that follow from it, as a public key does from a private one.
/// A crash or a power cut may leave the later ones missing, but never old ones beside the new first.
pub fn commit_durably(files: &[Staged], replace: bool) -> Result<()> {
    let mut hidden = hidden();
    for file in
        files.iter().skip(1).filter(|file| replace && file.target.symlink_metadata().is_ok())
    {
        std::fs::remove_file(&file.target).with_context(|| cannot_write(&file.target))?;
        file.sync_folder()?;
    }
    for file in files {
        file.rename(&mut hidden, replace)?;
        file.sync_folder()?;
    }
    Ok(())
}
