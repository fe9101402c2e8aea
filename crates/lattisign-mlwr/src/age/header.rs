//! Limits on what the `age` crate would otherwise read without end: the header, and armour lines.

use std::io::{self, BufRead, Cursor, Read};

use age::armor::ArmoredReadError;

use super::file::read_failure;
use super::{Error, MAX_HEADER_LEN, Refusal};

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
            let (start, room) = (header.len(), (MAX_HEADER_LEN - header.len()) as u64);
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

/// Text that ends in an error at a line, or at blank space, far longer than armour has.
pub(super) struct ShortLines<R> {
    text: R,
    column: usize,
    blanks: usize,
}

impl<R> ShortLines<R> {
    pub(super) fn new(text: R) -> Self {
        Self { text, column: 0, blanks: 0 }
    }
}

impl<R: Read> Read for ShortLines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.column.max(self.blanks) > 4096 {
            return Err(io::Error::other(ArmoredReadError::NotWrappedAt64Chars));
        }
        let len = self.text.read(buffer)?;
        let since = |is_start: fn(&u8) -> bool, before| {
            buffer[..len].iter().rev().position(is_start).unwrap_or(before + len)
        };
        self.column = since(|&c| c == b'\n', self.column);
        self.blanks = since(|c| !c.is_ascii_whitespace(), self.blanks);
        Ok(len)
    }
}
