//! One record in a file of its own, which may have gained a line's end.

use alloc::format;
use alloc::vec::Vec;
use std::io::{self, Read};

use lattisign_formats::text;
use sha2::{Digest, Sha256};

use super::search;
use crate::error::{Error, Result};
use crate::tree::{Hash, LEAF, leaf};
use crate::{Checkpoint, Contents, Policy, Proof, Reader};

/// It may be of any length, so only its hashes are kept.
pub struct Record {
    /// The digest and the leaf of the whole file, and of the file without its LF, and without its CRLF.
    readings: Vec<[Hash; 2]>,
    has_mark: bool,
    has_lines: bool,
}

impl Record {
    pub fn read(reader: impl Read) -> io::Result<Self> {
        let mut hashers = [Sha256::new(), Sha256::new_with_prefix([LEAF])];
        let mut start = Vec::new();
        let mut has_lines = false;
        let mut held = Vec::new();
        lattisign_files::read_pieces(reader, |piece| {
            start.extend(piece.iter().take(4 - start.len()));
            held.extend_from_slice(piece);
            let ready = held.len().saturating_sub(2);
            hashers.iter_mut().for_each(|hasher| hasher.update(&held[..ready]));
            has_lines |= held[..ready].contains(&b'\n');
            held.drain(..ready);
            Ok(())
        })?;
        let ends =
            [&b""[..], b"\n", b"\r\n"].into_iter().filter_map(|ending| held.strip_suffix(ending));
        let readings = ends
            .map(|end| hashers.clone().map(|hasher| hasher.chain_update(end).finalize().into()));
        Ok(Self { readings: readings.collect(), has_mark: text::has_mark(&start), has_lines })
    }

    /// Only the caller may say what the log keeps. Otherwise, whoever logged a digest as a record could pass off its preimage.
    pub fn verify<'a>(
        &self,
        proof: &'a Proof,
        policy: &Policy,
        contents: Contents,
    ) -> Result<&'a Checkpoint> {
        policy.accept(&proof.checkpoint).map_err(|error| error.at("the proof"))?;
        let verdicts = self.leaves(contents).map(|leaf| proof.include(leaf));
        let verdict = verdicts.reduce(Result::or).expect("the whole file is one reading");
        let hint = self.hint().unwrap_or_default();
        verdict.map_err(|error| Error::invalid(format!("{error}{hint}")))
    }

    /// The first place at which the log has it, and how many there are.
    pub fn find(&self, reader: &mut Reader) -> Result<(u64, u64)> {
        let leaves = Vec::from_iter(self.leaves(reader.contents()?));
        let mut found = None;
        for index in 0..reader.checkpoint().size() {
            if leaves.contains(&search::leaf(reader, index)?) {
                found.get_or_insert((index, 0)).1 += 1;
            }
        }
        let hint = self.hint().unwrap_or("; give the whole line, just as it was logged");
        found.ok_or_else(|| Error::invalid(format!("the log has no such record{hint}")))
    }

    fn leaves(&self, contents: Contents) -> impl Iterator<Item = Hash> {
        self.readings.iter().map(move |&[digest, whole]| match contents {
            Contents::Digests => leaf(&digest),
            Contents::Records => whole,
        })
    }

    fn hint(&self) -> Option<&'static str> {
        if self.has_mark {
            Some("; the file starts with a byte-order mark, and records are taken byte for byte")
        } else if self.has_lines {
            Some("; the file has several lines, and must hold just the one record")
        } else {
            None
        }
    }
}
