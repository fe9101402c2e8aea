//! The grammar and help of `compact`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use lattisign_compact::Algorithm;

use super::NewKeyFiles;

pub const WARNING: &str = "\
These are research schemes that have had no outside review. The signers of squirrels-1 and hufu-1 use \
floating point, and are not constant time. For real signatures use ML-DSA: `lattisign sign`.";

#[derive(Subcommand)]
pub enum Compact {
    /// Make a private key and its public key, of about a megabyte
    #[command(after_help = WARNING)]
    Keygen(Keygen),
    /// Sign a file of up to 1 GiB
    #[command(after_help = WARNING)]
    Sign(Sign),
    /// Read a public key once, and write the small SECRET state that verifies in its place
    #[command(after_help = WARNING)]
    Prepare(Prepare),
    /// Verify a signature with the public key, and add the extra data that a state needs
    #[command(after_help = WARNING)]
    Extend(Extend),
    /// Verify a signature with a state or with the public key
    #[command(after_help = WARNING)]
    Verify(Verify),
}

#[derive(Args)]
pub struct Keygen {
    /// squirrels-1, hufu-1 or lwe-1
    #[arg(long = "alg", value_name = "NAME")]
    pub algorithm: Algorithm,
    #[command(flatten)]
    pub files: NewKeyFiles,
}

#[derive(Args)]
pub struct Expected {
    /// The scheme that the key must be of: squirrels-1, hufu-1 or lwe-1 [default: told from the key]
    #[arg(long = "alg", value_name = "NAME")]
    pub algorithm: Option<Algorithm>,
}

#[derive(Args)]
pub struct Sign {
    /// The file, or - for standard input
    pub file: PathBuf,
    /// The private key
    #[arg(short, long, value_name = "NAME.key")]
    pub key: PathBuf,
    #[command(flatten)]
    pub expected: Expected,
    /// Write NIST's signed message, which holds the file too. lwe-1 has no such form
    #[arg(long)]
    pub attached: bool,
    /// Leave out the extra data, as the scheme's own programs do
    #[arg(long)]
    pub bare: bool,
    /// Where it goes [default: FILE.sig, FILE.sm for --attached, or standard output for -]
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// Replace a file that is not named .sig
    #[arg(long)]
    pub force: bool,
    /// Report as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Prepare {
    /// An authentic public key, or - for standard input. Repeat it to put several keys of one scheme
    /// under one secret: they then stand or fall together
    #[arg(short, long = "key", value_name = "PUB", required = true)]
    pub keys: Vec<PathBuf>,
    #[command(flatten)]
    pub expected: Expected,
    /// The state's file. Whoever reads or changes it can forge signatures that it accepts
    #[arg(short, long, value_name = "STATE")]
    pub output: PathBuf,
    /// The least soundness to prove against one forgery, such as 128, 192 or 256
    #[arg(long, value_name = "N", default_value_t = 128, value_parser = clap::value_parser!(u32).range(128..=512))]
    pub bits: u32,
    /// Add the keys to the state that is there, under its secret
    #[arg(long, conflicts_with_all = ["bits", "force"])]
    pub add: bool,
    /// Replace a file that exists
    #[arg(long)]
    pub force: bool,
    /// Report as JSON
    #[arg(long)]
    pub json: bool,
}

/// A message and its signature.
#[derive(Args)]
pub struct Signed {
    /// The file, or - for standard input
    pub file: PathBuf,
    /// Its signature [default: FILE.sig]
    #[arg(short, long, value_name = "SIG")]
    pub signature: Option<PathBuf>,
    /// FILE is NIST's signed message, which holds its signature
    #[arg(long, conflicts_with = "signature")]
    pub attached: bool,
}

#[derive(Args)]
pub struct Extend {
    /// The public key
    #[arg(short, long, value_name = "PUB")]
    pub key: PathBuf,
    #[command(flatten)]
    pub expected: Expected,
    #[command(flatten)]
    pub signed: Signed,
    /// Where the extended signature, or signed message, goes. It may replace the old one
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// Replace a file that is not named .sig
    #[arg(long)]
    pub force: bool,
    /// Report as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Verify {
    /// A state, or the public key
    #[arg(short, long, value_name = "STATE|PUB")]
    pub key: PathBuf,
    #[command(flatten)]
    pub expected: Expected,
    /// The key that must have signed, by its fingerprint or its first eight digits. A state of several keys needs this
    #[arg(long, value_name = "HEX")]
    pub signer: Option<String>,
    #[command(flatten)]
    pub signed: Signed,
    /// Report as JSON
    #[arg(long)]
    pub json: bool,
}
