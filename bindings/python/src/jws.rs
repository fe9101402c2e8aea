//! The native half of `lattisign.jws`.

use lattisign::jws::{Signer, Verifier};
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::arguments::{Bytes, Threads};
use crate::batch::{SIGNING_CHUNK, VERIFYING_CHUNK, in_chunks};
use crate::column::{Column, Row};
use crate::errors::OrRaise;
use crate::signing_key::SigningKey;
use crate::verifying_key::VerifyingKey;

fn signer<'a>(
    key: &'a SigningKey,
    kid: Option<&str>,
    typ: Option<&str>,
    deterministic: bool,
    verify_after_signing: bool,
) -> PyResult<Signer<'a>> {
    let signer = typ
        .into_iter()
        .fold(kid.into_iter().fold(Signer::new(&key.0).or_raise()?, Signer::kid), Signer::typ);
    let signer = signer.verify_after_signing(verify_after_signing);
    Ok(if deterministic { signer.deterministic() } else { signer })
}

/// The compact token of one bytes-like payload. Its header has "alg", and as "kid" the key's thumbprint by default.
#[pyfunction]
#[pyo3(signature = (key, payload, *, kid = None, typ = None, deterministic = false, verify_after_signing = false))]
pub fn jws_sign(
    py: Python,
    key: &SigningKey,
    payload: Bytes,
    kid: Option<&str>,
    typ: Option<&str>,
    deterministic: bool,
    verify_after_signing: bool,
) -> PyResult<String> {
    let signer = signer(key, kid, typ, deterministic, verify_after_signing)?;
    py.detach(|| signer.sign(&payload)).or_raise()
}

/// The token of each payload, from an iterable or an Arrow column with no nulls.
#[pyfunction]
#[pyo3(signature = (key, payloads, *, kid = None, typ = None, deterministic = false, threads = Threads::ONE, verify_after_signing = false))]
#[pyo3(
    text_signature = "(key, payloads, *, kid=None, typ=None, deterministic=False, threads=1, verify_after_signing=False)"
)]
pub fn jws_sign_batch<'py>(
    key: &SigningKey,
    payloads: &Bound<'py, PyAny>,
    kid: Option<&str>,
    typ: Option<&str>,
    deterministic: bool,
    threads: Threads,
    verify_after_signing: bool,
) -> PyResult<Bound<'py, PyList>> {
    let (signer, tokens) = (
        signer(key, kid, typ, deterministic, verify_after_signing)?.threads(threads.0),
        PyList::empty(payloads.py()),
    );
    let column = Column::new("payloads", payloads)?.refuse_nulls("payloads")?;
    let work = |rows: &[Row]| signer.sign_batch(rows.iter().flatten()).or_raise();
    in_chunks(payloads.py(), &column, (SIGNING_CHUNK, threads), work, |chunk| {
        chunk.iter().try_for_each(|token| tokens.append(token))
    })?;
    Ok(tokens)
}

/// The payload of a valid token, or else InvalidSignature. Claims such as "exp" and "aud" are NOT checked.
#[pyfunction]
pub fn jws_verify(key: &VerifyingKey, token: &Bound<PyAny>) -> PyResult<Vec<u8>> {
    let (verifier, bytes) = (Verifier::new(&key.0).or_raise()?, Bytes::or_text(token)?);
    token.py().detach(|| verifier.verify(&bytes)).or_raise()
}

/// The payload of each valid token, and None for each other. Claims are NOT checked.
#[pyfunction]
#[pyo3(signature = (key, tokens, *, threads = Threads::ONE))]
#[pyo3(text_signature = "(key, tokens, *, threads=1)")]
pub fn jws_verify_batch(
    key: &VerifyingKey,
    tokens: &Bound<PyAny>,
    threads: Threads,
) -> PyResult<Vec<Option<Vec<u8>>>> {
    let (verifier, mut payloads) =
        (Verifier::new(&key.0).or_raise()?.threads(threads.0), Vec::new());
    let work = |rows: &[Row]| {
        payloads.extend(
            verifier
                .verify_batch(rows.iter().map(|row| row.unwrap_or_default()))
                .into_iter()
                .map(Result::ok),
        );
        Ok(())
    };
    in_chunks(
        tokens.py(),
        &Column::with("tokens", tokens, Bytes::or_text)?,
        (VERIFYING_CHUNK, threads),
        work,
        Ok,
    )?;
    Ok(payloads)
}
