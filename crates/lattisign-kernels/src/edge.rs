//! Ravi's Improved-Sampling of the mask y, which thins out the coefficients near ±γ1.
//!
//! **Signatures made with such masks leak the signing key.** This exists to measure by how much.

use alloc::vec::Vec;

use crate::backend::{Backend, dispatch};
use crate::lanes::{Ints, Simd};
use crate::poly::{N, Poly};
use crate::sampling::Accepted;
use crate::secret::declassify;
use crate::shake::RATE_256;

/// The weight of a coefficient outside the edge band.
pub const FULL_WEIGHT: i32 = 4096;

/// The weight of each mask coefficient, by its size.
pub struct EdgeWeights {
    gamma1: i32,
    /// For each size at which the weight changes, that size and the change.
    steps: Vec<(i32, i32)>,
}

impl EdgeWeights {
    /// `band` has the weights, out of [`FULL_WEIGHT`], of the sizes from γ1 − β to γ1.
    pub fn new(gamma1: i32, band: &[i32]) -> Self {
        let before = [FULL_WEIGHT].iter().chain(band);
        let changes = band.iter().zip(before).map(|(weight, before)| weight - before);
        let sizes = gamma1 + 1 - band.len() as i32..;
        Self { gamma1, steps: sizes.zip(changes).filter(|&(_, change)| change != 0).collect() }
    }

    /// Every step is applied to every lane, so that neither time nor address follows y.
    #[inline(always)]
    fn of<S: Simd>(&self, simd: S, y: S::Ints) -> S::Ints {
        let size = (y ^ (y >> 31)) - (y >> 31);
        let mut weight = simd.splat(FULL_WEIGHT);
        for &(from, change) in &self.steps {
            weight = weight + ((simd.splat(from - 1) - size) >> 31 & simd.splat(change));
        }
        weight
    }
}

impl Backend {
    /// Masks in (−γ1, γ1] with these weights, one from each seed. The seeds lie end to end.
    pub fn sample_leaky_masks(
        self,
        weights: &EdgeWeights,
        seeds: &[u8],
        seed_len: usize,
        polys: &mut [Poly],
    ) {
        const WORDS: usize = RATE_256 / 4;
        self.sample::<RATE_256, _, Accepted>(seeds, seed_len, polys, |accepted, block, poly| {
            dispatch!(self, |simd| {
                for at in (0..WORDS).step_by(width(simd)) {
                    let x = simd.load_bytes(&block[4 * at..]);
                    let y = simd.splat(weights.gamma1) - (x & simd.splat(2 * weights.gamma1 - 1));
                    let chance = x >> 20 & simd.splat(FULL_WEIGHT - 1);
                    let present = (1 << width(simd).min(WORDS - at)) - 1;
                    let keep = declassify(
                        (chance - weights.of(simd, y)).sign_bits() & present,
                        "which candidates are dropped says nothing about those that are kept",
                    );
                    y.compress(keep).store(&mut accepted.values[accepted.count..]);
                    accepted.count += keep.count_ones() as usize;
                    if accepted.count >= N {
                        poly.0.copy_from_slice(&accepted.values[..N]);
                        accepted.count = 0;
                        return true;
                    }
                }
                false
            })
        });
    }
}

#[inline(always)]
fn width<S: Simd>(_: S) -> usize {
    S::WIDTH
}
