//! Many byte strings, from an iterable or an Arrow column.

use pyo3::exceptions::{PyMemoryError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyMemoryView, PyString};

use crate::arguments::{Bytes, type_name};
use crate::arrow::ArrowColumn;
pub use crate::arrow::Row;

pub enum Column {
    List(Vec<Bytes>),
    Arrow(ArrowColumn),
}

impl Column {
    /// `name` is the argument's, for errors.
    pub fn new(name: &str, object: &Bound<PyAny>) -> PyResult<Self> {
        Self::with(name, object, Bytes::of)
    }

    /// `convert` takes each item of an iterable.
    pub fn with(
        name: &str,
        object: &Bound<PyAny>,
        convert: fn(&Bound<PyAny>) -> PyResult<Bytes>,
    ) -> PyResult<Self> {
        let is_single = object.is_instance_of::<PyBytes>()
            || object.is_instance_of::<PyString>()
            || object.is_instance_of::<PyByteArray>()
            || object.is_instance_of::<PyMemoryView>();
        if is_single {
            return Err(PyTypeError::new_err(format!(
                "{name} must be many, not one {}: put it in a list",
                type_name(object)
            )));
        }
        if let Some(column) = ArrowColumn::import(name, object)? {
            return Ok(Self::Arrow(column));
        }
        let py = object.py();
        let mut items = Vec::new();
        for (index, item) in object.try_iter()?.enumerate() {
            py.check_signals()?;
            items.try_reserve(1).map_err(|_| PyMemoryError::new_err(()))?;
            items.push(convert(&item?).map_err(|error| {
                match error.is_instance_of::<PyTypeError>(py) {
                    true => PyTypeError::new_err(format!("{name}[{index}]: {}", error.value(py))),
                    false => error,
                }
            })?);
        }
        Ok(Self::List(items))
    }

    pub fn len(&self) -> usize {
        match self {
            Self::List(items) => items.len(),
            Self::Arrow(column) => column.len(),
        }
    }

    /// Each row in turn. It is an error only where Arrow data is malformed.
    pub fn rows(&self) -> Box<dyn Iterator<Item = PyResult<Row<'_>>> + Send + '_> {
        match self {
            Self::List(items) => Box::new(items.iter().map(|item| Ok(Some(&**item)))),
            Self::Arrow(column) => Box::new(column.rows()),
        }
    }

    /// Refuses a row that is not null, and is not `len` bytes long.
    pub fn require_len(self, name: &str, len: usize) -> PyResult<Self> {
        for (index, row) in self.rows().enumerate() {
            if let Some(actual) = row?.map(<[u8]>::len).filter(|&actual| actual != len) {
                return Err(PyValueError::new_err(format!(
                    "{name}[{index}] has {actual} bytes, but must have {len}"
                )));
            }
        }
        Ok(self)
    }

    /// For calls that have no answer for a null.
    pub fn refuse_nulls(self, name: &str) -> PyResult<Self> {
        let first_null = self.rows().position(|row| matches!(row, Ok(None)));
        match first_null {
            Some(index) => Err(PyValueError::new_err(format!("{name}[{index}] is null"))),
            None => Ok(self),
        }
    }
}
