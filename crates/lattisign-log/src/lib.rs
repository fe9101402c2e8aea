//! A tamper-evident log: records are the leaves of a Merkle tree, and one ML-DSA-44 signature covers them all.
//!
//! The formats are C2SP's, which Certificate Transparency and Go's checksum database use too.
//! A *checkpoint* is a signed statement of the tree's size and root. A *proof* shows one record to
//! anyone who has the verifier key. Records count from 0.
//!
//! ```
//! use lattisign_log::{Contents, Log, LogKey, Policy, Proof};
//!
//! # let scratch = tempfile::tempdir().unwrap();
//! # let folder = scratch.path();
//! let key = LogKey::generate("example.com/audit")?;
//! let mut log = Log::create(folder, &key, Contents::Records)?;
//! let indices = log.append(&["a door opened", "a door closed"])?;
//! let text = log.reader()?.prove(indices.start)?.to_string();
//!
//! let policy = Policy::from_key(key.verifier_key())?;
//! let proof = Proof::load(text)?;
//! proof.verify(&policy, "a door opened")?;
//! assert!(proof.verify(&policy, "a door closed").is_err());
//! # Ok::<(), lattisign_log::Error>(())
//! ```
//!
//! [`seal`] needs no folder. A [`Reader`] checks a whole log. To be a witness, run `lattisign serve`.
//! Without the feature `std`, proofs and checkpoints can still be checked. `http` adds URLs and the asking of witnesses.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

// Each module uses only those above it.
mod error;

mod tree;

mod note;

#[cfg(feature = "std")]
mod seal;

#[cfg(feature = "std")]
mod files;

#[cfg(feature = "std")]
mod reader;

#[cfg(feature = "std")]
mod witness;

#[cfg(feature = "std")]
mod writer;

#[cfg(feature = "lines")]
#[doc(hidden)]
pub mod lines;

#[cfg(test)]
mod known_answers;

pub use error::{Error, ErrorKind};
pub use note::{checkpoint::Checkpoint, key::VerifierKey, policy::Policy, proof::Proof};
#[cfg(feature = "std")]
pub use {
    files::{Contents, MAX_RECORD_LEN, source::Source},
    note::signer::LogKey,
    reader::Reader,
    seal::{Sealed, seal},
    writer::Log,
};
// For the front ends, with no stable API.
#[cfg(feature = "std")]
#[doc(hidden)]
pub use {
    note::spelling::MAX_TEXT_LEN,
    tree::hasher::digest_each,
    witness::{Answer, Witness},
};
