//! `serve --tlog`, `serve --audit` and `serve --witness-key`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use lattisign_files::is_inside;
use lattisign_formats::words::shown;
use lattisign_log::{Contents, Log, Witness};
use lattisign_server::{Trail, Transparency};

use crate::keys::log::{key_or_policy, policy, private};

#[derive(clap::Args)]
#[group(id = "transparency")]
#[command(next_help_heading = "A tamper-evident log")]
pub struct Args {
    /// Add to this log, which `log init` made, and serve it under /v1/log
    #[arg(long, value_name = "DIR", requires = "tlog_key", conflicts_with = "read_only")]
    tlog: Option<PathBuf>,
    /// The log's private key
    #[arg(long, value_name = "FILE", requires = "tlog")]
    tlog_key: Option<PathBuf>,
    /// Have this policy's witnesses cosign each checkpoint
    #[arg(long, value_name = "FILE", requires = "tlog")]
    tlog_policy: Option<PathBuf>,
    /// Let anyone read the log, with no token
    #[arg(long, requires = "tlog")]
    tlog_public: bool,
    /// Record who signed what in this log, which `log init` made, before each reply
    #[arg(long, value_name = "DIR", requires = "audit_key")]
    audit: Option<PathBuf>,
    /// That log's private key
    #[arg(long, value_name = "FILE", requires = "audit")]
    audit_key: Option<PathBuf>,
    /// Be a witness under /v1/witness, with this key, which `log keygen` makes
    #[arg(long, value_name = "FILE", requires = "witness_for", conflicts_with = "read_only")]
    witness_key: Vec<PathBuf>,
    /// A log to witness: its verifier key, or a policy that lists several. This may be repeated
    #[arg(long, value_name = "FILE", requires = "witness_key")]
    witness_for: Vec<PathBuf>,
}

impl Args {
    /// A log's folder is made to be published.
    pub fn require_apart(&self, key_folder: &Path) -> Result<()> {
        let exposes = |log: &PathBuf| is_inside(&key_folder.join("token"), log);
        ensure!(
            !self.tlog.iter().chain(&self.audit).any(exposes),
            "--dir is inside the log's folder: put it elsewhere"
        );
        Ok(())
    }

    /// The witness keeps its memory in the key folder.
    pub fn open(&self, key_folder: &Path) -> Result<Transparency> {
        let log = self.tlog.as_deref().zip(self.tlog_key.as_deref());
        let log = log.map(|(folder, key)| self.open_log(folder, key)).transpose()?;
        let keys = self.witness_key.iter().map(|path| private(path)).collect::<Result<Vec<_>>>()?;
        let logs =
            self.witness_for.iter().map(|path| key_or_policy(path)).collect::<Result<Vec<_>>>()?;
        let witness =
            (!keys.is_empty()).then(|| Witness::open(key_folder.join("witness"), &keys, &logs));
        let audit = self.open_audit()?;
        Ok(Transparency { log, is_public: self.tlog_public, witness: witness.transpose()?, audit })
    }

    fn open_audit(&self) -> Result<Option<Trail>> {
        let Some((folder, key)) = self.audit.as_ref().zip(self.audit_key.as_ref()) else {
            return Ok(None);
        };
        let is_shared = |tlog: &PathBuf| same_file::is_same_file(tlog, folder).unwrap_or(false);
        ensure!(
            !self.tlog.iter().any(is_shared),
            "--audit needs a log of its own, to which no token can add"
        );
        let log = Log::open(folder, &private(key)?)?;
        ensure!(
            log.contents() == Contents::Records,
            "--audit needs a log that keeps records, and not digests"
        );
        Trail::open(log, folder).map(Some)
    }

    fn open_log(&self, folder: &Path, key: &Path) -> Result<Log> {
        let mut log = Log::open(folder, &private(key)?)?;
        if let Some(path) = &self.tlog_policy {
            log.require_witnesses(&policy(path)?).with_context(|| shown(path))?;
        }
        Ok(log)
    }
}
