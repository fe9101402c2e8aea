//! Signing handshakes.
//!
//! rustls signs on the thread that runs the connection, so at most one signature for each core is ever
//! under way, and a coalescing queue would stay empty. `docs/performance.md` has the measurement.

use std::sync::Arc;

use lattisign::keyfile::KeyFileError;
use lattisign::{Algorithm, SigningKey, Zeroizing};
use rustls::crypto::KeyProvider;
use rustls::pki_types::{PrivateKeyDer, SubjectPublicKeyInfoDer};
use rustls::{Error, OtherError, SignatureAlgorithm, SignatureScheme, sign};

use crate::verifying::SCHEMES;

/// A key that is already loaded, for a [`CertifiedKey`](sign::CertifiedKey). Dilithium keys are refused.
pub fn signing_key(key: &SigningKey) -> Result<Arc<dyn sign::SigningKey>, Error> {
    let public = key.verifying_key().to_der().map_err(convert)?;
    let level = Algorithm::ML_DSA.iter().position(|&level| level == key.algorithm());
    let scheme = SCHEMES[level.ok_or(Error::General("TLS has no such algorithm".into()))?].0;
    Ok(Arc::new(Key { signer: Signer { key: key.clone(), scheme }, public }))
}

fn convert(error: lattisign::Error) -> Error {
    Error::Other(OtherError(Arc::new(error)))
}

#[derive(Debug)]
pub(crate) struct Keys {
    pub(crate) fallback: &'static dyn KeyProvider,
}

impl KeyProvider for Keys {
    fn load_private_key(
        &self,
        der: PrivateKeyDer<'static>,
    ) -> Result<Arc<dyn sign::SigningKey>, Error> {
        let der = Zeroizing::new(der);
        let PrivateKeyDer::Pkcs8(pkcs8) = &*der else {
            return self.fallback.load_private_key(der.clone_key());
        };
        match SigningKey::load(pkcs8.secret_pkcs8_der()) {
            Ok(key) => signing_key(&key),
            Err(error @ lattisign::Error::DamagedKey(_)) => Err(convert(error)),
            // Some providers take keys that are not strictly PKCS#8, which we would call damaged.
            Err(ours) => {
                self.fallback.load_private_key(der.clone_key()).map_err(|theirs| match ours {
                    lattisign::Error::KeyFile(KeyFileError::Foreign(_)) => theirs,
                    ours => convert(ours),
                })
            }
        }
    }
}

#[derive(Debug)]
struct Key {
    signer: Signer,
    public: Vec<u8>,
}

impl sign::SigningKey for Key {
    fn choose_scheme(&self, offered: &[SignatureScheme]) -> Option<Box<dyn sign::Signer>> {
        offered.contains(&self.signer.scheme).then(|| Box::new(self.signer.clone()) as _)
    }

    fn public_key(&self) -> Option<SubjectPublicKeyInfoDer<'_>> {
        Some(self.public.as_slice().into())
    }

    /// This is TLS 1.2's notion, and no suite of it matches this value.
    fn algorithm(&self) -> SignatureAlgorithm {
        SignatureAlgorithm::Unknown(0)
    }
}

#[derive(Clone, Debug)]
struct Signer {
    key: SigningKey,
    scheme: SignatureScheme,
}

impl sign::Signer for Signer {
    fn sign(&self, message: &[u8]) -> Result<Vec<u8>, Error> {
        self.key.sign(message).map(Vec::from).map_err(convert)
    }

    fn scheme(&self) -> SignatureScheme {
        self.scheme
    }
}
