//! Finding PEM blocks (RFC 7468) in text, however its lines were broken, indented or escaped.

use alloc::format;
use alloc::vec::Vec;

use super::KeyFileError;
use super::text::{Bytes, from_base64, is_mark, split, squeeze};

pub(super) const BEGIN: &[u8] = b"-----BEGIN ";
const END: &[u8] = b"-----END ";
const DASHES: &[u8] = b"-----";

pub(super) fn is_present(text: &[u8]) -> bool {
    split(text, BEGIN).is_some()
}

/// The content of each block, or why it has none that we can use.
pub(super) fn blocks(mut text: &[u8]) -> Vec<Result<Bytes, KeyFileError>> {
    let mut blocks = Vec::new();
    let mut line = 1;
    while let Some((before, rest)) = split(text, BEGIN) {
        line += count_lines(before);
        let damaged =
            |fault| KeyFileError::Malformed(format!("the PEM block at line {line} {fault}"));
        let Some((label, (body, after))) =
            split(rest, DASHES).and_then(|(label, rest)| Some((label, split(rest, END)?)))
        else {
            blocks.push(Err(damaged("has no END line, so it may be cut short")));
            break;
        };
        blocks.push(match refusal(label) {
            Some(why) => Err(why),
            None => from_base64(&squeeze(body)).ok_or_else(|| damaged("is not valid base64")),
        });
        line += count_lines(body);
        text = after;
    }
    blocks
}

fn count_lines(text: &[u8]) -> usize {
    text.iter().filter(|&&c| is_mark(c, b'\n')).count()
}

/// Labels that say enough. For the rest, the content decides.
fn refusal(label: &[u8]) -> Option<KeyFileError> {
    let foreign = |what: &str| Some(KeyFileError::Foreign(what.into()));
    match label.split(|&c| c == b' ').next()? {
        b"RSA" => foreign("an RSA key"),
        b"EC" => foreign("an elliptic-curve key"),
        b"DSA" => foreign("a DSA key"),
        b"DH" => foreign("Diffie-Hellman parameters"),
        b"OPENSSH" => foreign("an OpenSSH key"),
        b"PGP" => foreign("OpenPGP data"),
        b"PKCS7" | b"CMS" => Some(KeyFileError::Unsupported {
            what: "a CMS or PKCS#7 message",
            command: "openssl cms -cmsout -noout -inform PEM -in FILE -certsout cert.pem",
        }),
        _ => None,
    }
}
