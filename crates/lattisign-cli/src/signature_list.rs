//! The list that `--lines` writes: one base64 signature to a line, in the records' order.

use std::path::Path;

use anyhow::Result;
use base64::Engine;
use lattisign::{Algorithm, KeySetVerifier, Signature};

use crate::lines::Lines;
use crate::terminal::shown;

/// Signatures are public, so this need not be constant time.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub static BASE64: std::sync::LazyLock<base64::engine::Simd> = std::sync::LazyLock::new(|| {
    base64::engine::Simd::standard(base64::engine::general_purpose::PAD)
});
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
pub use base64::engine::general_purpose::STANDARD as BASE64;

/// A signature of any of `algorithms`, which are shortest first: so a short signature's text is never
/// taken for a longer one's bytes.
pub fn load(algorithms: &[Algorithm], bytes: &[u8]) -> Result<Signature, lattisign::Error> {
    let mut results = algorithms.iter().map(|&algorithm| Signature::load(algorithm, bytes));
    let first = results.next().unwrap_or(Err(lattisign::Error::InvalidSignature));
    first.or_else(|why| results.find(Result::is_ok).unwrap_or(Err(why)))
}

/// Whether a file holds more signatures than one.
pub fn is_list(bytes: &[u8]) -> bool {
    let lines = bytes.split(|&c| c == b'\n' || c == b'\r');
    lines.filter(|line| line.len() > Algorithm::MlDsa44.signature_len()).count() > 1
}

/// A line shorter than this is blank, prose, or a signature damaged past recognition.
const SHORTEST: usize = 200;

/// Lines that stand before the next signature, and are none themselves.
#[derive(Clone, Copy, Default)]
struct Gap {
    lines: usize,
    /// The last one's number.
    last: usize,
    /// Whether any is blank, or has spaces as prose has.
    looks_like_layout: bool,
}

/// A signature's bytes, or why its line has none.
pub type Entry = Result<Vec<u8>, String>;

pub struct SignatureList<'a> {
    path: &'a Path,
    lines: Lines<'a>,
    algorithms: &'a [Algorithm],
    /// The next entry, once it has been read.
    ahead: Option<Entry>,
    gap: Gap,
}

impl<'a> SignatureList<'a> {
    pub fn open(path: &'a Path, algorithms: &'a [Algorithm]) -> Result<Self> {
        Ok(Self { path, lines: Lines::text(path)?, algorithms, ahead: None, gap: Gap::default() })
    }

    /// The entry for each record, or fewer if the list ends.
    pub fn entries_for(
        &mut self,
        records: &[&[u8]],
        verifier: &KeySetVerifier,
    ) -> Result<Vec<Entry>> {
        (0..records.len())
            .map_while(|index| self.next_for(&records[index..], verifier).transpose())
            .collect()
    }

    /// The entry for the first of `records`, or nothing once the list has ended.
    ///
    /// A gap may be layout, or may stand where signatures were. The signature after it tells, by
    /// which record it fits; failing that, the gap's looks do. A wrong guess can only fail records.
    fn next_for(&mut self, records: &[&[u8]], verifier: &KeySetVerifier) -> Result<Option<Entry>> {
        self.look_ahead()?;
        let Gap { lines, last, looks_like_layout } = self.gap;
        let fits = |index: usize| match (records.get(index), &self.ahead) {
            (Some(record), Some(Ok(signature))) => verifier.verify(record, signature).is_ok(),
            _ => false,
        };
        if lines > 0 && !fits(0) && (!looks_like_layout || self.ahead.is_none() || fits(lines)) {
            self.gap.lines -= 1;
            return Ok(Some(Err(format!(
                "{}, line {}: it is no signature",
                shown(self.path),
                last + 1 - lines
            ))));
        }
        self.gap = Gap::default();
        Ok(self.ahead.take())
    }

    /// As [`Lines::oddity`].
    pub fn oddity(&self) -> Option<String> {
        self.lines.oddity()
    }

    /// How many signatures no record has claimed.
    pub fn count_rest(&mut self) -> Result<usize> {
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
            let plain = BASE64.decode(line).ok().filter(|bytes| {
                self.algorithms.iter().any(|one| one.signature_len() == bytes.len())
            });
            let entry = plain.map_or_else(|| load(self.algorithms, line).map(Vec::from), Ok);
            let is_prose = || line.is_empty() || line.contains(&b' ');
            if entry.is_err() && (line.len() < SHORTEST || is_prose()) {
                let looks_like_layout =
                    is_prose() || (self.gap.lines > 0 && self.gap.looks_like_layout);
                self.gap = Gap { lines: self.gap.lines + 1, last: number, looks_like_layout };
                continue;
            }
            self.ahead =
                Some(entry.map_err(|why| format!("{}, line {number}: {why}", shown(self.path))));
        }
        Ok(())
    }
}
