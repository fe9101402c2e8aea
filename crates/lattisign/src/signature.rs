//! What signing returns.

use alloc::vec::Vec;
use core::fmt;
use core::ops::{Deref, Index};
use core::slice::ChunksExact;

use crate::{Algorithm, Error};

/// The bytes of one signature (Algorithm 26). Verifying takes any bytes, not only this type.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Signature(pub(crate) Vec<u8>);

impl Deref for Signature {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl AsRef<[u8]> for Signature {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// Takes bytes of any algorithm's signature length. Only verifying tells whether they are more.
impl TryFrom<&[u8]> for Signature {
    type Error = Error;

    fn try_from(bytes: &[u8]) -> Result<Self, Error> {
        let distance = |algorithm: &Algorithm| algorithm.signature_len().abs_diff(bytes.len());
        let nearest = Algorithm::all().min_by_key(distance).unwrap_or_default();
        match distance(&nearest) {
            0 => Ok(Self(bytes.to_vec())),
            _ => Err(Error::SignatureLength { algorithm: nearest, actual: bytes.len() }),
        }
    }
}

impl From<Signature> for Vec<u8> {
    fn from(signature: Signature) -> Self {
        signature.0
    }
}

impl fmt::Debug for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Signature(")?;
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))?;
        f.write_str(")")
    }
}

/// The signatures of a batch, in the order of its messages, end to end in one buffer.
#[derive(Clone, PartialEq, Eq)]
pub struct Signatures {
    pub(crate) algorithm: Algorithm,
    pub(crate) bytes: Vec<u8>,
}

impl Signatures {
    /// How many signatures there are.
    pub fn len(&self) -> usize {
        self.iter().len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// The signature of the message at `index`.
    pub fn get(&self, index: usize) -> Option<&[u8]> {
        self.iter().nth(index)
    }

    /// Each signature in turn.
    pub fn iter(&self) -> ChunksExact<'_, u8> {
        self.bytes.chunks_exact(self.algorithm.signature_len())
    }

    /// The whole buffer.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The whole buffer, without a copy.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }
}

impl Index<usize> for Signatures {
    type Output = [u8];

    fn index(&self, index: usize) -> &[u8] {
        self.get(index).unwrap_or_else(|| panic!("index {index} is past a batch of {}", self.len()))
    }
}

impl<'a> IntoIterator for &'a Signatures {
    type Item = &'a [u8];
    type IntoIter = ChunksExact<'a, u8>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl fmt::Debug for Signatures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Signatures")
            .field("algorithm", &self.algorithm)
            .field("len", &self.len())
            .finish()
    }
}
