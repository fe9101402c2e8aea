//! What batch verification returns.

use arrow_array::BooleanArray;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyIterator, PyList, PySlice, PyTuple, PyType};

use crate::arguments::position;
use crate::arrow::export;
use crate::errors::OrRaise;

/// One bool for each message of a batch, as a sequence and as an Arrow array.
///
/// It has no truth value, since `if verdicts:` would pass a bad batch. Use `all(verdicts)`,
/// `failures()` or `raise_if_invalid()`.
#[pyclass(frozen, sequence, module = "lattisign")]
pub struct Verdicts(pub Vec<bool>);

#[pymethods]
impl Verdicts {
    #[new]
    fn new(verdicts: Vec<bool>) -> Self {
        Self(verdicts)
    }

    /// The indices of the messages whose signatures are not valid, rising.
    fn failures(&self) -> Vec<usize> {
        (0..self.0.len()).filter(|&index| !self.0[index]).collect()
    }

    /// Raises InvalidSignature unless every signature is valid, as they are in an empty batch.
    fn raise_if_invalid(&self) -> PyResult<()> {
        match self.failures()[..] {
            [] => Ok(()),
            ref all @ [first, ..] => Err(lattisign::Error::InvalidBatch {
                failed: all.len(),
                total: self.0.len(),
                first,
            })
            .or_raise(),
        }
    }

    fn __bool__(&self) -> PyResult<bool> {
        Err(PyTypeError::new_err(
            "a batch has one verdict for each message: use all(verdicts), .failures() or .raise_if_invalid()",
        ))
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn __getitem__<'py>(&self, index: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let py = index.py();
        let Ok(slice) = index.cast::<PySlice>() else {
            return Ok(self.0[position(index.extract()?, self.0.len())?]
                .into_pyobject(py)?
                .to_owned()
                .into_any());
        };
        let range = slice.indices(self.0.len() as isize)?;
        let picked = (0..range.slicelength as isize)
            .map(|i| self.0[(range.start + i * range.step) as usize]);
        Ok(Bound::new(py, Self(picked.collect()))?.into_any())
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        PyList::new(py, &self.0)?.try_iter()
    }

    fn __eq__(&self, other: &Bound<PyAny>) -> PyResult<bool> {
        match other.cast::<Self>() {
            Ok(other) => Ok(self.0 == other.get().0),
            Err(_) => {
                Ok(other.is_instance_of::<PyList>()
                    && PyList::new(other.py(), &self.0)?.eq(other)?)
            }
        }
    }

    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_array__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyCapsule>>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        export(py, "valid", &BooleanArray::from(self.0.clone()), requested_schema)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (Vec<bool>,)) {
        (py.get_type::<Self>(), (self.0.clone(),))
    }

    fn __repr__(&self) -> String {
        format!(
            "<lattisign.Verdicts: {} of {} valid>",
            self.0.iter().filter(|&&valid| valid).count(),
            self.0.len()
        )
    }
}
