//! `log verify --records`.

use std::io::Read;
use std::path::PathBuf;

use anyhow::Result;
use lattisign_formats::words::{counted, shown};
use lattisign_log::lines::{self, Change, Comparison, Fault, Start};
use lattisign_log::{Contents, Reader};
use serde_json::{Value, json};

use super::Args;
use crate::commands::log::words::records;
use crate::io::input::{self, is_dash};
use crate::ui::report::{Outcome, Report};

type Files = Vec<(PathBuf, Box<dyn Read>)>;

pub fn parse_start(text: &str) -> Result<Start, &'static str> {
    match text {
        "auto" => Ok(Start::Anywhere),
        _ => text.parse().map(Start::At).or(Err("give a record's number, or auto")),
    }
}

/// All at once, so that a rotation during the run cannot shift their names.
pub fn open(named: &[PathBuf], with_rotated: bool) -> Result<Files> {
    let mut paths = Vec::new();
    for path in named {
        let older = match with_rotated && !is_dash(path) {
            true => lines::rotated_forms(path)?,
            false => Vec::new(),
        };
        // After a rotation, there may be no new file until the next line is written.
        let is_yet_to_come = !older.is_empty() && !path.try_exists().unwrap_or(true);
        paths.retain(|earlier| !older.contains(earlier));
        paths.extend(older);
        if !is_yet_to_come {
            paths.push(path.clone());
        }
    }
    paths.into_iter().map(|path| input::open(&path).map(|file| (path, file))).collect()
}

/// How many of the files that `--rotated` found come before the one with which the log begins.
fn count_before_log(reader: &mut Reader, files: &Files, args: &Args) -> Result<usize> {
    let start = args.from.unwrap_or(Start::At(0));
    if !args.rotated || matches!(start, Start::At(1..)) {
        return Ok(0);
    }
    let paths = files.iter().map(|(path, _)| path);
    let found = paths.clone().take_while(|path| !args.records.contains(path)).count();
    let rereadable = paths.take(found + 1).take_while(|path| !is_dash(path) && path.is_file());
    lines::count_before_log(reader, rereadable.map_while(|path| input::open(path).ok()), start)
}

pub fn compare(
    reader: &mut Reader,
    files: Files,
    args: &Args,
    mut report: Report,
    mut summary: Value,
) -> Result<Outcome> {
    let before_log = count_before_log(reader, &files, args)?;
    let start = args.from.filter(|_| before_log == 0).unwrap_or(Start::At(0));
    let mut files = Vec::from_iter(files.into_iter().map(|(path, file)| (shown(&path), file)));
    // Such a file may as well be a forgery, so passing over it takes a flag.
    let older = Vec::from_iter(files[..before_log].iter().map(|(name, _)| name.clone()));
    let unchecked = if args.from.is_some() { &older[..] } else { &[] };
    files.drain(..unchecked.len());
    summary["unchecked"] = json!(unchecked);
    let Comparison { covered, unlogged, fault } = lines::compare(reader, files, start)?;
    summary["first"] = covered.start.into();
    summary["matched"] = (covered.end - covered.start).into();
    let Some(fault) = fault else {
        summary["unlogged"] = unlogged.into();
        let by = if reader.contents()? == Contents::Digests { ", by their SHA-256" } else { "" };
        let mut line = format!("The lines match {}{by}", records(&covered));
        if covered.start > 0 {
            line += &format!("; nothing was compared with {}", records(&(0..covered.start)));
        }
        if !unchecked.is_empty() {
            line += &format!("; not checked, as older than the log: {}", unchecked.join(", "));
        }
        if unlogged > 0 {
            line += &format!("; not yet logged: {}", counted(unlogged as usize, "more line"));
        }
        return report.finish(Outcome::Success, &line, summary);
    };
    let (change, mut reason) = explain(fault.change, covered.end, reader.checkpoint().size());
    let Fault { file, line, oddity, .. } = &fault;
    reason.extend(oddity.as_ref().map(|oddity| format!("; {oddity}")));
    if matches!(fault.change, Change::StartsAt(first) if first > covered.end) && !args.rotated {
        reason += "; to find older files beside it, add --rotated";
    }
    if older.contains(file) {
        reason += "; if this file was rotated before the log began, add --from 0";
    }
    if args.records.len() > 1 && *line == 1 {
        reason += "; the files must be given oldest first";
    }
    summary["failed"] = 1.into();
    report.add(
        None,
        json!({ "path": file, "line": line, "valid": false, "change": change, "reason": reason }),
    );
    report.finish(Outcome::Invalid, &format!("FAILED: {file}, line {line}: {reason}"), summary)
}

/// A word for programs, and a clause for people. `index` is the record that the line should have been.
fn explain(change: Change, index: u64, size: u64) -> (&'static str, String) {
    match change {
        Change::Changed => ("changed", format!("it was changed: it is not record {index}")),
        Change::Removed => {
            ("removed", format!("one or more lines were removed here, from record {index} on"))
        }
        Change::Added => {
            ("added", format!("it was added: the log has no such line before record {index}"))
        }
        Change::Moved => {
            ("moved", format!("lines were moved: record {index} belongs here, and comes later"))
        }
        Change::CutShort => (
            "removed",
            format!("the end was removed: the lines stop short of {}", records(&(index..size))),
        ),
        Change::StartsAt(first) if first > index => (
            "removed",
            format!(
                "the start was removed: no line stands for {}; if rotation deleted them, add --from {first}",
                records(&(index..first))
            ),
        ),
        Change::StartsAt(first) => {
            ("added", format!("the lines start at record {first}, before --from {index}"))
        }
        Change::Older(first) => ("moved", format!("it is record {first}, so this file is older")),
        Change::Unknown => {
            ("changed", "it was changed or added: it is no record of the log".into())
        }
    }
}
