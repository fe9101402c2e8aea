//! Limits on what the `age` crate would otherwise read without end: the header, and armour lines.

use std::collections::VecDeque;
use std::io::{self, BufRead, Cursor, Read};

use age::armor::ArmoredReadError;

use super::file::read_failure;
use super::{Error, MAX_HEADER_LEN, Refusal};

/// The most bytes of a line of armour, with the blank space before it.
pub(super) const MAX_BLANK: usize = 4096;

const FIRST_LINE: &[u8] = b"age-encryption.org/v1\n";

/// A file whose header is in memory, and within its limit.
pub(super) struct WholeHeader<R>(io::Chain<Cursor<Vec<u8>>, R>);

impl<R: BufRead> WholeHeader<R> {
    pub(super) fn new(mut file: R) -> Result<Self, Error> {
        let mut header = Vec::new();
        (&mut file).take(FIRST_LINE.len() as u64).read_to_end(&mut header).map_err(read_failure)?;
        if header != FIRST_LINE {
            return Err(Refusal::NotAge.into());
        }
        loop {
            let start = header.len();
            let room = (MAX_HEADER_LEN - header.len()) as u64;
            (&mut file).take(room).read_until(b'\n', &mut header).map_err(read_failure)?;
            match &header[start..] {
                [b'-', b'-', b'-', .., b'\n'] => return Ok(Self(Cursor::new(header).chain(file))),
                [.., b'\n'] => {}
                _ if header.len() == MAX_HEADER_LEN => return Err(Refusal::HeaderTooLarge.into()),
                _ => return Err(Refusal::Altered.into()),
            }
        }
    }
}

impl<R: BufRead> Read for WholeHeader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl<R: BufRead> BufRead for WholeHeader<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.0.fill_buf()
    }

    fn consume(&mut self, len: usize) {
        self.0.consume(len);
    }

    /// Gives the whole header as one line, and no more lines after it. `age` parses a header afresh
    /// after each line, which would take quadratic time.
    fn read_until(&mut self, _: u8, buffer: &mut Vec<u8>) -> io::Result<usize> {
        self.0.get_mut().0.read_to_end(buffer)
    }
}

/// Armour without the spaces and blank lines that pasting adds, and with a limit on both.
pub(super) struct TidyLines<R> {
    text: R,
    /// What is left of the present line.
    line: VecDeque<u8>,
    buffer: Vec<u8>,
}

impl<R> TidyLines<R> {
    pub(super) fn new(text: R) -> Self {
        Self { text, line: VecDeque::new(), buffer: Vec::new() }
    }
}

impl<R: BufRead> Read for TidyLines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut text = (&mut self.text).take(MAX_BLANK as u64);
        while self.line.is_empty() {
            self.buffer.clear();
            let len = text.read_until(b'\n', &mut self.buffer)?;
            match self.buffer.trim_ascii() {
                _ if text.limit() == 0 => {
                    return Err(io::Error::other(ArmoredReadError::NotWrappedAt64Chars));
                }
                _ if len == 0 => break,
                [] => {}
                line => self.line.extend(line.iter().chain(b"\n")),
            }
        }
        self.line.read(buffer)
    }
}
