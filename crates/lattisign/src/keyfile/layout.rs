//! What kind of file a key is in. Its first bytes decide, or in text the first line after any prose.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use serde_json::value::RawValue;

use super::jwk::{self, Jwk};
use super::{KeyFileError, MAX_FILE_LEN, MAX_SET_LEN, der, pem, text};
use crate::Algorithm;
use crate::params::SEED_LEN;

/// The member that makes a JSON object a JWK.
const KTY: &[u8] = b"\"kty\"";
/// How far into nested objects a reply's key may lie, if the reply holds a JWK too.
const MAX_DEPTH: usize = 4;

pub(super) enum Layout<'a> {
    /// DER, or a raw key.
    Binary,
    /// The parts of the text in which blocks count.
    Pem(Vec<&'a [u8]>),
    Jwks(Vec<Jwk<'a>>),
    /// Hex or base64.
    Digits(&'a [u8]),
}

impl<'a> Layout<'a> {
    /// `text` is `file` as [`text::narrow`] gives it.
    pub(super) fn of(file: &[u8], text: &'a [u8]) -> Result<Self, KeyFileError> {
        if file.len() > MAX_FILE_LEN {
            return Self::of_large(file, text);
        }
        // No text starts as a long SEQUENCE does.
        let is_der = file.len() != SEED_LEN
            && (matches!(file, [0x30, 0x80..=0x84, ..]) || der::parse(file).is_ok());
        let is_raw = match file.len() {
            SEED_LEN => !text::is_typed(text),
            len => is_raw_len(len) && text::is_binary(text),
        };
        if is_der || is_raw {
            return Ok(Self::Binary);
        }
        if text.trim_ascii().is_empty() {
            return Err(KeyFileError::Empty);
        }
        Self::of_text(text)
    }

    fn of_large(file: &[u8], text: &'a [u8]) -> Result<Self, KeyFileError> {
        let start = &text[..text.len().min(MAX_FILE_LEN)];
        match text::line_opening_with(start, b"{").filter(|_| mentions(start, KTY)) {
            Some(_) if file.len() > MAX_SET_LEN => Err(KeyFileError::SetTooLarge),
            Some(json) => jwk::parse(text, json).map(Self::Jwks),
            None => Err(KeyFileError::TooLarge),
        }
    }

    fn of_text(text: &'a [u8]) -> Result<Self, KeyFileError> {
        let start = text::line_opening_with(text, b"{");
        let (above, json) = text.split_at(start.unwrap_or(text.len()));
        let has_pem = pem::is_present(text);
        let has_jwk = mentions(text, KTY);
        // Such PEM may stand anywhere: in a line of YAML, say, or in a cloud's JSON reply.
        if has_pem && !has_jwk && !mentions(json, b"\"keys\"") {
            return Ok(Self::Pem(vec![text]));
        }
        // No JSON string spans lines, so a block that opens a line is in none.
        if text::line_opening_with(above, pem::BEGIN).is_some() {
            return Ok(Self::Pem(vec![if has_jwk { above } else { text }]));
        }
        match start.map(|start| jwk::parse(text, start)) {
            Some(Ok(keys)) if keys.is_empty() || keys.iter().any(Jwk::has_type) => {
                Ok(Self::Jwks(keys))
            }
            _ if has_pem && !has_jwk => Ok(Self::Pem(vec![text])),
            Some(Ok(_)) => Self::of_reply(json),
            None if has_jwk => Err(der::malformed("a JWK or a JWK set must open a line")),
            _ if !text::is_typed(text) && !has_jwk => Ok(Self::Binary),
            Some(Err(why)) => Err(why),
            None => Ok(Self::Digits(text)),
        }
    }

    /// JSON that is no JWK, such as a key service's reply.
    fn of_reply(json: &'a [u8]) -> Result<Self, KeyFileError> {
        let texts = outside_jwks(json, MAX_DEPTH);
        if texts.iter().any(|text| pem::is_present(text)) {
            return Ok(Self::Pem(texts));
        }
        let longest = members(json).into_iter().max_by_key(|(_, value)| value.get().len());
        Err(match longest {
            Some((name, value)) if value.get().len() > Algorithm::MlDsa44.public_key_len() => {
                let name: String = name.chars().take(40).collect();
                KeyFileError::NoKey(format!(
                    "JSON but no JWK; its key seems to be in {name:?}, so take that out with `jq -r` or the like"
                ))
            }
            _ => KeyFileError::Foreign("JSON without a \"kty\"".into()),
        })
    }
}

pub(super) fn is_raw_len(len: usize) -> bool {
    Algorithm::all().any(|algorithm| {
        let public = algorithm.public_key_len();
        let expanded = algorithm.expanded_key_len();
        [SEED_LEN, public, expanded, expanded + public].contains(&len)
    })
}

fn mentions(text: &[u8], name: &[u8]) -> bool {
    text::split(text, name).is_some()
}

/// The members of the object that `json` starts with. Their values are not copied, as they may be secret.
fn members(json: &[u8]) -> BTreeMap<String, &RawValue> {
    let first = serde_json::Deserializer::from_slice(json).into_iter().next();
    first.and_then(Result::ok).unwrap_or_default()
}

/// The parts of a JSON value that belong to no JWK or JWK set.
fn outside_jwks(json: &[u8], depth: usize) -> Vec<&[u8]> {
    if !mentions(json, KTY) {
        return vec![json];
    }
    let members = members(json);
    if depth == 0 || members.contains_key("kty") || members.contains_key("keys") {
        return Vec::new();
    }
    members
        .into_values()
        .flat_map(|value| outside_jwks(value.get().as_bytes(), depth - 1))
        .collect()
}
