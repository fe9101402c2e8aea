//! Where secrets come from.

use std::fmt;

use chacha20::ChaCha20Rng;
use lattisign_kernels::{declassify, with_wiped_stack};
use rand::{Rng, RngExt, SeedableRng};

use crate::Error;

/// A cryptographic generator: ChaCha20, wiped when dropped.
///
/// It can give again all that it has given, so drop it once its secrets are drawn. Make a new one after `fork`.
pub struct Random(Box<ChaCha20Rng>);

impl Random {
    /// Seeded by the operating system.
    pub fn new() -> Result<Self, Error> {
        with_wiped_stack(|| {
            let mut seed = [0; 32];
            getrandom::fill(&mut seed).map_err(|why| Error::Randomness(why.to_string()))?;
            Ok(Self::from_seed(&seed))
        })
    }

    /// One that repeats, for experiments. Whoever knows the seed knows all that is drawn.
    pub fn from_seed(seed: &[u8; 32]) -> Self {
        Self(Box::new(ChaCha20Rng::from_seed(*seed)))
    }

    pub(crate) fn fill(&mut self, bytes: &mut [u8]) {
        self.0.fill_bytes(bytes);
    }

    pub(crate) fn word(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// Uniform in [0, bound), for a public bound above 0.
    pub(crate) fn below(&mut self, bound: u64) -> u64 {
        let mask = u64::MAX.unbounded_shr((bound - 1).leading_zeros());
        loop {
            let candidate = self.word() & mask;
            if declassify(candidate < bound, "a rejected draw is never used") {
                return candidate;
            }
        }
    }

    /// Uniform in [0, 1).
    pub(crate) fn fraction(&mut self) -> f64 {
        self.0.random()
    }

    pub(crate) fn normal_vartime(&mut self) -> f64 {
        self.0.sample(rand_distr::StandardNormal)
    }
}

impl fmt::Debug for Random {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Random").finish_non_exhaustive()
    }
}
