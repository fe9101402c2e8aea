//! The one door for this project's tests, benchmarks and lab. Nothing here is stable.

pub use lattisign_kernels::Backend;
use lattisign_kernels::Poly;

use crate::hash::Scheme;
use crate::hazmat::DecryptionKey;
use crate::pke::PublicKey;
use crate::{DecapsulationKey, EncapsulationKey, Error, ParameterSet, SharedKey};

/// [`DecapsulationKey::from_seed`] on a given back end.
pub fn from_seed(backend: Backend, set: ParameterSet, seed: &[u8; 64]) -> DecapsulationKey {
    DecapsulationKey::expand(Scheme { set, backend }, seed)
}

/// [`EncapsulationKey::from_bytes`] on a given back end.
pub fn from_public(
    backend: Backend,
    set: ParameterSet,
    bytes: &[u8],
) -> Result<EncapsulationKey, Error> {
    PublicKey::parse(Scheme { set, backend }, bytes).map(EncapsulationKey::new)
}

/// [`DecryptionKey::from_seed`] on a given back end.
pub fn bare_from_seed(backend: Backend, set: ParameterSet, seed: &[u8; 32]) -> DecryptionKey {
    DecryptionKey::expand(Scheme { set, backend }, seed)
}

/// Encapsulates with the given messages in place of random ones.
pub fn encapsulate_with(
    key: &EncapsulationKey,
    messages: &[[u8; 32]],
) -> (Vec<SharedKey>, Vec<Vec<u8>>) {
    key.encapsulate_with(messages)
}

/// The v and the x from which decryption reads each bit.
pub fn open(key: &DecapsulationKey, ciphertext: &[u8]) -> (Poly, Poly) {
    key.private.open(ciphertext, &mut key.private.room())
}

/// k and η.
pub fn shape(set: ParameterSet) -> (usize, i32) {
    (set.rank(), set.eta())
}
