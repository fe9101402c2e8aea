//! `cose verify`.

use std::path::PathBuf;

use anyhow::Result;
use lattisign::Error;
use lattisign::cose::Verifier;
use lattisign_formats::words::shown;
use serde_json::json;

use super::MAX_PAYLOAD_LEN;
use crate::commands::common::{Common, inputs};
use crate::commands::opened::Opened;
use crate::io::input;
use crate::keys::load;
use crate::ui::report::Outcome;

const MAX_MESSAGE_LEN: usize = MAX_PAYLOAD_LEN + (1 << 20);

#[derive(clap::Args)]
pub struct Args {
    /// The message, or - for standard input
    file: PathBuf,
    /// The payload of a detached message. Nothing is written out
    #[arg(long, value_name = "FILE", conflicts_with = "output")]
    payload: Option<PathBuf>,
    /// Where the payload goes, once it is verified [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Let OUT replace a file that exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    common: Common,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let read = || inputs(&args.common, args.payload.as_slice()).chain([&args.file]);
    input::at_most_one_dash(read())?;
    let opened = Opened::prepare(args.output.as_deref(), read(), args.force, args.common.json)?;
    let verifier = Verifier::with_keys(&load::key_set(&args.common.keys, &args.common.hints)?)?;
    let message = input::read_whole(&args.file, MAX_MESSAGE_LEN, "a COSE message")?;
    let result = match &args.payload {
        Some(path) => {
            let payload = input::read_whole(path, MAX_PAYLOAD_LEN, "a payload")?;
            verifier.verify_detached(&message, payload).map(|()| Vec::new())
        }
        None => verifier.verify(&message),
    };
    let reason = result.as_ref().err().map(|why| match why {
        Error::InvalidSignature => lattisign_formats::words::MISMATCH.into(),
        Error::PayloadNeeded => format!("{why}: give it with --payload"),
        _ => why.to_string(),
    });
    let verdict = reason.as_ref().map_or("OK".into(), |why| format!("FAILED: {why}"));
    let entry =
        json!({ "path": args.file.to_string_lossy(), "valid": reason.is_none(), "reason": reason });
    opened.finish(result.ok().as_deref(), &format!("{}: {verdict}", shown(&args.file)), entry)
}
