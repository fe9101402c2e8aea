//! `cms verify`.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use lattisign_files::with_suffix;
use lattisign_formats::words::shown;
use lattisign_pki::cms::{MAX_MESSAGE_LEN, Message, Verdicts};
use lattisign_pki::{ErrorKind, Trust};
use serde_json::{Value, json};

use super::{ATTACHED, DETACHED, SKIPS};
use crate::commands::opened::Opened;
use crate::io::input::{self, is_dash};
use crate::io::sources::{self, Source};
use crate::keys::certificates::{TrustArgs, shown_time};
use crate::ui::progress::Progress;
use crate::ui::report::{Outcome, Report, verdict};
use crate::ui::terminal::note;

#[derive(clap::Args)]
pub struct Args {
    /// Files that each have a PATH.p7s, folders of them, or - for standard input
    #[arg(value_name = "PATH", required_unless_present = "attached")]
    paths: Vec<PathBuf>,
    /// One file's signature [default: PATH.p7s]
    #[arg(short, long, value_name = "SIG")]
    signature: Option<PathBuf>,
    /// Verify a signature that holds its content, and write that out
    #[arg(long, value_name = "FILE", conflicts_with_all = ["paths", "signature"])]
    attached: Option<PathBuf>,
    /// Where that content goes, once it is verified [default: standard output]
    #[arg(short, long, value_name = "OUT", requires = "attached", conflicts_with = "paths")]
    output: Option<PathBuf>,
    /// Let OUT replace a file that exists
    #[arg(long, requires = "output")]
    force: bool,
    /// Report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    trust: TrustArgs,
}

/// A message's verdicts, or why it has none.
type Finding = Result<Verdicts, String>;

pub fn run(args: &Args) -> Result<Outcome> {
    let named = args.paths.iter().chain(&args.signature).chain(&args.attached);
    input::at_most_one_dash(args.trust.inputs().chain(named))?;
    let trust = args.trust.load()?;
    match &args.attached {
        Some(file) => attached(args, &trust, file),
        None => detached(args, &trust),
    }
}

fn attached(args: &Args, trust: &Trust, file: &PathBuf) -> Result<Outcome> {
    let inputs = args.trust.inputs().chain([file]);
    let opened = Opened::prepare(args.output.as_deref(), inputs, args.force, args.json)?;
    let finding = load(file)?.and_then(|message| match message.is_detached() {
        true => Err("it is detached: give the file that was signed, and name this with -s".into()),
        false => message.verify_attached(trust).map_err(|why| why.to_string()),
    });
    let (line, entry) = describe(file, &finding);
    let verified = finding.ok().and_then(|verdicts| verdicts.into_result().ok());
    let content = verified.map(|verified| verified.into_content().unwrap_or_default());
    opened.finish(content.as_deref(), &format!("{line} ({})", args.trust.scope()), entry)
}

fn detached(args: &Args, trust: &Trust) -> Result<Outcome> {
    let (mut sources, irregular) = sources::find_without(&args.paths, SKIPS)?;
    let (replaced, skipped): (Vec<_>, Vec<_>) =
        irregular.into_iter().partition(|path| with_suffix(path, DETACHED).exists());
    skipped.iter().for_each(|path| sources::skip(path));
    // A replaced file fails once, and not again as a signature that has lost its file.
    let accounted_for: HashSet<_> =
        replaced.iter().map(|path| with_suffix(path, DETACHED)).collect();
    sources.retain(|source| !accounted_for.contains(&source.path));
    for attached in sources
        .iter()
        .map(|source| with_suffix(&source.path, ATTACHED))
        .filter(|path| path.exists())
    {
        note(format_args!("lattisign: skipped {}, which --attached verifies", shown(&attached)));
    }
    let progress = sources::progress(&sources);
    let regular = sources.len();
    sources.extend(replaced.into_iter().map(|path| Source { path, len: None }));
    ensure!(!sources.is_empty(), "there are no files to verify");
    ensure!(
        args.signature.is_none() || sources.len() == 1,
        "-s is for one file: each of several has its own PATH.p7s"
    );

    let mut report = Report::new(args.json);
    let mut failed = 0;
    let mut unreadable = false;
    for (index, Source { path, .. }) in sources.iter().enumerate() {
        let finding = match index < regular {
            true => verify_file(args, trust, path, &progress),
            false => Ok(Err("it has a signature, but is not a regular file".into())),
        };
        unreadable |= finding.is_err();
        let finding = finding.unwrap_or_else(|why| Err(format!("{why:#}")));
        let (line, entry) = describe(path, &finding);
        failed += usize::from(!finding.is_ok_and(|verdicts| verdicts.into_result().is_ok()));
        report.add(Some(line), entry);
        report.flush()?;
    }
    drop(progress);
    let outcome = if unreadable { Outcome::Error } else { Outcome::of(failed) };
    let line = verdict(failed, sources.len(), "file", args.trust.scope());
    report.finish(outcome, &line, json!({ "checked": sources.len(), "failed": failed }))
}

fn verify_file(args: &Args, trust: &Trust, path: &Path, progress: &Progress) -> Result<Finding> {
    ensure!(
        args.signature.is_some() || !is_dash(path),
        "standard input has no .p7s: name its signature with -s"
    );
    let signature = args.signature.clone().unwrap_or_else(|| with_suffix(path, DETACHED));
    if args.signature.is_none() && !signature.is_file() {
        return Ok(Err(match path.extension().and_then(OsStr::to_str) {
            Some("p7s") => format!(
                "it is the signature of {}, which is missing or was not named",
                shown(&path.with_extension(""))
            ),
            Some("p7m") => "it has no .p7s, and a .p7m is verified with --attached".into(),
            _ => format!("its signature {} is missing", shown(&signature)),
        }));
    }
    let message = match load(&signature)? {
        Ok(message) if message.is_detached() => message,
        Ok(_) => {
            return Ok(Err(format!(
                "{} holds content of its own: verify it with --attached",
                shown(&signature)
            )));
        }
        Err(why) => return Ok(Err(format!("{}: {why}", shown(&signature)))),
    };
    match message.verify_detached(trust, progress.watch(input::open(path)?)) {
        Err(why) if why.kind() == ErrorKind::Environment => Err(why).with_context(|| shown(path)),
        verdicts => Ok(verdicts.map_err(|why| why.to_string())),
    }
}

fn load(path: &Path) -> Result<Result<Message, String>> {
    let file = input::read_whole(path, MAX_MESSAGE_LEN, "a CMS message")?;
    Ok(Message::load(&file).map_err(|why| why.to_string()))
}

/// A line and an entry of the JSON.
fn describe(path: &Path, finding: &Finding) -> (String, Value) {
    let verdicts = Vec::from_iter(finding.iter().flat_map(Verdicts::iter));
    let fault = |(index, verdict): (usize, &lattisign_pki::cms::Verdict)| match verdicts.len() {
        1 => verdict.error().map(ToString::to_string),
        count => verdict.error().map(|why| format!("signer {} of {count}: {why}", index + 1)),
    };
    let faults = verdicts
        .iter()
        .copied()
        .enumerate()
        .filter_map(fault)
        .chain(finding.as_ref().err().cloned());
    let reason = faults.reduce(|all, next| format!("{all}; {next}"));
    let names = verdicts.iter().flat_map(|verdict| verdict.certificate()).map(ToString::to_string);
    let line = match &reason {
        Some(why) => format!("{}: FAILED: {why}", shown(path)),
        None => format!("{}: OK, signed by {}", shown(path), Vec::from_iter(names).join(" and ")),
    };
    let signers = verdicts.iter().map(|verdict| {
        json!({
            "valid": verdict.error().is_none(),
            "subject": verdict.certificate().map(|own| own.subject()),
            "sha256": verdict.certificate().map(|own| own.fingerprint()),
            "claimed_time": verdict.claimed_time().map(shown_time),
        })
    });
    let entry = json!({ "path": path.to_string_lossy(), "valid": reason.is_none(), "reason": reason, "signers": Value::from_iter(signers) });
    (line, entry)
}
