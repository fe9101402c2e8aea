//! `log keygen`, and the key files that `log init` writes too.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use lattisign_files::Access;
use lattisign_formats::words::{escaped, shown};
use lattisign_log::LogKey;
use serde_json::{Value, json};

use crate::io::input::is_dash;
use crate::io::staging;
use crate::keys::pair::public_path;
use crate::ui::report::Outcome;
use crate::ui::terminal::{self, print};

const ALGORITHM: &str = "ML-DSA-44";

#[derive(clap::Args)]
pub struct Args {
    /// The name that its signatures carry, such as example.com/witness
    #[arg(long)]
    name: String,
    /// The private key's file. The verifier key goes beside it, as NAME.pub
    #[arg(short, long, value_name = "NAME.key")]
    output: PathBuf,
    /// Report as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let files = KeyFiles::write(&args.output, &LogKey::generate(&args.name).context("--name")?)?;
    files.describe(&format!("Name         {}", args.name), json!({ "name": args.name }), args.json)
}

pub struct KeyFiles {
    private: PathBuf,
    public: PathBuf,
    fingerprint: String,
}

impl KeyFiles {
    /// There is no --force: a log whose key is replaced can never grow again.
    pub fn write(private: &Path, key: &LogKey) -> Result<Self> {
        let is_misnamed = is_dash(private) || private.extension().is_some_and(|end| end == "pub");
        ensure!(
            !is_misnamed,
            "name the private key's file, as NAME.key: NAME.pub is written beside it"
        );
        let public = public_path(private);
        for path in [private, &public] {
            ensure!(
                path.symlink_metadata().is_err(),
                "{} exists: each log or witness needs a new key of its own, so choose another name",
                shown(path)
            );
        }
        let secret = key.to_text();
        let line = format!("{}\n", key.verifier_key());
        let files = [
            (private, secret.as_bytes(), Access::Private),
            (&*public, line.as_bytes(), Access::Shared),
        ];
        staging::write_together(&files, false)?;
        Ok(Self { private: private.into(), public, fingerprint: key.verifier_key().fingerprint() })
    }

    pub fn delete(&self) {
        for path in [&self.private, &self.public] {
            let _ = std::fs::remove_file(path);
        }
    }

    /// As `keygen` does, with one more line, or these fields.
    pub fn describe(&self, line: &str, mut fields: Value, as_json: bool) -> Result<Outcome> {
        let Self { private, public, fingerprint } = self;
        fields["algorithm"] = ALGORITHM.into();
        fields["private"] = private.to_string_lossy().into();
        fields["public"] = public.to_string_lossy().into();
        fields["fingerprint"] = fingerprint.as_str().into();
        let text = format!(
            "Private key  {} ({ALGORITHM}; keep it secret)\nVerifier key {}\nFingerprint  {fingerprint}\n{}\n",
            shown(private),
            shown(public),
            escaped(line.as_bytes())
        );
        print(&if as_json { terminal::json(&fields) + "\n" } else { text })?;
        Ok(Outcome::Success)
    }
}
