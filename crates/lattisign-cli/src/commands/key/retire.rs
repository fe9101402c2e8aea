//! `key retire`.

use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::Result;

use crate::keys::{listing, origin};
use crate::ui::report::Outcome;

#[derive(clap::Args)]
pub struct Args {
    /// A key in the service at VAULT_ADDR
    #[arg(value_name = "vault://NAME")]
    key: PathBuf,
    /// The oldest version to keep. What is retired already stays so
    #[arg(long, value_name = "VERSION")]
    below: NonZeroU32,
    /// Report as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let key = origin::ask(&args.key, |client, name| client.retire_below(name, args.below.get()))?;
    listing::of_versions(&key, args.json)
}
