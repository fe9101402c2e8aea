//! `log follow`.

use std::path::PathBuf;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use lattisign_formats::words::shown;
use lattisign_log::lines::Follower;
use lattisign_log::{ErrorKind, Log};

use super::words::conclude;
use super::writer::Writer;
use crate::io::input::is_dash;
use crate::ui::report::Outcome;
use crate::ui::terminal::note;

const POLL: Duration = Duration::from_millis(100);
/// In place of that, while too few witnesses answer.
const RETRY: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    writer: Writer,
    /// Stop when no whole line is left, as for a timer's job. The exit code is 1 if a file was edited or lost
    #[arg(long)]
    once: bool,
    /// Report as JSON
    #[arg(long, requires = "once")]
    json: bool,
    /// Start at its first line, though the log has other records or follows another file. Later runs go on as usual
    #[arg(long)]
    new_file: bool,
    /// The file. Its rotated forms must stay beside it, such as FILE.1, FILE.2.gz or FILE-20270101
    file: PathBuf,
}

/// Any signal may end it at any moment: the next run goes on from the last commit.
pub fn run(args: &Args) -> Result<Outcome> {
    let path = &args.file;
    ensure!(!is_dash(path), "`log follow` takes a file: for a pipe, use `log append`");
    let mut log = args.writer.open(path)?;
    let mut follower = Follower::new(&mut log, path, args.new_file)?;
    if !args.once {
        let checkpoint = log.checkpoint();
        note(format_args!(
            "Following {} into {}, from record {}",
            shown(path),
            checkpoint.origin(),
            checkpoint.size()
        ));
    }
    if !path.exists() {
        ensure!(!args.once || follower.has_begun(), "there is no file {}", shown(path));
        warn(format_args!("{} does not exist yet", shown(path)));
    }
    let start = log.checkpoint().size();
    let mut unwitnessed = None;
    loop {
        let staged = follower.stage(&mut log);
        follower.notices.drain(..).for_each(warn);
        if args.once {
            log.commit().map(drop)?
        } else {
            commit(&mut log, &mut unwitnessed)?
        };
        match staged? {
            true => {}
            false if args.once => break,
            false => sleep(if unwitnessed.is_some() { RETRY } else { POLL }),
        }
    }
    let outcome = if follower.has_gap { Outcome::Invalid } else { Outcome::Success };
    conclude(&(start..log.checkpoint().size()), log.checkpoint(), outcome, args.json)
}

/// Lines go on being stored while witnesses are away. `unwitnessed` is when that was last said.
fn commit(log: &mut Log, unwitnessed: &mut Option<Instant>) -> Result<()> {
    const REMIND: Duration = Duration::from_secs(60);
    match log.commit() {
        Err(error) if error.kind() == ErrorKind::Unwitnessed => {
            if unwitnessed.is_none_or(|said| said.elapsed() > REMIND) {
                warn(error);
                *unwitnessed = Some(Instant::now());
            }
        }
        committed => {
            committed?;
            if unwitnessed.take().is_some() {
                note("The witnesses cosign again");
            }
        }
    }
    Ok(())
}

fn warn(doubt: impl std::fmt::Display) {
    note(format_args!("lattisign: warning: {doubt}"));
}
