//! `verify --manifest`.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use lattisign_formats::context;
use lattisign_formats::manifest::{self, Comparison, Folder, Manifest, compare_files};
use lattisign_formats::signature::signature_path;
use lattisign_formats::words::{MISMATCH, counted, escaped, shown};
use serde_json::json;

use super::Args;
use crate::io::input::{self, is_dash};
use crate::io::signature::read_signature;
use crate::ui::progress::Progress;
use crate::ui::report::{Outcome, Report};

pub fn run(args: &Args, list: &Path) -> Result<Outcome> {
    let folder = args.paths.iter().find(|path| !is_dash(path) && path.is_dir());
    ensure!(
        folder.is_none() || args.paths.len() == 1,
        "--manifest takes one folder, or only files"
    );
    ensure!(
        !is_dash(list) || args.signature.is_some(),
        "standard input has no .sig: name its signature with -s"
    );
    let bound = args.load_keys(context::MANIFEST)?;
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
        let cause = if why == MISMATCH { ": it was changed, or the key is another" } else { "" };
        let line = format!(
            "FAILED: the manifest is not validly signed, so no file was checked{cause} ({})",
            bound.description()
        );
        return report.finish(
            Outcome::Invalid,
            &line,
            bound.summary(&[("checked", 0), ("failed", 1)]),
        );
    }

    let manifest = Manifest::parse(&text).with_context(|| shown(list))?;
    ensure!(
        !manifest.0.is_empty(),
        "{} lists no files, so there is nothing to verify",
        shown(list)
    );
    let own_files: Vec<_> =
        [list, &signature_path].into_iter().filter(|path| !is_dash(path)).collect();
    let Comparison { checked, differences, has_unreadable } = match folder {
        Some(folder) => {
            let found = Folder::survey(folder, &own_files)?;
            let progress = Progress::new(Some(found.size()));
            found.compare(&manifest, args.common.threads(), &progress.on_read())?
        }
        None => compare_named(args, &manifest, list, &own_files)?,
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
            manifest.oddity()
        ),
    };
    let summary = bound.summary(&[("checked", checked), ("failed", differences.len())]);
    let outcome = if has_unreadable { Outcome::Error } else { Outcome::of(differences.len()) };
    report.finish(outcome, &format!("{line} ({})", bound.description()), summary)
}

fn compare_named(
    args: &Args,
    manifest: &Manifest,
    list: &Path,
    own_files: &[&Path],
) -> Result<Comparison> {
    ensure!(
        !args.paths.iter().any(|path| is_dash(path)),
        "standard input has no name to look for in the manifest"
    );
    let home = (!is_dash(list)).then(|| lattisign_files::parent(list));
    let progress = Progress::new(args.paths.iter().map(|path| input::len(path)).sum());
    compare_files(&args.paths, manifest, home, own_files, &progress.on_read())
}
