//! Streaming a public key, a few kilobytes at a time.

use std::fmt;
use std::io::{ErrorKind, Read};

use lattisign_kernels::{Backend, Shake256};

use crate::container::HEADER_LEN;
use crate::schemes::{hufu, lwe, squirrels};
use crate::{Algorithm, Error, FileKind};

/// 64 bytes of SHAKE256 of a public key, without any header. It displays as the first 16, in hex.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fingerprint(pub(crate) [u8; 64]);

impl Fingerprint {
    /// All of it.
    pub fn as_bytes(&self) -> &[u8; 64] {
        &self.0
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0[..16].iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl fmt::Debug for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Fingerprint({self})")
    }
}

/// Takes the entry at a row and a column of a key's matrix.
pub(crate) trait Sink: FnMut(usize, usize, i32) -> Result<(), Error> {}

impl<F: FnMut(usize, usize, i32) -> Result<(), Error>> Sink for F {}

pub(crate) struct KeyReader<'a> {
    algorithm: Algorithm,
    source: &'a mut dyn Read,
    hash: Shake256,
    len: usize,
}

impl KeyReader<'_> {
    /// Reads as much as there is, up to the buffer's end.
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Error> {
        let mut filled = 0;
        while filled < buffer.len() {
            match self.source.read(&mut buffer[filled..]) {
                Ok(0) => break,
                Ok(len) => filled += len,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(Error::Read(error.to_string())),
            }
        }
        Ok(filled)
    }

    pub(crate) fn next<const LEN: usize>(&mut self) -> Result<[u8; LEN], Error> {
        let mut bytes = [0; LEN];
        let filled = self.read(&mut bytes)?;
        self.len += filled;
        self.hash.update(&bytes);
        (filled == LEN)
            .then_some(bytes)
            .ok_or(Error::ShortPublicKey { algorithm: self.algorithm, actual: self.len })
    }

    /// Refuses a key of the wrong length. Otherwise any fault found earlier stands.
    fn finish(mut self, entries: Result<(), Error>) -> Result<Fingerprint, Error> {
        if matches!(entries, Ok(()) | Err(Error::EntryOutOfRange)) {
            let algorithm = self.algorithm;
            let mut rest = [0; 4096];
            while self.len <= algorithm.public_key_len() {
                match self.read(&mut rest)? {
                    0 if self.len == algorithm.public_key_len() => break,
                    0 => return Err(Error::ShortPublicKey { algorithm, actual: self.len }),
                    len => self.len += len,
                }
            }
            if self.len > algorithm.public_key_len() {
                return Err(Error::LongPublicKey { algorithm });
            }
        }
        let mut digest = [0; 64];
        self.hash.finish(&mut digest);
        entries.map(|()| Fingerprint(digest))
    }
}

/// Hands each entry of the key's matrix to `sink`, having checked its range.
pub(crate) fn read_key(
    backend: Backend,
    algorithm: Algorithm,
    source: &mut dyn Read,
    sink: impl Sink,
) -> Result<Fingerprint, Error> {
    let mut start = Vec::new();
    source
        .take(HEADER_LEN as u64)
        .read_to_end(&mut start)
        .map_err(|error| Error::Read(error.to_string()))?;
    if FileKind::of(&start).is_some() {
        match FileKind::PublicKey
            .read_header(&start)?
            .ok_or(Error::LaterVersion(FileKind::PublicKey))?
        {
            found if found != algorithm => {
                return Err(Error::WrongAlgorithm { expected: algorithm, found });
            }
            _ => start.clear(),
        }
    }
    let source = &mut start.chain(source);
    let mut reader = KeyReader { algorithm, source, hash: Shake256::new(backend), len: 0 };
    let entries = match algorithm {
        Algorithm::Squirrels1 => squirrels::read_key(&mut reader, sink),
        Algorithm::Hufu1 => hufu::read_key(&mut reader, sink),
        Algorithm::Lwe1 => lwe::read_key(backend, &mut reader, sink),
    };
    reader.finish(entries)
}
