//! FIPS 204, in its own order. Nothing here knows of batches, threads, builders or files.
//!
//! | FIPS 204 | File |
//! |---|---|
//! | Section 4, the parameter sets | `params.rs`, named in `algorithm.rs` |
//! | Section 5.4, HashML-DSA's hashes | `prehash.rs` |
//! | Algorithm 6, KeyGen_internal, and Algorithms 22 to 25, the keys' encodings | `keygen.rs` |
//! | Algorithm 7, Sign_internal | `sign.rs`, whose loop `crate::sign` runs for many messages at once |
//! | Algorithm 8, Verify_internal | `verify.rs` |
//! | Algorithms 20 and 21, the hints' encoding | `hints.rs` |
//! | Algorithms 32 and 33, ExpandA and ExpandS | `expand.rs` |
//!
//! Algorithms 2 to 5, which lead from a message to μ, are in `crate::message`. Sampling, packing,
//! rounding and the NTT are the kernels'.

pub(crate) mod algorithm;
pub(crate) mod expand;
mod hints;
pub(crate) mod keygen;
pub(crate) mod params;
pub(crate) mod prehash;
pub(crate) mod sign;
pub(crate) mod verify;
