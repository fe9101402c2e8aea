//! `Checkpoint` and `Proof`.

use lattisign_log::digest_each;
use pyo3::prelude::*;

use super::keys::Trust;
use super::read_text;
use crate::arguments::{Bytes, Source};
use crate::errors::{InvalidSignature, OrRaise};

/// A log's signed statement of its size and root. `str` gives it with its signatures, to keep.
#[pyclass(frozen, eq, module = "lattisign.log")]
#[derive(PartialEq)]
pub struct Checkpoint(pub lattisign_log::Checkpoint);

#[pymethods]
impl Checkpoint {
    /// The log's name.
    #[getter]
    fn origin(&self) -> &str {
        self.0.origin()
    }

    /// How many records it covers.
    #[getter]
    fn size(&self) -> u64 {
        self.0.size()
    }

    /// The root of their tree.
    #[getter]
    fn root(&self) -> &[u8] {
        self.0.root()
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        format!("<lattisign.log.Checkpoint of {:?} at size {}>", self.origin(), self.size())
    }
}

/// Shows that a log holds one record, which travels separately. `str` gives it as a `.tlog-proof` file.
#[pyclass(frozen, eq, module = "lattisign.log")]
#[derive(PartialEq)]
pub struct Proof(pub lattisign_log::Proof);

#[pymethods]
impl Proof {
    /// Reads a proof, and verifies nothing: from bytes, from text, or from a `pathlib.Path`.
    #[staticmethod]
    fn load(py: Python, data: Source) -> PyResult<Self> {
        lattisign_log::Proof::load(&*read_text(py, data)?).map(Self).or_raise()
    }

    /// The record's place in the log.
    #[getter]
    fn index(&self) -> u64 {
        self.0.index()
    }

    /// Returns the checkpoint that meets the policy and covers the record, or raises InvalidSignature.
    ///
    /// `digests` says that the log keeps each record's SHA-256. The proof's own remark on that is not signed.
    #[pyo3(signature = (policy, record, *, digests = false))]
    fn verify(
        &self,
        py: Python,
        policy: Trust,
        record: Bytes,
        digests: bool,
    ) -> PyResult<Checkpoint> {
        let verdict = py.detach(|| match digests {
            true => self.0.verify(&policy.0, digest_each(&[&record])?[0]),
            false => self.0.verify(&policy.0, &record),
        });
        let advice = match (self.0.is_of_digest(), digests) {
            (true, false) => "says that its log keeps digests: if so, pass digests=True",
            (false, true) => "says that its log keeps whole records: if so, pass digests=False",
            _ => return verdict.cloned().map(Checkpoint).or_raise(),
        };
        let advise = |why| InvalidSignature::new_err(format!("{why}; the proof {advice}"));
        verdict.cloned().map(Checkpoint).map_err(advise)
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        format!("<lattisign.log.Proof of record {}>", self.index())
    }
}
