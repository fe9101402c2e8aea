//! Whether a certificate leads to a trusted one.
//!
//! `webpki` finds and validates a leaf's path. `rules` adds what it leaves out, and `candidates` finds
//! which certificate to blame, since its errors name none.

mod candidates;
mod rules;
mod validation;

use std::collections::HashSet;
use std::time::SystemTime;

use lattisign::{KeySet, VerifyingKey};
use rustls::pki_types::ServerName;

use self::candidates::{Candidates, Pool};
use self::rules::Rules;
use crate::error::{ErrorKind, Result, require};
use crate::{Certificate, Purpose, RevocationList};

/// A certificate, and its path or why it has none.
type Finding = (Certificate, Result<Vec<Certificate>>);

/// Whom to trust, and for what. Every signature on a path must be ML-DSA.
#[derive(Clone, Debug)]
#[must_use]
pub struct Trust {
    anchors: Pool,
    intermediates: Pool,
    /// Nothing if revocation is not checked.
    lists: Option<Vec<RevocationList>>,
    time: Option<SystemTime>,
    purpose: Option<Purpose>,
    host: Option<ServerName<'static>>,
}

impl Trust {
    /// Trusts these certificates, and those that they issue.
    pub fn new(anchors: impl IntoIterator<Item = Certificate>) -> Self {
        Self {
            anchors: Pool::default().with(anchors),
            intermediates: Pool::default(),
            lists: None,
            time: None,
            purpose: None,
            host: None,
        }
    }

    /// Adds certificates that a path may run through. They are not trusted for themselves.
    pub fn chain(self, certificates: impl IntoIterator<Item = Certificate>) -> Self {
        Self { intermediates: self.intermediates.with(certificates), ..self }
    }

    /// Checks revocation, against these lists and any given before. Each issuer on a path then needs one that is not stale.
    pub fn revocation_lists(mut self, lists: impl IntoIterator<Item = RevocationList>) -> Self {
        self.lists.get_or_insert_default().extend(lists);
        self
    }

    /// Judges dates as at this time, and not by the clock. What a list revokes is revoked at any time.
    pub fn at(self, time: SystemTime) -> Self {
        Self { time: Some(time), ..self }
    }

    /// Requires this purpose. The default is `Any`, but `Server` with a host, and `Signing` for CMS.
    pub fn purpose(self, purpose: Purpose) -> Self {
        Self { purpose: Some(purpose), ..self }
    }

    /// Requires a certificate for this DNS name or IP address.
    pub fn host(self, name: &str) -> Result<Self> {
        let unfit =
            |_| ErrorKind::Argument.because("a host is a DNS name in ASCII, or an IP address");
        Ok(Self { host: Some(ServerName::try_from(name).map_err(unfit)?.to_owned()), ..self })
    }

    /// The path from the certificate to a trusted one, with both ends.
    pub fn verify(&self, certificate: &Certificate) -> Result<Vec<Certificate>> {
        let usual = if self.host.is_some() { Purpose::Server } else { Purpose::Any };
        self.verify_with(certificate, &[], usual)
    }

    /// For the front ends: a verdict on each of a file's leaves, with its CAs as their chain, or on each CA if it has no leaf.
    #[doc(hidden)]
    pub fn verify_file(&self, file: &[u8]) -> Result<Vec<Finding>> {
        let all = Certificate::load_all(file)?;
        let first = all[0].clone();
        let (authorities, leaves): (Vec<_>, Vec<_>) = all.into_iter().partition(Certificate::is_ca);
        let trust = self.clone().chain(authorities.clone());
        let subjects = if leaves.is_empty() { authorities } else { leaves };
        let judge = |subject: Certificate| (subject.clone(), trust.verify(&subject));
        let findings = Vec::from_iter(subjects.into_iter().map(judge));
        if findings.iter().any(|(_, path)| path.is_err()) {
            return Ok(findings);
        }

        // The file may next be loaded as a key, so a good leaf must not vouch for a stranger beside it.
        let verified = || findings.iter().flat_map(|(_, path)| path).flatten();
        require!(
            verified().any(|one| *one == first),
            Untrusted,
            "{first}: it is first in the file, and on no leaf's path"
        );
        require!(
            have_all(verified(), &KeySet::load(file).unwrap_or_default()),
            Untrusted,
            "the file also gives a key that none of its certificates has"
        );
        Ok(findings)
    }

    pub(crate) fn verify_with(
        &self,
        certificate: &Certificate,
        carried: &[Certificate],
        usual: Purpose,
    ) -> Result<Vec<Certificate>> {
        let rules = Rules {
            now: self.time.unwrap_or_else(SystemTime::now),
            purpose: self.purpose.unwrap_or(usual),
            lists: self.lists.as_deref(),
        };
        let candidates = Candidates::of(certificate, &self.anchors, &self.intermediates, carried)?;
        let checked = |path: Vec<Certificate>| rules.check(&path).map(|()| path);
        let path = if self.anchors.named(&certificate.body().subject).contains(certificate) {
            checked(vec![certificate.clone()])?
        } else if certificate.is_ca() {
            // webpki takes only leaves, so no name constraint is checked here, and nothing may be granted.
            let is_only_asked_about = rules.purpose == Purpose::Any && usual == Purpose::Any;
            require!(
                is_only_asked_about,
                Untrusted,
                "{certificate}: it is a CA, which only issues"
            );
            checked(candidates.likely_path(certificate, rules.now)?)?
        } else {
            validation::path(certificate, &candidates, &rules)?
        };
        self.host.iter().try_for_each(|host| validation::require_host(certificate, host))?;
        Ok(path)
    }

    pub(crate) fn known(&self) -> impl Iterator<Item = &Certificate> {
        self.intermediates.all().iter().chain(self.anchors.all())
    }
}

/// Whether each key is one of these certificates'. Preparing a certificate's key is dear, so it is done at most once.
fn have_all<'a>(certificates: impl Iterator<Item = &'a Certificate>, keys: &KeySet) -> bool {
    let identity = |key: &VerifyingKey| (key.algorithm(), key.as_bytes().to_vec());
    let mut missing: HashSet<_> = keys.iter().map(|(key, _)| identity(key)).collect();
    let mut own = certificates.filter_map(|certificate| certificate.verifying_key().ok());
    while !missing.is_empty() {
        let Some(key) = own.next() else { return false };
        missing.remove(&identity(&key));
    }
    true
}
