//! Logging every line of a file or a pipe.

use alloc::boxed::Box;
use alloc::string::String;
use core::ops::Range;
use std::io::Read;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use lattisign_formats::lines::Lines;

use super::entries::{Batch, Entries, fitting, too_long, unpacked_and_checked};
use crate::files::state::State;
use crate::{ErrorKind, Log};

/// How long a pipe's line may wait for its commit to begin.
const MAX_WAIT: Duration = Duration::from_millis(250);

/// Logs the lines up to the first that cannot be. `logged` gets their indices, even if there is an error.
///
/// A file may be gzipped, and is committed once, so a kill leaves all of it or none. A pipe is committed as it flows.
pub fn append(
    log: &mut Log,
    name: String,
    input: impl Read + Send + 'static,
    is_pipe: bool,
    logged: &mut Range<u64>,
) -> Result<()> {
    let start = log.next_index()?;
    *logged = start..start;
    let batches = read_aside(log, name.clone(), input, is_pipe)?;
    let mut end = start;
    let mut due = None::<Instant>;
    let stopped = loop {
        let next = match due {
            Some(due) => batches.recv_timeout(due.saturating_duration_since(Instant::now())),
            None => batches.recv().map_err(RecvTimeoutError::from),
        };
        match next {
            Ok(Ok(batch)) => {
                let entries = batch.entries();
                let count = fitting(&entries);
                end = log.stage_entries(&entries[..count])?.end;
                if count < entries.len() {
                    break Err(too_long(&name, end - start + 1));
                }
                due = due.or(is_pipe.then(|| Instant::now() + MAX_WAIT));
            }
            Ok(Err(error)) => break Err(error),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break Ok(()),
        }
        if due.take_if(|due| *due <= Instant::now()).is_some() {
            // A pipe cannot be read again, and the last commit asks the witnesses anew.
            commit(log, end, logged).or_else(|error| match error.kind() {
                ErrorKind::Unwitnessed => Ok(()),
                _ => Err(error),
            })?;
        }
    };
    commit(log, end, logged)?;
    stopped
}

fn commit(log: &mut Log, end: u64, logged: &mut Range<u64>) -> Result<(), crate::Error> {
    let result = log.commit().map(drop);
    logged.end = match &result {
        Ok(()) => end,
        // It may have failed only after the state was stored, and a second run would log the lines twice.
        Err(_) => match State::read(&*log.source().0) {
            Ok(Some(stored)) if stored.head.size == end => end,
            _ => logged.end,
        },
    };
    result
}

/// On a thread of its own, since a pipe may block while lines wait for their commit.
fn read_aside(
    log: &Log,
    name: String,
    input: impl Read + Send + 'static,
    is_pipe: bool,
) -> Result<mpsc::Receiver<Result<Batch>>> {
    let hasher = log.hasher;
    let contents = log.contents();
    let (sender, batches) = mpsc::sync_channel(1);
    let read = move || {
        // Looking for gzip's two bytes would hold back a pipe's first line, if that is empty.
        let opened = if is_pipe { Ok(Box::new(input) as _) } else { unpacked_and_checked(input) };
        let input = match opened.with_context(|| alloc::format!("cannot read {name}")) {
            Ok(input) => input,
            Err(error) => return drop(sender.send(Err(error))),
        };
        let mut entries = Entries::new(Lines::records(name, input), hasher, contents);
        while let Some(batch) = entries.next().transpose() {
            // Nothing can be taken out of a log, so this is no mere warning.
            let batch = entries.lines.misfit().map_or(batch, |misfit| Err(anyhow!(misfit)));
            if sender.send(batch).is_err() {
                break;
            }
        }
    };
    thread::Builder::new().spawn(read).context("cannot start a thread")?;
    Ok(batches)
}
