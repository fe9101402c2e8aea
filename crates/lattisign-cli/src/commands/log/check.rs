//! `log check`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use lattisign_formats::words::{cannot_read, shown};
use lattisign_log::{Contents, Proof, lines};
use serde_json::json;

use crate::io::input;
use crate::keys::log::{Trust, read_text};
use crate::ui::report::{Outcome, Report};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    trust: Trust,
    /// What `log prove` wrote
    #[arg(long, value_name = "FILE")]
    proof: PathBuf,
    /// The log keeps only each record's SHA-256, as `log init --digests` chose
    #[arg(long)]
    digests: bool,
    /// Report as JSON
    #[arg(long)]
    pub json: bool,
    /// The record, with or without its line's end, or - for standard input
    file: PathBuf,
}

pub fn run(args: &Args) -> Result<Outcome> {
    input::at_most_one_dash([args.trust.file(), &args.proof, &args.file])?;
    let policy = args.trust.load()?;
    let proof = Proof::load(&*read_text(&args.proof)?).with_context(|| shown(&args.proof))?;
    let record =
        lines::Record::read(input::open(&args.file)?).with_context(|| cannot_read(&args.file))?;
    let contents = if args.digests { Contents::Digests } else { Contents::Records };
    let verdict = record.verify(&proof, &policy, contents);
    let checkpoint = match (proof.is_of_digest(), args.digests) {
        (true, false) => {
            verdict.context("the proof says that its log keeps digests, so try --digests")?
        }
        (false, true) => verdict.context("the proof does not say that its log keeps digests")?,
        _ => verdict?,
    };

    let index = proof.index();
    let origin = checkpoint.origin();
    let size = checkpoint.size();
    let what = if args.digests { "the SHA-256 of " } else { "" };
    let line = format!(
        "Verified: {what}{} is record {index} of {origin}, signed at size {size}",
        shown(&args.file)
    );
    let summary =
        json!({ "origin": origin, "size": size, "index": index, "checked": 1, "failed": 0 });
    Report::new(args.json).finish(Outcome::Success, &line, summary)
}
