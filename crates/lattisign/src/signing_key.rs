//! Private keys: generating, importing and preparing them.

use alloc::sync::Arc;
use alloc::vec;
use core::fmt;

use lattisign_kernels::parts::{part_mut, parts};
use lattisign_kernels::{
    Backend, Multiplier, Poly, Shake256, Wiped, declassify, declassify_all, with_wiped_stack,
};
use subtle::ConstantTimeEq;

use crate::expand::{blank_matrix, expand_a, expand_s};
use crate::params::{DIGEST_LEN, Params, SEED_LEN, T0, T1};
use crate::{Algorithm, Error, Signature, Signatures, Signer, VerifyingKey, backend};

/// A private key, prepared for signing. Clones share the secrets, which the last to go wipes.
#[derive(Clone)]
pub struct SigningKey(pub(crate) Arc<PrivateKey>);

pub(crate) struct PrivateKey {
    pub(crate) public: VerifyingKey,
    seed: Option<Wiped<u8>>,
    expanded: Wiped<u8>,
    /// The polynomials of −s2 and then s1, in pairs, in the order that signing checks them.
    pub(crate) secret_pairs: Wiped<Multiplier>,
    pub(crate) t0: Wiped<Multiplier>,
}

impl SigningKey {
    /// A new key, from the operating system's randomness (Algorithm 1).
    #[cfg(feature = "std")]
    pub fn generate(algorithm: Algorithm) -> Result<Self, Error> {
        let mut seed = Wiped::new(SEED_LEN);
        crate::signer::system_randomness(&mut seed)?;
        Self::from_seed(algorithm, &seed)
    }

    /// The key that a 32-byte seed ξ stands for (Algorithm 6).
    ///
    /// Use a seed with one algorithm only. Dilithium derives the same masking secret at every level,
    /// so signing one μ deterministically at two of them can give the keys away.
    pub fn from_seed(algorithm: Algorithm, seed: &[u8]) -> Result<Self, Error> {
        Self::from_seed_on(backend::chosen()?, algorithm, seed)
    }

    pub(crate) fn from_seed_on(
        backend: Backend,
        algorithm: Algorithm,
        seed: &[u8],
    ) -> Result<Self, Error> {
        if seed.len() != SEED_LEN {
            return Err(Error::SeedLength(seed.len()));
        }
        with_wiped_stack(|| {
            let params = algorithm.params();
            let seed = Wiped::from(seed);
            let mut seeds = Wiped::new(SEED_LEN + DIGEST_LEN + SEED_LEN);
            let mut shake = Shake256::new(backend);
            shake.update(&seed);
            if algorithm.is_ml_dsa() {
                shake.update(&[params.k as u8, params.l as u8]);
            }
            shake.finish(&mut seeds);
            let (rho, rest) = seeds.split_at(SEED_LEN);
            let (rho_prime, key) = rest.split_first_chunk().expect("sized above");

            let s = expand_s(backend, params, rho_prime);
            let private = PrivateKey::derive(backend, algorithm, rho, key, &s);
            Ok(Self(Arc::new(PrivateKey { seed: Some(seed), ..private })))
        })
    }

    /// Imports a raw expanded key (Algorithm 25), after checking that its parts belong together.
    pub fn from_expanded(algorithm: Algorithm, bytes: &[u8]) -> Result<Self, Error> {
        Self::from_expanded_on(backend::chosen()?, algorithm, bytes)
    }

    pub(crate) fn from_expanded_on(
        backend: Backend,
        algorithm: Algorithm,
        bytes: &[u8],
    ) -> Result<Self, Error> {
        if bytes.len() != algorithm.expanded_key_len() {
            return Err(Error::ExpandedKeyLength { algorithm, actual: bytes.len() });
        }
        let require = |holds: bool, fault| match declassify(holds, "a damaged key is refused") {
            true => Ok(()),
            false => Err(Error::DamagedKey(fault)),
        };
        with_wiped_stack(|| {
            let params = algorithm.params();
            let given = Expanded::split(params, bytes);
            let mut s = Wiped::<Poly>::new(params.l + params.k);
            for (i, (poly, packed)) in
                s.iter_mut().zip(parts(given.s, params.s_packing().bytes())).enumerate()
            {
                backend.unpack(params.s_packing(), packed, poly);
                let fault = if i < params.l { "s1 is out of range" } else { "s2 is out of range" };
                require(backend.norm_below(poly, params.eta + 1), fault)?;
            }

            let private = PrivateKey::derive(backend, algorithm, given.rho, given.key, &s);
            let derived = Expanded::split(params, &private.expanded);
            require(given.t0.ct_eq(derived.t0).into(), "t0 does not follow from s1 and s2")?;
            require(given.tr.ct_eq(derived.tr).into(), "tr is not the hash of its public key")?;
            Ok(Self(Arc::new(private)))
        })
    }

    /// The key's algorithm.
    pub fn algorithm(&self) -> Algorithm {
        self.0.public.algorithm()
    }

    /// The public half.
    pub fn verifying_key(&self) -> VerifyingKey {
        self.0.public.clone()
    }

    /// The secret seed, unless the key was imported in expanded form, from which it cannot be found.
    pub fn seed(&self) -> Option<&[u8; 32]> {
        self.0.seed.as_ref()?.first_chunk()
    }

    /// The secret expanded key (Algorithm 24).
    pub fn expanded(&self) -> &[u8] {
        &self.0.expanded
    }

    /// A signer with the default options: hedged, pure ML-DSA, an empty context and one thread.
    pub fn signing(&self) -> Signer<'_> {
        Signer::new(&self.0)
    }

    /// Shorthand for [`Signer::sign`] with the default options.
    pub fn sign(&self, message: impl AsRef<[u8]>) -> Result<Signature, Error> {
        self.signing().sign(message)
    }

    /// Shorthand for [`Signer::sign_batch`] with the default options.
    pub fn sign_batch(
        &self,
        messages: impl IntoIterator<Item: AsRef<[u8]>>,
    ) -> Result<Signatures, Error> {
        self.signing().sign_batch(messages)
    }
}

impl fmt::Debug for SigningKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SigningKey").field("algorithm", &self.algorithm()).finish_non_exhaustive()
    }
}

/// The fields of an expanded key.
struct Expanded<'a> {
    rho: &'a [u8],
    key: &'a [u8],
    tr: &'a [u8],
    s: &'a [u8],
    t0: &'a [u8],
}

impl<'a> Expanded<'a> {
    fn split(params: &Params, bytes: &'a [u8]) -> Self {
        let (rho, bytes) = bytes.split_at(SEED_LEN);
        let (key, bytes) = bytes.split_at(SEED_LEN);
        let (tr, bytes) = bytes.split_at(params.tr_len);
        let (s, t0) = bytes.split_at(params.s_len());
        Self { rho, key, tr, s, t0 }
    }
}

impl PrivateKey {
    /// Lines 3 and 5 to 10 of Algorithm 6, where `s` is s1 and then s2.
    fn derive(backend: Backend, algorithm: Algorithm, rho: &[u8], key: &[u8], s: &[Poly]) -> Self {
        let params = algorithm.params();
        let rho = &declassify(rho.as_chunks::<SEED_LEN>().0[0], "ρ is part of the public key");
        let (s1, s2) = s.split_at(params.l);
        let mut matrix = blank_matrix(backend, params);
        expand_a(params, rho, &mut matrix, None);

        let mut transformed = Wiped::new(params.l + params.k);
        let (s1_hat, t_hat) = transformed.split_at_mut(params.l);
        for (poly, transformed) in s1.iter().zip(s1_hat.iter_mut()) {
            backend.ntt(poly, transformed);
        }
        matrix.multiply(s1_hat, t_hat);

        let mut public = vec![0; params.public_key_len()];
        let mut expanded = Wiped::new(params.expanded_key_len());
        let (head, rest) = expanded.split_at_mut(2 * SEED_LEN + params.tr_len);
        let (packed_s, packed_t0) = rest.split_at_mut(params.s_len());
        for (i, poly) in s.iter().enumerate() {
            backend.pack(
                params.s_packing(),
                poly,
                part_mut(packed_s, i, params.s_packing().bytes()),
            );
        }
        let mut t0 = Wiped::new(params.k);
        let [mut t, mut t1] = [Poly::default(); 2];
        for row in 0..params.k {
            backend.inverse_ntt(&t_hat[row], &mut t);
            backend.add(&mut t, &s2[row]);
            backend.power2round(&mut t, &mut t1);
            backend.pack(T1, &t1, part_mut(&mut public[SEED_LEN..], row, T1.bytes()));
            backend.pack(T0, &t, part_mut(packed_t0, row, T0.bytes()));
            backend.prepare(&t, &mut t0[row]);
        }

        public[..SEED_LEN].copy_from_slice(rho);
        declassify_all(&mut public, "this is the public key");
        let mut shake = Shake256::new(backend);
        let mut hash = [0; DIGEST_LEN];
        shake.update(&public);
        shake.finish(&mut hash);
        let public = VerifyingKey::complete(algorithm, public.into(), hash, matrix);
        head[..SEED_LEN].copy_from_slice(rho);
        head[SEED_LEN..2 * SEED_LEN].copy_from_slice(key);
        head[2 * SEED_LEN..].copy_from_slice(public.0.tr());
        Self { public, seed: None, expanded, secret_pairs: pair_up(backend, s1, s2), t0 }
    }

    /// The packed s1, and then s2.
    #[cfg(feature = "internals")]
    pub(crate) fn packed_s(&self) -> &[u8] {
        Expanded::split(self.public.algorithm().params(), &self.expanded).s
    }

    /// K, the secret that masks derive from.
    pub(crate) fn key(&self) -> &[u8] {
        &self.expanded[SEED_LEN..][..SEED_LEN]
    }
}

/// −s2 and then s1, two to a polynomial. Products with c stay within β < 256, as a pair requires.
fn pair_up(backend: Backend, s1: &[Poly], s2: &[Poly]) -> Wiped<Multiplier> {
    let mut pairs = Wiped::new((s2.len() + s1.len()).div_ceil(2));
    let (negated, plain) = pairs.split_at_mut(s2.len() / 2); // k is even
    let mut pair = Poly::default();
    let zero = Poly::default();
    for (polys, sign, pairs) in [(s2, -1, negated), (s1, 1, plain)] {
        for (two, prepared) in parts(polys, 2).zip(pairs) {
            pair.set_pair(&two[0], two.get(1).unwrap_or(&zero));
            pair.scale(sign);
            backend.prepare(&pair, prepared);
        }
    }
    pairs
}

/// Rejections that no honest key reaches often enough to test, forced with a t0 of extreme size.
#[cfg(test)]
mod tests {
    use fips204::traits::{SerDes, Signer};

    use super::*;

    /// An ML-DSA-44 key whose t0 is about ±2^12 in its first `rows` rows, and zero after.
    fn with_large_t0(backend: Backend, rows: usize) -> SigningKey {
        let mut key = SigningKey::from_seed_on(backend, Algorithm::MlDsa44, &[1; 32]).unwrap();
        let private = Arc::get_mut(&mut key.0).unwrap();
        let start = private.expanded.len() - 4 * T0.bytes();
        for row in 0..4 {
            let packed = part_mut(&mut private.expanded[start..], row, T0.bytes());
            let mut t0 = Poly::default();
            backend.unpack(T0, packed, &mut t0);
            t0.0 = t0.0.map(|x| if row < rows { 4095 * x.signum() } else { 0 });
            backend.pack(T0, &t0, packed);
            backend.prepare(&t0, &mut private.t0[row]);
        }
        key
    }

    /// One large row fails the check on c·t0 one time in twenty; three mostly give over ω hints.
    #[test]
    fn late_rejections_match_another_implementation() {
        for (rows, count) in [(1, 200u8), (3, 30)] {
            for backend in Backend::available() {
                let key = with_large_t0(backend, rows);
                let other = fips204::ml_dsa_44::PrivateKey::try_from_bytes(
                    key.expanded().try_into().unwrap(),
                )
                .unwrap();
                let ours =
                    key.signing().deterministic().sign_batch((0..count).map(|i| [i])).unwrap();
                assert!(ours.iter().eq(
                    (0..count).map(|i| other.try_sign_with_seed(&[0; 32], &[i], b"").unwrap())
                ));
            }
        }
    }

    /// With t0 = (v, 0, …), ‖c·t0‖∞ is exactly v in every attempt.
    #[test]
    fn the_bound_on_c_t0_is_exact() {
        for backend in Backend::available() {
            assert!(with_constant_t0(backend, 95_231).sign("m").is_ok());
            assert_eq!(with_constant_t0(backend, 95_232).sign("m"), Err(Error::AttemptsExhausted));
        }
    }

    fn with_constant_t0(backend: Backend, value: i32) -> SigningKey {
        let mut key = with_large_t0(backend, 0);
        let mut t0 = Poly::default();
        t0.0[0] = value;
        backend.prepare(&t0, &mut Arc::get_mut(&mut key.0).unwrap().t0[0]);
        key
    }

    /// The key's t0 is not that of its public key, as after a fault in memory.
    #[test]
    fn a_faulty_signature_is_not_released() {
        for backend in Backend::available() {
            let key = with_large_t0(backend, 0);
            assert!(key.verifying_key().verify("m", key.sign("m").unwrap()).is_err());

            let mut buffer = [1; 2 * 2420];
            let careful = key.signing().verify_after_signing(true);
            assert_eq!(careful.sign_batch_into(["m", "n"], &mut buffer), Err(Error::Fault));
            assert_eq!(buffer, [0; 2 * 2420]);
            let careful = crate::coalesce::Signer::new(&key).verify_after_signing(true);
            assert_eq!(careful.sign("m"), Err(Error::Fault));
            let careful = crate::jws::Signer::new(&key).unwrap().verify_after_signing(true);
            assert_eq!(careful.sign("m"), Err(Error::Fault));
        }
    }

    #[test]
    fn signing_gives_up_and_zeroes_its_output() {
        for backend in Backend::available() {
            let key = with_constant_t0(backend, 100_000);
            let mut buffer = [1; 2420];
            assert_eq!(
                key.signing().sign_batch_into(["m"], &mut buffer),
                Err(Error::AttemptsExhausted)
            );
            assert_eq!(buffer, [0; 2420]);
            assert_eq!(crate::coalesce::Signer::new(&key).sign("m"), Err(Error::AttemptsExhausted));
        }
    }
}
