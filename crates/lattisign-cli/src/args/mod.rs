//! The command line's grammar and help.

pub mod compact;
pub mod jws;
pub mod key;
pub mod mlwr;
pub mod serve;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::thread::available_parallelism;

use clap::{Args, Parser, Subcommand, ValueEnum};
use lattisign::{Algorithm, Prehash};

/// Sign and verify files, logs, releases and tokens with ML-DSA (FIPS 204)
#[derive(Parser)]
#[command(
    name = "lattisign",
    version,
    max_term_width = 100,
    after_help = "\
Exit codes: 0 done, and every signature valid; 1 a signature is invalid or missing, a folder \
differs from its manifest, or a file does not decrypt; 2 any other error.

LATTISIGN_BACKEND=portable|avx2|avx512|neon|neon-sha3 overrides the choice of vector instructions."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Sign and verify some records under a throwaway key, and show how fast
    Demo(Demo),
    /// Make a private key and its public key
    Keygen(Keygen),
    /// Sign files, the lines of a file, or a whole folder
    #[command(after_help = "\
Examples:
  lattisign sign -k my.key app.tar.gz                      writes app.tar.gz.sig
  lattisign sign -k my.key --lines -o log.sigs log         one signature for each line
  lattisign sign -k my.key --manifest dist/SHA512SUMS dist one signature for the folder")]
    Sign(Sign),
    /// Verify what `sign` signed
    #[command(after_help = "\
Examples:
  lattisign verify -k my.pub app.tar.gz                    reads app.tar.gz.sig
  lattisign verify -k my.pub --lines -s log.sigs log       names each line that fails
  lattisign verify -k my.pub --manifest dist/SHA512SUMS dist
  lattisign verify -k old.pub -k new.pub app.tar.gz        under either key")]
    Verify(Verify),
    /// Compute a file's external μ: the 64 bytes that a signer needs in place of the file
    Mu(Mu),
    /// Sign and verify compact JWS tokens (RFC 9964), one to a line
    #[command(subcommand)]
    Jws(jws::Jws),
    /// Inspect and convert key files
    #[command(subcommand)]
    Key(key::Key),
    /// Sign and verify over HTTP, with the API of Vault's and OpenBao's Transit
    #[command(after_help = serve::HELP)]
    Serve(serve::Serve),
    /// Encrypt files with MLWR and X25519, in the age format. Experimental
    #[command(subcommand, after_help = mlwr::WARNING)]
    Mlwr(mlwr::Mlwr),
    /// Verify megabyte-key lattice signatures from a small secret state. Experimental
    #[command(subcommand, after_help = compact::WARNING)]
    Compact(compact::Compact),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Demo {
    /// Sign each line of this file [default: built-in records]
    pub file: Option<PathBuf>,
    /// ml-dsa-44, ml-dsa-65 or ml-dsa-87; or dilithium2, 3 or 5, which are not ML-DSA
    #[arg(long = "alg", value_name = "NAME", default_value = "ml-dsa-65")]
    pub algorithm: Algorithm,
}

#[derive(Args)]
pub struct NewKeyFiles {
    /// The private key's file. The public key goes beside it, as NAME.pub
    #[arg(short, long, value_name = "NAME.key")]
    pub output: PathBuf,
    /// Replace files that exist
    #[arg(long)]
    pub force: bool,
    /// Report as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Keygen {
    #[command(flatten)]
    pub files: NewKeyFiles,
    /// ml-dsa-44, ml-dsa-65 or ml-dsa-87; or dilithium2, 3 or 5, which are not ML-DSA
    #[arg(long = "alg", value_name = "NAME", default_value = "ml-dsa-65")]
    pub algorithm: Algorithm,
    /// Encrypt the private key with this file's first line
    #[arg(long, value_name = "FILE", group = "passphrase")]
    pub passphrase_file: Option<PathBuf>,
    #[command(flatten)]
    pub encryption: Encryption,
}

#[derive(Args)]
pub struct Encryption {
    /// Encrypt the private key, asking for a passphrase
    #[arg(long, group = "passphrase")]
    pub encrypt: bool,
    /// How to hash the passphrase [default: pbkdf2]
    #[arg(long, requires = "passphrase")]
    pub kdf: Option<Kdf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Kdf {
    Pbkdf2,
    Scrypt,
}

/// What a key file may not say itself.
#[derive(Args)]
#[command(next_help_heading = "Reading the key")]
pub struct KeyHints {
    /// The algorithm of a raw, hex or base64 key: ml-dsa-44, ml-dsa-65 or ml-dsa-87; or
    /// dilithium2, 3 or 5 for a round-3.1 key
    #[arg(long = "alg", value_name = "NAME")]
    pub algorithm: Option<Algorithm>,
    /// Decrypt the key with this file's first line [default: ask on the terminal]
    #[arg(long, value_name = "FILE")]
    pub passphrase_file: Option<PathBuf>,
    /// The key to take from a JWK set
    #[arg(long, value_name = "ID", allow_hyphen_values = true)]
    pub kid: Option<String>,
}

/// What every signing and verifying command takes.
#[derive(Args)]
pub struct Common {
    /// The key file, in any form. To verify, a certificate or the private key serves too, and
    /// several -k or a JWK set mean any of their keys
    #[arg(short, long = "key", value_name = "KEY", required = true)]
    pub keys: Vec<PathBuf>,
    /// The most threads to use [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Report as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub hints: KeyHints,
}

impl Common {
    /// The one key that signing takes.
    pub fn key(&self) -> anyhow::Result<&Path> {
        anyhow::ensure!(self.keys.len() == 1, "signing takes one -k, not {}", self.keys.len());
        Ok(&self.keys[0])
    }

    pub fn threads(&self) -> usize {
        // Asking the system means reading files.
        static CORES: LazyLock<usize> =
            LazyLock::new(|| available_parallelism().map_or(1, usize::from));
        self.threads.map_or_else(|| *CORES, usize::from)
    }
}

/// What a signature is bound to, beside its message.
#[derive(Args)]
pub struct Binding {
    /// The signatures' purpose, in up to 255 bytes [default: empty for files, lattisign-lines-v1 for
    /// --lines, lattisign-manifest-v1 for --manifest]
    #[arg(long, value_name = "TEXT")]
    context: Option<String>,
    /// A context of any bytes, in hex
    #[arg(long, value_name = "HEX", conflicts_with = "context", value_parser = from_hex)]
    context_hex: Option<Box<[u8]>>,
    /// Use HashML-DSA with this hash, such as sha512 or shake256. Both sides must give it
    #[arg(long, value_name = "HASH")]
    pub prehash: Option<Prehash>,
}

impl Binding {
    pub fn context(&self) -> Option<&[u8]> {
        self.context_hex.as_deref().or(self.context.as_deref().map(str::as_bytes))
    }
}

fn from_hex(digits: &str) -> Result<Box<[u8]>, hex::FromHexError> {
    hex::decode(digits).map(Into::into)
}

/// What a file may hold in place of its message.
#[derive(Args)]
pub struct StandIn {
    /// Each input is the message's --prehash digest already, as raw bytes, hex or base64
    #[arg(long, requires = "prehash", conflicts_with_all = ["lines", "manifest"])]
    pub digest: bool,
    /// Each input is a 64-byte external μ, which `lattisign mu` makes. It holds its own context
    #[arg(long, conflicts_with_all = ["lines", "manifest", "context", "context_hex", "prehash", "digest"])]
    pub mu: bool,
}

#[derive(Args)]
pub struct Mu {
    /// The message, or - for standard input
    pub file: PathBuf,
    /// The signer's public key
    #[arg(short, long, value_name = "KEY")]
    pub key: PathBuf,
    /// Where the 64 raw bytes go [default: standard output, as hex if that is a terminal]
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub binding: Binding,
    /// Let the output replace a file that holds no μ
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub hints: KeyHints,
}

#[derive(Args)]
pub struct Sign {
    /// Files and folders, each file getting PATH.sig; or - for standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Sign each line of one file, writing one base64 signature to a line
    #[arg(long)]
    pub lines: bool,
    /// Sign one folder as a whole: write its SHA-512 digests to OUT, and one signature to OUT.sig
    #[arg(long, value_name = "OUT", conflicts_with_all = ["lines", "output"])]
    pub manifest: Option<PathBuf>,
    /// Where the signatures of one file go [default: PATH.sig, or standard output for --lines and -]
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub binding: Binding,
    #[command(flatten)]
    pub stand_in: StandIn,
    #[command(flatten)]
    pub manner: Manner,
    /// Let the output replace a file that holds no signatures
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Verify {
    /// Files and folders, each file with its PATH.sig; or - for standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Verify each line of one file against the list that -s names
    #[arg(long, requires = "signature")]
    pub lines: bool,
    /// Verify LIST against LIST.sig, then one whole folder or the files named against LIST
    #[arg(long, value_name = "LIST", conflicts_with = "lines")]
    pub manifest: Option<PathBuf>,
    /// The signature of one file, as raw bytes, base64, hex or vault:v1:… [default: PATH.sig]
    #[arg(short, long, value_name = "SIG")]
    pub signature: Option<PathBuf>,
    #[command(flatten)]
    pub binding: Binding,
    #[command(flatten)]
    pub stand_in: StandIn,
    #[command(flatten)]
    pub common: Common,
}

/// Choices of the signer's that a verifier need not know.
#[derive(Args, Clone, Copy)]
pub struct Manner {
    /// Use no randomness, so that a message always gets the same signature
    #[arg(long)]
    pub deterministic: bool,
    /// Verify each signature before writing it, against hardware faults
    #[arg(long)]
    pub verify_after_signing: bool,
}
