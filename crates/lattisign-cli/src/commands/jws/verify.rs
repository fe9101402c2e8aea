//! `jws verify`.

use std::path::PathBuf;

use anyhow::Result;
use lattisign::Error;
use lattisign::jws::Verifier;

use super::read_detached;
use crate::commands::tokens::Files;
use crate::commands::tokens::verifying::Verdict;
use crate::io::input;
use crate::keys::load;
use crate::ui::report::Outcome;

#[derive(clap::Args)]
pub struct Args {
    /// The payload of detached tokens: all of this file. Nothing is written out
    #[arg(long, value_name = "FILE", conflicts_with = "output")]
    payload: Option<PathBuf>,
    #[command(flatten)]
    files: Files,
}

pub fn run(Args { payload, files }: &Args) -> Result<Outcome> {
    input::at_most_one_dash(files.inputs().chain(payload))?;
    let keys = load::key_set(&files.common.keys, &files.common.hints)?;
    let payload = payload.as_deref().map(read_detached).transpose()?;
    let verifier = Verifier::with_keys(&keys)?.threads(files.common.threads());
    files.verify_lines(&keys, "claims such as exp are not checked", |tokens| match &payload {
        Some(payload) => tokens.iter().map(|token| detached(&verifier, token, payload)).collect(),
        None => verifier.verify_batch(tokens).into_iter().zip(tokens).map(attached).collect(),
    })
}

fn detached(verifier: &Verifier, token: &[u8], payload: &[u8]) -> Verdict {
    verifier.verify_detached(token, payload).map(|()| None).map_err(|why| why.to_string())
}

fn attached((result, token): (Result<Vec<u8>, Error>, &&[u8])) -> Verdict {
    let parts = || Vec::from_iter(token.splitn(4, |&c| c == b'.'));
    result.map(Some).map_err(|why| match parts()[..] {
        [_, [], [_, ..]] => {
            format!("{why}; its payload is empty, so if it is detached give --payload FILE")
        }
        _ => why.to_string(),
    })
}
