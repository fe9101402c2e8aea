//! Setting a text's JWKs apart from the rest of it, so that nothing they quote is taken for a key.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use serde_json::value::RawValue;

use super::der::malformed;
use super::jwk::Jwk;
use super::text::{self, Bytes};
use super::{KeyFileError, MAX_FILE_LEN};
use crate::Algorithm;

/// How deep in a reply PEM may lie, if the reply holds a JWK too.
const MAX_DEPTH: usize = 6;

/// Whether the text names the member that makes an object a JWK.
pub(super) fn mentions_kty(text: &[u8]) -> bool {
    text::split(text, b"\"kty\"").is_some()
}

/// Whether the text may hold a JWK or a set. If not, no parser need see its secrets.
pub(super) fn may_hold_jwks(text: &[u8]) -> bool {
    let mentions = |name: &[u8]| text::split(text, name).is_some();
    mentions_kty(text) || mentions(b"\"keys\"") || mentions(b"\\u00")
}

/// A text, taken apart in one pass.
pub(super) struct Parts<'a> {
    text: &'a [u8],
    /// The entries of its JWKs and sets.
    entries: Vec<&'a RawValue>,
    /// Where the first JWK or set starts, even an empty or a damaged one.
    pub(super) first: Option<usize>,
    damage: Option<KeyFileError>,
    /// The text with spaces for each JWK and set. Its lines keep their numbers.
    pub(super) rest: Bytes,
}

impl<'a> Parts<'a> {
    pub(super) fn of(text: &'a [u8]) -> Result<Self, KeyFileError> {
        // Each value takes memory, however little it holds.
        if text.iter().filter(|c| matches!(c, b'{' | b'[' | b',')).count() > MAX_FILE_LEN {
            return Err(KeyFileError::SetTooLarge);
        }
        let rest = Bytes::new(text.into());
        let mut parts = Self { text, entries: Vec::new(), first: None, damage: None, rest };
        let last_kty = text.windows(5).rposition(|window| window == b"\"kty\"");
        let mut end = 0;
        while let Some(start) = (end..text.len()).find(|&at| opens_value(&text[at..])) {
            let json = &text[start..];
            // The JWKs before it have become spaces, so a run of them may share a line.
            let is_next = parts.first.is_some()
                && end > 0
                && parts.rest[end - 1..start].trim_ascii().is_empty();
            let opens_line = is_next || text::line_start(text, start).is_some();
            end = start
                + match first_value(json) {
                    Ok(value) => parts.take(value, opens_line),
                    Err(why) if opens_line && last_kty > Some(start) => {
                        parts.first.get_or_insert(start);
                        parts.damage = Some(invalid(text, start, &why));
                        parts.blank(json)
                    }
                    Err(why) => {
                        let lines = json.split_inclusive(|&c| c == b'\n').take(why.line().max(1));
                        let read = &json[..lines.map(<[u8]>::len).sum()];
                        if mentions_kty(read) { parts.blank(read) } else { read.len() }
                    }
                };
        }
        Ok(parts)
    }

    /// The JWKs, or why one cannot be read.
    pub(super) fn jwks(&self) -> Result<Vec<Jwk<'a>>, KeyFileError> {
        let parse = |entry: &&'a RawValue| {
            let start = self.offset(entry.get().as_bytes());
            serde_json::from_str(entry.get()).map_err(|why| invalid(self.text, start, &why))
        };
        let objects = self.entries.iter().filter(|entry| entry.get().starts_with('{'));
        self.damage.clone().map_or_else(|| objects.map(parse).collect(), Err)
    }

    /// Takes a whole value, and returns its length. A JWK within a line of prose is only talked about.
    fn take(&mut self, value: &'a RawValue, opens_line: bool) -> usize {
        let bytes = value.get().as_bytes();
        match entries(value) {
            Some(entries) if opens_line || bytes.contains(&b'\n') => {
                self.first.get_or_insert(self.offset(bytes));
                self.entries.extend(entries);
                self.blank(bytes);
            }
            _ => self.blank_jwks(value, MAX_DEPTH),
        }
        bytes.len()
    }

    fn blank_jwks(&mut self, value: &RawValue, depth: usize) {
        let bytes = value.get().as_bytes();
        if !may_hold_jwks(bytes) {
            return;
        }
        if entries(value).is_some() || (depth == 0 && mentions_kty(bytes)) {
            self.blank(bytes);
        } else if depth > 0 {
            let inner = members(value).into_values().chain(elements(value).unwrap_or_default());
            inner.for_each(|value| self.blank_jwks(value, depth - 1));
        }
    }

    fn blank(&mut self, part: &[u8]) -> usize {
        let start = self.offset(part);
        let bytes = &mut self.rest[start..][..part.len()];
        bytes.iter_mut().filter(|c| **c != b'\n').for_each(|c| *c = b' ');
        part.len()
    }

    /// Where a part of the text starts.
    fn offset(&self, part: &[u8]) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }
}

/// Whether the text starts as an object with members does, or a list of objects.
fn opens_value(text: &[u8]) -> bool {
    match text {
        [b'{', rest @ ..] => rest.trim_ascii_start().starts_with(b"\""),
        [b'[', rest @ ..] => rest.trim_ascii_start().starts_with(b"{"),
        _ => false,
    }
}

/// Values stay in the text, which is wiped.
fn first_value(json: &[u8]) -> Result<&RawValue, serde_json::Error> {
    serde::Deserialize::deserialize(&mut serde_json::Deserializer::from_slice(json))
}

/// Nothing, unless the value is an object.
fn members(value: &RawValue) -> BTreeMap<String, &RawValue> {
    let object = Some(value.get()).filter(|json| json.starts_with('{'));
    object.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
}

fn elements(value: &RawValue) -> Option<Vec<&RawValue>> {
    serde_json::from_str(Some(value.get()).filter(|json| json.starts_with('['))?).ok()
}

/// A JWK itself, or the entries of a set or of a list of JWKs.
fn entries(value: &RawValue) -> Option<Vec<&RawValue>> {
    let has_jwk =
        |list: &Vec<&RawValue>| list.iter().any(|entry| members(entry).contains_key("kty"));
    let members = members(value);
    match members.get("keys") {
        _ if members.contains_key("kty") => Some([value].into()),
        Some(keys) => elements(keys).filter(|list| list.is_empty() || has_jwk(list)),
        None => elements(value).filter(has_jwk),
    }
}

/// The parser's own message may quote the seed.
fn invalid(text: &[u8], start: usize, why: &serde_json::Error) -> KeyFileError {
    let line = text[..start].iter().filter(|&&c| c == b'\n').count() + why.line();
    let indent = text[..start].iter().rev().take_while(|&&c| c != b'\n').count();
    let column = why.column() + if why.line() == 1 { indent } else { 0 };
    malformed(format!("it is no valid JWK at line {line}, column {column}"))
}

/// What to say of the JSON at `start`, which holds no JWK or PEM that counts.
pub(super) fn refusal(text: &[u8], start: usize) -> KeyFileError {
    let value = match first_value(&text[start..]) {
        Ok(value) => value,
        Err(why) => return invalid(text, start, &why),
    };
    match members(value).into_iter().max_by_key(|(_, value)| value.get().len()) {
        Some((name, value)) if value.get().len() > Algorithm::MlDsa44.public_key_len() => {
            let name: String = name.chars().take(40).collect();
            KeyFileError::NoKey(format!(
                "JSON but no JWK; its key seems to be in {name:?}, so take that out with `jq -r` or the like"
            ))
        }
        _ => KeyFileError::Foreign("JSON without a \"kty\"".into()),
    }
}
