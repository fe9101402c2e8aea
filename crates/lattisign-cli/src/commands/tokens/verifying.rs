//! Judging a file of tokens, and writing out their payloads.

use std::path::Path;

use anyhow::{Result, ensure};
use lattisign::KeySet;
use lattisign_files::Access;
use lattisign_formats::lines::{Lines, batch_len};
use lattisign_formats::signature::algorithms_of;
use lattisign_formats::words::{escaped, shown};
use serde_json::json;

use super::Files;
use crate::io::input;
use crate::io::output::Output;
use crate::io::overwrite::{protect, require_vacant};
use crate::keys::bound;
use crate::ui::progress::Progress;
use crate::ui::report::{Outcome, Report, verdict};
use crate::ui::terminal::note;

/// A token's payload unless that is detached, or why it fails.
pub type Verdict = Result<Option<Vec<u8>>, String>;

impl Files {
    /// Payloads are the output. With `--json` they are in the report, and go elsewhere only with `-o`.
    /// `scope` says what `judge` checks.
    pub fn verify_lines(
        &self,
        keys: &KeySet,
        scope: &str,
        mut judge: impl FnMut(&[&[u8]]) -> Vec<Verdict>,
    ) -> Result<Outcome> {
        let mut lines = Lines::text(shown(&self.file), input::open(&self.file)?)?;
        let target = self.output.as_deref().unwrap_or(Path::new("-"));
        protect(target, self.inputs(), self.force)?;
        require_vacant(target, self.force || input::len(target) == Some(0))?;
        let mut output = Output::create(self.output.as_deref(), Access::Shared)?;
        let mut report = self.common.json.then(|| Report::new(true));
        let writes_payloads = output.path().is_some() || report.is_none();

        let progress = Progress::new(input::len(&self.file));
        let mut read = 0;
        let mut total = 0;
        let mut failed = 0;
        while let Some(batch) = lines.next_batch(self.common.threads())? {
            let numbered = batch.iter().map(|line| line.trim_ascii()).zip(read + 1..);
            let (tokens, numbers): (Vec<_>, Vec<usize>) =
                numbered.filter(|(line, _)| !matches!(line, [] | [b'#', ..])).unzip();
            for (result, number) in judge(&tokens).into_iter().zip(numbers) {
                total += 1;
                failed += usize::from(result.is_err());
                let place = || self.place(number);
                match (&mut report, &result) {
                    (Some(report), Ok(payload)) => {
                        let text =
                            payload.as_deref().and_then(|payload| str::from_utf8(payload).ok());
                        report.add(None, json!({ "line": number, "valid": true, "payload": text }));
                    }
                    (Some(report), Err(why)) => {
                        report.add(None, json!({ "line": number, "valid": false, "reason": why }))
                    }
                    (None, Err(why)) => note(format_args!("{}: FAILED: {why}", place())),
                    (None, Ok(_)) => {}
                }
                if let Some(payload) = result.ok().flatten().filter(|_| writes_payloads) {
                    write_payload(&mut output, &payload, place)?;
                }
            }
            read += batch.len();
            output.pass_on(total - failed, "payload")?;
            report.as_mut().map(Report::flush).transpose()?;
            progress.advance(batch_len(&batch));
        }
        drop(progress);
        ensure!(total > 0, "{} holds no tokens, so there is nothing to verify", shown(&self.file));

        if failed == 0 {
            output.finish()?;
        }
        let algorithms = bound::names(&algorithms_of(keys));
        let mut line = verdict(failed, total, "token", &format!("{algorithms}; {scope}"));
        if let Some(oddity) = lines.oddity().filter(|_| failed > 0) {
            line += &format!("; {oddity}");
        }
        let Some(report) = report else {
            note(line);
            return Ok(Outcome::of(failed));
        };
        report.finish(
            Outcome::of(failed),
            &line,
            json!({ "algorithm": algorithms, "checked": total, "failed": failed }),
        )
    }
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
