//! Transit's requests and responses, apart from HTTP. Where Vault has words for an error, we use them.

pub mod envelope;
pub mod fuzzing;
pub mod keys;
mod parameters;
mod request;
pub mod sign;
mod unsupported;
pub mod verify;

use lattisign::Mu;
pub use request::Request;

use crate::http::Failure;
use crate::store::{Key, Usable};

/// A successful response to `sign` or `verify`.
pub struct Answer {
    pub body: Vec<u8>,
    pub tally: Tally,
    /// For the audit trail. Nothing if it holds no signature, or if the trail was told beforehand.
    pub made: Option<Made>,
}

/// What was signed, and with which version of the key.
pub struct Made {
    pub version: u32,
    pub mus: Vec<Mu>,
}

/// How a request's items fared.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub signed: u64,
    pub valid: u64,
    pub invalid: u64,
    pub failed: u64,
}

/// The version with this number, which is not past the latest.
fn usable(key: &Key, number: u32) -> Result<&Usable, Failure> {
    if number < key.oldest {
        let retired = "signature version is disallowed by policy (too old): min_decryption_version retires it";
        return Err(Failure::bad(retired));
    }
    let missing = || Failure::bad(format!("version {number} of the key is not in its folder"));
    key.versions.get(&number).ok_or_else(missing)?.contents.as_ref().map_err(Failure::internal)
}
