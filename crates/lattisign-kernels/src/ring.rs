//! The arithmetic that matrix products are written over.

use core::ops::{Add, Sub};

use crate::lanes::Ints;

/// What can be added and subtracted.
pub trait Additive: Copy + Add<Output = Self> + Sub<Output = Self> {}

impl<T: Copy + Add<Output = T> + Sub<Output = T>> Additive for T {}

/// An entry of a matrix. Products have a type of their own, so that they can be summed unreduced.
pub trait Entry: Additive {
    /// A product of two entries, or a sum of such products.
    type Product: Additive;

    /// One multiplication.
    fn times(self, other: Self) -> Self::Product;
}

/// A vector stands for its even lanes, over the integers.
impl<V: Ints> Entry for V {
    type Product = V::Wide;

    #[inline(always)]
    fn times(self, other: Self) -> V::Wide {
        self.mul_even(other)
    }
}

/// One entry of a schoolbook product.
#[inline(always)]
pub(crate) fn dot<T: Entry>(row: &[T], column: &[T]) -> T::Product {
    let mut sum = row[0].times(column[0]);
    for i in 1..row.len() {
        sum = sum + row[i].times(column[i]);
    }
    sum
}
