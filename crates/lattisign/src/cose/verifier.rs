//! Verifying messages.

use alloc::vec::Vec;

use super::cbor::{Fault, require};
use super::message::{self, Message};
use crate::message::framing::with_slices;
use crate::{Error, KeySet, VerifyingKey};

/// Verifies COSE_Sign1 messages, with or without their tag. A `kid` is only a hint, and is not read.
#[derive(Clone, Debug)]
#[must_use]
pub struct Verifier {
    keys: KeySet,
    external: Vec<u8>,
}

impl Verifier {
    /// For one key.
    pub fn new(key: &VerifyingKey) -> Result<Self, Error> {
        Self::with_keys(&[key.clone()].into_iter().collect())
    }

    /// For any of these keys.
    pub fn with_keys(keys: &KeySet) -> Result<Self, Error> {
        keys.iter().try_for_each(|(key, _)| key.algorithm().require_ml_dsa("COSE form"))?;
        Ok(Self { keys: keys.clone(), external: Vec::new() })
    }

    /// As [`Signer::external_data`](super::Signer::external_data).
    pub fn external_data(self, data: impl AsRef<[u8]>) -> Self {
        Self { external: data.as_ref().into(), ..self }
    }

    /// The payload of a valid message that holds one.
    pub fn verify(&self, message: impl AsRef<[u8]>) -> Result<Vec<u8>, Error> {
        self.verify_batch([message]).remove(0)
    }

    /// Verifies a message whose payload came apart from it.
    pub fn verify_detached(
        &self,
        message: impl AsRef<[u8]>,
        payload: impl AsRef<[u8]>,
    ) -> Result<(), Error> {
        let message = self.read(message.as_ref(), true)?;
        let covered = message::to_be_signed(&message.protected, &self.external, payload.as_ref());
        self.keys.verifying().verify(covered, &message.signature)
    }

    /// For each message in order, its payload or why it is refused.
    #[must_use = "any of the messages may be invalid"]
    pub fn verify_batch(
        &self,
        messages: impl IntoIterator<Item: AsRef<[u8]>>,
    ) -> Vec<Result<Vec<u8>, Error>> {
        with_slices(messages, |messages| {
            let messages = Vec::from_iter(messages.iter().map(|bytes| self.read(bytes, false)));
            let covered = |message: &Message| {
                let payload = message.payload.as_deref().unwrap_or_default();
                message::to_be_signed(&message.protected, &self.external, payload)
            };
            let sound = || messages.iter().flatten();
            let signatures = sound().map(|message| &message.signature);
            let verdicts = self.keys.verifying().verify_batch(sound().map(covered), signatures);
            let mut verdicts = verdicts.iter();
            let release = |message: Result<Message, Error>| {
                let payload = message?.payload.filter(|_| verdicts.next() == Some(true));
                payload.map(Into::into).ok_or(Error::InvalidSignature)
            };
            messages.into_iter().map(release).collect()
        })
    }

    fn read<'a>(&self, bytes: &'a [u8], is_detached: bool) -> Result<Message<'a>, Error> {
        let refuse = |Fault(why)| Error::Cose(why);
        let message = Message::read(bytes).map_err(refuse)?;
        let Message { algorithm, payload, signature, .. } = &message;
        if !is_detached && payload.is_none() {
            return Err(Error::PayloadNeeded);
        }
        let check = || {
            require(!is_detached || payload.is_none(), "it holds a payload of its own")?;
            let is_ours = self.keys.iter().any(|(key, _)| key.algorithm() == *algorithm);
            require(is_ours, "its alg is not the key's")?;
            // So only a key of that alg can pass it.
            require(signature.len() == algorithm.signature_len(), "its signature is not of its alg")
        };
        check().map_err(refuse)?;
        Ok(message)
    }
}
