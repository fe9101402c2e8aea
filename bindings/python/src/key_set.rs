//! `KeySet`.

use std::path::PathBuf;

use lattisign::KeySetVerifier;
use lattisign_formats::context;
use lattisign_formats::words::{MISMATCH, counted};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyMapping, PyType};

use crate::arguments::{Bytes, Context, SecretText, Source, Threads};
use crate::column::Column;
use crate::errors::OrRaise;
use crate::verdicts::Verdicts;
use crate::verifying_key::{VerifyingKey, verify_column};
use crate::{key_file, remote};

/// Several public keys, any of which may have signed, such as one signer's across its rotations.
///
/// Give an iterable of VerifyingKey or of (kid, key) pairs, or a dict from kid to key. It can be pickled.
#[pyclass(frozen, module = "lattisign")]
pub struct KeySet(pub lattisign::KeySet);

type Items = Vec<(Option<String>, VerifyingKey)>;

impl KeySet {
    pub fn verifier(
        &self,
        context: &Context,
        prehash: Option<&str>,
    ) -> PyResult<KeySetVerifier<'_>> {
        let verifier = self.0.verifying().context(&context.0).or_raise()?;
        match prehash {
            Some(name) => name.parse().and_then(|hash| verifier.prehash(hash)).or_raise(),
            None => Ok(verifier),
        }
    }

    /// Why a signature failed.
    pub fn explain(&self, message: &[u8], signature: &[u8], prehash: Option<&str>) -> String {
        let passes = |other: &&str| {
            let verifier = self.verifier(&Context(other.as_bytes().into()), prehash);
            verifier.is_ok_and(|verifier| verifier.verify(message, signature).is_ok())
        };
        context::ALL.into_iter().find(passes).map_or(MISMATCH.into(), |other| {
            format!("it was signed under another context, and would pass with context=b'{other}'")
        })
    }
}

#[pymethods]
impl KeySet {
    #[new]
    fn new(keys: &Bound<PyAny>) -> PyResult<Self> {
        let items = match keys.cast::<PyMapping>() {
            Ok(named) => named.items()?.into_any(),
            Err(_) => keys.clone(),
        };
        let mut set = lattisign::KeySet::new();
        for item in items.try_iter()? {
            let item = item?;
            let pair = item.extract::<(Option<String>, Bound<PyAny>)>();
            let (kid, key) = pair.unwrap_or((None, item));
            set.push(key.cast::<VerifyingKey>()?.get().0.clone(), kid.as_deref());
        }
        if set.iter().len() == 0 {
            return Err(PyValueError::new_err("a KeySet needs at least one key"));
        }
        Ok(Self(set))
    }

    /// The versions of a service's key that are not retired. The arguments are `SigningKey.remote`'s.
    #[staticmethod]
    #[pyo3(signature = (name, *, address = None, token = None, ca_file = None))]
    fn remote(
        py: Python,
        name: &str,
        address: Option<&str>,
        token: Option<&str>,
        ca_file: Option<PathBuf>,
    ) -> PyResult<Self> {
        Ok(Self(remote::open(py, name, address, token, ca_file)?.keys()))
    }

    /// The keys as a JWK set. One without a kid gets its thumbprint.
    fn to_jwks(&self) -> PyResult<String> {
        self.0.to_jwks().or_raise()
    }

    /// The ML-DSA keys of a JWK set, or the one key of any file that `VerifyingKey.load` reads.
    #[staticmethod]
    #[pyo3(signature = (data, passphrase = None, *, algorithm = None))]
    fn load(
        py: Python,
        data: Source,
        passphrase: Option<SecretText>,
        algorithm: Option<&str>,
    ) -> PyResult<Self> {
        Ok(Self(key_file::read_all(py, data, passphrase, algorithm)?.into_iter().collect()))
    }

    /// Each key after its kid, which may be None.
    fn items(&self) -> Items {
        self.0.iter().map(|(key, kid)| (kid.map(String::from), VerifyingKey(key.clone()))).collect()
    }

    /// Raises InvalidSignature unless the signature is valid under one of the keys.
    #[pyo3(signature = (message, signature, context = Context::default(), *, prehash = None))]
    #[pyo3(text_signature = "($self, message, signature, context=b'', *, prehash=None)")]
    fn verify(
        &self,
        py: Python,
        message: Bytes,
        signature: Bytes,
        context: Context,
        prehash: Option<&str>,
    ) -> PyResult<()> {
        let verifier = self.verifier(&context, prehash)?;
        py.detach(|| verifier.verify(&message, &signature)).or_raise()
    }

    /// As `VerifyingKey.verify_batch`, under any of the keys. The one that last passed is tried first.
    #[pyo3(signature = (messages, signatures, context = Context::default(), threads = Threads::ONE, *, prehash = None))]
    #[pyo3(
        text_signature = "($self, messages, signatures, context=b'', threads=1, *, prehash=None)"
    )]
    fn verify_batch(
        &self,
        messages: &Bound<PyAny>,
        signatures: &Bound<PyAny>,
        context: Context,
        threads: Threads,
        prehash: Option<&str>,
    ) -> PyResult<Verdicts> {
        let verifier = self.verifier(&context, prehash)?.threads(threads.0);
        let messages = Column::new("messages", messages)?;
        verify_column(&messages, signatures, threads, |messages, signatures| {
            Ok(verifier.verify_batch(messages, signatures))
        })
    }

    fn __len__(&self) -> usize {
        self.0.iter().len()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (Items,)) {
        (py.get_type::<Self>(), (self.items(),))
    }

    fn __repr__(&self) -> String {
        format!("<lattisign.KeySet of {}>", counted(self.__len__(), "key"))
    }
}
