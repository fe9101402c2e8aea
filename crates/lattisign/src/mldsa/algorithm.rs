//! The algorithms and their names.

use core::fmt;

use super::params::{
    DILITHIUM_2, DILITHIUM_3, DILITHIUM_5, ML_DSA_44, ML_DSA_65, ML_DSA_87, Params,
};

/// A signature algorithm at one security level.
///
/// It parses from its name in any case and spelling: `ML-DSA-65`, `mldsa65`, `ML_DSA_65`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Algorithm {
    /// NIST category 2.
    MlDsa44,
    /// NIST category 3, and the usual choice.
    #[default]
    MlDsa65,
    /// NIST category 5.
    MlDsa87,
    /// Round-3.1 Dilithium, for those who still hold such keys. It is not ML-DSA, and has no
    /// contexts, pre-hashing, PKCS#8 or JWS.
    Dilithium2,
    /// As [`Dilithium2`](Self::Dilithium2), at category 3.
    Dilithium3,
    /// As [`Dilithium2`](Self::Dilithium2), at category 5.
    Dilithium5,
}

impl Algorithm {
    /// The three levels of FIPS 204.
    pub const ML_DSA: [Self; 3] = [Self::MlDsa44, Self::MlDsa65, Self::MlDsa87];

    /// The same levels of its forerunner.
    pub const DILITHIUM: [Self; 3] = [Self::Dilithium2, Self::Dilithium3, Self::Dilithium5];

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        Self::ML_DSA.into_iter().chain(Self::DILITHIUM)
    }

    /// Whether this is one of FIPS 204's.
    pub const fn is_ml_dsa(self) -> bool {
        matches!(self, Self::MlDsa44 | Self::MlDsa65 | Self::MlDsa87)
    }

    /// The standard name, such as `ML-DSA-65`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::MlDsa44 => "ML-DSA-44",
            Self::MlDsa65 => "ML-DSA-65",
            Self::MlDsa87 => "ML-DSA-87",
            Self::Dilithium2 => "Dilithium2",
            Self::Dilithium3 => "Dilithium3",
            Self::Dilithium5 => "Dilithium5",
        }
    }

    /// Bytes in a signature.
    pub const fn signature_len(self) -> usize {
        self.params().signature_len()
    }

    /// Bytes in a raw public key.
    pub const fn public_key_len(self) -> usize {
        self.params().public_key_len()
    }

    /// Bytes in a raw expanded private key.
    pub const fn expanded_key_len(self) -> usize {
        self.params().expanded_key_len()
    }

    pub(crate) const fn params(self) -> &'static Params {
        match self {
            Self::MlDsa44 => &ML_DSA_44,
            Self::MlDsa65 => &ML_DSA_65,
            Self::MlDsa87 => &ML_DSA_87,
            Self::Dilithium2 => &DILITHIUM_2,
            Self::Dilithium3 => &DILITHIUM_3,
            Self::Dilithium5 => &DILITHIUM_5,
        }
    }
}

impl fmt::Display for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
