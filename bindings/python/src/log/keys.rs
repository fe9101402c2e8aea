//! A log's keys, and whose checkpoints to accept.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyString;

use super::read_text;
use crate::arguments::{Source, type_name};
use crate::errors::{OrRaise, refuse_pickling};

fn load<T>(
    py: Python,
    what: &str,
    data: Source,
    parse: impl FnOnce(&[u8]) -> Result<T, lattisign_log::Error>,
) -> PyResult<T> {
    let is_contents = matches!(data, Source::Contents(_));
    let text = read_text(py, data)?;
    parse(&text).map_err(|why| {
        // Every key has a plus sign, and so has every policy.
        let may_be_path = is_contents && !text.contains(&b'+');
        let advice = if may_be_path { "; to read a file, pass a pathlib.Path" } else { "" };
        PyValueError::new_err(format!("cannot use this {what}: {why}{advice}"))
    })
}

/// The private key of one log. It signs nothing but checkpoints.
#[pyclass(frozen, module = "lattisign.log")]
pub struct LogKey(pub Box<lattisign_log::LogKey>);

#[pymethods]
impl LogKey {
    /// A new ML-DSA-44 key. `origin` is a name that no other log has, such as "example.com/audit".
    #[staticmethod]
    fn generate(origin: &str) -> PyResult<Self> {
        Ok(Self(lattisign_log::LogKey::generate(origin).or_raise()?.into()))
    }

    /// Reads what `to_text` or `lattisign log init` wrote: from bytes, from text, or from a `pathlib.Path`.
    #[staticmethod]
    fn load(py: Python, data: Source) -> PyResult<Self> {
        Ok(Self(load(py, "key", data, |text| lattisign_log::LogKey::load(text))?.into()))
    }

    /// The secret key, as one line.
    fn to_text<'py>(&self, py: Python<'py>) -> Bound<'py, PyString> {
        PyString::new(py, &self.0.to_text())
    }

    /// What others need to check the log.
    fn verifier_key(&self) -> VerifierKey {
        VerifierKey(self.0.verifier_key().clone().into())
    }

    fn __reduce__(&self) -> PyResult<()> {
        Err(refuse_pickling("a private key"))
    }

    fn __repr__(&self) -> String {
        format!("<lattisign.log.LogKey for {:?}>", self.0.verifier_key().name())
    }
}

/// A log's public key, with its name. `str` gives it as one line. It serves wherever a `Policy` does.
#[pyclass(frozen, eq, module = "lattisign.log")]
#[derive(PartialEq)]
pub struct VerifierKey(Box<lattisign_log::VerifierKey>);

#[pymethods]
impl VerifierKey {
    /// Reads that line: from bytes, from text, or from a `pathlib.Path`.
    #[staticmethod]
    fn load(py: Python, data: Source) -> PyResult<Self> {
        Ok(Self(load(py, "key", data, |text| lattisign_log::VerifierKey::load(text))?.into()))
    }

    /// The SHA-256 of its file, in hex.
    #[getter]
    fn fingerprint(&self) -> String {
        self.0.fingerprint()
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        format!("<lattisign.log.VerifierKey for {:?}>", self.0.name())
    }
}

/// The logs that are trusted, and the witnesses that must have cosigned their checkpoints.
#[pyclass(frozen, module = "lattisign.log")]
pub struct Policy(pub lattisign_log::Policy);

#[pymethods]
impl Policy {
    /// Reads C2SP's tlog-policy format: from bytes, from text, or from a `pathlib.Path`.
    #[staticmethod]
    fn load(py: Python, data: Source) -> PyResult<Self> {
        load(py, "policy", data, |text| lattisign_log::Policy::load(text)).map(Self)
    }
}

/// A `Policy`, or that of trusting one `VerifierKey`.
pub struct Trust(pub lattisign_log::Policy);

impl FromPyObject<'_, '_> for Trust {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        if let Ok(policy) = object.cast::<Policy>() {
            return Ok(Self(policy.get().0.clone()));
        }
        let key = object.cast::<VerifierKey>().map_err(|_| {
            let given = type_name(&object);
            PyTypeError::new_err(format!("expected a Policy or a VerifierKey, not {given}"))
        })?;
        lattisign_log::Policy::from_key(&key.get().0).map(Self).or_raise()
    }
}
