//! The arguments and steps that several commands share.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::thread::available_parallelism;

use anyhow::{Result, bail, ensure};
use lattisign_files::Access;
use lattisign_formats::words::shown;
use serde_json::Value;

use crate::io::input;
use crate::io::message::Kind;
use crate::io::output::Output;
use crate::io::overwrite::{protect, require_signatures, require_vacant};
use crate::keys::bound::Binding;
use crate::keys::load::{self, Holder, KeyHints};
use crate::ui::report::{Outcome, Report};

/// What every signing and verifying command takes.
#[derive(clap::Args)]
pub struct Common {
    /// The key file, in any form; or env:VARIABLE; or vault://[MOUNT/]NAME, in the service at VAULT_ADDR.
    /// To verify, a certificate, the private key or the URL of a JWK set serves too, and several -k
    /// or a set mean any of their keys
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
    pub fn key(&self) -> Result<&Path> {
        ensure!(self.keys.len() == 1, "signing takes one -k, not {}", self.keys.len());
        Ok(&self.keys[0])
    }

    pub fn holder(&self) -> Result<Holder> {
        load::holder(self.key()?, &self.hints)
    }

    pub fn threads(&self) -> usize {
        // Asking the system means reading files.
        static CORES: LazyLock<usize> =
            LazyLock::new(|| available_parallelism().map_or(1, usize::from));
        self.threads.map_or_else(|| *CORES, usize::from)
    }
}

/// What a file may hold in place of its message.
#[derive(clap::Args)]
pub struct StandIn {
    /// Each input is the message's --prehash digest already, as raw bytes, hex or base64
    #[arg(long, requires = "prehash", group = "mode")]
    pub digest: bool,
    /// Each input is a 64-byte external μ, which `lattisign mu` makes. It holds its own context
    #[arg(long, group = "mode", conflicts_with_all = ["context", "context_hex", "prehash"])]
    pub mu: bool,
}

impl StandIn {
    pub fn kind(&self, binding: &Binding) -> Kind {
        match binding.prehash {
            Some(hash) if self.digest => Kind::Digest(hash),
            _ if self.mu => Kind::Mu,
            _ => Kind::Message,
        }
    }
}

pub fn only<'a>(paths: &'a [PathBuf], rule: &str) -> Result<&'a Path> {
    match paths {
        [path] => Ok(path),
        _ => bail!("{rule}, not {}", paths.len()),
    }
}

/// Every file that a command reads.
pub fn inputs<'a>(common: &'a Common, paths: &'a [PathBuf]) -> impl Iterator<Item = &'a PathBuf> {
    paths.iter().chain(&common.keys).chain(&common.hints.passphrase_file)
}

/// The output of a command that reads `paths`. Without `force`, it replaces only older signatures.
pub fn create_output(
    target: Option<&Path>,
    common: &Common,
    paths: &[PathBuf],
    force: bool,
) -> Result<Output> {
    let named = target.unwrap_or(Path::new("-"));
    protect(named, inputs(common, paths), force)?;
    require_signatures(named, force)?;
    beside_json(target, common)
}

/// As [`create_output`], but without `force` it replaces nothing.
pub fn create_new_output(
    target: Option<&Path>,
    common: &Common,
    paths: &[PathBuf],
    force: bool,
) -> Result<Output> {
    let named = target.unwrap_or(Path::new("-"));
    protect(named, inputs(common, paths), true)?;
    require_vacant(named, force || input::len(named) == Some(0))?;
    beside_json(target, common)
}

/// Standard output cannot hold both the output and JSON.
fn beside_json(target: Option<&Path>, common: &Common) -> Result<Output> {
    let output = Output::create(target, Access::Shared)?;
    ensure!(
        !common.json || output.path().is_some(),
        "--json needs standard output for itself: add -o OUT"
    );
    Ok(output)
}

/// Finishes the output and sums up, on standard error if standard output held the data.
pub fn conclude(output: Output, json: bool, line: &str, mut summary: Value) -> Result<Outcome> {
    let path = output.path().map(Path::to_path_buf);
    output.finish()?;
    let wrote = path.as_deref().map(|path| format!(": wrote {}", shown(path))).unwrap_or_default();
    summary["output"] = path.as_deref().map(Path::to_string_lossy).into();
    let report = Report::new(json).aside_if(path.is_none());
    report.finish(Outcome::Success, &format!("{line}{wrote}"), summary)
}
