//! The native half of `lattisign.pki`.

use std::net::IpAddr;
use std::time::SystemTime;

use lattisign_pki::{
    AltName, Authority, Certificate, Error, MAX_FILE_LEN, Profile, Request, RevocationList,
    RevocationReason,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};

use crate::arguments::{Source, Threads};
use crate::errors::{InvalidSignature, OrRaise, Raisable};
use crate::signing_key::SigningKey;

/// So many requests are issued between two looks for Ctrl-C.
const CHUNK: usize = 2048;

/// One source, or a list or tuple of them.
pub struct Sources(Vec<Source>);

impl FromPyObject<'_, '_> for Sources {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        if !object.is_instance_of::<PyList>() && !object.is_instance_of::<PyTuple>() {
            return Ok(Self(vec![object.extract()?]));
        }
        object.extract().map(Self)
    }
}

impl Sources {
    const NONE: Self = Self(Vec::new());

    pub fn certificates(self, parameter: &str) -> PyResult<Vec<Certificate>> {
        self.load(parameter, Certificate::load_all)
    }

    fn load<T>(
        self,
        parameter: &str,
        parse: fn(&[u8]) -> Result<Vec<T>, Error>,
    ) -> PyResult<Vec<T>> {
        let mut all = Vec::new();
        for source in self.0 {
            let unfit = |why| PyValueError::new_err(format!("{parameter}: {why}"));
            all.extend(parse(&source.read(MAX_FILE_LEN)?).map_err(unfit)?);
        }
        Ok(all)
    }
}

/// Whatever is wrong with a thing that is being verified, it is not valid.
pub fn invalid(why: Error) -> PyErr {
    match why.kind() {
        lattisign_pki::ErrorKind::Environment => why.exception(),
        _ => InvalidSignature::new_err(why.to_string()),
    }
}

/// Whom to trust: the `anchors`, and those that they issue. Threads may share it.
///
/// `chain` has intermediates. With `crls`, each issuer on a path needs a list that is not stale. `purpose` is
/// "server", "client", "code", "mail", "signing" or "any". `at` is a datetime with a time zone.
#[pyclass(frozen, module = "lattisign.pki")]
pub struct Trust(pub Box<lattisign_pki::Trust>);

#[pymethods]
impl Trust {
    #[new]
    #[pyo3(signature = (anchors, *, chain = None, crls = None, purpose = None, at = None))]
    fn new(
        anchors: Sources,
        chain: Option<Sources>,
        crls: Option<Sources>,
        purpose: Option<&str>,
        at: Option<SystemTime>,
    ) -> PyResult<Self> {
        if crls.as_ref().is_some_and(|crls| crls.0.is_empty()) {
            return Err(PyValueError::new_err("crls is empty: give some, or pass None"));
        }
        let purpose = purpose.map(str::parse).transpose().or_raise()?;
        let trust = lattisign_pki::Trust::new(anchors.certificates("anchors")?)
            .chain(chain.unwrap_or(Sources::NONE).certificates("chain")?);
        let lists = crls.map(|crls| crls.load("crls", RevocationList::load_all)).transpose()?;
        let trust = lists.into_iter().fold(trust, lattisign_pki::Trust::revocation_lists);
        let trust = purpose.into_iter().fold(trust, lattisign_pki::Trust::purpose);
        Ok(Self(at.into_iter().fold(trust, lattisign_pki::Trust::at).into()))
    }

    /// The path from the certificate to an anchor, each as PEM. Otherwise it raises InvalidSignature.
    ///
    /// CAs in the same file serve as its chain. `host` is a DNS name or an IP address to require.
    #[pyo3(signature = (certificate, *, host = None))]
    fn verify(
        &self,
        py: Python,
        certificate: Source,
        host: Option<&str>,
    ) -> PyResult<Vec<Vec<u8>>> {
        let file = certificate.read(MAX_FILE_LEN)?;
        let trust = lattisign_pki::Trust::clone(&self.0);
        let trust = host.into_iter().try_fold(trust, lattisign_pki::Trust::host).or_raise()?;
        let findings = py.detach(|| trust.verify_file(&file)).map_err(invalid)?;
        if findings.iter().filter(|(subject, _)| !subject.is_ca()).count() > 1 {
            return Err(PyValueError::new_err("it holds several leaves: verify each alone"));
        }
        let paths: Result<Vec<_>, _> = findings.into_iter().map(|(_, path)| path).collect();
        Ok(paths.map_err(invalid)?[0].iter().map(|link| link.to_pem().into()).collect())
    }
}

#[pyfunction]
pub fn pki_root(py: Python, key: &SigningKey, subject: &str, days: u32) -> PyResult<Vec<u8>> {
    let authority = py.detach(|| Authority::root(key.holder(), subject, days)).or_raise()?;
    Ok(authority.certificate().to_pem().into())
}

#[pyfunction]
pub fn pki_request(
    py: Python,
    key: &SigningKey,
    subject: &str,
    dns: Vec<String>,
    ip: Vec<IpAddr>,
    email: Vec<String>,
    uri: Vec<String>,
) -> PyResult<Vec<u8>> {
    let mut names = Vec::from_iter(dns.into_iter().map(AltName::Dns));
    names.extend(ip.into_iter().map(AltName::Ip));
    names.extend(email.into_iter().map(AltName::Email));
    names.extend(uri.into_iter().map(AltName::Uri));
    Ok(py.detach(|| Request::new(key.holder(), subject, &names)).or_raise()?.to_pem().into())
}

#[derive(IntoPyObject)]
pub enum Issued {
    Certificate(Vec<u8>),
    Refusal(String),
}

#[pyfunction]
pub fn pki_issue(
    key: &SigningKey,
    issuer: Sources,
    requests: &Bound<PyAny>,
    profile: &str,
    days: Option<u32>,
    der: bool,
    threads: Threads,
) -> PyResult<Vec<Issued>> {
    let py = requests.py();
    let profile: Profile = profile.parse().or_raise()?;
    let days = days.unwrap_or(profile.usual_days());
    let authority = Authority::new(key.holder(), &issuer.certificates("issuer")?)
        .or_raise()?
        .threads(threads.0);
    let mut requests = requests.try_iter()?;
    let mut all = Vec::new();
    loop {
        let read =
            |request: PyResult<Bound<PyAny>>| request?.extract::<Source>()?.read(MAX_FILE_LEN);
        let files = requests.by_ref().take(CHUNK).map(read).collect::<PyResult<Vec<_>>>()?;
        if files.is_empty() {
            return Ok(all);
        }
        let issue = || {
            let mut sound = Vec::new();
            let faults = Vec::from_iter(
                files.iter().map(|file| only_request(file).map(|one| sound.push(one)).err()),
            );
            let mut issued = authority.issue_batch(&sound, profile, days)?.into_iter();
            let mut next = || match issued.next().expect("one for each") {
                Ok(certificate) if der => Issued::Certificate(certificate.as_der().into()),
                Ok(certificate) => Issued::Certificate(certificate.to_pem().into()),
                Err(why) => Issued::Refusal(why.to_string()),
            };
            all.extend(
                faults.into_iter().map(|fault| fault.map_or_else(&mut next, Issued::Refusal)),
            );
            Ok::<_, Error>(())
        };
        py.detach(issue).or_raise()?;
        py.check_signals()?;
    }
}

fn only_request(file: &[u8]) -> Result<Request, String> {
    match <[_; 1]>::try_from(Request::load_each(file).map_err(|why| why.to_string())?) {
        Ok([only]) => only.map_err(|why| why.to_string()),
        Err(all) => {
            Err(format!("it holds {} requests, and each must be an item of its own", all.len()))
        }
    }
}

#[pyfunction]
pub fn pki_revoke(
    py: Python,
    key: &SigningKey,
    issuer: Sources,
    certificates: Sources,
    previous: Option<Source>,
    compromised: bool,
    days: u32,
) -> PyResult<Vec<u8>> {
    let authority = Authority::new(key.holder(), &issuer.certificates("issuer")?).or_raise()?;
    let certificates = certificates.certificates("certificates")?;
    let previous = Sources(Vec::from_iter(previous)).load("previous", RevocationList::load_all)?;
    if previous.len() > 1 {
        return Err(PyValueError::new_err("previous holds several lists: give the latest"));
    }
    let reason =
        if compromised { RevocationReason::KeyCompromise } else { RevocationReason::Unspecified };
    let revoke =
        || authority.revoke(previous.first(), &authority.serials_of(&certificates)?, reason, days);
    Ok(py.detach(revoke).or_raise()?.to_pem().into())
}
