//! Arrow arrays in and out, through the PyCapsule interface.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{ByteArrayType, ByteViewType};
use arrow_array::{Array, ArrayRef, GenericByteArray, GenericByteViewArray, LargeBinaryArray};
use arrow_buffer::{ArrowNativeType, NullBuffer, OffsetBuffer};
use arrow_schema::{DataType, Field, FieldRef};
use lattisign_formats::words::counted;
use pyo3::exceptions::{PyImportError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyCapsule, PyIterator, PyList, PyTuple};
use pyo3_arrow::PyField;
use pyo3_arrow::ffi::to_array_pycapsules;
use pyo3_arrow::input::AnyArray;

use crate::arguments::position;

/// Nothing for a null.
pub type Row<'a> = Option<&'a [u8]>;

pub struct ArrowColumn {
    chunks: Vec<ArrayRef>,
    /// Whether it came from a library that has pyarrow's types.
    is_pyarrow: bool,
}

impl ArrowColumn {
    /// Nothing if the object is not Arrow's, or is better read as an iterable.
    pub fn import(name: &str, object: &Bound<PyAny>) -> PyResult<Option<Self>> {
        let Some((chunks, field)) = chunks_of(object)? else { return Ok(None) };
        use DataType::*;
        let values =
            if let Dictionary(_, values) = field.data_type() { values } else { field.data_type() };
        let advice = match values {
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
        self.chunks.iter().flat_map(|chunk| {
            let dictionary =
                chunk.as_any_dictionary_opt().filter(|array| !array.values().is_empty());
            let dictionary = dictionary.map(|array| (array.values(), array.normalized_keys()));
            (0..chunk.len()).map(move |index| match &dictionary {
                Some((values, keys)) if chunk.is_valid(index) => row(&***values, keys[index]),
                _ => row(&**chunk, index),
            })
        })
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

pub fn chunks_of(object: &Bound<PyAny>) -> PyResult<Option<(Vec<ArrayRef>, FieldRef)>> {
    let is_array = object.hasattr("__arrow_c_array__")?;
    if !is_array && !object.hasattr("__arrow_c_stream__")? {
        return Ok(None);
    }
    let dtype = object.getattr_opt("dtype")?.map(|dtype| dtype.to_string()).unwrap_or_default();
    // Polars exports objects as their addresses, and pandas cuts NumPy's strings at their first NUL.
    if dtype == "Object" || dtype.starts_with("|S") {
        return Ok(None);
    }
    // Polars exports a column that has no type in a form that is not Arrow's.
    let py = object.py();
    let object = if dtype == "Null" {
        object.call_method1("cast", (py.get_type::<PyBytes>(),))?
    } else {
        object.clone()
    };
    let import = || {
        // Choosing here keeps the exporter's own error, which `AnyArray` would replace.
        let array = if is_array {
            AnyArray::Array(object.extract()?)
        } else {
            AnyArray::Stream(object.extract()?)
        };
        PyResult::Ok(array.into_chunked_array()?.into_inner())
    };
    // The Arrow crates panic at an exporter that breaks the interface's rules.
    match catch_unwind(AssertUnwindSafe(import))
        .map_err(|_| PyValueError::new_err("the Arrow array is malformed"))?
    {
        // pandas exports only through pyarrow.
        Err(error) if error.is_instance_of::<PyImportError>(py) && !dtype.is_empty() => Ok(None),
        chunks => chunks.map(Some),
    }
}

/// Arrow's own accessors trust the offsets, which may be in a buffer that another thread can change.
pub fn row(chunk: &dyn Array, index: usize) -> PyResult<Row<'_>> {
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

/// Casts only where nothing can be lost: other casts would turn what does not fit into nulls.
pub fn export<'py>(
    py: Python<'py>,
    name: &str,
    array: &dyn Array,
    requested_schema: Option<Bound<'py, PyCapsule>>,
) -> PyResult<Bound<'py, PyTuple>> {
    let requested = requested_schema
        .as_ref()
        .map(PyField::from_arrow_pycapsule)
        .transpose()?
        .map(PyField::into_inner);
    match (array.data_type(), requested.as_ref().map(|field| field.data_type())) {
        (DataType::LargeBinary, Some(DataType::Binary | DataType::BinaryView)) => {}
        (ours, Some(other)) if other != ours => {
            return Err(PyTypeError::new_err(format!("this array is {ours}, not {other}")));
        }
        _ => {}
    }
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

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        PyList::new(py, &self.0)?.try_iter()
    }

    fn __repr__(&self) -> String {
        format!("<lattisign.SignatureArray of {}>", counted(self.0.len(), "row"))
    }
}
