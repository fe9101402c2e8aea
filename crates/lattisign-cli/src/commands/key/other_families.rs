//! What `key inspect` says of a log's keys, and of the research schemes'.

use std::path::Path;

use anyhow::Result;
use lattisign_compact::FileKind;
use lattisign_formats::words::escaped;
use lattisign_log::LogKey;
use lattisign_mlwr::age;
use serde_json::json;

use crate::io::family::has_private_key;
use crate::keys::compact::Loaded;
use crate::keys::log;
use crate::ui::report::Outcome;
use crate::ui::terminal::{self, print};

pub fn describe_log(path: &Path, json: bool) -> Result<Outcome> {
    let text = log::read_text(path)?;
    let key = log::public(path, &text)?;
    let is_private = LogKey::is_text(&text);
    let holds = if is_private { "private" } else { "verifier" };
    let name = escaped(key.name().as_bytes());
    let fingerprint = key.fingerprint();
    let fields = json!({ "name": key.name(), "private": is_private, "fingerprint": fingerprint, "verifier_key": key.to_string(), "read_by": ["lattisign log"] });
    let text = format!(
        "Holds        {holds} key of a log or a witness\nName         {name}\nFingerprint  {fingerprint}\nRead by      lattisign log\n"
    );
    print(&if json { terminal::json(&fields) + "\n" } else { text }).map(|()| Outcome::Success)
}

/// What `key inspect` says of a research scheme's file.
pub struct Description {
    algorithm: String,
    holds: &'static str,
    is_secret: bool,
    fingerprints: Vec<String>,
    command: &'static str,
}

impl Description {
    pub fn print(self, json: bool) -> Result<Outcome> {
        let Self { algorithm, holds, is_secret, fingerprints, command } = self;
        let fields = json!({ "algorithm": algorithm, "private": is_secret, "fingerprints": fingerprints, "read_by": [command] });
        let keys: String = fingerprints.iter().map(|one| format!("Fingerprint  {one}\n")).collect();
        let text = format!(
            "Holds        {algorithm} {holds} (experimental)\n{keys}Read by      {command}\n"
        );
        print(&if json { terminal::json(&fields) + "\n" } else { text }).map(|()| Outcome::Success)
    }
}

pub fn describe_mlwr(file: &[u8]) -> Result<Description> {
    let keys = age::read_recipients(file)?;
    let is_secret = has_private_key(file);
    let holds = match (is_secret, keys.len()) {
        (true, 1) => "private key",
        (false, 1) => "public key",
        (true, _) => "private key, and other keys",
        (false, _) => "public key, and other keys",
    };
    let algorithm = format!("MLWR {} with X25519", keys[0].parameter_set());
    Ok(Description { algorithm, holds, is_secret, fingerprints: vec![], command: "lattisign mlwr" })
}

pub fn describe_compact(path: &Path) -> Result<Description> {
    let loaded = Loaded::read(path, None)?;
    let (holds, algorithm, keys) = match loaded.kind() {
        Some(FileKind::State) => loaded.state().map(|state| {
            ("verifier's secret state", state.algorithm(), state.fingerprints().into())
        }),
        Some(FileKind::PrivateKey) => loaded
            .private_key()
            .map(|key| ("private key", key.algorithm(), vec![key.public_key().fingerprint()])),
        _ => {
            loaded.public_key().map(|key| ("public key", key.algorithm(), vec![key.fingerprint()]))
        }
    }?;
    let is_secret = holds != "public key";
    let fingerprints = keys.iter().map(ToString::to_string).collect();
    Ok(Description {
        algorithm: algorithm.to_string(),
        holds,
        is_secret,
        fingerprints,
        command: "lattisign compact",
    })
}
