//! 512-bit lanes, using only what every AVX-512 CPU since Skylake has.

#![allow(unsafe_code)]

use core::arch::x86_64::*;

use super::avx2::Avx2;
use super::intrinsics::{Plain, read, write};
use super::lanes::{Ints, KeccakLanes, Simd, Words};

token! {
    /// Proof of AVX-512.
    Avx512, is_x86_feature_detected: "avx2", "avx512f", "avx512bw", "avx512dq", "avx512vl", "bmi1", "bmi2", "popcnt"
}

impl Plain for __m512i {}

#[derive(Clone, Copy)]
pub struct I32x16(pub(super) __m512i);

#[derive(Clone, Copy)]
pub struct X64x8(__m512i);

operators!(I32x16: Add::add = _mm512_add_epi32, Sub::sub = _mm512_sub_epi32, Mul::mul = _mm512_mullo_epi32);
operators!(I32x16: BitAnd::bitand = _mm512_and_si512, BitOr::bitor = _mm512_or_si512, BitXor::bitxor = _mm512_xor_si512);
shifts!(I32x16: Shl::shl = _mm512_sll_epi32, Shr::shr = _mm512_sra_epi32);
operators!(X64x8: Add::add = _mm512_add_epi64, Sub::sub = _mm512_sub_epi64, BitXor::bitxor = _mm512_xor_si512);

impl Simd for Avx512 {
    const WIDTH: usize = 16;
    const NTT_TILE: usize = 16;
    const NTT_SPANS: [usize; 4] = [256, 1, 1, 1];
    const MULTIPLIES_HALVES: bool = true;
    const PERMUTES_IN_REGISTERS: bool = true;
    type Ints = I32x16;

    #[inline(always)]
    fn splat(self, value: i32) -> I32x16 {
        // SAFETY: `self` proves AVX-512, and these intrinsics touch no memory.
        I32x16(unsafe { _mm512_set1_epi32(value) })
    }

    #[inline(always)]
    fn load(self, values: &[i32]) -> I32x16 {
        if cfg!(lattisign_msan) {
            // MemorySanitizer follows no carries, and would lose a small secret in a product's high half.
            // This changes no value, and spreads its mark from any bit to the whole lane.
            let x = read(values);
            let again = core::hint::black_box(read(values));
            // SAFETY: `self` proves AVX-512, and these intrinsics touch no memory.
            return I32x16(x)
                ^ self.spread_bits(unsafe { _mm512_cmpneq_epi32_mask(x, again) }.into());
        }
        I32x16(read(values))
    }

    #[inline(always)]
    fn load_bytes(self, bytes: &[u8]) -> I32x16 {
        if bytes.len() >= 64 {
            return I32x16(read(bytes));
        }
        let present = (1 << bytes.len()) - 1;
        // SAFETY: `self` proves AVX-512BW, and the mask confines the load to the slice.
        I32x16(unsafe { _mm512_maskz_loadu_epi8(present, bytes.as_ptr().cast()) })
    }

    #[inline(always)]
    fn spread_bits(self, bits: u32) -> I32x16 {
        // SAFETY: `self` proves AVX-512, and these intrinsics touch no memory.
        I32x16(unsafe { _mm512_movm_epi32(bits as u16) })
    }
}

impl Ints for I32x16 {
    type Wide = X64x8;

    #[inline(always)]
    fn store(self, values: &mut [i32]) {
        write(self.0, values);
    }

    #[inline(always)]
    fn store_bytes(self, bytes: &mut [u8]) {
        if bytes.len() >= 64 {
            return write(self.0, bytes);
        }
        let present = (1 << bytes.len()) - 1;
        // SAFETY: `self` proves AVX-512BW, and the mask confines the store to the slice.
        unsafe { _mm512_mask_storeu_epi8(bytes.as_mut_ptr().cast(), present, self.0) }
    }

    #[inline(always)]
    fn shift_left(self, counts: Self) -> Self {
        // SAFETY: `self` proves AVX-512, and these intrinsics touch no memory.
        Self(unsafe { _mm512_sllv_epi32(self.0, counts.0) })
    }

    #[inline(always)]
    fn shift_right(self, counts: Self) -> Self {
        // SAFETY: `self` proves AVX-512, and these intrinsics touch no memory.
        Self(unsafe { _mm512_srlv_epi32(self.0, counts.0) })
    }

    #[inline(always)]
    fn sign_bits(self) -> u32 {
        // SAFETY: `self` proves AVX-512, and these intrinsics touch no memory.
        unsafe { _mm512_movepi32_mask(self.0) }.into()
    }

    #[inline(always)]
    fn mul_even(self, other: Self) -> X64x8 {
        // SAFETY: `self` proves AVX-512, and these intrinsics touch no memory.
        X64x8(unsafe { _mm512_mul_epi32(self.0, other.0) })
    }

    #[inline(always)]
    fn odd_to_even(self) -> Self {
        // SAFETY: `self` proves AVX-512, and these intrinsics touch no memory.
        Self(unsafe { _mm512_shuffle_epi32::<0b11_11_01_01>(self.0) })
    }

    #[inline(always)]
    fn low_halves(wide: X64x8) -> Self {
        // SAFETY: `wide` proves AVX-512.
        Self(unsafe { opaque_vector(wide.0) })
    }

    #[inline(always)]
    fn high_halves(even: X64x8, odd: X64x8) -> Self {
        Self(even.0).exchange(Self(odd.0), 1).1
    }

    #[inline(always)]
    fn dot_halves(self, other: Self) -> Self {
        // SAFETY: `self` proves AVX-512, and these intrinsics touch no memory.
        Self(unsafe { _mm512_madd_epi16(self.0, other.0) })
    }

    #[inline(always)]
    fn permute(self, indices: Self) -> Self {
        // SAFETY: `self` proves AVX-512, and these intrinsics touch no memory.
        Self(unsafe { _mm512_permutexvar_epi32(indices.0, self.0) })
    }

    #[inline(always)]
    fn words_at(self, offsets: Self) -> Self {
        // Bytes move only within a quad, so each quad first takes the words that it needs.
        // SAFETY: `self` proves AVX-512, and these intrinsics touch no memory.
        unsafe {
            let first_word = Self(_mm512_shuffle_epi32::<0>(offsets.0)) >> 2;
            let words = self.permute(first_word + Self(read([[0, 1, 2, 3]; 4].as_flattened())));
            let first_bytes = (offsets - (first_word << 2)) * Self(_mm512_set1_epi32(0x0101_0101));
            let bytes = first_bytes + Self(_mm512_set1_epi32(0x0302_0100));
            Self(_mm512_shuffle_epi8(words.0, bytes.0))
        }
    }

    #[inline(always)]
    fn compress(self, keep: u32) -> Self {
        if cfg!(lattisign_msan) {
            // MemorySanitizer does not model this instruction, and would report the values as a leak.
            let lanes = read(&core::array::from_fn::<i32, 16, _>(|i| i as i32));
            // SAFETY: `self` proves AVX-512, and these intrinsics touch no memory.
            return self.permute(Self(unsafe { _mm512_maskz_compress_epi32(keep as u16, lanes) }));
        }
        // SAFETY: `self` proves AVX-512, and these intrinsics touch no memory.
        Self(unsafe { _mm512_mask_compress_epi32(self.0, keep as u16, self.0) })
    }

    #[inline(always)]
    fn unzip(self, other: Self) -> (Self, Self) {
        let even = read(&[0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30]);
        let odd = read(&[1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31]);
        // SAFETY: `self` proves AVX-512, and these intrinsics touch no memory.
        unsafe {
            (
                Self(_mm512_permutex2var_epi32(self.0, even, other.0)),
                Self(_mm512_permutex2var_epi32(self.0, odd, other.0)),
            )
        }
    }

    #[inline(always)]
    fn zip_quads(self, other: Self) -> (Self, Self) {
        // SAFETY: `self` proves AVX-512, and these intrinsics touch no memory.
        unsafe {
            (
                Self(_mm512_unpacklo_epi32(self.0, other.0)),
                Self(_mm512_unpackhi_epi32(self.0, other.0)),
            )
        }
    }

    #[inline(always)]
    fn unzip_quads(self, other: Self) -> (Self, Self) {
        // SAFETY: `self` proves AVX-512, and these intrinsics touch no memory.
        unsafe {
            let a = _mm512_castsi512_ps(self.0);
            let b = _mm512_castsi512_ps(other.0);
            let even = _mm512_castps_si512(_mm512_shuffle_ps::<0b10_00_10_00>(a, b));
            let odd = _mm512_castps_si512(_mm512_shuffle_ps::<0b11_01_11_01>(a, b));
            (Self(even), Self(odd))
        }
    }

    #[inline(always)]
    fn exchange(self, other: Self, run: usize) -> (Self, Self) {
        let a = self.0;
        let b = other.0;
        // SAFETY: `self` proves AVX-512, and these intrinsics touch no memory.
        let (first, second) = unsafe {
            match run {
                1 => (
                    _mm512_mask_shuffle_epi32::<0b10_10_00_00>(a, opaque(0xaaaa), b),
                    _mm512_mask_shuffle_epi32::<0b11_11_01_01>(b, opaque(0x5555), a),
                ),
                2 => (_mm512_unpacklo_epi64(a, b), _mm512_unpackhi_epi64(a, b)),
                4 => (
                    _mm512_mask_permutex_epi64::<0b01_00_01_00>(a, opaque(0xcc) as u8, b),
                    _mm512_mask_permutex_epi64::<0b11_10_11_10>(b, opaque(0x33) as u8, a),
                ),
                _ => (
                    _mm512_shuffle_i64x2::<0b01_00_01_00>(a, b),
                    _mm512_shuffle_i64x2::<0b11_10_11_10>(a, b),
                ),
            }
        };
        (Self(first), Self(second))
    }
}

/// Hides a mask's value, or the compiler would turn a masked shuffle into a slower two-source one.
#[inline(always)]
fn opaque(mut mask: u16) -> u16 {
    // SAFETY: the assembly is only a comment.
    unsafe {
        core::arch::asm!("/* {0:x} */", inout(reg) mask, options(pure, nomem, nostack, preserves_flags))
    };
    mask
}

/// Hides where a vector came from, or the compiler would turn two 32-bit products into slower 64-bit ones.
#[inline]
#[target_feature(enable = "avx512f")]
fn opaque_vector(mut x: __m512i) -> __m512i {
    // MemorySanitizer takes any secret that enters assembly for a leak.
    if !cfg!(lattisign_msan) {
        // SAFETY: the assembly is only a comment.
        unsafe {
            core::arch::asm!("/* {0} */", inout(zmm_reg) x, options(pure, nomem, nostack, preserves_flags))
        };
    }
    x
}

impl KeccakLanes for Avx512 {
    const LANES: usize = 8;
    /// Most CPUs run 256-bit operations faster. Compiled here, they get AVX-512's rotations and logic.
    type Narrow = Avx2;
    type Words = X64x8;

    #[inline(always)]
    fn splat_word(self, word: u64) -> X64x8 {
        // SAFETY: `self` proves AVX-512, and these intrinsics touch no memory.
        X64x8(unsafe { _mm512_set1_epi64(word as i64) })
    }

    #[inline(always)]
    fn load_words(self, words: &[u64]) -> X64x8 {
        X64x8(read(words))
    }

    #[inline(always)]
    fn load_word_bytes(self, bytes: &[u8]) -> X64x8 {
        X64x8(read(bytes))
    }
}

impl Words for X64x8 {
    #[inline(always)]
    fn store(self, words: &mut [u64]) {
        write(self.0, words);
    }

    #[inline(always)]
    fn store_bytes(self, bytes: &mut [u8]) {
        write(self.0, bytes);
    }

    #[inline(always)]
    fn xor_both(self, first: Self, second: Self) -> Self {
        if cfg!(lattisign_msan) {
            // MemorySanitizer does not model this instruction either.
            return self ^ first ^ second;
        }
        // SAFETY: `self` proves AVX-512, and these intrinsics touch no memory.
        Self(unsafe { _mm512_ternarylogic_epi64::<0x96>(self.0, first.0, second.0) })
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        // SAFETY: `self` proves AVX-512, and these intrinsics touch no memory.
        Self(unsafe { _mm512_andnot_si512(self.0, other.0) })
    }

    #[inline(always)]
    fn rotate_left(self, count: u32) -> Self {
        // SAFETY: `self` proves AVX-512, and these intrinsics touch no memory.
        Self(unsafe { _mm512_rolv_epi64(self.0, _mm512_set1_epi64(count.into())) })
    }

    #[inline(always)]
    fn exchange(self, other: Self, run: usize) -> (Self, Self) {
        let (first, second) = I32x16(self.0).exchange(I32x16(other.0), 2 * run);
        (Self(first.0), Self(second.0))
    }
}
