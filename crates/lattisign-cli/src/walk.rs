//! Listing what is in a folder, without following links to folders or opening anything.

use std::fs::FileType;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::input::cannot_read;

/// Everything under `folder` but the folders themselves, in order of name.
pub fn walk(folder: &Path) -> Result<Vec<(PathBuf, FileType)>> {
    let mut found = Vec::new();
    for entry in walkdir::WalkDir::new(folder).min_depth(1).sort_by_file_name() {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) => found.push((entry.path().into(), entry.file_type())),
            Err(error) => {
                let cause = cannot_read(error.path().unwrap_or(folder));
                return Err(error.into_io_error().context(cause.clone())?).context(cause);
            }
        }
    }
    Ok(found)
}
