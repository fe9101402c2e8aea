//! Loading certificates and revocation lists, and the flags that say whom to trust.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use jiff::Timestamp;
use lattisign::Zeroizing;
use lattisign_formats::words::shown;
use lattisign_pki::{Certificate, MAX_FILE_LEN, Purpose, RevocationList, Trust};

use crate::keys::origin;

/// A certificate's file often holds its private key too.
pub fn read(path: &Path) -> Result<Zeroizing<Vec<u8>>> {
    origin::read(path, MAX_FILE_LEN)
}

/// All that these files hold.
pub fn certificates(paths: &[PathBuf]) -> Result<Vec<Certificate>> {
    load(paths, Certificate::load_all)
}

pub fn lists(paths: &[PathBuf]) -> Result<Vec<RevocationList>> {
    load(paths, RevocationList::load_all)
}

fn load<T>(
    paths: &[PathBuf],
    parse: fn(&[u8]) -> Result<Vec<T>, lattisign_pki::Error>,
) -> Result<Vec<T>> {
    let mut all = Vec::new();
    for path in paths {
        all.extend(parse(&read(path)?).with_context(|| shown(path))?);
    }
    Ok(all)
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Whom to trust")]
pub struct TrustArgs {
    /// Trust these certificates, and those that they issue. Each of these flags may be repeated
    #[arg(long, value_name = "CERTS", required = true)]
    pub trust: Vec<PathBuf>,
    /// Intermediates that a path may run through
    #[arg(long, value_name = "CERTS")]
    pub chain: Vec<PathBuf>,
    /// Check revocation. Each issuer on a path then needs a list that is not stale
    #[arg(long, value_name = "CRLS")]
    pub crl: Vec<PathBuf>,
    /// Require server, client, code, mail, signing (code, mail or documents) or any
    /// [default: signing for CMS, server with --name, and otherwise any]
    #[arg(long, value_name = "PURPOSE")]
    pub purpose: Option<Purpose>,
    /// Judge as at this date (at midnight UTC) or RFC 3339 time [default: now]
    #[arg(long, value_name = "TIME", value_parser = time)]
    pub at: Option<SystemTime>,
}

impl TrustArgs {
    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.trust.iter().chain(&self.chain).chain(&self.crl)
    }

    pub fn load(&self) -> Result<Trust> {
        let mut trust = Trust::new(certificates(&self.trust)?).chain(certificates(&self.chain)?);
        if !self.crl.is_empty() {
            trust = trust.revocation_lists(lists(&self.crl)?);
        }
        let trust = self.purpose.into_iter().fold(trust, Trust::purpose);
        Ok(self.at.into_iter().fold(trust, Trust::at))
    }

    /// For a verification's last line.
    pub fn scope(&self) -> &'static str {
        if self.crl.is_empty() { "revocation not checked" } else { "revocation checked" }
    }
}

fn time(text: &str) -> Result<SystemTime, &'static str> {
    let midnight = if text.len() == "YYYY-MM-DD".len() { "T00:00:00Z" } else { "" };
    let time = format!("{text}{midnight}").parse::<Timestamp>();
    time.map(Into::into).or(Err("give such as 2027-01-31 or 2027-01-31T12:00:00Z"))
}

/// In RFC 3339's form, to the second.
pub fn shown_time(time: SystemTime) -> String {
    humantime::format_rfc3339_seconds(time).to_string()
}
