//! Revocation lists.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use der::Sequence;
use der::asn1::Any;
use der::oid::db::rfc5280;
use x509_cert::Version;
use x509_cert::ext::pkix::CrlNumber;
use x509_cert::serial_number::SerialNumber;

use super::certificate::Certificate;
use super::extensions::{Distinct, Extension, Extensions};
use super::name;
use super::serial::Serial;
use super::signed::{Shape, Signed};
use super::time::Time;
use crate::algorithm::{Identifier, KeyInfo};
use crate::armour::{self, Kind};
use crate::error::{Result, require};

const KIND: Kind = Kind { noun: "revocation list", labels: &["X509 CRL"] };

#[derive(Sequence)]
pub(crate) struct Body {
    pub version: Option<Version>,
    pub algorithm: Identifier,
    pub issuer: Any,
    pub this_update: Time,
    pub next_update: Option<Time>,
    pub entries: Option<Vec<Entry>>,
    #[asn1(context_specific = "0", optional = "true")]
    pub extensions: Option<Extensions>,
}

#[derive(Clone, Sequence)]
pub(crate) struct Entry {
    pub serial: SerialNumber,
    pub date: Time,
    pub extensions: Option<Extensions>,
}

/// Why a certificate is revoked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RevocationReason {
    /// The list does not say.
    Unspecified,
    /// Someone else may have its key.
    KeyCompromise,
}

/// An authority's signed list of all the certificates that it has revoked.
#[derive(Clone)]
pub struct RevocationList(Arc<Parts>);

struct Parts {
    signed: Signed,
    body: Body,
    number: Option<CrlNumber>,
    dates: BTreeMap<Serial, Time>,
    /// Kept, so that a long list is hashed once however many certificates it is asked about.
    signer: OnceLock<KeyInfo>,
}

impl RevocationList {
    /// Those in a file's bytes: one in DER, or one or more in PEM.
    pub fn load_all(file: &(impl AsRef<[u8]> + ?Sized)) -> Result<Vec<Self>> {
        armour::require_within_limit(file.as_ref())?;
        KIND.read(file.as_ref(), |der| Self::of(Signed::parse(der)?))?.into_iter().collect()
    }

    pub(crate) fn of(signed: Signed) -> Result<Self> {
        let body: Body = signed.decode_body(Shape::RevocationList)?;
        let entries = body.entries.as_deref().unwrap_or_default();
        let of_entries = entries.iter().map(|entry| &entry.extensions);
        require!(
            !of_entries.chain([&body.extensions]).flatten().flatten().any(may_narrow),
            Malformed,
            "only whole lists are read, and this is a delta, is indirect or partial, or has a critical extension"
        );
        let dated = |entry: &Entry| (Serial(entry.serial.clone()), entry.date);
        Ok(Self(Arc::new(Parts {
            number: Distinct::of(body.extensions.as_deref())?.read()?,
            dates: entries.iter().map(dated).collect(),
            signer: OnceLock::new(),
            signed,
            body,
        })))
    }

    /// Its bytes.
    pub fn as_der(&self) -> &[u8] {
        &self.0.signed.der
    }

    /// Its text.
    pub fn to_pem(&self) -> String {
        armour::pem(KIND.labels[0], self.as_der())
    }

    /// Who signed it, as RFC 4514 writes it.
    pub fn issuer(&self) -> String {
        name::shown(&self.body().issuer)
    }

    /// When a newer one is due, after which this one is stale.
    pub fn next_update(&self) -> Option<SystemTime> {
        self.body().next_update.map(|time| time.to_system_time())
    }

    /// Those that it revokes, in order.
    pub fn serials(&self) -> impl ExactSizeIterator<Item = &Serial> {
        self.0.dates.keys()
    }

    pub(crate) fn body(&self) -> &Body {
        &self.0.body
    }

    /// Big-endian.
    pub(crate) fn number(&self) -> Option<&[u8]> {
        self.0.number.as_ref().map(|number| number.0.as_bytes())
    }

    pub(crate) fn revoked_at(&self, serial: &Serial) -> Option<Time> {
        self.0.dates.get(serial).copied()
    }

    pub(crate) fn is_issued_by(&self, issuer: &Certificate) -> bool {
        let Parts { signed, body, signer, .. } = &*self.0;
        let key = &issuer.body().key;
        if body.issuer != issuer.body().subject || body.algorithm != signed.algorithm {
            return false;
        }
        if signer.get().is_none() && signed.is_signed_by(key) {
            signer.get_or_init(|| key.clone());
        }
        signer.get() == Some(key)
    }
}

/// Those that narrow a list must be critical, but not every maker marks them so.
fn may_narrow(extension: &Extension) -> bool {
    let narrowing = [
        rfc5280::ID_CE_DELTA_CRL_INDICATOR,
        rfc5280::ID_CE_ISSUING_DISTRIBUTION_POINT,
        rfc5280::ID_CE_CERTIFICATE_ISSUER,
    ];
    extension.critical || narrowing.into_iter().any(|id| extension.is(id))
}

impl fmt::Debug for RevocationList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "RevocationList({})", self.issuer())
    }
}
