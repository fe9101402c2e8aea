//! Subjects and their other names: reading, checking and showing them.

use std::fmt;
use std::net::IpAddr;

use der::asn1::{Any, Ia5String, Ia5StringRef};
use der::oid::db::rfc4519::{COMMON_NAME, COUNTRY_NAME};
use der::{Tag, Tagged};
use lattisign_formats::words::{escaped, is_dangerous};
use rustls::pki_types::DnsName;
use x509_cert::attr::AttributeTypeAndValue;
use x509_cert::ext::pkix::SubjectAltName;
use x509_cert::ext::pkix::name::{DirectoryString, GeneralName};
use x509_cert::name::Name;

use crate::error::{ErrorKind, OrDamaged, Result, require};

const MAX_COMMON_NAME: usize = 64;
const MAX_SUBJECT_LEN: usize = 4096;

/// A subject from a common name, or from RFC 4514's text if it has an `=`.
/// A name stays encoded throughout, since issuers and subjects are compared byte for byte.
pub fn parse(text: &str) -> Result<Any> {
    let strict = match text.contains('=') {
        true => without_openssls_ways(text),
        false => text.bytes().fold("CN=".into(), |all, byte| format!(r"{all}\{byte:02x}")),
    };
    let unfit = r#"a subject is a plain name, or such as "CN=a,O=Example\, Inc.,C=US""#;
    let name = strict.parse::<Name>().map_err(|_| ErrorKind::Argument.because(unfit))?;
    let name = Any::encode_from(&name).or_damaged()?;
    check(&name).map(|()| name)
}

/// OpenSSL prints spaces that RFC 4514 lacks, and takes `/C=US/CN=a`, which is in the other order.
fn without_openssls_ways(text: &str) -> String {
    let text = text.replace(r"\\", r"\5c").replace(r"\,", r"\2c");
    match text.strip_prefix('/') {
        Some(parts) => {
            let parts = parts.replace(r"\/", r"\2f").replace(',', r"\2c");
            Vec::from_iter(parts.rsplit('/')).join(",")
        }
        None => text.replace(", ", ",").replace(" = ", "="),
    }
}

/// Admits only what a person can read, and so approve.
pub fn check(name: &Any) -> Result<()> {
    let len = name.value().len();
    require!(len <= MAX_SUBJECT_LEN, Argument, "the subject has over {MAX_SUBJECT_LEN} bytes");
    let name = name.decode_as::<Name>().or_damaged()?;
    require!(name.iter_rdn().all(|part| !part.is_empty()), Argument, "the subject has a gap");
    name.iter().try_for_each(check_part)
}

fn check_part(AttributeTypeAndValue { oid, value }: &AttributeTypeAndValue) -> Result<()> {
    let text = match value.tag() {
        Tag::Ia5String => Ia5StringRef::try_from(value).map(|text| text.to_string()),
        // It would be shown only in hex.
        Tag::BmpString => Err(value.tag().value_error().into()),
        _ => DirectoryString::try_from(value).map(String::from),
    };
    let text = text.map_err(|_| {
        ErrorKind::Argument.because("a part of the subject is not text in UTF-8 or ASCII")
    })?;
    let len = text.chars().count();
    require!(len > 0, Argument, "a part of the subject is empty");
    require!(!text.contains(is_dangerous), Argument, "the subject has a control character");
    require!(
        *oid != COMMON_NAME || len <= MAX_COMMON_NAME,
        Argument,
        "a common name has at most {MAX_COMMON_NAME} characters"
    );
    require!(*oid != COUNTRY_NAME || len == 2, Argument, "a country is two letters");
    Ok(())
}

pub fn is_empty(name: &Any) -> bool {
    name.value().is_empty()
}

/// As RFC 4514 has it.
pub fn shown(name: &Any) -> String {
    match name.decode_as::<Name>() {
        Ok(name) => escaped(name.to_string().as_bytes()),
        Err(_) => format!("#{}", hex::encode(name.value())),
    }
}

/// Whether `text`, as [`parse`] takes it, is the whole name or one of its common names.
pub fn matches(name: &Any, text: &str) -> bool {
    let Ok(wanted) = parse(text).map(|wanted| shown(&wanted)) else { return false };
    if text.contains('=') {
        return shown(name) == wanted;
    }
    let is_wanted = |part: &AttributeTypeAndValue| escaped(part.to_string().as_bytes()) == wanted;
    name.decode_as::<Name>().is_ok_and(|name| name.iter().any(is_wanted))
}

/// A name beside the subject. It displays as `DNS:example.com` and the like.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AltName {
    /// A host, which may start with `*.`.
    Dns(String),
    /// A host's address.
    Ip(IpAddr),
    /// A mail address.
    Email(String),
    /// A URI, such as a SPIFFE ID.
    Uri(String),
}

impl AltName {
    /// Nothing if it is of another kind.
    pub(crate) fn decode(name: &GeneralName) -> Option<Self> {
        match name {
            GeneralName::DnsName(host) => Some(Self::Dns(host.to_string())),
            GeneralName::Rfc822Name(address) => Some(Self::Email(address.to_string())),
            GeneralName::UniformResourceIdentifier(uri) => Some(Self::Uri(uri.to_string())),
            GeneralName::IpAddress(bytes) => {
                let v4 = <[u8; 4]>::try_from(bytes.as_bytes()).map(IpAddr::from);
                let v6 = <[u8; 16]>::try_from(bytes.as_bytes()).map(IpAddr::from);
                v4.or(v6).ok().map(Self::Ip)
            }
            _ => None,
        }
    }

    /// This checks each.
    pub(crate) fn encode_all(names: &[Self]) -> Result<SubjectAltName> {
        names.iter().map(Self::encode).collect::<Result<_>>().map(SubjectAltName)
    }

    fn encode(&self) -> Result<GeneralName> {
        let ascii = |text: &str, is_sound: bool, rule: &str| {
            let is_plain = text.bytes().all(|c| c.is_ascii_graphic());
            require!(is_plain && is_sound, Argument, "the name {self} is not {rule}");
            Ia5String::new(text).or_damaged()
        };
        Ok(match self {
            Self::Ip(address) => (*address).into(),
            Self::Dns(host) => {
                let wild = host.strip_prefix("*.").filter(|rest| rest.contains('.'));
                let rule = match host.parse::<IpAddr>() {
                    Ok(_) => "a host's name: give it as an IP address",
                    Err(_) => "a host's name in ASCII",
                };
                GeneralName::DnsName(ascii(host, is_host(wild.unwrap_or(host)), rule)?)
            }
            Self::Email(address) => {
                let parts = address.split_once('@');
                let is_sound = parts.is_some_and(|(user, host)| !user.is_empty() && is_host(host));
                GeneralName::Rfc822Name(ascii(address, is_sound, "a mail address in ASCII")?)
            }
            Self::Uri(uri) => {
                let parts = uri.split_once(':');
                let is_sound = parts.is_some_and(|(scheme, rest)| {
                    scheme.starts_with(|c: char| c.is_ascii_alphabetic()) && !rest.is_empty()
                });
                GeneralName::UniformResourceIdentifier(ascii(uri, is_sound, "a URI in ASCII")?)
            }
        })
    }
}

fn is_host(text: &str) -> bool {
    DnsName::try_from(text).is_ok() && !text.ends_with('.')
}

impl fmt::Display for AltName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, text) = match self {
            Self::Ip(address) => return write!(f, "IP:{address}"),
            Self::Dns(host) => ("DNS", host),
            Self::Email(address) => ("email", address),
            Self::Uri(uri) => ("URI", uri),
        };
        write!(f, "{kind}:{}", escaped(text.as_bytes()))
    }
}

/// The subject, or if that is empty, the first other name.
pub fn label(subject: &Any, others: &[AltName]) -> String {
    match others.first() {
        _ if !is_empty(subject) => shown(subject),
        Some(first) => first.to_string(),
        None => "(no name)".into(),
    }
}
