//! Opening what the user names, where `-` is standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use lattisign::Zeroizing;

use crate::terminal::shown;

pub fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Standard input can be read only once.
pub fn at_most_one_dash<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    let names = ["-", "/dev/stdin", "/dev/fd/0"].map(Path::new);
    ensure!(
        paths.into_iter().filter(|path| names.contains(&path.as_path())).count() <= 1,
        "only one input can be - (standard input)"
    );
    Ok(())
}

pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

pub fn signature_path(path: &Path) -> PathBuf {
    with_suffix(path, ".sig")
}

pub fn is_signature_path(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(b".sig")
}

pub fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", shown(path))
}

/// The length of a regular file, and nothing for a pipe.
pub fn len(path: &Path) -> Option<u64> {
    let metadata = path.metadata().ok().filter(|_| !is_dash(path))?;
    metadata.is_file().then_some(metadata.len())
}

pub fn open(path: &Path) -> Result<Box<dyn Read>> {
    if is_dash(path) {
        return Ok(Box::new(io::stdin().lock()));
    }
    Ok(Box::new(File::open(path).with_context(|| cannot_read(path))?))
}

/// Opens text as UTF-8, whatever mark or encoding an editor gave it. Other bytes pass unchanged.
pub fn open_text(path: &Path) -> Result<Box<dyn Read>> {
    Ok(Box::new(as_text(open(path)?).with_context(|| cannot_read(path))?))
}

/// As [`open_text`], for any source.
pub fn as_text(mut reader: impl Read) -> io::Result<impl Read> {
    let mut start = Vec::new();
    reader.by_ref().take(4).read_to_end(&mut start)?;
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(utf16(&start)).utf8_passthru(true).strip_bom(true);
    Ok(decoder.build(io::Cursor::new(start).chain(reader)))
}

/// Which UTF-16 a text is in, if either, by its first bytes.
pub fn utf16(start: &[u8]) -> Option<&'static Encoding> {
    match start {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, 1..=0x7f, 0, ..] => Some(UTF_16LE),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, 0, 1..=0x7f, ..] => Some(UTF_16BE),
        _ => None,
    }
}

/// The program that compressed a file, by its first bytes.
pub fn compressor(start: &[u8]) -> Option<&'static str> {
    match start {
        [0x1f, 0x8b, ..] => Some("gzip"),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => Some("zstd"),
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some("xz"),
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => Some("bzip2"),
        [0x04, 0x22, 0x4d, 0x18, ..] => Some("lz4"),
        [b'P', b'K', 3, 4, ..] => Some("zip"),
        _ => None,
    }
}

/// The file's bytes, or `limit + 1` of them if it has more.
pub fn read_up_to(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let room = len(path).unwrap_or(0).min(limit as u64) as usize + 1;
    let mut bytes = Vec::with_capacity(room);
    open(path)?
        .take(limit as u64 + 1)
        .read_to_end(&mut bytes)
        .with_context(|| cannot_read(path))?;
    Ok(bytes)
}

/// All of a file that is `what`, unless it is over the limit, which is in whole MiB.
pub fn read_whole(path: &Path, limit: usize, what: &str) -> Result<Vec<u8>> {
    let too_large =
        || format!("{} is over the limit of {} MiB for {what}", shown(path), limit >> 20);
    ensure!(len(path).is_none_or(|len| len <= limit as u64), too_large());
    let bytes = read_up_to(path, limit)?;
    ensure!(bytes.len() <= limit, too_large());
    Ok(bytes)
}

/// As [`read_up_to`], into a buffer that is wiped.
pub fn read_secret(path: &Path, limit: usize) -> Result<Zeroizing<Vec<u8>>> {
    read_wiped(open(path)?, len(path), limit).with_context(|| cannot_read(path))
}

/// As [`read_secret`], through [`open_text`].
pub fn read_secret_text(path: &Path, limit: usize) -> Result<Zeroizing<Vec<u8>>> {
    read_wiped(open_text(path)?, len(path), limit).with_context(|| cannot_read(path))
}

/// At most `limit + 1` bytes. A buffer that fills is wiped as a larger one takes over.
pub fn read_wiped(
    reader: impl Read,
    expected: Option<u64>,
    limit: usize,
) -> io::Result<Zeroizing<Vec<u8>>> {
    let mut reader = reader.take(limit as u64 + 1);
    let mut room = expected.unwrap_or(0).max(4096).min(limit as u64) as usize + 1;
    let mut bytes = Zeroizing::new(Vec::new());
    loop {
        let mut larger = Zeroizing::new(Vec::with_capacity(room + 64));
        larger.extend_from_slice(&bytes);
        reader.by_ref().take((room - bytes.len()) as u64).read_to_end(&mut larger)?;
        bytes = larger;
        if bytes.len() < room || reader.limit() == 0 {
            return Ok(bytes);
        }
        room = (4 * room).min(limit + 1);
    }
}
