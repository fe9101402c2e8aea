//! Arithmetic in Z_q\[X\]/(X^256 + 1) for q = 8380417, and a parallel Keccak.
//!
//! This crate is internal to lattisign and promises no stable API: pin it with `=`.
//!
//! Every kernel is a method of [`Backend`], written once over the traits in `lanes`. Unless its
//! documentation says otherwise, a kernel's branches and addresses depend only on lengths and
//! parameters. Ranges are contracts, asserted in debug builds; breaking one gives a wrong result,
//! never undefined behaviour. Algorithm numbers are those of FIPS 204.

#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod backend;
#[cfg(feature = "std")]
mod choice;
mod dense;
mod digits;
#[cfg(feature = "research")]
pub mod edge;
mod field;
mod keccak;
mod lanes;
mod names;
mod ntt;
mod packing;
pub mod parts;
mod poly;
mod prefetch;
mod product;
mod ring;
mod rounding;
mod sampling;
mod secret;
mod shake;
#[cfg(feature = "research")]
pub mod strategy;

pub use backend::Backend;
#[cfg(feature = "std")]
pub use choice::BadChoice;
pub use dense::Dense;
pub use digits::{P, PACKED_DIGITS, SMALL_BYTES};
pub use field::Q;
pub use keccak::MAX_LANES;
pub use names::{same_name, unknown_name};
pub use packing::Packing;
pub use poly::{N, NttPoly, Part, Poly};
pub use prefetch::prefetch;
pub use product::{Matrix, Multiplier};
pub use rounding::{D, Gamma2, Hints};
pub use sampling::LONG_ROW;
pub use secret::{Wiped, declassify, declassify_all, with_deeply_wiped_stack, with_wiped_stack};
pub use shake::{Job, Shake256};
