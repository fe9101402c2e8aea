//! μ of a message that is large, or arrives in pieces.

use std::sync::{Mutex, PoisonError};

use lattisign::Mu;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use pyo3::types::{PyBytes, PySlice};

use crate::arguments::{Bytes, view};
use crate::streams::PythonFile;

/// The most that is copied, or hashed without a look for Ctrl-C.
const PIECE: usize = 4 << 20;
/// Less than this is hashed sooner than the GIL is won back.
const SMALL: usize = 2048;

fn absorb(py: Python, hasher: &mut lattisign::Hasher, bytes: &[u8]) -> PyResult<()> {
    if bytes.len() < SMALL {
        hasher.update(bytes);
        return Ok(());
    }
    bytes.chunks(PIECE).try_for_each(|piece| {
        py.detach(|| hasher.update(piece));
        py.check_signals()
    })
}

/// Reads each byte once, so a buffer that another thread changes is still just one message.
fn feed(hasher: &mut lattisign::Hasher, message: &Bound<PyAny>) -> PyResult<()> {
    let py = message.py();
    if let Ok(bytes) = message.cast::<PyBytes>() {
        return absorb(py, hasher, bytes.as_bytes());
    }
    let view = view(message)?;
    // Only a view with gaps in it is copied whole.
    let Ok(flat) = view.call_method1("cast", ("B",)) else {
        return absorb(py, hasher, &Bytes::of(&view)?);
    };
    (0..flat.len()? as isize).step_by(PIECE).try_for_each(|start| {
        absorb(
            py,
            hasher,
            &Bytes::of(&flat.get_item(PySlice::new(py, start, start + PIECE as isize, 1))?)?,
        )
    })
}

pub fn mu_of(mut hasher: lattisign::Hasher, message: &Bound<PyAny>) -> PyResult<Mu> {
    feed(&mut hasher, message).map(|()| hasher.finish())
}

pub fn mu_of_file(mut hasher: lattisign::Hasher, file: Bound<PyAny>) -> PyResult<Mu> {
    let py = file.py();
    let file = PythonFile(file.unbind());
    loop {
        match &*file.read_bytes(py, PIECE / 4)? {
            [] => return Ok(hasher.finish()),
            piece => absorb(py, &mut hasher, piece)?,
        }
    }
}

/// Computes the 64-byte μ of a message that arrives in pieces. `VerifyingKey.hasher` makes one.
#[pyclass(frozen, module = "lattisign")]
pub struct Hasher(Mutex<Option<Box<lattisign::Hasher>>>);

impl Hasher {
    pub fn new(hasher: lattisign::Hasher) -> Self {
        Self(Mutex::new(Some(Box::new(hasher))))
    }

    /// It is out while it works, so that no lock is held over Python's code, and an interrupted one is never used again.
    fn take(&self, py: Python) -> PyResult<Box<lattisign::Hasher>> {
        let hasher = self.0.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner).take();
        hasher.ok_or_else(|| {
            PyValueError::new_err(
                "this hasher has finished, was interrupted, or is in use by another thread",
            )
        })
    }
}

#[pymethods]
impl Hasher {
    /// Takes the next piece of the message.
    fn update(&self, piece: &Bound<PyAny>) -> PyResult<()> {
        if !piece.is_instance_of::<PyBytes>() {
            view(piece)?;
        }
        let mut hasher = self.take(piece.py())?;
        feed(&mut hasher, piece)?;
        *self.0.lock_py_attached(piece.py()).unwrap_or_else(PoisonError::into_inner) = Some(hasher);
        Ok(())
    }

    /// μ for all the pieces, joined. The hasher takes no more after this.
    fn finish<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, self.take(py)?.finish().as_bytes()))
    }
}
