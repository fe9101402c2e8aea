//! Reading a log, and trusting nothing in it that its checkpoint does not cover.

mod audit;
pub(crate) mod tree;

use alloc::format;
use core::fmt;
use core::ops::Range;

use self::tree::Tree;
use crate::error::{Error, Result};
use crate::files::path::Shelf;
use crate::files::source::Source;
use crate::files::{CHECKPOINT, Contents};
use crate::note::checkpoint::Checkpoint;
use crate::note::policy::Policy;
use crate::note::proof::{OF_DIGEST, Proof};
use crate::note::spelling::quoted;
use crate::tree::hasher::Hasher;
use crate::tree::tiles::{WIDTH, locate};

/// Bundles that are fetched side by side, with their tiles.
const AHEAD: u64 = 8;

/// A log as of one checkpoint. It hands out nothing that it has not checked against that.
pub struct Reader {
    checkpoint: Checkpoint,
    pub(crate) tree: Tree,
    contents: Option<Contents>,
}

impl Reader {
    /// Opens the log at its latest checkpoint, which must meet the policy.
    pub fn open(source: &Source, policy: &Policy) -> Result<Self> {
        let checkpoint = source.checkpoint()?;
        policy.accept(&checkpoint).map_err(|error| error.at(source.0.name(CHECKPOINT)))?;
        Self::at(source, Hasher::chosen()?, checkpoint)
    }

    /// Takes the checkpoint on trust. That is enough to make proofs, which their receiver checks.
    pub fn open_unverified(source: &Source) -> Result<Self> {
        Self::at(source, Hasher::chosen()?, source.checkpoint()?)
    }

    pub(crate) fn at(source: &Source, hasher: Hasher, checkpoint: Checkpoint) -> Result<Self> {
        let tree = Tree::open(source.0.clone(), hasher, checkpoint.statement.head)?;
        Ok(Self { checkpoint, tree, contents: None })
    }

    /// What this reader goes by. Keep it, for [`Self::verify_extends`].
    pub fn checkpoint(&self) -> &Checkpoint {
        &self.checkpoint
    }

    /// What the log says that its entries are. Nothing signs that remark.
    pub fn contents(&mut self) -> Result<Contents> {
        let contents = self.contents.map_or_else(|| self.tree.files.contents(), Ok)?;
        Ok(*self.contents.insert(contents))
    }

    /// The proof of one entry.
    pub fn prove(&mut self, index: u64) -> Result<Proof> {
        let proof = self.checkpoint.prove(index, &mut self.tree)?;
        let extra = (self.contents()? == Contents::Digests).then(|| OF_DIGEST.into());
        Ok(Proof { extra, ..proof })
    }

    /// Fails if the log has shrunk or changed since an earlier checkpoint.
    pub fn verify_extends(&mut self, earlier: &Checkpoint) -> Result<()> {
        let size = self.checkpoint.size();
        let was = earlier.size();
        if earlier.origin() != self.checkpoint.origin() {
            let origin = quoted(earlier.origin());
            return Err(Error::argument(format!(
                "the earlier checkpoint is from another log: {origin}"
            )));
        }
        if was > size {
            let why = format!(
                "the log was rolled back, or this is a stale copy: its size was {was}, and is {size}"
            );
            return Err(Error::invalid(why));
        }
        if !self.tree.extends(earlier.statement.head)? {
            let why = format!(
                "the log's history was rewritten: it no longer starts as it did at size {was}"
            );
            return Err(Error::invalid(why));
        }
        Ok(())
    }

    /// Hands over these entries in order, each with its index, until `consume` fails.
    pub fn read<E: From<Error>>(
        &mut self,
        indices: Range<u64>,
        mut consume: impl FnMut(u64, &[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        if indices.is_empty() {
            return Ok(());
        }
        self.checkpoint.require_record(indices.end - 1)?;
        let size = self.checkpoint.size();
        let (first, _) = locate(indices.start);
        let (last, _) = locate(indices.end - 1);
        for bundle in first..=last {
            if (bundle - first).is_multiple_of(AHEAD) {
                let coming = (bundle..=last).take(AHEAD as usize);
                let tiles = coming.flat_map(|i| {
                    [Shelf::Entries, Shelf::Level(0)].map(|shelf| shelf.tile(i, size))
                });
                self.tree.files.prefetch(&mut tiles.map(|tile| (tile.path(), tile.max_len())));
            }
            self.tree.with_entries(bundle, |entries| {
                let numbered = (bundle * WIDTH as u64..).zip(entries);
                let mut wanted = numbered.filter(|(index, _)| indices.contains(index));
                wanted.try_for_each(|(index, entry)| consume(index, entry))
            })??;
        }
        Ok(())
    }

    /// Checks every entry and tile. In a folder, it also checks the files that earlier checkpoints left, and the writer's.
    pub fn verify(&mut self) -> Result<()> {
        self.read(0..self.checkpoint.size(), |_, _| Ok::<(), Error>(()))?;
        self.tree.audit(self.checkpoint.statement.head)
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("checkpoint", &self.checkpoint).finish_non_exhaustive()
    }
}
