//! Compact JSON Web Signatures (RFC 7515) with ML-DSA (RFC 9964), in batches.
//!
//! The key decides the algorithm, never the token. Only the signature is checked: a payload is just
//! bytes here, so claims such as `exp` and `aud` are the caller's to check.
//!
//! ```
//! use lattisign::{Algorithm, SigningKey, jws};
//!
//! let key = SigningKey::generate(Algorithm::MlDsa44)?;
//! let tokens = jws::Signer::new(&key)?.typ("JWT").sign_batch([r#"{"sub":"a"}"#, r#"{"sub":"b"}"#])?;
//!
//! let payload = jws::Verifier::new(&key.verifying_key())?.verify(&tokens[1])?;
//! assert_eq!(payload, br#"{"sub":"b"}"#);
//! # Ok::<(), lattisign::Error>(())
//! ```

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use base64::Engine;
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize};

use crate::framing::with_slices;
use crate::{Algorithm, Error, SigningKey, VerifyingKey};

/// Tokens are public, so this need not be constant time.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
static BASE64URL: std::sync::LazyLock<base64::engine::Simd> = std::sync::LazyLock::new(|| {
    base64::engine::Simd::url_safe(base64::engine::general_purpose::NO_PAD)
});
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64URL;

/// Makes tokens. Their header has the key's `alg`, and its thumbprint as `kid`.
#[derive(Debug)]
#[must_use]
pub struct Signer<'a> {
    signer: crate::Signer<'a>,
    header: Header,
}

#[derive(Debug, Serialize)]
struct Header {
    alg: &'static str,
    kid: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    typ: Option<String>,
}

impl<'a> Signer<'a> {
    /// A hedged signer on one thread.
    pub fn new(key: &'a SigningKey) -> Result<Self, Error> {
        let header =
            Header { alg: key.algorithm().name(), kid: key.0.public.thumbprint()?, typ: None };
        Ok(Self { signer: key.signing(), header })
    }

    /// Sets the header's `kid`.
    pub fn kid(mut self, kid: impl Into<String>) -> Self {
        self.header.kid = kid.into();
        self
    }

    /// Sets the header's `typ`, such as `JWT`.
    pub fn typ(mut self, typ: impl Into<String>) -> Self {
        self.header.typ = Some(typ.into());
        self
    }

    /// As [`crate::Signer::deterministic`].
    pub fn deterministic(self) -> Self {
        Self { signer: self.signer.deterministic(), ..self }
    }

    /// As [`crate::Signer::verify_after_signing`].
    pub fn verify_after_signing(self, verify: bool) -> Self {
        Self { signer: self.signer.verify_after_signing(verify), ..self }
    }

    /// As [`crate::Signer::threads`].
    pub fn threads(self, count: usize) -> Self {
        Self { signer: self.signer.threads(count), ..self }
    }

    /// The token for one payload.
    pub fn sign(&self, payload: impl AsRef<[u8]>) -> Result<String, Error> {
        Ok(self.sign_batch([payload])?.remove(0))
    }

    /// The token for each payload, in order.
    pub fn sign_batch(
        &self,
        payloads: impl IntoIterator<Item: AsRef<[u8]>>,
    ) -> Result<Vec<String>, Error> {
        let header =
            serde_json::to_vec(&self.header).map_err(|why| Error::Token(why.to_string()))?;
        let header = BASE64URL.encode(header);
        let signing_input = |payload| format!("{header}.{}", BASE64URL.encode(payload));
        let mut tokens: Vec<_> = payloads.into_iter().map(signing_input).collect();
        let signatures = self.signer.sign_batch(&tokens)?;
        for (token, signature) in tokens.iter_mut().zip(&signatures) {
            token.push('.');
            BASE64URL.encode_string(signature, token);
        }
        Ok(tokens)
    }
}

/// Checks tokens against one key.
#[derive(Clone, Debug)]
#[must_use]
pub struct Verifier<'a> {
    verifier: crate::Verifier<'a>,
    algorithm: Algorithm,
}

impl<'a> Verifier<'a> {
    /// A verifier on one thread.
    pub fn new(key: &'a VerifyingKey) -> Result<Self, Error> {
        key.algorithm().require_ml_dsa("JWK or JWS form")?;
        Ok(Self { verifier: key.verifying(), algorithm: key.algorithm() })
    }

    /// As [`crate::Verifier::threads`].
    pub fn threads(self, count: usize) -> Self {
        Self { verifier: self.verifier.threads(count), ..self }
    }

    /// The token's payload, if it is valid.
    pub fn verify(&self, token: impl AsRef<[u8]>) -> Result<Vec<u8>, Error> {
        self.verify_batch([token]).remove(0)
    }

    /// For each token in order, its payload or why it is refused.
    #[must_use = "any of the tokens may be invalid"]
    pub fn verify_batch(
        &self,
        tokens: impl IntoIterator<Item: AsRef<[u8]>>,
    ) -> Vec<Result<Vec<u8>, Error>> {
        with_slices(tokens, |tokens| {
            let tokens: Vec<_> =
                tokens.iter().map(|token| Token::parse(token, self.algorithm)).collect();
            let sound = || tokens.iter().flatten();
            let verdicts = self.verifier.verify_batch(
                sound().map(|token| token.signed),
                sound().map(|token| &token.signature),
            );
            let mut verdicts = verdicts.iter();
            let mut judge = |token: Token| match verdicts.next() {
                Some(true) => Ok(token.payload),
                _ => Err(Error::InvalidSignature),
            };
            tokens.into_iter().map(|token| judge(token?)).collect()
        })
    }
}

/// A token whose form and header are acceptable.
struct Token<'a> {
    signed: &'a [u8],
    payload: Vec<u8>,
    signature: Vec<u8>,
}

/// The parameters that decide whether we may accept a token. A repeated one is an error.
#[derive(Deserialize)]
struct Claimed {
    alg: String,
    #[serde(default, deserialize_with = "is_present")]
    crit: bool,
}

fn is_present<'de, D: Deserializer<'de>>(value: D) -> Result<bool, D::Error> {
    IgnoredAny::deserialize(value).map(|_| true)
}

impl<'a> Token<'a> {
    fn parse(token: &'a [u8], algorithm: Algorithm) -> Result<Self, Error> {
        let refuse = |why: &str| Error::Token(why.into());
        let [header, payload, signature] = token.splitn(4, |&c| c == b'.').collect::<Vec<_>>()[..]
        else {
            return Err(refuse("it is not three parts joined by dots"));
        };
        let signed = &token[..header.len() + 1 + payload.len()];
        let decode = |part, name| {
            BASE64URL.decode(part).map_err(|_| refuse(&format!("its {name} is not base64url")))
        };

        let header = String::from_utf8(decode(header, "header")?).ok();
        let object = header.as_deref().filter(|json| json.trim_ascii_start().starts_with('{'));
        let claimed: Claimed = (object.and_then(|json| serde_json::from_str(json).ok()))
            .ok_or_else(|| refuse("its header is not a JSON object with one \"alg\""))?;
        if claimed.alg != algorithm.name() {
            let shown: String = claimed.alg.chars().take(40).collect();
            return Err(refuse(&format!("its \"alg\" is {shown:?}, but the key is {algorithm}")));
        }
        if claimed.crit {
            return Err(refuse("its \"crit\" demands an extension, and none is supported"));
        }
        let (payload, signature) = (decode(payload, "payload")?, decode(signature, "signature")?);
        if signature.len() != algorithm.signature_len() {
            return Err(Error::SignatureLength { algorithm, actual: signature.len() });
        }
        Ok(Self { signed, payload, signature })
    }
}
