//! `VerifyingKey`.

use lattisign::{Algorithm, Error, Mu, Prehash, Verifier};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::arguments::{Bytes, Context, SecretText, Source, Threads, type_name};
use crate::batch::{self, VERIFYING_CHUNK};
use crate::column::Column;
use crate::errors::OrRaise;
use crate::hasher::{Hasher, mu_of, mu_of_file};
use crate::key_file;
use crate::verdicts::Verdicts;

/// `half` is "Private" or "Public".
pub fn cryptography_class<'py>(
    py: Python<'py>,
    algorithm: Algorithm,
    half: &str,
) -> PyResult<Bound<'py, PyAny>> {
    let level = algorithm
        .name()
        .strip_prefix("ML-DSA-")
        .ok_or(Error::NotMlDsa { algorithm, feature: "class in cryptography" })
        .or_raise()?;
    py.import("cryptography.hazmat.primitives.asymmetric.mldsa")?
        .getattr(format!("MLDSA{level}{half}Key"))
}

pub fn cryptography_algorithm(key: &Bound<PyAny>, half: &str) -> PyResult<Algorithm> {
    for algorithm in Algorithm::ML_DSA {
        if key.is_instance(&cryptography_class(key.py(), algorithm, half)?)? {
            return Ok(algorithm);
        }
    }
    Err(PyTypeError::new_err(format!(
        "expected an ML-DSA {} key of cryptography, not {}",
        half.to_lowercase(),
        type_name(key)
    )))
}

pub fn to_mus(mus: &[&[u8]]) -> Result<Vec<Mu>, Error> {
    mus.iter().copied().map(Mu::try_from).collect()
}

/// An ML-DSA public key, prepared. It can be compared, hashed and pickled.
///
/// Give the `context` and the `prehash` that the signer gave.
#[pyclass(frozen, eq, hash, module = "lattisign")]
#[derive(PartialEq, Hash)]
pub struct VerifyingKey(pub lattisign::VerifyingKey);

impl VerifyingKey {
    fn verifier(&self, context: &Context, prehash: Option<&str>) -> PyResult<Verifier<'_>> {
        let verifier = self.0.verifying().context(&context.0).or_raise()?;
        match prehash {
            Some(name) => name.parse().and_then(|hash| verifier.prehash(hash)).or_raise(),
            None => Ok(verifier),
        }
    }

    fn verify_one(&self, py: Python, mu: &Mu, signature: &[u8]) -> PyResult<()> {
        py.detach(|| self.0.verifying().verify_mu(mu, signature)).or_raise()
    }
}

pub fn verify_column(
    column: &Column,
    signatures: &Bound<PyAny>,
    threads: Threads,
    verify: impl Fn(&[&[u8]], &[&[u8]]) -> Result<lattisign::Verdicts, Error> + Sync,
) -> PyResult<Verdicts> {
    let verify = |rows: &[&[u8]], signatures: &[&[u8]]| {
        Ok(verify(rows, signatures).or_raise()?.iter().collect())
    };
    batch::verify(signatures.py(), column, signatures, (VERIFYING_CHUNK, threads), verify)
}

#[pymethods]
impl VerifyingKey {
    /// The key in FIPS 204's raw form.
    #[staticmethod]
    fn from_bytes(algorithm: &str, data: Bytes) -> PyResult<Self> {
        lattisign::VerifyingKey::from_bytes(algorithm.parse().or_raise()?, &data)
            .map(Self)
            .or_raise()
    }

    /// As `SigningKey.load`. It also reads a certificate, which it does not check, or a private key.
    #[staticmethod]
    #[pyo3(signature = (data, passphrase = None, *, algorithm = None, kid = None))]
    fn load(
        py: Python,
        data: Source,
        passphrase: Option<SecretText>,
        algorithm: Option<&str>,
        kid: Option<&str>,
    ) -> PyResult<Self> {
        Ok(Self(key_file::read(py, data, passphrase, algorithm, kid)?.verifying_key()))
    }

    /// The same key, from the `cryptography` package's.
    #[staticmethod]
    fn from_cryptography(key: &Bound<PyAny>) -> PyResult<Self> {
        Self::from_bytes(
            cryptography_algorithm(key, "Public")?.name(),
            key.call_method0("public_bytes_raw")?.extract()?,
        )
    }

    /// The same key, as the `cryptography` package's.
    fn to_cryptography<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        cryptography_class(py, self.0.algorithm(), "Public")?
            .call_method1("from_public_bytes", (self.to_bytes(),))
    }

    /// FIPS 204's raw form.
    fn to_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }

    /// A SubjectPublicKeyInfo as PEM.
    fn to_pem(&self) -> PyResult<Vec<u8>> {
        self.0.to_pem().map(String::into_bytes).or_raise()
    }

    /// A SubjectPublicKeyInfo as DER.
    fn to_der(&self) -> PyResult<Vec<u8>> {
        self.0.to_der().or_raise()
    }

    /// The JSON Web Key (RFC 9964), as text. Its "kid" is its thumbprint.
    fn to_jwk(&self) -> PyResult<String> {
        self.0.to_jwk().or_raise()
    }

    /// The public COSE_Key.
    fn to_cose_key(&self) -> PyResult<Vec<u8>> {
        self.0.to_cose_key().or_raise()
    }

    /// Such as "ML-DSA-65".
    #[getter]
    fn algorithm(&self) -> &'static str {
        self.0.algorithm().name()
    }

    /// What `lattisign key inspect` shows for this key.
    #[getter]
    fn fingerprint(&self) -> String {
        self.0.fingerprint()
    }

    /// Raises InvalidSignature unless the signature is valid. The message comes first.
    #[pyo3(signature = (message, signature, context = Context::default(), *, prehash = None))]
    #[pyo3(text_signature = "($self, message, signature, context=b'', *, prehash=None)")]
    fn verify(
        &self,
        message: &Bound<PyAny>,
        signature: Bytes,
        context: Context,
        prehash: Option<&str>,
    ) -> PyResult<()> {
        self.verify_one(
            message.py(),
            &mu_of(self.verifier(&context, prehash)?.hasher(), message)?,
            &signature,
        )
    }

    /// As `verify`, for the rest of a binary file, of any size.
    #[pyo3(signature = (file, signature, context = Context::default(), *, prehash = None))]
    #[pyo3(text_signature = "($self, file, signature, context=b'', *, prehash=None)")]
    fn verify_stream(
        &self,
        file: Bound<PyAny>,
        signature: Bytes,
        context: Context,
        prehash: Option<&str>,
    ) -> PyResult<()> {
        self.verify_one(
            file.py(),
            &mu_of_file(self.verifier(&context, prehash)?.hasher(), file)?,
            &signature,
        )
    }

    /// One verdict for each message, sooner than a loop would give it. `threads=0` uses every core.
    ///
    /// Each argument is an iterable of bytes-like objects, or an Arrow column. A null never verifies.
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
        verify_column(
            &Column::new("messages", messages)?,
            signatures,
            threads,
            |messages, signatures| Ok(verifier.verify_batch(messages, signatures)),
        )
    }

    /// Starts on μ, for a message that arrives in pieces, or that the signer must not see.
    #[pyo3(signature = (context = Context::default(), *, prehash = None))]
    #[pyo3(text_signature = "($self, context=b'', *, prehash=None)")]
    fn hasher(&self, context: Context, prehash: Option<&str>) -> PyResult<Hasher> {
        Ok(Hasher::new(self.verifier(&context, prehash)?.hasher()))
    }

    /// As `verify`, for a 64-byte μ. Compute it yourself: one that you are handed may stand for anything.
    fn verify_mu(&self, py: Python, mu: Bytes, signature: Bytes) -> PyResult<()> {
        self.verify_one(py, &Mu::try_from(&*mu).or_raise()?, &signature)
    }

    /// As `verify_batch`, for values of μ.
    #[pyo3(signature = (mus, signatures, threads = Threads::ONE))]
    #[pyo3(text_signature = "($self, mus, signatures, threads=1)")]
    fn verify_mu_batch(
        &self,
        mus: &Bound<PyAny>,
        signatures: &Bound<PyAny>,
        threads: Threads,
    ) -> PyResult<Verdicts> {
        let verifier = self.0.verifying().threads(threads.0);
        let mus = Column::new("mus", mus)?.require_len("mus", 64)?;
        verify_column(&mus, signatures, threads, |mus, signatures| {
            Ok(verifier.verify_mu_batch(&to_mus(mus)?, signatures))
        })
    }

    /// As `verify_batch` with this `prehash`, given the digests that you made with it.
    #[pyo3(signature = (prehash, digests, signatures, context = Context::default(), threads = Threads::ONE))]
    #[pyo3(text_signature = "($self, prehash, digests, signatures, context=b'', threads=1)")]
    fn verify_digest_batch(
        &self,
        prehash: &str,
        digests: &Bound<PyAny>,
        signatures: &Bound<PyAny>,
        context: Context,
        threads: Threads,
    ) -> PyResult<Verdicts> {
        let verifier = self.verifier(&context, Some(prehash))?.threads(threads.0);
        let hash: Prehash = prehash.parse().or_raise()?;
        let digests = Column::new("digests", digests)?.require_len("digests", hash.digest_len())?;
        verify_column(&digests, signatures, threads, |digests, signatures| {
            Ok(verifier.verify_digest_batch(hash, digests, signatures))
        })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        reduce(py.get_type::<Self>(), self.algorithm(), self.to_bytes())
    }

    fn __repr__(&self) -> String {
        format!("<lattisign.VerifyingKey {} {}>", self.algorithm(), self.fingerprint())
    }
}

/// What `__reduce__` returns: a function, and its arguments.
pub type Reduced<'py> = (Bound<'py, PyAny>, (&'static str, Vec<u8>));

/// Pickles a public key as a call of its class's `from_bytes`.
pub fn reduce<'py>(
    class: Bound<'py, pyo3::types::PyType>,
    name: &'static str,
    bytes: &[u8],
) -> PyResult<Reduced<'py>> {
    Ok((class.getattr("from_bytes")?, (name, bytes.into())))
}
