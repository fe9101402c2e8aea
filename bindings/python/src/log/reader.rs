//! `Reader`.

use std::path::{self, PathBuf};
use std::sync::{Mutex, PoisonError};

use lattisign_log::{Contents, Error, Policy};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyList;

use super::keys::Trust;
use super::proof::{Checkpoint, Proof};
use super::{Index, read_text};
use crate::arguments::Source;
use crate::batch::to_bytes;
use crate::errors::OrRaise;

/// Records that are read between two looks for Ctrl-C.
const CHUNK: u64 = 4096;

/// A log in a folder or at a URL, as of its latest checkpoint, which must meet the policy.
///
/// It hands out nothing that it has not checked against that checkpoint. Make a new one to see later records.
/// `token` is a bearer token, for a URL that is not public.
#[pyclass(frozen, module = "lattisign.log")]
pub struct Reader {
    reader: Box<Mutex<lattisign_log::Reader>>,
    policy: Policy,
}

impl Reader {
    fn with<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut lattisign_log::Reader) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        py.detach(|| work(&mut self.reader.lock().unwrap_or_else(PoisonError::into_inner)))
            .or_raise()
    }
}

fn source(location: PathBuf, token: Option<&str>) -> PyResult<lattisign_log::Source> {
    match (lattisign_log::Source::as_url(&location), token) {
        (Some(url), _) => lattisign_log::Source::url(url, token).or_raise(),
        (None, None) => Ok(lattisign_log::Source::folder(path::absolute(location)?)),
        (None, Some(_)) => Err(PyValueError::new_err("a token is for a URL, and this is a folder")),
    }
}

#[pymethods]
impl Reader {
    #[new]
    #[pyo3(signature = (location, policy, *, token = None))]
    fn new(py: Python, location: PathBuf, policy: Trust, token: Option<&str>) -> PyResult<Self> {
        let source = source(location, token)?;
        let reader = py.detach(|| lattisign_log::Reader::open(&source, &policy.0)).or_raise()?;
        Ok(Self { reader: Box::new(reader.into()), policy: policy.0 })
    }

    /// What this reader goes by. Keep it, for `verify_extends`.
    #[getter]
    fn checkpoint(&self, py: Python) -> PyResult<Checkpoint> {
        self.with(py, |reader| Ok(Checkpoint(reader.checkpoint().clone())))
    }

    /// Whether the log says that it keeps each record's SHA-256. Nothing signs that remark.
    #[getter]
    fn digests(&self, py: Python) -> PyResult<bool> {
        self.with(py, |reader| Ok(reader.contents()? == Contents::Digests))
    }

    /// Checks every record and every file of the log, and raises InvalidSignature at the first fault.
    fn verify(&self, py: Python) -> PyResult<()> {
        self.with(py, lattisign_log::Reader::verify)
    }

    /// Raises InvalidSignature if the log has shrunk or changed since an earlier checkpoint.
    ///
    /// That is a `Checkpoint`, its text, or a `pathlib.Path` to it.
    fn verify_extends(&self, py: Python, earlier: &Bound<PyAny>) -> PyResult<()> {
        let text = match earlier.cast::<Checkpoint>() {
            Ok(checkpoint) => checkpoint.get().0.to_string().into_bytes().into(),
            Err(_) => read_text(py, earlier.extract::<Source>()?)?,
        };
        // A new policy may name witnesses that it never met. A fault here is no verdict on the log.
        let earlier = self.policy.without_witnesses().verify(&*text).map_err(|why| {
            PyValueError::new_err(format!("the earlier checkpoint is not this log's: {why}"))
        })?;
        self.with(py, |reader| reader.verify_extends(&earlier))
    }

    /// The records from `start` up to `stop`, or to the end. A log of digests gives their SHA-256.
    #[pyo3(signature = (start = Index(0), stop = None))]
    #[pyo3(text_signature = "($self, start=0, stop=None)")]
    fn records<'py>(
        &self,
        py: Python<'py>,
        start: Index,
        stop: Option<Index>,
    ) -> PyResult<Bound<'py, PyList>> {
        let size = self.checkpoint(py)?.0.size();
        let stop = stop.map_or(size, |stop| stop.0);
        if start.0 > stop || stop > size {
            return Err(PyValueError::new_err(format!(
                "there are no records from {} up to {stop}: the log's size is {size}",
                start.0
            )));
        }
        let list = PyList::empty(py);
        for first in (start.0..stop).step_by(CHUNK as usize) {
            let mut chunk = Vec::new();
            self.with(py, |reader| {
                reader.read(first..stop.min(first + CHUNK), |_, entry| {
                    chunk.push(entry.to_vec());
                    Ok(())
                })
            })?;
            chunk.iter().try_for_each(|entry| list.append(to_bytes(py, entry)?))?;
            py.check_signals()?;
        }
        Ok(list)
    }

    /// The proof of one record.
    fn prove(&self, py: Python, index: Index) -> PyResult<Proof> {
        self.with(py, |reader| reader.prove(index.0)).map(Proof)
    }
}
