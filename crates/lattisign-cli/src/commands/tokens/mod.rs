//! What `jws` and `jwt` share.

pub mod signing;
pub mod verifying;

use std::path::PathBuf;
use std::slice::from_ref;

use crate::commands::common::{Common, inputs};

#[derive(clap::Args)]
pub struct Files {
    /// The input, or - for standard input
    pub file: PathBuf,
    /// Where the output goes [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Let OUT replace any file. Otherwise signing replaces only tokens, and verifying nothing
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    pub common: Common,
}

impl Files {
    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        inputs(&self.common, from_ref(&self.file))
    }
}
