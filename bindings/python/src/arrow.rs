//! Arrow arrays in and out, through the PyCapsule interface.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{ByteArrayType, ByteViewType};
use arrow_array::{Array, ArrayRef, GenericByteArray, GenericByteViewArray, LargeBinaryArray};
use arrow_buffer::{ArrowNativeType, NullBuffer, OffsetBuffer};
use arrow_schema::{DataType, Field};
use pyo3::exceptions::{PyImportError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyTuple};
use pyo3_arrow::ffi::to_array_pycapsules;
use pyo3_arrow::input::AnyArray;

use crate::column::Row;
use crate::verdicts::position;

pub struct ArrowColumn {
    chunks: Vec<ArrayRef>,
    /// Whether it came from a library that has pyarrow's types.
    is_pyarrow: bool,
}

impl ArrowColumn {
    /// Nothing if the object is not Arrow's.
    pub fn import(name: &str, object: &Bound<PyAny>) -> PyResult<Option<Self>> {
        if !object.hasattr("__arrow_c_array__")? && !object.hasattr("__arrow_c_stream__")? {
            return Ok(None);
        }
        let py = object.py();
        // Asking here keeps the exporter's own error, which `AnyArray` would replace.
        let imported = match object.hasattr("__arrow_c_array__")? {
            true => object.extract().map(AnyArray::Array),
            false => object.extract().map(AnyArray::Stream),
        };
        let (chunks, field) = match imported {
            Ok(array) => array.into_chunked_array()?.into_inner(),
            // pandas exports only through pyarrow. Without that, a column is just an iterable.
            Err(error)
                if error.is_instance_of::<PyImportError>(py)
                    && object.getattr("ndim")?.eq(1)? =>
            {
                return Ok(None);
            }
            Err(error) => return Err(error),
        };
        use DataType::*;
        let advice = match field.data_type() {
            Binary | LargeBinary | BinaryView | Utf8 | LargeUtf8 | Utf8View
            | FixedSizeBinary(_) | Null => {
                let module = object.get_type().module()?.to_string();
                return Ok(Some(Self {
                    chunks,
                    is_pyarrow: module.starts_with("pyarrow") || module.starts_with("pandas"),
                }));
            }
            Struct(_) => "a table: choose one column".into(),
            other => format!("{other}: cast it first"),
        };
        Err(PyTypeError::new_err(format!("{name} must be a binary or string column, not {advice}")))
    }

    pub fn len(&self) -> usize {
        self.chunks.iter().fold(0, |len, chunk| len.saturating_add(chunk.len()))
    }

    pub fn rows(&self) -> impl Iterator<Item = PyResult<Row<'_>>> + Send {
        self.chunks.iter().flat_map(|chunk| (0..chunk.len()).map(|index| row(&**chunk, index)))
    }

    /// Signatures in the kind of array that this column's owner expects. Those of nulls take no bytes.
    pub fn signatures<'py>(
        &self,
        py: Python<'py>,
        bytes: Vec<u8>,
        len: usize,
        present: Vec<bool>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let offsets =
            OffsetBuffer::from_lengths(present.iter().map(|&present| len * usize::from(present)));
        let nulls = Some(NullBuffer::from(present)).filter(|nulls| nulls.null_count() > 0);
        let array = LargeBinaryArray::try_new(offsets, bytes.into(), nulls)
            .map_err(|error| PyValueError::new_err(error.to_string()))?;
        let array = Bound::new(py, SignatureArray(array))?;
        if self.is_pyarrow {
            py.import("pyarrow")?.call_method1("array", (array,))
        } else {
            Ok(array.into_any())
        }
    }
}

/// Arrow's own accessors trust the offsets, which may be in a buffer that another thread can change.
fn row(chunk: &dyn Array, index: usize) -> PyResult<Row<'_>> {
    let value = match chunk.data_type() {
        DataType::Null => return Ok(None),
        _ if chunk.is_null(index) => return Ok(None),
        DataType::Binary => at_offsets(chunk.as_binary::<i32>(), index),
        DataType::LargeBinary => at_offsets(chunk.as_binary::<i64>(), index),
        DataType::Utf8 => at_offsets(chunk.as_string::<i32>(), index),
        DataType::LargeUtf8 => at_offsets(chunk.as_string::<i64>(), index),
        DataType::BinaryView => at_view(chunk.as_binary_view(), index),
        DataType::Utf8View => at_view(chunk.as_string_view(), index),
        _ => chunk.as_fixed_size_binary_opt().map(|array| array.value(index)),
    };
    value.map(Some).ok_or_else(|| {
        PyValueError::new_err("the Arrow array is malformed: a row lies outside its buffer")
    })
}

fn at_offsets<T: ByteArrayType>(array: &GenericByteArray<T>, index: usize) -> Option<&[u8]> {
    let &[start, end] = array.value_offsets().get(index..)?.first_chunk()?;
    array.value_data().get(start.to_usize()?..end.to_usize()?)
}

/// A view is a length, and then either 12 bytes or a prefix, a buffer's index and an offset.
fn at_view<T: ByteViewType>(array: &GenericByteViewArray<T>, index: usize) -> Option<&[u8]> {
    let view = array.views().inner().as_slice().as_chunks::<16>().0.get(index)?;
    let [len, _, buffer, offset] =
        std::array::from_fn(|i| u32::from_ne_bytes(view.as_chunks().0[i]) as usize);
    if len <= 12 {
        view[4..].get(..len)
    } else {
        array.data_buffers().get(buffer)?.get(offset..)?.get(..len)
    }
}

pub fn export<'py>(
    py: Python<'py>,
    name: &str,
    array: &dyn Array,
    requested_schema: Option<Bound<'py, PyCapsule>>,
) -> PyResult<Bound<'py, PyTuple>> {
    let field = Arc::new(Field::new(name, array.data_type().clone(), true));
    Ok(to_array_pycapsules(py, field, array, requested_schema)?)
}

/// Signatures as an Arrow large_binary array, for a column that is not pyarrow's or pandas'.
///
/// `polars.Series(array)` and `pyarrow.array(array)` take it without a copy.
#[pyclass(frozen, sequence, module = "lattisign")]
pub struct SignatureArray(LargeBinaryArray);

#[pymethods]
impl SignatureArray {
    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_array__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyCapsule>>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        export(py, "signature", &self.0, requested_schema)
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn __getitem__(&self, index: isize) -> PyResult<Row<'_>> {
        row(&self.0, position(index, self.0.len())?)
    }

    fn __repr__(&self) -> String {
        format!("<lattisign.SignatureArray of {} rows>", self.0.len())
    }
}
