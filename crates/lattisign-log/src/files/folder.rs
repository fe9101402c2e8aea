//! Reading from a folder.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use std::fs::{self, File, TryLockError};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::Files;
use crate::error::{Error, ErrorKind, Result};

pub(crate) const LOCK: &str = "lock";

pub(crate) struct Folder(pub(crate) PathBuf);

/// On one line, whatever it is called.
pub(crate) fn shown(path: &Path) -> String {
    let escape = |c: char| match c {
        '\\' | '\'' | '"' => c.to_string(),
        _ => c.escape_debug().to_string(),
    };
    path.to_string_lossy().chars().map(escape).collect()
}

pub(crate) fn cannot(verb: &str, path: &Path, cause: io::Error) -> Error {
    Error::new(ErrorKind::Environment, format!("cannot {verb} {}: {cause}", shown(path)))
}

/// The right to write to a folder, until this is dropped.
pub(crate) struct Claim {
    /// Between the hosts of a network file system, only a file's lock holds.
    pub(crate) file: File,
    /// Somebody may delete that file, so where the system can, the folder is locked too.
    #[cfg(unix)]
    folder: File,
}

impl Claim {
    pub(crate) fn new(folder: &Path) -> Result<Self> {
        let lock = |opened: io::Result<File>| {
            let file = opened.map_err(|cause| cannot("lock", folder, cause))?;
            match file.try_lock() {
                Ok(()) => Ok(file),
                Err(TryLockError::Error(cause)) => Err(cannot("lock", folder, cause)),
                Err(TryLockError::WouldBlock) => {
                    let why = format!("another writer has {} open", shown(folder));
                    Err(Error::new(ErrorKind::Busy, why))
                }
            }
        };
        Ok(Self {
            #[cfg(unix)]
            folder: lock(File::open(folder))?,
            file: lock(lattisign_files::open_lock_file(&folder.join(LOCK)))?,
        })
    }

    /// Writes go by path, and a copy that took the folder's place is free for another writer to claim.
    #[cfg_attr(not(unix), expect(unused_variables, reason = "an open file pins its folder there"))]
    pub(crate) fn require_at(&self, folder: &Path) -> Result<()> {
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            let identity = |about: io::Result<fs::Metadata>| {
                let about = about.map_err(|cause| cannot("find", folder, cause));
                about.map(|about| (about.dev(), about.ino()))
            };
            if identity(folder.metadata())? != identity(self.folder.metadata())? {
                return Err(Error::invalid(format!("{} was replaced while in use", shown(folder))));
            }
        }
        Ok(())
    }
}

fn unless_absent<T>(result: io::Result<T>, path: &Path) -> Result<Option<T>> {
    use io::ErrorKind::{NotADirectory, NotFound};
    match result {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(None),
        other => other.map(Some).map_err(|cause| cannot("read", path, cause)),
    }
}

impl Files for Folder {
    fn read(&self, name: &str, limit: usize) -> Result<Option<Vec<u8>>> {
        let path = self.0.join(name);
        let Some(about) = unless_absent(path.metadata(), &path)? else { return Ok(None) };
        // Opening a pipe would wait for ever.
        if !about.is_file() {
            return Err(self.damaged(name, "it is not a file"));
        }
        if about.len() > limit as u64 {
            return Err(self.too_long(name));
        }
        // A newer checkpoint, of another length, may have taken the name meanwhile.
        let mut bytes = Vec::with_capacity(about.len() as usize + 1);
        let read =
            File::open(&path).and_then(|file| file.take(limit as u64).read_to_end(&mut bytes));
        Ok(unless_absent(read, &path)?.map(|_| bytes))
    }

    fn list(&self, name: &str) -> Result<Option<Vec<String>>> {
        let path = self.0.join(name);
        let name =
            |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into());
        unless_absent(fs::read_dir(&path).and_then(|entries| entries.map(name).collect()), &path)
    }

    fn name(&self, name: &str) -> String {
        shown(&if name.is_empty() {
            self.0.clone()
        } else {
            name.split('/').fold(self.0.clone(), |path, part| path.join(part))
        })
    }
}
