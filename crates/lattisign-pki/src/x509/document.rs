//! Describing whatever a file holds, for `lattisign key inspect`. It has no stable API.

use super::certificate::Certificate;
use super::name::AltName;
use super::request::Request;
use super::revocation::RevocationList;
use super::signed::{Shape, Signed};
use crate::algorithm;
use crate::armour::Kind;
use crate::error::Result;

const KIND: Kind = Kind {
    noun: "certificate, request or revocation list",
    labels: &[
        "CERTIFICATE",
        "X509 CERTIFICATE",
        "CERTIFICATE REQUEST",
        "NEW CERTIFICATE REQUEST",
        "X509 CRL",
    ],
};

/// What a certificate, a request or a revocation list claims. Nothing is verified.
pub struct Document {
    /// Which of those it is.
    pub kind: &'static str,
    /// By name, in the order to show them.
    pub facts: Vec<(&'static str, String)>,
    /// Likewise, for those with any number of values.
    pub lists: Vec<(&'static str, Vec<String>)>,
}

impl Document {
    /// Those in a file's bytes.
    pub fn load_each(file: &[u8]) -> Result<Vec<Result<Self>>> {
        KIND.read(file, |der| {
            let signed = Signed::parse(der)?;
            match signed.shape()? {
                Shape::Certificate => Certificate::of(signed).map(Self::of_certificate),
                Shape::Request => Request::of(signed).map(Self::of_request),
                Shape::RevocationList => RevocationList::of(signed).map(Self::of_list),
            }
        })
    }

    fn of_certificate(certificate: Certificate) -> Self {
        let body = certificate.body();
        let facts = vec![
            ("subject", certificate.subject()),
            ("issuer", certificate.issuer()),
            ("role", if certificate.is_ca() { "CA" } else { "leaf" }.into()),
            ("serial", certificate.serial().to_string()),
            ("not_before", body.validity.not_before.to_string()),
            ("not_after", body.validity.not_after.to_string()),
            ("key", algorithm::name(&body.key.algorithm)),
            ("signed_with", algorithm::name(&body.algorithm)),
            ("sha256", certificate.fingerprint()),
        ];
        let lists = vec![names(certificate.alt_names()), ("purposes", certificate.purposes())];
        Self { kind: Shape::Certificate.noun(), facts, lists }
    }

    fn of_request(request: Request) -> Self {
        let key = algorithm::name(&request.body.key.algorithm);
        let facts = vec![("subject", request.subject()), ("key", key)];
        Self { kind: Shape::Request.noun(), facts, lists: vec![names(request.alt_names())] }
    }

    fn of_list(list: RevocationList) -> Self {
        let body = list.body();
        let mut facts = vec![("issuer", list.issuer())];
        facts.extend(list.number().map(|number| ("number", format!("0x{}", hex::encode(number)))));
        facts.push(("this_update", body.this_update.to_string()));
        facts.extend(body.next_update.map(|time| ("next_update", time.to_string())));
        facts.push(("signed_with", algorithm::name(&body.algorithm)));
        let revoked = ("revoked", list.serials().map(ToString::to_string).collect());
        Self { kind: Shape::RevocationList.noun(), facts, lists: vec![revoked] }
    }
}

fn names(names: &[AltName]) -> (&'static str, Vec<String>) {
    ("names", names.iter().map(ToString::to_string).collect())
}
