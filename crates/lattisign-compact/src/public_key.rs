//! Plain verification, with the whole key in memory.

use std::fmt;

use lattisign_kernels::{Backend, Dense};

use crate::error::backend;
use crate::key_reader::read_key;
use crate::schemes::{hufu, lwe, squirrels};
use crate::verification::{Judge, SchemeJudge, Verdict, with_pairs};
use crate::{Algorithm, Error, FileKind, Fingerprint};

pub(crate) enum Matrix {
    Squirrels(Dense<i32>),
    Hufu(Dense<i16>),
    Lwe(Dense<i32>),
}

/// A public key, with its matrix expanded: 1.4 to 6 MB in all.
pub struct PublicKey {
    pub(crate) backend: Backend,
    pub(crate) matrix: Matrix,
    bytes: Vec<u8>,
    fingerprint: Fingerprint,
}

impl PublicKey {
    /// Reads a key. [`Algorithm::of_public_key_len`] tells the scheme of a file.
    pub fn from_bytes(algorithm: Algorithm, bytes: impl AsRef<[u8]>) -> Result<Self, Error> {
        Self::from_bytes_on(backend()?, algorithm, bytes.as_ref())
    }

    pub(crate) fn from_bytes_on(
        backend: Backend,
        algorithm: Algorithm,
        bytes: &[u8],
    ) -> Result<Self, Error> {
        let mut matrix = match algorithm {
            Algorithm::Squirrels1 => Matrix::Squirrels(squirrels::empty_matrix()),
            Algorithm::Hufu1 => Matrix::Hufu(hufu::empty_matrix()),
            Algorithm::Lwe1 => Matrix::Lwe(lwe::empty_matrix()),
        };
        let fingerprint = read_key(backend, algorithm, &mut &*bytes, |row, column, entry| {
            match &mut matrix {
                Matrix::Squirrels(matrix) => matrix.row_mut(row)[column] = entry,
                Matrix::Hufu(matrix) => matrix.row_mut(row)[column] = entry as i16,
                Matrix::Lwe(matrix) => lwe::set(matrix, row, column, entry),
            }
            Ok(())
        })?;
        let header = if algorithm == Algorithm::Lwe1 {
            FileKind::PublicKey.header(Some(algorithm))
        } else {
            vec![]
        };
        let bytes = [&header, &bytes[bytes.len() - algorithm.public_key_len()..]].concat();
        Ok(Self { backend, matrix, bytes, fingerprint })
    }

    /// The key's file: the submission's own bytes for Squirrels and HuFu.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Its scheme.
    pub fn algorithm(&self) -> Algorithm {
        match self.matrix {
            Matrix::Squirrels(_) => Algorithm::Squirrels1,
            Matrix::Hufu(_) => Algorithm::Hufu1,
            Matrix::Lwe(_) => Algorithm::Lwe1,
        }
    }

    /// What a [`State`](crate::State) knows it by.
    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    /// Verifies a signature with or without extra data. Wrong extra data makes it invalid.
    pub fn verify(
        &self,
        message: impl AsRef<[u8]>,
        signature: impl AsRef<[u8]>,
    ) -> Result<(), Error> {
        self.verify_batch([message], [signature]).remove(0)
    }

    /// One verdict for each message and its signature. If the counts differ, all of them fail.
    #[must_use = "a batch may hold invalid signatures"]
    pub fn verify_batch(
        &self,
        messages: impl IntoIterator<Item = impl AsRef<[u8]>>,
        signatures: impl IntoIterator<Item = impl AsRef<[u8]>>,
    ) -> Vec<Verdict> {
        let judge = match &self.matrix {
            Matrix::Squirrels(matrix) => SchemeJudge::Squirrels(Judge::Plain(matrix)),
            Matrix::Hufu(matrix) => SchemeJudge::Hufu(Judge::Plain(matrix)),
            Matrix::Lwe(matrix) => SchemeJudge::Lwe(Judge::Plain(matrix), &self.fingerprint),
        };
        with_pairs(messages, signatures, |pairs| {
            judge.verify(self.backend, self.algorithm(), pairs)
        })
    }

    /// Verifies a signature, and gives it the extra data that a [`State`](crate::State) needs.
    pub fn extend(
        &self,
        message: impl AsRef<[u8]>,
        signature: impl AsRef<[u8]>,
    ) -> Result<Vec<u8>, Error> {
        self.verify(message, &signature)?;
        let signature = self.algorithm().without_extra_data(signature.as_ref());
        let extra = match &self.matrix {
            Matrix::Squirrels(_) => Some(Vec::new()),
            Matrix::Hufu(matrix) => hufu::extra_data(self.backend, matrix, signature),
            Matrix::Lwe(matrix) => Some(lwe::extra_data(self.backend, matrix, signature)),
        };
        Ok(Algorithm::join_extra(&extra.ok_or(Error::CannotExtend)?, signature))
    }
}

impl fmt::Debug for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PublicKey").field(&self.algorithm()).field(&self.fingerprint).finish()
    }
}
