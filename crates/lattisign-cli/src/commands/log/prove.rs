//! `log prove`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use lattisign_files::Access;
use lattisign_formats::words::{cannot_read, escaped_lines, shown};
use lattisign_log::lines::Record;
use lattisign_log::{Proof, Reader};

use super::place::Place;
use crate::io::input;
use crate::io::output::Output;
use crate::io::overwrite::protect;
use crate::keys::log::read_text;
use crate::ui::report::Outcome;
use crate::ui::terminal::note;

#[derive(clap::Args)]
pub struct Args {
    /// Where to write the proof [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Let it replace a file that is no proof
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    place: Place,
    /// The record's number. They count from 0, so a file's line 1 is record 0
    #[arg(required_unless_present = "record")]
    index: Option<u64>,
    /// In place of INDEX: find the record that this file holds, or - for standard input
    #[arg(long, value_name = "FILE", conflicts_with = "index")]
    record: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let inputs = || args.place.token_file.iter().chain(&args.record);
    input::at_most_one_dash(inputs())?;
    if let Some(path) = &args.output {
        args.place.require_outside(path)?;
        let is_proof = || read_text(path).is_ok_and(|text| Proof::load(&*text).is_ok());
        let may_replace = args.force || input::len(path).is_none_or(|len| len == 0) || is_proof();
        protect(path, inputs(), may_replace)?;
        ensure!(may_replace, "{} exists, and is no proof: add --force to replace it", shown(path));
    }
    let mut reader = Reader::open_unverified(&args.place.source()?)?;
    let index = match &args.record {
        Some(path) => find(path, &mut reader)?,
        None => args.index.expect("one is required"),
    };
    let text = reader.prove(index)?.to_string();
    let mut output = Output::create(args.output.as_deref(), Access::Shared)?;
    // Whoever serves the log chose its name.
    match output.is_terminal() {
        true => output.write(escaped_lines(text.as_bytes()).as_bytes())?,
        false => output.write(text.as_bytes())?,
    }
    let path = output.path().map(shown);
    output.finish()?;
    if let Some(path) = path {
        let origin = reader.checkpoint().origin();
        note(format_args!("Wrote {path}, the proof of record {index} of {origin}"));
    }
    Ok(Outcome::Success)
}

fn find(path: &Path, reader: &mut Reader) -> Result<u64> {
    let record = Record::read(input::open(path)?).with_context(|| cannot_read(path))?;
    let (index, count) = record.find(reader)?;
    if count > 1 {
        note(format_args!("lattisign: the log has it {count} times, first as record {index}"));
    }
    Ok(index)
}
