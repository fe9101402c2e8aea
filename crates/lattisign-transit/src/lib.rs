//! ML-DSA keys that live elsewhere.
//!
//! A [`RemoteKey`] stays in `lattisign serve`, or in another service with the Transit API of Vault and
//! OpenBao. Messages are hashed here, and only their 64-byte μ is sent.
//!
//! ```no_run
//! use lattisign::Signer;
//! use lattisign_transit::Client;
//!
//! let key = Client::from_env()?.key("releases")?;
//! let signatures = Signer::new(&key).sign_batch(["first", "second"])?;
//! key.keys().verifying().verify_batch(["first", "second"], &signatures).into_result()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`PublishedKeys`] follows a JWK set at a URL, to verify its owner's tokens.

#![forbid(unsafe_code)]

mod error;

#[doc(hidden)]
pub mod wire;

mod client;
mod published;

pub use client::{Client, RemoteKey};
pub use error::{Error, ErrorKind};
pub use published::PublishedKeys;

/// Set to 1, it lets tokens and keys travel over plain HTTP beyond loopback.
const ALLOW_PLAIN_HTTP: &str = "LATTISIGN_ALLOW_PLAIN_HTTP";

fn env_allows_plain_http() -> bool {
    std::env::var_os(ALLOW_PLAIN_HTTP).is_some_and(|value| value == "1")
}
