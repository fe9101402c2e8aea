//! Taking a token apart.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use base64::Engine;
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};

use crate::jose::BASE64URL;
use crate::{Algorithm, Error};

/// A token whose form and header are acceptable.
pub(super) struct Token<'a> {
    header: String,
    pub(super) algorithm: Algorithm,
    pub(super) signed: &'a [u8],
    pub(super) payload: Vec<u8>,
    pub(super) signature: Vec<u8>,
}

/// The parameters that decide whether we may accept a token. A repeated one is an error.
#[derive(Deserialize)]
struct Claimed {
    alg: String,
    #[serde(default, deserialize_with = "is_present")]
    crit: bool,
}

fn is_present<'de, D: Deserializer<'de>>(value: D) -> Result<bool, D::Error> {
    IgnoredAny::deserialize(value).map(|_| true)
}

pub(super) fn refuse(why: &str) -> Error {
    Error::Token(why.into())
}

/// A header's text for an error: short, and with escapes.
pub(super) fn quoted(text: &str) -> String {
    format!("{:?}", text.chars().take(64).collect::<String>())
}

/// The header, the payload and the signature, in base64url.
pub(super) fn split(token: &[u8]) -> Result<[&[u8]; 3], Error> {
    let parts: Vec<_> = token.splitn(4, |&c| c == b'.').collect();
    parts.try_into().map_err(|_| refuse("it is not three parts joined by dots"))
}

impl<'a> Token<'a> {
    /// `algorithms` are those of the verifier's keys.
    pub(super) fn parse(token: &'a [u8], algorithms: &[Algorithm]) -> Result<Self, Error> {
        let [header, payload, signature] = split(token)?;
        let signed = &token[..header.len() + 1 + payload.len()];
        let malformed = |name| match token.iter().any(u8::is_ascii_whitespace) {
            true => refuse(&format!("its {name} is not base64url: it has a space or a line's end")),
            false => refuse(&format!("its {name} is not base64url")),
        };
        let decode = |part, name| BASE64URL.decode(part).map_err(|_| malformed(name));

        let header = String::from_utf8(decode(header, "header")?).unwrap_or_default();
        let claimed: Claimed = serde_json::from_str(&header)
            .ok()
            .filter(|_| header.trim_ascii_start().starts_with('{'))
            .ok_or_else(|| refuse("its header is not a JSON object with one \"alg\""))?;
        let Some(&algorithm) = algorithms.iter().find(|ours| ours.name() == claimed.alg) else {
            return Err(wrong_algorithm(&claimed.alg, algorithms));
        };
        if claimed.crit {
            return Err(refuse("its \"crit\" demands an extension, and none is supported"));
        }
        let payload = decode(payload, "payload")?;
        let signature = decode(signature, "signature")?;
        algorithm.require_signature_len(&signature)?;
        Ok(Self { header, algorithm, signed, payload, signature })
    }

    /// Read only where it chooses a key: a lone key's tokens may have anything there.
    pub(super) fn kid(&self) -> Result<Option<String>, Error> {
        #[derive(Deserialize)]
        struct Named {
            kid: Option<String>,
        }
        let named = serde_json::from_str::<Named>(&self.header);
        named.map(|named| named.kid).map_err(|_| refuse("its \"kid\" is not one string"))
    }
}

pub(super) fn wrong_algorithm(claimed: &str, algorithms: &[Algorithm]) -> Error {
    let names: Vec<_> = algorithms.iter().map(|algorithm| algorithm.name()).collect();
    refuse(&format!("its \"alg\" is {}, but the key is {}", quoted(claimed), names.join(" or ")))
}

/// The header's `typ`, if it is one string.
pub(crate) fn typ_of(token: &[u8]) -> Option<String> {
    #[derive(Deserialize)]
    struct Typed {
        typ: String,
    }
    let [header, ..] = split(token).ok()?;
    serde_json::from_slice(&BASE64URL.decode(header).ok()?).ok().map(|header: Typed| header.typ)
}
