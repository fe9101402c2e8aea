//! The list of a folder's digests, in the format of `sha512sum`.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};

use crate::terminal::escaped;

/// About a million files.
pub const MAX_LEN: usize = 256 << 20;

pub type Digest = [u8; 64];

/// Digests by name. A name is a path from the folder, with `/` between its parts.
#[derive(Debug, Default, PartialEq)]
pub struct Manifest(pub BTreeMap<Vec<u8>, Digest>);

/// A byte, and the letter that stands for it after a backslash.
const ESCAPES: [(u8, u8); 3] = [(b'\\', b'\\'), (b'\n', b'n'), (b'\r', b'r')];

impl Manifest {
    /// One line for each name, in order.
    pub fn to_bytes(&self) -> Vec<u8> {
        let letter =
            |byte: u8| ESCAPES.iter().find(|escape| escape.0 == byte).map(|escape| escape.1);
        let mut text = Vec::new();
        for (name, digest) in &self.0 {
            if name.iter().any(|&byte| letter(byte).is_some()) {
                text.push(b'\\');
            }
            text.extend(hex::encode(digest).bytes());
            // `sha512sum -c` would take a bare dash for standard input.
            text.extend(if name == b"-" { "  ./" } else { "  " }.bytes());
            for &byte in name {
                match letter(byte) {
                    Some(letter) => text.extend([b'\\', letter]),
                    None => text.push(byte),
                }
            }
            text.push(b'\n');
        }
        text
    }

    /// Errors start with the line's number.
    pub fn parse(text: &[u8]) -> Result<Self> {
        let mut manifest = Self::default();
        let text = text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text);
        for (line, number) in text.split(|&byte| byte == b'\n').zip(1..) {
            let line = line.strip_suffix(b"\r").unwrap_or(line);
            if !line.is_empty() && !line.starts_with(b"#") {
                manifest.add_line(line).with_context(|| format!("line {number}"))?;
            }
        }
        Ok(manifest)
    }

    fn add_line(&mut self, line: &[u8]) -> Result<()> {
        let (has_escapes, line) =
            line.strip_prefix(b"\\").map_or((false, line), |rest| (true, rest));
        let mut digest = [0; 64];
        let name = match line.split_at_checked(128) {
            Some((digits, [b' ', b' ' | b'*', name @ ..]))
                if hex::decode_to_slice(digits, &mut digest).is_ok() =>
            {
                name
            }
            _ => bail!("it is not a SHA-512 digest, two spaces and a name"),
        };
        let name = name.strip_prefix(b"./").unwrap_or(name);
        let name = if has_escapes { unescape(name)? } else { name.to_vec() };

        let shown = escaped(&name);
        ensure!(!name.starts_with(b"/"), "the path {shown} is absolute");
        for part in name.split(|&byte| byte == b'/') {
            ensure!(part != b"..", "the path {shown} has .. in it");
            ensure!(
                !part.is_empty() && part != b"." && !part.contains(&0),
                "the path {shown} is not a file's plain path"
            );
        }
        ensure!(self.0.insert(name, digest).is_none(), "the path {shown} is repeated");
        Ok(())
    }
}

fn unescape(name: &[u8]) -> Result<Vec<u8>> {
    let (mut bytes, mut plain) = (name.iter(), Vec::new());
    while let Some(&byte) = bytes.next() {
        plain.push(match byte {
            b'\\' => {
                let escape = bytes
                    .next()
                    .and_then(|&letter| ESCAPES.iter().find(|escape| escape.1 == letter));
                escape.context("its name has an unknown escape")?.0
            }
            _ => byte,
        });
    }
    Ok(plain)
}
