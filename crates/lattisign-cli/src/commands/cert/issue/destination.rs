//! Where certificates go. A file's name comes from its request's file, and never from the request.

use std::collections::HashSet;
use std::path::{Path, PathBuf, is_separator};

use anyhow::{Context, Result, ensure};
use lattisign_files::{Staged, commit, create_folder};
use lattisign_formats::words::{cannot_write, counted, shown, unwritable};

use super::Args;
use crate::commands::common::{create_new_output, inputs};
use crate::io::input::{self, is_dash};
use crate::io::output::Output;
use crate::io::overwrite::protect;
use crate::io::sources::Source;
use crate::io::staging;
use crate::ui::terminal::note;

pub enum Destination {
    One(Output),
    /// For each file of requests, in this folder or else beside it.
    Each {
        folder: Option<PathBuf>,
        staged: Vec<Staged>,
    },
}

impl Destination {
    /// Refuses, before anything is signed, to replace a file: a certificate that is lost cannot be revoked.
    pub fn prepare(args: &Args, sources: &mut Vec<Source>) -> Result<Self> {
        let mut read = vec![args.issuer.clone()];
        let target = args.output.as_deref();
        let folder = target
            .filter(|target| target.is_dir() || target.to_string_lossy().ends_with(is_separator));
        if folder.is_none()
            && (target.is_some() || sources.iter().any(|source| is_dash(&source.path)))
        {
            ensure!(
                !args.only_new,
                "--only-new needs a file for each request, and not one for all"
            );
            read.extend(sources.iter().map(|source| source.path.clone()));
            let output = create_new_output(target, &args.common, &read, args.force)?;
            let is_replaced = output.path().and_then(input::len).is_some_and(|len| len > 0);
            warn_of_replacing(is_replaced.into());
            return Ok(Self::One(output));
        }
        sources.retain(|source| !(args.only_new && target_of(&source.path, folder).exists()));
        let mut targets = HashSet::new();
        let mut replaced = 0;
        for Source { path, len } in sources.iter() {
            ensure!(len.is_some(), "{} is not a regular file: name one file with -o", shown(path));
            let target = target_of(path, folder);
            if target.symlink_metadata().is_ok() {
                ensure!(
                    args.force,
                    "{} exists: add --only-new to pass over it, -o NEW-FOLDER/ to keep it, or --force to replace it",
                    shown(&target)
                );
                protect(&target, inputs(&args.common, &read).chain([path]), args.force)?;
                replaced += 1;
            }
            let clash = format!("two requests would both go to {}", shown(&target));
            ensure!(targets.insert(target), "{clash}: rename one, or name one file with -o");
        }
        if let Some(folder) = folder.filter(|folder| !folder.exists()) {
            create_folder(folder).with_context(|| cannot_write(folder))?;
        }
        warn_of_replacing(replaced);
        Ok(Self::Each { folder: folder.map(Into::into), staged: Vec::new() })
    }

    pub fn is_standard_output(&self) -> bool {
        matches!(self, Self::One(output) if output.path().is_none())
    }

    /// Nothing for standard output.
    pub fn path_for(&self, request: &Path) -> Option<PathBuf> {
        match self {
            Self::One(output) => output.path().map(Into::into),
            Self::Each { folder, .. } => Some(target_of(request, folder.as_deref())),
        }
    }

    /// Takes all that was issued from one file.
    pub fn write(&mut self, request: &Path, pem: &str) -> Result<()> {
        match self {
            _ if pem.is_empty() => {}
            Self::One(output) => output.write(pem.as_bytes())?,
            Self::Each { folder, staged } => {
                staged
                    .push(staging::write(&target_of(request, folder.as_deref()), pem.as_bytes())?);
            }
        }
        Ok(())
    }

    pub fn finish(self, replace: bool) -> Result<()> {
        match self {
            Self::One(output) => output.finish(),
            Self::Each { staged, .. } => commit(&staged, replace).map_err(unwritable),
        }
    }
}

fn warn_of_replacing(files: usize) {
    if files > 0 {
        note(format_args!(
            "lattisign: warning: --force replaces {}, whose certificates stay valid: only a copy or a serial can revoke one",
            counted(files, "file")
        ));
    }
}

/// `a.example.com.csr` gives `a.example.com.crt`, and so does `a.example.com`.
fn target_of(request: &Path, folder: Option<&Path>) -> PathBuf {
    let is_usual = request
        .extension()
        .is_some_and(|own| ["csr", "req", "p10", "pem", "der"].iter().any(|usual| own == *usual));
    let beside = if is_usual {
        request.with_extension("crt")
    } else {
        lattisign_files::with_suffix(request, ".crt")
    };
    match folder.zip(beside.file_name()) {
        Some((folder, name)) => folder.join(name),
        None => beside,
    }
}
