//! Which commands a key file is for, so that one given to the wrong command is named.

use std::path::Path;

use anyhow::{Error, anyhow};
use lattisign::keyfile::{KeyFileError, Reader};
use lattisign_compact::{Algorithm, FileKind};
use lattisign_formats::words::shown;
use lattisign_log::{LogKey, VerifierKey};
use lattisign_mlwr::age;
use lattisign_pki::cms::Message;

use crate::io::input;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Signing,
    Mlwr,
    Compact,
    Log,
}

impl Family {
    /// `file` is what was read of `path`. A damaged or encrypted key counts too.
    pub fn of(path: &Path, file: &[u8]) -> Option<Self> {
        if FileKind::of(file).is_some()
            || input::len(path).and_then(Algorithm::of_public_key_len).is_some()
        {
            Some(Self::Compact)
        } else if is_log(file) {
            Some(Self::Log)
        } else if is_mlwr(file) {
            Some(Self::Mlwr)
        } else {
            is_signing(file).then_some(Self::Signing)
        }
    }

    /// Why `file` does not serve this family: it is of another, or else `cause`.
    pub fn refuse(self, path: &Path, file: &[u8], cause: Error) -> Error {
        let what = match Self::of(path, file).filter(|&found| found != self) {
            None if str::from_utf8(file).is_ok_and(|text| text.contains("\x1b[")) => {
                return anyhow!("{cause:#}; it has a terminal's colour codes in it");
            }
            None if Message::load(file).is_ok() => {
                return anyhow!("{cause:#}; or verify it with `lattisign cms verify`");
            }
            None => return cause,
            Some(Self::Signing) => "a signing key, for `lattisign sign` and `lattisign verify`",
            Some(Self::Mlwr) => "an MLWR encryption key, for `lattisign mlwr`",
            Some(Self::Compact) => "a key or state of a research scheme, for `lattisign compact`",
            Some(Self::Log) => "a log's own key, which is for `lattisign log` alone",
        };
        let (needed, command) = match self {
            Self::Signing => ("an ML-DSA signing key", "keygen"),
            Self::Mlwr => ("an MLWR encryption key", "mlwr keygen"),
            Self::Compact => ("a key of squirrels-1, hufu-1 or lwe-1", "compact keygen"),
            Self::Log => ("a log's own key", "log init"),
        };
        anyhow!(
            "{}: it holds {what}; this needs {needed}, which `lattisign {command}` makes",
            shown(path)
        )
    }
}

/// Whether a private key in PEM, JWK, age's or a log's form is anywhere in the text.
pub fn has_private_key(text: &[u8]) -> bool {
    let text = lattisign::Zeroizing::new(text.to_ascii_uppercase());
    let after = |mark: &'static str| {
        memchr::memmem::find_iter(&text, mark)
            .map(|at| &text[at + mark.len()..])
            .collect::<Vec<_>>()
    };
    let is_bech32 =
        |rest: &[u8]| rest.iter().take_while(|c| c.is_ascii_alphanumeric()).take(40).count() == 40;
    ["AGE-PLUGIN-LATTISIGN-1", "AGE-SECRET-KEY-1", "AGE-SECRET-KEY-PQ-1"]
        .into_iter()
        .flat_map(after)
        .any(is_bech32)
        || ["PRIVATE KEY-----", "PRIVATE+KEY+", "\"PRIV\""]
            .into_iter()
            .flat_map(after)
            .next()
            .is_some()
}

/// Whether this is a compact JWS with a signature of ML-DSA's size. No file's name is so long.
pub fn is_token(text: &[u8]) -> bool {
    const SHORTEST: usize = lattisign::Algorithm::MlDsa44.signature_len();
    text.starts_with(b"eyJ") && text.len() > SHORTEST && !text.contains(&b'/')
}

fn is_log(file: &[u8]) -> bool {
    lattisign_formats::text::tidy(file)
        .is_ok_and(|text| LogKey::load(&*text).is_ok() || VerifierKey::load(&*text).is_ok())
}

fn is_mlwr(file: &[u8]) -> bool {
    match age::read_recipients(file) {
        Ok(_) | Err(age::Error::KeyCount) => true,
        Err(age::Error::AtLine { cause, .. }) => !matches!(*cause, age::Error::ForeignKey),
        Err(_) => false,
    }
}

fn is_signing(file: &[u8]) -> bool {
    use KeyFileError::{
        AlgorithmNeeded, Ambiguous, KidNeeded, PassphraseNeeded, TooCostly, Unsupported,
    };

    match Reader::new().read(file) {
        Ok(_) | Err(lattisign::Error::DamagedKey(_) | lattisign::Error::CoseKey(_)) => true,
        Err(lattisign::Error::KeyFile(
            AlgorithmNeeded(_)
            | Ambiguous(_)
            | KidNeeded(_)
            | PassphraseNeeded
            | TooCostly(_)
            | Unsupported { .. },
        )) => true,
        Err(_) => false,
    }
}
