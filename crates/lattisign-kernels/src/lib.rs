//! Arithmetic in Z_q\[X\]/(X^256 + 1) for q = 8380417, and Keccak and SHA-256 across the lanes.
//!
//! This crate is internal to lattisign and promises no stable API: pin it with `=`.
//!
//! Every kernel is a method of [`Backend`] or [`Sha256`], written once over the traits in `arch/lanes.rs`. Unless its
//! documentation says otherwise, a kernel's branches and addresses depend only on lengths and
//! parameters. Ranges are contracts, asserted in debug builds; breaking one gives a wrong result,
//! never undefined behaviour. Algorithm numbers are those of FIPS 204.

#![no_std]
#![cfg_attr(
    not(feature = "alloc"),
    allow(dead_code, unused_imports, reason = "they serve batches")
)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod arch;
#[cfg(feature = "alloc")]
mod dense;
mod keccak;
mod mldsa;
#[cfg(feature = "alloc")]
mod mlwr;
#[cfg(feature = "alloc")]
mod names;
pub mod parts;
#[cfg(test)]
mod proofs;
mod ring;
mod secret;
mod sha256;
#[cfg(feature = "alloc")]
mod wiped;

pub use arch::backend::{Backend, MAX_LANES};
#[cfg(feature = "std")]
pub use arch::choice::BadChoice;
pub use arch::prefetch::prefetch;
#[cfg(feature = "alloc")]
pub use dense::Dense;
pub use keccak::shake::{Job, Shake256};
pub use mldsa::challenge::Challenge;
pub use mldsa::rounding::{D, Gamma2, Hints};
pub use mldsa::{hints, params};
#[cfg(feature = "alloc")]
pub use mlwr::digits::{P, PACKED_DIGITS, SMALL_BYTES};
#[cfg(feature = "alloc")]
pub use names::{same_name, unknown_name};
pub use ring::field::Q;
#[cfg(feature = "alloc")]
pub use ring::matrix::Matrix;
pub use ring::packing::Packing;
pub use ring::poly::{N, NttPoly, Part, Poly};
pub use ring::product::Multiplier;
pub use ring::sampling::LONG_ROW;
pub use secret::{declassify, declassify_all, with_deeply_wiped_stack, with_wiped_stack};
pub use sha256::Sha256;
#[cfg(feature = "alloc")]
pub use wiped::Wiped;

/// What it takes to write a kernel outside this crate, as the lab does. It is as safe as the rest.
#[doc(hidden)]
pub mod toolkit {
    pub use crate::arch::backend::Token;
    pub use crate::arch::lanes::{Ints, MAX_WIDTH, Simd};
    pub use crate::keccak::shake::RATE_256;
    pub use crate::ring::field::{
        Factor, Q_INVERSE, Wide, montgomery_reduce, power, reduce, scale,
    };
    pub use crate::ring::ntt::{INVERSE_BOUND, NTT_BOUND};
    pub use crate::ring::poly::{offsets, within};
    pub use crate::ring::sampling::Accepted;
    pub use crate::secret::wipe_with;
    pub use crate::{dispatch, unroll};
}
