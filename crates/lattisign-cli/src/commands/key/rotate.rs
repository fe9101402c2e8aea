//! `key rotate`.

use std::path::PathBuf;

use anyhow::Result;
use lattisign_transit::Client;

use crate::keys::{listing, origin};
use crate::ui::report::Outcome;

#[derive(clap::Args)]
pub struct Args {
    /// A key in the service at VAULT_ADDR
    #[arg(value_name = "vault://NAME")]
    key: PathBuf,
    /// Report as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Outcome> {
    listing::of_versions(&origin::ask(&args.key, Client::rotate)?, args.json)
}
