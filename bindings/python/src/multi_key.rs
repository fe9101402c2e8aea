//! `verify_batch_multi_key`.

use lattisign::{Error, MultiKeyVerifier};
use pyo3::prelude::*;

use crate::arguments::{Context, Threads};
use crate::batch::{SIGNING_CHUNK, in_chunks, require_partners};
use crate::column::{Column, Row};
use crate::errors::OrRaise;
use crate::verdicts::Verdicts;

/// As `VerifyingKey.verify_batch`, where each message has its own key, as `VerifyingKey.to_bytes` gives it.
///
/// A key of the wrong length fails alone.
#[pyfunction]
#[pyo3(signature = (algorithm, keys, messages, signatures, context = Context::default(), threads = Threads::ONE, *, prehash = None))]
#[pyo3(
    text_signature = "(algorithm, keys, messages, signatures, context=b'', threads=1, *, prehash=None)"
)]
pub fn verify_batch_multi_key(
    algorithm: &str,
    keys: &Bound<PyAny>,
    messages: &Bound<PyAny>,
    signatures: &Bound<PyAny>,
    context: Context,
    threads: Threads,
    prehash: Option<&str>,
) -> PyResult<Verdicts> {
    let verifier = verifier(algorithm, &context, prehash).or_raise()?.threads(threads.0);
    let py = keys.py();
    let keys = Column::new("keys", keys)?;
    let messages = Column::new("messages", messages)?;
    let signatures = Column::new("signatures", signatures)?;
    require_partners(&messages, "key", &keys)?;
    require_partners(&messages, "signature", &signatures)?;

    let mut verdicts = Vec::new();
    let mut keys = keys.rows();
    let mut signatures = signatures.rows();
    let work = |rows: &[Row]| {
        let keys: Vec<_> = keys.by_ref().take(rows.len()).collect::<PyResult<_>>()?;
        let signatures: Vec<_> = signatures.by_ref().take(rows.len()).collect::<PyResult<_>>()?;
        let [keys, messages, signatures] =
            [&keys, rows, &signatures].map(|rows| rows.iter().map(|row| row.unwrap_or_default()));
        // An empty key or signature fails by itself, but an empty message need not.
        let judged = verifier.verify_batch(keys, messages, signatures);
        verdicts.extend(judged.iter().zip(rows).map(|(valid, message)| valid && message.is_some()));
        Ok(())
    };
    // Expanding a key takes about as long as signing.
    in_chunks(py, &messages, (SIGNING_CHUNK, threads), work, Ok)?;
    Ok(Verdicts(verdicts))
}

fn verifier(
    algorithm: &str,
    context: &Context,
    prehash: Option<&str>,
) -> Result<MultiKeyVerifier, Error> {
    let verifier = MultiKeyVerifier::new(algorithm.parse()?)?.context(&context.0)?;
    match prehash {
        Some(name) => verifier.prehash(name.parse()?),
        None => Ok(verifier),
    }
}
