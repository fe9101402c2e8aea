//! Making messages.

use alloc::vec::Vec;

use super::message::{self, Message};
use super::{cbor, key};
use crate::Error;
use crate::message::framing::with_slices;

/// Makes tagged COSE_Sign1 messages. Their protected header has the key's `alg`, and its thumbprint as `kid`.
#[derive(Debug)]
#[must_use]
pub struct Signer<'a> {
    signer: crate::Signer<'a>,
    alg: i64,
    kid: Vec<u8>,
    external: Vec<u8>,
    is_detached: bool,
}

impl<'a> Signer<'a> {
    /// `signer` brings the key, the threads and the randomness, which without `std` is the caller's. It must have no context and no pre-hash.
    pub fn new(signer: crate::Signer<'a>) -> Result<Self, Error> {
        let public =
            signer.key_if_pure().ok_or(Error::BadOption("COSE has no context or pre-hash"))?;
        let alg = cbor::alg(public.algorithm())?;
        let kid = key::thumbprint(&public)?.into();
        Ok(Self { signer, alg, kid, external: Vec::new(), is_detached: false })
    }

    /// Sets the header's `kid`.
    pub fn kid(self, kid: impl AsRef<[u8]>) -> Self {
        Self { kid: kid.as_ref().into(), ..self }
    }

    /// Signs these bytes too, which no message holds. A verifier must bring the same.
    pub fn external_data(self, data: impl AsRef<[u8]>) -> Self {
        Self { external: data.as_ref().into(), ..self }
    }

    /// Leaves each payload out of its message, to travel apart.
    pub fn detached(self) -> Self {
        Self { is_detached: true, ..self }
    }

    /// The message for one payload.
    pub fn sign(&self, payload: impl AsRef<[u8]>) -> Result<Vec<u8>, Error> {
        Ok(self.sign_batch([payload])?.remove(0))
    }

    /// The message for each payload, in order.
    pub fn sign_batch(
        &self,
        payloads: impl IntoIterator<Item: AsRef<[u8]>>,
    ) -> Result<Vec<Vec<u8>>, Error> {
        let protected = message::protected_header(self.alg, &self.kid);
        with_slices(payloads, |payloads| {
            let covered = |payload| message::to_be_signed(&protected, &self.external, payload);
            let signatures = self.signer.sign_batch(payloads.iter().copied().map(covered))?;
            let wrap = |(&payload, signature): (&&[u8], _)| {
                Message::write(&protected, Some(payload).filter(|_| !self.is_detached), signature)
            };
            Ok(payloads.iter().zip(&signatures).map(wrap).collect())
        })
    }
}
