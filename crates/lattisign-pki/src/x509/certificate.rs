//! Certificates.

use std::fmt;
use std::sync::Arc;
use std::time::SystemTime;

use der::Sequence;
use der::asn1::{Any, BitString, OctetString};
use lattisign::VerifyingKey;
use sha2::{Digest, Sha256};
use x509_cert::Version;
use x509_cert::ext::pkix::{
    BasicConstraints, ExtendedKeyUsage, KeyUsage, KeyUsages, SubjectAltName, SubjectKeyIdentifier,
};
use x509_cert::serial_number::SerialNumber;
use x509_cert::time::Validity;

use super::extensions::{Distinct, Extensions};
use super::name::{self, AltName};
use super::purpose::Purpose;
use super::serial::Serial;
use super::signed::{Shape, Signed};
use super::time;
use crate::algorithm::{self, Identifier, KeyInfo};
use crate::armour::{self, Kind};
use crate::error::{Error, ErrorKind, OrDamaged, Result, require};

const KIND: Kind = Kind { noun: "certificate", labels: &["CERTIFICATE", "X509 CERTIFICATE"] };

/// `x509-cert`'s own cannot be built field by field, and may reorder a name.
#[derive(Sequence)]
pub(crate) struct Body {
    #[asn1(context_specific = "0", default = "Default::default")]
    pub version: Version,
    pub serial: SerialNumber,
    pub algorithm: Identifier,
    pub issuer: Any,
    pub validity: Validity,
    pub subject: Any,
    pub key: KeyInfo,
    #[asn1(context_specific = "1", tag_mode = "IMPLICIT", optional = "true")]
    pub issuer_unique_id: Option<BitString>,
    #[asn1(context_specific = "2", tag_mode = "IMPLICIT", optional = "true")]
    pub subject_unique_id: Option<BitString>,
    #[asn1(context_specific = "3", optional = "true")]
    pub extensions: Option<Extensions>,
}

/// An X.509 certificate. What it says is only a claim, until a [`Trust`](crate::Trust) has verified it.
#[derive(Clone)]
pub struct Certificate(Arc<Parts>);

struct Parts {
    signed: Signed,
    body: Body,
    constraints: Option<BasicConstraints>,
    usage: Option<KeyUsage>,
    purposes: Option<ExtendedKeyUsage>,
    key_id: Option<SubjectKeyIdentifier>,
    names: Vec<AltName>,
}

impl Certificate {
    /// Those in a file's bytes: one in DER, or one or more in PEM.
    pub fn load_all(file: &(impl AsRef<[u8]> + ?Sized)) -> Result<Vec<Self>> {
        armour::require_within_limit(file.as_ref())?;
        KIND.read(file.as_ref(), Self::parse)?.into_iter().collect()
    }

    pub(crate) fn parse(der: Vec<u8>) -> Result<Self> {
        Self::of(Signed::parse(der)?)
    }

    pub(crate) fn of(signed: Signed) -> Result<Self> {
        let body: Body = signed.decode_body(Shape::Certificate)?;
        let extensions = Distinct::of(body.extensions.as_deref())?;
        let names = extensions.read::<SubjectAltName>()?.unwrap_or_default();
        Ok(Self(Arc::new(Parts {
            constraints: extensions.read()?,
            usage: extensions.read()?,
            purposes: extensions.read()?,
            key_id: extensions.read()?,
            names: names.0.iter().filter_map(AltName::decode).collect(),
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

    /// Its SHA-256, in hex.
    pub fn fingerprint(&self) -> String {
        hex::encode(Sha256::digest(self.as_der()))
    }

    /// Whom it is for, as RFC 4514 writes it. It may be empty.
    pub fn subject(&self) -> String {
        name::shown(&self.body().subject)
    }

    /// Whether its subject is this one, written as for [`Request::new`](crate::Request::new).
    /// A plain name is a common name, whatever stands beside that.
    #[doc(hidden)]
    pub fn has_subject(&self, subject: &str) -> bool {
        name::matches(&self.body().subject, subject)
    }

    /// The subject's other names, of the kinds that we know.
    pub fn alt_names(&self) -> &[AltName] {
        &self.0.names
    }

    /// Who signed it, as RFC 4514 writes it.
    pub fn issuer(&self) -> String {
        name::shown(&self.body().issuer)
    }

    /// Its number.
    pub fn serial(&self) -> Serial {
        Serial(self.body().serial.clone())
    }

    /// Its first valid second.
    pub fn not_before(&self) -> SystemTime {
        self.body().validity.not_before.to_system_time()
    }

    /// Its last valid second.
    pub fn not_after(&self) -> SystemTime {
        self.body().validity.not_after.to_system_time()
    }

    /// Whether it is an authority's.
    pub fn is_ca(&self) -> bool {
        self.0.constraints.as_ref().is_some_and(|constraints| constraints.ca)
    }

    /// Whether it lists this purpose, or lists none.
    #[doc(hidden)]
    pub fn allows(&self, purpose: Purpose) -> bool {
        let is_listed = |listed: &ExtendedKeyUsage| {
            purpose.identifiers().iter().any(|wanted| listed.0.contains(wanted))
        };
        purpose == Purpose::Any || self.0.purposes.as_ref().is_none_or(is_listed)
    }

    /// Its key, if that is ML-DSA.
    pub fn verifying_key(&self) -> Result<VerifyingKey> {
        algorithm::ml_dsa_key(&self.body().key).map_err(|why| why.at(self))
    }

    pub(crate) fn body(&self) -> &Body {
        &self.0.body
    }

    pub(crate) fn signed(&self) -> &Signed {
        &self.0.signed
    }

    pub(crate) fn purposes(&self) -> Vec<String> {
        self.0.purposes.iter().flat_map(|listed| &listed.0).map(Purpose::name_of).collect()
    }

    pub(crate) fn stated_key_id(&self) -> Option<&OctetString> {
        self.0.key_id.as_ref().map(|id| &id.0)
    }

    /// Others derive theirs in other ways, so what it issues must copy this.
    pub(crate) fn key_id(&self) -> Result<OctetString> {
        self.stated_key_id().cloned().map_or_else(|| derive_key_id(&self.body().key), Ok)
    }

    pub(crate) fn is_self_issued(&self) -> bool {
        self.body().issuer == self.body().subject
    }

    pub(crate) fn is_issued_by(&self, issuer: &Self) -> bool {
        self.body().issuer == issuer.body().subject
            && self.signed().is_signed_by(&issuer.body().key)
    }

    /// The first of `certificates` that is for `key`.
    pub(crate) fn of_key<'a>(certificates: &'a [Self], key: &VerifyingKey) -> Result<&'a Self> {
        let key = algorithm::key_info(key)?;
        let found = certificates.iter().find(|certificate| certificate.body().key == key);
        found.ok_or_else(|| {
            let Some(first) = certificates.first() else {
                return ErrorKind::Argument.because("the key needs its certificate");
            };
            let mismatch = ErrorKind::Argument.because("it is not this key's certificate");
            algorithm::level(&first.body().key.algorithm).err().unwrap_or(mismatch).at(first)
        })
    }

    pub(crate) fn fault(&self, kind: ErrorKind, why: impl fmt::Display) -> Error {
        kind.because(why).at(self)
    }
}

/// What a certificate lets its holder do. Each refusal names it.
impl Certificate {
    pub(crate) fn require_in_date(&self, now: SystemTime) -> Result<()> {
        let Validity { not_before, not_after, .. } = self.body().validity;
        require!(now >= self.not_before(), Expired, "{self}: it is not valid until {not_before}");
        require!(!time::is_past(not_after, now), Expired, "{self}: it expired at {not_after}");
        Ok(())
    }

    fn permits(&self, usage: KeyUsages) -> bool {
        self.0.usage.is_none_or(|listed| listed.0.contains(usage))
    }

    pub(crate) fn require_signer(&self) -> Result<()> {
        let may_sign =
            self.permits(KeyUsages::DigitalSignature) || self.permits(KeyUsages::NonRepudiation);
        require!(may_sign, Untrusted, "{self}: its key usage does not let it sign data");
        Ok(())
    }

    pub(crate) fn require_list_signer(&self) -> Result<()> {
        require!(
            self.permits(KeyUsages::CRLSign),
            Untrusted,
            "{self}: its key usage does not let it sign revocation lists"
        );
        Ok(())
    }

    /// That it may issue, at the head of so many further authorities.
    pub(crate) fn require_issuer(&self, authorities_below: usize) -> Result<()> {
        require!(self.is_ca(), Untrusted, "{self}: it is not a CA, so it cannot issue");
        require!(
            self.permits(KeyUsages::KeyCertSign),
            Untrusted,
            "{self}: its key usage does not let it sign certificates"
        );
        let stated = self.0.constraints.as_ref().and_then(|stated| stated.path_len_constraint);
        let limit = stated.map_or(usize::MAX, usize::from);
        require!(
            authorities_below <= limit,
            Untrusted,
            "{self}: the path is too long, since it allows {limit} CAs below it"
        );
        Ok(())
    }

    pub(crate) fn require_purpose(&self, purpose: Purpose) -> Result<()> {
        let listed = || self.purposes().join(" and ");
        require!(
            self.allows(purpose),
            Untrusted,
            "{self}: its purpose is {}, and not {purpose}",
            listed()
        );
        Ok(())
    }
}

/// RFC 7093's first method.
pub(crate) fn derive_key_id(key: &KeyInfo) -> Result<OctetString> {
    OctetString::new(&Sha256::digest(algorithm::raw_key(key))[..20]).or_damaged()
}

/// Its subject, or if that is empty, its first other name.
impl fmt::Display for Certificate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&name::label(&self.body().subject, self.alt_names()))
    }
}

impl fmt::Debug for Certificate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Certificate({self})")
    }
}

impl PartialEq for Certificate {
    fn eq(&self, other: &Self) -> bool {
        self.as_der() == other.as_der()
    }
}

impl Eq for Certificate {}
