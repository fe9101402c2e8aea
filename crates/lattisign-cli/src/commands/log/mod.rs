//! `log`.

mod append;
mod cat;
mod check;
mod follow;
mod init;
mod keygen;
mod place;
mod prove;
mod verify;
mod words;
mod writer;

use anyhow::Result;
use lattisign_log::ErrorKind;
use serde_json::json;

use crate::ui::report::{Outcome, Report};
use crate::ui::terminal::note;

pub const HELP: &str = "\
A log is a folder that only grows. One signature covers all its records, so nobody can change, remove \
or reorder one unnoticed, and any one can be shown alone. Records count from 0.

Example:
  lattisign log init --origin example.com/audit -k audit.key audit
  lattisign log follow -k audit.key --once audit app.log
  lattisign log verify -k audit.pub --state seen --records app.log --rotated audit
  head -n 1 app.log > record
  lattisign log prove --record record -o record.tlog-proof audit
  lattisign log check -k audit.pub --proof record.tlog-proof record";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Start an empty log, and make its key
    Init(init::Args),
    /// Add each line of a file or a pipe as a record
    Append(append::Args),
    /// Add a file's lines as it grows and is rotated, until stopped
    Follow(follow::Args),
    /// Check a whole log, that it has only grown, and that text files match it
    Verify(verify::Args),
    /// Print records, one to a line, each after it is verified
    Cat(cat::Args),
    /// Write the proof that a record is in the log
    Prove(prove::Args),
    /// Check one record against its proof, with no need of the log
    Check(check::Args),
    /// Make a key with no log, for a witness: see `serve --witness-key`
    Keygen(keygen::Args),
}

pub fn run(command: &Command) -> Result<Outcome> {
    match command {
        Command::Init(args) => init::run(args),
        Command::Append(args) => append::run(args),
        Command::Follow(args) => follow::run(args),
        Command::Verify(args) => as_verdict(verify::run(args), 0, args.json),
        Command::Check(args) => as_verdict(check::run(args), 1, args.json),
        Command::Cat(args) => as_aside(cat::run(args)),
        Command::Prove(args) => as_aside(prove::run(args)),
        Command::Keygen(args) => keygen::run(args),
    }
}

fn is_invalid(error: &anyhow::Error) -> bool {
    error
        .downcast_ref::<lattisign_log::Error>()
        .is_some_and(|error| error.kind() == ErrorKind::InvalidSignature)
}

/// What does not verify is the command's result, and no error. By then it has `checked` so many records.
fn as_verdict(result: Result<Outcome>, checked: usize, json: bool) -> Result<Outcome> {
    match result {
        Err(error) if is_invalid(&error) => {
            let reason = format!("{error:#}");
            let mut report = Report::new(json);
            report.add(None, json!({ "valid": false, "reason": reason }));
            let summary = json!({ "checked": checked, "failed": 1 });
            report.finish(Outcome::Invalid, &format!("FAILED: {reason}"), summary)
        }
        other => other,
    }
}

/// As [`as_verdict`], where standard output holds data.
fn as_aside(result: Result<Outcome>) -> Result<Outcome> {
    match result {
        Err(error) if is_invalid(&error) => {
            note(format_args!("FAILED: {error:#}"));
            Ok(Outcome::Invalid)
        }
        other => other,
    }
}
