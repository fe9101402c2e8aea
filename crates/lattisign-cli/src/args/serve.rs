//! The grammar of `lattisign serve`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use lattisign_server::Mount;

pub const HELP: &str = r#"Example:
  lattisign serve --dir keys &
  api() { curl -H "X-Vault-Token: $(cat keys/token)" "http://127.0.0.1:8200/v1/transit/$1" -d "$2"; }
  api keys/app '{"type": "mldsa-65"}'
  api sign/app '{"input": "aGVsbG8="}'

Each line of the token file reads TOKEN [ops=sign,verify,manage] [keys=a,b]. A token has at least 32 characters, and a bare one may do everything."#;

#[derive(Args)]
pub struct Serve {
    /// The folder of key files. It is made if need be
    #[arg(long, value_name = "DIR")]
    pub dir: PathBuf,
    /// Where to listen. Beyond loopback, this needs TLS or --allow-plain-http
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8200")]
    pub listen: String,
    /// Serve the keys under /v1/PATH, such as team/release
    #[arg(long, value_name = "PATH", default_value_t)]
    pub mount: Mount,
    /// Who may do what. If it is missing, it is made with one random token [default: DIR/token]
    #[arg(long, value_name = "FILE")]
    pub token_file: Option<PathBuf>,
    /// Encrypt and decrypt the key files with this file's first line
    #[arg(long, value_name = "FILE")]
    pub passphrase_file: Option<PathBuf>,
    /// Write nothing, and follow the changes of the server that does. Any number may share DIR
    #[arg(long)]
    pub read_only: bool,
    /// Serve HTTPS with this certificate and its chain, as PEM
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    pub tls_cert: Option<PathBuf>,
    /// The certificate's private key: ML-DSA, ECDSA, Ed25519 or RSA
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    pub tls_key: Option<PathBuf>,
    /// Serve beyond loopback without TLS, as behind a proxy that adds it
    #[arg(long, conflicts_with = "tls_cert")]
    pub allow_plain_http: bool,
    /// Verify each signature before releasing it, against hardware faults
    #[arg(long)]
    pub verify_after_signing: bool,
    /// How much to log on standard error
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    pub log: Log,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Log {
    /// Damaged key files and the server's own failures
    Error,
    /// Also refused tokens
    Warn,
    /// Also starting, stopping and changes to keys
    Info,
    /// Every request
    Debug,
}
