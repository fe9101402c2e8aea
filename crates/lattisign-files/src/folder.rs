//! Making, syncing and listing folders.

use std::fs::{DirBuilder, File, FileType};
use std::io;
use std::path::{Path, PathBuf};

use crate::Error;

/// The folder that a path is in.
pub fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Whether `path` lies under `folder`, whatever links lead there. Neither need exist.
pub fn is_inside(path: &Path, folder: &Path) -> bool {
    let pair = resolved(parent(path)).zip(resolved(folder));
    pair.is_some_and(|(parent, folder)| parent.starts_with(folder))
}

/// Canonical as far as it exists.
fn resolved(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    let resolve =
        |start: &Path| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?));
    path.ancestors().find_map(resolve)
}

/// Makes it and its parents, if need be: durably, and for their owner alone.
pub fn create_folder(path: &Path) -> io::Result<()> {
    create_with_mode(path, 0o700)
}

/// As [`create_folder`], for whoever the umask allows.
pub fn create_shared_folder(path: &Path) -> io::Result<()> {
    create_with_mode(path, 0o777)
}

fn create_with_mode(path: &Path, mode: u32) -> io::Result<()> {
    if path.is_dir() {
        return Ok(());
    }
    if !parent(path).exists() {
        create_with_mode(parent(path), mode)?;
    }
    let mut builder = DirBuilder::new();
    #[cfg(not(unix))]
    let _ = mode;
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, mode);
    builder.recursive(true).create(path)?;
    sync_folder(parent(path))
}

/// It is its owner's alone, whole from the start, and durable once its folder is synced.
pub fn create_empty_file(path: &Path) -> io::Result<()> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.append(true).create(true).open(path).map(drop)
}

/// Puts the folder's names on the disk, where the system has a way.
pub fn sync_folder(path: &Path) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, PermissionDenied, Unsupported};

    match File::open(path).and_then(|folder| folder.sync_all()) {
        // Windows, a folder that may not be listed, and some network file systems.
        Err(error) if matches!(error.kind(), PermissionDenied | InvalidInput | Unsupported) => {
            Ok(())
        }
        synced => synced,
    }
}

/// Everything under `folder` but the folders themselves, in order of name. No link to a folder is
/// followed, and no file is opened.
pub fn walk(folder: &Path) -> Result<Vec<(PathBuf, FileType)>, Error> {
    let mut found = Vec::new();
    for entry in walkdir::WalkDir::new(folder).min_depth(1).sort_by_file_name() {
        let entry = entry.map_err(|error| Error {
            path: error.path().unwrap_or(folder).into(),
            cause: error.into_io_error().unwrap_or(io::Error::other("its links form a loop")),
        })?;
        if !entry.file_type().is_dir() {
            found.push((entry.path().into(), entry.file_type()));
        }
    }
    Ok(found)
}
