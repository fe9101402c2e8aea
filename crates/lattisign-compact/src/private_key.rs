//! Making keys, and signing.

use std::fmt;
use std::ops::ControlFlow;

use lattisign_kernels::{Backend, with_deeply_wiped_stack};
use zeroize::Zeroizing;

use crate::error::backend;
use crate::public_key::Matrix;
use crate::schemes::{hufu, lwe, squirrels};
use crate::{Algorithm, Error, FileKind, PublicKey, Random};

const KIND: FileKind = FileKind::PrivateKey;

enum Trapdoor {
    Squirrels(squirrels::Trapdoor),
    Hufu(hufu::Trapdoor),
    Lwe(lwe::Trapdoor),
}

/// A private key, prepared. It takes megabytes, and is wiped when dropped.
///
/// Squirrels and HuFu make keys and sign with floating point, which is **not constant time**, and
/// through libraries that do not wipe their scratch space.
pub struct PrivateKey {
    trapdoor: Trapdoor,
    public: PublicKey,
}

impl PrivateKey {
    /// A new key. One of Squirrels takes some seconds, and varies, since attempts can fail.
    pub fn generate(algorithm: Algorithm) -> Result<Self, Error> {
        Self::generate_with(algorithm, &mut Random::new()?, |_| ControlFlow::Continue(()))
    }

    /// As [`generate`](Self::generate). A slow scheme tells `progress` how far its present attempt is,
    /// from 0 to 1, and stops if told to.
    pub fn generate_with(
        algorithm: Algorithm,
        random: &mut Random,
        mut progress: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Result<Self, Error> {
        let backend = backend()?;
        let mut report = |done| progress(done).continue_value().ok_or(Error::Stopped);
        with_deeply_wiped_stack(|| {
            if algorithm == Algorithm::Squirrels1 {
                let (trapdoor, public) = squirrels::generate(backend, random, &mut report)?;
                return Self::new(backend, algorithm, Trapdoor::Squirrels(trapdoor), &public);
            }
            loop {
                let mut seed = [0; 32];
                random.fill(&mut seed);
                match Self::from_seed(backend, algorithm, &seed) {
                    Err(Error::Damaged(_)) => report(0.0)?,
                    key => return key,
                }
            }
        })
    }

    fn new(
        backend: Backend,
        algorithm: Algorithm,
        trapdoor: Trapdoor,
        public: &[u8],
    ) -> Result<Self, Error> {
        Ok(Self { trapdoor, public: PublicKey::from_bytes_on(backend, algorithm, public)? })
    }

    fn from_seed(backend: Backend, algorithm: Algorithm, seed: &[u8; 32]) -> Result<Self, Error> {
        if algorithm == Algorithm::Hufu1 {
            let (trapdoor, public) = hufu::expand(backend, seed).ok_or(Error::Damaged(KIND))?;
            return Self::new(backend, algorithm, Trapdoor::Hufu(trapdoor), &public);
        }
        let (trapdoor, public) = lwe::expand(backend, seed);
        Self::new(backend, algorithm, Trapdoor::Lwe(trapdoor), &public)
    }

    /// The key's file, with a version and a checksum: a seed, or for Squirrels 2.8 MB.
    pub fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        let seal =
            |pieces: &[&[u8]]| KIND.seal(self.public.backend, Some(self.algorithm()), pieces);
        match &self.trapdoor {
            Trapdoor::Squirrels(trapdoor) => seal(&[&trapdoor.to_bytes(), self.public.as_bytes()]),
            Trapdoor::Hufu(hufu::Trapdoor { seed, .. })
            | Trapdoor::Lwe(lwe::Trapdoor { seed, .. }) => seal(&[seed]),
        }
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote. Preparing the key is slow, so keep it.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let backend = backend()?;
        let (algorithm, mut body) = KIND.open(backend, bytes)?;
        let algorithm = algorithm.ok_or(Error::LaterVersion(KIND))?;
        // The length is judged first, since preparing is slow.
        if algorithm != Algorithm::Squirrels1 {
            let seed = body.array()?;
            body.finish()?;
            return with_deeply_wiped_stack(|| Self::from_seed(backend, algorithm, seed));
        }
        let basis = body.take(squirrels::BASIS_LEN)?;
        let public = body.take(squirrels::KEY_LEN)?;
        body.finish()?;
        with_deeply_wiped_stack(|| {
            let trapdoor = squirrels::Trapdoor::from_bytes(basis).ok_or(Error::Damaged(KIND))?;
            Self::new(backend, algorithm, Trapdoor::Squirrels(trapdoor), public)
        })
    }

    /// Its scheme.
    pub fn algorithm(&self) -> Algorithm {
        self.public.algorithm()
    }

    /// The public key.
    pub fn public_key(&self) -> &PublicKey {
        &self.public
    }

    /// A detached signature, with any extra data that a [`State`](crate::State) needs.
    pub fn sign(&self, message: impl AsRef<[u8]>) -> Result<Vec<u8>, Error> {
        self.sign_with(message.as_ref(), &mut Random::new()?)
    }

    /// Randomness that serves two signatures gives the key away.
    pub(crate) fn sign_with(&self, message: &[u8], random: &mut Random) -> Result<Vec<u8>, Error> {
        let public = &self.public;
        let backend = self.public.backend;
        with_deeply_wiped_stack(|| {
            loop {
                let signature = match (&self.trapdoor, &public.matrix) {
                    (Trapdoor::Squirrels(trapdoor), _) => {
                        trapdoor.sign(backend, message, random).ok_or(Error::Damaged(KIND))?
                    }
                    (Trapdoor::Hufu(trapdoor), Matrix::Hufu(matrix)) => {
                        trapdoor.sign(backend, matrix, message, random)
                    }
                    (Trapdoor::Lwe(trapdoor), Matrix::Lwe(matrix)) => {
                        trapdoor.sign(backend, matrix, &public.fingerprint(), message, random)
                    }
                    _ => unreachable!("both halves are made for one scheme"),
                };
                // Extending verifies, so a faulty signature is never released.
                match public.extend(message, &signature) {
                    Ok(_) if self.algorithm() == Algorithm::Squirrels1 => return Ok(signature),
                    Ok(extended) => return Ok(extended),
                    Err(Error::CannotExtend) => {}
                    Err(_) => return Err(Error::Damaged(KIND)),
                }
            }
        })
    }
}

impl fmt::Debug for PrivateKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PrivateKey").field("public", &self.public).finish_non_exhaustive()
    }
}
