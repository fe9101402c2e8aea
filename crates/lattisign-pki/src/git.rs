//! What git expects of its `gpg.x509.program`: CMS, and the status lines of `gpgsm`. It has no stable API.

#![allow(missing_docs)]

use std::io::Read;
use std::time::{SystemTime, UNIX_EPOCH};

use crate::cms::{Content, Message, Signer};
use crate::error::{Error, ErrorKind, Result, require};
use crate::x509::time;
use crate::{Certificate, Trust, armour};

/// For a signature that cannot be judged.
const NO_SIGNER: &str = "0";

pub struct Signed {
    pub signature: String,
    pub status: String,
}

pub fn sign(signer: &Signer, payload: impl Read) -> Result<Signed> {
    let message = signer.sign_batch(&[Content::detached(payload)?])?.remove(0);
    let fingerprint = signer.certificate().fingerprint();
    let created = format!("SIG_CREATED D 0 10 00 {} {fingerprint}", seconds(SystemTime::now()));
    Ok(Signed {
        // git stores any label, but later verifies only this one.
        signature: armour::pem("SIGNED MESSAGE", &message),
        status: status(&["BEGIN_SIGNING", &created]),
    })
}

pub struct Judged {
    pub status: String,
    /// The signer, or why the signature fails.
    pub result: Result<Certificate>,
}

/// git passes on `GOODSIG` whatever the trust, so only a trusted signer gets that.
pub fn verify(trust: &Trust, signature: &[u8], payload: impl Read) -> Judged {
    judge(trust, signature, payload).unwrap_or_else(|why| failed(why, None))
}

/// The status for when there is nothing to judge by.
pub fn unjudged() -> String {
    undefined(NO_SIGNER)
}

fn judge(trust: &Trust, signature: &[u8], payload: impl Read) -> Result<Judged> {
    let verdicts = Message::load(signature)?.verify_detached(trust, payload)?;
    let [verdict] = &Vec::from_iter(verdicts.iter())[..] else {
        return Err(ErrorKind::Malformed.because("it has several signers, and git takes one"));
    };
    if let Some(why) = verdict.error() {
        return Ok(failed(why.clone(), verdict.certificate()));
    }
    // Or the key's plain signature of any file would serve as one of a commit.
    require!(verdict.has_attributes, Malformed, "it has no signed attributes");
    let claimed = verdict.claimed_time().unwrap_or(UNIX_EPOCH);
    let signer = verdicts.into_result()?.signers()[0].clone();
    let fingerprint = signer.fingerprint();
    let date = time::encode(claimed)?.to_string();
    let lines = [
        "NEWSIG",
        &format!("GOODSIG {fingerprint} {signer}"),
        &format!("VALIDSIG {fingerprint} {} {}", &date[.."YYYY-MM-DD".len()], seconds(claimed)),
        "TRUST_FULLY 0 shell",
    ];
    Ok(Judged { status: status(&lines), result: Ok(signer) })
}

fn failed(why: Error, signer: Option<&Certificate>) -> Judged {
    let word = match why.kind() {
        ErrorKind::InvalidSignature => Some("BADSIG"),
        ErrorKind::Expired => Some("EXPKEYSIG"),
        ErrorKind::Revoked => Some("REVKEYSIG"),
        _ => None,
    };
    let fingerprint = signer.map_or(NO_SIGNER.into(), Certificate::fingerprint);
    let status = match word.zip(signer) {
        Some((word, signer)) => {
            status(&["NEWSIG", &format!("{word} {fingerprint} {signer}"), "TRUST_NEVER 0 shell"])
        }
        None => undefined(&fingerprint),
    };
    Judged { status, result: Err(why) }
}

/// With no line about trust, git 2.39 passes any `gpg.minTrustLevel`.
fn undefined(fingerprint: &str) -> String {
    status(&["NEWSIG", &format!("ERRSIG {fingerprint} 0 10 00 0 9"), "TRUST_UNDEFINED 0 shell"])
}

fn status(lines: &[&str]) -> String {
    lines.iter().map(|line| format!("[GNUPG:] {line}\n")).collect()
}

fn seconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}
