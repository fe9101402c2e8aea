//! `sign --manifest` and `verify --manifest`.
//!
//! A manifest's names are only ever compared with what a walk finds, or the user names. No path in it is opened.

mod sign;
mod verify;

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use cap_std::fs::{Dir, OpenOptions};
use rayon::prelude::*;

use crate::input::{self, cannot_read, is_dash};
use crate::manifest::{Digest, Hash};
use crate::progress::Progress;
use crate::staging;
use crate::terminal::{counted, shown};
use crate::walk::walk;
pub use sign::sign;
pub use verify::verify;

/// What a walk found under one name.
struct Entry {
    /// From the folder.
    path: PathBuf,
    /// What it is, unless it is a regular file.
    oddity: Option<&'static str>,
}

/// Where a file is, with links followed up to its own name.
fn locate(path: &Path) -> Option<PathBuf> {
    Some(staging::parent(path).canonicalize().ok()?.join(path.file_name()?))
}

/// A path from the folder, as a manifest spells it.
fn name_of(path: &Path) -> Vec<u8> {
    let parts = path.iter().filter(|part| *part != ".").map(|part| part.as_encoded_bytes());
    parts.collect::<Vec<_>>().join(&b'/')
}

/// Everything in `folder` by its name in a manifest, but for the `skipped` files.
fn survey(folder: &Path, skipped: [&Path; 2]) -> Result<BTreeMap<Vec<u8>, Entry>> {
    let root = folder.canonicalize().with_context(|| cannot_read(folder))?;
    ensure!(root.is_dir(), "{} is not a folder, and --manifest takes one", shown(folder));
    let inside = |path: &Path| Some(locate(path)?.strip_prefix(&root).ok()?.to_path_buf());
    let skipped = skipped.map(|path| inside(path).filter(|_| !is_dash(path)));

    let mut entries = BTreeMap::new();
    for (path, kind) in walk(folder)? {
        let path = path.strip_prefix(folder)?.to_path_buf();
        if !skipped.iter().flatten().any(|skipped| *skipped == path) {
            let oddity = (!kind.is_file()).then_some(if kind.is_symlink() {
                "a symbolic link"
            } else {
                "a special file"
            });
            entries.insert(name_of(&path), Entry { path, oddity });
        }
    }
    Ok(entries)
}

fn digest(hash: Hash, file: impl Read, progress: &Progress) -> io::Result<Digest> {
    hash.digest(|state| progress.drain(file, |piece| state.update(piece)))
}

fn digests(folder: &Path, files: &[(&Entry, Hash)], threads: usize) -> Result<Vec<Result<Digest>>> {
    // Opening through `Dir` stays inside the folder, even if a file turns into a link after the walk.
    let dir = Dir::open_ambient_dir(folder, cap_std::ambient_authority())
        .with_context(|| cannot_read(folder))?;
    let mut options = OpenOptions::new();
    options.read(true);
    #[cfg(unix)]
    cap_std::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);

    let lens = files.iter().filter_map(|(entry, _)| input::len(&folder.join(&entry.path)));
    let progress = Progress::new(Some(lens.fold(0, u64::saturating_add)));
    let digest = |path: &Path, hash| {
        let file = dir.open_with(path, &options)?;
        if !file.metadata()?.is_file() {
            return Err(io::Error::other("it is no longer a regular file"));
        }
        digest(hash, file, &progress)
    };
    let threads = threads.min(files.len()).clamp(1, 64);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(|why| {
        let threads = counted(threads, "thread");
        anyhow!(
            "the system's limits do not allow {threads}, so ask for fewer with --threads: {why}"
        )
    })?;
    let each = files.par_iter().map(|(entry, hash)| {
        digest(&entry.path, *hash).with_context(|| cannot_read(&folder.join(&entry.path)))
    });
    Ok(pool.install(|| each.collect()))
}
