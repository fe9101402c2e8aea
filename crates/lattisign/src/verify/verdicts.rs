//! What batch verification returns.

use alloc::vec;
use alloc::vec::Vec;

use crate::Error;

/// One verdict for each message of a batch.
///
/// This is no `Result`, so that a stray `.is_ok()` cannot pass a forged batch.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "a batch may hold invalid signatures: call `into_result`"]
pub struct Verdicts {
    valid: Vec<bool>,
    /// Why the batch could not be judged, in which case every message fails.
    refusal: Option<Error>,
}

impl Verdicts {
    pub(crate) fn new(valid: Vec<bool>) -> Self {
        Self { valid, refusal: None }
    }

    pub(crate) fn refused(messages: usize, why: Error) -> Self {
        Self { valid: vec![false; messages], refusal: Some(why) }
    }

    /// How many messages there were.
    pub fn len(&self) -> usize {
        self.valid.len()
    }

    /// Whether there were none.
    pub fn is_empty(&self) -> bool {
        self.valid.is_empty()
    }

    /// For each message in turn, whether its signature is valid.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = bool> + Clone {
        self.valid.iter().copied()
    }

    /// The indices of the messages whose signatures are not valid, rising.
    pub fn failures(&self) -> impl Iterator<Item = usize> + Clone {
        self.iter().enumerate().filter_map(|(index, valid)| (!valid).then_some(index))
    }

    /// `Ok` if each message had one signature and all are valid, as they are in an empty batch.
    pub fn into_result(self) -> Result<(), Error> {
        let first = self.failures().next();
        match (first, self.failures().count(), self.refusal) {
            (_, _, Some(why)) => Err(why),
            (Some(first), failed, None) => {
                Err(Error::InvalidBatch { failed, total: self.valid.len(), first })
            }
            (None, _, None) => Ok(()),
        }
    }
}
