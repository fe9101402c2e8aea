//! Loading keys, with errors that say the way out.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use lattisign::keyfile::{KeyFile, KeyFileError, MAX_SET_LEN, Quirk, Reader};
use lattisign::{Algorithm, Error, KeySet, SignMu, Zeroizing};
use lattisign_formats::passphrase::Passphrase;
use lattisign_transit::RemoteKey;

use crate::io::family::Family;
use crate::keys::origin::{self, Origin, shown};
use crate::keys::passphrase;
use crate::ui::terminal::note;

/// What a key file may not say itself.
#[derive(clap::Args)]
#[command(next_help_heading = "Reading the key")]
pub struct KeyHints {
    /// The algorithm of a raw, hex or base64 key: ml-dsa-44, ml-dsa-65 or ml-dsa-87; or
    /// dilithium2, 3 or 5 for a round-3.1 key
    #[arg(long = "alg", value_name = "NAME")]
    pub algorithm: Option<Algorithm>,
    /// Decrypt the key with this file's first line [default: ask on the terminal]
    #[arg(long, value_name = "FILE")]
    pub passphrase_file: Option<PathBuf>,
    /// The kid of the key to take from a JWK set or a service, as `key inspect` lists them. It goes into a token's header
    #[arg(long, value_name = "ID", allow_hyphen_values = true)]
    pub kid: Option<String>,
    /// git takes all three streams for itself, although there may be a terminal to ask on.
    #[arg(skip)]
    pub is_under_git: bool,
}

/// A key that can sign.
pub struct Holder {
    pub key: Box<dyn SignMu>,
    /// Its file's.
    pub kid: Option<String>,
}

pub fn holder(path: &Path, hints: &KeyHints) -> Result<Holder> {
    if let Origin::Service(_) = Origin::of(path) {
        let key = origin::remote(path, hints.kid.as_deref())?;
        note_version(path, &key, "");
        return Ok(Holder { key: Box::new(key), kid: None });
    }
    let is_url = matches!(Origin::of(path), Origin::Url(_));
    ensure!(!is_url, "{} gives only public keys, which cannot sign", shown(path));
    let file = key_file(path, hints)?;
    let key = file.signing_key().map_err(|error| explain(path, error))?;
    Ok(Holder { key: Box::new(key), kid: file.kid().map(String::from) })
}

/// Only once there is a choice.
fn note_version(path: &Path, key: &RemoteKey, advice: &str) {
    if key.versions().len() > 1 {
        note(format_args!(
            "lattisign: this takes version {} of {}{advice}",
            key.version(),
            shown(path)
        ));
    }
}

/// A service's key stands for the public half of one version.
pub fn bytes(path: &Path, hints: &KeyHints) -> Result<Zeroizing<Vec<u8>>> {
    let public = match Origin::of(path) {
        Origin::Service(_) => {
            let key = origin::remote(path, hints.kid.as_deref())?;
            note_version(path, &key, "; `key convert --to jwks` gives all that are live");
            key.verifying_key().to_pem()?
        }
        Origin::Url(url) => origin::published(url)?.keys().to_jwks()?,
        Origin::File | Origin::Variable(_) => return origin::read(path, MAX_SET_LEN),
    };
    Ok(public.into_bytes().into())
}

pub fn key_file(path: &Path, hints: &KeyHints) -> Result<KeyFile> {
    parse(path, &bytes(path, hints)?, hints)
}

pub fn parse(path: &Path, bytes: &[u8], hints: &KeyHints) -> Result<KeyFile> {
    let file = Opener::new(hints)?.open(path, bytes, |reader| reader.read(bytes))?;
    warn_of_purpose(path, &file);
    Ok(file)
}

/// Every key in these files, and every live version of those in a service.
pub fn key_set(paths: &[PathBuf], hints: &KeyHints) -> Result<KeySet> {
    let opener = Opener::new(hints)?;
    let mut all = KeySet::new();
    for path in paths {
        let keys = match Origin::of(path) {
            Origin::Service(_) if hints.kid.is_none() => origin::remote(path, None)?.keys(),
            _ => {
                let bytes = bytes(path, hints)?;
                let files = opener.open(path, &bytes, |reader| reader.read_all(&bytes))?;
                files.iter().take(1).for_each(|file| warn_of_purpose(path, file));
                files.into_iter().collect()
            }
        };
        keys.iter().for_each(|(key, kid)| all.push(key.clone(), kid));
    }
    Ok(all)
}

fn warn_of_purpose(path: &Path, file: &KeyFile) {
    if let Some(quirk @ Quirk::NotForSignatures) = file.quirk() {
        note(format_args!("lattisign: warning: {}: {quirk}", shown(path)));
    }
}

/// The hints, with the passphrase's file read once for all keys.
struct Opener<'a> {
    hints: &'a KeyHints,
    passphrase: Option<Passphrase>,
}

impl<'a> Opener<'a> {
    fn new(hints: &'a KeyHints) -> Result<Self> {
        let passphrase = hints.passphrase_file.as_deref().map(passphrase::read).transpose()?;
        Ok(Self { hints, passphrase })
    }

    fn open<T>(
        &self,
        path: &Path,
        bytes: &[u8],
        read: impl Fn(Reader) -> Result<T, Error>,
    ) -> Result<T> {
        let reader = self.hints.algorithm.into_iter().fold(Reader::new(), Reader::algorithm);
        let reader = self.hints.kid.as_deref().into_iter().fold(reader, Reader::kid);
        let given = self.passphrase.as_ref();
        let mut result = read(given.map_or(reader, |given| reader.passphrase(given.as_bytes())));
        if matches!(result, Err(Error::KeyFile(KeyFileError::PassphraseNeeded)))
            && (passphrase::can_ask() || self.hints.is_under_git)
        {
            let typed = passphrase::ask(&format!("Passphrase for {}: ", shown(path)))?;
            result = read(reader.passphrase(typed.as_bytes()));
        }
        let refuse = |error| Family::Signing.refuse(path, bytes, explain(path, error));
        result.map_err(|error| passphrase::explain(given, refuse(error)))
    }
}

/// Names the file, and adds what to do.
pub fn explain(path: &Path, error: Error) -> anyhow::Error {
    let advice = match &error {
        Error::KeyFile(KeyFileError::AlgorithmNeeded(_)) => "; name it, as in --alg ml-dsa-65",
        Error::KeyFile(KeyFileError::PassphraseNeeded) => {
            "; give it with --passphrase-file, or run this on a terminal"
        }
        Error::KeyFile(KeyFileError::Ambiguous(_)) => {
            "; keep one to a file, and to verify give each its own -k"
        }
        Error::KeyFile(KeyFileError::KidNeeded(_)) => "; choose one with --kid",
        Error::KeyFile(KeyFileError::Foreign(_)) => {
            "; make one with `lattisign keygen -o NAME.key`"
        }
        Error::KeyFile(KeyFileError::NotPrivate) => ", which is usually NAME.key",
        Error::KeyFile(KeyFileError::NoSeed) => {
            "; it converts only to expanded, public and public-jwk"
        }
        Error::KeyFile(KeyFileError::WrongAlgorithm { .. }) => {
            "; leave out --alg, which applies to every key"
        }
        _ => "",
    };
    anyhow!("{}: {error}{advice}", shown(path))
}
