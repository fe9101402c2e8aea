//! `verify` for files.

use std::cell::Cell;
use std::path::Path;

use anyhow::{Result, ensure};
use lattisign::keyfile::MAX_FILE_LEN;
use lattisign::{Algorithm, KeySet, Signature, Verifier};
use serde_json::json;

use super::message::{Kind, Message, mus};
use super::{Source, batches, find, progress, skip};
use crate::args::Verify;
use crate::commands::verdict;
use crate::context::{self, Bound};
use crate::input::{self, is_dash, signature_path};
use crate::progress::Progress;
use crate::report::Report;
use crate::terminal::shown;
use crate::{Outcome, signature_list};

/// The signature at `path`, or why there is none. One that the user `named` may come from a pipe.
pub fn read_signature(
    path: &Path,
    named: bool,
    algorithms: &[Algorithm],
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
    let loaded = signature_list::load(algorithms, &bytes);
    Ok(loaded.map_err(|why| {
        let path = shown(path);
        if bytes.starts_with(b"eyJ") && bytes.contains(&b'.') {
            format!(
                "{path} holds a token: use `lattisign jws verify`, with --payload if it is detached"
            )
        } else if signature_list::is_list(&bytes) {
            format!("{path} holds several signatures: for a list, add --lines")
        } else if bytes.starts_with(b"{\"") {
            format!("{path} holds JSON: take the signature out, with `jq -r` or the like")
        } else {
            format!("{path}: {why}")
        }
    }))
}

/// Judges files one at a time, under each key in turn.
pub(super) struct Judge<'a> {
    bound: &'a Bound<'a, KeySet>,
    kind: Kind,
    progress: &'a Progress,
    /// The key that last passed, which is tried first.
    latest: Cell<usize>,
}

impl<'a> Judge<'a> {
    pub(super) fn new(bound: &'a Bound<KeySet>, kind: Kind, progress: &'a Progress) -> Self {
        Self { bound, kind, progress, latest: Cell::new(0) }
    }

    pub(super) fn passes(&self, source: &Source, signature: &Signature) -> Result<bool> {
        let mut message = Message::read(source, self.kind, self.progress)?;
        self.judge(self.bound, source, &mut message, signature)
    }

    fn judge(
        &self,
        bound: &Bound<KeySet>,
        source: &Source,
        message: &mut Message,
        signature: &Signature,
    ) -> Result<bool> {
        let keys = bound.key.iter().map(|(key, _)| key).enumerate();
        let keys = keys.cycle().skip(self.latest.get()).take(bound.key.iter().len());
        let keys: Vec<_> =
            keys.filter(|(_, key)| key.algorithm().signature_len() == signature.len()).collect();
        // μ depends on the key, and a pipe is read once, so that is hashed for every key together.
        let together = if source.len.is_some() { 1 } else { keys.len().max(1) };
        for group in keys.chunks(together) {
            let verifiers = group.iter().map(|(_, key)| bound.verifier_under(key));
            let verifiers = verifiers.collect::<Result<Vec<_>, _>>()?;
            let passing = match message {
                Message::Whole(bytes) => {
                    verifiers.iter().position(|one| one.verify(&bytes, signature).is_ok())
                }
                Message::Mu(mu) => {
                    verifiers.iter().position(|one| one.verify_mu(mu, signature).is_ok())
                }
                Message::Digest(hash, digest) => verifiers.iter().position(|one| {
                    one.verify_digest_batch(*hash, [&digest], [signature]).into_result().is_ok()
                }),
                Message::Long(reader) => {
                    let hashers = verifiers.iter().map(Verifier::hasher).collect();
                    let mus = mus(source, reader.take(), hashers, self.progress)?;
                    verifiers
                        .iter()
                        .zip(mus)
                        .position(|(one, mu)| one.verify_mu(&mu, signature).is_ok())
                }
            };
            if let Some(index) = passing {
                self.latest.set(group[index].0);
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Why a file fails, if it does. A whole one was judged in a batch, with this `verdict`.
    fn fault(
        &self,
        source: &Source,
        claim: Claim,
        verdict: impl FnOnce() -> bool,
    ) -> Result<Option<String>> {
        let (mut message, signature) = match claim {
            Ok(claim) => claim,
            Err(why) => return Ok(Some(why)),
        };
        let passes = match message {
            Message::Whole(_) => verdict(),
            _ => self.judge(self.bound, source, &mut message, &signature)?,
        };
        let passes_under =
            |other: &_| self.judge(other, source, &mut message, &signature).unwrap_or(false);
        Ok((!passes).then(|| self.bound.explain(passes_under)))
    }
}

/// A message with its signature, or why there is no signature.
type Claim = Result<(Message, Signature), String>;

/// For each file, why it fails, if it does, or why it cannot be read.
fn verify_batch(
    args: &Verify,
    judge: &Judge,
    batch: &[Source],
) -> Result<Vec<Result<Option<String>>>> {
    let claim = |source: &Source| -> Result<Claim> {
        let path = args.signature.clone().unwrap_or_else(|| signature_path(&source.path));
        Ok(match read_signature(&path, args.signature.is_some(), judge.bound.algorithms())? {
            Ok(signature) => Ok((Message::read(source, judge.kind, judge.progress)?, signature)),
            Err(why) => Err(why),
        })
    };
    let claims: Vec<_> = batch.iter().map(claim).collect();
    let whole = claims.iter().flatten().flatten();
    let whole = whole.filter_map(|(message, signature)| Some((message.whole()?, signature)));
    let (messages, signatures): (Vec<_>, Vec<_>) = whole.unzip();
    let together = judge.bound.verifier()?.verify_batch(messages, signatures);
    let mut together = together.iter();
    let fault = |(source, claim): (_, Result<_>)| {
        judge.fault(source, claim?, || together.next() == Some(true))
    };
    Ok(batch.iter().zip(claims).map(fault).collect())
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

    let mut report = Report::new(args.common.json);
    let mut failed = 0;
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
    let progress = progress(&sources);
    let judge = Judge::new(&bound, Kind::of(&args.binding, &args.stand_in), &progress);
    let mut unreadable = false;
    for batch in batches(&sources) {
        for (source, fault) in batch.iter().zip(verify_batch(args, &judge, batch)?) {
            unreadable |= fault.is_err();
            add(
                &mut report,
                &source.path,
                fault.unwrap_or_else(|error| Some(format!("{error:#}"))),
            );
        }
        report.flush()?;
    }
    drop(progress);
    let summary = bound.summary(&[("checked", total), ("failed", failed)]);
    let outcome = if unreadable { Outcome::Error } else { Outcome::of(failed) };
    report.finish(outcome, &verdict(failed, total, "file", &bound.description()), summary)
}
