//! `sign --lines`.

use std::path::Path;

use anyhow::Result;
use base64::Engine;
use lattisign::{KeySet, KeySetVerifier};

use crate::args::Sign;
use crate::commands::{conclude, create_output};
use crate::context::{self, Bound};
use crate::lines::{Lines, batch_len};
use crate::output::is_stream;
use crate::progress::Progress;
use crate::signature_list::{BASE64, SignatureList};
use crate::terminal::{counted, note, shown};
use crate::{Outcome, input};

pub fn sign(args: &Sign, path: &Path) -> Result<Outcome> {
    let bound = Bound::for_signing(args, context::LINES)?;
    let signer = bound.signer(args.manner)?;
    let mut records = Lines::records(path)?;
    let mut output = create_output(args.output.as_deref(), &args.common, &args.paths, args.force)?;

    let progress = Progress::new(input::len(path));
    let public = bound.public();
    let mut old = args.output.as_deref().and_then(|list| OldList::open(list, &public));
    let len = bound.key.algorithm().signature_len();
    let mut signatures = Vec::new();
    let mut line = String::new();
    let mut total = 0;
    while let Some(batch) = records.next_batch(args.common.threads())? {
        old = old.and_then(|old| old.check(&batch, path));
        signatures.resize(batch.len() * len, 0);
        signer.sign_batch_into(&batch, &mut signatures)?;
        for signature in signatures.chunks(len) {
            line.clear();
            BASE64.encode_string(signature, &mut line);
            output.write_line(line.as_bytes())?;
        }
        total += batch.len();
        output.pass_on(total, "signature")?;
        progress.advance(batch_len(&batch));
    }
    drop(progress);
    if let Some(old) = old {
        old.finish(path);
    }
    if let Some(oddity) = records.oddity() {
        note(format_args!("lattisign: warning: {oddity}"));
    }
    let line = format!("Signed {} ({})", counted(total, "line"), bound.description());
    conclude(output, args.common.json, &line, bound.summary(&[("signed", total)]))
}

/// The list that the new one replaces. A log only grows, so that should fit its first lines still.
struct OldList<'a> {
    path: &'a Path,
    signatures: SignatureList<'a>,
    verifier: KeySetVerifier<'a>,
    /// How many lines it has fitted.
    fitted: usize,
}

impl<'a> OldList<'a> {
    fn open(path: &'a Path, bound: &'a Bound<KeySet>) -> Option<Self> {
        input::len(path).filter(|_| !is_stream(path))?;
        let signatures = SignatureList::open(path, bound.algorithms()).ok()?;
        Some(Self { path, signatures, verifier: bound.verifier().ok()?, fitted: 0 })
    }

    /// Checks the next records, and warns at the first that fails. It remains while there is more to check.
    fn check(mut self, records: &[&[u8]], log: &Path) -> Option<Self> {
        let entries = self.signatures.entries_for(records, &self.verifier).ok()?;
        let signatures = entries.iter().map(|entry| entry.as_deref().unwrap_or_default());
        let verdicts = self.verifier.verify_batch(&records[..entries.len()], signatures);
        if let Some(index) = verdicts.failures().next() {
            self.warn(&format!(
                "does not fit line {} of {}: that line was changed, or signed under another key or context",
                self.fitted + index + 1,
                shown(log)
            ));
            return None;
        }
        self.fitted += entries.len();
        (entries.len() == records.len()).then_some(self)
    }

    fn finish(mut self, log: &Path) {
        if let Ok(rest @ 1..) = self.signatures.count_rest() {
            let listed = counted(self.fitted + rest, "signature");
            let lines = counted(self.fitted, "line");
            self.warn(&format!("has {listed}, but {} now has only {lines}", shown(log)));
        }
    }

    fn warn(&self, fault: &str) {
        note(format_args!(
            "lattisign: warning: the old {}, which this replaces, {fault}",
            shown(self.path)
        ));
    }
}
