//! `keygen`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use lattisign::SigningKey;
use serde_json::json;

use crate::args::Keygen;
use crate::output::{print, protect, require_vacant};
use crate::staging::{self, Access, Staged};
use crate::terminal::{self, shown};
use crate::{Outcome, input, keys};

pub fn run(args: &Keygen) -> Result<Outcome> {
    let (private_path, public_path) = (&args.output, &public_path(&args.output));
    for path in [private_path, public_path] {
        let is_special =
            input::is_dash(path) || path.metadata().is_ok_and(|existing| !existing.is_file());
        ensure!(!is_special, "keygen writes two files: give -o a file's name, such as my.key");
        require_vacant(path, args.force)?;
        protect(path, &args.passphrase_file, args.force)?;
    }
    let encrypts = args.passphrase_file.is_some() || args.encryption.encrypt;
    ensure!(
        args.algorithm.is_ml_dsa() || !encrypts,
        "{} keys are raw bytes, which cannot be encrypted",
        args.algorithm
    );
    let encryption = keys::new_passphrase(args.passphrase_file.as_deref(), &args.encryption)?;

    let key = SigningKey::generate(args.algorithm)?;
    let stage = |private: &[u8], public: &[u8]| {
        let private = Staged::write_durably(private_path, private, Access::Private)?;
        anyhow::Ok([private, Staged::write_durably(public_path, public, Access::Shared)?])
    };
    let files = if args.algorithm.is_ml_dsa() {
        let writer = encryption
            .iter()
            .fold(key.export(), |writer, (passphrase, kdf)| writer.encrypt(passphrase, *kdf));
        stage(writer.to_pem()?.as_bytes(), key.verifying_key().to_pem()?.as_bytes())?
    } else {
        stage(key.expanded(), key.verifying_key().as_bytes())?
    };
    staging::commit(&files, args.force)?;

    let (algorithm, fingerprint) = (args.algorithm.name(), key.verifying_key().fingerprint());
    print(&match args.json {
        true => {
            let (private, public) = (private_path.to_string_lossy(), public_path.to_string_lossy());
            let fields = json!({ "algorithm": algorithm, "private": private, "public": public, "fingerprint": fingerprint });
            terminal::json(&fields) + "\n"
        }
        false => format!(
            "Private key  {} ({algorithm}; keep it secret)\nPublic key   {}\nFingerprint  {fingerprint}\n",
            shown(private_path),
            shown(public_path),
        ),
    })?;
    Ok(Outcome::Success)
}

/// `.pub` takes the place of `.key` or `.pem`, and is added to any other name.
fn public_path(private: &Path) -> PathBuf {
    if private.extension().is_some_and(|extension| extension == "key" || extension == "pem") {
        return private.with_extension("pub");
    }
    input::with_suffix(private, ".pub")
}
