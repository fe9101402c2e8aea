//! One signature for a batch, in memory.

use alloc::vec::Vec;
use core::{fmt, iter};

use crate::error::Result;
use crate::note::checkpoint::Checkpoint;
use crate::note::proof::Proof;
use crate::note::signer::LogKey;
use crate::tree::Hash;
use crate::tree::hasher::Hasher;
use crate::tree::tiles::{HEIGHT, Tiles, WIDTH};
use crate::tree::verify::Head;

/// A signed batch. It keeps 32 bytes for each record, and not the records.
pub struct Sealed {
    checkpoint: Checkpoint,
    tree: Tree,
}

/// Signs all the records, of any length, with one signature.
///
/// Each batch is a tree of its own, so give sealing a key that no [`Log`](crate::Log) uses: beside that log's
/// checkpoints, a batch's would look like a rewritten history.
///
/// ```
/// use lattisign_log::{LogKey, Policy, seal};
///
/// let key = LogKey::generate("example.com/receipts")?;
/// let sealed = seal(&key, &["first", "second", "third"])?;
/// sealed.prove(1)?.verify(&Policy::from_key(key.verifier_key())?, "second")?;
/// # Ok::<(), lattisign_log::Error>(())
/// ```
pub fn seal(key: &LogKey, records: &[impl AsRef<[u8]>]) -> Result<Sealed> {
    let tree = Tree::of(Hasher::chosen()?, records);
    let size = records.len() as u64;
    let root = (&tree).subtree(0..size)?;
    // A time would claim that this is the key's largest tree.
    Ok(Sealed { checkpoint: key.checkpoint(Head { size, root }, 0)?, tree })
}

impl Sealed {
    /// The signed root.
    pub fn checkpoint(&self) -> &Checkpoint {
        &self.checkpoint
    }

    /// The proof of one record.
    pub fn prove(&self, index: u64) -> Result<Proof> {
        self.checkpoint.prove(index, &mut &self.tree)
    }
}

impl fmt::Debug for Sealed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sealed").field("checkpoint", &self.checkpoint).finish_non_exhaustive()
    }
}

pub(crate) struct Tree {
    hasher: Hasher,
    levels: Vec<Vec<Hash>>,
}

impl Tree {
    pub(crate) fn of(hasher: Hasher, entries: &[impl AsRef<[u8]>]) -> Self {
        let above = |level: &Vec<Hash>| (level.len() >= WIDTH).then(|| hasher.roots(level, HEIGHT));
        Self { hasher, levels: iter::successors(Some(hasher.leaves(entries)), above).collect() }
    }
}

impl Tiles for &Tree {
    fn hasher(&self) -> Hasher {
        self.hasher
    }

    fn tile(&mut self, level: usize, index: u64) -> Result<&[Hash]> {
        Ok(self.levels[level].chunks(WIDTH).nth(index as usize).unwrap_or_default())
    }
}
