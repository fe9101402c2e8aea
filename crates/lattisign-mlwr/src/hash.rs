//! SHAKE under a tag that names the version, the set and the purpose; and fresh randomness.

use lattisign_kernels::parts::part_mut;
use lattisign_kernels::{Backend, Wiped};

use crate::{Error, ParameterSet};

/// The last byte of a tag.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    KeySeeds = 0,
    Matrix = 1,
    Secret = 2,
    Spread = 3,
    Ephemeral = 4,
    Dither = 5,
    PublicKey = 6,
    KeyAndCoins = 7,
    Rejection = 8,
    #[cfg(feature = "age")]
    Identity = 9,
    #[cfg(feature = "age")]
    StanzaSeeds = 10,
    #[cfg(feature = "age")]
    WrappingKey = 11,
}

const TAG_LEN: usize = 7;

/// A parameter set on a back end.
#[derive(Clone, Copy)]
pub(crate) struct Scheme {
    pub(crate) set: ParameterSet,
    pub(crate) backend: Backend,
}

impl Scheme {
    /// On the back end that the user chose.
    pub(crate) fn new(set: ParameterSet) -> Result<Self, Error> {
        Ok(Self { set, backend: Backend::chosen().map_err(crate::error::bad_backend)? })
    }

    /// Room for `count` inputs of `len` bytes, each after its tag.
    pub(crate) fn inputs(self, purpose: Purpose, count: usize, len: usize) -> Inputs {
        let stride = TAG_LEN + len;
        let tag = [b'M', b'L', b'W', b'R', b'1', self.set.id(), purpose as u8];
        let mut bytes = Wiped::new(count * stride);
        (0..count).for_each(|index| bytes[index * stride..][..TAG_LEN].copy_from_slice(&tag));
        Inputs { backend: self.backend, bytes, stride }
    }

    /// H of one input.
    pub(crate) fn hash(self, purpose: Purpose, pieces: &[&[u8]], output: &mut [u8]) {
        let mut inputs = self.inputs(purpose, 1, pieces.iter().map(|piece| piece.len()).sum());
        inputs.set(0, pieces);
        inputs.hash(1, output, output.len());
    }
}

/// Tagged inputs of one length, end to end, to be hashed side by side.
pub(crate) struct Inputs {
    backend: Backend,
    pub(crate) bytes: Wiped<u8>,
    pub(crate) stride: usize,
}

impl Inputs {
    /// Sets one input to `pieces`, joined.
    #[inline(always)]
    pub(crate) fn set(&mut self, index: usize, pieces: &[&[u8]]) {
        let mut rest = &mut part_mut(&mut self.bytes, index, self.stride)[TAG_LEN..];
        for piece in pieces {
            let (target, after) = rest.split_at_mut(piece.len());
            target.copy_from_slice(piece);
            rest = after;
        }
        debug_assert!(rest.is_empty());
    }

    /// H of the first `count` inputs, to `len` bytes each.
    pub(crate) fn hash(&self, count: usize, outputs: &mut [u8], len: usize) {
        self.backend.shake256_each(count, &self.bytes, self.stride, outputs, len);
    }
}

/// From the operating system.
pub(crate) fn random_bytes(len: usize) -> Result<Wiped<u8>, Error> {
    let mut bytes = Wiped::new(len);
    getrandom::fill(&mut bytes).map_err(|why| Error::Randomness(why.to_string()))?;
    Ok(bytes)
}
