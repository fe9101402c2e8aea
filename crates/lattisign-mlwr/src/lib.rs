//! Key encapsulation from module learning with rounding: Pandit and Mishra's scheme, repaired.
//!
//! **This is a research design that has had no outside review.** Never let a secret depend on it
//! alone. To encrypt data, use the `age` module, which pairs it with X25519. The standard is ML-KEM.
//!
//! ```
//! use lattisign_mlwr::{DecapsulationKey, ParameterSet};
//!
//! let key = DecapsulationKey::generate(ParameterSet::P3)?;
//! let public = key.encapsulation_key();
//!
//! let (sent, ciphertext) = public.encapsulate()?;
//! assert_eq!(key.decapsulate(&ciphertext)?, sent);
//!
//! let (sent, ciphertexts) = public.encapsulate_batch(100)?;
//! assert_eq!(key.decapsulate_batch(&ciphertexts)?, sent);
//! # Ok::<(), lattisign_mlwr::Error>(())
//! ```
//!
//! Names such as Round, Small and Spread are those of the definition in `docs/mlwr.md`.

#![forbid(unsafe_code)]

#[cfg(feature = "age")]
pub mod age;
mod error;
mod hash;
pub mod hazmat;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
mod kem;
mod pke;
mod set;
mod shared_key;

pub use error::Error;
pub use kem::{DecapsulationKey, EncapsulationKey, MAX_BATCH};
pub use set::ParameterSet;
pub use shared_key::SharedKey;
pub use zeroize::Zeroizing;
