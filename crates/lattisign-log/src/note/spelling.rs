//! The one way to write each number, hash and name.

use alloc::string::String;
use alloc::vec::Vec;

use base64ct::{Base64, Encoding};

use crate::tree::Hash;

/// For any one checkpoint, proof or policy. A hundred ML-DSA signatures take a third of it.
pub const MAX_TEXT_LEN: usize = 1 << 20;
/// Sizes, indices and times are below this.
pub(crate) const NUMBER_BOUND: u64 = 1 << 63;

/// The bytes as text, or else what is wrong with them.
pub(crate) fn text(bytes: &[u8]) -> Result<&str, &'static str> {
    if bytes.len() > MAX_TEXT_LEN {
        return Err("it is over the limit of 1 MiB");
    }
    match bytes.iter().find(|&&c| c < b' ' && c != b'\n') {
        Some(b'\r') => Err("it has a carriage return, and its lines must end in LF alone"),
        Some(_) => Err("it has a control character"),
        None if bytes.is_empty() => Err("it is empty"),
        None => str::from_utf8(bytes).or(Err("it is not UTF-8")),
    }
}

pub(crate) fn number(text: &str) -> Option<u64> {
    let is_plain = text == "0" || text.starts_with(|c| matches!(c, '1'..='9'));
    text.parse().ok().filter(|&number| is_plain && number < NUMBER_BOUND)
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| alloc::format!("{byte:02x}")).collect()
}

pub(crate) fn base64(bytes: &[u8]) -> String {
    Base64::encode_string(bytes)
}

/// The library refuses any text that the bytes would not encode to.
pub(crate) fn bytes(text: &str) -> Option<Vec<u8>> {
    Base64::decode_vec(text).ok()
}

pub(crate) fn hash(text: &str) -> Option<Hash> {
    bytes(text)?.try_into().ok()
}

/// A proof's hashes, one to a line. No tree is higher than 63.
pub(crate) fn hashes<'a>(lines: impl Iterator<Item = &'a str>) -> Option<Vec<Hash>> {
    lines.take(64).map(hash).collect::<Option<Vec<_>>>().filter(|hashes| hashes.len() < 64)
}

pub(crate) fn hash_lines(hashes: &[Hash]) -> String {
    hashes.iter().map(|hash| base64(hash) + "\n").collect()
}

pub(crate) fn is_name(text: &str) -> bool {
    !text.is_empty() && !text.contains(|c: char| c == '+' || c < ' ' || c.is_whitespace())
}

/// Other people's text, short and harmless enough for a message.
pub(crate) fn quoted(text: &str) -> String {
    alloc::format!("{:?}", String::from_iter(text.chars().take(255)))
}
