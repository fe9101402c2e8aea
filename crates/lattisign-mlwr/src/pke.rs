//! The public-key encryption, which resists only chosen plaintexts. Callers wipe the stack.

use lattisign_kernels::{
    Matrix, NttPoly, PACKED_DIGITS, Packing, Poly, SMALL_BYTES, Wiped, declassify,
};

use crate::Error;
use crate::hash::{Inputs, Purpose, Scheme};
use crate::set::{SEED_LEN, V_LEN};

pub(crate) type Seed = [u8; SEED_LEN];

const THREE_BITS: Packing = Packing::unsigned(3);

/// A public key, prepared.
pub(crate) struct PublicKey {
    pub(crate) scheme: Scheme,
    pub(crate) bytes: Box<[u8]>,
    /// The rows of Aᵀ and then Spread(b), so that one product gives both u and c.
    matrix: Matrix,
}

impl PublicKey {
    pub(crate) fn parse(scheme: Scheme, bytes: &[u8]) -> Result<Self, Error> {
        let Scheme { set, backend } = scheme;
        if bytes.len() != set.public_key_len() {
            return Err(Error::PublicKeyLength { parameter_set: set, actual: bytes.len() });
        }
        let (packed, rho) = bytes.as_chunks();
        let mut b = vec![Poly::default(); set.rank()];
        for (packed, b) in packed.iter().zip(&mut b) {
            let mut repacked = [0; PACKED_DIGITS];
            backend.unpack_digits(packed, b);
            backend.pack_digits(b, &mut repacked);
            if repacked != *packed {
                return Err(Error::NonCanonicalKey);
            }
        }
        Ok(Self::prepare(scheme, bytes.into(), &expand_matrix(scheme, rho), b))
    }

    fn prepare(scheme: Scheme, bytes: Box<[u8]>, a: &[NttPoly], mut b: Vec<Poly>) -> Self {
        let backend = scheme.backend;
        let k = scheme.set.rank();
        let mut seeds = scheme.inputs(Purpose::Spread, k, SEED_LEN + 1);
        (0..k).for_each(|i| seeds.set(i, &[&bytes[k * PACKED_DIGITS..], &[i as u8]]));
        backend.spread_digits(&seeds.bytes, seeds.stride, &mut b);

        let mut matrix = Matrix::new(backend, k + 1, k);
        let mut spread = NttPoly::default();
        for (i, b) in b.iter().enumerate() {
            (0..k).for_each(|j| matrix.set(j, i, &a[i * k + j]));
            backend.ntt(b, &mut spread);
            matrix.set(k, i, &spread);
        }
        Self { scheme, bytes, matrix }
    }

    pub(crate) fn check_length(&self, index: usize, ciphertext: &[u8]) -> Result<(), Error> {
        let set = self.scheme.set;
        let actual = ciphertext.len();
        let fits = actual == set.ciphertext_len();
        fits.then_some(()).ok_or(Error::CiphertextLength { parameter_set: set, index, actual })
    }
}

/// Matrix(ρ), row by row.
fn expand_matrix(scheme: Scheme, rho: &[u8]) -> Vec<NttPoly> {
    let k = scheme.set.rank();
    let mut seeds = scheme.inputs(Purpose::Matrix, k * k, SEED_LEN + 2);
    for i in 0..k {
        (0..k).for_each(|j| seeds.set(i * k + j, &[rho, &[i as u8, j as u8]]));
    }
    let mut a = vec![NttPoly::default(); k * k];
    scheme.backend.sample_uniform(&seeds.bytes, seeds.stride, &mut a);
    a
}

/// Small, for several seeds side by side.
struct SmallVectors {
    scheme: Scheme,
    seeds: Inputs,
    streams: Wiped<u8>,
    /// The vector last taken.
    vector: Wiped<NttPoly>,
}

impl SmallVectors {
    fn new(scheme: Scheme, purpose: Purpose, slots: usize) -> Self {
        let k = scheme.set.rank();
        let seeds = scheme.inputs(purpose, slots * k, SEED_LEN + 1);
        Self { scheme, seeds, streams: Wiped::new(slots * k * SMALL_BYTES), vector: Wiped::new(k) }
    }

    fn seed(&mut self, slot: usize, seed: &Seed) {
        let k = self.vector.len();
        (0..k).for_each(|i| self.seeds.set(slot * k + i, &[seed, &[i as u8]]));
    }

    fn expand(&mut self, slots: usize) {
        self.seeds.hash(slots * self.vector.len(), &mut self.streams, SMALL_BYTES);
    }

    /// The NTT of one slot's vector.
    fn take(&mut self, slot: usize) -> &[NttPoly] {
        let Scheme { set, backend } = self.scheme;
        let mut small = Poly::default();
        let streams = &self.streams.as_chunks().0[slot * set.rank()..];
        for (stream, transformed) in streams.iter().zip(self.vector.iter_mut()) {
            backend.sample_small(set.eta(), stream, &mut small);
            backend.ntt(&small, transformed);
        }
        &self.vector
    }
}

/// A private key, prepared.
pub(crate) struct PrivateKey {
    scheme: Scheme,
    /// s, as one row.
    secret: Matrix,
}

impl Drop for PrivateKey {
    fn drop(&mut self) {
        self.secret.wipe();
    }
}

/// PKE.KeyGen.
pub(crate) fn generate(scheme: Scheme, d: &Seed) -> (PublicKey, PrivateKey) {
    let Scheme { set, backend } = scheme;
    let k = scheme.set.rank();
    let mut seeds = [[0; SEED_LEN]; 2];
    scheme.hash(Purpose::KeySeeds, &[d], seeds.as_flattened_mut());
    let rho = declassify(seeds[0], "ρ is part of the public key");
    let sigma = &seeds[1];

    let mut small = SmallVectors::new(scheme, Purpose::Secret, 1);
    small.seed(0, sigma);
    small.expand(1);
    let mut private = PrivateKey { scheme, secret: Matrix::new(backend, 1, k) };
    small.take(0).iter().enumerate().for_each(|(i, s)| private.secret.set(0, i, s));

    let a = expand_matrix(scheme, &rho);
    let mut b = vec![Poly::default(); k];
    let mut bytes = vec![0; set.public_key_len()];
    let (packed, tail) = bytes.as_chunks_mut();
    tail.copy_from_slice(&rho);
    for (i, (b, packed)) in b.iter_mut().zip(packed).enumerate() {
        let mut digits = private.dot(&a[i * k..][..k]);
        backend.round_to_digits(&mut digits);
        *b = declassify(digits, "b is part of the public key");
        backend.pack_digits(b, packed);
    }
    (PublicKey::prepare(scheme, bytes.into(), &a, b), private)
}

impl PrivateKey {
    /// Dot(`vector`, NTT(s)).
    fn dot(&self, vector: &[NttPoly]) -> Poly {
        let mut product = [NttPoly::default()];
        let mut result = Poly::default();
        self.secret.multiply(vector, &mut product);
        self.scheme.backend.inverse_ntt(&product[0], &mut result);
        result
    }

    /// v, and the x that hides the message in it. `room` holds a vector.
    pub(crate) fn open(&self, ciphertext: &[u8], room: &mut [NttPoly]) -> (Poly, Poly) {
        let backend = self.scheme.backend;
        let mut poly = Poly::default();
        let (u, v) = ciphertext.as_chunks();
        for (packed, transformed) in u.iter().zip(room.iter_mut()) {
            backend.unpack_digits(packed, &mut poly);
            backend.lift_digits(&mut poly);
            backend.ntt(&poly, transformed);
        }
        backend.unpack(THREE_BITS, v, &mut poly);
        (poly, self.dot(room))
    }

    /// Decrypt, for a ciphertext of the right length.
    pub(crate) fn decrypt(&self, ciphertext: &[u8], room: &mut [NttPoly], message: &mut Seed) {
        let (v, x) = self.open(ciphertext, room);
        self.scheme.backend.reveal_message(&v, &x, message);
    }

    /// Room for the public vector of a ciphertext.
    pub(crate) fn room(&self) -> Vec<NttPoly> {
        vec![NttPoly::default(); self.scheme.set.rank()]
    }
}

/// Encrypt, with the hashing of several messages side by side.
pub(crate) struct Encryptor<'a> {
    key: &'a PublicKey,
    ephemerals: SmallVectors,
    dither_seeds: Inputs,
    dithers: Wiped<u8>,
    products: Wiped<NttPoly>,
}

impl<'a> Encryptor<'a> {
    pub(crate) fn new(key: &'a PublicKey, slots: usize) -> Self {
        let scheme = key.scheme;
        Self {
            key,
            ephemerals: SmallVectors::new(scheme, Purpose::Ephemeral, slots),
            dither_seeds: scheme.inputs(Purpose::Dither, slots, SEED_LEN),
            dithers: Wiped::new(slots * V_LEN),
            products: Wiped::new(scheme.set.rank() + 1),
        }
    }

    /// Gives each slot its coins.
    pub(crate) fn toss<'c>(&mut self, coins: impl ExactSizeIterator<Item = &'c Seed>) {
        let slots = coins.len();
        for (slot, coins) in coins.enumerate() {
            self.ephemerals.seed(slot, coins);
            self.dither_seeds.set(slot, &[coins]);
        }
        self.ephemerals.expand(slots);
        self.dither_seeds.hash(slots, &mut self.dithers, V_LEN);
    }

    /// Encrypts with one slot's coins.
    pub(crate) fn encrypt(&mut self, slot: usize, message: &Seed, ciphertext: &mut [u8]) {
        let backend = self.key.scheme.backend;
        self.key.matrix.multiply(self.ephemerals.take(slot), &mut self.products);

        let (u, v) = ciphertext.as_chunks_mut();
        let mut digits = Poly::default();
        let mut dither = Poly::default();
        for (row, product) in self.products.iter().enumerate() {
            backend.inverse_ntt(product, &mut digits);
            backend.round_to_digits(&mut digits);
            if let Some(packed) = u.get_mut(row) {
                backend.pack_digits(&digits, packed);
            }
        }
        // The last row was c.
        backend.unpack(THREE_BITS, &self.dithers[slot * V_LEN..][..V_LEN], &mut dither);
        backend.hide_message(&mut digits, &dither, message);
        backend.pack(THREE_BITS, &digits, v);
    }
}
