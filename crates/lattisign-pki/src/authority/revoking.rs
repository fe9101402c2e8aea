//! An authority's next revocation list.

use std::collections::BTreeSet;
use std::time::SystemTime;

use der::asn1::Uint;
use der::oid::AssociatedOid;
use x509_cert::Version;
use x509_cert::ext::pkix::{CrlNumber, CrlReason};

use super::{Authority, profile, unfit};
use crate::error::{OrDamaged, Result, require};
use crate::x509::extensions::{self, NOT_CRITICAL};
use crate::x509::revocation::{Body, Entry};
use crate::x509::signed::Signed;
use crate::x509::time::{self, Time};
use crate::{Certificate, RevocationList, RevocationReason, Serial};

impl Authority<'_> {
    /// The serials of certificates that this authority issued. Another's would revoke nothing, and is an error.
    ///
    /// Its own certificate is passed over among others, since a chain's file has it after the leaf.
    pub fn serials_of(&self, certificates: &[Certificate]) -> Result<Vec<Serial>> {
        let own = &self.certificate;
        let mut serials = Vec::new();
        for issued in certificates.iter().filter(|other| *other != own) {
            require!(issued.is_issued_by(own), Argument, "{issued}: {own} did not issue it");
            serials.push(issued.serial());
        }
        let is_only_own = serials.is_empty() && !certificates.is_empty();
        require!(!is_only_own, Argument, "{own}: a CA cannot revoke its own certificate");
        Ok(serials)
    }

    /// A list of all that `previous` revoked, and of `serials` too. It goes stale after `days`.
    ///
    /// Give the latest list as `previous` unless this is the first, or what that revoked is valid again.
    /// One that is listed already keeps its date, and takes any new reason.
    pub fn revoke(
        &self,
        previous: Option<&RevocationList>,
        serials: &[Serial],
        reason: RevocationReason,
        days: u32,
    ) -> Result<RevocationList> {
        let now = SystemTime::now();
        self.certificate.require_in_date(now).map_err(unfit)?;
        self.certificate.require_list_signer().map_err(unfit)?;
        let start = time::encode(time::backdated(now))?;
        let end = time::encode(time::days_after(now, days)?)?;
        let body = self.list_body(previous, serials, reason, start, end)?;
        RevocationList::of(Signed::sign(&self.signer(), &body.algorithm, &body)?)
    }

    pub(crate) fn list_body(
        &self,
        previous: Option<&RevocationList>,
        serials: &[Serial],
        reason: RevocationReason,
        start: Time,
        end: Time,
    ) -> Result<Body> {
        let own = &self.certificate;
        require!(
            previous.is_none_or(|list| list.is_issued_by(own)),
            Argument,
            "the previous list is not signed by {own}"
        );
        let mut entries = previous.and_then(|list| list.body().entries.clone()).unwrap_or_default();
        let is_new = |serial: &&Serial| previous.and_then(|list| list.revoked_at(serial)).is_none();
        let why = match reason {
            RevocationReason::Unspecified => None,
            RevocationReason::KeyCompromise => {
                Some(extensions::write(NOT_CRITICAL, &CrlReason::KeyCompromise)?)
            }
        };
        let serials = BTreeSet::from_iter(serials);
        for entry in &mut entries {
            if let Some(why) =
                why.as_ref().filter(|_| serials.contains(&Serial(entry.serial.clone())))
            {
                let own = entry.extensions.get_or_insert_default();
                own.retain(|extension| !extension.is(CrlReason::OID));
                own.push(why.clone());
            }
        }
        for Serial(serial) in serials.into_iter().filter(is_new) {
            entries.push(Entry {
                serial: serial.clone(),
                date: start,
                extensions: why.clone().map(|why| vec![why]),
            });
        }
        let number = successor(previous.and_then(RevocationList::number).unwrap_or_default());
        let number = CrlNumber(Uint::new(&number).or_damaged()?);
        Ok(Body {
            version: Some(Version::V2),
            algorithm: own.body().key.algorithm.clone(),
            issuer: own.body().subject.clone(),
            this_update: start,
            next_update: Some(end),
            entries: Some(entries).filter(|entries| !entries.is_empty()),
            extensions: Some(vec![
                profile::issuer_key_id(own.key_id()?)?,
                extensions::write(NOT_CRITICAL, &number)?,
            ]),
        })
    }
}

/// Of a big-endian number, which others may have made 20 bytes long.
fn successor(number: &[u8]) -> Vec<u8> {
    let mut next = [&[0], number].concat();
    for byte in next.iter_mut().rev() {
        *byte = byte.wrapping_add(1);
        if *byte != 0 {
            break;
        }
    }
    next
}
