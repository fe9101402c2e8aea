//! The number-theoretic transform (Algorithms 41 and 42).
//!
//! The layers fall in two passes, so that vectors stay in registers from one layer to the next. A
//! tile is a run of vectors, and holds the short butterflies; a column takes one vector from each
//! tile, and holds the long ones. With AVX-512 the whole polynomial is one tile.
//!
//! Where butterflies span less than a vector, neighbouring vectors first exchange runs of lanes. We
//! never undo that, so with W lanes an [`NttPoly`] holds each 2W values of the standard's order as
//! the W even ones, then the W odd ones.

use core::hint::black_box;

use crate::arch::backend::{Backend, dispatch};
use crate::arch::lanes::{Ints, MAX_WIDTH, Simd, unroll};
use crate::ring::field::{Factor, Factors, Q, power, reduce, scale};
use crate::ring::poly::{N, NttPoly, Poly, within};

/// Bounds the output of the forward transform: each of eight layers adds under 1.01 q.
pub const NTT_BOUND: i32 = 10 * Q;

/// Bounds the input of the inverse transform, whose eight layers each double the sums.
pub const INVERSE_BOUND: i32 = Q / 4 * 3;

impl Backend {
    /// The NTT of a polynomial with coefficients at most q in size. Values are below 10 q in size.
    pub fn ntt(self, poly: &Poly, out: &mut NttPoly) {
        debug_assert!(within(&poly.0, Q));
        dispatch!(self, |simd| forward(simd, &poly.0, &mut out.0))
    }

    /// 256 times the inverse NTT: a [`Matrix`](crate::Matrix) product has already divided by 256.
    ///
    /// Values are at most 3q/4 in size. Coefficients come out below q in size, and centred whenever
    /// the centred representative is at most 2^20 in size.
    pub fn inverse_ntt(self, poly: &NttPoly, out: &mut Poly) {
        debug_assert!(within(&poly.0, INVERSE_BOUND));
        dispatch!(self, |simd| inverse(simd, &poly.0, &mut out.0))
    }
}

#[inline(always)]
fn forward<S: Simd>(simd: S, input: &[i32; N], out: &mut [i32; N]) {
    let tiles = Column::<S>::COUNT;
    if tiles > 1 {
        for column in 0..S::NTT_TILE {
            Column::load(simd, input, column * S::WIDTH).forward().store(out);
        }
    }
    for tile in 0..tiles {
        let source = if tiles > 1 { &*out } else { input };
        Tile::load(simd, source, tile * Column::<S>::STRIDE).forward().store(out);
    }
}

#[inline(always)]
fn inverse<S: Simd>(simd: S, input: &[i32; N], out: &mut [i32; N]) {
    let tiles = Column::<S>::COUNT;
    for tile in 0..tiles {
        Tile::load(simd, input, tile * Column::<S>::STRIDE).inverse().store(out);
    }
    if tiles > 1 {
        for column in 0..S::NTT_TILE {
            Column::load(simd, out, column * S::WIDTH).inverse().store(out);
        }
    }
}

const FORWARD: bool = true;
const INVERSE: bool = false;

type Tile<S> = Registers<S, true>;
type Column<S> = Registers<S, false>;

/// Evenly spaced vectors of one polynomial.
struct Registers<S: Simd, const TILE: bool> {
    simd: S,
    vectors: [S::Ints; 16],
    /// The index of the first coefficient.
    at: usize,
}

impl<S: Simd, const TILE: bool> Registers<S, TILE> {
    const STRIDE: usize = if TILE { S::WIDTH } else { S::NTT_TILE * S::WIDTH };
    const COUNT: usize = if TILE { S::NTT_TILE } else { N / Self::STRIDE };

    #[inline(always)]
    fn load(simd: S, values: &[i32; N], at: usize) -> Self {
        let mut vectors = [simd.splat(0); 16];
        unroll!(16, |i| if i < Self::COUNT {
            vectors[i] = simd.load(&values[at + i * Self::STRIDE..]);
        });
        Self { simd, vectors, at }
    }

    #[inline(always)]
    fn store(&self, values: &mut [i32; N]) {
        unroll!(16, |i| if i < Self::COUNT {
            self.vectors[i].store(&mut values[self.at + i * Self::STRIDE..]);
        });
    }

    #[inline(always)]
    fn forward(&mut self) -> &Self {
        self.layer::<FORWARD, 128>();
        self.layer::<FORWARD, 64>();
        self.layer::<FORWARD, 32>();
        self.layer::<FORWARD, 16>();
        self.layer::<FORWARD, 8>();
        self.layer::<FORWARD, 4>();
        self.layer::<FORWARD, 2>();
        self.layer::<FORWARD, 1>();
        self
    }

    #[inline(always)]
    fn inverse(&mut self) -> &Self {
        self.layer::<INVERSE, 1>();
        self.layer::<INVERSE, 2>();
        self.layer::<INVERSE, 4>();
        self.layer::<INVERSE, 8>();
        self.layer::<INVERSE, 16>();
        self.layer::<INVERSE, 32>();
        self.layer::<INVERSE, 64>();
        self.layer::<INVERSE, 128>();
        if Self::COUNT * Self::STRIDE == N {
            unroll!(16, |i| if i < Self::COUNT {
                self.vectors[i] = reduce(self.simd, self.vectors[i]);
            });
        }
        self
    }

    /// The butterflies between coefficients `LEN` apart, if these vectors hold both ends.
    #[inline(always)]
    fn layer<const DIRECTION: bool, const LEN: usize>(&mut self) {
        if const { LEN >= Self::COUNT * Self::STRIDE || (!TILE && LEN < Self::STRIDE) } {
            return;
        }
        // The barrier keeps the layers in order. Left alone, the compiler goes depth first to spare
        // registers, and each butterfly waits for the one before.
        let twiddles = black_box(if DIRECTION == FORWARD { &TWIDDLES } else { &INVERSE_TWIDDLES });
        let gap = const { LEN.div_ceil(Self::STRIDE) };
        let at = if TILE { self.at } else { 0 };
        unroll!(8, |pair| if pair < Self::COUNT / 2 {
            let first = pair / gap * 2 * gap + pair % gap;
            let factors = twiddles.load::<S, LEN>(self.simd, (at + first * Self::STRIDE) / 2);
            let a = self.vectors[first];
            let b = self.vectors[first + gap];
            (self.vectors[first], self.vectors[first + gap]) =
                butterflies::<S, DIRECTION, LEN>(self.simd, a, b, factors);
        });
    }
}

#[inline(always)]
fn butterflies<S: Simd, const DIRECTION: bool, const LEN: usize>(
    simd: S,
    a: S::Ints,
    b: S::Ints,
    factors: Factors<S>,
) -> (S::Ints, S::Ints) {
    if DIRECTION == FORWARD {
        let (a, b) = if LEN < S::WIDTH { a.exchange(b, LEN) } else { (a, b) };
        let product = scale(simd, b, factors);
        (a + product, a - product)
    } else {
        let (a, b) = (a + b, scale(simd, a - b, factors));
        if LEN < S::WIDTH { a.exchange(b, LEN) } else { (a, b) }
    }
}

/// Layers whose butterflies may span less than a vector.
const LANE_LAYERS: usize = MAX_WIDTH.ilog2() as usize;

/// The powers of ζ = 1753 that the butterflies multiply by.
#[repr(C, align(64))]
struct Twiddles {
    /// For the layer with `len` = 2^i, the value and then the quotient of each butterfly.
    by_butterfly: [[[i32; N / 2]; 2]; LANE_LAYERS],
    /// Indexed as the standard's `zetas`.
    by_block: [Factor; N],
}

static TWIDDLES: Twiddles = Twiddles::new(1753);
static INVERSE_TWIDDLES: Twiddles = Twiddles::new(power(1753, 511));

impl Twiddles {
    const fn new(root: i32) -> Self {
        let mut by_block = [Factor::new(0); N];
        let mut m = 0;
        while m < N {
            by_block[m] = Factor::new(power(root, (m as u8).reverse_bits() as u32));
            m += 1;
        }
        let mut by_butterfly = [[[0; N / 2]; 2]; LANE_LAYERS];
        let mut i = 0;
        while i < LANE_LAYERS * N / 2 {
            let layer = i / (N / 2);
            let butterfly = i % (N / 2);
            let factor = by_block[(N / 2 + butterfly) >> layer];
            by_butterfly[layer][0][butterfly] = factor.value;
            by_butterfly[layer][1][butterfly] = factor.quotient;
            i += 1;
        }
        Self { by_butterfly, by_block }
    }

    /// The factors for one vector of butterflies, from the layer's butterfly `first` on.
    #[inline(always)]
    fn load<S: Simd, const LEN: usize>(&self, simd: S, first: usize) -> Factors<S> {
        if LEN >= S::WIDTH {
            return self.by_block[(N / 2 + first) / LEN].splat(simd);
        }
        let [values, quotients] = &self.by_butterfly[LEN.ilog2() as usize];
        Factors { value: simd.load(&values[first..]), quotient: simd.load(&quotients[first..]) }
    }
}

/// Puts values from the standard's order into the back end's.
#[inline(always)]
pub(crate) fn to_lane_order<S: Simd>(simd: S, values: &[i32], out: &mut NttPoly) {
    for pair in 0..N / (2 * S::WIDTH) {
        let first = 2 * pair * S::WIDTH;
        let second = (2 * pair + 1) * S::WIDTH;
        let (even, odd) = simd.load(&values[first..]).unzip(simd.load(&values[second..]));
        even.store(&mut out.0[first..]);
        odd.store(&mut out.0[second..]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WIDE_Q: i64 = Q as i64;

    /// ζ^(2·BitRev8(n) + 1), where the standard evaluates for its value n.
    fn root(n: usize) -> i64 {
        (0..2 * u32::from((n as u8).reverse_bits()) + 1).fold(1, |power, _| power * 1753 % WIDE_Q)
    }

    fn evaluate(poly: &Poly) -> [i32; N] {
        core::array::from_fn(|n| {
            let root = root(n);
            poly.0.iter().rfold(0, |sum, &x| (sum * root + i64::from(x)).rem_euclid(WIDE_Q)) as i32
        })
    }

    fn in_lane_order(backend: Backend, values: &[i32; N]) -> NttPoly {
        let mut poly = NttPoly::default();
        let out = &mut poly;
        dispatch!(backend, |simd| to_lane_order(simd, values, out));
        poly
    }

    /// ±bound in each pattern of signs that makes some chain of butterflies add without cancelling.
    fn extremes(bound: i32) -> impl Iterator<Item = [i32; N]> {
        (0..2 * N).map(move |pattern| {
            core::array::from_fn(|i| {
                if ((i + N) & pattern).count_ones() & 1 == 0 { bound } else { -bound }
            })
        })
    }

    #[test]
    fn forward_evaluates_extreme_inputs_within_its_bound() {
        for poly in extremes(Q - 1).map(Poly) {
            let expected = evaluate(&poly);
            for backend in Backend::available() {
                let mut out = NttPoly::default();
                backend.ntt(&poly, &mut out);
                assert!(within(&out.0, NTT_BOUND));
                assert_eq!(out.0.map(|x| x.rem_euclid(Q)), in_lane_order(backend, &expected).0);
            }
        }
    }

    #[test]
    fn inverse_interpolates_extreme_inputs() {
        for values in extremes(INVERSE_BOUND) {
            let expected = values.map(|x| (256 * i64::from(x)).rem_euclid(WIDE_Q) as i32);
            for backend in Backend::available() {
                let mut out = Poly::default();
                backend.inverse_ntt(&in_lane_order(backend, &values), &mut out);
                assert!(within(&out.0, Q - 1));
                assert_eq!(evaluate(&out), expected);
            }
        }
    }
}
