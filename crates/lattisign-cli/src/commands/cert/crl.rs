//! `cert crl`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::slice::from_ref;

use anyhow::{Result, ensure};
use lattisign_formats::words::{counted, shown};
use lattisign_pki::{Authority, RevocationList, RevocationReason, Serial};
use serde_json::json;

use super::{Writing, certificate_files};
use crate::commands::common::create_new_output;
use crate::io::input;
use crate::io::output::Output;
use crate::io::overwrite::{is_same_file, protect};
use crate::keys::certificates::{certificates, lists, shown_time};
use crate::ui::report::{Outcome, Report};
use crate::ui::terminal::note;

#[derive(clap::Args)]
pub struct Args {
    /// The CA's certificate
    #[arg(long, value_name = "CERT")]
    issuer: PathBuf,
    /// Its latest list, whose entries are kept. OUT may be the same file
    #[arg(long, value_name = "CRL")]
    previous: Option<PathBuf>,
    /// Revoke each certificate in this file. Each --revoke flag may be repeated
    #[arg(long, value_name = "CERT")]
    revoke: Vec<PathBuf>,
    /// Revoke the certificate with this serial
    #[arg(long, value_name = "HEX")]
    revoke_serial: Vec<Serial>,
    /// Revoke every certificate in --among that has this common name, or this whole subject, such as "CN=a,O=Example"
    #[arg(long, value_name = "NAME", requires = "among")]
    revoke_subject: Vec<String>,
    /// What was issued: a folder, or a file of many
    #[arg(long, value_name = "PATH", requires = "revoke_subject")]
    among: Vec<PathBuf>,
    /// Say that their keys are compromised
    #[arg(long)]
    compromised: bool,
    /// When the list goes stale, and verifiers need a newer one
    #[arg(long, value_name = "N", default_value_t = 30)]
    days: u32,
    #[command(flatten)]
    writing: Writing,
}

/// What to revoke, each with its subject if that is known.
type Chosen = BTreeMap<Serial, Option<String>>;

pub fn run(args: &Args) -> Result<Outcome> {
    let Writing { output: target, common, .. } = &args.writing;
    let inputs = [&args.revoke, &args.among, from_ref(&args.issuer)].concat();
    input::at_most_one_dash(inputs.iter().chain(&args.previous).chain(&common.keys))?;
    let replaced = target.as_deref().filter(|target| input::len(target).is_some_and(|len| len > 0));
    replaced.iter().try_for_each(|replaced| require_continued(args, replaced))?;
    let mut output = create_new_output(target.as_deref(), common, &inputs, true)?;

    let holder = common.holder()?;
    let authority = Authority::new(&*holder.key, &certificates(from_ref(&args.issuer))?)?;
    let previous = lists(args.previous.as_slice())?;
    ensure!(previous.len() <= 1, "--previous takes one list, and that file has {}", previous.len());
    let chosen = choose(args, &authority)?;
    let serials = Vec::from_iter(chosen.keys().cloned());
    let reason = match args.compromised {
        true => RevocationReason::KeyCompromise,
        false => RevocationReason::Unspecified,
    };
    let list = authority.revoke(previous.first(), &serials, reason, args.days)?;
    output.write(list.to_pem().as_bytes())?;
    replaced.iter().for_each(|replaced| warn_of_loss(replaced, &list));
    conclude(args, output, &chosen, previous.first(), &list)
}

/// A list is the only record of what is revoked.
fn require_continued(args: &Args, replaced: &Path) -> Result<()> {
    protect(replaced, [], args.writing.force)?;
    let is_continued = args.previous.iter().any(|previous| is_same_file(previous, replaced));
    let name = shown(replaced);
    ensure!(
        is_continued || args.writing.force,
        "{name} exists: give it as --previous, or what it revokes would be valid again"
    );
    Ok(())
}

fn warn_of_loss(replaced: &Path, list: &RevocationList) {
    let kept = BTreeSet::from_iter(list.serials());
    let old = lists(&[replaced.into()]).unwrap_or_default();
    let lost = old.iter().flat_map(RevocationList::serials).filter(|old| !kept.contains(old));
    for serial in lost {
        let name = shown(replaced);
        note(format_args!("lattisign: warning: {name} no longer revokes serial {serial}"));
    }
}

fn choose(args: &Args, authority: &Authority) -> Result<Chosen> {
    let mut named = certificates(&args.revoke)?;
    if !args.among.is_empty() {
        let issued = certificates(&certificate_files("search", &args.among)?)?;
        for subject in &args.revoke_subject {
            let before = named.len();
            named.extend(issued.iter().filter(|one| one.has_subject(subject)).cloned());
            ensure!(named.len() > before, "no certificate in --among has the subject {subject:?}");
        }
    }
    for odd in args.revoke_serial.iter().filter(|serial| !serial.may_be_ours()) {
        note(format_args!("lattisign: warning: serial {odd} is shorter than any that we issue"));
    }
    let subjects = named.iter().map(|one| (one.serial(), one.subject()));
    let subjects = BTreeMap::from_iter(subjects);
    let serials = authority.serials_of(&named)?.into_iter().chain(args.revoke_serial.clone());
    Ok(serials.map(|serial| (serial.clone(), subjects.get(&serial).cloned())).collect())
}

fn conclude(
    args: &Args,
    output: Output,
    chosen: &Chosen,
    previous: Option<&RevocationList>,
    list: &RevocationList,
) -> Result<Outcome> {
    let path = output.path().map(Path::to_path_buf);
    output.finish_durably(true)?;
    let mut report = Report::new(args.writing.common.json).aside_if(path.is_none());
    let earlier = BTreeSet::from_iter(previous.into_iter().flat_map(RevocationList::serials));
    for (serial, subject) in chosen {
        let is_new = !earlier.contains(serial);
        let verb = if is_new { "Revoked" } else { "Had already revoked" };
        let name = subject.as_ref().map(|subject| format!("{subject}, ")).unwrap_or_default();
        let entry = json!({ "subject": subject, "serial": serial.to_string(), "new": is_new });
        report.add(Some(format!("{verb} {name}serial {serial}")), entry);
    }
    let count = list.serials().len();
    let due = list.next_update().map(shown_time).unwrap_or_default();
    let mut line = format!(
        "Made a list that revokes {}, and goes stale at {due}",
        counted(count, "certificate")
    );
    line.extend(path.as_deref().map(|path| format!(": wrote {}", shown(path))));
    let output = path.as_deref().map(Path::to_string_lossy);
    report.finish(
        Outcome::Success,
        &line,
        json!({ "listed": count, "next_update": due, "output": output }),
    )
}
