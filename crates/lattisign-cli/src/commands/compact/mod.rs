//! `compact keygen`, `sign`, `prepare`, `extend` and `verify`.

mod keys;
mod prepare;
mod signatures;

use std::ops::ControlFlow;

use anyhow::Result;
use lattisign_compact::{PrivateKey, Random};

use crate::Outcome;
use crate::args::compact::{Compact, Keygen, WARNING};
use crate::key_pair::KeyPairFiles;
use crate::progress::Attempts;
use crate::terminal::note;
pub use keys::{describe, public_key};

pub fn run(command: &Compact) -> Result<Outcome> {
    match command {
        Compact::Keygen(args) => keygen(args),
        Compact::Sign(args) => signatures::sign(args),
        Compact::Prepare(args) => prepare::run(args),
        Compact::Extend(args) => signatures::extend(args),
        Compact::Verify(args) => signatures::verify(args),
    }
}

fn keygen(args: &Keygen) -> Result<Outcome> {
    let files = KeyPairFiles::check(&args.files, &None)?;
    let mut attempts = Attempts::default();
    let key = PrivateKey::generate_with(args.algorithm, &mut Random::new()?, move |done| {
        attempts.show("Making the key", done);
        ControlFlow::Continue(())
    })?;
    let public = key.public_key();
    let name = args.algorithm.name();
    let outcome = files.write(
        name,
        &key.to_bytes(),
        public.as_bytes(),
        Some(public.fingerprint().to_string()),
    )?;
    note(WARNING);
    Ok(outcome)
}
