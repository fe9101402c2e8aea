//! ML-DSA (FIPS 204) keys and certificates for TLS 1.3, with rustls 0.23.
//!
//! [`provider`] adds them to any of rustls's providers, for servers and clients alike:
//!
//! ```
//! use std::sync::Arc;
//!
//! let provider = Arc::new(lattisign_rustls::provider(rustls::crypto::aws_lc_rs::default_provider()));
//! let builder = rustls::ServerConfig::builder_with_provider(provider)
//!     .with_protocol_versions(&[&rustls::version::TLS13])?;
//! // `with_single_cert` now takes an ML-DSA key too.
//! # Ok::<(), rustls::Error>(())
//! ```
//!
//! This is authentication only. The key exchange is the provider's: aws-lc-rs's is post-quantum.
//! ML-DSA is not defined for TLS 1.2. `examples/` has a whole server and a client.

#![forbid(unsafe_code)]

mod signing;
mod verifying;

use rustls::crypto::{CryptoProvider, WebPkiSupportedAlgorithms};
pub use signing::signing_key;
pub use verifying::{ML_DSA_44, ML_DSA_65, ML_DSA_87};

use crate::signing::Keys;
use crate::verifying::SCHEMES;

/// `base`, able to load ML-DSA keys and to verify ML-DSA certificates and handshakes.
/// If it had ML-DSA of its own, ours takes its place.
///
/// rustls wants `'static` tables, so each call leaks a few hundred bytes. Call it once, and share the result.
pub fn provider(base: CryptoProvider) -> CryptoProvider {
    let WebPkiSupportedAlgorithms { all, mapping } = base.signature_verification_algorithms;
    let ours = || SCHEMES.iter().flat_map(|(_, algorithms)| *algorithms);
    let other_algorithms = (all.iter())
        .filter(|other| ours().all(|ours| ours.signature_alg_id() != other.signature_alg_id()));
    let other_schemes =
        mapping.iter().filter(|(other, _)| SCHEMES.iter().all(|(ours, _)| ours != other));
    CryptoProvider {
        signature_verification_algorithms: WebPkiSupportedAlgorithms {
            all: Vec::from_iter(ours().chain(other_algorithms).copied()).leak(),
            mapping: Vec::from_iter(SCHEMES.iter().chain(other_schemes).copied()).leak(),
        },
        key_provider: Box::leak(Box::new(Keys { fallback: base.key_provider })),
        ..base
    }
}
