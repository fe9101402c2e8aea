//! The native half of `lattisign.log`, and of sealed datasets.

pub mod alignment;
pub mod keys;
pub mod proof;
pub mod reader;
pub mod rows;
pub mod sealed;
pub mod writer;

use lattisign::Zeroizing;
use lattisign_formats::text::tidy;
use lattisign_log::MAX_TEXT_LEN;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arguments::Source;
use crate::column::Column;

/// A key, a policy, a checkpoint or a proof, however an editor saved it.
fn read_text(py: Python, data: Source) -> PyResult<Zeroizing<Vec<u8>>> {
    let bytes = py.detach(|| data.read(MAX_TEXT_LEN))?;
    if bytes.len() > MAX_TEXT_LEN {
        return Err(PyValueError::new_err("the text is over the limit of 1 MiB"));
    }
    tidy(&bytes).map_err(|why| PyValueError::new_err(format!("cannot read the text: {why}")))
}

/// A null would have no entry, and so would shift the indices of the rest.
fn records(object: &Bound<PyAny>) -> PyResult<Column> {
    Column::new("records", object)?.refuse_nulls("records")
}

/// A record's place in a log.
#[derive(Clone, Copy)]
pub struct Index(u64);

impl FromPyObject<'_, '_> for Index {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        let index = object.extract::<i64>()?;
        u64::try_from(index).map(Self).map_err(|_| {
            PyValueError::new_err(format!("there is no record {index}: they count from 0"))
        })
    }
}
