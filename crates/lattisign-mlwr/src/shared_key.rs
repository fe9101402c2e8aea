//! What the two sides agree on.

use std::fmt;

use subtle::ConstantTimeEq;
use zeroize::Zeroize;

/// 32 secret bytes. They stay in one place, are compared in constant time, and are wiped when dropped.
pub struct SharedKey(pub(crate) Box<[u8; 32]>);

impl SharedKey {
    pub(crate) fn new(bytes: &[u8; 32]) -> Self {
        Self(Box::new(*bytes))
    }

    /// The key, ready for a symmetric cipher.
    pub fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }
}

impl Drop for SharedKey {
    fn drop(&mut self) {
        self.0.zeroize();
    }
}

impl PartialEq for SharedKey {
    fn eq(&self, other: &Self) -> bool {
        self.0.ct_eq(&*other.0).into()
    }
}

impl Eq for SharedKey {}

impl fmt::Debug for SharedKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SharedKey").finish_non_exhaustive()
    }
}
