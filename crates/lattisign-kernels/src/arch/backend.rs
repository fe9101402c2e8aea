//! Which instructions the kernels run on.

use super::lanes::KeccakLanes;
#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
use super::neon::{Neon, NeonSha3};
use super::portable::Portable;
#[cfg(target_arch = "x86_64")]
use super::{avx2::Avx2, avx512::Avx512};

/// The most Keccak states that any back end runs side by side.
pub const MAX_LANES: usize = 16;

/// A set of vector instructions that this CPU is known to have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Backend(Token);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Portable(Portable),
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
    #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
    Neon(Neon),
    #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
    NeonSha3(NeonSha3),
}

/// Compiles `$body` once for each back end, with its instructions enabled, and runs the chosen one.
///
/// Whatever `$body` calls with vectors must be `#[inline(always)]`, and so must not be a closure:
/// code left out of line is compiled without the instructions, and is silently 70 times slower.
#[doc(hidden)]
#[macro_export]
macro_rules! dispatch {
    ($backend:expr, |$simd:ident| $body:expr) => {
        match $backend.token() {
            $crate::toolkit::Token::Portable($simd) => $simd.enter(
                #[inline(always)]
                move || $body,
            ),
            #[cfg(target_arch = "x86_64")]
            $crate::toolkit::Token::Avx2($simd) => $simd.enter(
                #[inline(always)]
                move || $body,
            ),
            #[cfg(target_arch = "x86_64")]
            $crate::toolkit::Token::Avx512($simd) => $simd.enter(
                #[inline(always)]
                move || $body,
            ),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            $crate::toolkit::Token::Neon($simd) => $simd.enter(
                #[inline(always)]
                move || $body,
            ),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            $crate::toolkit::Token::NeonSha3($simd) => $simd.enter(
                #[inline(always)]
                move || $body,
            ),
        }
    };
}
pub(crate) use dispatch;

impl Backend {
    /// The name of every back end, whether or not this CPU can run it.
    pub const NAMES: [&str; 5] = ["portable", "avx2", "avx512", "neon", "neon-sha3"];

    /// The one that any CPU runs.
    pub const PORTABLE: Self = Self(Token::Portable(Portable));

    /// The back ends that this CPU can run, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let detected = [
            Some(Self::PORTABLE),
            #[cfg(target_arch = "x86_64")]
            Avx2::detect().map(|token| Self(Token::Avx2(token))),
            #[cfg(target_arch = "x86_64")]
            Avx512::detect().map(|token| Self(Token::Avx512(token))),
            // Our lanes are laid out for little-endian memory.
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            Neon::detect()
                .filter(|_| cfg!(target_endian = "little"))
                .map(|token| Self(Token::Neon(token))),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            NeonSha3::detect()
                .filter(|_| cfg!(target_endian = "little"))
                .map(|token| Self(Token::NeonSha3(token))),
        ];
        detected.into_iter().flatten()
    }

    /// The fastest back end that this CPU can run.
    pub fn fastest() -> Self {
        Self::available().last().unwrap_or(Self::PORTABLE)
    }

    /// For [`dispatch!`].
    #[doc(hidden)]
    #[inline(always)]
    pub fn token(self) -> Token {
        self.0
    }

    /// One of [`Self::NAMES`].
    pub fn name(self) -> &'static str {
        match self.0 {
            Token::Portable(_) => "portable",
            #[cfg(target_arch = "x86_64")]
            Token::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Token::Avx512(_) => "avx512",
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            Token::Neon(_) => "neon",
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            Token::NeonSha3(_) => "neon-sha3",
        }
    }

    /// How many Keccak permutations run for the price of one.
    pub fn keccak_lanes(self) -> usize {
        fn lanes<K: KeccakLanes>(_: K) -> usize {
            K::LANES
        }
        dispatch!(self, |simd| lanes(simd))
    }

    /// How many it takes for each to be at its cheapest. AVX2 slices more than it has lanes for.
    pub fn keccak_group(self) -> usize {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Token::Avx2(_) => MAX_LANES,
            _ => self.keccak_lanes(),
        }
    }
}
