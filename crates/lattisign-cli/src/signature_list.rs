//! The list that `--lines` writes: one base64 signature to a line, in the records' order.

use std::path::Path;

use anyhow::Result;
use base64::Engine;
use lattisign::{Algorithm, Signature, Verifier};

use crate::lines::Lines;
use crate::terminal::shown;

/// Signatures are public, so this need not be constant time.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub static BASE64: std::sync::LazyLock<base64::engine::Simd> = std::sync::LazyLock::new(|| {
    base64::engine::Simd::standard(base64::engine::general_purpose::PAD)
});
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
pub use base64::engine::general_purpose::STANDARD as BASE64;

/// A line shorter than this is blank, prose, or a signature damaged past recognition.
const SHORTEST: usize = 200;

/// A signature's bytes, or why its line has none.
pub type Entry = Result<Vec<u8>, String>;

pub struct SignatureList<'a> {
    path: &'a Path,
    lines: Lines<'a>,
    algorithm: Algorithm,
    /// The next entry, once it has been read.
    ahead: Option<Entry>,
    /// The short lines before it: how many, and the last one's number.
    short_lines: (usize, usize),
    /// Whether short lines between signatures have already proved to be layout.
    has_layout: bool,
    started: bool,
}

impl<'a> SignatureList<'a> {
    pub fn open(path: &'a Path, algorithm: Algorithm) -> Result<Self> {
        let lines = Lines::text(path)?;
        Ok(Self {
            path,
            lines,
            algorithm,
            ahead: None,
            short_lines: (0, 0),
            has_layout: false,
            started: false,
        })
    }

    /// The entry for the next record, or nothing once the list has ended.
    ///
    /// A short line may be layout, or may stand where a signature was. It is layout if the signature
    /// after it fits this record. A wrong guess can only fail records, never pass one.
    pub fn next_for(&mut self, record: &[u8], verifier: &Verifier) -> Result<Option<Entry>> {
        self.look_ahead()?;
        let (count, last) = self.short_lines;
        if count > 0 && !self.has_layout {
            if !matches!(&self.ahead, Some(Ok(signature)) if verifier.verify(record, signature).is_ok())
            {
                self.short_lines.0 -= 1;
                return Ok(Some(Err(format!(
                    "{}, line {}: it is no signature",
                    shown(self.path),
                    last + 1 - count
                ))));
            }
            self.has_layout = self.started;
        }
        (self.short_lines, self.started) = ((0, 0), true);
        Ok(self.ahead.take())
    }

    /// How many signatures no record has claimed.
    pub fn count_rest(mut self) -> Result<usize> {
        let mut count = 0;
        loop {
            self.look_ahead()?;
            match self.ahead.take() {
                Some(_) => count += 1,
                None => return Ok(count),
            }
        }
    }

    fn look_ahead(&mut self) -> Result<()> {
        while self.ahead.is_none() {
            let number = self.lines.count() + 1;
            let Some(line) = self.lines.next_line()?.map(<[u8]>::trim_ascii) else { break };
            if line.starts_with(b"#") {
                continue;
            }
            if line.len() < SHORTEST {
                self.short_lines = (self.short_lines.0 + 1, number);
                continue;
            }
            let plain = BASE64
                .decode(line)
                .ok()
                .filter(|bytes| bytes.len() == self.algorithm.signature_len());
            let entry =
                plain.map_or_else(|| Signature::load(self.algorithm, line).map(Vec::from), Ok);
            self.ahead =
                Some(entry.map_err(|why| format!("{}, line {number}: {why}", shown(self.path))));
        }
        Ok(())
    }
}
