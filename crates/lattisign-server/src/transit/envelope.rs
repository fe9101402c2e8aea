//! What surrounds each successful response.
//!
//! It is written by hand, since a serialiser's search for characters to escape would cost a batch of
//! signatures more than their encoding does. All text that is not ours goes through [`put`].

use std::hash::{BuildHasher, RandomState};
use std::io::Write;

use serde::Serialize;

/// Appends a value as JSON.
pub fn put(out: &mut Vec<u8>, value: &(impl Serialize + ?Sized)) {
    serde_json::to_writer(out, value).expect("our values have only strings as keys");
}

/// A response whose `data` takes about `len` bytes.
pub fn with(len: usize, warnings: &[String], data: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut out = Vec::with_capacity(len + 256);
    // The id only tells responses apart, which is not worth a system call.
    let state = RandomState::new();
    let [high, low] = [0, 1].map(|half| state.hash_one(half));
    let [a, b, c, d, e] =
        [high >> 32, high >> 16 & 0xffff, high & 0xffff, low >> 48, low << 16 >> 16];
    let _ = write!(out, r#"{{"request_id":"{a:08x}-{b:04x}-{c:04x}-{d:04x}-{e:012x}","#);
    out.extend_from_slice(br#""lease_id":"","renewable":false,"lease_duration":0,"data":"#);
    data(&mut out);
    out.extend_from_slice(br#","wrap_info":null,"warnings":"#);
    put(&mut out, &Some(warnings).filter(|warnings| !warnings.is_empty()));
    out.extend_from_slice(br#","auth":null,"mount_type":"transit"}"#);
    out
}

pub fn of_value(data: &serde_json::Value, warnings: &[String]) -> Vec<u8> {
    with(0, warnings, |out| put(out, data))
}

/// Appends `batch_results`. `fields` writes those of one result, but for its `reference`.
pub fn put_batch<'a, T>(
    out: &mut Vec<u8>,
    results: impl Iterator<Item = (&'a str, T)>,
    mut fields: impl FnMut(&mut Vec<u8>, T),
) {
    out.extend_from_slice(br#"{"batch_results":["#);
    for (index, (reference, result)) in results.enumerate() {
        out.extend_from_slice(if index == 0 { b"{" } else { b",{" });
        fields(out, result);
        out.extend_from_slice(br#","reference":"#);
        put(out, reference);
        out.push(b'}');
    }
    out.extend_from_slice(b"]}");
}
