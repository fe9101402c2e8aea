//! Loading keys and passphrases, with errors that say the way out.

use std::io::IsTerminal;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use lattisign::keyfile::{Kdf, KeyFile, KeyFileError, MAX_FILE_LEN, Reader};
use lattisign::{Error, SigningKey, Zeroizing};

use crate::args::{self, Common, Encryption, KeyHints};
use crate::family::Family;
use crate::input;
use crate::terminal::shown;

type Passphrase = Zeroizing<Vec<u8>>;

const MAX_PASSPHRASE: usize = 4096;

pub fn load(path: &Path, hints: &KeyHints) -> Result<KeyFile> {
    parse(path, &input::read_secret(path, MAX_FILE_LEN)?, hints)
}

pub fn parse(path: &Path, bytes: &[u8], hints: &KeyHints) -> Result<KeyFile> {
    let mut reader = Reader::new();
    if let Some(algorithm) = hints.algorithm {
        reader = reader.algorithm(algorithm);
    }
    if let Some(kid) = &hints.kid {
        reader = reader.kid(kid);
    }
    let passphrase = hints.passphrase_file.as_deref().map(read_passphrase).transpose()?;
    let mut result =
        passphrase.as_ref().map_or(reader, |passphrase| reader.passphrase(passphrase)).read(bytes);
    if matches!(result, Err(Error::KeyFile(KeyFileError::PassphraseNeeded))) && can_ask() {
        result = reader.passphrase(&ask(&format!("Passphrase for {}: ", shown(path)))?).read(bytes);
    }
    result.map_err(|error| Family::Signing.refuse(path, bytes, explain(path, error)))
}

pub fn load_private(common: &Common) -> Result<SigningKey> {
    load(&common.key, &common.hints)?.signing_key().map_err(|error| explain(&common.key, error))
}

/// Names the file, and adds what to do.
pub fn explain(path: &Path, error: Error) -> anyhow::Error {
    let advice = match &error {
        Error::KeyFile(KeyFileError::AlgorithmNeeded(_)) => "; name it, as in --alg ml-dsa-65",
        Error::KeyFile(KeyFileError::PassphraseNeeded) => {
            "; give it with --passphrase-file, or run this on a terminal"
        }
        Error::KeyFile(KeyFileError::Ambiguous(_)) => "; keep one to a file",
        Error::KeyFile(KeyFileError::KidNeeded(_)) => "; choose one with --kid",
        Error::KeyFile(KeyFileError::Foreign(_)) => {
            "; make one with `lattisign keygen -o NAME.key`"
        }
        Error::KeyFile(KeyFileError::NotPrivate) => ", which is usually NAME.key",
        Error::KeyFile(KeyFileError::NoSeed) => {
            "; it converts only to expanded, public and public-jwk"
        }
        Error::KeyFile(KeyFileError::WrongAlgorithm { .. }) => "; leave out --alg",
        _ => "",
    };
    anyhow!("{}: {error}{advice}", shown(path))
}

/// The first line, without the marks that editors add.
pub fn read_passphrase(path: &Path) -> Result<Passphrase> {
    let text = input::read_secret_text(path, MAX_PASSPHRASE + 1)?;
    let line = text.split(|&c| c == b'\n').next().unwrap_or_default();
    let line = line.strip_suffix(b"\r").unwrap_or(line);
    ensure!(
        line.len() <= MAX_PASSPHRASE,
        "{}: a passphrase has at most {MAX_PASSPHRASE} bytes",
        shown(path)
    );
    Ok(Zeroizing::new(line.to_vec()))
}

fn can_ask() -> bool {
    std::io::stdin().is_terminal() || std::io::stderr().is_terminal()
}

fn ask(prompt: &str) -> Result<Passphrase> {
    let typed = rpassword::prompt_password(prompt)
        .context("cannot ask for the passphrase; put it in a file")?;
    Ok(Zeroizing::new(typed.into_bytes()))
}

/// The passphrase and the hash to encrypt a key with, if the user asked for that.
pub fn new_passphrase(
    file: Option<&Path>,
    encryption: &Encryption,
) -> Result<Option<(Passphrase, Kdf)>> {
    let passphrase = match file {
        Some(path) => read_passphrase(path)?,
        None if encryption.encrypt => {
            ensure!(
                can_ask(),
                "--encrypt needs a terminal: put the passphrase in a file instead (see --help)"
            );
            let typed = ask("New passphrase: ")?;
            ensure!(typed == ask("The same again: ")?, "the two passphrases differ");
            typed
        }
        None => return Ok(None),
    };
    ensure!(!passphrase.is_empty(), "the new passphrase is empty");
    let kdf = match encryption.kdf {
        None | Some(args::Kdf::Pbkdf2) => Kdf::Pbkdf2,
        Some(args::Kdf::Scrypt) => Kdf::Scrypt,
    };
    Ok(Some((passphrase, kdf)))
}
