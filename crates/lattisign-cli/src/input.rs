//! Opening what the user names, where `-` is standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use encoding_rs::{UTF_16BE, UTF_16LE};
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
    let (mut reader, mut start) = (open(path)?, Vec::new());
    reader.by_ref().take(4).read_to_end(&mut start).with_context(|| cannot_read(path))?;
    let unmarked = match start[..] {
        [1..=0x7f, 0, 1..=0x7f, 0] => Some(UTF_16LE),
        [0, 1..=0x7f, 0, 1..=0x7f] => Some(UTF_16BE),
        _ => None,
    };
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(unmarked).utf8_passthru(true).strip_bom(true);
    Ok(Box::new(decoder.build(io::Cursor::new(start).chain(reader))))
}

/// The file's bytes, or `limit + 1` of them if it has more.
pub fn read_up_to(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let room = len(path).unwrap_or(0).min(limit as u64) as usize + 1;
    read_into(Vec::with_capacity(room), open(path)?, path, limit)
}

/// As [`read_up_to`], into a buffer that never moves and is wiped.
pub fn read_secret(path: &Path, limit: usize) -> Result<Zeroizing<Vec<u8>>> {
    read_into(secret_buffer(len(path), limit), open(path)?, path, limit)
}

/// As [`read_secret`], through [`open_text`].
pub fn read_secret_text(path: &Path, limit: usize) -> Result<Zeroizing<Vec<u8>>> {
    // UTF-8 can be longer than the UTF-16 that it came from.
    read_into(secret_buffer(len(path).map(|len| 2 * len), limit), open_text(path)?, path, limit)
}

fn secret_buffer(expected: Option<u64>, limit: usize) -> Zeroizing<Vec<u8>> {
    let room = expected.filter(|&len| len > 0).map_or(limit, |len| len.min(limit as u64) as usize);
    Zeroizing::new(Vec::with_capacity(room + 64))
}

fn read_into<B: AsMut<Vec<u8>>>(
    mut buffer: B,
    reader: impl Read,
    path: &Path,
    limit: usize,
) -> Result<B> {
    reader
        .take(limit as u64 + 1)
        .read_to_end(buffer.as_mut())
        .with_context(|| cannot_read(path))?;
    Ok(buffer)
}
