//! The native half of `lattisign.cose`.

use lattisign::cose::{Signer, Verifier};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arguments::{Bytes, Context, Threads};
use crate::batch::{SIGNING_CHUNK, VERIFYING_CHUNK, in_chunks};
use crate::column::{Column, Row};
use crate::errors::OrRaise;
use crate::key_set::KeySet;
use crate::signing_key::SigningKey;
use crate::verifying_key::VerifyingKey;

#[pyfunction]
pub fn cose_sign(
    key: &SigningKey,
    payloads: &Bound<PyAny>,
    kid: Option<Bytes>,
    external_data: Bytes,
    detached: bool,
    deterministic: bool,
    threads: Threads,
) -> PyResult<Vec<Vec<u8>>> {
    let signer = key.signer(&Context(Vec::new()), deterministic, None, false)?.threads(threads.0);
    let signer = Signer::new(signer).or_raise()?.external_data(&external_data);
    let signer = kid.iter().fold(signer, Signer::kid);
    let signer = if detached { signer.detached() } else { signer };
    let mut messages = Vec::new();
    let work = |rows: &[Row]| {
        let payloads = rows.iter().copied().collect::<Option<Vec<_>>>();
        let payloads = payloads.ok_or_else(|| PyValueError::new_err("a payload is null"))?;
        signer.sign_batch(payloads).map(|signed| messages.extend(signed)).or_raise()
    };
    in_chunks(
        payloads.py(),
        &Column::with("payloads", payloads, Bytes::of)?,
        (SIGNING_CHUNK, threads),
        work,
        Ok,
    )?;
    Ok(messages)
}

fn verifier(key: &Bound<PyAny>, external_data: &[u8]) -> PyResult<Verifier> {
    let verifier = match key.cast::<KeySet>() {
        Ok(set) => Verifier::with_keys(&set.get().0),
        Err(_) => Verifier::new(&key.cast::<VerifyingKey>()?.get().0),
    };
    Ok(verifier.or_raise()?.external_data(external_data))
}

#[pyfunction]
pub fn cose_verify(
    key: &Bound<PyAny>,
    message: Bytes,
    payload: Option<Bytes>,
    external_data: Bytes,
) -> PyResult<Vec<u8>> {
    let verifier = verifier(key, &external_data)?;
    let verify = || match &payload {
        Some(payload) => verifier.verify_detached(&message, payload).map(|()| payload.to_vec()),
        None => verifier.verify(&message),
    };
    key.py().detach(verify).or_raise()
}

#[pyfunction]
pub fn cose_verify_batch(
    key: &Bound<PyAny>,
    messages: &Bound<PyAny>,
    external_data: Bytes,
) -> PyResult<Vec<Option<Vec<u8>>>> {
    let verifier = verifier(key, &external_data)?;
    let mut payloads = Vec::new();
    let work = |rows: &[Row]| {
        let results = verifier.verify_batch(rows.iter().map(|row| row.unwrap_or_default()));
        payloads.extend(results.into_iter().map(Result::ok));
        Ok(())
    };
    let column = Column::with("messages", messages, Bytes::of)?;
    in_chunks(key.py(), &column, (VERIFYING_CHUNK, Threads::ONE), work, Ok)?;
    Ok(payloads)
}
