//! The number-theoretic transform (Algorithms 41 and 42).
//!
//! With W lanes, a tile of W vectors stays in registers for all the layers that fall inside it: the
//! whole polynomial when W is 16, a quarter when it is 8. In a layer whose butterflies span less than
//! a vector, neighbouring vectors first exchange runs of lanes. We never undo those exchanges, so an
//! [`NttPoly`] holds each 2W values of the standard's order as the W even ones, then the W odd ones.

use crate::backend::{Backend, dispatch};
use crate::field::{Factor, Factors, Q, power, reduce, scale};
use crate::lanes::{Ints, MAX_WIDTH, Simd};
use crate::poly::{N, NttPoly, Poly, within};

/// Bounds the output of the forward transform: each of eight layers adds under 1.01 q.
pub(crate) const NTT_BOUND: i32 = 10 * Q;

/// Bounds the input of the inverse transform, whose eight layers each double the sums.
pub(crate) const INVERSE_BOUND: i32 = Q / 4 * 3;

impl Backend {
    /// The NTT of a polynomial with coefficients at most q in size. Values are below 10 q in size.
    pub fn ntt(self, poly: &Poly, out: &mut NttPoly) {
        debug_assert!(within(&poly.0, Q));
        dispatch!(self, |simd| forward(simd, &poly.0, &mut out.0));
        debug_assert!(within(&out.0, NTT_BOUND));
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
    let (tile_len, tiles) = (S::WIDTH * S::WIDTH, N / (S::WIDTH * S::WIDTH));
    if tiles > 1 {
        for column in 0..S::WIDTH {
            let at = column * S::WIDTH;
            let mut v = Registers::load(simd, &input[at..], tiles, tile_len);
            v.layer::<FORWARD>(128, 0);
            v.layer::<FORWARD>(64, 0);
            v.store(&mut out[at..]);
        }
    }
    for tile in 0..tiles {
        let at = tile * tile_len;
        let source = if tiles > 1 { &*out } else { input };
        let mut v = Registers::load(simd, &source[at..], S::WIDTH, S::WIDTH);
        v.layer::<FORWARD>(128, at);
        v.layer::<FORWARD>(64, at);
        v.layer::<FORWARD>(32, at);
        v.layer::<FORWARD>(16, at);
        v.layer::<FORWARD>(8, at);
        v.layer::<FORWARD>(4, at);
        v.layer::<FORWARD>(2, at);
        v.layer::<FORWARD>(1, at);
        v.store(&mut out[at..]);
    }
}

#[inline(always)]
fn inverse<S: Simd>(simd: S, input: &[i32; N], out: &mut [i32; N]) {
    let (tile_len, tiles) = (S::WIDTH * S::WIDTH, N / (S::WIDTH * S::WIDTH));
    for tile in 0..tiles {
        let at = tile * tile_len;
        let mut v = Registers::load(simd, &input[at..], S::WIDTH, S::WIDTH);
        v.layer::<INVERSE>(1, at);
        v.layer::<INVERSE>(2, at);
        v.layer::<INVERSE>(4, at);
        v.layer::<INVERSE>(8, at);
        v.layer::<INVERSE>(16, at);
        v.layer::<INVERSE>(32, at);
        v.layer::<INVERSE>(64, at);
        v.layer::<INVERSE>(128, at);
        if tiles == 1 {
            v.reduce();
        }
        v.store(&mut out[at..]);
    }
    if tiles > 1 {
        for column in 0..S::WIDTH {
            let at = column * S::WIDTH;
            let mut v = Registers::load(simd, &out[at..], tiles, tile_len);
            v.layer::<INVERSE>(64, 0);
            v.layer::<INVERSE>(128, 0);
            v.reduce();
            v.store(&mut out[at..]);
        }
    }
}

const FORWARD: bool = true;
const INVERSE: bool = false;

/// `count` vectors that lie `stride` coefficients apart. Both are constants once inlined.
struct Registers<S: Simd> {
    simd: S,
    vectors: [S::Ints; MAX_WIDTH],
    count: usize,
    stride: usize,
}

impl<S: Simd> Registers<S> {
    #[inline(always)]
    fn load(simd: S, values: &[i32], count: usize, stride: usize) -> Self {
        let mut vectors = [simd.splat(0); MAX_WIDTH];
        for i in 0..count {
            vectors[i] = simd.load(&values[i * stride..]);
        }
        Self { simd, vectors, count, stride }
    }

    #[inline(always)]
    fn store(&self, values: &mut [i32]) {
        for i in 0..self.count {
            self.vectors[i].store(&mut values[i * self.stride..]);
        }
    }

    #[inline(always)]
    fn reduce(&mut self) {
        for i in 0..self.count {
            self.vectors[i] = reduce(self.simd, self.vectors[i]);
        }
    }

    /// The butterflies between coefficients `len` apart, if these vectors hold both ends.
    /// `at` is the index of the tile's first coefficient.
    #[inline(always)]
    fn layer<const DIRECTION: bool>(&mut self, len: usize, at: usize) {
        if len >= self.count * self.stride {
            return;
        }
        let twiddles = if DIRECTION == FORWARD { &TWIDDLES } else { &INVERSE_TWIDDLES };
        let in_lanes = len < S::WIDTH;
        let gap = (len / self.stride).max(1);
        for pair in 0..self.count / 2 {
            let first = pair / gap * 2 * gap + pair % gap;
            let butterfly = (at + first * self.stride) / 2;
            let factors = match in_lanes {
                true => twiddles.load(self.simd, len, butterfly),
                false => twiddles.by_block[(N / 2 + butterfly) / len].splat(self.simd),
            };
            let (mut a, mut b) = (self.vectors[first], self.vectors[first + gap]);
            if DIRECTION == FORWARD {
                if in_lanes {
                    (a, b) = a.exchange(b, len);
                }
                let product = scale(self.simd, b, factors);
                (a, b) = (a + product, a - product);
            } else {
                (a, b) = (a + b, scale(self.simd, a - b, factors));
                if in_lanes {
                    (a, b) = a.exchange(b, len);
                }
            }
            (self.vectors[first], self.vectors[first + gap]) = (a, b);
        }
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
            let (layer, butterfly) = (i / (N / 2), i % (N / 2));
            let factor = by_block[(N / 2 + butterfly) >> layer];
            by_butterfly[layer][0][butterfly] = factor.value;
            by_butterfly[layer][1][butterfly] = factor.quotient;
            i += 1;
        }
        Self { by_butterfly, by_block }
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, len: usize, butterfly: usize) -> Factors<S> {
        let [values, quotients] = &self.by_butterfly[len.ilog2() as usize];
        let even_quotient = simd.load(&quotients[butterfly..]);
        let odd_quotient = if len == 1 { even_quotient.odd_to_even() } else { even_quotient };
        Factors { value: simd.load(&values[butterfly..]), even_quotient, odd_quotient }
    }
}

/// Puts values from the standard's order into the back end's.
#[inline(always)]
pub(crate) fn to_lane_order<S: Simd>(simd: S, values: &[i32], out: &mut NttPoly) {
    for pair in 0..N / (2 * S::WIDTH) {
        let (first, second) = (2 * pair * S::WIDTH, (2 * pair + 1) * S::WIDTH);
        let (even, odd) = simd.load(&values[first..]).unzip(simd.load(&values[second..]));
        even.store(&mut out.0[first..]);
        odd.store(&mut out.0[second..]);
    }
}
