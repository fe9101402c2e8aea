//! A log with a journal before it. A log's commit takes a dozen syncs, and the journal's takes one.
//!
//! The journal is a file in the log's folder, with a line of JSON for each record that is not yet known
//! to be in the log.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use lattisign_formats::words::shown;
use lattisign_log::Log;
use serde::de::IgnoredAny;

const JOURNAL: &str = "journal";

/// The audit trail's log, which nothing else adds to.
pub struct Trail {
    log: Log,
    journal: PathBuf,
    /// What the journal holds, and the index that the first of them will have.
    records: Vec<Vec<u8>>,
    first: u64,
    /// After a failure the journal may have a torn end, or the log may be broken.
    is_sound: bool,
}

impl Trail {
    /// Publishes what an earlier run left in the journal of this log's folder.
    pub fn open(mut log: Log, folder: &Path) -> Result<Self> {
        let journal = folder.join(JOURNAL);
        let text = lattisign_files::create_empty_file(&journal)
            .and_then(|()| lattisign_files::sync_folder(folder))
            .and_then(|()| std::fs::read(&journal))
            .with_context(|| format!("cannot open {}", shown(&journal)))?;
        let lines = text.split(|&byte| byte == b'\n').filter(|line| !line.is_empty());
        let (mut records, torn): (Vec<_>, Vec<_>) = lines
            .map(Vec::from)
            .partition(|line| serde_json::from_slice::<IgnoredAny>(line).is_ok());
        if !torn.is_empty() {
            // No reply was sent for one that a crash tore, but a disk may have spoilt another.
            tracing::warn!(lines = torn.len(), "dropped damaged lines of {}", shown(&journal));
        }
        let first = log.commit()?.size();
        // The earlier run may have stopped between its commit and emptying the journal.
        if ends_with(&log, &records)? {
            records.clear();
        }
        let mut trail = Self { log, journal, records, first, is_sound: false };
        trail.publish()?;
        Ok(trail)
    }

    /// Whether the log has everything, and the journal nothing.
    pub(super) fn is_published(&self) -> bool {
        self.is_sound && self.records.is_empty()
    }

    /// If this succeeds, they are durable. None may have a line feed.
    pub(super) fn add(&mut self, records: Vec<Vec<u8>>) -> Result<()> {
        if !self.is_sound {
            self.publish()?;
        }
        let mut lines = records.join(&b'\n');
        lines.push(b'\n');
        self.is_sound = false;
        self.change_journal(|mut file| file.write_all(&lines))?;
        self.is_sound = true;
        self.records.extend(records);
        Ok(())
    }

    /// Moves the journal's records into the log.
    pub(super) fn publish(&mut self) -> Result<()> {
        self.is_sound = false;
        // A commit that failed may have stored them all the same.
        if self.log.next_index()? == self.first {
            self.log.stage(&self.records)?;
        }
        self.first = self.log.commit()?.size();
        self.records.clear();
        self.change_journal(|file| file.set_len(0))?;
        self.is_sound = true;
        Ok(())
    }

    /// It is opened each time, so that nothing goes to a file that has been removed.
    fn change_journal(&self, change: impl FnOnce(&File) -> io::Result<()>) -> Result<()> {
        let file = File::options().write(true).open(&self.journal);
        let changed = file.and_then(|mut file| {
            file.seek(SeekFrom::End(0))?;
            change(&file)?;
            file.sync_data()
        });
        changed.with_context(|| format!("cannot write {}", shown(&self.journal)))
    }
}

fn ends_with(log: &Log, records: &[Vec<u8>]) -> Result<bool> {
    let size = log.checkpoint().size();
    let mut last = Vec::new();
    log.reader()?.read(size.saturating_sub(records.len() as u64)..size, |_, entry| {
        last.push(entry.to_vec());
        anyhow::Ok(())
    })?;
    Ok(last == records)
}
