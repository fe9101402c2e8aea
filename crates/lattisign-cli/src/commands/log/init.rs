//! `log init`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use lattisign_files::is_inside;
use lattisign_formats::words::shown;
use lattisign_log::{Contents, Log, LogKey};
use serde_json::json;

use super::keygen::KeyFiles;
use crate::ui::report::Outcome;

#[derive(clap::Args)]
pub struct Args {
    /// The log's name, which no other log has, such as example.com/audit
    #[arg(long, value_name = "NAME")]
    origin: String,
    /// Where to put its new private key. The verifier key goes beside it, as NAME.pub
    #[arg(short, long, value_name = "NAME.key")]
    key: PathBuf,
    /// Keep only each record's SHA-256, so that records may be private, and of any length
    #[arg(long)]
    digests: bool,
    /// Report as JSON
    #[arg(long)]
    json: bool,
    /// A new or empty folder
    dir: PathBuf,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let key = LogKey::generate(&args.origin).context("--origin")?;
    ensure!(
        !is_inside(&args.key, &args.dir),
        "{} would be inside the log's folder, which is made to be shown: put the key elsewhere",
        shown(&args.key)
    );
    // The key comes first, since a log without its key is of no use.
    let files = KeyFiles::write(&args.key, &key)?;
    let contents = if args.digests { Contents::Digests } else { Contents::Records };
    Log::create(&args.dir, &key, contents).inspect_err(|_| files.delete())?;

    let keeps = if args.digests { "each record's SHA-256" } else { "whole records" };
    let line = format!("Log          {} ({}; it keeps {keeps})", shown(&args.dir), args.origin);
    files.describe(&line, json!({ "origin": args.origin, "digests": args.digests }), args.json)
}
