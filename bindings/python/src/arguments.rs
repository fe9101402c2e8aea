//! Python's values as bytes, secrets and counts. No error here shows a value, only its type.

use std::fs::File;
use std::io::Read;
use std::num::NonZero;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use lattisign::Zeroizing;
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::{PyIndexError, PyOSError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyMemoryView, PyString};

pub fn type_name(object: &Bound<PyAny>) -> String {
    object.get_type().name().map_or_else(|_| "?".into(), |name| name.to_string())
}

/// An index as Python counts, from either end.
pub fn position(index: isize, len: usize) -> PyResult<usize> {
    let position = if index < 0 { len.checked_add_signed(index) } else { Some(index as usize) };
    position
        .filter(|&position| position < len)
        .ok_or_else(|| PyIndexError::new_err("index out of range"))
}

/// A view of a bytes-like object. NumPy's numbers and arrays of pointers have buffers too, but not of data.
pub fn view<'py>(object: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyMemoryView>> {
    let refusal = || {
        let class = object.get_type().fully_qualified_name().map(|name| name.to_string());
        let advice = match class.as_deref() {
            Ok("lattisign.VerifyingKey" | "lattisign.compact.PublicKey") => ": pass its to_bytes()",
            _ if object.is_instance_of::<PyString>() => ": encode it first",
            _ => "",
        };
        PyTypeError::new_err(format!(
            "expected a bytes-like object, not {}{advice}",
            type_name(object)
        ))
    };
    let view = PyMemoryView::from(object).map_err(|error| {
        if error.is_instance_of::<PyTypeError>(object.py()) { refusal() } else { error }
    })?;
    let is_number =
        view.getattr("ndim")?.extract::<usize>()? == 0 && object.hasattr("__float__")?;
    // A struct's field names stand between colons.
    let format: String = view.getattr("format")?.extract()?;
    let has_pointers = format
        .split(':')
        .step_by(2)
        .any(|codes| codes.contains(['O', 'P', 'z', '&']) || codes.ends_with('Z'));
    if is_number || has_pointers || object.is_instance_of::<PyString>() {
        return Err(refusal());
    }
    Ok(view)
}

/// Bytes that cannot change: a `bytes` object itself, or a copy of any other buffer.
pub struct Bytes(PyBackedBytes);

impl Bytes {
    pub fn of(object: &Bound<PyAny>) -> PyResult<Self> {
        match object.cast::<PyBytes>() {
            Ok(bytes) => Ok(Self(bytes.clone().into())),
            Err(_) => {
                Ok(Self(view(object)?.call_method0("tobytes")?.cast_into::<PyBytes>()?.into()))
            }
        }
    }

    /// Also takes text, as UTF-8.
    pub fn or_text(object: &Bound<PyAny>) -> PyResult<Self> {
        match object.cast::<PyString>() {
            Ok(text) => {
                Ok(Self(PyBytes::new(object.py(), text.to_string_lossy().as_bytes()).into()))
            }
            Err(_) => Self::of(object),
        }
    }
}

impl FromPyObject<'_, '_> for Bytes {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        Self::of(&object)
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl AsRef<[u8]> for Bytes {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

/// A context, which is empty unless given.
#[derive(Default)]
pub struct Context(pub Vec<u8>);

impl FromPyObject<'_, '_> for Context {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        Ok(Self(Bytes::of(&object)?.to_vec()))
    }
}

/// A wiped copy of bytes, made with no other copy, so that a caller can wipe a `bytearray` and leave nothing.
pub struct Secret(pub Zeroizing<Vec<u8>>);

impl FromPyObject<'_, '_> for Secret {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        let bytes = match PyBuffer::<u8>::get(&object) {
            Ok(buffer) => buffer.to_vec(object.py())?,
            Err(_) => Bytes::of(&object)?.to_vec(),
        };
        Ok(Self(Zeroizing::new(bytes)))
    }
}

/// As [`Secret`], or text.
pub struct SecretText(pub Zeroizing<Vec<u8>>);

impl FromPyObject<'_, '_> for SecretText {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        let Ok(text) = object.cast::<PyString>() else {
            return Ok(Self(object.extract::<Secret>()?.0));
        };
        // Python's own error would carry the text.
        let text =
            text.to_str().map_err(|_| PyValueError::new_err("the text is not valid Unicode"))?;
        Ok(Self(Zeroizing::new(text.as_bytes().into())))
    }
}

/// A file's contents, or a `pathlib.Path` to read them from. A `str` is contents.
pub enum Source {
    Contents(Zeroizing<Vec<u8>>),
    Path(PathBuf),
}

impl FromPyObject<'_, '_> for Source {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        match object.hasattr("__fspath__")? {
            true => object.extract().map(Self::Path),
            false => Ok(Self::Contents(object.extract::<SecretText>()?.0)),
        }
    }
}

/// Python picks the exception's class by the number, and shows the path.
pub fn open(path: &Path) -> PyResult<File> {
    File::open(path).map_err(|error| match error.raw_os_error().filter(|_| cfg!(unix)) {
        Some(number) => {
            PyOSError::new_err((number, error.kind().to_string(), path.as_os_str().to_owned()))
        }
        // Windows's own numbers are not those that Python goes by.
        None => std::io::Error::new(error.kind(), format!("{error}: {}", path.display())).into(),
    })
}

impl Source {
    pub fn open(&self) -> PyResult<Box<dyn Read + '_>> {
        Ok(match self {
            Self::Contents(bytes) => Box::new(&bytes[..]),
            Self::Path(path) => Box::new(open(path)?),
        })
    }

    /// The contents, or `limit + 1` bytes of a longer file.
    pub fn read(self, limit: usize) -> PyResult<Zeroizing<Vec<u8>>> {
        let len = match self {
            Self::Contents(bytes) => return Ok(bytes),
            Self::Path(ref path) => path.metadata().map_or(0, |metadata| metadata.len()),
        };
        // With room for it all, the buffer never moves. A pipe has no length.
        let room = if len > 0 { len.min(limit as u64) as usize } else { limit.min(4 << 20) };
        let mut bytes = Zeroizing::new(Vec::with_capacity(room + 64));
        self.open()?.take(limit as u64 + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

/// A count of threads, where 0 was given for one on each core.
#[derive(Clone, Copy)]
pub struct Threads(pub usize);

impl Threads {
    pub const ONE: Self = Self(1);
}

impl FromPyObject<'_, '_> for Threads {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        match object.extract::<i64>()? {
            ..0 => {
                Err(PyValueError::new_err("threads must be positive, or 0 for one on each core"))
            }
            0 => Ok(Self(std::thread::available_parallelism().map_or(1, NonZero::get))),
            count => Ok(Self(count.min(1024) as usize)),
        }
    }
}
