//! A module for each thing that a user can type, with its arguments and help.

mod cert;
mod cms;
mod common;
mod compact;
mod cose;
mod demo;
pub mod git;
mod jws;
mod jwt;
mod key;
mod keygen;
mod log;
mod man;
mod mlwr;
mod mu;
mod opened;
mod overview;
mod serve;
mod sign;
mod tokens;
mod verify;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use self::overview::Overview;
use crate::keys;
use crate::ui::report::Outcome;
use crate::ui::terminal::print;

/// Sign and verify files, logs, releases and tokens with ML-DSA (FIPS 204)
#[derive(Parser)]
#[command(
    name = "lattisign",
    version,
    max_term_width = 100,
    group_by_job(),
    after_help = "\
Exit codes: 0 done, and every signature valid; 1 something that was checked failed: a signature, \
folder, log, token, certificate, request or encrypted file; 2 any other error.

LATTISIGN_BACKEND=portable|avx2|avx512|neon|neon-sha3 overrides the choice of vector instructions."
)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

/// Each line of help has at most 65 characters, so that the overview fits 80 columns.
#[derive(Subcommand)]
enum Command {
    /// Show how fast it signs and verifies, under a throwaway key
    Demo(demo::Args),
    /// Make a private key and its public key, or a key in the service
    #[command(after_help = keygen::HELP)]
    Keygen(keygen::Args),
    /// Inspect, convert, rotate and retire keys
    #[command(subcommand)]
    Key(key::Command),
    /// Sign files, the lines of a file, or a whole folder
    #[command(after_help = sign::HELP)]
    Sign(sign::Args),
    /// Verify what `sign` signed
    #[command(after_help = verify::HELP)]
    Verify(verify::Args),
    /// Hash a file to its external μ, which a signer takes in its place
    Mu(mu::Args),
    /// Keep a tamper-evident log, and prove any one record of it
    #[command(subcommand, after_help = log::HELP)]
    Log(log::Command),
    /// Sign and verify JWTs, with their expiry, issuer and audience
    #[command(subcommand, after_help = jwt::HELP)]
    Jwt(jwt::Command),
    /// Sign and verify JWS tokens of any payload, checking no claims
    #[command(subcommand)]
    Jws(jws::Command),
    /// Make, revoke and verify X.509 certificates
    #[command(subcommand, after_help = cert::HELP)]
    Cert(cert::Command),
    /// Sign and verify files as CMS (PKCS#7), or git commits
    #[command(subcommand, after_help = cms::HELP)]
    Cms(cms::Command),
    /// Sign and verify COSE_Sign1 messages
    #[command(subcommand)]
    Cose(cose::Command),
    /// Hold keys and sign over HTTP, with Vault's Transit API
    #[command(after_help = serve::HELP)]
    Serve(serve::Args),
    /// Encrypt age files with MLWR and X25519. Experimental
    #[command(subcommand, after_help = keys::mlwr::WARNING)]
    Mlwr(mlwr::Command),
    /// Verify under a megabyte key from a small state. Experimental
    #[command(subcommand, after_help = compact::WARNING)]
    Compact(compact::Command),
    /// Write a man page for each command
    #[command(after_help = man::HELP)]
    Man(man::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

pub fn run(cli: Cli) -> Result<Outcome> {
    lattisign::backend()?;
    match cli.command {
        Command::Demo(args) => demo::run(&args),
        Command::Keygen(args) => keygen::run(&args),
        Command::Sign(args) => sign::run(&args),
        Command::Verify(args) => verify::run(&args),
        Command::Mu(args) => mu::run(&args),
        Command::Log(command) => log::run(&command),
        Command::Jws(command) => jws::run(&command),
        Command::Jwt(command) => jwt::run(&command),
        Command::Cert(command) => cert::run(&command),
        Command::Cms(command) => cms::run(&command),
        Command::Cose(command) => cose::run(&command),
        Command::Key(command) => key::run(&command),
        Command::Serve(args) => serve::run(&args),
        Command::Mlwr(command) => mlwr::run(&command),
        Command::Compact(command) => compact::run(&command),
        Command::Man(args) => man::run(&args, Cli::command()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "lattisign", &mut script);
            print(&String::from_utf8_lossy(&script)).map(|()| Outcome::Success)
        }
    }
}
