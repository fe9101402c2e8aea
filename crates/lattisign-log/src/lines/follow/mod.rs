//! Logging a file's lines as it grows and is rotated, each line once.
//!
//! The place reached is committed with the records, so the two always agree.

mod family;
mod mark;
mod place;
#[cfg(test)]
mod tests;

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};
use lattisign_files::inode;
use lattisign_formats::words::{cannot_read, shown};

use self::family::{Age, Member, locate};
use self::mark::{Mark, opening};
use self::place::{Ending, Place};
use crate::Log;
use crate::note::spelling;
use crate::tree::digest;

/// How long lines are taken for one commit.
const STINT: Duration = Duration::from_millis(400);
/// A copy younger than this may be of a file that is about to be emptied.
const COPYING: Duration = Duration::from_secs(2);

pub struct Follower {
    live: PathBuf,
    current: Place,
    /// The file before. A program may go on writing there for a while.
    previous: Option<Place>,
    /// The files, when they last had nothing more to give.
    exhausted: Vec<Member>,
    /// An earlier run looked for this file, and rotation shows that it has been there.
    was_rotated: bool,
    /// What the user must be told: doubts about lines lost or doubled.
    pub notices: Vec<String>,
    /// Whether one of those was of a file that is missing, edited or unreadable.
    pub has_gap: bool,
}

impl Follower {
    /// Goes on from where the log last followed this file, or else from its first line that is not logged.
    ///
    /// A line that is logged twice stays so. If the log ends with something else, `is_new` must vouch for the file.
    pub fn new(log: &mut Log, live: &Path, is_new: bool) -> Result<Self> {
        let is_special = live.metadata().is_ok_and(|about| !about.is_file());
        ensure!(!is_special, "{} is not a plain file: for a pipe, use `log append`", shown(live));
        let family = list(live)?;
        let (_, bookmark) = log.staged()?;
        let (name, marks) = bookmark.split_once(' ').unwrap_or_default();
        let mut marks = marks.split(' ').map(Mark::parse);
        let newest =
            family.iter().filter(|member| member.age != Age::Live).map(|member| member.modified);
        let is_resumed = name == hashed_name(live);
        let mut follower = Self {
            live: live.into(),
            current: Place::lost(Mark::start(0, newest.max().unwrap_or(0))),
            previous: None,
            exhausted: Vec::new(),
            was_rotated: is_resumed && family.iter().any(Member::is_rotated),
            notices: Vec::new(),
            has_gap: false,
        };
        match marks.next().flatten() {
            Some(mark) if is_resumed => follower.resume(&family, mark, marks.next().flatten()),
            Some(mark) if mark.offset > 0 => ensure!(
                is_new,
                "the log follows a file of another name: to leave that for {}, add --new-file",
                shown(live)
            ),
            _ => ensure!(
                follower.begin(log, &family)? || is_new,
                "the log's last records are not the first lines of {}, nor of a rotated form: \
                 to log it from its first line all the same, add --new-file",
                shown(live)
            ),
        }
        Ok(follower)
    }

    /// Whether the log has lines from following a file of this name, or of its name before rotation.
    pub fn has_followed(log: &mut Log, file: &Path) -> Result<bool> {
        let (_, bookmark) = log.staged()?;
        let mut words = bookmark.split(' ');
        let name = words.next().unwrap_or_default();
        let is_named = family::origins(file).iter().any(|live| hashed_name(live) == name);
        Ok(is_named && words.filter_map(Mark::parse).any(|mark| mark.offset > 0))
    }

    /// Whether an earlier run has followed this file, or logged some of its lines.
    pub fn has_begun(&self) -> bool {
        self.was_rotated || self.current.mark.offset > 0
    }

    /// Stages the lines that have arrived, and returns whether more may be waiting.
    /// Whether or not it fails, commit next: what was staged and the place reached agree.
    pub fn stage(&mut self, log: &mut Log) -> Result<bool> {
        let deadline = Instant::now() + STINT;
        let result = (|| {
            while self.step(log, deadline)? {
                if Instant::now() >= deadline {
                    return Ok(true);
                }
            }
            Ok(false)
        })();
        // The log dropped what was staged, so our place is ahead of it.
        if result.as_ref().is_err_and(anyhow::Error::is::<crate::Error>) {
            return result;
        }
        let marks =
            [&self.current].into_iter().chain(&self.previous).map(|place| place.mark.to_string());
        let words = Vec::from_iter([hashed_name(&self.live)].into_iter().chain(marks));
        log.stage_bookmark(words.join(" "))?;
        result
    }

    /// Whether it is known where to begin: `append` may have logged a file's start already.
    fn begin(&mut self, log: &mut Log, family: &[Member]) -> Result<bool> {
        if log.next_index()? == 0 {
            let older = family.iter().rfind(|member| member.is_rotated() && member.len > 0);
            self.notices.extend(older.map(|older| {
                format!("{} and any older file are left out, since they were rotated before the log began", shown(&older.path))
            }));
            return Ok(true);
        }
        // A crash may have left records unpublished.
        log.commit()?;
        for member in family.iter().rev().filter(|member| member.age != Age::Unknown) {
            let mut place = Place::start(member)?;
            if place.pass_over(log)? {
                let name = shown(&member.path);
                self.notices
                    .push(format!("the log already holds {name} up to line {}", place.mark.lines));
                self.current = place;
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn resume(&mut self, family: &[Member], mark: Mark, previous: Option<Mark>) {
        self.current = Place::lost(mark);
        if mark.offset > 0 {
            self.relocate(family);
        }
        let rotated = || family.iter().filter(|member| member.age != Age::Live);
        if self.current.path == self.live
            && let Some(twin) = rotated().next_back()
            && twin.modified > mark.modified
            && twin.holding(&mark).is_some()
        {
            self.notices.push(format!(
                "{} starts with the same lines as {}: if it was emptied and they were written again, the second ones are not logged",
                shown(&self.live),
                shown(&twin.path)
            ));
        }
        self.previous =
            previous.filter(|previous| previous.inode != mark.inode).and_then(|previous| {
                let member = rotated().find(|member| member.inode == previous.inode)?;
                Some(Place::at(member, member.holding(&previous)?, previous))
            });
    }

    /// Looks for the current place in other files.
    fn relocate(&mut self, family: &[Member]) {
        let mark = self.current.mark;
        let name = shown(&self.live);
        let Some((member, file)) = locate(family, &mark) else {
            self.notices.push(format!(
                "no file holds {name} as it was at line {}. If it was edited, its lines will be logged again. \
                 If it was deleted or moved away, later lines may be lost",
                mark.lines
            ));
            self.notices.extend(family::unreadable(family, &mark));
            self.has_gap = true;
            self.current = Place::lost(mark);
            return;
        };
        let was_emptied = |live: &Member| live.age == Age::Live && live.inode == mark.inode;
        if member.inode != mark.inode && member.age == Age::Live {
            self.notices.push(format!(
                "{name} is a new file with the same start, so its lines up to {} are taken as logged",
                mark.lines
            ));
        } else if member.inode != mark.inode && family.iter().any(was_emptied) {
            self.notices.push(format!(
                "if {name} was emptied after it was copied to {}, nobody can know of lines written in between",
                shown(&member.path)
            ));
        }
        self.current = Place::at(member, file, mark);
    }

    /// Whether it got anywhere.
    fn step(&mut self, log: &mut Log, deadline: Instant) -> Result<bool> {
        if let Some(previous) = &mut self.previous
            && previous.take(log, Ending::Awaited, deadline)?
        {
            let notice = format!(
                "lines reached the file before {} after it had begun, so they are logged out of the files' order",
                shown(&self.live)
            );
            self.notices.push(notice);
            return Ok(true);
        }
        if self.current.take(log, Ending::Awaited, deadline)? {
            return Ok(true);
        }
        if self.current.was_emptied()? {
            self.relocate(&list(&self.live)?);
            return Ok(true);
        }
        let live = self.live.metadata().map(|about| inode(&about, || File::open(&self.live)));
        let is_live = live.is_ok_and(|live| live == self.current.mark.inode);
        if is_live && self.current.is_open() {
            return Ok(false);
        }
        self.move_on(log, deadline)
    }

    /// To the next file that has a line.
    fn move_on(&mut self, log: &mut Log, deadline: Instant) -> Result<bool> {
        let family = list(&self.live)?;
        if family == self.exhausted {
            return Ok(false);
        }
        let mark = self.current.mark;
        let found = self.current.is_open().then(|| locate(&family, &mark)).flatten();
        let is_later = |member: &&Member| match &found {
            _ if member.age == Age::Live => true,
            Some((found, _)) => member.follows_on_from(found),
            None => {
                let is_the_same =
                    || member.read().and_then(|text| mark.opens(text)).unwrap_or(false);
                member.is_rotated() && member.modified > mark.modified && !is_the_same()
            }
        };
        if found.as_ref().is_some_and(|(found, _)| found.age == Age::Live) {
            self.relocate(&family);
            return Ok(true);
        }
        for member in family.iter().filter(is_later).filter(|member| member.len > 0) {
            let opened = Place::start(member);
            // Rotation may have renamed it meanwhile, or be copying it now.
            if !same_files(&family, &list(&self.live)?) || self.is_being_copied(member) {
                return Ok(false);
            }
            let mut next = opened?;
            // The program has moved on, so the old file's last line will get no ending.
            if self.current.take(log, Ending::Optional, deadline)? {
                return Ok(true);
            }
            let ending = if member.age == Age::Live { Ending::Awaited } else { Ending::Optional };
            let taken = next.take(log, ending, deadline);
            if next.mark.offset > 0 {
                if let Some((last, _)) = &found {
                    let before = self.notices.len();
                    self.notices.extend(family::gap(&family, last, member));
                    self.notices.extend(family::unreadable(&family, &mark));
                    self.has_gap |= self.notices.len() > before;
                }
                self.previous =
                    Some(core::mem::replace(&mut self.current, next)).filter(Place::is_open);
            }
            if taken? {
                return Ok(true);
            }
        }
        self.exhausted = family;
        Ok(false)
    }

    fn is_being_copied(&self, copy: &Member) -> bool {
        let age = UNIX_EPOCH
            .elapsed()
            .unwrap_or_default()
            .saturating_sub(Duration::from_nanos(copy.modified));
        let start = |path: &Path| File::open(path).and_then(|file| opening(file, copy.len)).ok();
        copy.age != Age::Live && age < COPYING && start(&copy.path) == start(&self.live)
    }
}

/// The files that rotation has made of this one, oldest first.
pub fn rotated_forms(live: &Path) -> Result<Vec<PathBuf>> {
    Ok(list(live)?.into_iter().filter(Member::is_rotated).map(|member| member.path).collect())
}

/// The state may be published, and a name may hold any bytes.
fn hashed_name(live: &Path) -> String {
    spelling::base64(&digest(&[live.file_name().unwrap_or_default().as_encoded_bytes()]))
}

fn list(live: &Path) -> Result<Vec<Member>> {
    family::list(live).with_context(|| cannot_read(lattisign_files::parent(live)))
}

/// They may have grown.
fn same_files(before: &[Member], after: &[Member]) -> bool {
    let identity = |member: &Member| (member.path.clone(), member.inode);
    before.iter().map(identity).eq(after.iter().map(identity))
}
