//! The one door for this project's tests, benchmarks and lab. Nothing here is stable.

mod experiment;
mod leaky;

pub use experiment::{Event, Experiment, Level, Plan, Signed, expand_key_again};
pub use lattisign_kernels::Backend;
pub use lattisign_kernels::strategy::Strategy;
pub use leaky::{LEAK_WARNING, LeakySigner, Sampler};

use crate::{Algorithm, Error, MultiKeyVerifier, SigningKey, VerifyingKey};

/// [`SigningKey::from_seed`] on a given back end.
pub fn from_seed(backend: Backend, algorithm: Algorithm, seed: &[u8]) -> Result<SigningKey, Error> {
    SigningKey::from_seed_on(backend, algorithm, seed)
}

/// [`SigningKey::from_expanded`] on a given back end.
pub fn from_expanded(
    backend: Backend,
    algorithm: Algorithm,
    bytes: &[u8],
) -> Result<SigningKey, Error> {
    SigningKey::from_expanded_on(backend, algorithm, bytes)
}

/// [`VerifyingKey::from_bytes`] on a given back end.
pub fn from_public(
    backend: Backend,
    algorithm: Algorithm,
    bytes: &[u8],
) -> Result<VerifyingKey, Error> {
    VerifyingKey::from_bytes_on(backend, algorithm, bytes)
}

/// [`MultiKeyVerifier::new`] on a given back end.
pub fn multi_key_verifier(backend: Backend, algorithm: Algorithm) -> MultiKeyVerifier {
    MultiKeyVerifier::on(backend, algorithm)
}
