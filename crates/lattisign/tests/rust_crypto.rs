//! Generic RustCrypto code takes our keys.

mod common;

use std::time::Duration;

use common::{Other, SEED, rng};
use lattisign::{Algorithm, Signature, SigningKey, VerifyingKey};
use pkcs8::der::{Encode, EncodePem};
use pkcs8::{DecodePrivateKey, DecodePublicKey, EncodePrivateKey, EncodePublicKey, LineEnding};
use rand::Rng;
use x509_cert::builder::profile::cabf::Root;
use x509_cert::builder::{Builder, CertificateBuilder};
use x509_cert::spki::SubjectPublicKeyInfoOwned;
use x509_cert::time::Validity;

#[test]
fn the_pkcs8_and_spki_traits_read_and_write_openssl_files() {
    let private = include_str!("keyforms/ml-dsa-44/seed.pem");
    let public = include_str!("keyforms/ml-dsa-44/pub.pem");
    let key = SigningKey::from_pkcs8_der(include_bytes!("keyforms/ml-dsa-44/both.der")).unwrap();
    assert_eq!(*key.to_pkcs8_pem(LineEnding::LF).unwrap(), private);
    assert_eq!(key.verifying_key().to_public_key_pem(LineEnding::LF).unwrap(), public);
    assert_eq!(VerifyingKey::from_public_key_pem(public).unwrap(), key.verifying_key());
}

#[test]
fn the_signature_traits_use_the_given_randomness() {
    use signature::{RandomizedSigner, Verifier};

    let key = SigningKey::from_seed(Algorithm::MlDsa65, &SEED).unwrap();
    let mut rnd = [0; 32];
    rng().fill_bytes(&mut rnd);
    let expected = Signature::try_from(
        &Other(key.algorithm()).sign(key.expanded(), b"m", b"", &rnd, None)[..],
    )
    .unwrap();
    assert_eq!(key.sign_with_rng(&mut rng(), b"m"), expected);
    assert!(Verifier::verify(&key.verifying_key(), b"m", &expected).is_ok());
    assert!(Verifier::verify(&key.verifying_key(), b"n", &expected).is_err());
}

/// A certificate for `subject`'s key, signed by `issuer`. The root profile names both alike.
fn certificate(name: &str, subject: &SigningKey, issuer: &SigningKey) -> x509_cert::Certificate {
    let profile = Root::new(false, format!("CN={name},O=Example,C=US").parse().unwrap()).unwrap();
    let info = SubjectPublicKeyInfoOwned::from_key(&subject.verifying_key()).unwrap();
    let validity = Validity::from_now(Duration::from_secs(60)).unwrap();
    CertificateBuilder::new(profile, 1u32.into(), validity, info)
        .unwrap()
        .build::<_, Signature>(issuer)
        .unwrap()
}

#[test]
fn the_certificate_builder_makes_a_valid_certificate() {
    for (algorithm, arc) in Algorithm::ML_DSA.into_iter().zip(17..) {
        let key = SigningKey::from_seed(algorithm, &SEED).unwrap();
        let certificate = certificate("root", &key, &key);
        assert_eq!(
            certificate.signature_algorithm().oid.to_string(),
            format!("2.16.840.1.101.3.4.3.{arc}")
        );
        let signed = certificate.tbs_certificate().to_der().unwrap();
        assert!(Other(algorithm).verify(
            &Other(algorithm).keys(&SEED).0,
            &signed,
            certificate.signature().raw_bytes()
        ));
        assert_eq!(
            VerifyingKey::load(&certificate.to_pem(LineEnding::LF).unwrap()).unwrap(),
            key.verifying_key()
        );
    }
}
