//! Adding claims, and signing them.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use std::time::{Duration, SystemTime};

use serde_json::Value;

use super::claims::{Claims, NOT_AN_OBJECT, seconds};
use crate::{Error, jws};

/// Makes tokens from JSON objects, which it leaves as they are but for the claims that it adds.
/// It adds `iat` where there is none. To ask for a claim that an object has already is an error.
#[derive(Debug)]
#[must_use]
pub struct Signer<'a> {
    signer: jws::Signer<'a>,
    issuer: Option<String>,
    audiences: Vec<String>,
    lifetime: Option<Duration>,
    time: Option<SystemTime>,
}

impl<'a> Signer<'a> {
    /// The header's `typ` is `JWT`, unless `signer` has another.
    pub fn new(signer: jws::Signer<'a>) -> Self {
        let signer = signer.typ_by_default("JWT");
        Self { signer, issuer: None, audiences: Vec::new(), lifetime: None, time: None }
    }

    /// Adds `iss`.
    pub fn issuer(self, issuer: impl Into<String>) -> Self {
        Self { issuer: Some(issuer.into()), ..self }
    }

    /// Adds `aud`, which is a list if this is called more than once.
    pub fn audience(mut self, audience: impl Into<String>) -> Self {
        self.audiences.push(audience.into());
        self
    }

    /// Adds `exp`, this many whole seconds after the time of signing.
    pub fn expires_in(self, lifetime: Duration) -> Self {
        Self { lifetime: Some(lifetime), ..self }
    }

    /// Signs as at this time, and not by the clock.
    pub fn at(self, time: SystemTime) -> Self {
        Self { time: Some(time), ..self }
    }

    /// The token for one JSON object.
    pub fn sign(&self, claims: impl AsRef<[u8]>) -> Result<String, Error> {
        Ok(self.sign_batch([claims])?.remove(0))
    }

    /// The token for each JSON object, in order. If any is unfit, none is signed.
    pub fn sign_batch(
        &self,
        claims: impl IntoIterator<Item: AsRef<[u8]>>,
    ) -> Result<Vec<String>, Error> {
        if self.lifetime.is_some_and(|lifetime| lifetime.as_secs() == 0) {
            return Err(Error::BadOption("a token must last for at least one second"));
        }
        let now = seconds(self.time) as i64;
        let mut payloads = Vec::new();
        for (index, given) in claims.into_iter().enumerate() {
            let payload = self.complete(given.as_ref(), now);
            payloads.push(payload.map_err(|reason| Error::Claims { index, reason })?);
        }
        self.signer.sign_batch(payloads)
    }

    fn complete(&self, given: &[u8], now: i64) -> Result<String, &'static str> {
        let text = str::from_utf8(given).or(Err(NOT_AN_OBJECT))?.trim_ascii();
        let added = self.additions(&Claims::parse(text)?, now)?;
        // As text, so that the caller's numbers and order stay as they were.
        let mut payload = String::from(text[..text.len() - 1].trim_ascii_end());
        for (name, value) in added {
            let comma = if payload == "{" { "" } else { "," };
            payload += &format!("{comma}\"{name}\":{value}");
        }
        Ok(payload + "}")
    }

    fn additions(
        &self,
        given: &Claims,
        now: i64,
    ) -> Result<Vec<(&'static str, Value)>, &'static str> {
        let audience = match &self.audiences[..] {
            [] => None,
            [only] => Some(only.as_str().into()),
            several => Some(several.into()),
        };
        let expiry = self.lifetime.map(|lifetime| now.saturating_add_unsigned(lifetime.as_secs()));
        let mut added = Vec::new();
        for (name, value, is_given, clash) in [
            (
                "iss",
                self.issuer.as_deref().map(Value::from),
                given.iss.is_some(),
                "\"iss\" is given already",
            ),
            ("aud", audience, given.aud.is_some(), "\"aud\" is given already"),
            ("exp", expiry.map(Value::from), given.exp.is_some(), "\"exp\" is given already"),
        ] {
            if value.is_some() && is_given {
                return Err(clash);
            }
            added.extend(value.map(|value| (name, value)));
        }
        added.extend(given.iat.is_none().then(|| ("iat", now.into())));
        Ok(added)
    }
}
