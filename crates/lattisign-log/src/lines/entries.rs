//! Lines as a log's entries, in batches.

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;
use std::fs::File;
use std::io::{self, Read, Seek, Write};

use anyhow::{Error, Result, anyhow};
use flate2::read::MultiGzDecoder;
use lattisign_formats::lines::{Lines, TooLong};
use lattisign_formats::words::shown;
use sha2::{Digest, Sha256};

use crate::files::{Contents, MAX_RECORD_LEN};
use crate::tree::hasher::Hasher;

/// `Lines` sizes a batch for so many threads. This asks for its largest.
const LARGEST_BATCH: usize = usize::MAX;

pub(super) struct Entries<'a> {
    pub(super) lines: Lines<'a>,
    hasher: Hasher,
    contents: Contents,
}

/// The entries of consecutive lines. It borrows nothing, so that another thread may take it.
#[derive(Default)]
pub(super) struct Batch {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Batch {
    fn of(entries: &[impl AsRef<[u8]>]) -> Self {
        let mut batch = Self::default();
        batch.bytes.reserve_exact(entries.iter().map(|entry| entry.as_ref().len()).sum());
        for entry in entries {
            batch.bytes.extend_from_slice(entry.as_ref());
            batch.ends.push(batch.bytes.len());
        }
        batch
    }

    pub(super) fn entries(&self) -> Vec<&[u8]> {
        let starts = [0].iter().chain(&self.ends);
        starts.zip(&self.ends).map(|(&start, &end)| &self.bytes[start..end]).collect()
    }
}

impl<'a> Entries<'a> {
    pub(super) fn new(lines: Lines<'a>, hasher: Hasher, contents: Contents) -> Self {
        Self { lines, hasher, contents }
    }

    /// Unless the log keeps digests, an entry may be too long for it, and is then cut short, but still too long.
    pub(super) fn next(&mut self) -> Result<Option<Batch>> {
        let digests = self.contents == Contents::Digests;
        match self.lines.next_batch(LARGEST_BATCH) {
            Ok(Some(lines)) if digests => Ok(Some(Batch::of(&self.hasher.digests(&lines)))),
            Ok(lines) => Ok(lines.map(|lines| Batch::of(&lines))),
            Err(error) if !error.is::<TooLong>() => Err(error),
            Err(_) if digests => {
                let mut digest = Sha256::new();
                let is_whole = self.lines.next_long_line(|piece| digest.update(piece))?;
                Ok(is_whole.then(|| Batch::of(&[digest.finalize()])))
            }
            // It may never end, so it is left unread.
            Err(_) => Ok(Some(Batch::of(&[vec![0; MAX_RECORD_LEN + 1]]))),
        }
    }
}

/// How many of these a log can take, from the first.
pub(super) fn fitting(entries: &[&[u8]]) -> usize {
    entries.iter().take_while(|entry| entry.len() <= MAX_RECORD_LEN).count()
}

pub(super) fn too_long(name: &str, line: u64) -> Error {
    anyhow!(
        "{name}, line {line}: it is over the limit of {MAX_RECORD_LEN} bytes for a record: \
         split it, or use a log made with `log init --digests`, which takes any length"
    )
}

/// The bytes, unpacked if they start as gzip does.
pub(super) fn unpacked<'a>(reader: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let (is_gzip, whole) = detect_gzip(reader)?;
    Ok(if is_gzip { Box::new(MultiGzDecoder::new(whole)) } else { Box::new(whole) })
}

/// The same, but unpacked before any is read: only gzip's last bytes show whether the others are sound.
pub(super) fn unpacked_and_checked<'a>(reader: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let (is_gzip, whole) = detect_gzip(reader)?;
    Ok(if is_gzip { Box::new(spooled(MultiGzDecoder::new(whole))?) } else { Box::new(whole) })
}

/// A copy in a file that has no name.
pub(super) fn spooled(reader: impl Read) -> io::Result<File> {
    let no_room = |why| {
        let folder = shown(&std::env::temp_dir());
        io::Error::other(alloc::format!("it cannot be unpacked in {folder}: {why}"))
    };
    let mut copy = tempfile::tempfile().map_err(no_room)?;
    lattisign_files::read_pieces(reader, |piece| copy.write_all(piece).map_err(no_room))?;
    copy.rewind()?;
    Ok(copy)
}

fn detect_gzip(mut reader: impl Read) -> io::Result<(bool, impl Read)> {
    let mut start = Vec::new();
    reader.by_ref().take(2).read_to_end(&mut start)?;
    Ok((start == [0x1f, 0x8b], io::Cursor::new(start).chain(reader)))
}
