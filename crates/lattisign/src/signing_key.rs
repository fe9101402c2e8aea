//! Private keys: generating, importing and preparing them.

use alloc::sync::Arc;
use alloc::vec;
use core::fmt;

use lattisign_kernels::{
    Backend, Matrix, NttPoly, Poly, Shake256, Wiped, declassify, with_wiped_stack,
};
use subtle::ConstantTimeEq;

use crate::expand::{expand_a, expand_s};
use crate::params::{DIGEST_LEN, Params, SEED_LEN, T0, T1};
use crate::{Algorithm, Error, Signature, Signatures, Signer, VerifyingKey, backend};

/// A private key, prepared for signing. Clones share the secrets, which the last to go wipes.
#[derive(Clone)]
pub struct SigningKey(pub(crate) Arc<PrivateKey>);

pub(crate) struct PrivateKey {
    pub(crate) public: VerifyingKey,
    seed: Option<Wiped<u8>>,
    expanded: Wiped<u8>,
    /// One column: the polynomials of −s2 and then s1, two to an entry, in the order they are used.
    pub(crate) secret_pairs: Matrix,
    /// One column.
    pub(crate) t0: Matrix,
}

impl SigningKey {
    /// A new key, from the operating system's randomness (Algorithm 1).
    #[cfg(feature = "std")]
    pub fn generate(algorithm: Algorithm) -> Result<Self, Error> {
        let mut seed = Wiped::new(SEED_LEN);
        crate::signer::system_randomness(&mut seed)?;
        Self::from_seed(algorithm, &*seed)
    }

    /// The key that a 32-byte seed ξ stands for (Algorithm 6).
    pub fn from_seed(algorithm: Algorithm, seed: impl AsRef<[u8]>) -> Result<Self, Error> {
        Self::from_seed_on(backend::chosen()?, algorithm, seed.as_ref())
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
            shake.update(&[params.k as u8, params.l as u8]);
            shake.finish(&mut seeds);
            let (rho, rest) = seeds.split_at(SEED_LEN);
            let (rho_prime, key) = rest.split_first_chunk().expect("sized above");

            let s = expand_s(backend, params, rho_prime);
            let private = PrivateKey::derive(backend, algorithm, rho, key, &s);
            Ok(Self(Arc::new(PrivateKey { seed: Some(seed), ..private })))
        })
    }

    /// Imports a raw expanded key (Algorithm 25), after checking that its parts belong together.
    pub fn from_expanded(algorithm: Algorithm, bytes: impl AsRef<[u8]>) -> Result<Self, Error> {
        Self::from_expanded_on(backend::chosen()?, algorithm, bytes.as_ref())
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
                s.iter_mut().zip(given.s.chunks(params.s_packing().bytes())).enumerate()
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
        let (tr, bytes) = bytes.split_at(DIGEST_LEN);
        let (s, t0) = bytes.split_at(params.s_len());
        Self { rho, key, tr, s, t0 }
    }
}

impl PrivateKey {
    /// Lines 3 and 5 to 10 of Algorithm 6, where `s` is s1 and then s2.
    fn derive(backend: Backend, algorithm: Algorithm, rho: &[u8], key: &[u8], s: &[Poly]) -> Self {
        let params = algorithm.params();
        let rho = declassify(rho, "ρ is part of the public key");
        let (s1, s2) = s.split_at(params.l);
        let matrix = expand_a(backend, params, rho);

        let (mut s1_hat, mut t_hat) = (Wiped::new(params.l), Wiped::new(params.k));
        for (poly, transformed) in s1.iter().zip(s1_hat.iter_mut()) {
            backend.ntt(poly, transformed);
        }
        matrix.multiply(0, &s1_hat, &mut t_hat);

        let mut public = vec![0; params.public_key_len()];
        public[..SEED_LEN].copy_from_slice(rho);
        let (mut t0, mut t1) = (Wiped::<Poly>::new(params.k), Poly::default());
        for (row, packed) in public[SEED_LEN..].chunks_mut(T1.bytes()).enumerate() {
            backend.inverse_ntt(&t_hat[row], &mut t0[row]);
            backend.add(&mut t0[row], &s2[row]);
            backend.power2round(&mut t0[row], &mut t1);
            backend.pack(T1, &t1, packed);
        }
        let public = declassify(public, "this is the public key");
        let public = VerifyingKey::complete(backend, algorithm, public.into(), matrix);

        let mut expanded = Wiped::new(params.expanded_key_len());
        let mut rest = &mut *expanded;
        let mut next = |len| rest.split_off_mut(..len).expect("the key's length is their sum");
        for field in [rho, key, &public.0.tr] {
            next(field.len()).copy_from_slice(field);
        }
        for (packing, polys) in [(params.s_packing(), s), (T0, &t0)] {
            for poly in polys {
                backend.pack(packing, poly, next(packing.bytes()));
            }
        }

        let secret_pairs = prepare_column(backend, &pair_up(s1, s2));
        Self { public, seed: None, expanded, secret_pairs, t0: prepare_column(backend, &t0) }
    }

    /// K, the secret that masks derive from.
    pub(crate) fn key(&self) -> &[u8] {
        &self.expanded[SEED_LEN..][..SEED_LEN]
    }
}

/// −s2 and then s1, two to a polynomial. Products with c stay within β < 256, as a pair requires.
fn pair_up(s1: &[Poly], s2: &[Poly]) -> Wiped<Poly> {
    let mut singles = Wiped::<Poly>::new((s1.len() + s2.len()).next_multiple_of(2));
    singles[..s2.len()].copy_from_slice(s2);
    singles[..s2.len()].iter_mut().for_each(|poly| poly.scale(-1));
    singles[s2.len()..][..s1.len()].copy_from_slice(s1);

    let mut pairs = Wiped::<Poly>::new(singles.len() / 2);
    for (pair, [low, high]) in pairs.iter_mut().zip(singles.as_chunks().0) {
        pair.set_pair(low, high);
    }
    pairs
}

fn prepare_column(backend: Backend, polys: &[Poly]) -> Matrix {
    let mut column = Matrix::secret(backend, polys.len(), 1);
    let mut transformed = Wiped::<NttPoly>::new(1);
    for (row, poly) in polys.iter().enumerate() {
        backend.ntt(poly, &mut transformed[0]);
        column.set(row, 0, &transformed[0]);
    }
    column
}
