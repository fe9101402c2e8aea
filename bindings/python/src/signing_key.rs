//! `SigningKey`.

use std::path::PathBuf;

use lattisign::keyfile::{Form, Kdf, Writer};
use lattisign::{Error, Mu, Prehash, SignMu, Signer};
use lattisign_transit::RemoteKey;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arguments::{Bytes, Context, Secret, SecretText, Source, Threads};
use crate::batch;
use crate::column::Column;
use crate::errors::{OrRaise, refuse_pickling};
use crate::hasher::{mu_of, mu_of_file};
use crate::verifying_key::{VerifyingKey, cryptography_algorithm, cryptography_class, to_mus};
use crate::{key_file, remote};

/// An ML-DSA private key, prepared. It is immutable, so threads may share it.
///
/// Signing is hedged with fresh randomness unless `deterministic`. `context` binds a signature to a
/// purpose, in up to 255 bytes. `prehash` names a hash, such as "SHA-512", for HashML-DSA.
/// The verifier must give the same two. `verify_after_signing` checks each signature before it is
/// released, against faults in the hardware.
#[pyclass(frozen, module = "lattisign")]
pub struct SigningKey(Held);

enum Held {
    Here(lattisign::SigningKey),
    InService(Box<RemoteKey>),
}

impl SigningKey {
    fn here(key: lattisign::SigningKey) -> Self {
        Self(Held::Here(key))
    }

    pub fn holder(&self) -> &dyn SignMu {
        match &self.0 {
            Held::Here(key) => key,
            Held::InService(key) => &**key,
        }
    }

    pub fn secret(&self) -> PyResult<&lattisign::SigningKey> {
        match &self.0 {
            Held::Here(key) => Ok(key),
            Held::InService(_) => Err(PyValueError::new_err("this key stays in its service")),
        }
    }

    pub fn signer(
        &self,
        context: &Context,
        deterministic: bool,
        prehash: Option<&str>,
        verify_after_signing: bool,
    ) -> PyResult<Signer<'_>> {
        let signer = Signer::new(self.holder())
            .context(&context.0)
            .or_raise()?
            .verify_after_signing(verify_after_signing);
        let signer = if deterministic { signer.deterministic() } else { signer };
        match prehash {
            Some(name) => name.parse().and_then(|hash| signer.prehash(hash)).or_raise(),
            None => Ok(signer),
        }
    }

    fn sign_column<'py>(
        &self,
        py: Python<'py>,
        column: &Column,
        threads: Threads,
        sign: impl Fn(&[&[u8]], &mut [u8]) -> Result<(), Error> + Sync,
    ) -> PyResult<Bound<'py, PyAny>> {
        batch::sign(py, column, self.verifying_key().0.algorithm().signature_len(), threads, sign)
    }

    fn writer<'a>(
        &'a self,
        passphrase: &'a Option<SecretText>,
        form: Option<&str>,
        kdf: &str,
    ) -> PyResult<Writer<'a>> {
        let writer = match form {
            None => self.secret()?.export(),
            Some("seed") => self.secret()?.export().form(Form::Seed),
            Some("expanded") => self.secret()?.export().form(Form::Expanded),
            Some("both") => self.secret()?.export().form(Form::Both),
            Some(_) => {
                return Err(PyValueError::new_err("form must be 'seed', 'expanded' or 'both'"));
            }
        };
        let kdf = match kdf {
            "pbkdf2" => Kdf::Pbkdf2,
            "scrypt" => Kdf::Scrypt,
            _ => return Err(PyValueError::new_err("kdf must be 'pbkdf2' or 'scrypt'")),
        };
        Ok(passphrase.iter().fold(writer, |writer, passphrase| writer.encrypt(&passphrase.0, kdf)))
    }
}

fn sign_one<'py>(py: Python<'py>, signer: &Signer, mu: &Mu) -> PyResult<Bound<'py, PyBytes>> {
    Ok(PyBytes::new(py, &py.detach(|| signer.sign_mu(mu)).or_raise()?))
}

#[pymethods]
impl SigningKey {
    /// A new key: "ML-DSA-44", "ML-DSA-65" or "ML-DSA-87".
    #[staticmethod]
    #[pyo3(signature = (algorithm = "ML-DSA-65"))]
    fn generate(algorithm: &str) -> PyResult<Self> {
        algorithm.parse().and_then(lattisign::SigningKey::generate).map(Self::here).or_raise()
    }

    /// The key of a 32-byte seed. Use a seed with one algorithm only.
    #[staticmethod]
    fn from_seed(algorithm: &str, seed: Secret) -> PyResult<Self> {
        lattisign::SigningKey::from_seed(algorithm.parse().or_raise()?, &seed.0)
            .map(Self::here)
            .or_raise()
    }

    /// The key in FIPS 204's raw expanded form, after a check that its parts belong together.
    #[staticmethod]
    fn from_expanded(algorithm: &str, data: Secret) -> PyResult<Self> {
        lattisign::SigningKey::from_expanded(algorithm.parse().or_raise()?, &data.0)
            .map(Self::here)
            .or_raise()
    }

    /// Reads PEM, DER or JWK, from bytes, from text, or from the file at a `pathlib.Path`.
    ///
    /// Raw, hex and base64 keys need `algorithm`. `kid` picks a key from a JWK set.
    #[staticmethod]
    #[pyo3(signature = (data, passphrase = None, *, algorithm = None, kid = None))]
    fn load(
        py: Python,
        data: Source,
        passphrase: Option<SecretText>,
        algorithm: Option<&str>,
        kid: Option<&str>,
    ) -> PyResult<Self> {
        key_file::read(py, data, passphrase, algorithm, kid)?
            .signing_key()
            .map(Self::here)
            .or_raise()
    }

    /// The key "NAME" or "MOUNT/NAME" of a Transit service, where it stays. Only each message's 64-byte μ is sent.
    ///
    /// `address` and `token` are by default VAULT_ADDR and VAULT_TOKEN. It always signs with one `version`, by
    /// default the latest now. A service that is busy or restarting is tried for 30 seconds, and then it raises OSError.
    #[staticmethod]
    #[pyo3(signature = (name, *, version = None, address = None, token = None, ca_file = None))]
    fn remote(
        py: Python,
        name: &str,
        version: Option<u32>,
        address: Option<&str>,
        token: Option<&str>,
        ca_file: Option<PathBuf>,
    ) -> PyResult<Self> {
        let key = remote::open(py, name, address, token, ca_file)?;
        let key = version.into_iter().try_fold(key, RemoteKey::with_version).or_raise()?;
        Ok(Self(Held::InService(key.into())))
    }

    /// The number of the version that signs, for a key in a service, and otherwise None.
    #[getter]
    fn version(&self) -> Option<u32> {
        match &self.0 {
            Held::Here(_) => None,
            Held::InService(key) => Some(key.version()),
        }
    }

    /// The same key, from the `cryptography` package's.
    #[staticmethod]
    fn from_cryptography(key: &Bound<PyAny>) -> PyResult<Self> {
        Self::from_seed(
            cryptography_algorithm(key, "Private")?.name(),
            key.call_method0("private_bytes_raw")?.extract()?,
        )
    }

    /// The same key, as the `cryptography` package's. That needs its seed.
    fn to_cryptography<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        cryptography_class(py, self.verifying_key().0.algorithm(), "Private")?
            .call_method1("from_seed_bytes", (self.to_seed()?,))
    }

    /// The secret seed. A key that came in expanded form has none.
    fn to_seed(&self) -> PyResult<&[u8]> {
        Ok(self
            .secret()?
            .seed()
            .ok_or(Error::KeyFile(lattisign::keyfile::KeyFileError::NoSeed))
            .or_raise()?)
    }

    /// The secret key in FIPS 204's raw expanded form.
    fn to_expanded(&self) -> PyResult<&[u8]> {
        Ok(self.secret()?.expanded())
    }

    /// PKCS#8 as PEM, encrypted if there is a passphrase.
    ///
    /// `form` is "seed", "expanded" or "both"; by default the seed, if the key has one. `kdf` is "pbkdf2" or "scrypt".
    #[pyo3(signature = (passphrase = None, *, form = None, kdf = "pbkdf2"))]
    fn to_pem<'py>(
        &self,
        py: Python<'py>,
        passphrase: Option<SecretText>,
        form: Option<&str>,
        kdf: &str,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let writer = self.writer(&passphrase, form, kdf)?;
        Ok(PyBytes::new(py, py.detach(|| writer.to_pem()).or_raise()?.as_bytes()))
    }

    /// As `to_pem`, but DER.
    #[pyo3(signature = (passphrase = None, *, form = None, kdf = "pbkdf2"))]
    fn to_der<'py>(
        &self,
        py: Python<'py>,
        passphrase: Option<SecretText>,
        form: Option<&str>,
        kdf: &str,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let writer = self.writer(&passphrase, form, kdf)?;
        Ok(PyBytes::new(py, &py.detach(|| writer.to_der()).or_raise()?))
    }

    /// The private JSON Web Key (RFC 9964), as text.
    fn to_jwk<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, pyo3::types::PyString>> {
        Ok(pyo3::types::PyString::new(py, &self.secret()?.to_jwk().or_raise()?))
    }

    /// The private COSE_Key, which holds the seed.
    fn to_cose_key<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, pyo3::types::PyBytes>> {
        crate::batch::to_bytes(py, &self.secret()?.to_cose_key().or_raise()?)
    }

    /// Such as "ML-DSA-65".
    #[getter]
    fn algorithm(&self) -> &'static str {
        self.verifying_key().0.algorithm().name()
    }

    /// The public half.
    fn verifying_key(&self) -> VerifyingKey {
        VerifyingKey(self.holder().verifying_key())
    }

    /// The signature of one bytes-like message.
    #[pyo3(signature = (message, context = Context::default(), deterministic = false, *, prehash = None, verify_after_signing = false))]
    #[pyo3(
        text_signature = "($self, message, context=b'', deterministic=False, *, prehash=None, verify_after_signing=False)"
    )]
    fn sign<'py>(
        &self,
        message: &Bound<'py, PyAny>,
        context: Context,
        deterministic: bool,
        prehash: Option<&str>,
        verify_after_signing: bool,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let signer = self.signer(&context, deterministic, prehash, verify_after_signing)?;
        sign_one(message.py(), &signer, &mu_of(signer.hasher(), message)?)
    }

    /// The signature of the rest of a binary file, of any size.
    #[pyo3(signature = (file, context = Context::default(), deterministic = false, *, prehash = None, verify_after_signing = false))]
    #[pyo3(
        text_signature = "($self, file, context=b'', deterministic=False, *, prehash=None, verify_after_signing=False)"
    )]
    fn sign_stream<'py>(
        &self,
        file: Bound<'py, PyAny>,
        context: Context,
        deterministic: bool,
        prehash: Option<&str>,
        verify_after_signing: bool,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let signer = self.signer(&context, deterministic, prehash, verify_after_signing)?;
        sign_one(file.py(), &signer, &mu_of_file(signer.hasher(), file)?)
    }

    /// The signature of each message, sooner than a loop would give it. `threads=0` uses every core.
    ///
    /// An iterable of bytes-like objects gives a list of bytes. An Arrow column of binary or string,
    /// such as one of pyarrow, Polars or pandas, gives an Arrow array, with a null for each null.
    #[pyo3(signature = (messages, context = Context::default(), deterministic = false, threads = Threads::ONE, *, prehash = None, verify_after_signing = false))]
    #[pyo3(
        text_signature = "($self, messages, context=b'', deterministic=False, threads=1, *, prehash=None, verify_after_signing=False)"
    )]
    fn sign_batch<'py>(
        &self,
        messages: &Bound<'py, PyAny>,
        context: Context,
        deterministic: bool,
        threads: Threads,
        prehash: Option<&str>,
        verify_after_signing: bool,
    ) -> PyResult<Bound<'py, PyAny>> {
        let signer =
            self.signer(&context, deterministic, prehash, verify_after_signing)?.threads(threads.0);
        self.sign_column(
            messages.py(),
            &Column::new("messages", messages)?,
            threads,
            |messages, buffer| signer.sign_batch_into(messages, buffer),
        )
    }

    /// The signature of a 64-byte μ, as `VerifyingKey.hasher` computes it. μ already holds the context.
    #[pyo3(signature = (mu, deterministic = false, *, verify_after_signing = false))]
    fn sign_mu<'py>(
        &self,
        py: Python<'py>,
        mu: Bytes,
        deterministic: bool,
        verify_after_signing: bool,
    ) -> PyResult<Bound<'py, PyBytes>> {
        sign_one(
            py,
            &self.signer(&Context::default(), deterministic, None, verify_after_signing)?,
            &Mu::try_from(&*mu).or_raise()?,
        )
    }

    /// As `sign_batch`, for values of μ.
    #[pyo3(signature = (mus, deterministic = false, threads = Threads::ONE, *, verify_after_signing = false))]
    #[pyo3(
        text_signature = "($self, mus, deterministic=False, threads=1, *, verify_after_signing=False)"
    )]
    fn sign_mu_batch<'py>(
        &self,
        mus: &Bound<'py, PyAny>,
        deterministic: bool,
        threads: Threads,
        verify_after_signing: bool,
    ) -> PyResult<Bound<'py, PyAny>> {
        let signer = self
            .signer(&Context::default(), deterministic, None, verify_after_signing)?
            .threads(threads.0);
        self.sign_column(
            mus.py(),
            &Column::new("mus", mus)?.require_len("mus", 64)?,
            threads,
            |mus, buffer| {
                signer
                    .sign_mu_batch(&to_mus(mus)?)
                    .map(|signatures| buffer.copy_from_slice(signatures.as_bytes()))
            },
        )
    }

    /// As `sign_batch` with this `prehash`, given the digests that you made with it.
    #[pyo3(signature = (prehash, digests, context = Context::default(), deterministic = false, threads = Threads::ONE, *, verify_after_signing = false))]
    #[pyo3(
        text_signature = "($self, prehash, digests, context=b'', deterministic=False, threads=1, *, verify_after_signing=False)"
    )]
    fn sign_digest_batch<'py>(
        &self,
        prehash: &str,
        digests: &Bound<'py, PyAny>,
        context: Context,
        deterministic: bool,
        threads: Threads,
        verify_after_signing: bool,
    ) -> PyResult<Bound<'py, PyAny>> {
        let signer = self
            .signer(&context, deterministic, Some(prehash), verify_after_signing)?
            .threads(threads.0);
        let hash: Prehash = prehash.parse().or_raise()?;
        let column = Column::new("digests", digests)?.require_len("digests", hash.digest_len())?;
        self.sign_column(digests.py(), &column, threads, |digests, buffer| {
            signer
                .sign_digest_batch(hash, digests)
                .map(|signatures| buffer.copy_from_slice(signatures.as_bytes()))
        })
    }

    fn __reduce__(&self) -> PyResult<()> {
        Err(refuse_pickling("a private key"))
    }

    fn __copy__(this: Py<Self>) -> Py<Self> {
        this
    }

    fn __deepcopy__(this: Py<Self>, _memo: &Bound<PyAny>) -> Py<Self> {
        this
    }

    fn __repr__(&self) -> String {
        format!(
            "<lattisign.SigningKey {} for {}>",
            self.algorithm(),
            self.holder().verifying_key().fingerprint()
        )
    }
}
