//! CMS SignedData (RFC 5652 and RFC 9882): a signature that carries its signer's certificates.
//!
//! ```
//! # use lattisign::{Algorithm, SigningKey};
//! # use lattisign_pki::{Authority, Profile, Request, Trust};
//! use lattisign_pki::cms::{Content, Message, Signer};
//!
//! # let root_key = SigningKey::generate(Algorithm::MlDsa65)?;
//! # let root = Authority::root(&root_key, "Root", 10)?;
//! # let key = SigningKey::generate(Algorithm::MlDsa65)?;
//! # let certificate = root.issue_batch(&[Request::new(&key, "Builds", &[])?], Profile::Code, 5)?.remove(0)?;
//! # let trust = Trust::new([root.certificate().clone()]);
//! let firmware = b"any file or stream";
//! let signed = Signer::new(&key, &[certificate])?.sign_batch(&[Content::detached(&firmware[..])?])?;
//!
//! let verdicts = Message::load(&signed[0])?.verify_detached(&trust, &firmware[..])?;
//! assert_eq!(verdicts.into_result()?.signers()[0].subject(), "CN=Builds");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Each module uses only those above it.
mod ber;

mod digest;

mod attributes;

mod message;
mod signer;

mod verdicts;
mod verifying;

pub use message::{MAX_MESSAGE_LEN, Message};
pub use signer::{Content, MAX_ATTACHED_LEN, Signer};
pub use verdicts::{Verdict, Verdicts, Verified};

/// A message as text.
#[doc(hidden)]
pub fn to_pem(der: &[u8]) -> String {
    crate::armour::pem(message::KIND.labels[0], der)
}
