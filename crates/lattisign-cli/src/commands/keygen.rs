//! `keygen`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use lattisign::{Algorithm, SigningKey};
use lattisign_files::parent;

use crate::keys::listing;
use crate::keys::origin::{self, Origin};
use crate::keys::pair::{KeyPairFiles, NewKeyFiles};
use crate::keys::passphrase::{self, Encryption};
use crate::ui::report::Outcome;

pub const HELP: &str = "\
Examples:
  lattisign keygen -o my.key         also writes my.pub
  lattisign keygen -o vault://app    in the service at VAULT_ADDR, which it never leaves";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    files: NewKeyFiles,
    /// ml-dsa-44, ml-dsa-65 or ml-dsa-87; or dilithium2, 3 or 5, which are not ML-DSA
    #[arg(long = "alg", value_name = "NAME", default_value = "ml-dsa-65")]
    algorithm: Algorithm,
    /// Encrypt the private key with this file's first line
    #[arg(long, value_name = "FILE", group = "passphrase")]
    passphrase_file: Option<PathBuf>,
    #[command(flatten)]
    encryption: Encryption,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let encrypts = args.passphrase_file.is_some() || args.encryption.encrypt;
    let target = &args.files.output;
    if matches!(Origin::of(target), Origin::Service(_)) && !parent(target).is_dir() {
        ensure!(!encrypts, "the service encrypts its own keys: see `serve --passphrase-file`");
        ensure!(!args.files.force, "a key in the service is never replaced: use `key rotate`");
        ensure!(args.algorithm.is_ml_dsa(), "the service holds only ML-DSA keys");
        let key = origin::ask(target, |client, name| client.create(name, args.algorithm))?;
        return listing::of_versions(&key, args.files.json);
    }
    let files = KeyPairFiles::check(&args.files, &args.passphrase_file)?;
    ensure!(
        args.algorithm.is_ml_dsa() || !encrypts,
        "{} keys are raw bytes, which cannot be encrypted",
        args.algorithm
    );
    let encryption = passphrase::choose(args.passphrase_file.as_deref(), &args.encryption)?;

    let key = SigningKey::generate(args.algorithm)?;
    let name = args.algorithm.name();
    let public = key.verifying_key();
    let fingerprint = Some(public.fingerprint());
    if !args.algorithm.is_ml_dsa() {
        return files.write(name, key.expanded(), public.as_bytes(), fingerprint);
    }
    let writer = encryption.iter().fold(key.export(), |writer, (passphrase, kdf)| {
        writer.encrypt(passphrase.as_bytes(), *kdf)
    });
    files.write(name, writer.to_pem()?.as_bytes(), public.to_pem()?.as_bytes(), fingerprint)
}
