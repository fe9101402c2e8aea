//! `cert verify`.

use std::path::PathBuf;

use anyhow::Result;
use lattisign_formats::words::shown;
use lattisign_pki::{Certificate, Trust};
use serde_json::json;

use super::certificate_files;
use crate::io::input;
use crate::keys::certificates::{self, TrustArgs};
use crate::ui::report::{Outcome, Report, verdict};

#[derive(clap::Args)]
pub struct Args {
    /// Files of certificates, or folders of them. Each leaf in a file is verified, and the CAs beside it may serve as its chain
    #[arg(value_name = "CERT", required = true)]
    files: Vec<PathBuf>,
    /// Require a certificate for this DNS name or IP address
    #[arg(long, value_name = "HOST")]
    name: Option<String>,
    /// Report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    trust: TrustArgs,
}

/// A certificate with its path, or why it fails.
type Finding = (Option<Certificate>, Result<Vec<Certificate>, String>);

pub fn run(args: &Args) -> Result<Outcome> {
    input::at_most_one_dash(args.trust.inputs().chain(&args.files))?;
    let trust = args.name.as_deref().into_iter().try_fold(args.trust.load()?, Trust::host)?;
    let mut report = Report::new(args.json);
    let mut total = 0;
    let mut failed = 0;
    let mut first_failure = None;
    let mut unreadable = false;
    for file in &certificate_files("verify", &args.files)? {
        let findings = certificates::read(file).map(|bytes| verify_file(&trust, &bytes));
        unreadable |= findings.is_err();
        for (certificate, result) in
            findings.unwrap_or_else(|why| vec![(None, Err(format!("{why:#}")))])
        {
            total += 1;
            failed += usize::from(result.is_err());
            let path = Vec::from_iter(result.iter().flatten().map(ToString::to_string));
            let reason = result.err();
            if reason.is_some() && first_failure.is_none() {
                let subject = certificate.as_ref().map(|one| format!("{} in ", one.subject()));
                first_failure = Some(subject.unwrap_or_default() + &shown(file));
            }
            let line = match &reason {
                Some(why) => format!("{}: FAILED: {why}", shown(file)),
                None => format!("{}: OK: {}", shown(file), path.join(", issued by ")),
            };
            let entry = json!({
                "path": file.to_string_lossy(), "valid": reason.is_none(), "reason": reason, "chain": path,
                "subject": certificate.as_ref().map(Certificate::subject),
                "serial": certificate.map(|certificate| certificate.serial().to_string()),
            });
            report.add(Some(line), entry);
        }
        report.flush()?;
    }
    let mut line = verdict(failed, total, "certificate", args.trust.scope());
    // One bad line among a thousand good ones is easy to miss.
    line.extend(first_failure.filter(|_| total > 1).map(|first| format!("; the first is {first}")));
    let outcome = if unreadable { Outcome::Error } else { Outcome::of(failed) };
    report.finish(outcome, &line, json!({ "checked": total, "failed": failed }))
}

fn verify_file(trust: &Trust, file: &[u8]) -> Vec<Finding> {
    let finding = |(subject, path): (_, Result<_, lattisign_pki::Error>)| {
        (Some(subject), path.map_err(|why| why.to_string()))
    };
    match trust.verify_file(file) {
        Ok(all) => all.into_iter().map(finding).collect(),
        Err(why) => vec![(None, Err(why.to_string()))],
    }
}
