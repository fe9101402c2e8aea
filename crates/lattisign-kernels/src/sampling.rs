//! Rejection sampling from SHAKE, one polynomial to a lane (Algorithms 29 to 31).
//!
//! Each sampler takes its seeds laid end to end, one for each polynomial that it fills.

use crate::backend::{Backend, dispatch};
use crate::field::Q;
use crate::keccak::MAX_LANES;
use crate::lanes::{Ints, MAX_WIDTH, Simd};
use crate::ntt::to_lane_order;
use crate::packing::FieldReader;
use crate::poly::{N, NttPoly, Poly};
use crate::secret::declassify;
use crate::shake::{Lockstep, RATE_128, RATE_256};

/// Values in a row of [`Backend::sample_uniform_rows`].
pub const LONG_ROW: usize = 4 * N;

impl Backend {
    /// RejNTTPoly: values uniform in [0, q). The seeds are public.
    pub fn sample_uniform(self, seeds: &[u8], seed_len: usize, polys: &mut [NttPoly]) {
        self.sample::<RATE_128, _, Accepted>(seeds, seed_len, polys, |accepted, block, poly| {
            dispatch!(self, |simd| {
                let full = accepted.extend(simd, Candidates::Uniform, block);
                if full {
                    to_lane_order(simd, &accepted.values, poly);
                }
                full
            })
        });
    }

    /// As [`Self::sample_uniform`], for longer rows that stay in the stream's order.
    pub fn sample_uniform_rows(self, seeds: &[u8], seed_len: usize, rows: &mut [[i32; LONG_ROW]]) {
        type Long = alloc::boxed::Box<Accepted<{ LONG_ROW + MAX_WIDTH }>>;
        self.sample::<RATE_128, _, Long>(seeds, seed_len, rows, |accepted, block, row| {
            dispatch!(self, |simd| {
                let full = accepted.extend(simd, Candidates::Uniform, block);
                if full {
                    row.copy_from_slice(&accepted.values[..LONG_ROW]);
                }
                full
            })
        });
    }

    /// RejBoundedPoly: coefficients uniform in [−η, η], for η = 2 or 4. The seeds are secret.
    pub fn sample_bounded(self, eta: i32, seeds: &[u8], seed_len: usize, polys: &mut [Poly]) {
        assert!(eta == 2 || eta == 4);
        self.sample::<RATE_256, _, Accepted>(seeds, seed_len, polys, |accepted, block, poly| {
            dispatch!(self, |simd| {
                let full = match eta {
                    2 => accepted.extend(simd, Candidates::WithinTwo, block),
                    _ => accepted.extend(simd, Candidates::WithinFour, block),
                };
                if full {
                    poly.0.copy_from_slice(&accepted.values[..N]);
                }
                full
            })
        });
    }

    /// SampleInBall: τ coefficients of ±1, for τ up to 64. Its timing reveals the result.
    pub fn sample_in_ball_vartime(
        self,
        tau: usize,
        seeds: &[u8],
        seed_len: usize,
        polys: &mut [Poly],
    ) {
        assert!(tau <= MAX_TAU);
        self.sample::<RATE_256, _, Ball>(seeds, seed_len, polys, |ball, block, poly| {
            ball.extend(tau, &block[..RATE_256], poly)
        });
    }

    /// Hands each polynomial's stream to `consume`, block by block, until it returns true,
    /// by when its `Progress` must be ready for another polynomial.
    /// A block is followed by bytes that are no part of it, so that vector loads stay whole.
    pub(crate) fn sample<const RATE: usize, P, Progress: Default>(
        self,
        seeds: &[u8],
        seed_len: usize,
        polys: &mut [P],
        consume: impl Fn(&mut Progress, &[u8], &mut P) -> bool,
    ) {
        let mut shake = Lockstep::<RATE>::new(self);
        let mut blocks = [[0; RATE]; MAX_LANES + 1];
        let mut progress: [Progress; MAX_LANES] = Default::default();
        for (group, polys) in polys.chunks_mut(MAX_LANES).enumerate() {
            shake.absorb(polys.len(), &seeds[group * MAX_LANES * seed_len..], seed_len);
            let mut done = [false; MAX_LANES];
            while done[..polys.len()].contains(&false) {
                shake.squeeze(blocks.as_flattened_mut(), RATE);
                for (lane, poly) in polys.iter_mut().enumerate() {
                    done[lane] = done[lane]
                        || consume(&mut progress[lane], blocks[lane..].as_flattened(), poly);
                }
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Candidates {
    /// CoeffFromThreeBytes (Algorithm 14).
    Uniform,
    /// CoeffFromHalfByte (Algorithm 15), for η = 2.
    WithinTwo,
    /// The same, for η = 4.
    WithinFour,
}

/// The coefficients accepted so far, with room to store a whole vector past the last.
pub(crate) struct Accepted<const ROOM: usize = { N + MAX_WIDTH }> {
    pub(crate) values: [i32; ROOM],
    pub(crate) count: usize,
}

impl<const ROOM: usize> Default for Accepted<ROOM> {
    fn default() -> Self {
        Self { values: [0; ROOM], count: 0 }
    }
}

impl<const ROOM: usize> Accepted<ROOM> {
    const WANTED: usize = ROOM - MAX_WIDTH;

    /// Takes the acceptable candidates in `block`, and tells whether there are now enough.
    #[inline(always)]
    fn extend<S: Simd>(&mut self, simd: S, candidates: Candidates, block: &[u8]) -> bool {
        let (bits, limit, total) = match candidates {
            Candidates::Uniform => (24, Q, RATE_128 / 3),
            Candidates::WithinTwo => (4, 15, RATE_256 * 2),
            Candidates::WithinFour => (4, 9, RATE_256 * 2),
        };
        let reader = FieldReader::new(simd, bits);
        let block = &block[..total * bits as usize / 8 + 4 * MAX_WIDTH];
        let mut count = self.count;
        for i in 0..total.div_ceil(S::WIDTH) {
            if count >= Self::WANTED {
                break;
            }
            let present = S::WIDTH.min(total - i * S::WIDTH);
            let x = reader.read(&block[i * reader.step..]) & simd.splat((1 << 23) - 1);
            let keep = declassify(
                (x - simd.splat(limit)).sign_bits() & ((1 << present) - 1),
                "which candidates are dropped says nothing about those that are kept",
            );
            let values = match candidates {
                Candidates::Uniform => x,
                // 13x / 64 rounds down to x / 5 for x below 15.
                Candidates::WithinTwo => {
                    simd.splat(2) - x + ((x * simd.splat(13)) >> 6) * simd.splat(5)
                }
                Candidates::WithinFour => simd.splat(4) - x,
            };
            values.compress(keep).store(&mut self.values[count..]);
            count += keep.count_ones() as usize;
        }
        self.count = if count < Self::WANTED { count } else { 0 };
        count >= Self::WANTED
    }
}

/// The stream has this many sign bits.
const MAX_TAU: usize = 64;

/// The swaps of SampleInBall that have been drawn so far.
struct Ball {
    signs: Option<u64>,
    targets: [u8; MAX_TAU],
    count: usize,
}

impl Default for Ball {
    fn default() -> Self {
        Self { signs: None, targets: [0; MAX_TAU], count: 0 }
    }
}

impl Ball {
    /// Draws swaps from `block`. Once there are τ, makes them in `c` and returns true.
    fn extend(&mut self, tau: usize, mut block: &[u8], c: &mut Poly) -> bool {
        let mut signs = *self.signs.get_or_insert_with(|| {
            let (signs, rest) = block.split_first_chunk().expect("a block holds eight bytes");
            block = rest;
            u64::from_le_bytes(*signs)
        });
        // Overwriting a rejected byte, rather than skipping it, spares a mispredicted branch.
        let mut i = N - tau + self.count;
        for &j in block {
            if i == N {
                break;
            }
            self.targets[i % MAX_TAU] = j;
            i += usize::from(usize::from(j) <= i);
        }
        self.count = i - (N - tau);
        if i < N {
            return false;
        }
        (self.signs, self.count, *c) = (None, 0, Poly::default());
        for i in N - tau..N {
            let j = usize::from(self.targets[i % MAX_TAU]);
            c.0[i] = c.0[j];
            c.0[j] = 1 - 2 * (signs & 1) as i32;
            signs >>= 1;
        }
        true
    }
}

#[cfg(test)]
mod tests;
