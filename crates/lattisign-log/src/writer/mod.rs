//! Writing a log so that it never forks.
//!
//! Every tree that a key signs must extend all that it signed before. So the order is: the tiles and
//! bundles are durable, then the state, and only then is a checkpoint signed, cosigned and stored.

pub(crate) mod disk;
mod draft;
#[cfg(test)]
mod tests;

use alloc::boxed::Box;
use alloc::format;
use alloc::string::{String, ToString};
use core::fmt;
use core::ops::Range;
use std::path::Path;

use self::disk::{Disk, LocalDisk};
use self::draft::Draft;
use crate::error::{Error, ErrorKind, Result};
use crate::files::folder::{cannot, shown};
use crate::files::source::Source;
use crate::files::state::{STATE, State};
use crate::files::{CHECKPOINT, Contents, MARKER, MARKER_TEXT};
use crate::note::checkpoint::Checkpoint;
use crate::note::policy::Policy;
use crate::note::signer::{LogKey, now};
use crate::reader::Reader;
use crate::tree::hasher::{AT_ONCE, Hasher};
use crate::tree::verify::Head;
#[cfg(feature = "http")]
use crate::{reader::tree::Tree, witness::client::Witnesses};

/// The one writer of a folder, which it locks until it is dropped. Readers need no lock.
///
/// Never write to a copy or a restored backup: its next checkpoint would contradict the original's for good.
pub struct Log {
    disk: Box<dyn Disk>,
    pub(crate) hasher: Hasher,
    key: LogKey,
    contents: Contents,
    published: Checkpoint,
    /// Nothing after a failure, until the next call reads the disk again.
    draft: Option<Draft>,
    #[cfg(feature = "http")]
    witnesses: Option<Witnesses>,
}

impl Log {
    /// Starts an empty log in a new or empty folder. The key must never have signed for another.
    pub fn create(folder: impl AsRef<Path>, key: &LogKey, contents: Contents) -> Result<Self> {
        let folder = folder.as_ref();
        key.verifier_key().require_log()?;
        lattisign_files::create_shared_folder(folder)
            .map_err(|cause| cannot("create", folder, cause))?;
        let require_empty = || {
            let names = Source::folder(folder).0.list("")?.unwrap_or_default();
            // The second is at the top of every ext4 volume.
            match names
                .iter()
                .all(|name| [crate::files::folder::LOCK, "lost+found"].contains(&&**name))
            {
                true => Ok(()),
                false if names.iter().any(|name| name == CHECKPOINT) => {
                    Err(Error::argument(format!(
                        "{} is not empty: it holds a log already, to which its own key can add",
                        shown(folder)
                    )))
                }
                false => Err(Error::argument(format!("{} is not empty", shown(folder)))),
            }
        };
        // First so as to leave no lock among other people's files, and then under the lock.
        require_empty()?;
        let disk = LocalDisk::claim(folder)?;
        require_empty()?;
        Self::create_on(Box::new(disk), Hasher::chosen()?, key, contents)
    }

    /// Opens the log that this key signs. If its newest files are damaged, it refuses.
    pub fn open(folder: impl AsRef<Path>, key: &LogKey) -> Result<Self> {
        let folder = folder.as_ref();
        // Leave no lock where there is no log.
        Source::folder(folder).checkpoint()?;
        Self::open_on(Box::new(LocalDisk::claim(folder)?), Hasher::chosen()?, key)
    }

    pub(crate) fn create_on(
        mut disk: Box<dyn Disk>,
        hasher: Hasher,
        key: &LogKey,
        contents: Contents,
    ) -> Result<Self> {
        if contents == Contents::Digests {
            disk.store(MARKER, MARKER_TEXT)?;
        }
        let state = State { contents, head: Head::empty(), bookmark: String::new() };
        disk.store(STATE, state.text().as_bytes())?;
        disk.store(CHECKPOINT, key.checkpoint(state.head, now())?.to_string().as_bytes())?;
        Self::open_on(disk, hasher, key)
    }

    pub(crate) fn open_on(mut disk: Box<dyn Disk>, hasher: Hasher, key: &LogKey) -> Result<Self> {
        let source = Source(disk.files());
        let published = source.checkpoint()?;
        let ours = Policy::from_key(key.verifier_key())?.accept(&published);
        ours.map_err(|error| error.at(source.0.name(CHECKPOINT)))?;
        let draft = Draft::recover(&mut *disk, hasher, &published).map_err(refusal)?;
        Ok(Self {
            disk,
            hasher,
            key: key.clone(),
            contents: draft.committed.contents,
            published,
            draft: Some(draft),
            #[cfg(feature = "http")]
            witnesses: None,
        })
    }

    /// From now on, publishes only checkpoints that meet the policy, and asks its witnesses at their URLs.
    /// Each has five seconds to answer. Once any says that the log has forked, nothing more is signed in this folder.
    #[cfg(feature = "http")]
    pub fn require_witnesses(&mut self, policy: &Policy) -> Result<()> {
        if !policy.keys_of(self.key.name()).any(|key| key == self.key.verifier_key()) {
            return Err(Error::argument("no log line of the policy has this log's key"));
        }
        self.witnesses = Some(Witnesses::new(policy)?);
        Ok(())
    }

    /// What it keeps of each record.
    pub fn contents(&self) -> Contents {
        self.contents
    }

    /// The latest that was published.
    pub fn checkpoint(&self) -> &Checkpoint {
        &self.published
    }

    /// Its folder, for readers on other threads.
    pub fn source(&self) -> Source {
        Source(self.disk.files())
    }

    /// Reads and proves the records of that checkpoint.
    pub fn reader(&self) -> Result<Reader> {
        Reader::at(&self.source(), self.hasher, self.published.clone())
    }

    /// [Stages](Self::stage) the records and [commits](Self::commit) them. Returns their indices.
    pub fn append(&mut self, records: &[impl AsRef<[u8]>]) -> Result<Range<u64>> {
        let indices = self.stage(records)?;
        self.commit().map(|_| indices)
    }

    /// Adds records to the next commit, and returns the indices that they will have.
    ///
    /// If one is too long, none is added. After any other error, all since the last commit are dropped.
    pub fn stage(&mut self, records: &[impl AsRef<[u8]>]) -> Result<Range<u64>> {
        if self.contents == Contents::Digests {
            return self.stage_entries(&self.hasher.digests(records));
        }
        self.stage_entries(records)
    }

    /// The index that the next record to be staged will have.
    #[doc(hidden)]
    pub fn next_index(&mut self) -> Result<u64> {
        self.with_draft(|draft, _| Ok(draft.edge.size))
    }

    /// Makes the staged records durable, all or none, and publishes a checkpoint that covers them.
    ///
    /// If that fails, they may be in the log all the same. The next commit to succeed will show it.
    pub fn commit(&mut self) -> Result<&Checkpoint> {
        let head =
            self.with_draft(|draft, disk| draft.commit(disk).map(|()| draft.committed.head))?;
        if let Some(checkpoint) = self.sign(head)? {
            self.with_draft(|draft, disk| {
                disk.store(CHECKPOINT, checkpoint.to_string().as_bytes())?;
                draft.tidy(disk, head.size);
                Ok(())
            })?;
            self.published = checkpoint;
        }
        Ok(&self.published)
    }

    pub(crate) fn stage_entries(&mut self, entries: &[impl AsRef<[u8]>]) -> Result<Range<u64>> {
        for (place, entry) in entries.iter().enumerate() {
            let admitted = Contents::Records.admit(entry.as_ref());
            admitted.map_err(|why| why.at(format_args!("record {place} of the batch")))?;
        }
        self.with_draft(|draft, disk| {
            let start = draft.edge.size;
            entries.chunks(AT_ONCE).try_for_each(|entries| draft.stage(disk, entries))?;
            Ok(start..draft.edge.size)
        })
    }

    /// The tree with all that is staged, and the bookmark that the next commit will store.
    #[cfg(feature = "lines")]
    pub(crate) fn staged(&mut self) -> Result<(Head, String)> {
        self.with_draft(|draft, _| Ok((draft.edge.head()?, draft.bookmark.clone())))
    }

    #[cfg(feature = "lines")]
    pub(crate) fn stage_bookmark(&mut self, bookmark: String) -> Result<()> {
        self.with_draft(|draft, _| {
            draft.bookmark = bookmark;
            Ok(())
        })
    }

    /// Nothing if the published checkpoint will do.
    fn sign(&mut self, head: Head) -> Result<Option<Checkpoint>> {
        let is_current = head == self.published.statement.head;
        #[cfg(feature = "http")]
        if let Some(witnesses) = &mut self.witnesses {
            if is_current && witnesses.policy.is_witnessed(&self.published) == Ok(true) {
                return Ok(None);
            }
            let tree = Tree::open(self.disk.files(), self.hasher, head).map_err(refusal)?;
            let cosigned = witnesses.cosign(&self.key.checkpoint(head, now())?, tree);
            if let Err(fork) = &cosigned
                && fork.kind() == ErrorKind::InvalidSignature
            {
                self.draft = None;
                self.disk.store(draft::FORKED, format!("{fork}\n").as_bytes())?;
            }
            return cosigned.map(Some);
        }
        (!is_current).then(|| self.key.checkpoint(head, now())).transpose()
    }

    fn with_draft<T>(
        &mut self,
        work: impl FnOnce(&mut Draft, &mut dyn Disk) -> Result<T>,
    ) -> Result<T> {
        let disk = &mut *self.disk;
        let mut draft = match self.draft.take() {
            Some(draft) => draft,
            None => Draft::recover(disk, self.hasher, &self.published).map_err(refusal)?,
        };
        let result = work(&mut draft, disk)?;
        self.draft = Some(draft);
        Ok(result)
    }
}

fn refusal(error: Error) -> Error {
    match error.kind() {
        ErrorKind::InvalidSignature => error.at("refusing to sign"),
        _ => error,
    }
}

impl fmt::Debug for Log {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Log").field("checkpoint", &self.published).finish_non_exhaustive()
    }
}
