//! Files that appear whole or not at all: each is written under a hidden name, then renamed.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use anyhow::{Context, Result, ensure};
use tempfile::TempPath;

use crate::terminal::shown;

/// The hidden files, by path. Whoever removes one from here deletes or renames it.
static HIDDEN: Mutex<BTreeMap<OsString, TempPath>> = Mutex::new(BTreeMap::new());

fn hidden() -> MutexGuard<'static, BTreeMap<OsString, TempPath>> {
    static WATCH: Once = Once::new();
    WATCH.call_once(delete_on_interrupt);
    HIDDEN.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(unix)]
fn delete_on_interrupt() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
    use std::io::IsTerminal;

    // Without a terminal this may be under `nohup`, whose point is to ignore a hang-up.
    let hang_up = io::stderr().is_terminal().then_some(SIGHUP);
    let watched = [SIGINT, SIGQUIT, SIGTERM, SIGXFSZ].into_iter().chain(hang_up);
    let Ok(mut signals) = signal_hook::iterator::Signals::new(watched) else { return };
    std::thread::spawn(move || {
        // Past the limit on file size, the write itself fails, and is reported.
        for signal in signals.forever().filter(|&signal| signal != SIGXFSZ) {
            // The lock is held to the end, so that no file is made or renamed after this.
            let mut hidden = hidden();
            hidden.clear();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
}

#[cfg(windows)]
fn delete_on_interrupt() {
    /// Windows's own code for a program ended by Ctrl-C.
    const INTERRUPTED: i32 = 0xc000_013a_u32 as i32;
    let _ = ctrlc::set_handler(|| {
        let mut hidden = hidden();
        hidden.clear();
        std::process::exit(INTERRUPTED);
    });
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

        let mut files = hidden();
        let made = tempfile::Builder::new()
            .prefix(".lattisign-")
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
}

impl Drop for Staged {
    fn drop(&mut self) {
        hidden().remove(&self.hidden);
    }
}

/// Gives the files their names. An interrupt waits until all have them.
pub fn commit(files: &[Staged], replace: bool) -> Result<()> {
    let mut hidden = hidden();
    for file in files {
        let path = hidden.remove(&file.hidden).with_context(|| cannot_write(&file.target))?;
        let renamed =
            if replace { path.persist(&file.target) } else { path.persist_noclobber(&file.target) };
        renamed.map_err(|failure| failure.error).with_context(|| cannot_write(&file.target))?;
    }
    Ok(())
}
