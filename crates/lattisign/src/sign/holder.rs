//! Who holds a private key.

use crate::{Error, Mu, SigningKey, VerifyingKey};

/// Whatever can sign μ under one key: a [`SigningKey`], a service, or a hardware module.
///
/// [`Signer::new`](crate::Signer::new) hashes for it, so every kind of message, stream and token works with it.
///
/// ```
/// use lattisign::{Algorithm, Error, Mu, SignMu, Signer, SigningKey, VerifyingKey};
///
/// struct Device(SigningKey);
///
/// impl SignMu for Device {
///     fn verifying_key(&self) -> VerifyingKey {
///         self.0.verifying_key()
///     }
///
///     fn sign_mu_batch_into(&self, mus: &[Mu], signatures: &mut [u8]) -> Result<(), Error> {
///         self.0.sign_mu_batch_into(mus, signatures)
///     }
/// }
///
/// let device = Device(SigningKey::generate(Algorithm::MlDsa65)?);
/// let signature = Signer::new(&device).context("releases")?.sign("a message")?;
/// device.verifying_key().verifying().context("releases")?.verify("a message", signature)?;
/// # Ok::<(), Error>(())
/// ```
pub trait SignMu: Send + Sync {
    /// The public half, which never changes.
    fn verifying_key(&self) -> VerifyingKey;

    /// Writes each μ's signature, end to end. `signatures` has just the room for them.
    /// [`Error::Holder`] is for failures of your own.
    fn sign_mu_batch_into(&self, mus: &[Mu], signatures: &mut [u8]) -> Result<(), Error>;

    /// A key in this process takes a signer's options, and its signatures need no check.
    #[doc(hidden)]
    fn as_signing_key(&self) -> Option<&SigningKey> {
        None
    }
}

impl SignMu for SigningKey {
    fn verifying_key(&self) -> VerifyingKey {
        self.verifying_key()
    }

    fn sign_mu_batch_into(&self, mus: &[Mu], signatures: &mut [u8]) -> Result<(), Error> {
        self.signing().fill(mus, signatures)
    }

    fn as_signing_key(&self) -> Option<&SigningKey> {
        Some(self)
    }
}
