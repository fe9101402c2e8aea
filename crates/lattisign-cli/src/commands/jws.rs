//! `jws sign` and `jws verify`.

use std::path::Path;
use std::slice::from_ref;

use anyhow::{Result, ensure};
use lattisign::jws::{Signer, Verifier};
use serde_json::json;

use super::{conclude, create_output, inputs, verdict};
use crate::args::{JwsFiles, JwsSign};
use crate::lines::{Lines, batch_len};
use crate::output::Output;
use crate::overwrite::{protect, require_vacant};
use crate::progress::Progress;
use crate::report::Report;
use crate::staging::Access;
use crate::terminal::{counted, escaped, note, shown};
use crate::{Outcome, input, keys};

/// Its token is a third longer, and must still fit on a line.
const MAX_PAYLOAD: usize = 8 << 20;

pub fn sign(JwsSign { typ, manner, files: args }: &JwsSign) -> Result<Outcome> {
    input::at_most_one_dash(inputs(&args.common, from_ref(&args.file)))?;
    let file = keys::load(&args.common.key, &args.common.hints)?;
    let key = file.signing_key().map_err(|error| keys::explain(&args.common.key, error))?;
    let mut signer = Signer::new(&key)?.threads(args.common.threads());
    if let Some(kid) = file.kid().or(args.common.hints.kid.as_deref()) {
        signer = signer.kid(kid);
    }
    if let Some(typ) = typ {
        signer = signer.typ(typ);
    }
    signer = signer.verify_after_signing(manner.verify_after_signing);
    if manner.deterministic {
        signer = signer.deterministic();
    }

    let mut payloads = Lines::records(&args.file)?;
    let mut output =
        create_output(args.output.as_deref(), &args.common, from_ref(&args.file), args.force)?;
    let (progress, mut total) = (Progress::new(input::len(&args.file)), 0);
    while let Some(batch) = payloads.next_batch(args.common.threads())? {
        if total == 0
            && [&b"\xef\xbb\xbf"[..], b"\xff\xfe", b"\xfe\xff"]
                .iter()
                .any(|mark| batch[0].starts_with(mark))
        {
            note(
                "lattisign: the input begins with a byte-order mark, which is signed as part of the first payload",
            );
        }
        for payload in &batch {
            total += 1;
            let limit = MAX_PAYLOAD >> 20;
            ensure!(
                payload.len() <= MAX_PAYLOAD,
                "{}, line {total}: it is over the limit of {limit} MiB for a payload",
                shown(&args.file)
            );
        }
        signer
            .sign_batch(&batch)?
            .iter()
            .try_for_each(|token| output.write_line(token.as_bytes()))?;
        output.flush()?;
        progress.advance(batch_len(&batch));
    }
    drop(progress);
    let algorithm = key.algorithm().name();
    let line = format!("Signed {} ({algorithm}, empty context)", counted(total, "token"));
    conclude(
        output,
        args.common.json,
        &line,
        json!({ "algorithm": algorithm, "context": "", "signed": total }),
    )
}

/// Payloads are the output. With `--json` they are in the report, and go elsewhere only with `-o`.
pub fn verify(args: &JwsFiles) -> Result<Outcome> {
    input::at_most_one_dash(inputs(&args.common, from_ref(&args.file)))?;
    let key = keys::load(&args.common.key, &args.common.hints)?.verifying_key();
    let verifier = Verifier::new(&key)?.threads(args.common.threads());
    let mut lines = Lines::text(&args.file)?;
    let target = args.output.as_deref().unwrap_or(Path::new("-"));
    protect(target, inputs(&args.common, from_ref(&args.file)), args.force)?;
    require_vacant(target, args.force || input::len(target) == Some(0))?;
    let mut output = Output::create(args.output.as_deref(), Access::Shared)?;
    let mut report = args.common.json.then(|| Report::new(true));
    let writes_payloads = output.path().is_some() || report.is_none();

    let progress = Progress::new(input::len(&args.file));
    let (mut read, mut total, mut failed) = (0, 0, 0);
    while let Some(batch) = lines.next_batch(args.common.threads())? {
        let numbered = batch.iter().map(|line| line.trim_ascii()).zip(read + 1..);
        let (tokens, numbers): (Vec<_>, Vec<usize>) =
            numbered.filter(|(line, _)| !matches!(line, [] | [b'#', ..])).unzip();
        for (result, number) in verifier.verify_batch(tokens).into_iter().zip(numbers) {
            (total, failed) = (total + 1, failed + usize::from(result.is_err()));
            let place = || format!("{}, line {number}", shown(&args.file));
            match (&mut report, &result) {
                (Some(report), Ok(payload)) => {
                    report.add(None, json!({ "line": number, "valid": true, "payload": str::from_utf8(payload).ok() }));
                }
                (Some(report), Err(why)) => report.add(
                    None,
                    json!({ "line": number, "valid": false, "reason": why.to_string() }),
                ),
                (None, Err(why)) => note(format_args!("{}: FAILED: {why}", place())),
                (None, Ok(_)) => {}
            }
            if let Some(payload) = result.ok().filter(|_| writes_payloads) {
                write_payload(&mut output, &payload, place)?;
            }
        }
        read += batch.len();
        output.flush()?;
        report.as_mut().map(Report::flush).transpose()?;
        progress.advance(batch_len(&batch));
    }
    drop(progress);
    ensure!(total > 0, "{} holds no tokens, so there is nothing to verify", shown(&args.file));

    if failed == 0 {
        output.finish()?;
    }
    let line = verdict(
        failed,
        total,
        "token",
        &format!("{}; claims such as exp are not checked", key.algorithm()),
    );
    let Some(report) = report else {
        note(line);
        return Ok(Outcome::of(failed));
    };
    report.finish(
        Outcome::of(failed),
        &line,
        json!({ "algorithm": key.algorithm().name(), "checked": total, "failed": failed }),
    )
}

/// One payload is one line, so that it cannot pass for two.
fn write_payload(output: &mut Output, payload: &[u8], place: impl Fn() -> String) -> Result<()> {
    let breaks_line = memchr::memchr2(b'\n', b'\r', payload).is_some();
    if breaks_line {
        note(format_args!(
            "{}: the payload has line breaks, so it is written with escapes",
            place()
        ));
    }
    match breaks_line || output.is_terminal() {
        true => output.write_line(escaped(payload).as_bytes()),
        false => output.write_line(payload),
    }
}
