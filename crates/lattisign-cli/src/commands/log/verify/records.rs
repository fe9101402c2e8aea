//! `log verify --records`.

use std::io::Read;
use std::path::PathBuf;

use anyhow::Result;
use lattisign_formats::words::{counted, shown};
use lattisign_log::lines::{self, Change, Comparison, Fault, Start};
use lattisign_log::{Contents, Reader};
use serde_json::{Value, json};

use crate::commands::log::words::records;
use crate::io::input::{self, is_dash};
use crate::ui::report::{Outcome, Report};

type Files = Vec<(String, Box<dyn Read>)>;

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
        if with_rotated && !is_dash(path) {
            paths.extend(lines::rotated_forms(path)?);
        }
        paths.push(path.clone());
    }
    paths.iter().map(|path| Ok((shown(path), input::open(path)?))).collect()
}

pub fn compare(
    reader: &mut Reader,
    files: Files,
    start: Start,
    mut report: Report,
    mut summary: Value,
) -> Result<Outcome> {
    let are_several = files.len() > 1;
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
        if unlogged > 0 {
            line += &format!("; not yet logged: {}", counted(unlogged as usize, "more line"));
        }
        return report.finish(Outcome::Success, &line, summary);
    };
    let (change, mut reason) = explain(fault.change, covered.end, reader.checkpoint().size());
    let Fault { file, line, oddity, .. } = fault;
    reason.extend(oddity.map(|oddity| format!("; {oddity}")));
    if are_several && line == 1 {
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
            ("removed", format!("a line was removed here: record {index} is missing"))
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
                "the start was removed: no line stands for {}; add --rotated for older files, or if rotation deleted them, --from {first}",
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
