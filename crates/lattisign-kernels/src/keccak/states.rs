//! Up to eight Keccak-f\[1600\] states side by side (FIPS 202), and moving bytes in and out of them.

use crate::arch::backend::{Backend, dispatch};
use crate::arch::lanes::{KeccakLanes, Words, unroll};
use crate::secret::wipe;

/// States in a group. A back end with fewer lanes takes them in turns.
pub const MAX_LANES: usize = 8;

/// A set of lanes, as one bit for each.
pub(crate) type LaneSet = u8;

/// The first `count` lanes.
pub(crate) fn first_lanes(count: usize) -> LaneSet {
    ((1u32 << count) - 1) as LaneSet
}

/// The states, as \[word\]\[lane\]. Wiped when dropped.
#[derive(Clone, Default)]
#[repr(align(64))]
pub(crate) struct States([[u64; MAX_LANES]; 25]);

impl Drop for States {
    fn drop(&mut self) {
        self.clear();
    }
}

impl States {
    pub(crate) fn clear(&mut self) {
        wipe(&mut self.0);
    }

    pub(crate) fn clear_lane(&mut self, lane: usize) {
        for word in &mut self.0 {
            word[lane] = 0;
        }
    }

    /// XORs one byte into the same place in every lane.
    pub(crate) fn xor_byte(&mut self, at: usize, byte: u8) {
        for word in &mut self.0[at / 8] {
            *word ^= u64::from(byte) << (8 * (at % 8));
        }
    }

    /// XORs `bytes` into one lane, from word `first` on.
    #[inline(always)]
    pub(crate) fn xor_lane(&mut self, lane: usize, first: usize, bytes: &[u8]) {
        let (whole, rest) = bytes.as_chunks();
        for (word, chunk) in self.0[first..].iter_mut().zip(whole) {
            word[lane] ^= u64::from_le_bytes(*chunk);
        }
        if !rest.is_empty() {
            let last = rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
            self.0[first + whole.len()][lane] ^= last;
        }
    }

    /// Copies one lane out, from word `first` on.
    #[inline(always)]
    pub(crate) fn read_lane(&self, lane: usize, first: usize, bytes: &mut [u8]) {
        let (whole, rest) = bytes.as_chunks_mut();
        for (word, chunk) in self.0[first..].iter().zip(whole.iter_mut()) {
            *chunk = word[lane].to_le_bytes();
        }
        for (i, byte) in rest.iter_mut().enumerate() {
            *byte = (self.0[first + whole.len()][lane] >> (8 * i)) as u8;
        }
    }

    /// XORs the first `len` bytes of each row into its lane. Lanes past the last row are left alone.
    pub(crate) fn xor_rows(&mut self, backend: Backend, rows: &[&[u8]], len: usize) {
        dispatch!(backend, |simd| xor_rows(simd, self, rows, len))
    }

    /// Copies the first `len` bytes of each of `count` lanes to rows that start `stride` apart.
    pub(crate) fn read_rows(
        &self,
        backend: Backend,
        count: usize,
        len: usize,
        rows: &mut [u8],
        stride: usize,
    ) {
        dispatch!(backend, |simd| read_rows(simd, self, count, len, rows, stride))
    }

    /// Permutes the `active` lanes. The others may be spoilt.
    pub(crate) fn permute(&mut self, backend: Backend, active: LaneSet) {
        dispatch!(backend, |simd| permute_active(simd, self, active))
    }
}

#[inline(always)]
fn xor_rows<K: KeccakLanes>(simd: K, states: &mut States, rows: &[&[u8]], len: usize) {
    for (group, rows) in rows.chunks(K::LANES).enumerate() {
        let lane = group * K::LANES;
        let squares = if rows.len() > 1 { len / (8 * K::LANES) } else { 0 };
        for square in 0..squares {
            let word = square * K::LANES;
            let mut vectors = [simd.splat_word(0); MAX_LANES];
            unroll!(8, |i| if i < K::LANES && i < rows.len() {
                vectors[i] = simd.load_word_bytes(&rows[i][8 * word..][..8 * K::LANES]);
            });
            transpose::<K>(&mut vectors);
            let words = &mut states.0[word..][..K::LANES];
            unroll!(8, |i| if i < K::LANES {
                (simd.load_words(&words[i][lane..]) ^ vectors[i]).store(&mut words[i][lane..]);
            });
        }
        let word = squares * K::LANES;
        for (i, row) in rows.iter().enumerate() {
            states.xor_lane(lane + i, word, &row[8 * word..len]);
        }
    }
}

#[inline(always)]
fn read_rows<K: KeccakLanes>(
    simd: K,
    states: &States,
    count: usize,
    len: usize,
    rows: &mut [u8],
    stride: usize,
) {
    for group in 0..count.div_ceil(K::LANES) {
        let lane = group * K::LANES;
        let present = K::LANES.min(count - lane);
        // The last square overlaps the one before, unless only a word or two are left for it.
        let whole = if present > 1 && len >= 8 * K::LANES { len / 8 } else { 0 };
        let squares = (whole + K::LANES * 2 / 3) / K::LANES;
        for square in 0..squares {
            let word = (square * K::LANES).min(whole - K::LANES);
            let words = &states.0[word..][..K::LANES];
            let mut vectors = [simd.splat_word(0); MAX_LANES];
            unroll!(8, |i| if i < K::LANES {
                vectors[i] = simd.load_words(&words[i][lane..]);
            });
            transpose::<K>(&mut vectors);
            unroll!(8, |i| if i < present {
                vectors[i].store_bytes(&mut rows[(lane + i) * stride + 8 * word..][..8 * K::LANES]);
            });
        }
        let word = whole.min(squares * K::LANES);
        for lane in lane..lane + present {
            states.read_lane(lane, word, &mut rows[lane * stride..][8 * word..len]);
        }
    }
}

/// Transposes the square of words in the first `K::LANES` vectors.
#[inline(always)]
fn transpose<K: KeccakLanes>(vectors: &mut [K::Words; MAX_LANES]) {
    unroll!(3, |step| unroll!(8, |i| {
        let run = 1 << step;
        if i & run == 0 && i | run < K::LANES {
            (vectors[i], vectors[i | run]) = vectors[i].exchange(vectors[i | run], run);
        }
    }));
}

#[inline(always)]
fn permute_active<K: KeccakLanes>(simd: K, states: &mut States, mut active: LaneSet) {
    while active != 0 {
        let lowest = active.trailing_zeros() as usize;
        let around =
            |lanes: usize| (lowest / lanes * lanes, first_lanes(lanes) << (lowest / lanes * lanes));
        let (first, wide) = around(K::LANES);
        let (first_narrow, narrow) = around(K::Narrow::LANES);
        let group = active & wide;
        if K::Narrow::LANES < K::LANES && group & !narrow == 0 {
            permute(K::Narrow::from(simd), states, first_narrow);
        } else {
            permute(simd, states, first);
        }
        active ^= group;
    }
}

#[inline(always)]
fn permute<K: KeccakLanes>(simd: K, states: &mut States, lane: usize) {
    let mut a = [[simd.splat_word(0); 5]; 5];
    unroll!(5, |y| unroll!(5, |x| a[y][x] = simd.load_words(&states.0[5 * y + x][lane..])));
    // Where the state outgrows the registers, two rounds to a turn save copying it.
    for &[even, odd] in ROUND_CONSTANTS.as_chunks().0 {
        a = round(&round(&a, simd.splat_word(even)), simd.splat_word(odd));
    }
    unroll!(5, |y| unroll!(5, |x| a[y][x].store(&mut states.0[5 * y + x][lane..])));
}

/// One round, on words indexed \[y\]\[x\].
#[inline(always)]
fn round<W: Words>(a: &[[W; 5]; 5], constant: W) -> [[W; 5]; 5] {
    let mut parity = a[0];
    let mut theta = a[0];
    let mut plane = a[0];
    let mut out = *a;
    unroll!(5, |x| parity[x] = a[0][x] ^ a[1][x] ^ a[2][x] ^ a[3][x] ^ a[4][x]);
    unroll!(5, |x| theta[x] = parity[(x + 4) % 5] ^ parity[(x + 1) % 5].rotate_left(1));
    unroll!(5, |y| {
        unroll!(5, |x| {
            // π brings the word at (x + 3y, x) to (x, y).
            let column = (x + 3 * y) % 5;
            plane[x] = (a[x][column] ^ theta[column]).rotate_left(RHO[5 * x + column]);
        });
        unroll!(5, |x| out[y][x] = plane[x] ^ plane[(x + 1) % 5].and_not(plane[(x + 2) % 5]));
    });
    out[0][0] = out[0][0] ^ constant;
    out
}

/// FIPS 202, Algorithm 2.
const RHO: [u32; 25] = {
    let mut offsets = [0; 25];
    let mut x = 1;
    let mut y = 0;
    let mut t = 0;
    while t < 24 {
        offsets[x + 5 * y] = (t + 1) * (t + 2) / 2 % 64;
        (x, y, t) = (y, (2 * x + 3 * y) % 5, t + 1);
    }
    offsets
};

/// FIPS 202, Algorithms 5 and 6.
static ROUND_CONSTANTS: [u64; 24] = {
    let mut constants = [0; 24];
    let mut register = 1u8;
    let mut t = 0;
    while t < 7 * 24 {
        constants[t / 7] |= (register as u64 & 1) << ((1 << (t % 7)) - 1);
        register = register << 1 ^ ((register >> 7) * 0x71);
        t += 1;
    }
    constants
};
