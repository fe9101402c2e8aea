//! What a file gives to be signed: its bytes, or a μ or digest that stands for a message.

use std::io::{Cursor, Read};

use anyhow::{Context, Result, bail, ensure};
use base64::Engine;
use lattisign::{Hasher, Mu, Prehash};

use super::Source;
use crate::args::{Binding, StandIn};
use crate::input;
use crate::progress::Progress;
use crate::signature_list::BASE64;
use crate::terminal::{counted, shown};

/// Files up to this size are read whole, to be hashed side by side. Larger ones stream.
pub(super) const SMALL: usize = 2 << 20;

/// What the user says that each file holds.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Message,
    Mu,
    Digest(Prehash),
}

impl Kind {
    pub(super) fn of(binding: &Binding, stand_in: &StandIn) -> Self {
        match binding.prehash {
            Some(hash) if stand_in.digest => Self::Digest(hash),
            _ if stand_in.mu => Self::Mu,
            _ => Self::Message,
        }
    }
}

pub(super) enum Message {
    Whole(Vec<u8>),
    /// Its bytes, until they are first read.
    Long(Option<Box<dyn Read>>),
    Mu(Mu),
    Digest(Prehash, Vec<u8>),
}

impl Message {
    pub(super) fn read(source: &Source, kind: Kind, progress: &Progress) -> Result<Self> {
        let path = &source.path;
        let mut reader = input::open(path)?;
        let mut start = Vec::with_capacity(source.len.unwrap_or(0).min(SMALL as u64) as usize + 1);
        let read = reader.by_ref().take(SMALL as u64 + 1).read_to_end(&mut start);
        read.with_context(|| input::cannot_read(path))?;
        let value = |hash| spelt(&start, hash).with_context(|| shown(path));
        Ok(match kind {
            Kind::Mu => Self::Mu(Mu::try_from(&value(None)?[..])?),
            Kind::Digest(hash) => Self::Digest(hash, value(Some(hash))?),
            Kind::Message if start.len() > SMALL => {
                Self::Long(Some(Box::new(Cursor::new(start).chain(reader))))
            }
            Kind::Message => {
                progress.advance(start.len());
                Self::Whole(start)
            }
        })
    }

    pub(super) fn whole(&self) -> Option<&[u8]> {
        match self {
            Self::Whole(bytes) => Some(bytes),
            _ => None,
        }
    }
}

/// A long message's μ from each hasher. Once its `reader` is spent, a regular file is opened again.
pub(super) fn mus(
    source: &Source,
    reader: Option<Box<dyn Read>>,
    mut hashers: Vec<Hasher>,
    progress: &Progress,
) -> Result<Vec<Mu>> {
    ensure!(
        reader.is_some() || source.len.is_some(),
        "{} cannot be read twice",
        shown(&source.path)
    );
    let reader = reader.map_or_else(|| input::open(&source.path), Ok)?;
    let update = |piece: &[u8]| hashers.iter_mut().for_each(|hasher| hasher.update(piece));
    progress.drain(reader, update).with_context(|| input::cannot_read(&source.path))?;
    Ok(hashers.into_iter().map(Hasher::finish).collect())
}

/// A digest of `hash`, or else a μ: raw, or one line of base64 or hex, as `sha512sum` and its kin write it too.
fn spelt(file: &[u8], hash: Option<Prehash>) -> Result<Vec<u8>> {
    let len = hash.map_or(64, Prehash::digest_len);
    let what = hash.map_or("μ".into(), |hash| format!("a digest of {hash}"));
    let is_hex = |text: &[u8]| text.iter().all(u8::is_ascii_hexdigit);
    // So many digits are fewer bytes, from some other hash.
    if file.len() == len && !is_hex(file) && BASE64.decode(file).is_err() {
        return Ok(file.into());
    }
    let mut text = String::new();
    let is_text =
        input::as_text(file).and_then(|mut decoded| decoded.read_to_string(&mut text)).is_ok();
    let mut lines = text
        .split(['\n', '\r'])
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    let only_line = lines.next().filter(|_| is_text && lines.next().is_none());
    let only_line = only_line.map(|line| line.trim_start_matches('\\'));
    // `SHA512 (NAME) = DIGEST`, or OpenSSL's `SHA2-512(NAME)= DIGEST`.
    let tag = only_line.and_then(|line| line.split_once('(')?.0.trim().parse::<Prehash>().ok());
    if let Some(other) = tag.filter(|&tag| Some(tag) != hash) {
        bail!("it holds a digest of {other}, not {what}");
    }
    let word = only_line.and_then(|line| match tag {
        Some(_) => line.split_whitespace().last(),
        None => line.split_whitespace().next(),
    });
    let decode = |word: &str| match is_hex(word.as_bytes()) {
        true => hex::decode(word).ok().zip(Some("hex")),
        false => BASE64.decode(word).ok().zip(Some("base64")),
    };
    match word.and_then(decode) {
        Some((bytes, _)) if bytes.len() == len => Ok(bytes),
        Some((bytes, code)) => {
            bail!("it spells {} in {code}, but {what} has {len}", counted(bytes.len(), "byte"))
        }
        None => bail!(
            "it is not {what}, which has {len} bytes: give them raw, or as one line of hex or base64"
        ),
    }
}
