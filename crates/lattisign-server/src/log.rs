//! The log. Only a thread of its own waits for standard error, and lines that cannot wait are dropped.

use std::io::{self, Write};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use prometheus_client::metrics::counter::Counter;
use tracing::Level;

use crate::{limits, workers};

/// Lines that found the queue full, or that standard error refused.
pub static DROPPED: LazyLock<Counter> = LazyLock::new(Counter::default);
/// Lines in the queue, and the one being written.
static WAITING: AtomicUsize = AtomicUsize::new(0);

/// The running log. Dropping it gives the last lines a moment to be written.
#[must_use]
pub struct Log(());

impl Log {
    /// Sends the log to standard error, as one JSON object to a line.
    pub fn start(level: Level) -> Result<Self> {
        let (sender, lines) = sync_channel(limits::LOG_QUEUE);
        thread::Builder::new().spawn(|| write_lines(lines)).context(workers::NO_THREADS)?;
        let log = tracing_subscriber::fmt().json().flatten_event(true).with_target(false);
        let log = log.log_internal_errors(false).with_max_level(level);
        // It fails only if the process already has a log, which then gets our events.
        if log.with_writer(move || Queue(sender.clone())).try_init().is_ok() {
            // The usual hook would wait for standard error.
            std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
        }
        Ok(Self(()))
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        flush();
    }
}

/// Waits for the queue to empty, but not for long: there may be no reader.
pub fn flush() {
    let start = Instant::now();
    while WAITING.load(Ordering::SeqCst) > 0 && start.elapsed() < limits::LINGER {
        thread::sleep(Duration::from_millis(1));
    }
}

/// The formatter gives it a whole line at a time.
struct Queue(SyncSender<Vec<u8>>);

impl Write for Queue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        WAITING.fetch_add(1, Ordering::SeqCst);
        if self.0.try_send(line.into()).is_err() {
            DROPPED.inc();
            WAITING.fetch_sub(1, Ordering::SeqCst);
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write_lines(lines: Receiver<Vec<u8>>) {
    let mut output = Output { is_mid_line: false };
    let mut reported = 0;
    for line in lines {
        if output.write_line(&line).is_err() {
            DROPPED.inc();
        } else if WAITING.load(Ordering::SeqCst) == 1 && DROPPED.get() > reported {
            // The total, since this line can be lost too.
            reported = DROPPED.get();
            tracing::error!(dropped = reported, "log lines were dropped");
        }
        WAITING.fetch_sub(1, Ordering::SeqCst);
    }
}

/// Standard error, where a full disk can cut a line short.
struct Output {
    is_mid_line: bool,
}

impl Output {
    fn write_line(&mut self, line: &[u8]) -> io::Result<()> {
        if self.is_mid_line {
            self.write_all(b"\n")?;
        }
        self.write_all(line)
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let len = io::stderr().write(bytes)?;
        self.is_mid_line = bytes[..len].last().map_or(self.is_mid_line, |&last| last != b'\n');
        Ok(len)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
