//! The grammar of `jws`.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::{Common, Manner};

#[derive(Subcommand)]
pub enum Jws {
    /// Turn each line of FILE, as a payload, into a token
    Sign(JwsSign),
    /// Check the signature of each token in FILE, and write out the payloads. Claims such as exp,
    /// nbf and aud are NOT checked
    Verify(JwsVerify),
}

#[derive(Args)]
pub struct JwsSign {
    /// Add this "typ" to each header, such as JWT
    #[arg(long, value_name = "TEXT")]
    pub typ: Option<String>,
    /// Sign all of FILE as one payload, and leave it out of the token
    #[arg(long)]
    pub detached: bool,
    #[command(flatten)]
    pub manner: Manner,
    #[command(flatten)]
    pub files: JwsFiles,
}

#[derive(Args)]
pub struct JwsVerify {
    /// The payload of detached tokens: all of this file. Nothing is written out
    #[arg(long, value_name = "FILE", conflicts_with = "output")]
    pub payload: Option<PathBuf>,
    #[command(flatten)]
    pub files: JwsFiles,
}

#[derive(Args)]
pub struct JwsFiles {
    /// The input, or - for standard input
    pub file: PathBuf,
    /// Where the output goes [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// Let the output replace any file. Otherwise only new tokens replace old ones
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub common: Common,
}
