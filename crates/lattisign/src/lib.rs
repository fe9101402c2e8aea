//! ML-DSA (FIPS 204) for those who sign and verify many messages under one key.
//!
//! A batch fills the lanes of a parallel Keccak, which makes it faster than a loop.
//! The signatures are ordinary ones, which any ML-DSA verifier accepts.
//!
//! ```
//! use lattisign::{Algorithm, SigningKey};
//!
//! let key = SigningKey::generate(Algorithm::MlDsa65)?;
//! let public = key.verifying_key();
//!
//! let signature = key.sign(b"one message")?;
//! public.verify(b"one message", &signature)?;
//!
//! let messages = ["first", "second", "third"];
//! let signatures = key.sign_batch(&messages)?;
//! public.verify_batch(&messages, &signatures).into_result()?;
//!
//! let verdicts = public.verify_batch(["first", "altered", "third"], &signatures);
//! assert!(verdicts.failures().eq([1]));
//! # Ok::<(), lattisign::Error>(())
//! ```
//!
//! [`Signer`] and [`Verifier`] hold the options: contexts, threads, pre-hashing, external μ, streams
//! and deterministic signing. A [`KeySet`] accepts any of several keys, and [`MultiKeyVerifier`] takes a key
//! for each message. The `keyfile` module reads and writes keys, `jws` makes tokens, and `coalesce` batches
//! the single requests of a server. Algorithm numbers in these pages are those of FIPS 204.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod algorithm;
mod backend;
#[cfg(feature = "std")]
pub mod coalesce;
mod error;
mod expand;
mod framing;
mod hints;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
#[cfg(feature = "jws")]
pub mod jws;
mod key_set;
#[cfg(feature = "keyfile")]
pub mod keyfile;
mod mu;
mod multi_key;
mod params;
mod prehash;
mod recipe;
mod round;
mod scheduler;
mod signature;
mod signer;
mod signing_key;
mod threads;
mod traits;
mod verdicts;
mod verification;
mod verifier;
mod verifying_key;

pub use algorithm::Algorithm;
pub use backend::backend;
pub use error::Error;
pub use key_set::{KeySet, KeySetVerifier};
pub use mu::{Hasher, Mu};
pub use multi_key::MultiKeyVerifier;
pub use prehash::Prehash;
pub use signature::{Signature, Signatures};
pub use signer::Signer;
pub use signing_key::SigningKey;
pub use verdicts::Verdicts;
pub use verifier::Verifier;
pub use verifying_key::VerifyingKey;
pub use zeroize::Zeroizing;

#[cfg(all(doctest, feature = "keyfile"))]
#[doc = include_str!("../../../README.md")]
struct ReadmeExamples;
