//! `sign --manifest`.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::{digests, survey};
use crate::Outcome;
use crate::args::Sign;
use crate::commands::inputs;
use crate::context::{self, Bound};
use crate::input::{self, is_dash, signature_path};
use crate::manifest::{self, Hash, Manifest};
use crate::overwrite::protect;
use crate::report::Report;
use crate::staging::{self, Access, Staged};
use crate::terminal::{counted, note, shown};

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
        let is_ours = |Manifest(old)| {
            !old.is_empty() && old.values().all(|digest| digest.hash == Hash::Sha512)
        };
        text.is_ok_and(|text| text.is_empty() || Manifest::parse(&text).is_ok_and(is_ours))
    };
    ensure!(
        args.force || !list.exists() || is_manifest(),
        "{} exists, and is no manifest of SHA-512 digests: add --force to replace it",
        shown(list)
    );
    let bound = Bound::for_signing(args, context::MANIFEST)?;
    let signer = bound.signer(args.manner)?;

    let (unfinished, entries): (BTreeMap<_, _>, _) = survey(folder, [list, &signature_path])?
        .into_iter()
        .partition(|(_, entry)| staging::is_unfinished(&entry.path));
    let unfinished: Vec<_> = unfinished.values().map(|entry| folder.join(&entry.path)).collect();
    staging::note_unfinished(&unfinished);
    ensure!(!entries.is_empty(), "there are no files in {} to sign", shown(folder));
    if let Some((path, oddity)) =
        entries.values().find_map(|entry| Some((&entry.path, entry.oddity?)))
    {
        bail!(
            "{} is {oddity}, which a manifest cannot vouch for: remove it, or put a regular file there",
            shown(&folder.join(path))
        );
    }
    let files: Vec<_> = entries.values().map(|entry| (entry, Hash::Sha512)).collect();
    let digests = digests(folder, &files, args.common.threads())?;
    let digests = digests.into_iter().collect::<Result<Vec<_>>>()?;
    let count = digests.len();
    let key = args.common.key()?;
    if folder
        .canonicalize()
        .is_ok_and(|folder| key.canonicalize().is_ok_and(|key| key.starts_with(folder)))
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
    staging::commit_durably(&files, true)?;
    let mut summary = bound.summary(&[("signed", count)]);
    summary["manifest"] = list.to_string_lossy().into();
    summary["signature"] = signature_path.to_string_lossy().into();
    let wrote = format!("{} and {}", shown(list), shown(&signature_path));
    let line =
        format!("Signed {} ({}): wrote {wrote}", counted(count, "file"), bound.description());
    Report::new(args.common.json).finish(Outcome::Success, &line, summary)
}
