//! Python's binary files as Rust's readers and writers. An exception travels inside the I/O error.

use std::io::{self, Read, Write};

use pyo3::exceptions::{PyBlockingIOError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::arguments::Bytes;
use crate::batch::to_bytes;

pub struct PythonFile(pub Py<PyAny>);

impl PythonFile {
    /// Up to `len` bytes, and none at the end.
    pub fn read_bytes(&self, py: Python, len: usize) -> PyResult<Bytes> {
        py.check_signals()?;
        let piece = self.0.bind(py).call_method1("read", (len,))?;
        // Taking this for the end would sign or encrypt only part of the file.
        if piece.is_none() {
            return Err(PyBlockingIOError::new_err("the file must be blocking"));
        }
        if piece.is_instance_of::<PyString>() {
            return Err(PyTypeError::new_err("the file gives str: open it in binary mode"));
        }
        Bytes::of(&piece).and_then(|bytes| match bytes.len() <= len {
            true => Ok(bytes),
            false => Err(PyValueError::new_err("the file's read() gave more than was asked for")),
        })
    }
}

impl Read for PythonFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Python::attach(|py| {
            (&*self.read_bytes(py, buffer.len()).map_err(io::Error::other)?).read(buffer)
        })
    }
}

impl Write for PythonFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let write = |py: Python| {
            let file = self.0.bind(py);
            match file.call_method1("write", (to_bytes(py, bytes)?,))?.extract::<Option<usize>>()? {
                Some(written) => Ok(written.min(bytes.len())),
                None if file.is_instance(&py.import("io")?.getattr("RawIOBase")?)? => {
                    Err(PyBlockingIOError::new_err("the file must be blocking"))
                }
                // Many a simple writer returns nothing.
                None => Ok(bytes.len()),
            }
        };
        Python::attach(write).map_err(io::Error::other::<PyErr>)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
