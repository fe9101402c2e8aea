//! The grammar of `key`.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};

use super::{Encryption, KeyHints};

#[derive(Subcommand)]
pub enum Key {
    /// Say what a key file is, its fingerprint, and which tools read it
    Inspect(Inspect),
    /// Write a key in another form
    Convert(Convert),
}

#[derive(Args)]
pub struct Inspect {
    /// The key file, or - for standard input
    pub file: PathBuf,
    /// Report as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub hints: KeyHints,
}

#[derive(Args)]
pub struct Convert {
    /// The key file, or - for standard input
    pub file: PathBuf,
    /// The form to write
    #[arg(long, value_name = "FORM")]
    pub to: Target,
    /// Where it goes [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// Write DER rather than PEM
    #[arg(long)]
    pub der: bool,
    /// Write the bare bytes of the seed, the expanded key or the public key
    #[arg(long, conflicts_with_all = ["der", "passphrase"])]
    pub raw: bool,
    /// Encrypt the result with this file's first line
    #[arg(long, value_name = "FILE", group = "passphrase")]
    pub new_passphrase_file: Option<PathBuf>,
    #[command(flatten)]
    pub encryption: Encryption,
    /// Replace a file that exists
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub hints: KeyHints,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Target {
    /// PKCS#8 with the seed, for OpenSSL and Python's cryptography
    Seed,
    /// PKCS#8 with the expanded key, for OpenSSL and Java
    Expanded,
    /// PKCS#8 with both, for OpenSSL
    Both,
    /// The public key, as a SubjectPublicKeyInfo or in its research scheme's own form
    Public,
    /// A private JSON Web Key
    Jwk,
    /// A public JSON Web Key
    PublicJwk,
}
