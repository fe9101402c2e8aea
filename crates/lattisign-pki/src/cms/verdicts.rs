//! What verifying a message finds.

use std::time::SystemTime;

use crate::Certificate;
use crate::error::{Error, Result};

/// How each of a message's signers fared. There is at least one.
#[derive(Debug)]
#[must_use = "any of the signers may have failed"]
pub struct Verdicts {
    pub(super) all: Vec<Verdict>,
    pub(super) content: Option<Vec<u8>>,
}

/// How one signer fared.
#[derive(Debug)]
pub struct Verdict {
    pub(super) certificate: Option<Certificate>,
    pub(super) claimed_time: Option<SystemTime>,
    pub(super) error: Option<Error>,
    pub(crate) has_attributes: bool,
}

/// A message whose every signer is trusted, and signed this content.
#[derive(Debug)]
pub struct Verified {
    signers: Vec<Certificate>,
    content: Option<Vec<u8>>,
}

impl Verdicts {
    /// In the message's order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Verdict> {
        self.all.iter()
    }

    /// The first failure, if any signer failed. This is the only way to attached content.
    pub fn into_result(self) -> Result<Verified> {
        if let Some(error) = self.all.iter().find_map(Verdict::error) {
            return Err(error.clone());
        }
        let signers = self.all.into_iter().filter_map(|verdict| verdict.certificate).collect();
        Ok(Verified { signers, content: self.content })
    }
}

impl Verdict {
    /// Why it failed, if it did.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    /// The certificate that it names, if that was found, whether or not it is to be trusted.
    pub fn certificate(&self) -> Option<&Certificate> {
        self.certificate.as_ref()
    }

    /// When it says that it signed. Nothing vouches for that.
    pub fn claimed_time(&self) -> Option<SystemTime> {
        self.claimed_time
    }
}

impl Verified {
    /// Their certificates.
    pub fn signers(&self) -> &[Certificate] {
        &self.signers
    }

    /// The content, if it was attached.
    pub fn into_content(self) -> Option<Vec<u8>> {
        self.content
    }
}
