//! `verify --manifest`.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::{digest, digests, locate, name_of, survey};
use crate::Outcome;
use crate::args::Verify;
use crate::commands::files::read_signature;
use crate::context::{self, Bound};
use crate::input::{self, cannot_read, is_dash, signature_path};
use crate::manifest::{self, Digest, Manifest};
use crate::progress::Progress;
use crate::report::Report;
use crate::staging;
use crate::terminal::{counted, escaped, shown};

type Listed = BTreeMap<Vec<u8>, Digest>;

/// How files differ from a manifest.
#[derive(Default)]
struct Comparison {
    checked: usize,
    /// Why each one fails, by name.
    differences: BTreeMap<Vec<u8>, String>,
    /// A file that cannot be read is an error, but hides no other.
    has_unreadable: bool,
}

impl Comparison {
    fn add(&mut self, name: &[u8], expected: &Digest, found: Result<Digest>) {
        self.has_unreadable |= found.is_err();
        let why = match found {
            Ok(digest) if digest == *expected => return,
            Ok(_) => "changed".into(),
            Err(error) => format!("{error:#}"),
        };
        self.differences.insert(name.into(), why);
    }
}

pub fn verify(args: &Verify, list: &Path) -> Result<Outcome> {
    let folder = args.paths.iter().find(|path| !is_dash(path) && path.is_dir());
    ensure!(
        folder.is_none() || args.paths.len() == 1,
        "--manifest takes one folder, or only files"
    );
    ensure!(
        !is_dash(list) || args.signature.is_some(),
        "standard input has no .sig: name its signature with -s"
    );
    let bound = Bound::for_verifying(args, context::MANIFEST)?;
    let verifier = bound.verifier()?;
    let text = input::read_whole(list, manifest::MAX_LEN, "a manifest")?;

    let mut report = Report::new(args.common.json);
    let signature_path = args.signature.clone().unwrap_or_else(|| signature_path(list));
    let fault = match read_signature(&signature_path, args.signature.is_some(), bound.algorithms())?
    {
        Ok(signature) if verifier.verify(&text, &signature).is_ok() => None,
        Ok(signature) => bound.explain_each(&[&text], &[&signature]).pop(),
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

    let mut decoded = Vec::new();
    input::as_text(&text[..])?.read_to_end(&mut decoded)?;
    let Manifest(listed) = Manifest::parse(&decoded).with_context(|| shown(list))?;
    ensure!(!listed.is_empty(), "{} lists no files, so there is nothing to verify", shown(list));
    let own_files = [list, &signature_path];
    let Comparison { checked, differences, has_unreadable } = match folder {
        Some(folder) => compare_folder(folder, &listed, own_files, args.common.threads())?,
        None => compare_files(&args.paths, &listed, own_files)?,
    };
    for (name, why) in &differences {
        let entry = json!({ "path": String::from_utf8_lossy(name), "valid": false, "reason": why });
        report.add(Some(format!("{}: FAILED: {why}", escaped(name))), entry);
    }
    let line = match differences.len() {
        0 => format!("Verified {} against {}", counted(checked, "file"), shown(list)),
        count => format!(
            "FAILED: {} from the validly signed {}{}",
            counted(count, "difference"),
            shown(list),
            oddity(&listed)
        ),
    };
    let summary = bound.summary(&[("checked", checked), ("failed", differences.len())]);
    let outcome = if has_unreadable { Outcome::Error } else { Outcome::of(differences.len()) };
    report.finish(outcome, &format!("{line} ({})", bound.description()), summary)
}

/// What an editor may have done to the list's names. A file's name may hold these too, so they stay.
fn oddity(listed: &Listed) -> &'static str {
    if listed.keys().any(|name| name.contains(&b'\r')) {
        ", in which a bare CR is part of a name and ends no line"
    } else if listed.keys().any(|name| name.trim_ascii_end().len() < name.len()) {
        ", in which trailing spaces are part of a name"
    } else {
        ""
    }
}

/// A folder must hold all that is listed, and nothing else.
fn compare_folder(
    folder: &Path,
    listed: &Listed,
    own_files: [&Path; 2],
    threads: usize,
) -> Result<Comparison> {
    let found = survey(folder, own_files)?;
    let missing = listed.keys().filter(|name| !found.contains_key(*name));
    let differences = missing.map(|name| (name.clone(), "missing".into())).collect();
    let mut comparison = Comparison { checked: listed.len(), differences, has_unreadable: false };
    let mut names = Vec::new();
    let mut files = Vec::new();
    for (name, entry) in &found {
        let difference = match (listed.get(name), entry.oddity) {
            (Some(digest), None) => {
                names.push(name);
                files.push((entry, digest.hash));
                continue;
            }
            (Some(_), Some(oddity)) => format!("changed into {oddity}"),
            (None, Some(oddity)) => format!("extra, and {oddity}"),
            (None, None) => "extra".into(),
        };
        comparison.differences.insert(name.clone(), difference);
    }
    for (name, digest) in names.into_iter().zip(digests(folder, &files, threads)?) {
        comparison.add(name, &listed[name], digest);
    }
    Ok(comparison)
}

/// Each file that the user names must be listed. The other entries do not matter.
fn compare_files(paths: &[PathBuf], listed: &Listed, own_files: [&Path; 2]) -> Result<Comparison> {
    let [list, _] = own_files;
    let home = staging::parent(list).canonicalize().ok().filter(|_| !is_dash(list));
    let own_files = own_files.map(locate);
    let progress = Progress::new(paths.iter().map(|path| input::len(path)).sum());
    let namesakes: BTreeMap<_, _> = listed
        .keys()
        .filter_map(|name| Some((name.rsplit(|&byte| byte == b'/').next()?, name)))
        .collect();
    let mut comparison = Comparison::default();
    for path in paths {
        ensure!(!is_dash(path), "standard input has no name to look for in the manifest");
        path.metadata().with_context(|| cannot_read(path))?;
        let located = locate(path).with_context(|| cannot_read(path))?;
        // A shell's `*` names the manifest and its signature too.
        if own_files.iter().flatten().any(|own| *own == located) {
            continue;
        }
        comparison.checked += 1;
        let typed = path.as_os_str().as_encoded_bytes();
        let names = match home.as_ref().and_then(|home| path_from(home, path)) {
            Some(from_list) => [name_of(&from_list), name_of(path)],
            None => [name_of(path), name_of(Path::new(located.file_name().unwrap_or_default()))],
        };
        let Some(expected) = names.iter().find_map(|name| listed.get(name)) else {
            let bare = located.file_name().unwrap_or_default().as_encoded_bytes();
            let hint = namesakes.get(bare).map(|name| format!(", but it does list {}: put the file there, counting from the manifest's folder", escaped(name)));
            let why = format!(
                "the manifest does not list {}{}",
                escaped(&names[0]),
                hint.unwrap_or_default()
            );
            comparison.differences.insert(typed.into(), why);
            continue;
        };
        let hash = |file| digest(expected.hash, file, &progress).with_context(|| cannot_read(path));
        comparison.add(typed, expected, input::open(path).and_then(hash));
    }
    ensure!(comparison.checked > 0, "name a folder or files to verify, besides the manifest");
    Ok(comparison)
}

/// A file's path from `folder`, which is canonical. Links below the folder are not resolved, or one
/// could pass a file off under another's name.
fn path_from(folder: &Path, file: &Path) -> Option<PathBuf> {
    let file = std::path::absolute(file).ok()?;
    let is_folder = |ancestor: &&Path| ancestor.canonicalize().is_ok_and(|found| found == folder);
    let paths =
        file.ancestors().filter(is_folder).filter_map(|ancestor| file.strip_prefix(ancestor).ok());
    paths.filter(|path| !path.iter().any(|part| part == "..")).last().map(Into::into)
}
