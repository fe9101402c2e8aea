//! `log verify`.

mod records;
mod state;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use lattisign_formats::words::counted;
use lattisign_log::Reader;
use lattisign_log::lines::Start;
use serde_json::json;

use self::state::State;
use super::place::Place;
use crate::io::input;
use crate::keys::log::Trust;
use crate::ui::report::{Outcome, Report};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    trust: Trust,
    /// Remember the log in this file, and fail if it has shrunk or changed since last time.
    /// Keep the file where the log's owner cannot write
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// Compare this file's lines with the records. Repeat it for rotated files, oldest first; they may be gzipped
    #[arg(long, value_name = "FILE")]
    records: Vec<PathBuf>,
    /// Before each such file, compare its rotated forms beside it, such as FILE.2.gz and FILE.1
    #[arg(long, requires = "records")]
    rotated: bool,
    /// The record that the first line should be, once older files are gone; or `auto`, to accept any start.
    /// With 0 or `auto`, --rotated passes over files from before the log began
    #[arg(long, value_name = "N", requires = "records", value_parser = records::parse_start)]
    from: Option<Start>,
    /// Report as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    place: Place,
}

pub fn run(args: &Args) -> Result<Outcome> {
    input::at_most_one_dash(
        args.records.iter().chain([args.trust.file()]).chain(&args.place.token_file),
    )?;
    let policy = args.trust.load()?;
    let files = records::open(&args.records, args.rotated)?;
    // Before the log is read, or another run could store a later checkpoint in between.
    let state =
        args.state.as_deref().map(|path| State::open(path, &args.place, &policy)).transpose()?;
    let mut reader = Reader::open(&args.place.source()?, &policy)?;
    let history = state.map(|state| state.advance(&mut reader)).transpose()?;
    reader.verify()?;

    let size = reader.checkpoint().size();
    let origin = reader.checkpoint().origin().to_owned();
    ensure!(size > 0, "the log {origin} is empty, so there is nothing to verify");
    let mut report = Report::new(args.json);
    let mut summary = json!({ "origin": origin, "size": size, "checked": size, "failed": 0 });
    let mut line = format!("Verified {} of {origin}", counted(size as usize, "record"));
    if let Some(earlier) = history {
        summary["earlier_size"] = earlier.into();
        line += &match earlier {
            Some(earlier) => format!(", which has only grown since it had {earlier}"),
            None => ", seen for the first time".into(),
        };
    }
    if files.is_empty() {
        return report.finish(Outcome::Success, &line, summary);
    }
    report.add_line(&line);
    records::compare(&mut reader, files, args, report, summary)
}
