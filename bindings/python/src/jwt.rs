//! The native half of `lattisign.jwt`.

use std::time::Duration;

use lattisign::Error;
use lattisign::jwt::{Refusal, Rules, Signer};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arguments::{Bytes, Threads};
use crate::batch::{SIGNING_CHUNK, VERIFYING_CHUNK, in_chunks};
use crate::column::{Column, Row};
use crate::errors::OrRaise;
use crate::jws;
use crate::key_set::KeySet;
use crate::signing_key::SigningKey;

/// The JWK set at a URL, kept up to date as its owner rotates the keys. Threads may share it.
///
/// It is fetched now; again when a token fits none of its keys, at most once in ten seconds; and when it
/// is five minutes old. If that fails, the old keys go on serving, and `failure` says why. A set that has
/// no usable key left, or shows a private one, fails every token.
#[pyclass(frozen, module = "lattisign.jwt")]
pub struct PublishedKeys(Box<lattisign_transit::PublishedKeys>);

#[pymethods]
impl PublishedKeys {
    #[new]
    fn new(py: Python, url: &str) -> PyResult<Self> {
        py.detach(|| lattisign_transit::PublishedKeys::fetch(url))
            .map(Box::new)
            .map(Self)
            .or_raise()
    }

    /// The keys, as they last were.
    fn keys(&self) -> KeySet {
        KeySet(self.0.keys())
    }

    /// Why the latest fetch failed, or None.
    #[getter]
    fn failure(&self) -> Option<String> {
        self.0.failure().map(|why| why.to_string())
    }
}

#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
pub fn jwt_sign(
    key: &SigningKey,
    claims: &Bound<PyAny>,
    issuer: Option<&str>,
    audiences: Vec<String>,
    lifetime: Option<Duration>,
    kid: Option<&str>,
    typ: Option<&str>,
    deterministic: bool,
    verify_after_signing: bool,
    threads: Threads,
) -> PyResult<Vec<String>> {
    let options = jws::Options { kid, typ, deterministic, verify_after_signing, detached: false };
    let signer = Signer::new(jws::signer(key, options)?.threads(threads.0));
    let signer = issuer.into_iter().fold(signer, Signer::issuer);
    let signer = audiences.into_iter().fold(signer, Signer::audience);
    let signer = lifetime.into_iter().fold(signer, Signer::expires_in);
    let mut tokens = Vec::new();
    let work =
        |rows: &[Row]| match signer.sign_batch(rows.iter().map(|row| row.unwrap_or_default())) {
            Err(Error::Claims { index, reason }) => {
                Err(PyValueError::new_err(format!("claims {}: {reason}", tokens.len() + index)))
            }
            signed => signed.map(|signed| tokens.extend(signed)).or_raise(),
        };
    let column = Column::with("claims", claims, Bytes::or_text)?;
    in_chunks(claims.py(), &column, (SIGNING_CHUNK, threads), work, Ok)?;
    Ok(tokens)
}

/// For each token, "valid" and its claims, or else "expired" or "refused" and the reason.
#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
pub fn jwt_verify(
    key: &Bound<PyAny>,
    tokens: &Bound<PyAny>,
    issuers: Vec<String>,
    audiences: Vec<String>,
    typ: Option<&str>,
    leeway: Duration,
    allow_no_expiry: bool,
    threads: Threads,
) -> PyResult<Vec<(&'static str, String)>> {
    let rules = issuers.into_iter().fold(Rules::new().leeway(leeway), Rules::issuer);
    let rules = audiences.into_iter().fold(rules, Rules::audience);
    let rules = typ.into_iter().fold(rules, Rules::typ);
    let rules = if allow_no_expiry { rules.allow_no_expiry() } else { rules };
    let keys = match key.cast::<PublishedKeys>() {
        Ok(published) => Keys::Published(&published.get().0),
        Err(_) => Keys::Fixed(jws::verifier(key)?.threads(threads.0)),
    };
    let mut verdicts = Vec::new();
    let work = |rows: &[Row]| {
        let tokens = Vec::from_iter(rows.iter().map(|row| row.unwrap_or_default()));
        let results = match &keys {
            Keys::Fixed(verifier) => rules.verify_batch(verifier, tokens),
            Keys::Published(published) => published.verify_batch(&rules, tokens, threads.0),
        };
        verdicts.extend(results.into_iter().map(verdict));
        Ok(())
    };
    let column = Column::with("tokens", tokens, Bytes::or_text)?;
    in_chunks(tokens.py(), &column, (VERIFYING_CHUNK, threads), work, Ok)?;
    Ok(verdicts)
}

enum Keys<'a> {
    Fixed(lattisign::jws::Verifier<'a>),
    Published(&'a lattisign_transit::PublishedKeys),
}

fn verdict(result: Result<String, Error>) -> (&'static str, String) {
    match result {
        Ok(claims) => ("valid", claims),
        Err(why @ Error::Jwt(Refusal::Expired { .. })) => ("expired", why.to_string()),
        Err(why) => ("refused", why.to_string()),
    }
}
