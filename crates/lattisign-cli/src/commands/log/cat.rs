//! `log cat`.

use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use lattisign_files::Access;
use lattisign_formats::words::{counted, escaped_lines};
use lattisign_log::{Contents, Reader};

use super::place::Place;
use crate::io::input;
use crate::io::output::Output;
use crate::keys::log::Trust;
use crate::ui::report::Outcome;
use crate::ui::terminal::note;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    trust: Trust,
    /// The first record to print
    #[arg(long, value_name = "N", default_value_t = 0)]
    from: u64,
    /// The most records to print [default: all]
    #[arg(long, value_name = "N")]
    count: Option<std::num::NonZeroU64>,
    /// Print each in base64, which is exact even if it holds a line break
    #[arg(long)]
    base64: bool,
    #[command(flatten)]
    place: Place,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let files: [Option<&PathBuf>; 2] = [Some(args.trust.file()), args.place.token_file.as_ref()];
    input::at_most_one_dash(files.into_iter().flatten())?;
    let policy = args.trust.load()?;
    let mut reader = Reader::open(&args.place.source()?, &policy)?;
    let size = reader.checkpoint().size();
    // A program that polls will ask for what follows the last record.
    ensure!(
        args.from <= size,
        "there is no record {}: the log has {size}, which count from 0",
        args.from
    );
    let end = args.count.map_or(size, |count| size.min(args.from.saturating_add(count.get())));
    let is_of_digests = reader.contents()? == Contents::Digests;

    let mut output = Output::create(None, Access::Shared)?;
    let mut broken = 0;
    let printed = reader.read(args.from..end, |_, entry| match entry {
        _ if args.base64 => output.write_line(STANDARD.encode(entry).as_bytes()),
        _ if is_of_digests => output.write_line(hex::encode(entry).as_bytes()),
        // One record must not pass for two.
        _ if memchr::memchr(b'\n', entry).is_some() => {
            broken += 1;
            output.write_line(escaped_lines(entry).replace('\n', "\\n").as_bytes())
        }
        _ if output.is_terminal() => output.write_line(escaped_lines(entry).as_bytes()),
        _ => output.write_line(entry),
    });
    let flushed = output.finish();
    if broken > 0 {
        let count = counted(broken, "record");
        note(format_args!(
            "lattisign: warning: line breaks in {count} are shown as \\n: --base64 is exact"
        ));
    }
    // `head` has had all that it wants.
    let is_unwanted = |error: &anyhow::Error| {
        error
            .downcast_ref::<std::io::Error>()
            .is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
    };
    match printed.and(flushed) {
        Err(error) if !is_unwanted(&error) => Err(error),
        _ => Ok(Outcome::Success),
    }
}
