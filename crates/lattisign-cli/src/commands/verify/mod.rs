//! `verify`, which has a module for each of its modes.

mod files;
mod lines;
mod manifest;

use std::path::PathBuf;

use anyhow::Result;
use lattisign::KeySet;

use crate::commands::common::{Common, StandIn, inputs, only};
use crate::io::input;
use crate::keys::bound::{Binding, Bound};
use crate::keys::load;
use crate::ui::report::Outcome;

pub const HELP: &str = "\
Examples:
  lattisign verify -k my.pub app.tar.gz                    reads app.tar.gz.sig
  lattisign verify -k my.pub --lines -s log.sigs log       names each line that fails
  lattisign verify -k my.pub --manifest dist/SHA512SUMS dist
  lattisign verify -k my.pub --manifest SHA512SUMS app.zip one file of a release
  lattisign verify -k old.pub -k new.pub app.tar.gz        under either key";

#[derive(clap::Args)]
pub struct Args {
    /// Files and folders, each file with its PATH.sig; or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Verify each line of one file against the list that -s names
    #[arg(long, group = "mode", requires = "signature")]
    lines: bool,
    /// Verify LIST against LIST.sig, then one whole folder or the files named against LIST
    #[arg(long, value_name = "LIST", group = "mode")]
    manifest: Option<PathBuf>,
    /// The signature of one file, as raw bytes, base64, hex or vault:v1:… [default: PATH.sig]
    #[arg(short, long, value_name = "SIG")]
    signature: Option<PathBuf>,
    #[command(flatten)]
    binding: Binding,
    #[command(flatten)]
    stand_in: StandIn,
    #[command(flatten)]
    common: Common,
}

impl Args {
    fn load_keys<'a>(&'a self, default_context: &'a str) -> Result<Bound<'a, KeySet>> {
        let keys = load::key_set(&self.common.keys, &self.common.hints)?;
        let bound =
            Bound::for_verifying(keys, &self.binding, default_context, self.common.threads())?;
        Ok(bound.for_mu(self.stand_in.mu))
    }
}

pub fn run(args: &Args) -> Result<Outcome> {
    let all_inputs = inputs(&args.common, &args.paths).chain(&args.signature).chain(&args.manifest);
    input::at_most_one_dash(all_inputs)?;
    match (&args.manifest, &args.signature) {
        (Some(list), _) => manifest::run(args, list),
        (None, Some(list)) if args.lines => {
            lines::run(args, list, only(&args.paths, "--lines takes one file")?)
        }
        (None, _) => files::run(args),
    }
}
