//! High bits, low bits and hints (section 7.4).

use crate::backend::{Backend, dispatch};
use crate::field::{Q, canonical};
use crate::lanes::{Ints, Simd};
use crate::poly::{N, Poly, offsets, within};

/// Bits that Power2Round drops from t.
pub const D: u32 = 13;

/// The rounding range γ2, with what it takes to divide by 2γ2 without a division.
#[derive(Clone, Copy, Debug)]
pub struct Gamma2 {
    value: i32,
    /// How many values the high bits take: (q − 1) / 2γ2.
    steps: i32,
    /// 2^25 / (2γ2 / 512), rounded up. Exact for numerators up to (q + γ2) / 512.
    reciprocal: i32,
}

impl Gamma2 {
    /// (q − 1) / 88, for ML-DSA-44.
    pub const Q_OVER_88: Self = Self::new(44);
    /// (q − 1) / 32, for ML-DSA-65 and ML-DSA-87.
    pub const Q_OVER_32: Self = Self::new(16);

    const fn new(steps: i32) -> Self {
        let step = (Q - 1) / steps;
        Self { value: step / 2, steps, reciprocal: (1 << 25) / (step >> 9) + 1 }
    }

    /// γ2 itself.
    pub const fn value(self) -> i32 {
        self.value
    }

    /// Bits in a coefficient of the high part.
    pub const fn high_bits(self) -> u32 {
        (self.steps - 1).ilog2() + 1
    }

    /// Algorithm 36 for |r| < q: (r1, r0).
    #[inline(always)]
    fn decompose<S: Simd>(self, simd: S, r: S::Ints) -> (S::Ints, S::Ints) {
        let r = canonical(simd, r);
        let high = (((r + simd.splat(self.value - 1)) >> 9) * simd.splat(self.reciprocal)) >> 25;
        let low = r - high * simd.splat(2 * self.value);
        // At the very top, r1 wraps to 0 and r0 takes one less.
        let below_top = (high - simd.splat(self.steps)) >> 31;
        (high & below_top, low - below_top - simd.splat(1))
    }
}

/// One hint bit for each coefficient of a polynomial.
#[derive(Clone, Copy, Default)]
pub struct Hints([u64; N / 64]);

impl Hints {
    /// Sets one hint. The index is public.
    #[inline]
    pub fn set(&mut self, index: u8) {
        self.0[usize::from(index) / 64] |= 1 << (index % 64);
    }

    /// How many hints are set.
    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The indices of the hints, rising. Its timing reveals them.
    #[inline]
    pub fn indices_vartime(&self) -> impl Iterator<Item = u8> {
        self.0.into_iter().zip([0, 64, 128, 192]).flat_map(|(mut word, base)| {
            core::iter::from_fn(move || {
                let lowest = (word != 0).then(|| base + word.trailing_zeros() as u8);
                word &= word.wrapping_sub(1);
                lowest
            })
        })
    }
}

impl Backend {
    /// Algorithm 35: leaves t0 in `t`, whose coefficients are below q in size, and writes t1.
    pub fn power2round(self, t: &mut Poly, t1: &mut Poly) {
        debug_assert!(within(&t.0, Q - 1));
        dispatch!(self, |simd| for at in offsets(simd) {
            let r = canonical(simd, simd.load(&t.0[at..]));
            let high = (r + simd.splat((1 << (D - 1)) - 1)) >> D;
            high.store(&mut t1.0[at..]);
            (r - (high << D)).store(&mut t.0[at..]);
        })
    }

    /// Algorithm 36: leaves the low bits in `w`, whose coefficients are below q in size.
    pub fn decompose(self, gamma2: Gamma2, w: &mut Poly, w1: &mut Poly) {
        debug_assert!(within(&w.0, Q - 1));
        dispatch!(self, |simd| for at in offsets(simd) {
            let (high, low) = gamma2.decompose(simd, simd.load(&w.0[at..]));
            high.store(&mut w1.0[at..]);
            low.store(&mut w.0[at..]);
        })
    }

    /// Algorithm 39, given the parts: marks where `w1` is not the high bits of `w1 · 2γ2 + low`.
    /// Coefficients of `low` are below 2^29 in size. Beyond 2γ2, no hint leads back to `w1`.
    pub fn make_hints(self, gamma2: Gamma2, w1: &Poly, low: &Poly) -> Hints {
        debug_assert!(within(&w1.0, gamma2.steps - 1) && within(&low.0, 1 << 29));
        let mut hints = Hints::default();
        dispatch!(self, |simd| for at in offsets(simd) {
            let (high, low) = (simd.load(&w1.0[at..]), simd.load(&low.0[at..]));
            // Low bits lie in (−γ2, γ2], and reach −γ2 only where the high bits are 0.
            let least = simd.splat(-gamma2.value) - ((simd.splat(0) - high) >> 31);
            let outside = (simd.splat(gamma2.value) - low) | (low - least);
            hints.0[at / 64] |= u64::from(outside.sign_bits()) << (at % 64);
        });
        hints
    }

    /// Algorithm 40: replaces `w`, whose coefficients are below q in size, by its hinted high bits.
    pub fn use_hints(self, gamma2: Gamma2, hints: &Hints, w: &mut Poly) {
        debug_assert!(within(&w.0, Q - 1));
        dispatch!(self, |simd| for at in offsets(simd) {
            let (high, low) = gamma2.decompose(simd, simd.load(&w.0[at..]));
            let (one, steps) = (simd.splat(1), simd.splat(gamma2.steps));
            let direction = (low - one) >> 31 | one;
            let hinted = simd.spread_bits((hints.0[at / 64] >> (at % 64)) as u32);
            let moved = high + (direction & hinted);
            let wrapped = (moved + (moved >> 31 & steps)) & (moved - steps) >> 31;
            wrapped.store(&mut w.0[at..]);
        })
    }
}
