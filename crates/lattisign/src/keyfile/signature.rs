//! Signatures in files.

use super::{KeyFileError, MAX_FILE_LEN, der, text};
use crate::{Algorithm, Error, Signature};

impl Signature {
    /// The signature of `algorithm` in a file's bytes, which may be raw, base64 or hex, or
    /// `vault:v1:` and base64, as Transit gives it.
    pub fn load(algorithm: Algorithm, file: impl AsRef<[u8]>) -> Result<Self, Error> {
        let file = file.as_ref();
        let len = algorithm.signature_len();
        if file.len() > MAX_FILE_LEN {
            return Err(KeyFileError::TooLarge.into());
        }
        if file.len() == len {
            return Ok(Self(file.to_vec()));
        }
        let text = text::narrow(file);
        if !text::is_typed(&text) {
            return Err(Error::SignatureLength { algorithm, actual: file.len() });
        }
        let readings = text::readings(&text)
            .filter_map(|digits| Some(text::decode(without_key_version(&digits))?.0));
        match readings.min_by_key(|bytes| bytes.len().abs_diff(len)) {
            Some(bytes) if bytes.len() == len => Ok(Self(bytes.to_vec())),
            Some(bytes) => Err(Error::SignatureLength { algorithm, actual: bytes.len() }),
            None => {
                Err(der::malformed("it is neither base64 nor hex, and may be cut short").into())
            }
        }
    }
}

/// The version is not signed, so it says nothing that a verifier could trust.
fn without_key_version(text: &[u8]) -> &[u8] {
    let Some(rest) = text.strip_prefix(b"vault:v") else { return text };
    let digits = rest.iter().take_while(|c| c.is_ascii_digit()).count();
    rest[digits..].strip_prefix(b":").filter(|_| digits > 0).unwrap_or(text)
}
