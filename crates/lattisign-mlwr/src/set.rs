//! The parameter sets.

use std::fmt;
use std::str::FromStr;

use lattisign_kernels::{N, PACKED_DIGITS, same_name, unknown_name};

use crate::Error;

/// Bytes in a message, in coins, in a shared key and in most seeds.
pub(crate) const SEED_LEN: usize = 32;

/// Bytes in v, the part of a ciphertext that carries the message at three bits to one.
pub(crate) const V_LEN: usize = 3 * N / 8;

/// A security level. It parses from its name in either case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ParameterSet {
    /// Weaker than NIST category 1: not for real use.
    P1 = 1,
    /// Estimated between ML-KEM-512 and ML-KEM-768.
    P2,
    /// Estimated between ML-KEM-768 and ML-KEM-1024. The usual choice.
    #[default]
    P3,
    /// Estimated above ML-KEM-1024.
    P4,
}

impl ParameterSet {
    /// Weakest first.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        [Self::P1, Self::P2, Self::P3, Self::P4].into_iter()
    }

    /// Such as `P3`.
    pub const fn name(self) -> &'static str {
        ["P1", "P2", "P3", "P4"][self as usize - 1]
    }

    /// Bytes in a public key.
    pub const fn public_key_len(self) -> usize {
        self.rank() * PACKED_DIGITS + SEED_LEN
    }

    /// Bytes in a ciphertext.
    pub const fn ciphertext_len(self) -> usize {
        self.rank() * PACKED_DIGITS + V_LEN
    }

    pub(crate) const fn id(self) -> u8 {
        self as u8
    }

    /// k, the polynomials in a vector.
    pub(crate) const fn rank(self) -> usize {
        self as usize + 1
    }

    /// The bound on a secret coefficient.
    pub(crate) const fn eta(self) -> i32 {
        if matches!(self, Self::P2) { 2 } else { 4 }
    }
}

impl fmt::Display for ParameterSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for ParameterSet {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = Self::all().find(|set| same_name(set.name(), name));
        found.ok_or_else(|| Error::UnknownParameterSet(unknown_name(name)))
    }
}
