//! The strategies on polynomials: a whole product for each vector of lanes, reduced once at the end.

use alloc::vec;
use alloc::vec::Vec;

use super::{Shape, Strategy};
use crate::backend::dispatch;
use crate::field::{Factor, montgomery_reduce, power, scale};
use crate::lanes::{Ints, Simd};
use crate::ntt::{INVERSE_BOUND, NTT_BOUND};
use crate::poly::{NttPoly, offsets, within};
use crate::product::Matrix;
use crate::secret::wipe_with;

/// The first l columns of a [`Matrix`], prepared for a [`Strategy`].
pub struct MatrixProduct<'a> {
    matrix: &'a Matrix,
    strategy: Strategy,
    l: usize,
    /// [`Strategy::prepare`]'s terms, mod q.
    prepared: Vec<NttPoly>,
}

/// Undoes a Montgomery reduction.
const TWO_TO_32: Factor = Factor::new(power(2, 32));

impl<'a> MatrixProduct<'a> {
    /// Does the work that depends on the matrix alone.
    pub fn new(matrix: &'a Matrix, l: usize, strategy: Strategy) -> Self {
        let shape = Shape { k: matrix.rows, l, p: 1 };
        let mut prepared = vec![NttPoly::default(); shape.k];
        let out = &mut prepared;
        if strategy.fits(shape).is_ok() {
            dispatch!(matrix.backend, |simd| {
                let zero = simd.splat(0);
                let mut a = [vec![zero; shape.k * l], vec![zero; shape.k * l]];
                for at in offsets(simd) {
                    load_matrix(simd, matrix, shape, at, &mut a);
                    let even = strategy.prepare(shape, &a[0], zero.mul_even(zero));
                    let odd = strategy.prepare(shape, &a[1], zero.mul_even(zero));
                    for (row, out) in out.iter_mut().enumerate() {
                        let reduced = montgomery_reduce(simd, even[row], odd[row]);
                        scale(simd, reduced, TWO_TO_32.splat(simd)).store(&mut out.0[at..]);
                    }
                }
            });
        }
        Self { matrix, strategy, l, prepared }
    }

    /// The strategy for p vectors: the schoolbook, where they are too few for the chosen one.
    pub fn strategy_for(&self, p: usize) -> Strategy {
        self.strategy
            .fits(Shape { k: self.matrix.rows, l: self.l, p })
            .map_or(Strategy::Schoolbook, |()| self.strategy)
    }

    /// As [`Matrix::multiply`], for p vectors end to end.
    pub fn multiply(&self, p: usize, vectors: &[NttPoly], out: &mut [NttPoly]) {
        let (k, l) = (self.matrix.rows, self.l);
        assert!(vectors.len() == p * l && out.len() == p * k);
        debug_assert!(vectors.iter().all(|poly| within(&poly.0, NTT_BOUND)));
        // ML-DSA's shapes get code of their own, as they do for the schoolbook.
        match (self.strategy_for(p), k, l) {
            (Strategy::Schoolbook, ..) => (0..p)
                .for_each(|i| self.matrix.multiply(&vectors[i * l..][..l], &mut out[i * k..][..k])),
            (_, 4, 4) => self.multiply_as::<4, 4>(p, vectors, out),
            (_, 6, 5) => self.multiply_as::<6, 5>(p, vectors, out),
            (_, 8, 7) => self.multiply_as::<8, 7>(p, vectors, out),
            _ => panic!("only the schoolbook takes a {k} × {l} matrix"),
        }
        debug_assert!(out.iter().all(|poly| within(&poly.0, INVERSE_BOUND)));
    }

    /// Sums wrap in 64 bits, and end as the schoolbook's sum less a multiple of q below 10 q².
    fn multiply_as<const K: usize, const L: usize>(
        &self,
        p: usize,
        vectors: &[NttPoly],
        out: &mut [NttPoly],
    ) {
        let (matrix, strategy) = (self.matrix, self.strategy);
        dispatch!(matrix.backend, |simd| {
            let shape = Shape { k: K, l: L, p };
            let (zero, one) = (simd.splat(0), simd.splat(1));
            let wide_zero = zero.mul_even(zero);
            // Even lanes, and then odd ones.
            let mut a = [vec![zero; K * L], vec![zero; K * L]];
            let mut prepared = [[wide_zero; K]; 2];
            let (mut y, mut w) = (vec![zero; 2 * L * p], vec![wide_zero; 2 * K * p + 2 * p]);
            for at in offsets(simd) {
                load_matrix(simd, matrix, shape, at, &mut a);
                for (row, terms) in self.prepared[..K].iter().enumerate() {
                    let terms = simd.load(&terms.0[at..]);
                    (prepared[0][row], prepared[1][row]) =
                        (terms.mul_even(one), terms.odd_to_even().mul_even(one));
                }
                let (even, odd) = y.split_at_mut(L * p);
                for ((even, odd), poly) in even.iter_mut().zip(odd).zip(vectors) {
                    *even = simd.load(&poly.0[at..]);
                    *odd = even.odd_to_even();
                }
                let (sums, scratch) = w.split_at_mut(2 * K * p);
                for half in 0..2 {
                    let (y, w) = (&y[half * L * p..], &mut sums[half * K * p..]);
                    match strategy {
                        Strategy::Rosowski => Strategy::Rosowski.multiply(
                            shape,
                            &a[half],
                            &prepared[half],
                            y,
                            w,
                            scratch,
                        ),
                        Strategy::RosowskiFixedKey => Strategy::RosowskiFixedKey.multiply(
                            shape,
                            &a[half][..K * L],
                            &prepared[half],
                            y,
                            w,
                            scratch,
                        ),
                        _ if K == 4 => {
                            strategy.multiply(shape, &a[half], &prepared[half], y, w, scratch)
                        }
                        _ => unreachable!("the others fit only 4 × 4"),
                    }
                }
                let (even, odd) = sums.split_at(K * p);
                for ((even, odd), poly) in even.iter().zip(odd).zip(out.iter_mut()) {
                    montgomery_reduce(simd, *even, *odd).store(&mut poly.0[at..]);
                }
            }
            wipe_with(&mut y, zero);
            wipe_with(&mut w, wide_zero);
        })
    }
}

/// The matrix's lanes at `at`, by rows: the even ones, and the odd ones.
#[inline(always)]
fn load_matrix<S: Simd>(
    simd: S,
    matrix: &Matrix,
    Shape { k, l, .. }: Shape,
    at: usize,
    a: &mut [Vec<S::Ints>; 2],
) {
    let [even, odd] = a;
    let (even, odd) = (&mut even[..k * l], &mut odd[..k * l]);
    for row in 0..k {
        for column in 0..l {
            even[row * l + column] = simd.load(matrix.values(row, column, at));
            odd[row * l + column] = even[row * l + column].odd_to_even();
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::{Backend, N, Q};

    /// Lanes are independent, so one polynomial tries 256 patterns of signs.
    #[test]
    fn every_strategy_equals_the_schoolbook_on_random_and_extreme_values() {
        let (mut rng, q) = (StdRng::seed_from_u64(4), i64::from(Q));
        // Entries that `Matrix::set` scales to each end of their range.
        let scales_to_one = i64::from(power(2, Q as u32 - 1 - 24));
        let extreme_entries = [0, scales_to_one as i32, (q - scales_to_one) as i32];
        for (k, l) in [(4, 4), (6, 5), (8, 7)] {
            for (p, extreme) in (1..=20).flat_map(|p| [(p, false), (p, true)]) {
                let mut draw = |choices: &[i32]| {
                    NttPoly(core::array::from_fn(|_| match extreme {
                        true => choices[rng.random_range(0..choices.len())],
                        false => rng.random_range(-NTT_BOUND..=NTT_BOUND),
                    }))
                };
                let a: Vec<_> = (0..k * l).map(|_| draw(&extreme_entries)).collect();
                let y: Vec<_> = (0..l * p).map(|_| draw(&[1 - NTT_BOUND, NTT_BOUND - 1])).collect();
                let entry = |at: usize, lane: usize| {
                    let terms = (0..l).map(|i| {
                        i64::from(a[at % k * l + i].0[lane]) * i64::from(y[at / k * l + i].0[lane])
                    });
                    terms.sum::<i64>().rem_euclid(q)
                };
                let expected: Vec<[i64; N]> =
                    (0..k * p).map(|at| core::array::from_fn(|lane| entry(at, lane))).collect();

                for backend in Backend::available() {
                    let mut matrix = Matrix::new(backend, k, l + 1);
                    a.iter().enumerate().for_each(|(at, entry)| matrix.set(at / l, at % l, entry));
                    for strategy in Strategy::ALL
                        .into_iter()
                        .filter(|strategy| strategy.fits(Shape { k, l, p }).is_ok())
                    {
                        let mut w = vec![NttPoly::default(); k * p];
                        MatrixProduct::new(&matrix, l, strategy).multiply(p, &y, &mut w);
                        assert!(w.iter().all(|poly| within(&poly.0, INVERSE_BOUND)));
                        let unscaled =
                            w.iter().map(|poly| poly.0.map(|x| (256 * i64::from(x)).rem_euclid(q)));
                        assert!(
                            unscaled.eq(expected.iter().copied()),
                            "{strategy:?} at {k} × {l} × {p} on {backend:?}"
                        );
                    }
                }
            }
        }
    }
}
