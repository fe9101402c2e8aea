//! Comparing text files with a log, and saying how they first differ.

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::format;
use alloc::string::String;
use alloc::vec::{self, Vec};
use core::ops::Range;
use std::io::Read;

use anyhow::{Context, Result};
use lattisign_formats::lines::Lines;

use super::entries::{Entries, unpacked};
use super::search::{SIGNATURE_LINES, leaf, longest_match};
use crate::tree::Hash;
use crate::tree::hasher::Hasher;
use crate::tree::tiles::Tiles;
use crate::{Contents, Reader};

/// Lines by which a file that seems newer than the log is known for an older one.
const OLDER_FILE_LINES: usize = 16;

/// Which record the first line should be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    At(u64),
    /// Wherever the first lines are in the log.
    Anywhere,
}

pub struct Comparison {
    /// The records that the lines match, up to any fault.
    pub covered: Range<u64>,
    /// Lines after the log's last record.
    pub unlogged: u64,
    pub fault: Option<Fault>,
}

pub struct Fault {
    pub file: String,
    /// From 1. If the files end too soon, the one after their last.
    pub line: u64,
    pub change: Change,
    /// What else seems wrong with that file.
    pub oddity: Option<String>,
}

/// What happened at the first line that is not the record expected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Changed,
    /// The record is nowhere in the rest of the files.
    Removed,
    Added,
    /// The record comes later in the files, and the line later in the log.
    Moved,
    /// The files end here, and the log does not.
    CutShort,
    /// The files begin at this record instead.
    StartsAt(u64),
    /// This file comes last, but begins at this record, before those that were compared.
    Older(u64),
    /// The first line is no record at all.
    Unknown,
}

/// The files are named, oldest first, and may be gzipped.
pub fn compare(
    reader: &mut Reader,
    files: Vec<(String, Box<dyn Read>)>,
    start: Start,
) -> Result<Comparison> {
    let size = reader.checkpoint().size();
    let mut lines = Leaves::new(files, reader.tree.hasher(), reader.contents()?);
    let opening = lines.peek(SIGNATURE_LINES)?;
    let first = match start {
        Start::At(first) => reader.checkpoint().require_record(first).map(|()| first)?,
        Start::Anywhere => match longest_match(reader, &opening)? {
            Some(found) => found.start,
            None if opening.is_empty() => 0,
            None => return Ok(lines.fault(0..0, lines.ahead[0], Change::Unknown)),
        },
    };
    let mut last = Line::default();
    for index in first..size {
        let record = leaf(reader, index)?;
        let Some(line) = lines.next()? else {
            let after = Line { number: last.number + 1, ..last };
            return Ok(lines.fault(first..index, after, Change::CutShort));
        };
        if line.leaf != record {
            let change = match diagnose(reader, index, line.leaf, &mut lines)? {
                change @ (Change::Removed | Change::Added) if index == first => {
                    let found = longest_match(reader, &opening)?.map(|found| found.start);
                    let is_earlier = |found: &u64| (change == Change::Added) == (*found < first);
                    found.filter(is_earlier).map_or(change, Change::StartsAt)
                }
                change => change,
            };
            return Ok(lines.fault(first..index, line, change));
        }
        last = line;
    }
    let mut unlogged = 0;
    while let Some(line) = lines.next()? {
        if line.number == 1
            && first > 0
            && let Some(start) = start_of_file(reader, line, &mut lines)?
            && start < first
        {
            return Ok(lines.fault(first..size, line, Change::Older(start)));
        }
        unlogged += 1;
    }
    Ok(Comparison { covered: first..size, unlogged, fault: None })
}

/// How many of these files come before the one with which the log begins, unless they are all empty.
pub fn count_before_log(
    reader: &mut Reader,
    files: impl Iterator<Item = Box<dyn Read>>,
    start: Start,
) -> Result<usize> {
    let size = reader.checkpoint().size();
    let mut has_older_lines = false;
    let mut is_within_log = false;
    for (index, file) in files.enumerate() {
        let files = Vec::from([(String::new(), file)]);
        let mut lines = Leaves::new(files, reader.tree.hasher(), reader.contents()?);
        let Ok(opening) = lines.peek(OLDER_FILE_LINES) else {
            has_older_lines = true;
            continue;
        };
        let shared = size.min(opening.len() as u64);
        if shared == 0 {
            continue;
        }
        let first_records: Result<Vec<_>, _> =
            (0..shared).map(|index| leaf(reader, index)).collect();
        if opening.starts_with(&first_records?) {
            // After a file that lies within the log, a short one may only repeat the log's first lines.
            let is_repeat = is_within_log && shared < size.min(OLDER_FILE_LINES as u64);
            return Ok(if has_older_lines && !is_repeat { index } else { 0 });
        }
        is_within_log = is_within_log || find_whole(reader, &opening)?.is_some();
        if is_within_log && matches!(start, Start::Anywhere) {
            break;
        }
        has_older_lines = true;
    }
    Ok(0)
}

/// Where the log has all the first few lines of the file that `line` opens.
fn start_of_file(reader: &mut Reader, line: Line, rest: &mut Leaves) -> Result<Option<u64>> {
    rest.look_ahead(OLDER_FILE_LINES)?;
    let in_file = [&line].into_iter().chain(&rest.ahead).take_while(|next| next.file == line.file);
    let opening = Vec::from_iter(in_file.take(OLDER_FILE_LINES).map(|line| line.leaf));
    find_whole(reader, &opening)
}

/// Where the log first has all these, in a row.
fn find_whole(reader: &mut Reader, leaves: &[Hash]) -> Result<Option<u64>> {
    let found = longest_match(reader, leaves)?;
    Ok(found
        .filter(|found| found.end - found.start == leaves.len() as u64)
        .map(|found| found.start))
}

/// Counts the line and the record in the rest of both sides, so that repeated lines do not mislead.
fn diagnose(reader: &mut Reader, index: u64, line: Hash, rest: &mut Leaves) -> Result<Change> {
    let record = leaf(reader, index)?;
    let mut extra_lines = 1i64;
    let mut extra_records = 0i64;
    for index in index..reader.checkpoint().size() {
        let logged = leaf(reader, index)?;
        extra_lines -= i64::from(logged == line);
        extra_records += i64::from(logged == record);
    }
    while let Some(later) = rest.next()? {
        extra_lines += i64::from(later.leaf == line);
        extra_records -= i64::from(later.leaf == record);
    }
    Ok(match (extra_lines > 0, extra_records > 0) {
        (true, true) => Change::Changed,
        (true, false) => Change::Added,
        (false, true) => Change::Removed,
        (false, false) => Change::Moved,
    })
}

#[derive(Clone, Copy, Default)]
struct Line {
    leaf: Hash,
    file: usize,
    number: u64,
}

/// The lines of all the files, as leaves.
struct Leaves {
    waiting: vec::IntoIter<(String, Box<dyn Read>)>,
    /// The name and the oddity of each file that has been opened.
    opened: Vec<(String, Option<String>)>,
    current: Option<Entries<'static>>,
    ahead: VecDeque<Line>,
    hasher: Hasher,
    contents: Contents,
}

impl Leaves {
    fn new(files: Vec<(String, Box<dyn Read>)>, hasher: Hasher, contents: Contents) -> Self {
        let waiting = files.into_iter();
        Self {
            waiting,
            opened: Vec::new(),
            current: None,
            ahead: VecDeque::new(),
            hasher,
            contents,
        }
    }

    fn next(&mut self) -> Result<Option<Line>> {
        self.look_ahead(1)?;
        Ok(self.ahead.pop_front())
    }

    /// The next few, which stay to be read.
    fn peek(&mut self, count: usize) -> Result<Vec<Hash>> {
        self.look_ahead(count)?;
        Ok(self.ahead.iter().take(count).map(|line| line.leaf).collect())
    }

    /// Until so many are at hand, or the files end.
    fn look_ahead(&mut self, count: usize) -> Result<()> {
        while self.ahead.len() < count {
            let Some(entries) = &mut self.current else {
                let Some((name, file)) = self.waiting.next() else { break };
                let text = unpacked(file).with_context(|| format!("cannot read {name}"))?;
                self.opened.push((name.clone(), None));
                self.current =
                    Some(Entries::new(Lines::records(name, text), self.hasher, self.contents));
                continue;
            };
            let before = entries.lines.count();
            let Some(batch) = entries.next()? else {
                self.current = None;
                continue;
            };
            // A line that is far too long was left unread.
            if entries.lines.count() == before {
                entries.lines.next_long_line(|_| {})?;
            }
            let file = self.opened.len() - 1;
            self.opened[file].1 = entries.lines.oddity();
            let numbered =
                self.hasher.leaves(&batch.entries()).into_iter().zip(before as u64 + 1..);
            self.ahead.extend(numbered.map(|(leaf, number)| Line { leaf, file, number }));
        }
        Ok(())
    }

    fn fault(&self, covered: Range<u64>, line: Line, change: Change) -> Comparison {
        let (file, oddity) = self.opened.get(line.file).cloned().unwrap_or_default();
        Comparison {
            covered,
            unlogged: 0,
            fault: Some(Fault { file, line: line.number, change, oddity }),
        }
    }
}
