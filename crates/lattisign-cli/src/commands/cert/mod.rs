//! `cert`.

mod crl;
mod issue;
mod request;
mod root;
mod verify;

use std::path::PathBuf;

use anyhow::Result;

use crate::commands::common::{Common, create_new_output};
use crate::io::output::Output;
use crate::io::sources::{Skips, find_to};
use crate::keys::origin::Origin;
use crate::ui::report::Outcome;

/// What else lies in a folder of certificates.
const NOT_CERTIFICATES: Skips =
    Skips { in_folders: &[".csr", ".req", ".p10", ".crl", ".key", ".pub"], beside_another: &[] };

pub const HELP: &str = "\
Example:
  lattisign keygen -o root.key
  lattisign cert root -k root.key --subject 'Example Root' -o root.crt
  lattisign keygen -o web.key
  lattisign cert request -k web.key --subject web --dns localhost -o web.csr
  lattisign cert issue -k root.key --issuer root.crt --profile server web.csr
  lattisign cert verify --trust root.crt --name localhost web.crt
  lattisign cert crl -k root.key --issuer root.crt --revoke web.crt -o root.crl

`lattisign key inspect` shows what a certificate, a request or a revocation list says.";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a root CA's certificate
    Root(root::Args),
    /// Ask for a certificate for a key
    Request(request::Args),
    /// Turn requests into certificates, as a batch
    Issue(issue::Args),
    /// Revoke certificates, in a CA's next revocation list
    Crl(crl::Args),
    /// Check that certificates lead to a trusted one
    Verify(verify::Args),
}

pub fn run(command: &Command) -> Result<Outcome> {
    match command {
        Command::Root(args) => root::run(args),
        Command::Request(args) => request::run(args),
        Command::Issue(args) => issue::run(args),
        Command::Crl(args) => crl::run(args),
        Command::Verify(args) => verify::run(args),
    }
}

/// What the commands that write one file take.
#[derive(clap::Args)]
struct Writing {
    /// Where it goes, as PEM [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Replace a file that exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    common: Common,
}

impl Writing {
    fn create(&self, inputs: &[PathBuf]) -> Result<Output> {
        create_new_output(self.output.as_deref(), &self.common, inputs, self.force)
    }
}

/// The variables and files named, and the certificates' files in the folders named.
fn certificate_files(verb: &str, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let is_variable = |path: &PathBuf| matches!(Origin::of(path), Origin::Variable(_));
    let (mut found, files): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(is_variable);
    if !files.is_empty() {
        found.extend(find_to(verb, &files, NOT_CERTIFICATES)?.into_iter().map(|file| file.path));
    }
    Ok(found)
}
