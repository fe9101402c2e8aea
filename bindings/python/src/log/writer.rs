//! `Log`.

use std::cell::Cell;
use std::path::PathBuf;
use std::process;
use std::sync::{Mutex, PoisonError};

use lattisign_log::{Contents, Error};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use pyo3::types::{PyRange, PyTuple};

use super::keys::{LogKey, Policy};
use super::proof::Checkpoint;
use crate::arguments::Threads;
use crate::batch::in_chunks;
use crate::column::{Column, Row};
use crate::errors::OrRaise;

/// Records that are staged between two looks for Ctrl-C.
const CHUNK: usize = 1 << 16;

/// Nothing once it is closed.
type Slot = Option<Box<lattisign_log::Log>>;

thread_local! {
    /// A signal's handler runs inside `append`, and would wait for its own thread's lock for ever.
    static HOLDS_A_LOG: Cell<bool> = const { Cell::new(false) };
}

/// The one writer of a folder, which it locks until it is closed. Threads may share it.
///
/// Never write to a copy or a restored backup: its next checkpoint would contradict the original's for good.
/// With `witnesses`, it publishes only checkpoints that meet that policy, and asks its witnesses at their URLs.
#[pyclass(frozen, module = "lattisign.log")]
pub struct Log {
    slot: Mutex<Slot>,
    /// A `fork` shares the folder's lock, so it would make a second writer.
    process: u32,
}

impl Log {
    fn start(
        py: Python,
        folder: PathBuf,
        witnesses: Option<&Policy>,
        open: impl FnOnce(PathBuf) -> Result<lattisign_log::Log, Error> + Send,
    ) -> PyResult<Self> {
        let mut log = py.detach(|| open(folder)).or_raise()?;
        if let Some(policy) = witnesses {
            log.require_witnesses(&policy.0).or_raise()?;
        }
        Ok(Self { slot: Mutex::new(Some(log.into())), process: process::id() })
    }

    fn with<T>(&self, py: Python, work: impl FnOnce(&mut Slot) -> PyResult<T>) -> PyResult<T> {
        if self.process != process::id() {
            return Err(PyRuntimeError::new_err("only the process that opened a log may use it"));
        }
        if HOLDS_A_LOG.replace(true) {
            return Err(PyRuntimeError::new_err("a signal's handler cannot use a log mid-append"));
        }
        let mut slot = self.slot.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner);
        let result = work(&mut slot);
        HOLDS_A_LOG.set(false);
        result
    }
}

fn opened(slot: &mut Slot) -> PyResult<&mut lattisign_log::Log> {
    slot.as_deref_mut().ok_or_else(|| PyValueError::new_err("the log is closed"))
}

/// Returns the index of the first record.
fn stage(py: Python, slot: &mut Slot, column: &Column) -> PyResult<u64> {
    let log = opened(slot)?;
    for (index, row) in column.rows().enumerate() {
        let admitted = log.contents().admit(row?.unwrap_or_default());
        admitted.map_err(|why| PyValueError::new_err(format!("records[{index}]: {why}")))?;
    }
    let start = log.next_index().or_raise()?;
    let work = |rows: &[Row]| log.stage(&Vec::from_iter(rows.iter().flatten())).or_raise();
    let staged = in_chunks(py, column, (CHUNK, Threads::ONE), work, |_| Ok(()));
    // Only closing drops the part that was staged, which the next commit would otherwise sign.
    staged.map(|()| start).inspect_err(|_| *slot = None)
}

#[pymethods]
impl Log {
    /// Starts an empty log in a new or empty folder. The key must never have signed for another.
    ///
    /// With `digests` it keeps only each record's SHA-256, so records may be private, and of any length.
    #[staticmethod]
    #[pyo3(signature = (folder, key, *, digests = false, witnesses = None))]
    fn create(
        py: Python,
        folder: PathBuf,
        key: &LogKey,
        digests: bool,
        witnesses: Option<&Policy>,
    ) -> PyResult<Self> {
        let contents = if digests { Contents::Digests } else { Contents::Records };
        Self::start(py, folder, witnesses, |at| lattisign_log::Log::create(at, &key.0, contents))
    }

    /// Opens the log that this key signs. Raises BlockingIOError if another writer has it.
    #[staticmethod]
    #[pyo3(signature = (folder, key, *, witnesses = None))]
    fn open(
        py: Python,
        folder: PathBuf,
        key: &LogKey,
        witnesses: Option<&Policy>,
    ) -> PyResult<Self> {
        Self::start(py, folder, witnesses, |at| lattisign_log::Log::open(at, &key.0))
    }

    /// Stores the records durably, all or none, signs one checkpoint, and returns their indices.
    ///
    /// Ctrl-C, or a disk that fails before the commit, adds none and closes the log. After an error in
    /// the commit, such as Unwitnessed, they may be stored: the next `append`, even of nothing, will show it.
    fn append<'py>(
        &self,
        py: Python<'py>,
        records: &Bound<PyAny>,
    ) -> PyResult<Bound<'py, PyRange>> {
        let column = super::records(records)?;
        let (start, stop) = self.with(py, |slot| {
            let start = stage(py, slot, &column)?;
            let log = opened(slot)?;
            Ok((start, py.detach(|| log.commit()).or_raise()?.size()))
        })?;
        PyRange::new(py, start.try_into()?, stop.try_into()?)
    }

    /// For sealing a dataset: leaves the records for the next `append` to commit, and returns the first's index.
    fn _stage(&self, py: Python, records: &Bound<PyAny>) -> PyResult<u64> {
        let column = super::records(records)?;
        self.with(py, |slot| stage(py, slot, &column))
    }

    /// Whether it keeps only each record's SHA-256.
    #[getter]
    fn digests(&self, py: Python) -> PyResult<bool> {
        self.with(py, |slot| Ok(opened(slot)?.contents() == Contents::Digests))
    }

    /// The latest that was published.
    #[getter]
    fn checkpoint(&self, py: Python) -> PyResult<Checkpoint> {
        self.with(py, |slot| Ok(Checkpoint(opened(slot)?.checkpoint().clone())))
    }

    /// Releases the folder.
    fn close(&self, py: Python) -> PyResult<()> {
        self.with(py, |slot| Ok(slot.take())).map(drop)
    }

    fn __enter__(this: Py<Self>) -> Py<Self> {
        this
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(&self, py: Python, _exception: &Bound<PyTuple>) -> PyResult<()> {
        self.close(py)
    }
}
