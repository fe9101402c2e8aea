//! The files of `lattisign.mlwr`, and their keys.

use std::io::{BufWriter, Read, Write};

use lattisign_mlwr::age::{self, Format, MAX_HEADER_LEN};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};

use crate::arguments::{Bytes, Source};
use crate::batch::to_bytes;
use crate::errors::{OrRaise, refuse_pickling};
use crate::streams::PythonFile;

fn only<K>(mut keys: Vec<K>) -> PyResult<K> {
    keys.pop()
        .filter(|_| keys.is_empty())
        .ok_or_else(|| PyValueError::new_err("it holds several keys: load them line by line"))
}

/// A private key for files: MLWR and X25519 together. The `lattisign mlwr` commands use the same.
#[pyclass(frozen, module = "lattisign.mlwr")]
pub struct Identity(age::Identity);

#[pymethods]
impl Identity {
    /// A new key: "P2", "P3" or "P4".
    #[staticmethod]
    #[pyo3(signature = (parameter_set = "P3"))]
    fn generate(parameter_set: &str) -> PyResult<Self> {
        age::Identity::generate(parameter_set.parse().or_raise()?).map(Self).or_raise()
    }

    /// Reads a key file from bytes, from text, or from the file at a `pathlib.Path`.
    #[staticmethod]
    fn load(data: Source) -> PyResult<Self> {
        only(age::read_identities(&data.read(MAX_HEADER_LEN)?).or_raise()?).map(Self)
    }

    /// The secret text of a key file.
    fn to_key_file<'py>(&self, py: Python<'py>) -> Bound<'py, PyString> {
        PyString::new(py, &self.0.to_key_file())
    }

    /// The public half.
    fn recipient(&self) -> Recipient {
        Recipient(self.0.recipient())
    }

    fn __reduce__(&self) -> PyResult<()> {
        Err(refuse_pickling("a private key"))
    }

    fn __repr__(&self) -> String {
        format!("<lattisign.mlwr.Identity {}>", self.0.parameter_set())
    }
}

/// A public key for files. `str` gives its text, "age1lattisign1…".
#[pyclass(frozen, eq, module = "lattisign.mlwr")]
#[derive(PartialEq)]
pub struct Recipient(age::Recipient);

#[pymethods]
impl Recipient {
    /// As `Identity.load`.
    #[staticmethod]
    fn load(data: Source) -> PyResult<Self> {
        only(age::read_recipients(&data.read(MAX_HEADER_LEN)?).or_raise()?).map(Self)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        Ok((py.get_type::<Self>().getattr("load")?, (self.__str__(),)))
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        format!("<lattisign.mlwr.Recipient {}>", self.0.parameter_set())
    }
}

fn seal(
    py: Python,
    recipients: &[PyRef<Recipient>],
    armor: bool,
    input: impl Read + Send,
    output: impl Write + Send,
) -> PyResult<()> {
    let recipients: Vec<_> = recipients.iter().map(|recipient| recipient.0.clone()).collect();
    py.detach(|| {
        age::encrypt(&recipients, if armor { Format::Armor } else { Format::Binary }, input, output)
    })
    .or_raise()
}

fn open(
    py: Python,
    identities: &[PyRef<Identity>],
    input: impl Read + Send,
    output: impl Write + Send,
) -> PyResult<()> {
    let identities: Vec<_> = identities.iter().map(|identity| &identity.0).collect();
    py.detach(|| age::decrypt(&identities, input, output)).or_raise()
}

/// An age file that any one of the recipients can read. `armor` makes it ASCII.
#[pyfunction]
#[pyo3(signature = (recipients, plaintext, *, armor = false))]
pub fn encrypt<'py>(
    py: Python<'py>,
    recipients: Vec<PyRef<Recipient>>,
    plaintext: Bytes,
    armor: bool,
) -> PyResult<Bound<'py, PyBytes>> {
    let mut file = Vec::new();
    seal(py, &recipients, armor, &*plaintext, &mut file).and_then(|()| to_bytes(py, &file))
}

/// The plaintext of an age file, or else DecryptionError. It says nothing of the sender.
#[pyfunction]
pub fn decrypt<'py>(
    py: Python<'py>,
    identities: Vec<PyRef<Identity>>,
    ciphertext: Bytes,
) -> PyResult<Bound<'py, PyBytes>> {
    let mut plaintext = lattisign::Zeroizing::new(Vec::with_capacity(ciphertext.len()));
    open(py, &identities, &*ciphertext, &mut *plaintext).and_then(|()| to_bytes(py, &plaintext))
}

/// As `encrypt`, from one binary file to another, in little memory.
#[pyfunction]
#[pyo3(signature = (recipients, source, destination, *, armor = false))]
pub fn encrypt_stream(
    py: Python,
    recipients: Vec<PyRef<Recipient>>,
    source: Py<PyAny>,
    destination: Py<PyAny>,
    armor: bool,
) -> PyResult<()> {
    seal(
        py,
        &recipients,
        armor,
        PythonFile(source),
        BufWriter::with_capacity(1 << 16, PythonFile(destination)),
    )
}

/// As `decrypt`, from one binary file to another. After an error, discard what was written.
#[pyfunction]
pub fn decrypt_stream(
    py: Python,
    identities: Vec<PyRef<Identity>>,
    source: Py<PyAny>,
    destination: Py<PyAny>,
) -> PyResult<()> {
    open(py, &identities, PythonFile(source), PythonFile(destination))
}
