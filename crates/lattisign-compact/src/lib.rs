//! Verifying lattice signatures without keeping their megabyte public keys.
//!
//! A verifier reads a key once, and keeps a small **secret** fingerprint of it. That checks later
//! signatures faster than the key did. The idea is Bajard, Fukushima, Plantard and Sipasseuth's.
//! Their parameters are not safe, so ours come from proved bounds, which `docs/compact.md` gives.
//!
//! **The three schemes here are research designs that have had no outside review, and two of them
//! sign with floating point, which is not constant time.** The standard is ML-DSA.
//!
//! ```
//! use lattisign_compact::{Algorithm, PrivateKey, State};
//!
//! let key = PrivateKey::generate(Algorithm::Lwe1)?;
//! let signature = key.sign(b"a message")?;
//! let public = key.public_key().as_bytes();
//!
//! let state = State::prepare(Algorithm::Lwe1, 128, public)?;
//! assert!(13 * state.to_bytes().len() < public.len());
//! state.key(0)?.verify(b"a message", &signature)?;
//! # Ok::<(), lattisign_compact::Error>(())
//! ```
//!
//! For another scheme, describe its equation to [`check`]. [`plan`] has the bounds, and [`moduli`] the
//! paper's generators.

#![forbid(unsafe_code)]

mod algorithm;
pub mod check;
mod container;
mod error;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
mod key_reader;
pub mod moduli;
mod modulus;
pub mod plan;
mod private_key;
mod public_key;
mod random;
mod schemes;
mod state;
mod verification;

pub use algorithm::Algorithm;
pub use container::FileKind;
pub use error::Error;
pub use key_reader::Fingerprint;
pub use private_key::PrivateKey;
pub use public_key::PublicKey;
pub use random::Random;
pub use state::{CompactKey, State};
pub use zeroize::Zeroizing;
