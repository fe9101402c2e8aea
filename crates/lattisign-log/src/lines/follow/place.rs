//! One file, and how far it has been logged.

use alloc::vec::Vec;
use std::fs::File;
use std::io::{Seek, SeekFrom};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use lattisign_files::inode;
use lattisign_formats::lines::Lines;
use lattisign_formats::words::{cannot_read, shown};

use super::family::Member;
use super::mark::{Mark, modified};
use crate::Log;
use crate::lines::entries::{Entries, fitting, too_long};
use crate::lines::search::{SIGNATURE_LINES, leaf, longest_match};
use crate::tree::Hash;

/// What to do with a last line that has no ending.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    Awaited,
    Optional,
}

pub(super) struct Place {
    /// Its name when it was opened.
    pub(super) path: PathBuf,
    /// Nothing if no file holds the mark.
    file: Option<File>,
    pub(super) mark: Mark,
}

impl Place {
    pub(super) fn lost(mark: Mark) -> Self {
        Self { path: PathBuf::new(), file: None, mark }
    }

    pub(super) fn start(member: &Member) -> Result<Self> {
        let file = member.open().with_context(|| cannot_read(&member.path))?;
        Ok(Self::at(member, file, Mark::start(member.inode, member.modified)))
    }

    pub(super) fn at(member: &Member, file: File, mut mark: Mark) -> Self {
        mark.inode = member.inode;
        mark.modified = member.modified;
        Self { path: member.path.clone(), file: Some(file), mark }
    }

    pub(super) fn is_open(&self) -> bool {
        self.file.is_some()
    }

    pub(super) fn was_emptied(&self) -> Result<bool> {
        let fits = self.file.as_ref().map_or(Ok(true), |file| self.mark.fits(file));
        Ok(!fits.with_context(|| cannot_read(&self.path))?)
    }

    /// Stages lines until the deadline, and returns whether there were any. It stops if the file is emptied.
    pub(super) fn take(
        &mut self,
        log: &mut Log,
        ending: Ending,
        deadline: Instant,
    ) -> Result<bool> {
        let Some(mut file) = self.file.as_ref() else { return Ok(false) };
        let unreadable = || cannot_read(&self.path);
        let start = self.mark;
        if file.metadata().with_context(unreadable)?.len() <= start.offset {
            return Ok(false);
        }
        file.seek(SeekFrom::Start(start.offset)).with_context(unreadable)?;
        let lines = Lines::records(shown(&self.path), file);
        let lines = if ending == Ending::Awaited { lines.growing() } else { lines };
        let mut entries = Entries::new(lines, log.hasher, log.contents());
        while let Some(batch) = entries.next()? {
            if let Some(misfit) = entries.lines.misfit().filter(|_| start.offset == 0) {
                bail!(misfit);
            }
            let batch = batch.entries();
            let count = fitting(&batch);
            let offset = match count == batch.len() {
                true => start.offset + entries.lines.position(),
                false => self.offset_after(file, count as u64)?,
            };
            let Some(mark) = self.advanced(file, offset, count as u64).with_context(unreadable)?
            else {
                break;
            };
            log.stage_entries(&batch[..count])?;
            self.mark = mark;
            if count < batch.len() {
                return Err(too_long(&shown(&self.path), mark.lines + 1));
            }
            if Instant::now() >= deadline {
                break;
            }
        }
        Ok(self.mark.offset > start.offset)
    }

    /// Moves past the file's first lines, if they are the log's last records.
    pub(super) fn pass_over(&mut self, log: &Log) -> Result<bool> {
        let Some(mut file) = self.file.as_ref() else { return Ok(false) };
        file.rewind().with_context(|| cannot_read(&self.path))?;
        let mut entries =
            Entries::new(Lines::records(shown(&self.path), file), log.hasher, log.contents());
        let mut next_leaves = || -> Result<Vec<Hash>> {
            Ok(log.hasher.leaves(&entries.next()?.unwrap_or_default().entries()))
        };
        let mut reader = log.reader()?;
        let size = reader.checkpoint().size();
        let mut leaves = next_leaves()?;
        let opening = &leaves[..leaves.len().min(SIGNATURE_LINES)];
        let Some(found) = longest_match(&mut reader, opening)? else { return Ok(false) };
        let mut index = found.start;
        while index < size {
            if leaves.is_empty() {
                return Ok(false);
            }
            for (line, at) in leaves.iter().zip(index..size) {
                if *line != leaf(&mut reader, at)? {
                    return Ok(false);
                }
            }
            index += leaves.len() as u64;
            leaves = next_leaves()?;
        }
        let count = size - found.start;
        let offset = self.offset_after(file, count)?;
        self.mark = self.mark.at(file, offset, count).with_context(|| cannot_read(&self.path))?;
        Ok(true)
    }

    /// Where so many lines after the mark end.
    fn offset_after(&self, mut file: &File, count: u64) -> Result<u64> {
        file.seek(SeekFrom::Start(self.mark.offset)).with_context(|| cannot_read(&self.path))?;
        let mut lines = Lines::records(shown(&self.path), file);
        (0..count).try_for_each(|_| lines.next_long_line(|_| {}).map(drop))?;
        Ok(self.mark.offset + lines.position())
    }

    /// The mark after some lines that were just read, or nothing if the file was emptied meanwhile.
    fn advanced(&self, mut file: &File, offset: u64, lines: u64) -> std::io::Result<Option<Mark>> {
        let reading_at = file.stream_position()?;
        let mut mark = self.mark.at(file, offset, self.mark.lines + lines)?;
        let about = file.metadata()?;
        let is_intact = about.len() >= offset && self.mark.fits(file)?;
        // An unpacked file has a time of its own.
        if inode(&about, || file.try_clone()) == mark.inode {
            mark.modified = modified(&about);
        }
        file.seek(SeekFrom::Start(reading_at))?;
        Ok(is_intact.then_some(mark))
    }
}
