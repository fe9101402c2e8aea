//! `keygen`.

use anyhow::{Result, ensure};
use lattisign::SigningKey;

use crate::args::Keygen;
use crate::key_pair::KeyPairFiles;
use crate::{Outcome, passphrase};

pub fn run(args: &Keygen) -> Result<Outcome> {
    let files = KeyPairFiles::check(&args.files, &args.passphrase_file)?;
    let encrypts = args.passphrase_file.is_some() || args.encryption.encrypt;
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
