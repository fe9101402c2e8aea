//! `sign --lines` and `verify --lines`.

use std::path::Path;

use anyhow::{Result, ensure};
use base64::Engine;
use serde_json::json;

use super::{conclude, create_output, verdict};
use crate::args::{Sign, Verify};
use crate::context::{self, Bound};
use crate::lines::{Lines, batch_len};
use crate::progress::Progress;
use crate::report::Report;
use crate::signature_list::{BASE64, SignatureList};
use crate::terminal::{counted, shown};
use crate::{Outcome, input};

pub fn sign(args: &Sign, path: &Path) -> Result<Outcome> {
    let bound = Bound::for_signing(args, context::LINES)?;
    let signer = bound.signer(args.manner)?;
    let mut records = Lines::records(path)?;
    let mut output = create_output(args.output.as_deref(), &args.common, &args.paths, args.force)?;

    let progress = Progress::new(input::len(path));
    let (len, mut signatures, mut line) =
        (bound.key.algorithm().signature_len(), Vec::new(), String::new());
    while let Some(batch) = records.next_batch(args.common.threads())? {
        signatures.resize(batch.len() * len, 0);
        signer.sign_batch_into(&batch, &mut signatures)?;
        for signature in signatures.chunks(len) {
            line.clear();
            BASE64.encode_string(signature, &mut line);
            output.write_line(line.as_bytes())?;
        }
        output.flush()?;
        progress.advance(batch_len(&batch));
    }
    drop(progress);
    let line = format!("Signed {} ({})", counted(records.count(), "line"), bound.description());
    conclude(output, args.common.json, &line, bound.summary(&[("signed", records.count())]))
}

pub fn verify(args: &Verify, list: &Path, path: &Path) -> Result<Outcome> {
    let bound = Bound::for_verifying(args, context::LINES)?;
    let verifier = bound.verifier()?;
    let mut records = Lines::records(path)?;
    let mut report = Report::new(args.common.json);
    if !input::is_dash(list) && matches!(list.try_exists(), Ok(false)) {
        let line = format!("FAILED: the signatures {} are missing", shown(list));
        return report.finish(Outcome::Invalid, &line, bound.summary(&[("checked", 0)]));
    }
    let mut signatures = SignatureList::open(list, bound.key.algorithm())?;

    let progress = Progress::new(input::len(path));
    let (mut total, mut failed, mut unsigned) = (0, 0, 0);
    while let Some(batch) = records.next_batch(args.common.threads())? {
        let entry = |index| signatures.next_for(&batch[index..], &verifier);
        let entries = (0..batch.len()).map(entry).collect::<Result<Vec<_>>>()?;
        let bytes = entries.iter().map(|entry| {
            entry.as_ref().and_then(|entry| entry.as_deref().ok()).unwrap_or_default()
        });
        for index in verifier.verify_batch(&batch, bytes).failures() {
            let why = match &entries[index] {
                Some(Ok(signature)) => {
                    bound.explain(|other| other.verify(batch[index], signature).is_ok())
                }
                Some(Err(why)) => why.clone(),
                None => "it has no signature".into(),
            };
            let number = total + index + 1;
            let line = format!("{}, line {number}: FAILED: {why}", shown(path));
            report.add(Some(line), json!({ "line": number, "valid": false, "reason": why }));
            failed += 1;
            unsigned += usize::from(entries[index].is_none());
        }
        total += batch.len();
        report.flush()?;
        progress.advance(batch_len(&batch));
    }
    drop(progress);

    let listed = total - unsigned + signatures.count_rest()?;
    ensure!(total > 0 || listed > 0, "{} is empty, so there is nothing to verify", shown(path));
    let summary = bound.summary(&[("checked", total), ("failed", failed), ("signatures", listed)]);
    if listed != total {
        let (lines, listed) = (counted(total, "line"), counted(listed, "signature"));
        let line = format!("FAILED: {} has {lines}, but {} has {listed}", shown(path), shown(list));
        return report.finish(Outcome::Invalid, &line, summary);
    }
    report.finish(
        Outcome::of(failed),
        &verdict(failed, total, "line", bound.description()),
        summary,
    )
}
