//! The KEM of `lattisign.mlwr`.

use lattisign_mlwr::{Error, MAX_BATCH, SharedKey};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList};

use crate::arguments::{Bytes, Secret, Threads};
use crate::batch::{VERIFYING_CHUNK, in_chunks, to_bytes};
use crate::column::{Column, Row};
use crate::errors::{OrRaise, refuse_pickling};
use crate::verifying_key::{Reduced, reduce};

fn append_keys(list: &Bound<PyList>, keys: &[SharedKey]) -> PyResult<()> {
    keys.iter().try_for_each(|key| list.append(to_bytes(list.py(), key.as_bytes())?))
}

/// A private key of the MLWR KEM, which has had no outside review. Never depend on it alone.
#[pyclass(frozen, module = "lattisign.mlwr")]
pub struct DecapsulationKey(lattisign_mlwr::DecapsulationKey);

#[pymethods]
impl DecapsulationKey {
    /// A new key: "P2", "P3" or "P4", or for research the weak "P1".
    #[staticmethod]
    #[pyo3(signature = (parameter_set = "P3"))]
    fn generate(parameter_set: &str) -> PyResult<Self> {
        parameter_set
            .parse()
            .and_then(lattisign_mlwr::DecapsulationKey::generate)
            .map(Self)
            .or_raise()
    }

    /// The key of a 64-byte seed.
    #[staticmethod]
    fn from_seed(parameter_set: &str, seed: Secret) -> PyResult<Self> {
        lattisign_mlwr::DecapsulationKey::from_seed(parameter_set.parse().or_raise()?, &seed.0)
            .map(Self)
            .or_raise()
    }

    /// The secret seed, which is the only form in which the key is stored.
    fn to_seed(&self) -> &[u8] {
        self.0.seed()
    }

    /// Such as "P3".
    #[getter]
    fn parameter_set(&self) -> &'static str {
        self.0.parameter_set().name()
    }

    /// The public half.
    fn encapsulation_key(&self) -> EncapsulationKey {
        EncapsulationKey(self.0.encapsulation_key())
    }

    /// The 32-byte shared key. Only a wrong length is an error: an altered ciphertext gives an unrelated key.
    fn decapsulate<'py>(
        &self,
        py: Python<'py>,
        ciphertext: Bytes,
    ) -> PyResult<Bound<'py, PyBytes>> {
        to_bytes(py, py.detach(|| self.0.decapsulate(&ciphertext)).or_raise()?.as_bytes())
    }

    /// The shared key of each ciphertext.
    fn decapsulate_batch<'py>(
        &self,
        ciphertexts: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyList>> {
        let name = "ciphertexts";
        let keys = PyList::empty(ciphertexts.py());
        let column = Column::new(name, ciphertexts)?
            .refuse_nulls(name)?
            .require_len(name, self.0.parameter_set().ciphertext_len())?;
        let work = |rows: &[Row]| self.0.decapsulate_batch(rows.iter().flatten()).or_raise();
        in_chunks(keys.py(), &column, (VERIFYING_CHUNK, Threads::ONE), work, |chunk| {
            append_keys(&keys, &chunk)
        })?;
        Ok(keys)
    }

    fn __reduce__(&self) -> PyResult<()> {
        Err(refuse_pickling("a private key"))
    }

    fn __repr__(&self) -> String {
        format!("<lattisign.mlwr.DecapsulationKey {}>", self.parameter_set())
    }
}

/// A public key of the MLWR KEM, which has had no outside review. Never depend on it alone.
#[pyclass(frozen, eq, module = "lattisign.mlwr")]
#[derive(PartialEq)]
pub struct EncapsulationKey(lattisign_mlwr::EncapsulationKey);

#[pymethods]
impl EncapsulationKey {
    /// Reads what `to_bytes` wrote.
    #[staticmethod]
    fn from_bytes(parameter_set: &str, data: Bytes) -> PyResult<Self> {
        lattisign_mlwr::EncapsulationKey::from_bytes(parameter_set.parse().or_raise()?, data)
            .map(Self)
            .or_raise()
    }

    /// The raw key.
    fn to_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }

    /// Such as "P3".
    #[getter]
    fn parameter_set(&self) -> &'static str {
        self.0.parameter_set().name()
    }

    /// A fresh 32-byte shared key, and the ciphertext that carries it.
    fn encapsulate<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyBytes>, Vec<u8>)> {
        let (key, ciphertext) = py.detach(|| self.0.encapsulate()).or_raise()?;
        Ok((to_bytes(py, key.as_bytes())?, ciphertext))
    }

    /// A list of `count` fresh shared keys, up to 2**20, and a list of their ciphertexts.
    fn encapsulate_batch<'py>(
        &self,
        py: Python<'py>,
        count: i64,
    ) -> PyResult<(Bound<'py, PyList>, Bound<'py, PyList>)> {
        let count = usize::try_from(count)
            .map_err(|_| PyValueError::new_err("count must not be negative"))?;
        (count <= MAX_BATCH).then_some(()).ok_or(Error::BatchSize(count)).or_raise()?;
        let keys = PyList::empty(py);
        let ciphertexts = PyList::empty(py);
        for done in (0..count).step_by(VERIFYING_CHUNK) {
            let chunk = py
                .detach(|| self.0.encapsulate_batch(VERIFYING_CHUNK.min(count - done)))
                .or_raise()?;
            append_keys(&keys, &chunk.0)?;
            chunk
                .1
                .iter()
                .try_for_each(|ciphertext| ciphertexts.append(to_bytes(py, ciphertext)?))?;
            py.check_signals()?;
        }
        Ok((keys, ciphertexts))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        reduce(py.get_type::<Self>(), self.parameter_set(), self.to_bytes())
    }

    fn __repr__(&self) -> String {
        format!("<lattisign.mlwr.EncapsulationKey {}>", self.parameter_set())
    }
}
