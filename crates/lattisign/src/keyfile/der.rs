//! Keys in DER: PKCS#8 and SubjectPublicKeyInfo (RFC 9881), and certificates.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use lattisign_kernels::declassify;
use pkcs8::der::asn1::{AnyRef, BitStringRef, OctetStringRef};
use pkcs8::der::{
    self, Decode, Document, Encode, ErrorKind, SecretDocument, Tag, TagNumber, Tagged,
};
use pkcs8::{AlgorithmIdentifierRef, ObjectIdentifier, PrivateKeyInfoRef, SubjectPublicKeyInfoRef};
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use super::{Container, Form, KeyFile, KeyFileError, Quirk};
use crate::mldsa::params::SEED_LEN;
use crate::{Algorithm, Error, SigningKey, VerifyingKey};

/// The structures that people offer as keys.
pub(super) enum Structure<'a> {
    Private(PrivateKeyInfoRef<'a>),
    Encrypted { scheme: AnyRef<'a>, ciphertext: &'a [u8] },
    Public(SubjectPublicKeyInfoRef<'a>),
    Certificate { issuer: AnyRef<'a>, subject: AnyRef<'a>, key: SubjectPublicKeyInfoRef<'a> },
}

/// Tells a structure by the tags of its fields. Bytes that are no DER are `Unrecognised`.
pub(super) fn parse(bytes: &[u8]) -> Result<Structure<'_>, KeyFileError> {
    use Tag::{BitString, Integer, ObjectIdentifier, OctetString, Sequence};

    let unsupported = |what, command| Err(KeyFileError::Unsupported { what, command });
    let fields = match Vec::<AnyRef>::from_der(bytes) {
        Ok(fields) => fields,
        Err(why) if is_ber(bytes, &why) => {
            return unsupported("in BER rather than DER", "openssl pkey -in FILE -out key.pem");
        }
        Err(_) => return Err(KeyFileError::Unrecognised),
    };
    match fields.iter().map(Tagged::tag).collect::<Vec<_>>()[..] {
        [Integer, Sequence, OctetString, ..] => {
            Ok(Structure::Private(Decode::from_der(bytes).map_err(malformed)?))
        }
        [Sequence, OctetString] => {
            Ok(Structure::Encrypted { scheme: fields[0], ciphertext: fields[1].value() })
        }
        [Sequence, BitString] => Ok(Structure::Public(Decode::from_der(bytes).map_err(malformed)?)),
        [Sequence, Sequence, BitString] => {
            let signed: Vec<AnyRef> = fields[0].decode_as().map_err(malformed)?;
            let versioned = signed.first().is_some_and(|first| first.tag().is_context_specific());
            let is_time =
                |field: &AnyRef| matches!(field.tag(), Tag::UtcTime | Tag::GeneralizedTime);
            match signed[usize::from(versioned)..] {
                // A certificate's times are nested in its validity.
                _ if signed.iter().any(is_time) => {
                    Err(KeyFileError::NoKey("a revocation list, and holds no key".into()))
                }
                [_serial, _algorithm, issuer, _validity, subject, key, ..] => {
                    Ok(Structure::Certificate {
                        issuer,
                        subject,
                        key: key.decode_as().map_err(malformed)?,
                    })
                }
                _ => unsupported(
                    "a certificate request",
                    "openssl req -in FILE -noout -pubkey -out key.pub",
                ),
            }
        }
        [Integer, Sequence] | [Integer, Sequence, Sequence] => {
            unsupported("a PKCS#12 bundle", "openssl pkcs12 -in FILE -nocerts -out key.pem")
        }
        [ObjectIdentifier, ..] => unsupported(
            "a CMS or PKCS#7 message",
            "openssl pkcs7 -inform DER -in FILE -print_certs -out cert.pem",
        ),
        [Integer, Integer, ..] => Err(KeyFileError::Foreign("an RSA key".into())),
        [Integer, OctetString, ..] => Err(KeyFileError::Foreign("an elliptic-curve key".into())),
        _ => Err(KeyFileError::Unrecognised),
    }
}

/// Whether a SEQUENCE failed on a length that only BER allows: an indefinite or a padded one.
fn is_ber(bytes: &[u8], why: &der::Error) -> bool {
    matches!(bytes, [0x30, ..=0x84, ..])
        && matches!(why.kind(), ErrorKind::IndefiniteLength | ErrorKind::Length { .. })
}

pub(super) fn malformed(why: impl core::fmt::Display) -> KeyFileError {
    KeyFileError::Malformed(format!("{why}"))
}

pub(super) fn unwritable(why: impl core::fmt::Display) -> Error {
    KeyFileError::Unwritable(format!("{why}")).into()
}

/// RFC 9881, section 2. The parameters are absent.
pub(crate) fn identifier(algorithm: Algorithm) -> Result<AlgorithmIdentifierRef<'static>, Error> {
    let oid = match algorithm {
        Algorithm::MlDsa44 => const { ObjectIdentifier::new_unwrap("2.16.840.1.101.3.4.3.17") },
        Algorithm::MlDsa65 => const { ObjectIdentifier::new_unwrap("2.16.840.1.101.3.4.3.18") },
        Algorithm::MlDsa87 => const { ObjectIdentifier::new_unwrap("2.16.840.1.101.3.4.3.19") },
        _ => {
            return Err(Error::NotMlDsa {
                algorithm,
                feature: "PKCS#8 or SubjectPublicKeyInfo form",
            });
        }
    };
    Ok(AlgorithmIdentifierRef { oid, parameters: None })
}

/// The algorithm of a key of `len` bytes, counting whatever wraps it inside its field.
fn algorithm(
    given: &AlgorithmIdentifierRef,
    len: usize,
) -> Result<(Algorithm, Option<Quirk>), KeyFileError> {
    let is_named =
        |algorithm: &Algorithm| identifier(*algorithm).is_ok_and(|ours| ours.oid == given.oid);
    let named = match Algorithm::ML_DSA.into_iter().find(is_named) {
        Some(algorithm) => (algorithm, None),
        None => (hash_ml_dsa(given.oid, len)?, Some(Quirk::HashIdentifier)),
    };
    match given.parameters {
        Some(_) => Err(malformed("its algorithm has parameters, which RFC 9881 forbids")),
        None => Ok(named),
    }
}

/// The level that one of HashML-DSA's identifiers names, or else what the key is.
fn hash_ml_dsa(oid: ObjectIdentifier, len: usize) -> Result<Algorithm, KeyFileError> {
    match oid.arcs().collect::<Vec<_>>()[..] {
        [2, 16, 840, 1, 101, 3, 4, 3, last @ 32..=34] => Ok(Algorithm::ML_DSA[last as usize - 32]),
        [1, 3, 6, 1, 4, 1, 2, 267, 7, 4, 4] => Err(round_3(Algorithm::Dilithium2, len)),
        [1, 3, 6, 1, 4, 1, 2, 267, 7, 6, 5] => Err(round_3(Algorithm::Dilithium3, len)),
        [1, 3, 6, 1, 4, 1, 2, 267, 7, 8, 7] => Err(round_3(Algorithm::Dilithium5, len)),
        _ => Err(KeyFileError::Foreign(describe(oid))),
    }
}

pub(super) fn is_foreign(key: &SubjectPublicKeyInfoRef) -> bool {
    algorithm(&key.algorithm, 0).is_err_and(|why| why.is_passed_over())
}

/// These keys have no standard DER. In the ones that tools wrote, the key comes last.
fn round_3(algorithm: Algorithm, len: usize) -> KeyFileError {
    let public = algorithm.public_key_len();
    let expanded = algorithm.expanded_key_len();
    let raw = [expanded + public, expanded].into_iter().find(|&raw| raw <= len).unwrap_or(public);
    KeyFileError::NoKey(format!(
        "a round-3 {algorithm} key in DER, and such keys are read only as raw bytes: take them out with \
         `openssl asn1parse -in FILE -noout -out - | tail -c {raw} > key.raw`, and name the algorithm, \
         as in --alg {}",
        algorithm.name().to_lowercase()
    ))
}

fn describe(oid: ObjectIdentifier) -> String {
    String::from(match oid.arcs().collect::<Vec<_>>()[..] {
        [1, 2, 840, 113549, 1, 1, _] => "an RSA key",
        [1, 2, 840, 10045, 2, 1] => "an elliptic-curve key",
        [1, 3, 101, 110] => "an X25519 key",
        [1, 3, 101, 112] => "an Ed25519 key",
        [1, 3, 101, 113] => "an Ed448 key",
        [2, 16, 840, 1, 101, 3, 4, 3, 20..=31 | 35..=46] => "an SLH-DSA key",
        [2, 16, 840, 1, 101, 3, 4, 4, _] => "an ML-KEM key",
        [1, 3, 6, 1, 4, 1, 2, 267, 12, ..] => {
            "a key of the draft of FIPS 204 (another scheme, which lattisign lacks)"
        }
        [1, 3, 6, 1, 4, 1, 2, 267, ..] => "a key of a variant of Dilithium that lattisign lacks",
        _ => return format!("a key of algorithm {oid}"),
    })
}

pub(crate) fn public_key(
    info: &SubjectPublicKeyInfoRef,
    container: Container,
) -> Result<KeyFile, Error> {
    let (algorithm, quirk) = algorithm(&info.algorithm, info.subject_public_key.raw_bytes().len())?;
    let bytes = info
        .subject_public_key
        .as_bytes()
        .ok_or_else(|| malformed("its key is not whole bytes"))?;
    Ok(KeyFile { quirk, ..KeyFile::public(VerifyingKey::from_bytes(algorithm, bytes)?, container) })
}

/// The tag of the seed in RFC 9881's choice of private keys.
const SEED_TAG: Tag = Tag::ContextSpecific { constructed: false, number: TagNumber(0) };

pub(crate) fn private_key(info: &PrivateKeyInfoRef) -> Result<KeyFile, Error> {
    let content = info.private_key.as_bytes();
    let (algorithm, quirk) = algorithm(&info.algorithm, content.len())?;
    // No tagged form has the length of a bare one, so a bare key's first byte is never taken for a tag.
    let bare = bare_private_key(algorithm, content, Container::LegacyPkcs8).transpose()?;
    let is_bare = bare.is_some();
    let mut file = bare.map_or_else(|| tagged_private_key(algorithm, content), Ok)?;
    let is_miswrapped = match (file.container, file.form) {
        (Container::LegacyPkcs8, Form::Seed) => !is_bare,
        (Container::LegacyPkcs8, Form::ExpandedAndPublic) => is_bare,
        _ => false,
    };
    file.quirk = quirk.or(is_miswrapped.then_some(Quirk::Wrapping));
    match info.public_key {
        Some(public) if public.as_bytes() != Some(file.public.as_bytes()) => {
            Err(PUBLIC_KEY_DIFFERS)
        }
        _ => Ok(file),
    }
}

pub(super) const PUBLIC_KEY_DIFFERS: Error =
    Error::DamagedKey("the public key stored with it is another key's");

fn tagged_private_key(algorithm: Algorithm, content: &[u8]) -> Result<KeyFile, Error> {
    let unknown = || {
        Error::from(malformed(format!(
            "its {} bytes are no private key of {algorithm}",
            content.len()
        )))
    };
    let choice = AnyRef::from_der(content).map_err(|_| unknown())?;
    let (key, form) = match choice.tag() {
        SEED_TAG => (SigningKey::from_seed(algorithm, choice.value())?, Form::Seed),
        Tag::OctetString if choice.value().len() == algorithm.expanded_key_len() => {
            (SigningKey::from_expanded(algorithm, choice.value())?, Form::Expanded)
        }
        Tag::OctetString => {
            return bare_private_key(algorithm, choice.value(), Container::LegacyPkcs8)
                .ok_or_else(unknown)?;
        }
        Tag::Sequence => {
            let fields: Vec<&OctetStringRef> = choice.decode_as().map_err(|_| unknown())?;
            let [seed, expanded] = fields[..] else { return Err(unknown()) };
            let key = SigningKey::from_seed(algorithm, seed.as_bytes())?;
            let agree: bool = key.expanded().ct_eq(expanded.as_bytes()).into();
            if !declassify(agree, "a damaged key is refused") {
                return Err(Error::DamagedKey("its seed and its expanded key disagree"));
            }
            (key, Form::Both)
        }
        _ => return Err(unknown()),
    };
    Ok(KeyFile::private(key, form, Container::Pkcs8))
}

/// A private key with nothing around it, if `bytes` has the length of one.
pub(super) fn bare_private_key(
    algorithm: Algorithm,
    bytes: &[u8],
    container: Container,
) -> Option<Result<KeyFile, Error>> {
    let (key, form) = match bytes.split_at_checked(algorithm.expanded_key_len()) {
        None if bytes.len() == SEED_LEN => (SigningKey::from_seed(algorithm, bytes), Form::Seed),
        Some((expanded, [])) => (SigningKey::from_expanded(algorithm, expanded), Form::Expanded),
        Some((expanded, public)) if public.len() == algorithm.public_key_len() => {
            let paired = |key: SigningKey| {
                (*key.0.public.bytes == *public).then_some(key).ok_or(PUBLIC_KEY_DIFFERS)
            };
            (
                SigningKey::from_expanded(algorithm, expanded).and_then(paired),
                Form::ExpandedAndPublic,
            )
        }
        _ => return None,
    };
    Some(key.map(|key| KeyFile::private(key, form, container)))
}

pub(super) fn encode_public(key: &VerifyingKey) -> Result<Document, Error> {
    let algorithm = identifier(key.algorithm())?;
    let subject_public_key = BitStringRef::from_bytes(key.as_bytes()).map_err(unwritable)?;
    Document::encode_msg(&SubjectPublicKeyInfoRef { algorithm, subject_public_key })
        .map_err(unwritable)
}

pub(super) fn encode_private(key: &SigningKey, form: Form) -> Result<SecretDocument, Error> {
    let algorithm = identifier(key.algorithm())?;
    let seed = || key.seed().ok_or(KeyFileError::NoSeed);
    let both = |seed| [OctetStringRef::new(seed)?, OctetStringRef::new(key.expanded())?].to_der();
    let choice: der::Result<Vec<u8>> = match form {
        Form::Seed => AnyRef::new(SEED_TAG, seed()?).and_then(|seed| seed.to_der()),
        Form::Expanded => {
            OctetStringRef::new(key.expanded()).and_then(|expanded| expanded.to_der())
        }
        Form::Both => both(seed()?),
        Form::ExpandedAndPublic | Form::Public => {
            return Err(unwritable("RFC 9881 has only seed, expanded and both"));
        }
    };
    let choice = Zeroizing::new(choice.map_err(unwritable)?);
    let info = PrivateKeyInfoRef::new(algorithm, OctetStringRef::new(&choice).map_err(unwritable)?);
    SecretDocument::encode_msg(&info).map_err(unwritable)
}
