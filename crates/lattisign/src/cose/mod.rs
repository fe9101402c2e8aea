//! COSE keys and COSE_Sign1 messages (RFC 9052 and RFC 9964). This needs no `std`.
//!
//! ```
//! use lattisign::{Algorithm, SigningKey, VerifyingKey, cose};
//!
//! let key = SigningKey::generate(Algorithm::MlDsa44)?;
//! let message = cose::Signer::new(key.signing())?.sign(b"a reading")?;
//!
//! let public = VerifyingKey::from_cose_key(&key.verifying_key().to_cose_key()?)?;
//! assert_eq!(cose::Verifier::new(&public)?.verify(&message)?, b"a reading");
//! # Ok::<(), lattisign::Error>(())
//! ```

// Each module uses only those above it.
mod cbor;

pub(crate) mod key;
mod message;

mod signer;
mod verifier;

#[doc(hidden)]
pub use message::MESSAGE_START;
pub use signer::Signer;
pub use verifier::Verifier;
