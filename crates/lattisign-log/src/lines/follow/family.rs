//! A file and what rotation has made of it, oldest first.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use lattisign_files::inode;
use lattisign_formats::words::shown;

use super::mark::{Mark, modified};
use crate::lines::entries::{spooled, unpacked};

/// A shorter run of digits counts rotations, and a longer one is a date.
const DATE_DIGITS: usize = 6;

/// Names order the files. Their times would not: compressing one may change it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Age {
    /// As `app.log.old`. It may hold a marked place, but is never read otherwise.
    Unknown,
    /// As `app.log-20270101`.
    Dated(String),
    /// As `app.log.2`.
    Numbered(Reverse<u32>),
    Live,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Member {
    pub(super) path: PathBuf,
    pub(super) age: Age,
    /// False for such as `app.2.log`, which may as well be another program's.
    pub(super) extends_name: bool,
    /// A rotated form that is packed in a way that we do not read.
    is_unreadable: bool,
    pub(super) inode: u64,
    pub(super) modified: u64,
    pub(super) len: u64,
}

pub(super) fn list(live: &Path) -> io::Result<Vec<Member>> {
    let live_name = live.file_name().unwrap_or_default().to_string_lossy();
    let stem = live.file_stem().unwrap_or_default().to_string_lossy();
    let extension = &live_name[stem.len()..];
    let mut family = Vec::new();
    for entry in fs::read_dir(lattisign_files::parent(live))? {
        let file_name = entry?.file_name();
        let name = file_name.to_string_lossy();
        let Some(suffix) = name.strip_prefix(&*stem) else { continue };
        let path = live.with_file_name(&file_name);
        // While both exist, gzip is still at work.
        let is_unfinished = name.ends_with(".gz") && path.with_extension("").exists();
        let Some(about) = path.metadata().ok().filter(|about| about.is_file() && !is_unfinished)
        else {
            continue;
        };
        family.push(Member {
            inode: inode(&about, || File::open(&path)),
            path,
            age: if name == live_name { Age::Live } else { age(suffix, extension) },
            is_unreadable: is_packed_otherwise(suffix, extension),
            extends_name: name.starts_with(&*live_name),
            modified: modified(&about),
            len: about.len(),
        });
    }
    // The live name may be a link to a dated file.
    let live_inode = family.iter().find(|member| member.age == Age::Live).map(|live| live.inode);
    family.retain(|member| member.age == Age::Live || Some(member.inode) != live_inode);
    family.sort_by(|a, b| (&a.age, &a.path).cmp(&(&b.age, &b.path)));
    Ok(family)
}

/// `suffix` is what follows the stem, and has the extension at its start or its end.
fn age(suffix: &str, extension: &str) -> Age {
    let suffix = suffix.strip_suffix(".gz").unwrap_or(suffix);
    let tag = suffix.strip_prefix(extension).or(suffix.strip_suffix(extension)).unwrap_or_default();
    let digits = tag.bytes().filter(u8::is_ascii_digit).count();
    let is_date =
        tag.starts_with(['.', '-', '_']) && tag.chars().all(|c| "0123456789.-_T:".contains(c));
    match tag.strip_prefix('.').and_then(|number| number.parse().ok()) {
        _ if is_date && digits >= DATE_DIGITS => Age::Dated(tag.into()),
        Some(number) => Age::Numbered(Reverse(number)),
        None => Age::Unknown,
    }
}

/// This file, and those that it would be a rotated form of.
pub(super) fn origins(file: &Path) -> Vec<PathBuf> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let splits = name.char_indices().map(|(index, _)| name.split_at(index));
    let rotated = splits.filter(|(_, suffix)| age(suffix, "") != Age::Unknown);
    rotated.map(|(live, _)| file.with_file_name(live)).chain([file.into()]).collect()
}

fn is_packed_otherwise(suffix: &str, extension: &str) -> bool {
    let packings = [".xz", ".zst", ".bz2", ".lz4", ".zip"];
    let bare = packings.into_iter().find_map(|packing| suffix.strip_suffix(packing));
    bare.is_some_and(|bare| bare == extension || age(bare, extension) != Age::Unknown)
}

impl Member {
    /// Whether its name leaves no doubt that it is an older form of the live file.
    pub(super) fn is_rotated(&self) -> bool {
        self.extends_name && !matches!(self.age, Age::Unknown | Age::Live)
    }

    /// Whether one rotation scheme named both.
    pub(super) fn follows_on_from(&self, earlier: &Self) -> bool {
        let is_alike = core::mem::discriminant(&self.age) == core::mem::discriminant(&earlier.age);
        self.age > earlier.age && is_alike && self.extends_name == earlier.extends_name
    }

    pub(super) fn read(&self) -> io::Result<impl Read> {
        unpacked(File::open(&self.path)?)
    }

    /// A gzipped one is unpacked into a file that has no name.
    pub(super) fn open(&self) -> io::Result<File> {
        if self.age == Age::Live || self.path.extension().is_none_or(|extension| extension != "gz")
        {
            return File::open(&self.path);
        }
        spooled(self.read()?)
    }

    /// Opens it if it holds the marked place. One that cannot be read does not.
    pub(super) fn holding(&self, mark: &Mark) -> Option<File> {
        mark.opens(self.read().ok()?).ok()?.then_some(())?;
        self.open().ok().filter(|file| mark.fits(file).unwrap_or(false))
    }
}

/// Where the marked place is now: in the same file, or in its newest copy, or in a new file of the live name.
pub(super) fn locate<'a>(family: &'a [Member], mark: &Mark) -> Option<(&'a Member, File)> {
    let mut candidates = Vec::from_iter(family.iter().rev());
    candidates.sort_by_key(|member| (member.inode != mark.inode, member.age == Age::Live));
    candidates.into_iter().find_map(|member| Some((member, member.holding(mark)?)))
}

/// A notice, if the numbers skip between two files.
pub(super) fn gap(family: &[Member], earlier: &Member, later: &Member) -> Option<String> {
    let Age::Numbered(Reverse(first)) = earlier.age else { return None };
    let last = if let Age::Numbered(Reverse(last)) = later.age { last } else { 0 };
    let is_present = |n: &u32| family.iter().any(|member| member.age == Age::Numbered(Reverse(*n)));
    let missing = (last + 1..first).rev().find(|n| !is_present(n))?;
    let [earlier, later] = [earlier, later].map(|member| shown(&member.path));
    Some(format!(
        "file number {missing}, between {earlier} and {later}, is missing: its lines are lost"
    ))
}

/// A notice for each file that may have lines after the mark, and that we cannot read.
pub(super) fn unreadable(family: &[Member], mark: &Mark) -> impl Iterator<Item = String> {
    family.iter().filter(|member| member.is_unreadable && member.modified >= mark.modified).map(
        |member| format!("{} is passed over, since only gzip can be unpacked", shown(&member.path)),
    )
}
