//! `key`.

mod convert;
mod documents;
mod inspect;
mod merge;
mod other_families;
mod readers;
mod retire;
mod rotate;

use anyhow::Result;

use crate::ui::report::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Say what a key file is, its fingerprint, and which tools read it; or describe certificates
    Inspect(inspect::Args),
    /// Write a key in another form
    Convert(convert::Args),
    /// Give a key in the service a new version, which signs from now on
    Rotate(rotate::Args),
    /// Stop the old versions of a key in the service from signing and verifying
    Retire(retire::Args),
}

pub fn run(command: &Command) -> Result<Outcome> {
    match command {
        Command::Inspect(args) => inspect::run(args),
        Command::Convert(args) => convert::run(args),
        Command::Rotate(args) => rotate::run(args),
        Command::Retire(args) => retire::run(args),
    }
}
