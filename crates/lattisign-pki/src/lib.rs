//! X.509 certificates (RFC 9881) and CMS signatures (RFC 9882) with ML-DSA, made in batches.
//!
//! ```
//! use lattisign::{Algorithm, SigningKey};
//! use lattisign_pki::{AltName, Authority, Profile, Purpose, Request, Trust};
//!
//! let root_key = SigningKey::generate(Algorithm::MlDsa87)?;
//! let authority = Authority::root(&root_key, "Example Root", 3650)?;
//!
//! let device_key = SigningKey::generate(Algorithm::MlDsa44)?;
//! let request = Request::new(&device_key, "device 1", &[AltName::Dns("d1.example.com".into())])?;
//! let issued = authority.issue_batch(&[request], Profile::Server, 90)?.remove(0)?;
//!
//! let trust = Trust::new([authority.certificate().clone()]).purpose(Purpose::Server);
//! trust.host("d1.example.com")?.verify(&issued)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A key is any [`lattisign::SignMu`], so it may stay in a service. Whoever can have it sign bytes
//! of their choice can forge all of these, so keep an authority's key for that alone.
//!
//! Names come from strangers. Wherever one is given as text here, it is on one line, with escapes.

#![forbid(unsafe_code)]

// Each module uses only those above it.
mod error;

mod algorithm;
mod armour;

mod x509;

mod authority;
mod trust;

pub mod cms;

#[doc(hidden)]
pub mod git;

pub use armour::MAX_FILE_LEN;
pub use authority::{Authority, Profile};
pub use error::{Error, ErrorKind};
pub use trust::Trust;
pub use x509::certificate::Certificate;
#[doc(hidden)]
pub use x509::document::Document;
pub use x509::name::AltName;
pub use x509::purpose::Purpose;
pub use x509::request::Request;
pub use x509::revocation::{RevocationList, RevocationReason};
pub use x509::serial::Serial;

#[cfg(test)]
mod known_answers;
