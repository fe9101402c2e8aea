//! The log that a command adds to.

use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use lattisign_formats::words::shown;
use lattisign_log::{ErrorKind, Log};

use crate::io::interrupt;
use crate::io::overwrite::is_same_file;
use crate::keys;

/// Long enough for another short `append` to finish.
const PATIENCE: Duration = Duration::from_secs(5);
const RETRY: Duration = Duration::from_millis(20);

#[derive(clap::Args)]
pub struct Writer {
    /// The log's private key
    #[arg(short, long, value_name = "NAME.key")]
    pub key: PathBuf,
    /// Have this policy's witnesses cosign each checkpoint
    #[arg(long, value_name = "FILE")]
    pub policy: Option<PathBuf>,
    /// The log's folder
    dir: PathBuf,
}

impl Writer {
    /// To add the lines of `input`.
    pub fn open(&self, input: &Path) -> Result<Log> {
        let is_key = is_same_file(input, &self.key);
        ensure!(!is_key, "{} is the private key, which must not be logged", shown(input));
        // So a limit on the size of files is an error, and no signal.
        interrupt::watch()?;
        let key = keys::log::private(&self.key)?;
        ensure!(
            !self.dir.is_file(),
            "{} is a file: the log's folder comes first",
            shown(&self.dir)
        );
        let deadline = Instant::now() + PATIENCE;
        let mut log = loop {
            match Log::open(&self.dir, &key) {
                Err(error) if error.kind() == ErrorKind::Busy && Instant::now() < deadline => {
                    sleep(RETRY)
                }
                opened => break opened?,
            }
        };
        if let Some(path) = &self.policy {
            log.require_witnesses(&keys::log::policy(path)?).with_context(|| shown(path))?;
        }
        Ok(log)
    }
}
