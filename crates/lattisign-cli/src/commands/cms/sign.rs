//! `cms sign`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use lattisign_files::with_suffix;
use lattisign_formats::words::{counted, shown, unwritable};
use lattisign_pki::Purpose;
use lattisign_pki::cms::{self, Content, MAX_ATTACHED_LEN, MAX_MESSAGE_LEN, Message, Signer};
use serde_json::json;

use super::{ATTACHED, DETACHED, SKIPS};
use crate::commands::common::{Common, conclude, create_new_output, inputs};
use crate::io::family::has_private_key;
use crate::io::input::{self, is_dash};
use crate::io::overwrite::require_vacant;
use crate::io::sources::{self, Source, batches};
use crate::io::staging;
use crate::keys::certificates::certificates;
use crate::ui::progress::Progress;
use crate::ui::report::{Outcome, Report};
use crate::ui::terminal::note;

#[derive(clap::Args)]
pub struct Args {
    /// Files, folders, or - for standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// The key's certificate, and any intermediates. It may be repeated
    #[arg(long, value_name = "CERTS", required = true)]
    cert: Vec<PathBuf>,
    /// Put each file inside its signature, up to 256 MiB
    #[arg(long)]
    attached: bool,
    /// Where one file's signature goes, as DER
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Let OUT or PATH.p7m replace a file that holds no signed message
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    common: Common,
}

pub fn run(args: &Args) -> Result<Outcome> {
    input::at_most_one_dash(inputs(&args.common, &args.paths).chain(&args.cert))?;
    let sources = sources::find_to("sign", &args.paths, SKIPS)?;
    let holder = args.common.holder()?;
    let signer =
        Signer::new(&*holder.key, &certificates(&args.cert)?)?.threads(args.common.threads());
    // This finds a certificate that is out of date, before a large file is read.
    signer.sign_batch(&[])?;
    let own = signer.certificate();
    if !own.allows(Purpose::Signing) {
        note(format_args!(
            "lattisign: warning: {own} is not for signing files, so verifiers will refuse it: use the profile code"
        ));
    }
    let line = format!("Signed {} as {own}", counted(sources.len(), "file"));
    let summary = json!({ "signed": sources.len(), "signer": own.subject() });
    let progress = sources::progress(&sources);

    if args.output.is_some() || sources.iter().any(|source| is_dash(&source.path)) {
        ensure!(sources.len() == 1, "-o and - are for one file: each of several gets its own");
        let target = args.output.as_deref();
        let read = [&args.cert[..], &[sources[0].path.clone()]].concat();
        let replaces = args.force || target.is_some_and(holds_message);
        let mut output = create_new_output(target, &args.common, &read, replaces)?;
        let message = sign_batch(args, &signer, &sources, &progress)?.remove(0);
        drop(progress);
        output.write(&if output.is_terminal() { cms::to_pem(&message).into() } else { message })?;
        return conclude(output, args.common.json, &line, summary);
    }

    let suffix = if args.attached { ATTACHED } else { DETACHED };
    for Source { path, len } in &sources {
        ensure!(
            len.is_some(),
            "{} is not a regular file: say where its signature goes with -o",
            shown(path)
        );
        // An encrypted file may have this suffix too.
        let target = with_suffix(path, suffix);
        if args.attached && !holds_message(&target) {
            require_vacant(&target, args.force)?;
        }
    }
    let mut staged = Vec::new();
    for batch in batches(&sources).flat_map(|batch| within_memory(args, batch)) {
        for (source, message) in batch.iter().zip(sign_batch(args, &signer, batch, &progress)?) {
            staged.push(staging::write(&with_suffix(&source.path, suffix), &message)?);
        }
    }
    lattisign_files::commit(&staged, true).map_err(unwritable)?;
    drop(progress);

    let mut report = Report::new(args.common.json);
    for Source { path, .. } in &sources {
        let signature = with_suffix(path, suffix);
        report.add(
            None,
            json!({ "path": path.to_string_lossy(), "signature": signature.to_string_lossy() }),
        );
    }
    let wrote = match &sources[..] {
        [only] => shown(&with_suffix(&only.path, suffix)),
        _ => format!("a {suffix} beside each"),
    };
    report.finish(Outcome::Success, &format!("{line}: wrote {wrote}"), summary)
}

fn holds_message(path: &Path) -> bool {
    let read = || input::read_whole(path, MAX_MESSAGE_LEN, "a CMS message");
    input::len(path).is_some()
        && read().is_ok_and(|file| Message::load(&file).is_ok() && !has_private_key(&file))
}

/// An attached file is held whole, so a large one is signed alone.
fn within_memory<'a>(args: &Args, batch: &'a [Source]) -> impl Iterator<Item = &'a [Source]> {
    let is_light = |source: &Source| !args.attached || source.len <= Some(sources::SMALL as u64);
    batch.chunk_by(move |one, next| is_light(one) && is_light(next))
}

fn sign_batch(
    args: &Args,
    signer: &Signer,
    batch: &[Source],
    progress: &Progress,
) -> Result<Vec<Vec<u8>>> {
    if args.attached {
        let read =
            |source: &Source| input::read_whole(&source.path, MAX_ATTACHED_LEN, "attached content");
        let files = batch.iter().map(read).collect::<Result<Vec<_>>>()?;
        progress.advance(files.iter().map(Vec::len).sum());
        let contents = files.iter().map(|file| Content::attached(file));
        return Ok(signer.sign_batch(&contents.collect::<Result<Vec<_>, _>>()?)?);
    }
    let hash = |Source { path, .. }: &Source| {
        Content::detached(progress.watch(input::open(path)?)).with_context(|| shown(path))
    };
    Ok(signer.sign_batch(&batch.iter().map(hash).collect::<Result<Vec<_>>>()?)?)
}
