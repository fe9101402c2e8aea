//! `sign` and `verify` for files, each with a signature of its own.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use base64::Engine;
use lattisign::keyfile::MAX_FILE_LEN;
use lattisign::{Algorithm, Hasher, Mu, Signature, Signer, Verifier, VerifyingKey};
use serde_json::json;

use super::{conclude, create_output, inputs, verdict};
use crate::Outcome;
use crate::args::{Sign, Verify};
use crate::context::{self, Bound};
use crate::input::{self, is_dash, signature_path};
use crate::overwrite::protect;
use crate::progress::Progress;
use crate::report::Report;
use crate::signature_list::BASE64;
use crate::staging::{self, Staged};
use crate::terminal::{counted, note, shown};
use crate::walk::walk;

/// Files up to this size are read whole, to be hashed side by side. Larger ones stream.
const SMALL: usize = 2 << 20;
const BATCH_BYTES: u64 = 16 << 20;
const BATCH_FILES: usize = 1024;

struct Source {
    path: PathBuf,
    /// Nothing for a pipe.
    len: Option<u64>,
}

/// The files named and those in the folders named, each once, and what was passed over there.
fn find(paths: &[PathBuf]) -> Result<(Vec<Source>, Vec<PathBuf>)> {
    let (mut sources, mut irregular) = (Vec::new(), Vec::new());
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
    let (mut files, mut bytes) = (0, 0);
    sources.chunk_by(move |previous, _| {
        (files, bytes) = (files + 1, bytes + previous.len.unwrap_or(u64::MAX).min(SMALL as u64));
        let full = files == BATCH_FILES || bytes >= BATCH_BYTES;
        if full {
            (files, bytes) = (0, 0);
        }
        !full
    })
}

enum Message {
    Whole(Vec<u8>),
    Streamed(Mu),
}

impl Message {
    fn read(source: &Source, hasher: impl FnOnce() -> Hasher, progress: &Progress) -> Result<Self> {
        let read = |mut reader: Box<dyn Read>| {
            let mut start =
                Vec::with_capacity(source.len.unwrap_or(0).min(SMALL as u64) as usize + 1);
            progress.advance(reader.by_ref().take(SMALL as u64 + 1).read_to_end(&mut start)?);
            if start.len() <= SMALL {
                return Ok(Self::Whole(start));
            }
            let mut hasher = hasher();
            hasher.update(start);
            progress
                .drain(reader, |piece| hasher.update(piece))
                .map(|()| Self::Streamed(hasher.finish()))
        };
        read(input::open(&source.path)?).with_context(|| input::cannot_read(&source.path))
    }

    fn whole(&self) -> Option<&[u8]> {
        match self {
            Self::Whole(bytes) => Some(bytes),
            Self::Streamed(_) => None,
        }
    }

    fn passes(&self, verifier: &Verifier, signature: &Signature) -> bool {
        match self {
            Self::Whole(bytes) => verifier.verify(bytes, signature).is_ok(),
            Self::Streamed(mu) => verifier.verify_mu(mu, signature).is_ok(),
        }
    }
}

fn sign_batch(signer: &Signer, batch: &[Source], progress: &Progress) -> Result<Vec<Vec<u8>>> {
    let read = |source| Message::read(source, || signer.hasher(), progress);
    let messages = batch.iter().map(read).collect::<Result<Vec<_>>>()?;
    let together = signer.sign_batch(messages.iter().filter_map(Message::whole))?;
    let mut together = together.iter();
    let signature = |message: &Message| match message {
        Message::Whole(_) => Ok(together.next().expect("one for each whole message").to_vec()),
        Message::Streamed(mu) => Ok(signer.sign_mu(mu)?.into()),
    };
    messages.iter().map(signature).collect()
}

pub fn sign(args: &Sign) -> Result<Outcome> {
    let (sources, irregular) = find(&args.paths)?;
    irregular.iter().for_each(|path| skip(path));
    ensure!(!sources.is_empty(), "there are no files to sign");
    let bound = Bound::for_signing(args, context::FILES)?;
    let signer = bound.signer(args.manner)?;
    let line = format!("Signed {} ({})", counted(sources.len(), "file"), bound.description());
    let summary = bound.summary(&[("signed", sources.len())]);

    if args.output.is_some() || sources.iter().any(|source| is_dash(&source.path)) {
        ensure!(
            sources.len() == 1,
            "-o and - are for one file: each of several gets its own PATH.sig"
        );
        let read = [sources[0].path.clone()];
        let mut output = create_output(args.output.as_deref(), &args.common, &read, args.force)?;
        let signature = &sign_batch(&signer, &sources, &progress(&sources))?[0];
        match output.is_terminal() {
            true => output.write_line(BASE64.encode(signature).as_bytes())?,
            false => output.write(signature)?,
        }
        return conclude(output, args.common.json, &line, summary);
    }

    for source in &sources {
        let target = signature_path(&source.path);
        ensure!(
            source.len.is_some(),
            "{} is not a regular file: say where its signature goes with -o",
            shown(&source.path)
        );
        // A file of a signature's length is no key, and this spares reading thousands.
        if input::len(&target)
            .is_some_and(|len| len != bound.key.algorithm().signature_len() as u64)
        {
            protect(&target, inputs(&args.common, &[]), args.force)?;
        }
    }
    let (mut staged, progress) = (Vec::new(), progress(&sources));
    for batch in batches(&sources) {
        for (source, signature) in batch.iter().zip(sign_batch(&signer, batch, &progress)?) {
            staged.push(Staged::write(&signature_path(&source.path), &signature)?);
        }
    }
    staging::commit(&staged, true)?;
    drop(progress);

    let mut report = Report::new(args.common.json);
    if args.common.json {
        for Source { path, .. } in &sources {
            let signature = signature_path(path);
            report.add(
                None,
                json!({ "path": path.to_string_lossy(), "signature": signature.to_string_lossy() }),
            );
        }
    }
    let wrote = match &sources[..] {
        [only] => shown(&signature_path(&only.path)),
        _ => "a .sig beside each".into(),
    };
    report.finish(Outcome::Success, &format!("{line}: wrote {wrote}"), summary)
}

/// The signature at `path`, or why there is none. One that the user `named` may come from a pipe.
pub fn read_signature(
    path: &Path,
    named: bool,
    algorithm: Algorithm,
) -> Result<Result<Signature, String>> {
    if !is_dash(path) {
        match path.metadata() {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                return Ok(Err(format!("its signature {} is missing", shown(path))));
            }
            Ok(metadata) if !named && !metadata.is_file() => {
                return Ok(Err(format!("{} is not a regular file", shown(path))));
            }
            _ => {}
        }
    }
    let bytes = input::read_up_to(path, MAX_FILE_LEN)?;
    let is_list = || {
        bytes.split(|&c| c == b'\n').filter(|line| line.len() > algorithm.signature_len()).count()
            > 1
    };
    Ok(Signature::load(algorithm, &bytes).map_err(|why| match is_list() {
        true => format!("{} holds several signatures: for a list, add --lines", shown(path)),
        false => format!("{}: {why}", shown(path)),
    }))
}

/// For each file, why it fails, if it does. One that cannot be read also sets `unreadable`.
fn verify_batch(
    args: &Verify,
    bound: &Bound<VerifyingKey>,
    batch: &[Source],
    progress: &Progress,
    unreadable: &mut bool,
) -> Result<Vec<Option<String>>> {
    let verifier = bound.verifier()?;
    let mut claims = Vec::new();
    for source in batch {
        let path = args.signature.clone().unwrap_or_else(|| signature_path(&source.path));
        let signature = read_signature(&path, args.signature.is_some(), bound.key.algorithm());
        let claim = signature.and_then(|signature| match signature {
            Ok(signature) => {
                Ok(Ok((Message::read(source, || verifier.hasher(), progress)?, signature)))
            }
            Err(why) => Ok(Err(why)),
        });
        *unreadable |= claim.is_err();
        claims.push(claim.unwrap_or_else(|error| Err(format!("{error:#}"))));
    }
    let whole = || {
        claims
            .iter()
            .flatten()
            .filter_map(|(message, signature)| Some((message.whole()?, signature)))
    };
    let together =
        verifier.verify_batch(whole().map(|claim| claim.0), whole().map(|claim| claim.1));
    let mut together = together.iter();

    let judge = |(source, claim): (&Source, &Result<(Message, Signature), String>)| match claim {
        Err(why) => Some(why.clone()),
        Ok((message @ Message::Whole(_), signature)) => (together.next() != Some(true))
            .then(|| bound.explain(|other| message.passes(other, signature))),
        Ok((message, signature)) => (!message.passes(&verifier, signature)).then(|| {
            // Another context means hashing the file again, which a pipe does not allow.
            let again = |other: &Verifier| Message::read(source, || other.hasher(), progress);
            bound.explain(|other| {
                source.len.is_some()
                    && again(other).is_ok_and(|message| message.passes(other, signature))
            })
        }),
    };
    Ok(batch.iter().zip(&claims).map(judge).collect())
}

pub fn verify(args: &Verify) -> Result<Outcome> {
    let (sources, irregular) = find(&args.paths)?;
    let (replaced, skipped): (Vec<_>, Vec<_>) =
        irregular.into_iter().partition(|path| signature_path(path).exists());
    skipped.iter().for_each(|path| skip(path));
    let total = sources.len() + replaced.len();
    ensure!(total > 0, "there are no files to verify");
    match args.signature {
        Some(_) => ensure!(total == 1, "-s is for one file: each of several has its own PATH.sig"),
        None => ensure!(
            !sources.iter().any(|source| is_dash(&source.path)),
            "standard input has no .sig: name its signature with -s"
        ),
    }
    let bound = Bound::for_verifying(args, context::FILES)?;

    let (mut report, mut failed) = (Report::new(args.common.json), 0);
    let mut add = |report: &mut Report, path: &Path, fault: Option<String>| {
        let line = format!(
            "{}: {}",
            shown(path),
            fault.as_ref().map_or("OK".into(), |why| format!("FAILED: {why}"))
        );
        failed += usize::from(fault.is_some());
        report.add(
            Some(line),
            json!({ "path": path.to_string_lossy(), "valid": fault.is_none(), "reason": fault }),
        );
    };
    for path in &replaced {
        add(&mut report, path, Some("it has a signature, but is not a regular file".into()));
    }
    let (progress, mut unreadable) = (progress(&sources), false);
    for batch in batches(&sources) {
        for (source, fault) in
            batch.iter().zip(verify_batch(args, &bound, batch, &progress, &mut unreadable)?)
        {
            add(&mut report, &source.path, fault);
        }
        report.flush()?;
    }
    drop(progress);
    let summary = bound.summary(&[("checked", total), ("failed", failed)]);
    let outcome = if unreadable { Outcome::Error } else { Outcome::of(failed) };
    report.finish(outcome, &verdict(failed, total, "file", bound.description()), summary)
}
