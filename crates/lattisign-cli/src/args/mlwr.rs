//! The grammar and help of `mlwr`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use lattisign_mlwr::ParameterSet;

use super::NewKeyFiles;

pub const WARNING: &str = "\
MLWR is a research design that has had no outside review. It is always paired with X25519, so a \
file is as safe as with age's X25519 keys. But its resistance to a quantum computer rests on MLWR \
alone, even beside recipients of another kind.";

#[derive(Subcommand)]
pub enum Mlwr {
    /// Make a private key and its public key
    #[command(after_help = WARNING)]
    Keygen(Keygen),
    /// Encrypt a file to one or more public keys
    #[command(after_help = WARNING)]
    Encrypt(Encrypt),
    /// Decrypt a file. Exits 1, and leaves no output file, for a wrong key or a damaged file
    #[command(after_help = WARNING)]
    Decrypt(Decrypt),
}

#[derive(Args)]
pub struct Keygen {
    /// p2, p3 or p4, from weakest to strongest
    #[arg(long, default_value = "p3")]
    pub set: ParameterSet,
    #[command(flatten)]
    pub files: NewKeyFiles,
}

#[derive(Args)]
pub struct Encrypt {
    /// A file of public keys, one to a line, or one key as age1lattisign1…. Repeat it, for up to 256 keys
    #[arg(short, long = "recipient", value_name = "NAME.pub", required = true)]
    pub recipients: Vec<PathBuf>,
    /// Write ASCII armour
    #[arg(short, long, alias = "armour")]
    pub armor: bool,
    #[command(flatten)]
    pub files: Files,
}

#[derive(Args)]
pub struct Decrypt {
    /// A file of private keys. Repeat it, for up to 256 keys
    #[arg(short, long = "key", short_alias = 'i', value_name = "NAME.key", required = true)]
    pub keys: Vec<PathBuf>,
    #[command(flatten)]
    pub files: Files,
}

#[derive(Args)]
pub struct Files {
    /// The input, or - for standard input
    #[arg(default_value = "-")]
    pub file: PathBuf,
    /// Where the output goes [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// Replace a file that exists
    #[arg(long)]
    pub force: bool,
}
