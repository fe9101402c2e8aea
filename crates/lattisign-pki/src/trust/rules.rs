//! What each certificate on a path must meet.
//!
//! webpki checks no key usage, and nothing of an anchor. It takes the first list that it finds, and hashes
//! it anew for each certificate. The few checks that repeat its own are here to name the certificate.

use std::time::SystemTime;

use crate::error::{ErrorKind, Result, require};
use crate::x509::time;
use crate::{Certificate, Purpose, RevocationList, algorithm};

pub struct Rules<'a> {
    pub now: SystemTime,
    pub purpose: Purpose,
    pub lists: Option<&'a [RevocationList]>,
}

impl Rules<'_> {
    /// `path` ends at an anchor, and each signature on it is good.
    pub fn check(&self, path: &[Certificate]) -> Result<()> {
        let first = &path[0];
        algorithm::level(&first.body().key.algorithm).map_err(|why| why.at(first))?;
        let is_intermediate = first.is_ca() && path.len() > 1;
        for (below, issuer) in path[1..].iter().enumerate() {
            issuer.require_issuer(below + usize::from(is_intermediate))?;
        }
        for link in path.windows(2).rev() {
            require_understood(&link[0])?;
            self.require_not_revoked(&link[0], &link[1])?;
        }
        if let [only] = path {
            self.check_trusted_as_it_is(only)?;
        }
        path.iter().try_for_each(|each| each.require_in_date(self.now))?;

        if self.purpose == Purpose::Any {
            return Ok(());
        }
        first.require_signer()?;
        require!(
            self.purpose != Purpose::Code || !first.purposes().is_empty(),
            Untrusted,
            "{first}: it does not list the purpose code"
        );
        path.iter().try_for_each(|each| each.require_purpose(self.purpose))
    }

    fn check_trusted_as_it_is(&self, certificate: &Certificate) -> Result<()> {
        if !certificate.is_self_issued() {
            // With no issuer to check them against, lists are believed as far as they accuse.
            let issuer = &certificate.body().issuer;
            let lists =
                self.lists.into_iter().flatten().filter(|list| list.body().issuer == *issuer);
            return require_unlisted(certificate, lists);
        }
        let inner = &certificate.body().algorithm;
        certificate.signed().require_ml_dsa(inner).map_err(|why| why.at(certificate))?;
        let is_sound = certificate.is_issued_by(certificate);
        require!(is_sound, Untrusted, "{certificate}: its own signature does not match");
        Ok(())
    }

    fn require_not_revoked(&self, certificate: &Certificate, issuer: &Certificate) -> Result<()> {
        let Some(lists) = self.lists else { return Ok(()) };
        let lists = Vec::from_iter(lists.iter().filter(|list| list.is_issued_by(issuer)));
        require_unlisted(certificate, lists.iter().copied())?;
        issuer.require_list_signer()?;
        let why = match lists
            .iter()
            .filter_map(|list| list.body().next_update)
            .max_by_key(|due| due.to_date_time())
        {
            Some(due) if !time::is_past(due, self.now) => return Ok(()),
            Some(due) => format!("the list of {issuer} went stale at {due}"),
            None if lists.is_empty() => format!("none of the lists is signed by {issuer}"),
            None => format!("the list of {issuer} does not say how long it holds"),
        };
        Err(certificate.fault(ErrorKind::Untrusted, format_args!("it may be revoked, since {why}")))
    }
}

fn require_unlisted<'a>(
    certificate: &Certificate,
    mut lists: impl Iterator<Item = &'a RevocationList>,
) -> Result<()> {
    let serial = certificate.serial();
    match lists.find_map(|list| list.revoked_at(&serial)) {
        Some(time) => {
            Err(certificate.fault(ErrorKind::Revoked, format!("it was revoked at {time}")))
        }
        None => Ok(()),
    }
}

fn require_understood(certificate: &Certificate) -> Result<()> {
    let why = match webpki::EndEntityCert::try_from(&certificate.as_der().into()) {
        Ok(_) => return Ok(()),
        Err(webpki::Error::UnsupportedCriticalExtension) => {
            "it has a critical extension that is not understood".into()
        }
        Err(webpki::Error::UnsupportedCertVersion) => "it is not of X.509's version 3".into(),
        Err(other) => format!("it is damaged: {other}"),
    };
    Err(certificate.fault(ErrorKind::Untrusted, why))
}
