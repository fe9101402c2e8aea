//! Verifying: the key, its builder, verdicts, and many keys.

pub(crate) mod batch;
pub(crate) mod key;
pub(crate) mod key_set;
pub(crate) mod multi_key;
pub(crate) mod verdicts;
pub(crate) mod verifier;
