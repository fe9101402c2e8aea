//! JSON Web Keys of type AKP (RFC 9964), alone and in sets.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use base64ct::{Base64UrlUnpadded, Encoding as _};
use lattisign_kernels::with_wiped_stack;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use super::der::{PUBLIC_KEY_DIFFERS, malformed};
use super::text::from_base64;
use super::{Container, Encoding, Form, KeyFile, KeyFileError};
use crate::{Algorithm, Error, SigningKey, VerifyingKey};

/// A key, or a set of them under `keys`.
#[derive(Deserialize)]
pub(super) struct Jwk<'a> {
    keys: Option<Vec<Jwk<'a>>>,
    kty: Option<String>,
    alg: Option<String>,
    crv: Option<String>,
    pub(super) kid: Option<String>,
    #[serde(rename = "pub")]
    public: Option<String>,
    #[serde(rename = "priv", borrow)]
    private: Option<Borrowed<'a>>,
}

/// Points into the file's text, which is wiped, unless JSON escapes force a copy.
#[derive(Deserialize)]
struct Borrowed<'a>(#[serde(borrow)] Cow<'a, str>);

/// The keys in the text's JSON objects, if a line opens one. Prose may stand above and below them.
pub(super) fn parse(text: &[u8]) -> Option<Result<Vec<Jwk<'_>>, KeyFileError>> {
    let lines = || text.split_inclusive(|&c| c == b'\n');
    let lines_above = lines().position(|line| line.trim_ascii_start().starts_with(b"{"))?;
    let json = &text[lines().take(lines_above).map(<[u8]>::len).sum()..];

    let (mut keys, mut objects) =
        (Vec::new(), serde_json::Deserializer::from_slice(json).into_iter::<Jwk>());
    while json[objects.byte_offset()..].trim_ascii_start().starts_with(b"{") {
        match objects.next()? {
            Ok(Jwk { keys: Some(set), .. }) => keys.extend(set),
            Ok(key) => keys.push(key),
            // The parser's own message may quote the seed.
            Err(why) => {
                let (line, column) = (lines_above + why.line(), why.column());
                return Some(Err(malformed(format!(
                    "it is no valid JWK at line {line}, column {column}"
                ))));
            }
        }
    }
    Some(Ok(keys))
}

impl Jwk<'_> {
    pub(super) fn read(&self) -> Result<KeyFile, Error> {
        let foreign = |what: String| Error::from(KeyFileError::Foreign(what));
        match (self.kty.as_deref(), &self.crv) {
            (None, _) => return Err(foreign("JSON without a \"kty\"".into())),
            (Some(kty), _) if kty.eq_ignore_ascii_case("AKP") => {}
            (Some(_), Some(curve)) => return Err(foreign(format!("a JWK for {curve:?}"))),
            (Some(kty), None) => return Err(foreign(format!("a JWK of type {kty:?}"))),
        }
        let name = self.alg.as_deref().ok_or_else(|| malformed("the JWK has no \"alg\""))?;
        let algorithm = name.parse().ok().filter(|algorithm| Algorithm::is_ml_dsa(*algorithm));
        let algorithm = algorithm.ok_or_else(|| foreign(format!("a JWK for {name:?}")))?;
        let decode = |name, text: &str| {
            from_base64(text.as_bytes())
                .ok_or_else(|| malformed(format!("the JWK's \"{name}\" is not base64url")))
        };
        let public = decode(
            "pub",
            self.public.as_deref().ok_or_else(|| malformed("the JWK has no \"pub\""))?,
        )?;

        let file = match &self.private {
            None => KeyFile::public(VerifyingKey::from_bytes(algorithm, &public)?, Container::Jwk),
            Some(seed) => {
                let key = SigningKey::from_seed(algorithm, &decode("priv", &seed.0)?)?;
                KeyFile::private(key, Form::Seed, Container::Jwk)
            }
        };
        if file.public.as_bytes() != *public {
            return Err(PUBLIC_KEY_DIFFERS);
        }
        Ok(KeyFile { encoding: Encoding::Json, kid: self.kid.clone(), ..file })
    }
}

impl VerifyingKey {
    /// The members that RFC 7638 hashes, in its order, without the braces.
    fn required_members(&self) -> Result<String, Error> {
        self.algorithm().require_ml_dsa("JWK or JWS form")?;
        let public = Base64UrlUnpadded::encode_string(self.as_bytes());
        Ok(format!(r#""alg":"{}","kty":"AKP","pub":"{public}""#, self.algorithm()))
    }

    /// The key's JWK thumbprint (RFC 7638, with SHA-256), which we write as its `kid`.
    pub fn thumbprint(&self) -> Result<String, Error> {
        Ok(Base64UrlUnpadded::encode_string(&Sha256::digest(format!(
            "{{{}}}",
            self.required_members()?
        ))))
    }

    /// The public key as a JWK (RFC 9964), on one line.
    pub fn to_jwk(&self) -> Result<String, Error> {
        Ok(format!(r#"{{"kid":"{}",{}}}"#, self.thumbprint()?, self.required_members()?))
    }
}

impl SigningKey {
    /// The private key as a JWK (RFC 9964), on one line. That needs its seed.
    pub fn to_jwk(&self) -> Result<Zeroizing<String>, Error> {
        let public = self.0.public.to_jwk()?;
        let seed = self.seed().ok_or(KeyFileError::NoSeed)?;
        let seed = with_wiped_stack(|| Zeroizing::new(Base64UrlUnpadded::encode_string(seed)));
        Ok(Zeroizing::new([public.trim_end_matches('}'), r#","priv":""#, &seed, r#""}"#].concat()))
    }
}
