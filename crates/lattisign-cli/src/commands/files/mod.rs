//! `sign` and `verify` for files, each with a signature of its own.

mod message;
mod sign;
mod verify;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::input::{self, is_dash, signature_path};
use crate::progress::Progress;
use crate::terminal::{note, shown};
use crate::walk::walk;
use message::SMALL;
pub use sign::sign;
pub use verify::{read_signature, verify};

const BATCH_BYTES: u64 = 16 << 20;
const BATCH_FILES: usize = 1024;

struct Source {
    path: PathBuf,
    /// Nothing for a pipe.
    len: Option<u64>,
}

/// The files named and those in the folders named, each once, and what was passed over there.
fn find(paths: &[PathBuf]) -> Result<(Vec<Source>, Vec<PathBuf>)> {
    let mut sources = Vec::new();
    let mut irregular = Vec::new();
    for path in paths {
        if is_dash(path) || !path.metadata().with_context(|| input::cannot_read(path))?.is_dir() {
            sources.push(Source { path: path.clone(), len: input::len(path) });
            continue;
        }
        for (path, _) in walk(path)? {
            match input::len(&path) {
                _ if input::is_signature_path(&path) => {}
                None => irregular.push(path),
                len => sources.push(Source { path, len }),
            }
        }
    }
    // A shell's `*` names the signatures beside their files.
    let mut seen: HashSet<_> = sources.iter().map(|source| signature_path(&source.path)).collect();
    sources.retain(|source| seen.insert(source.path.clone()));
    Ok((sources, irregular))
}

fn skip(path: &Path) {
    note(format_args!("lattisign: skipped {}, which is not a regular file", shown(path)));
}

fn progress(sources: &[Source]) -> Progress {
    Progress::new(sources.iter().try_fold(0u64, |total, source| total.checked_add(source.len?)))
}

/// Runs of files that fit in memory together.
fn batches(sources: &[Source]) -> impl Iterator<Item = &[Source]> {
    let mut files = 0;
    let mut bytes = 0;
    sources.chunk_by(move |previous, _| {
        files += 1;
        bytes += previous.len.unwrap_or(u64::MAX).min(SMALL as u64);
        let full = files == BATCH_FILES || bytes >= BATCH_BYTES;
        if full {
            files = 0;
            bytes = 0;
        }
        !full
    })
}
