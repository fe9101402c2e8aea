//! A place in a file, known by the bytes before it, so that it is found again after a rename, a copy or gzip.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::time::UNIX_EPOCH;

use crate::note::spelling;
use crate::tree::{Hash, digest};

/// Bytes that are hashed, at the file's start and before the place.
const WINDOW: u64 = 1024;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Mark {
    pub(super) inode: u64,
    /// The file's time, when it was last read.
    pub(super) modified: u64,
    /// 0 stands for the start of the first file written after `modified`.
    pub(super) offset: u64,
    pub(super) lines: u64,
    head: Hash,
    tail: Hash,
}

/// In nanoseconds.
pub(super) fn modified(about: &Metadata) -> u64 {
    let time = about.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    time.unwrap_or_default().as_nanos() as u64
}

/// Up to a window of bytes.
pub(super) fn opening(reader: impl Read, len: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(len.min(WINDOW)).read_to_end(&mut bytes).map(|_| bytes)
}

fn window(mut file: &File, end: u64) -> io::Result<Hash> {
    file.seek(SeekFrom::Start(end.saturating_sub(WINDOW)))?;
    Ok(digest(&[&opening(file, end)?]))
}

impl Mark {
    pub(super) fn start(inode: u64, modified: u64) -> Self {
        Self { inode, modified, head: digest(&[]), tail: digest(&[]), ..Self::default() }
    }

    /// Further on in the same file.
    pub(super) fn at(self, file: &File, offset: u64, lines: u64) -> io::Result<Self> {
        let head = window(file, offset.min(WINDOW))?;
        Ok(Self { offset, lines, head, tail: window(file, offset)?, ..self })
    }

    pub(super) fn fits(&self, file: &File) -> io::Result<bool> {
        Ok(file.metadata()?.len() >= self.offset
            && self.at(file, self.offset, self.lines)? == *self)
    }

    /// Whether a file starts as the marked one did.
    pub(super) fn opens(&self, reader: impl Read) -> io::Result<bool> {
        Ok(self.offset > 0 && digest(&[&opening(reader, self.offset)?]) == self.head)
    }

    pub(super) fn parse(text: &str) -> Option<Self> {
        let mut fields = text.split(',');
        Some(Self {
            inode: fields.next()?.parse().ok()?,
            modified: fields.next()?.parse().ok()?,
            offset: fields.next()?.parse().ok()?,
            lines: fields.next()?.parse().ok()?,
            head: spelling::hash(fields.next()?)?,
            tail: spelling::hash(fields.next()?)?,
        })
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { inode, modified, offset, lines, head, tail } = self;
        let [head, tail]: [String; 2] = [head, tail].map(|hash| spelling::base64(hash));
        write!(f, "{inode},{modified},{offset},{lines},{head},{tail}")
    }
}
