//! The KEM: Fujisaki and Okamoto's transform, with implicit rejection.

use std::fmt;
use std::sync::Arc;

use lattisign_kernels::{MAX_LANES, Wiped, with_wiped_stack};
use subtle::{ConditionallySelectable, ConstantTimeEq};

use crate::hash::{Inputs, Purpose, Scheme, random_bytes};
use crate::pke::{self, Encryptor, PrivateKey, PublicKey, Seed};
use crate::set::SEED_LEN;
use crate::{Error, ParameterSet, SharedKey, error};

/// The most ciphertexts that one call makes. They take up to 2 GB.
pub const MAX_BATCH: usize = 1 << 20;

/// A public key, prepared. Cloning it is cheap.
#[derive(Clone)]
pub struct EncapsulationKey {
    pub(crate) public: Arc<PublicKey>,
    digest: Seed,
}

impl EncapsulationKey {
    /// Reads a public key. Only its form is checked, so get it from someone you trust.
    pub fn from_bytes(set: ParameterSet, bytes: impl AsRef<[u8]>) -> Result<Self, Error> {
        PublicKey::parse(Scheme::new(set)?, bytes.as_ref()).map(Self::new)
    }

    pub(crate) fn new(public: PublicKey) -> Self {
        let mut digest = [0; SEED_LEN];
        public.scheme.hash(Purpose::PublicKey, &[&public.bytes], &mut digest);
        Self { public: Arc::new(public), digest }
    }

    /// The bytes that [`from_bytes`](Self::from_bytes) reads.
    pub fn as_bytes(&self) -> &[u8] {
        &self.public.bytes
    }

    /// Its parameter set.
    pub fn parameter_set(&self) -> ParameterSet {
        self.public.scheme.set
    }

    /// A fresh shared key, and the ciphertext that carries it.
    pub fn encapsulate(&self) -> Result<(SharedKey, Vec<u8>), Error> {
        let (mut keys, mut ciphertexts) = self.encapsulate_batch(1)?;
        Ok((keys.remove(0), ciphertexts.remove(0)))
    }

    /// `count` fresh shared keys, up to [`MAX_BATCH`], and the ciphertext of each.
    pub fn encapsulate_batch(&self, count: usize) -> Result<(Vec<SharedKey>, Vec<Vec<u8>>), Error> {
        if count > MAX_BATCH {
            return Err(Error::BatchSize(count));
        }
        Ok(self.encapsulate_with(random_bytes(count * SEED_LEN)?.as_chunks().0))
    }

    /// Encaps, for messages that must be fresh and secret.
    pub(crate) fn encapsulate_with(&self, messages: &[Seed]) -> (Vec<SharedKey>, Vec<Vec<u8>>) {
        with_wiped_stack(|| {
            let mut lanes = Encapsulator::new(self, messages.len().min(MAX_LANES));
            let mut keys = Vec::with_capacity(messages.len());
            let mut ciphertexts = Vec::with_capacity(messages.len());
            for group in messages.chunks(MAX_LANES) {
                lanes.derive(group);
                for (slot, message) in group.iter().enumerate() {
                    let mut ciphertext = vec![0; self.parameter_set().ciphertext_len()];
                    keys.push(lanes.finish(slot, message, &mut ciphertext));
                    ciphertexts.push(ciphertext);
                }
            }
            (keys, ciphertexts)
        })
    }
}

/// Encaps, with the hashing of several messages side by side.
struct Encapsulator<'a> {
    digest: &'a Seed,
    inputs: Inputs,
    keys_and_coins: Wiped<[Seed; 2]>,
    encryptor: Encryptor<'a>,
}

impl<'a> Encapsulator<'a> {
    fn new(key: &'a EncapsulationKey, slots: usize) -> Self {
        Self {
            digest: &key.digest,
            inputs: key.public.scheme.inputs(Purpose::KeyAndCoins, slots, 2 * SEED_LEN),
            keys_and_coins: Wiped::new(slots),
            encryptor: Encryptor::new(&key.public, slots),
        }
    }

    fn derive(&mut self, messages: &[Seed]) {
        for (slot, message) in messages.iter().enumerate() {
            self.inputs.set(slot, &[message, self.digest]);
        }
        let derived = &mut self.keys_and_coins[..messages.len()];
        let bytes = derived.as_flattened_mut().as_flattened_mut();
        self.inputs.hash(messages.len(), bytes, 2 * SEED_LEN);
        self.encryptor.toss(derived.iter().map(|[_, coins]| coins));
    }

    fn finish(&mut self, slot: usize, message: &Seed, ciphertext: &mut [u8]) -> SharedKey {
        self.encryptor.encrypt(slot, message, ciphertext);
        SharedKey::new(&self.keys_and_coins[slot][0])
    }
}

/// A private key, prepared. It is wiped when dropped.
pub struct DecapsulationKey {
    /// d, then z.
    seed: Wiped<u8>,
    pub(crate) private: PrivateKey,
    public: EncapsulationKey,
}

impl DecapsulationKey {
    /// A new key, from the operating system's randomness.
    pub fn generate(set: ParameterSet) -> Result<Self, Error> {
        Self::from_seed(set, &random_bytes(2 * SEED_LEN)?)
    }

    /// The key of a 64-byte seed, which is the only form in which a private key is stored.
    /// Use a seed for nothing else.
    pub fn from_seed(set: ParameterSet, seed: &[u8]) -> Result<Self, Error> {
        Ok(Self::expand(Scheme::new(set)?, error::seed(seed)?))
    }

    pub(crate) fn expand(scheme: Scheme, seed: &[u8; 2 * SEED_LEN]) -> Self {
        with_wiped_stack(|| {
            let (public, private) = pke::generate(scheme, &seed.as_chunks().0[0]);
            Self { seed: seed[..].into(), private, public: EncapsulationKey::new(public) }
        })
    }

    /// The 64 secret bytes that [`from_seed`](Self::from_seed) takes.
    pub fn seed(&self) -> &[u8] {
        &self.seed
    }

    /// Its parameter set.
    pub fn parameter_set(&self) -> ParameterSet {
        self.public.parameter_set()
    }

    /// The public key.
    pub fn encapsulation_key(&self) -> EncapsulationKey {
        self.public.clone()
    }

    /// The key that a ciphertext carries. Only a wrong length is an error: an altered ciphertext
    /// gives an unrelated key, in the same time.
    pub fn decapsulate(&self, ciphertext: impl AsRef<[u8]>) -> Result<SharedKey, Error> {
        self.decapsulate_all(&[ciphertext.as_ref()]).map(|mut keys| keys.remove(0))
    }

    /// [`decapsulate`](Self::decapsulate) for each, in order.
    pub fn decapsulate_batch(
        &self,
        ciphertexts: impl IntoIterator<Item: AsRef<[u8]>>,
    ) -> Result<Vec<SharedKey>, Error> {
        let held: Vec<_> = ciphertexts.into_iter().collect();
        self.decapsulate_all(&held.iter().map(AsRef::as_ref).collect::<Vec<_>>())
    }

    fn decapsulate_all(&self, ciphertexts: &[&[u8]]) -> Result<Vec<SharedKey>, Error> {
        for (index, ciphertext) in ciphertexts.iter().enumerate() {
            self.public.public.check_length(index, ciphertext)?;
        }
        Ok(with_wiped_stack(|| self.decaps(ciphertexts)))
    }

    fn decaps(&self, ciphertexts: &[&[u8]]) -> Vec<SharedKey> {
        let slots = ciphertexts.len().min(MAX_LANES);
        let len = self.parameter_set().ciphertext_len();
        let scheme = self.public.public.scheme;
        let z = &self.seed[SEED_LEN..];
        let mut lanes = Encapsulator::new(&self.public, slots);
        let mut rejection_inputs = scheme.inputs(Purpose::Rejection, slots, 2 * SEED_LEN + len);
        let mut room = self.private.room();
        let mut again = Wiped::new(len);
        let [mut messages, mut rejections] = [[[0; SEED_LEN]; MAX_LANES]; 2];

        let mut keys = Vec::with_capacity(ciphertexts.len());
        for group in ciphertexts.chunks(MAX_LANES) {
            for (slot, ciphertext) in group.iter().enumerate() {
                self.private.decrypt(ciphertext, &mut room, &mut messages[slot]);
                rejection_inputs.set(slot, &[z, &self.public.digest, ciphertext]);
            }
            rejection_inputs.hash(group.len(), rejections.as_flattened_mut(), SEED_LEN);
            lanes.derive(&messages[..group.len()]);
            for (slot, ciphertext) in group.iter().enumerate() {
                let mut key = lanes.finish(slot, &messages[slot], &mut again);
                // `subtle` would put a barrier after each byte.
                let difference = again.iter().zip(*ciphertext).fold(0, |any, (a, b)| any | a ^ b);
                let altered = difference.ct_ne(&0);
                for (byte, rejection) in key.0.iter_mut().zip(&rejections[slot]) {
                    byte.conditional_assign(rejection, altered);
                }
                keys.push(key);
            }
        }
        keys
    }
}

impl PartialEq for EncapsulationKey {
    fn eq(&self, other: &Self) -> bool {
        self.as_bytes() == other.as_bytes()
    }
}

impl Eq for EncapsulationKey {}

impl fmt::Debug for EncapsulationKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EncapsulationKey")
            .field("set", &self.parameter_set())
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for DecapsulationKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DecapsulationKey")
            .field("set", &self.parameter_set())
            .finish_non_exhaustive()
    }
}
