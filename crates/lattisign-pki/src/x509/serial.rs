//! Serial numbers.

use std::fmt;
use std::str::FromStr;

use x509_cert::serial_number::SerialNumber;

use crate::error::{Error, ErrorKind, OrDamaged, Result};

const LEN: usize = 20;

/// A certificate's number among its issuer's. As text it is hex, which may have colons.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Serial(pub(crate) SerialNumber);

impl Serial {
    /// Whether it has the length of those that we issue.
    #[doc(hidden)]
    pub fn may_be_ours(&self) -> bool {
        self.0.as_bytes().len() == LEN
    }

    /// Each has 158 random bits, so none is used twice although nobody keeps count.
    pub(crate) fn random(count: usize) -> Result<Vec<Self>> {
        let mut all = vec![[0; LEN]; count];
        getrandom::fill(all.as_flattened_mut())
            .map_err(|why| ErrorKind::Environment.because(format_args!("no randomness: {why}")))?;
        let positive_and_full = |mut bytes: [u8; LEN]| {
            bytes[0] = bytes[0] & 0x3f | 0x40;
            SerialNumber::new(&bytes).map(Self).or_damaged()
        };
        all.into_iter().map(positive_and_full).collect()
    }
}

impl FromStr for Serial {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let digits = text.trim_start_matches("0x").replace(':', "");
        let padding = "0".repeat(digits.len() % 2);
        let bytes = hex::decode(padding + &digits).ok().filter(|bytes| !bytes.is_empty());
        let number = bytes.and_then(|bytes| SerialNumber::new(&bytes).ok());
        number.map(Self).ok_or(ErrorKind::Argument.because("a serial is up to 20 bytes, in hex"))
    }
}

impl fmt::Display for Serial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&hex::encode(self.0.as_bytes()))
    }
}

impl fmt::Debug for Serial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Serial({self})")
    }
}
