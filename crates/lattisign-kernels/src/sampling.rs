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
use crate::shake::{Job, Lockstep, RATE_128, RATE_256};

/// Values in a row of [`Backend::sample_uniform_rows`].
pub const LONG_ROW: usize = 4 * N;

/// Bytes that RejNTTPoly takes at a time. They fall short about once in 2^132.
const UNIFORM_CHUNK: usize = 5 * RATE_128;
/// Bytes that RejBoundedPoly takes at a time. They fall short about once in 150,000.
const BOUNDED_CHUNK: usize = 2 * RATE_256;

impl Backend {
    /// RejNTTPoly: values uniform in [0, q). The seeds are public.
    pub fn sample_uniform(self, seeds: &[u8], seed_len: usize, polys: &mut [NttPoly]) {
        self.sample_uniform_each(seeds, seed_len, polys.len(), None, &mut |i, poly| {
            polys[i] = *poly
        });
    }

    /// As [`Self::sample_uniform`], handing over each of `count` polynomials with its index.
    /// A spare lane meanwhile does the SHAKE256 `passenger`, whose output is at most 136 bytes.
    pub fn sample_uniform_each(
        self,
        seeds: &[u8],
        seed_len: usize,
        count: usize,
        passenger: Option<Job>,
        deliver: &mut dyn FnMut(usize, &NttPoly),
    ) {
        let poly = &mut NttPoly::default();
        let consume = |accepted: &mut Accepted, chunk: &[u8], index| {
            let full = accepted.extend(self, Candidates::Uniform, chunk);
            if full {
                let out = &mut *poly;
                dispatch!(self, |simd| to_lane_order(simd, &accepted.values, out));
                deliver(index, poly);
            }
            full
        };
        Lockstep::<RATE_128>::new(self, passenger)
            .sample::<UNIFORM_CHUNK, _>(seeds, seed_len, count, consume);
    }

    /// As [`Self::sample_uniform`], for longer rows that stay in the stream's order.
    pub fn sample_uniform_rows(self, seeds: &[u8], seed_len: usize, rows: &mut [[i32; LONG_ROW]]) {
        type Long = alloc::boxed::Box<Accepted<{ LONG_ROW + MAX_WIDTH }>>;
        let count = rows.len();
        let consume = |accepted: &mut Long, chunk: &[u8], index: usize| {
            let full = accepted.extend(self, Candidates::Uniform, chunk);
            if full {
                rows[index].copy_from_slice(&accepted.values[..LONG_ROW]);
            }
            full
        };
        Lockstep::<RATE_128>::new(self, None)
            .sample::<UNIFORM_CHUNK, _>(seeds, seed_len, count, consume);
    }

    /// RejBoundedPoly: coefficients uniform in [−η, η], for η = 2 or 4. The seeds are secret.
    pub fn sample_bounded(self, eta: i32, seeds: &[u8], seed_len: usize, polys: &mut [Poly]) {
        assert!(eta == 2 || eta == 4);
        let candidates = if eta == 2 { Candidates::WithinTwo } else { Candidates::WithinFour };
        let count = polys.len();
        let consume = |accepted: &mut Accepted, chunk: &[u8], index: usize| {
            let full = accepted.extend(self, candidates, chunk);
            if full {
                polys[index].0.copy_from_slice(&accepted.values[..N]);
            }
            full
        };
        Lockstep::<RATE_256>::new(self, None)
            .sample::<BOUNDED_CHUNK, _>(seeds, seed_len, count, consume);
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
        Lockstep::<RATE_256>::new(self, None).sample::<RATE_256, Ball>(
            seeds,
            seed_len,
            polys.len(),
            |ball, block, i| ball.extend(tau, &block[..RATE_256], &mut polys[i]),
        );
    }
}

impl<const RATE: usize> Lockstep<'_, RATE> {
    /// Hands each of `count` streams to `consume` with its index, a chunk of whole blocks at a time,
    /// until it returns true, by when its `Progress` must be ready for another stream.
    /// A chunk is followed by bytes that are no part of it, so that vector loads stay whole.
    pub(crate) fn sample<const CHUNK: usize, Progress: Default>(
        &mut self,
        seeds: &[u8],
        seed_len: usize,
        count: usize,
        mut consume: impl FnMut(&mut Progress, &[u8], usize) -> bool,
    ) {
        const { assert!(CHUNK.is_multiple_of(RATE)) };
        let mut chunks = [[0; CHUNK]; MAX_LANES + 1];
        let mut progress: [Progress; MAX_LANES] = Default::default();
        let mut first = 0;
        while first < count {
            let done = &mut [false; MAX_LANES][..self.room().min(count - first)];
            self.absorb(done.len(), &seeds[first * seed_len..], seed_len);
            while done.contains(&false) {
                self.squeeze(chunks.as_flattened_mut(), CHUNK);
                for (lane, done) in done.iter_mut().enumerate().filter(|(_, done)| !**done) {
                    *done =
                        consume(&mut progress[lane], chunks[lane..].as_flattened(), first + lane);
                }
            }
            first += done.len();
        }
        self.finish();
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

    /// Takes the acceptable candidates in `chunk`, and tells whether there are now enough.
    fn extend(&mut self, backend: Backend, candidates: Candidates, chunk: &[u8]) -> bool {
        dispatch!(backend, |simd| match candidates {
            Candidates::Uniform => self.take(simd, Candidates::Uniform, chunk),
            Candidates::WithinTwo => self.take(simd, Candidates::WithinTwo, chunk),
            Candidates::WithinFour => self.take(simd, Candidates::WithinFour, chunk),
        })
    }

    #[inline(always)]
    fn take<S: Simd>(&mut self, simd: S, candidates: Candidates, chunk: &[u8]) -> bool {
        let (bits, limit, total) = match candidates {
            Candidates::Uniform => (24, Q, UNIFORM_CHUNK / 3),
            Candidates::WithinTwo => (4, 15, BOUNDED_CHUNK * 2),
            Candidates::WithinFour => (4, 9, BOUNDED_CHUNK * 2),
        };
        let reader = FieldReader::new(simd, bits);
        let chunk = &chunk[..total * bits as usize / 8 + 4 * MAX_WIDTH];
        let mut count = self.count;
        for i in 0..total.div_ceil(S::WIDTH) {
            if count >= Self::WANTED {
                break;
            }
            let present = S::WIDTH.min(total - i * S::WIDTH);
            let x = reader.read(&chunk[i * reader.step..]) & simd.splat((1 << 23) - 1);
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
        self.signs = None;
        self.count = 0;
        *c = Poly::default();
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
