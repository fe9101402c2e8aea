//! Sixteen Keccak-f\[1600\] states in bit slices, for AVX2, which has no rotation.
//!
//! Slice i of a word holds its bits i, 4 + i, 8 + i and so on, one to each byte of a 128-bit half.
//! A byte has that bit of eight states. Rotating a word is then a renaming of slices and a rotation
//! of bytes: one instruction, where shifts take three. A state takes two thirds of the time.

use core::hint::black_box;
use core::sync::atomic::{Ordering, compiler_fence};

use crate::MAX_LANES;
use crate::arch::avx2::{Avx2, I32x8};
use crate::arch::lanes::{Ints, Simd, unroll};
use crate::keccak::group::Group;
use crate::keccak::states::{RHO, ROUND_CONSTANTS};
use crate::secret::wipe;

/// Bytes of a state that go in or out at a time: two words, which fill a half.
const PIECE: usize = 16;

/// One slice of one word of all the states.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Slice([u8; 32]);

/// What a round reads.
#[derive(Clone, Copy, Default)]
struct Layers {
    /// As \[slice\]\[word\]. The last word only completes a piece.
    words: [[Slice; 26]; 4],
    /// What θ adds to each column.
    theta: [[Slice; 5]; 4],
}

/// The states, and room for the round after. Wiped when dropped.
pub(crate) struct Sliced {
    simd: Avx2,
    layers: [Layers; 2],
}

impl Drop for Sliced {
    fn drop(&mut self) {
        wipe(&mut self.layers);
    }
}

impl Sliced {
    /// Fewer states than this are sooner permuted four at a time.
    pub(crate) const WORTHWHILE: usize = 10;

    #[inline(always)]
    pub(crate) fn new(simd: Avx2) -> Self {
        // A constant is cleared in place, where a default would be made and then copied.
        const CLEAR: Layers =
            Layers { words: [[Slice([0; 32]); 26]; 4], theta: [[Slice([0; 32]); 5]; 4] };
        Self { simd, layers: [CLEAR; 2] }
    }
}

impl Group for Sliced {
    fn lanes(&self) -> usize {
        MAX_LANES
    }

    fn clear(&mut self) {
        self.layers[0].words = Default::default();
    }

    fn xor_byte(&mut self, count: usize, at: usize, byte: u8) {
        let [low, high, ..] = ((1u32 << count) - 1).to_le_bytes();
        for bit in (0..8).filter(|bit| byte >> bit & 1 == 1) {
            let Slice(slice) = &mut self.layers[0].words[bit % 4][at / 8];
            let place = at % 8 * 2 + bit / 4;
            slice[place] ^= low;
            slice[PIECE + place] ^= high;
        }
    }

    fn xor_rows(&mut self, first: usize, rows: &[&[u8]], len: usize) {
        let simd = self.simd;
        let mut lanes = [&[0; 200][..len]; MAX_LANES];
        for (lane, row) in lanes[first..].iter_mut().zip(rows) {
            *lane = &row[..len];
        }
        let layers = &mut self.layers[0];
        simd.enter(
            #[inline(always)]
            || {
                for piece in 0..len / PIECE {
                    xor_piece(simd, &lanes, piece, PIECE, layers);
                }
                // A block ends with one word, which a constant length copies sooner.
                match len % PIECE {
                    0 => {}
                    8 => xor_piece(simd, &lanes, len / PIECE, 8, layers),
                    rest => xor_piece(simd, &lanes, len / PIECE, rest, layers),
                }
            },
        )
    }

    fn read_rows(&self, first: usize, rows: &mut [&mut [u8]], len: usize) {
        let simd = self.simd;
        let layers = &self.layers[0];
        let mut lanes: [Option<&mut [u8]>; MAX_LANES] = Default::default();
        for (lane, row) in lanes[first..].iter_mut().zip(rows) {
            *lane = Some(row);
        }
        simd.enter(
            #[inline(always)]
            || {
                for piece in 0..len / PIECE {
                    read_piece(simd, layers, piece, PIECE, &mut lanes);
                }
                match len % PIECE {
                    0 => {}
                    8 => read_piece(simd, layers, len / PIECE, 8, &mut lanes),
                    rest => read_piece(simd, layers, len / PIECE, rest, &mut lanes),
                }
            },
        )
    }

    fn permute(&mut self, _count: usize) {
        let simd = self.simd;
        // Once the compiler has lost track of these, it reads them afresh after each fence.
        let [this, next] = black_box(&mut self.layers);
        simd.enter(
            #[inline(always)]
            || permute(simd, this, next),
        )
    }
}

#[inline(always)]
fn xor_piece(
    simd: Avx2,
    lanes: &[&[u8]; MAX_LANES],
    piece: usize,
    len: usize,
    layers: &mut Layers,
) {
    let bytes = piece * PIECE..piece * PIECE + len;
    let mut vectors = [simd.splat(0); 8];
    unroll!(8, |g| {
        vectors[g] = simd.load_halves(&lanes[g][bytes.clone()], &lanes[8 + g][bytes.clone()]);
    });
    transpose_bits(simd, &mut vectors);
    unroll!(4, |i| {
        let (first, second) = vectors[i].zip_bytes(vectors[4 + i]);
        let [Slice(even), Slice(odd)] = &mut layers.words[i].as_chunks_mut().0[piece];
        (simd.load_bytes(even) ^ first).store_bytes(even);
        (simd.load_bytes(odd) ^ second).store_bytes(odd);
    });
}

#[inline(always)]
fn read_piece(
    simd: Avx2,
    layers: &Layers,
    piece: usize,
    len: usize,
    lanes: &mut [Option<&mut [u8]>; MAX_LANES],
) {
    let mut vectors = [simd.splat(0); 8];
    unroll!(4, |i| {
        let [Slice(even), Slice(odd)] = &layers.words[i].as_chunks().0[piece];
        (vectors[i], vectors[4 + i]) = simd.load_bytes(even).unzip_bytes(simd.load_bytes(odd));
    });
    transpose_bits(simd, &mut vectors);
    unroll!(16, |lane| if let Some(row) = &mut lanes[lane] {
        let half = vectors[lane % 8].halves()[lane / 8];
        row[piece * PIECE..piece * PIECE + len].copy_from_slice(&half[..len]);
    });
}

/// In each byte, bit t of vector g changes places with bit g of vector t.
#[inline(always)]
fn transpose_bits(simd: Avx2, vectors: &mut [I32x8; 8]) {
    unroll!(3, |step| unroll!(8, |i| {
        let run = 1 << step;
        if i & run == 0 {
            let mask = simd.splat([0x5555_5555, 0x3333_3333, 0x0f0f_0f0f][step]);
            let difference = (vectors[i] >> run as u32 ^ vectors[i | run]) & mask;
            vectors[i] = vectors[i] ^ difference << run as u32;
            vectors[i | run] = vectors[i | run] ^ difference;
        }
    }));
}

#[inline(always)]
fn permute<'a>(simd: Avx2, mut this: &'a mut Layers, mut next: &'a mut Layers) {
    let mut parities = [[simd.splat(0); 5]; 4];
    unroll!(4, |i| unroll!(5, |x| {
        unroll!(5, |y| parities[i][x] =
            parities[i][x] ^ simd.load_bytes(&this.words[i][5 * y + x].0));
    }));
    unroll!(4, |i| store_theta(&parities, i, this));

    for constant in &SLICED_CONSTANTS {
        unroll!(4, |i| {
            parities[i] = round(simd, this, next, constant, i);
            if i > 0 {
                store_theta(&parities, i, next);
            }
        });
        store_theta(&parities, 0, next);
        core::mem::swap(&mut this, &mut next);
    }
}

/// Makes slice `i` of each word of the next round, and returns the parities of their columns.
#[inline(always)]
fn round(
    simd: Avx2,
    this: &Layers,
    next: &mut Layers,
    constant: &[Slice; 4],
    i: usize,
) -> [I32x8; 5] {
    let mut parity = [simd.splat(0); 5];
    let mut plane = parity;
    unroll!(5, |y| {
        unroll!(5, |x| {
            // π brings the word at (x + 3y, x) to (x, y).
            let column = (x + 3 * y) % 5;
            let word = 5 * x + column;
            let (from, bytes) = source(i, RHO[word] as usize);
            let theta = simd.load_bytes(&this.theta[from][column].0);
            plane[x] = (simd.load_bytes(&this.words[from][word].0) ^ theta).rotate_bytes(bytes);
        });
        unroll!(5, |x| {
            let mut word = plane[x] ^ (plane[(x + 1) % 5] ^ simd.splat(-1)) & plane[(x + 2) % 5];
            if x == 0 && y == 0 {
                word = word ^ simd.load_bytes(&constant[i].0);
            }
            word.store_bytes(&mut next.words[i][5 * y + x].0);
            parity[x] = (parity[x] ^ word).opaque();
        });
        // Without this and `opaque`, the compiler hoards words and θ, and then spills them.
        compiler_fence(Ordering::SeqCst);
    });
    parity
}

#[inline(always)]
fn store_theta(parities: &[[I32x8; 5]; 4], i: usize, layers: &mut Layers) {
    let (from, bytes) = source(i, 1);
    unroll!(5, |x| {
        let theta = parities[i][(x + 4) % 5] ^ parities[from][(x + 1) % 5].rotate_bytes(bytes);
        theta.store_bytes(&mut layers.theta[i][x].0);
    });
}

/// Which slice becomes slice `i` when a word is rotated left by `bits`, and by how many bytes it turns.
#[inline(always)]
const fn source(i: usize, bits: usize) -> (usize, usize) {
    let from = (i + 64 - bits) % 4;
    (from, (from + bits) / 4)
}

static SLICED_CONSTANTS: [[Slice; 4]; 24] = {
    let mut constants = [[Slice([0; 32]); 4]; 24];
    let mut n = 0;
    while n < 24 * 64 {
        let round = n / 64;
        let bit = n % 64;
        let byte = 0xff * (ROUND_CONSTANTS[round] >> bit & 1) as u8;
        constants[round][bit % 4].0[bit / 4] = byte;
        constants[round][bit % 4].0[PIECE + bit / 4] = byte;
        n += 1;
    }
    constants
};
