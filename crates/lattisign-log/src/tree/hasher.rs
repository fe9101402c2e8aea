//! Leaves and nodes, many at once.

use alloc::string::ToString;
use alloc::vec;
use alloc::vec::Vec;

use lattisign_kernels::{Backend, Sha256};

use super::{Hash, LEAF, NODE};
use crate::error::{Error, ErrorKind, Result};

/// Enough to keep the lanes full up to a tile's root, and few enough to stay in the cache.
pub(crate) const AT_ONCE: usize = 4096;

#[derive(Clone, Copy)]
pub(crate) struct Hasher(pub(crate) Sha256);

/// The SHA-256 of each record, which is what a log of [digests](crate::Contents::Digests) keeps.
pub fn digest_each(records: &[impl AsRef<[u8]>]) -> Result<Vec<[u8; 32]>> {
    Ok(Hasher::chosen()?.digests(records))
}

impl Hasher {
    pub(crate) fn chosen() -> Result<Self> {
        let backend =
            Backend::chosen().map_err(|why| Error::new(ErrorKind::Environment, why.to_string()));
        Ok(Self(Sha256::fastest(backend?)))
    }

    pub(crate) fn digests(self, records: &[impl AsRef<[u8]>]) -> Vec<Hash> {
        self.each(None, records)
    }

    pub(crate) fn leaves(self, entries: &[impl AsRef<[u8]>]) -> Vec<Hash> {
        self.each(Some(LEAF), entries)
    }

    fn each(self, prefix: Option<u8>, inputs: &[impl AsRef<[u8]>]) -> Vec<Hash> {
        let mut hashes = vec![[0; 32]; inputs.len()];
        for (inputs, hashes) in inputs.chunks(AT_ONCE).zip(hashes.chunks_mut(AT_ONCE)) {
            self.0.each(prefix, &Vec::from_iter(inputs.iter().map(AsRef::as_ref)), hashes);
        }
        hashes
    }

    /// The root of each whole run of 2^`height` hashes, for a height from 1 to 8.
    pub(crate) fn roots(self, hashes: &[Hash], height: u32) -> Vec<Hash> {
        let up = |row: &[Hash]| {
            let mut parents = vec![[0; 32]; row.len() / 2];
            self.0.pairs(NODE, row.as_chunks().0, &mut parents);
            parents
        };
        let whole = &hashes[..hashes.len() >> height << height];
        whole.chunks(AT_ONCE).flat_map(|row| (1..height).fold(up(row), |row, _| up(&row))).collect()
    }

    /// The root of a power of two of hashes, up to 256.
    pub(crate) fn root(self, hashes: &[Hash]) -> Hash {
        match hashes {
            [only] => *only,
            _ => self.roots(hashes, hashes.len().ilog2())[0],
        }
    }
}
