//! Reading the names of algorithms and hashes, as people type them.

use core::str::FromStr;

use lattisign_kernels::{same_name, unknown_name};

use crate::{Algorithm, Error, Prehash};

impl FromStr for Algorithm {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = Self::all().find(|algorithm| same_name(algorithm.name(), name));
        found.ok_or_else(|| Error::UnknownAlgorithm(unknown_name(name)))
    }
}

impl FromStr for Prehash {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let matches = |hash: &Self| {
            same_name(hash.name(), name) || same_name(&hash.name().replace("SHA-", "SHA2-"), name)
        };
        Self::all().find(matches).ok_or_else(|| Error::UnknownHash(unknown_name(name)))
    }
}
