//! Secret matrices of floating-point numbers.

use std::ops::{Deref, DerefMut};

use nalgebra::{Cholesky, DMatrix};
use zeroize::Zeroize;

/// A matrix or a column, wiped when dropped.
pub(super) struct Reals(pub(super) DMatrix<f64>);

impl Reals {
    pub(super) fn column(len: usize, mut entry: impl FnMut(usize) -> f64) -> Self {
        Self(DMatrix::from_fn(len, 1, |i, _| entry(i)))
    }

    /// The lower triangular L with L · Lᵀ = `self`, if that is positive definite.
    pub(super) fn cholesky(mut self) -> Option<Self> {
        Cholesky::new(std::mem::take(&mut self.0)).map(|factor| Self(factor.unpack()))
    }
}

impl Deref for Reals {
    type Target = DMatrix<f64>;

    fn deref(&self) -> &DMatrix<f64> {
        &self.0
    }
}

impl DerefMut for Reals {
    fn deref_mut(&mut self) -> &mut DMatrix<f64> {
        &mut self.0
    }
}

impl Drop for Reals {
    fn drop(&mut self) {
        self.0.as_mut_slice().iter_mut().zeroize();
    }
}
