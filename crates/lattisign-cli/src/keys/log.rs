//! A log's keys and policies.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use lattisign::Zeroizing;
use lattisign_formats::text;
use lattisign_formats::words::{cannot_read, shown};
use lattisign_log::{LogKey, MAX_TEXT_LEN, Policy, VerifierKey};

use crate::io::family::Family;
use crate::keys::origin;

/// Whose checkpoints to accept.
#[derive(clap::Args)]
pub struct Trust {
    /// The log's verifier key
    #[arg(short, long, value_name = "NAME.pub", required_unless_present = "policy")]
    key: Option<PathBuf>,
    /// In place of -k: a policy file, which can also demand witnesses
    #[arg(long, value_name = "FILE", conflicts_with = "key")]
    policy: Option<PathBuf>,
    /// The log's name, if it is not the key's. lattisign's own logs never need this
    #[arg(long, value_name = "NAME", conflicts_with = "policy")]
    origin: Option<String>,
}

impl Trust {
    pub fn file(&self) -> &PathBuf {
        self.key.as_ref().or(self.policy.as_ref()).expect("one is required")
    }

    pub fn load(&self) -> Result<Policy> {
        let path = self.file();
        if self.policy.is_some() {
            return policy(path);
        }
        let text = read_text(path)?;
        ensure!(
            Policy::load(&*text).is_err(),
            "{} is a policy: give it with --policy",
            shown(path)
        );
        let key = public(path, &text)?;
        let origin = self.origin.as_deref().unwrap_or(key.name());
        Policy::from_origin(origin, &key).with_context(|| shown(path))
    }
}

/// A key, a policy, a checkpoint or a proof, however an editor saved it.
pub fn read_text(path: &Path) -> Result<Zeroizing<Vec<u8>>> {
    let bytes = origin::read(path, MAX_TEXT_LEN)?;
    ensure!(bytes.len() <= MAX_TEXT_LEN, "{} is over the limit of 1 MiB", shown(path));
    text::tidy(&bytes).with_context(|| cannot_read(path))
}

pub fn private(path: &Path) -> Result<LogKey> {
    let text = read_text(path)?;
    LogKey::load(&*text).map_err(|error| refuse(path, &text, error))
}

/// The private key serves too.
pub fn public(path: &Path, text: &[u8]) -> Result<VerifierKey> {
    let key = match LogKey::is_text(text) {
        true => LogKey::load(text).map(|key| key.verifier_key().clone()),
        false => VerifierKey::load(text),
    };
    key.map_err(|error| refuse(path, text, error))
}

pub fn policy(path: &Path) -> Result<Policy> {
    let text = read_text(path)?;
    ensure!(!is_one_word(&text), "{} is a key, and not a policy: give it with -k", shown(path));
    Policy::load(&*text).with_context(|| shown(path))
}

/// A file that is either a log's key, which is one word, or a policy.
pub fn key_or_policy(path: &Path) -> Result<Policy> {
    let text = read_text(path)?;
    let policy = match is_one_word(&text) {
        true => Policy::from_key(&public(path, &text)?),
        false => Policy::load(&*text),
    };
    policy.with_context(|| shown(path))
}

fn is_one_word(text: &[u8]) -> bool {
    text.contains(&b'+') && !text.trim_ascii().iter().any(u8::is_ascii_whitespace)
}

fn refuse(path: &Path, text: &[u8], error: lattisign_log::Error) -> anyhow::Error {
    Family::Log.refuse(path, text, anyhow::Error::new(error).context(shown(path)))
}
