//! The proof file, `.tlog-proof`.

use alloc::format;
use alloc::vec::Vec;
use core::fmt;

use super::checkpoint::Checkpoint;
use super::policy::Policy;
use super::spelling;
use crate::error::{Error, Result};
use crate::tree::{Hash, leaf};

const HEADER: &str = "c2sp.org/tlog-proof@v1";
/// What the `extra` line says in a proof from a log of digests.
pub(crate) const OF_DIGEST: &[u8] = b"lattisign-log-v1 sha256";

/// Shows that a log holds one entry, which travels separately. It displays as a `.tlog-proof` file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof {
    pub(crate) extra: Option<Vec<u8>>,
    pub(crate) index: u64,
    pub(crate) hashes: Vec<Hash>,
    pub(crate) checkpoint: Checkpoint,
}

impl Proof {
    /// Reads a proof, and verifies nothing.
    pub fn load(text: impl AsRef<[u8]>) -> Result<Self> {
        let malformed = |why| Error::invalid(format!("the proof is malformed: {why}"));
        let text = spelling::text(text.as_ref()).map_err(malformed)?;
        let body = text.strip_prefix(HEADER).and_then(|rest| rest.strip_prefix('\n'));
        let body = body.ok_or(malformed("its first line is not c2sp.org/tlog-proof@v1"))?;
        let (path, checkpoint) =
            body.split_once("\n\n").ok_or(malformed("it has no checkpoint"))?;
        let mut lines = path.split('\n').peekable();
        let extra = lines.next_if(|line| line.starts_with("extra ")).map(|line| {
            spelling::bytes(&line["extra ".len()..])
                .ok_or(malformed("its extra line is not base64"))
        });
        let index = lines.next().and_then(|line| spelling::number(line.strip_prefix("index ")?));
        Ok(Self {
            extra: extra.transpose()?,
            index: index.ok_or(malformed("it has no index"))?,
            hashes: spelling::hashes(lines).ok_or(malformed("a line of its path is not a hash"))?,
            checkpoint: Checkpoint::parse(checkpoint.as_bytes())?,
        })
    }

    /// The entry's place in the log.
    pub fn index(&self) -> u64 {
        self.index
    }

    /// Whether the proof says that the entry is a record's SHA-256. Nothing signs that remark.
    pub fn is_of_digest(&self) -> bool {
        self.extra.as_deref() == Some(OF_DIGEST)
    }

    /// Checks that a checkpoint which meets the policy covers `entry`, and returns that checkpoint.
    /// In a log of digests, the entry is the record's SHA-256.
    pub fn verify(&self, policy: &Policy, entry: impl AsRef<[u8]>) -> Result<&Checkpoint> {
        policy.accept(&self.checkpoint)?;
        self.include(leaf(entry.as_ref()))
    }

    /// This verifies no signature.
    pub(crate) fn include(&self, leaf: Hash) -> Result<&Checkpoint> {
        let Self { index, hashes, checkpoint, .. } = self;
        if !checkpoint.statement.head.includes(*index, leaf, hashes) {
            let why = format!("this is not record {index} of the log, or the proof was changed");
            return Err(Error::invalid(why));
        }
        Ok(checkpoint)
    }
}

#[cfg(feature = "std")]
impl Checkpoint {
    pub(crate) fn require_record(&self, index: u64) -> Result<()> {
        match self.size().checked_sub(1) {
            None => Err(Error::argument("the log is empty")),
            Some(last) if index > last => Err(Error::argument(format!(
                "there is no record {index}: they run from 0 to {last}"
            ))),
            Some(_) => Ok(()),
        }
    }

    /// `tiles` are this checkpoint's.
    pub(crate) fn prove(
        &self,
        index: u64,
        tiles: &mut impl crate::tree::tiles::Tiles,
    ) -> Result<Proof> {
        self.require_record(index)?;
        let hashes = tiles.inclusion(index, self.size())?;
        Ok(Proof { extra: None, index, hashes, checkpoint: self.clone() })
    }
}

impl fmt::Display for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{HEADER}")?;
        if let Some(extra) = &self.extra {
            writeln!(f, "extra {}", spelling::base64(extra))?;
        }
        write!(
            f,
            "index {}\n{}\n{}",
            self.index,
            spelling::hash_lines(&self.hashes),
            self.checkpoint
        )
    }
}
