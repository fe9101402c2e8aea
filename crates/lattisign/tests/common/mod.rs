//! What the library's tests share.

#![allow(dead_code, reason = "each test program uses a part")]

use fips204::traits::{KeyGen, SerDes, Signer, Verifier};
use lattisign::internals;
use lattisign::{Algorithm, SigningKey};
#[allow(unused_imports)]
pub use lattisign_testing::{backends, vectors};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

pub const SEED: [u8; 32] = *b"the seed of a key for tests only";

/// The key of [`SEED`] at each level, on each back end.
pub fn keys() -> Vec<SigningKey> {
    Algorithm::ML_DSA.into_iter().flat_map(keys_of).collect()
}

pub fn keys_of(algorithm: Algorithm) -> Vec<SigningKey> {
    backends()
        .into_iter()
        .map(|backend| internals::from_seed(backend, algorithm, &SEED).unwrap())
        .collect()
}

pub fn rng() -> StdRng {
    StdRng::seed_from_u64(204)
}

pub fn random_bytes(rng: &mut StdRng, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    rng.fill_bytes(&mut bytes);
    bytes
}

/// The verdict of the verifier for small devices.
pub fn verify_on_device(public: &[u8], context: &[u8], message: &[u8], signature: &[u8]) -> bool {
    lattisign_device::mldsa::Verifier::new(public, context, signature).is_ok_and(|mut verifier| {
        verifier.update(message);
        verifier.finish().is_ok()
    })
}

/// The `fips204` crate, which shares no code with ours.
#[derive(Clone, Copy)]
pub struct Other(pub Algorithm);

macro_rules! at_level {
    ($other:expr, |$level:ident| $body:expr) => {
        match $other.0 {
            Algorithm::MlDsa44 => {
                use fips204::ml_dsa_44 as $level;
                $body
            }
            Algorithm::MlDsa65 => {
                use fips204::ml_dsa_65 as $level;
                $body
            }
            Algorithm::MlDsa87 => {
                use fips204::ml_dsa_87 as $level;
                $body
            }
            other => panic!("fips204 has no {other}"),
        }
    };
}

impl Other {
    /// The public key and the expanded key.
    pub fn keys(self, seed: &[u8; 32]) -> (Vec<u8>, Vec<u8>) {
        at_level!(self, |level| {
            let (public, private) = level::KG::keygen_from_seed(seed);
            (public.into_bytes().to_vec(), private.into_bytes().to_vec())
        })
    }

    /// With an `oid`, `message` is a digest for HashML-DSA.
    pub fn sign(
        self,
        expanded: &[u8],
        message: &[u8],
        context: &[u8],
        rnd: &[u8; 32],
        oid: Option<&[u8]>,
    ) -> Vec<u8> {
        at_level!(self, |level| {
            let key = level::PrivateKey::try_from_bytes(expanded.try_into().unwrap()).unwrap();
            let signature = match oid {
                Some(oid) => key.try_hash_sign_with_seed(rnd, message, context, oid),
                None => key.try_sign_with_seed(rnd, message, context),
            };
            signature.unwrap().to_vec()
        })
    }

    pub fn verify(self, public: &[u8], message: &[u8], signature: &[u8]) -> bool {
        at_level!(self, |level| {
            let key = level::PublicKey::try_from_bytes(public.try_into().unwrap()).unwrap();
            key.verify(message, signature.try_into().unwrap(), b"")
        })
    }
}

/// The folder of keys and signatures that OpenSSL wrote.
pub fn ours() -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/keyforms")
}

/// One of those, at ML-DSA-44.
pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(ours().join("ml-dsa-44").join(name)).unwrap()
}
