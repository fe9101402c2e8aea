//! `sign --manifest` and `verify --manifest`.
//!
//! A manifest's names are only ever compared with what a walk of the folder finds. No path in it is opened.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use cap_std::fs::{Dir, OpenOptions};
use rayon::prelude::*;
use serde_json::json;
use sha2::{Digest as _, Sha512};

use super::files::read_signature;
use super::inputs;
use crate::Outcome;
use crate::args::{Sign, Verify};
use crate::context::{self, Bound};
use crate::input::{self, cannot_read, is_dash, signature_path};
use crate::manifest::{self, Digest, Manifest};
use crate::overwrite::protect;
use crate::progress::Progress;
use crate::report::Report;
use crate::staging::{self, Access, Staged};
use crate::terminal::{counted, escaped, note, shown};
use crate::walk::walk;

/// What a walk found under one name.
struct Entry {
    /// From the folder.
    path: PathBuf,
    /// What it is, unless it is a regular file.
    oddity: Option<&'static str>,
}

/// Everything in `folder` by its name in a manifest, but for the `skipped` files.
fn survey(folder: &Path, skipped: [&Path; 2]) -> Result<BTreeMap<Vec<u8>, Entry>> {
    let root = folder.canonicalize().with_context(|| cannot_read(folder))?;
    ensure!(root.is_dir(), "{} is not a folder, and --manifest takes one", shown(folder));
    let inside = |path: &Path| {
        let located = staging::parent(path).canonicalize().ok()?.join(path.file_name()?);
        Some(located.strip_prefix(&root).ok()?.to_path_buf())
    };
    let skipped = skipped.map(|path| inside(path).filter(|_| !is_dash(path)));

    let mut entries = BTreeMap::new();
    for (path, kind) in walk(folder)? {
        let path = path.strip_prefix(folder)?.to_path_buf();
        if !skipped.iter().flatten().any(|skipped| *skipped == path) {
            let name =
                path.iter().map(|part| part.as_encoded_bytes()).collect::<Vec<_>>().join(&b'/');
            let oddity = (!kind.is_file()).then_some(if kind.is_symlink() {
                "a symbolic link"
            } else {
                "a special file"
            });
            entries.insert(name, Entry { path, oddity });
        }
    }
    Ok(entries)
}

fn digests(folder: &Path, files: &[&Entry], threads: usize) -> Result<Vec<Result<Digest>>> {
    // Opening through `Dir` stays inside the folder, even if a file turns into a link after the walk.
    let dir = Dir::open_ambient_dir(folder, cap_std::ambient_authority())
        .with_context(|| cannot_read(folder))?;
    let mut options = OpenOptions::new();
    options.read(true);
    #[cfg(unix)]
    cap_std::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);

    let lens = files.iter().filter_map(|entry| input::len(&folder.join(&entry.path)));
    let progress = Progress::new(Some(lens.fold(0, u64::saturating_add)));
    let digest = |path: &Path| {
        let (file, mut hash) = (dir.open_with(path, &options)?, Sha512::new());
        if !file.metadata()?.is_file() {
            return Err(io::Error::other("it is no longer a regular file"));
        }
        progress.drain(file, |piece| hash.update(piece)).map(|()| hash.finalize().into())
    };
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads.min(files.len()).clamp(1, 64))
        .build()?;
    let each = files
        .par_iter()
        .map(|entry| digest(&entry.path).with_context(|| cannot_read(&folder.join(&entry.path))));
    Ok(pool.install(|| each.collect()))
}

pub fn sign(args: &Sign, list: &Path, folder: &Path) -> Result<Outcome> {
    ensure!(!is_dash(list), "--manifest writes two files: give it a name, such as SHA512SUMS");
    let signature_path = signature_path(list);
    for target in [list, &signature_path] {
        ensure!(
            !target.exists() || target.is_file(),
            "{}: it is not a regular file",
            staging::cannot_write(target)
        );
        protect(target, inputs(&args.common, &[]), args.force)?;
    }
    // A slip of the arguments must not cost a file of the release.
    let is_manifest = || {
        let text = input::read_up_to(list, manifest::MAX_LEN);
        text.is_ok_and(|text| {
            text.is_empty() || Manifest::parse(&text).is_ok_and(|old| !old.0.is_empty())
        })
    };
    ensure!(
        args.force || !list.exists() || is_manifest(),
        "{} exists, and is no manifest: add --force to replace it",
        shown(list)
    );
    let bound = Bound::for_signing(args, context::MANIFEST)?;
    let signer = bound.signer(args.manner)?;

    let entries = survey(folder, [list, &signature_path])?;
    ensure!(!entries.is_empty(), "there are no files in {} to sign", shown(folder));
    if let Some((path, oddity)) =
        entries.values().find_map(|entry| Some((&entry.path, entry.oddity?)))
    {
        bail!(
            "{} is {oddity}, which a manifest cannot vouch for: remove it, or put a regular file there",
            shown(&folder.join(path))
        );
    }
    let digests = digests(folder, &entries.values().collect::<Vec<_>>(), args.common.threads())?;
    let digests = digests.into_iter().collect::<Result<Vec<_>>>()?;
    let count = digests.len();
    if folder
        .canonicalize()
        .is_ok_and(|folder| args.common.key.canonicalize().is_ok_and(|key| key.starts_with(folder)))
    {
        note(format_args!(
            "lattisign: the private key is inside {}: do not publish the folder as it is",
            shown(folder)
        ));
    }
    let text = Manifest(entries.into_keys().zip(digests).collect()).to_bytes();
    ensure!(
        text.len() <= manifest::MAX_LEN,
        "the manifest would be over the limit of {} MiB",
        manifest::MAX_LEN >> 20
    );

    let files = [
        Staged::write_durably(list, &text, Access::Shared)?,
        Staged::write_durably(&signature_path, &signer.sign(&text)?, Access::Shared)?,
    ];
    staging::commit(&files, true)?;
    let mut summary = bound.summary(&[("signed", count)]);
    (summary["manifest"], summary["signature"]) =
        (list.to_string_lossy().into(), signature_path.to_string_lossy().into());
    let wrote = format!("{} and {}", shown(list), shown(&signature_path));
    let line =
        format!("Signed {} ({}): wrote {wrote}", counted(count, "file"), bound.description());
    Report::new(args.common.json).finish(Outcome::Success, &line, summary)
}

pub fn verify(args: &Verify, list: &Path, folder: &Path) -> Result<Outcome> {
    ensure!(
        !is_dash(list) || args.signature.is_some(),
        "standard input has no .sig: name its signature with -s"
    );
    let bound = Bound::for_verifying(args, context::MANIFEST)?;
    let verifier = bound.verifier()?;
    let too_large = format!(
        "{} is over the limit of {} MiB for a manifest",
        shown(list),
        manifest::MAX_LEN >> 20
    );
    ensure!(input::len(list).is_none_or(|len| len <= manifest::MAX_LEN as u64), too_large);
    let text = input::read_up_to(list, manifest::MAX_LEN)?;
    ensure!(text.len() <= manifest::MAX_LEN, too_large);

    let mut report = Report::new(args.common.json);
    let signature_path = args.signature.clone().unwrap_or_else(|| signature_path(list));
    let fault =
        match read_signature(&signature_path, args.signature.is_some(), bound.key.algorithm())? {
            Ok(signature) if verifier.verify(&text, &signature).is_ok() => None,
            Ok(signature) => Some(bound.explain(|other| other.verify(&text, &signature).is_ok())),
            Err(why) => Some(why),
        };
    if let Some(why) = fault {
        let entry = json!({ "path": list.to_string_lossy(), "valid": false, "reason": why });
        report.add(Some(format!("{}: FAILED: {why}", shown(list))), entry);
        let line = format!(
            "FAILED: the manifest is not validly signed, so no file was checked ({})",
            bound.description()
        );
        return report.finish(
            Outcome::Invalid,
            &line,
            bound.summary(&[("checked", 0), ("failed", 1)]),
        );
    }

    let Manifest(listed) = Manifest::parse(&text).with_context(|| shown(list))?;
    ensure!(!listed.is_empty(), "{} lists no files, so there is nothing to verify", shown(list));
    let found = survey(folder, [list, &signature_path])?;
    let (differences, outcome) = compare(folder, &listed, &found, args.common.threads())?;
    for (name, why) in &differences {
        let entry = json!({ "path": String::from_utf8_lossy(name), "valid": false, "reason": why });
        report.add(Some(format!("{}: FAILED: {why}", escaped(name))), entry);
    }
    let line = match differences.len() {
        0 => format!("Verified {} against {}", counted(listed.len(), "file"), shown(list)),
        count => format!(
            "FAILED: {} from the validly signed {}",
            counted(count, "difference"),
            shown(list)
        ),
    };
    let summary = bound.summary(&[("checked", listed.len()), ("failed", differences.len())]);
    report.finish(outcome, &format!("{line} ({})", bound.description()), summary)
}

/// How the folder differs from the manifest, by name. An unreadable file is an error, but hides no other.
fn compare<'a>(
    folder: &Path,
    listed: &'a BTreeMap<Vec<u8>, Digest>,
    found: &'a BTreeMap<Vec<u8>, Entry>,
    threads: usize,
) -> Result<(BTreeMap<&'a [u8], String>, Outcome)> {
    let missing = listed.keys().filter(|name| !found.contains_key(*name));
    let mut differences: BTreeMap<_, _> =
        missing.map(|name| (&name[..], "missing".into())).collect();
    let (mut names, mut files) = (Vec::new(), Vec::new());
    for (name, entry) in found {
        let difference = match (listed.contains_key(name), entry.oddity) {
            (true, None) => {
                names.push(name);
                files.push(entry);
                continue;
            }
            (true, Some(oddity)) => format!("changed into {oddity}"),
            (false, Some(oddity)) => format!("extra, and {oddity}"),
            (false, None) => "extra".into(),
        };
        differences.insert(name, difference);
    }
    let mut unreadable = None;
    for (name, digest) in names.into_iter().zip(digests(folder, &files, threads)?) {
        match digest {
            Ok(digest) if digest == listed[name] => {}
            Ok(_) => _ = differences.insert(name, "changed".into()),
            Err(error) => {
                differences.insert(name, format!("{error:#}"));
                unreadable = Some(Outcome::Error);
            }
        }
    }
    let outcome = unreadable.unwrap_or(Outcome::of(differences.len()));
    Ok((differences, outcome))
}
