//! Keys that are held elsewhere.

use lattisign::{Algorithm, Error, Mu, Prehash, SignMu, Signer, SigningKey, VerifyingKey};

/// Signs deterministically, and then spoils the byte at this place, if there is one.
struct Device(SigningKey, usize);

impl SignMu for Device {
    fn verifying_key(&self) -> VerifyingKey {
        self.0.verifying_key()
    }

    fn sign_mu_batch_into(&self, mus: &[Mu], signatures: &mut [u8]) -> Result<(), Error> {
        signatures.copy_from_slice(self.0.signing().deterministic().sign_mu_batch(mus)?.as_bytes());
        if let Some(byte) = signatures.get_mut(self.1) {
            *byte ^= 1;
        }
        Ok(())
    }
}

fn key() -> SigningKey {
    SigningKey::from_seed(Algorithm::MlDsa44, &[7; 32]).unwrap()
}

#[test]
fn a_holder_is_asked_for_the_signatures_that_a_local_key_would_make() {
    fn sign(signer: Signer) -> lattisign::Signatures {
        let signer = signer.context("a purpose").unwrap().prehash(Prehash::Sha512).unwrap();
        signer.sign_batch(["one", "", "three"]).unwrap()
    }
    let key = key();
    let device = Device(key.clone(), usize::MAX);
    assert_eq!(sign(Signer::new(&device)), sign(key.signing().deterministic()));
    assert!(matches!(Signer::new(&device).deterministic().sign("m"), Err(Error::BadOption(_))));
    assert_eq!(
        key.sign_mu_batch_into(&[], &mut [0]),
        Err(Error::BufferLength { expected: 0, actual: 1 })
    );
}

#[test]
fn one_bad_signature_releases_none() {
    let len = Algorithm::MlDsa44.signature_len();
    let mut buffer = vec![1; 3 * len];
    let signed = Signer::new(&Device(key(), 2 * len)).sign_batch_into(["a"; 3], &mut buffer);
    assert!(matches!(signed, Err(Error::Holder(_))));
    assert!(buffer.iter().all(|&byte| byte == 0));
}
