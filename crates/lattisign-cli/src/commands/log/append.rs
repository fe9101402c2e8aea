//! `log append`.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use lattisign_formats::words::{cannot_read, shown};
use lattisign_log::lines::{self, Follower};

use super::words::{conclude, records};
use super::writer::Writer;
use crate::io::input::{self, is_dash};
use crate::ui::report::Outcome;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    writer: Writer,
    /// Report as JSON
    #[arg(long)]
    json: bool,
    /// The lines, which may be gzipped, or - for standard input. LF or CRLF ends each, and an empty one counts
    #[arg(default_value = "-")]
    file: PathBuf,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let path = &args.file;
    input::at_most_one_dash([path, &args.writer.key].into_iter().chain(&args.writer.policy))?;
    let reader: Box<dyn Read + Send> = match is_dash(path) {
        true => Box::new(io::stdin()),
        false => Box::new(File::open(path).with_context(|| cannot_read(path))?),
    };
    let mut log = args.writer.open(path)?;
    ensure!(
        !Follower::has_followed(&mut log, path)?,
        "by its name, {} is the file that the log follows, or a rotated form of it, \
         so its lines would be logged twice or out of order: \
         use `log follow --once`, or if this is another file, give it on standard input",
        shown(path)
    );
    let mut logged = 0..0;
    let result =
        lines::append(&mut log, shown(path), reader, input::len(path).is_none(), &mut logged);
    let count = logged.end - logged.start;
    result.map_err(|error| match count {
        0 => error,
        1 => anyhow!("{error:#}; line 1 is in the log, as {}", records(&logged)),
        _ => anyhow!("{error:#}; lines 1 to {count} are in the log, as {}", records(&logged)),
    })?;
    conclude(&logged, log.checkpoint(), Outcome::Success, args.json)
}
