//! Passphrases: a file's first line, or what is typed on the terminal.

use std::io::{self, IsTerminal};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use lattisign::Zeroizing;
use lattisign::keyfile::{Kdf, KeyFileError};

use crate::args::{self, Encryption};
use crate::input;
use crate::terminal::{note, shown};

const MAX_LEN: usize = 4096;
const LOSSY: &str =
    "it is not valid UTF-16, so part of the passphrase is lost and others would open the key too";

/// A passphrase, and how it differs from its file's bytes. It is public only for the Python package.
pub struct Passphrase {
    bytes: Zeroizing<Vec<u8>>,
    /// Why the passphrase may not be the one that was meant, or that another tool would take.
    pitfall: Option<&'static str>,
    is_lossy: bool,
}

impl Passphrase {
    /// A file's first line, without the marks that editors add.
    pub fn first_line(file: &[u8]) -> io::Result<Self> {
        let text =
            input::read_wiped(input::as_text(file)?, Some(file.len() as u64), 3 * file.len())?;
        let line = text.split(|&c| c == b'\n').next().unwrap_or_default();
        let bytes = line.strip_suffix(b"\r").unwrap_or(line);
        let is_utf16 = input::utf16(file).is_some();
        let pitfall = if bytes.is_empty() {
            Some("the passphrase file is empty, or its first line is")
        } else if is_utf16 {
            Some("the passphrase file is in UTF-16, which lattisign decodes and OpenSSL does not")
        } else if file.starts_with("\u{feff}".as_bytes()) {
            Some(
                "the passphrase file starts with a byte-order mark, which lattisign drops and OpenSSL takes as part of the passphrase",
            )
        } else if bytes.len() < line.len() {
            Some(
                "the passphrase file's line ends in CRLF, whose CR (carriage return) lattisign drops and OpenSSL takes as part of the passphrase",
            )
        } else if bytes.trim_ascii().len() < bytes.len() {
            Some(
                "the passphrase file's line starts or ends with spaces, which are part of the passphrase",
            )
        } else {
            None
        };
        let is_lossy = is_utf16 && memchr::memmem::find(bytes, "\u{fffd}".as_bytes()).is_some();
        Ok(Self { bytes: Zeroizing::new(bytes.into()), pitfall, is_lossy })
    }

    /// What a key is encrypted with.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }
}

/// Adds to a wrong passphrase's error its file's pitfall.
pub fn explain(given: Option<&Passphrase>, error: anyhow::Error) -> anyhow::Error {
    let text = format!("{error:#}");
    match given.and_then(|given| given.pitfall) {
        Some(pitfall) if text.contains(&KeyFileError::WrongPassphrase.to_string()) => {
            anyhow!("{text}; {pitfall}")
        }
        _ => error,
    }
}

fn read_quietly(path: &Path) -> Result<Passphrase> {
    // UTF-16 takes up to twice the bytes, and has a mark and a line end.
    let file = input::read_secret(path, 2 * MAX_LEN + 8)?;
    let passphrase = Passphrase::first_line(&file).with_context(|| input::cannot_read(path))?;
    ensure!(
        passphrase.bytes.len() <= MAX_LEN,
        "{}: a passphrase has at most {MAX_LEN} bytes",
        shown(path)
    );
    Ok(passphrase)
}

/// The passphrase of keys that exist.
pub fn read(path: &Path) -> Result<Passphrase> {
    let passphrase = read_quietly(path)?;
    if passphrase.is_lossy {
        note(format_args!(
            "lattisign: warning: {}: {LOSSY}; change it with `lattisign key convert`",
            shown(path)
        ));
    }
    Ok(passphrase)
}

/// A passphrase to encrypt a key with.
pub fn read_new(path: &Path) -> Result<Passphrase> {
    let passphrase = read_quietly(path)?;
    ensure!(!passphrase.is_lossy, "{}: {LOSSY}; save it as UTF-8", shown(path));
    Ok(passphrase)
}

pub fn can_ask() -> bool {
    io::stdin().is_terminal() || io::stderr().is_terminal()
}

pub fn ask(prompt: &str) -> Result<Passphrase> {
    let typed = rpassword::prompt_password(prompt)
        .context("cannot ask for the passphrase; put it in a file")?;
    Ok(Passphrase { bytes: Zeroizing::new(typed.into_bytes()), pitfall: None, is_lossy: false })
}

/// The passphrase and the hash to encrypt a key with, if the user asked for that.
pub fn choose(file: Option<&Path>, encryption: &Encryption) -> Result<Option<(Passphrase, Kdf)>> {
    let passphrase = match file {
        Some(path) => read_new(path)?,
        None if encryption.encrypt => {
            ensure!(
                can_ask(),
                "--encrypt needs a terminal: put the passphrase in a file instead (see --help)"
            );
            let typed = ask("New passphrase: ")?;
            ensure!(typed.bytes == ask("The same again: ")?.bytes, "the two passphrases differ");
            typed
        }
        None => return Ok(None),
    };
    ensure!(!passphrase.bytes.is_empty(), "the new passphrase is empty");
    if let Some(pitfall) = passphrase.pitfall {
        note(format_args!("lattisign: {pitfall}"));
    }
    let kdf = match encryption.kdf {
        None | Some(args::Kdf::Pbkdf2) => Kdf::Pbkdf2,
        Some(args::Kdf::Scrypt) => Kdf::Scrypt,
    };
    Ok(Some((passphrase, kdf)))
}
