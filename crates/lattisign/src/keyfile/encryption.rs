//! Encrypted PKCS#8: PBES2 (RFC 8018) with AES.

use alloc::vec::Vec;

use pkcs5::EncryptionScheme;
use pkcs5::pbes2::{self, Pbkdf2Params, ScryptParams};
use pkcs8::der::asn1::{AnyRef, OctetStringRef};
use pkcs8::der::{Encode, SecretDocument};
use pkcs8::{AlgorithmIdentifierRef, ObjectIdentifier};
use zeroize::Zeroizing;

use super::KeyFileError;
use super::der::{malformed, unwritable};
use super::text::Bytes;
use crate::Error;
use crate::sign::signer::system_randomness;

const TRIPLE_DES: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.3.7");

/// How a passphrase becomes a key for AES.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kdf {
    /// PBKDF2, which every tool reads. We write HMAC-SHA-256 with 600,000 iterations.
    #[default]
    Pbkdf2,
    /// scrypt, which is dearer to attack with special hardware. We write N = 2^14, r = 8 and p = 5,
    /// since OpenSSL refuses a larger N.
    Scrypt,
}

pub(super) fn encrypt(plain: &[u8], passphrase: &[u8], kdf: Kdf) -> Result<SecretDocument, Error> {
    if passphrase.is_empty() {
        return Err(unwritable("the passphrase is empty"));
    }
    let mut salt = [0; 16];
    let mut iv = [0; 16];
    system_randomness(&mut salt)?;
    system_randomness(&mut iv)?;
    let kdf = match kdf {
        Kdf::Pbkdf2 => Pbkdf2Params::hmac_sha256(600_000, &salt).map_err(unwritable)?.into(),
        Kdf::Scrypt => pbes2::Kdf::Scrypt(ScryptParams {
            salt: pbes2::Salt::new(salt).map_err(unwritable)?,
            cost_parameter: 1 << 14,
            block_size: 8,
            parallelization: 5,
            key_length: None,
        }),
    };
    let scheme = EncryptionScheme::from(pbes2::Parameters {
        kdf,
        encryption: pbes2::EncryptionScheme::Aes256Cbc { iv },
    });
    let mut buffer = Zeroizing::new([plain, &[0; 16]].concat());
    let ciphertext =
        scheme.encrypt_in_place(passphrase, &mut buffer, plain.len()).map_err(unwritable)?;

    let envelope = || {
        let scheme = scheme.to_der()?;
        SecretDocument::encode_msg(&[
            AnyRef::try_from(&scheme[..])?,
            OctetStringRef::new(ciphertext)?.into(),
        ])
    };
    envelope().map_err(unwritable)
}

/// Checks the scheme and its cost before it asks for a passphrase. A wrong one may yield noise.
pub(super) fn decrypt(
    scheme: AnyRef,
    ciphertext: &[u8],
    passphrase: Option<&[u8]>,
) -> Result<(Bytes, Kdf), KeyFileError> {
    let unsupported = || KeyFileError::Unsupported {
        what: unsupported_part(scheme).unwrap_or("encrypted in a way that is unknown or damaged"),
        command: "openssl pkcs8 -topk8 -v2 aes-256-cbc -in FILE -out key.pem",
    };
    let Ok(EncryptionScheme::Pbes2(parameters)) = scheme.decode_as() else {
        return Err(unsupported());
    };
    let kdf = match &parameters.kdf {
        pbes2::Kdf::Pbkdf2(pbkdf2) => check_pbkdf2(pbkdf2)?,
        pbes2::Kdf::Scrypt(scrypt) => check_scrypt(scrypt)?,
        _ => return Err(unsupported()),
    };
    let passphrase = passphrase.ok_or(KeyFileError::PassphraseNeeded)?;
    parameters.kdf.scrypt().map(require_memory).transpose()?;
    let mut plain = Zeroizing::new(ciphertext.to_vec());
    let len = match parameters.decrypt_in_place(passphrase, &mut plain) {
        Ok(unpadded) => unpadded.len(),
        Err(pkcs5::Error::DecryptFailed | pkcs5::Error::EncryptFailed) => {
            return Err(KeyFileError::WrongPassphrase);
        }
        Err(why) => return Err(malformed(why)),
    };
    plain.truncate(len);
    Ok((plain, kdf))
}

/// The first part of a scheme that we lack.
fn unsupported_part(scheme: AnyRef) -> Option<&'static str> {
    let scheme: AlgorithmIdentifierRef = scheme.decode_as().ok()?;
    if scheme.oid != pbes2::PBES2_OID {
        return Some("encrypted under PBES1 or PKCS#12's old scheme, with triple DES or the like");
    }
    let parts: Vec<AlgorithmIdentifierRef> = scheme.parameters?.decode_as().ok()?;
    let [kdf, cipher] = parts[..] else { return None };
    match pbes2::EncryptionScheme::try_from(cipher) {
        Err(_) if cipher.oid == TRIPLE_DES => return Some("encrypted with triple DES"),
        Err(_) => return Some("encrypted with another cipher than AES-CBC"),
        Ok(_) => {}
    }
    if ![pbes2::PBKDF2_OID, pbes2::SCRYPT_OID].contains(&kdf.oid) {
        return Some("encrypted with another passphrase hash than PBKDF2 or scrypt");
    }
    let fields: Vec<AnyRef> = kdf.parameters?.decode_as().ok()?;
    if fields.first()?.value().len() > pbes2::Salt::MAX_LEN {
        return Some("encrypted with a salt of over 32 bytes");
    }
    let hmac: AlgorithmIdentifierRef = fields.last()?.decode_as().ok()?;
    pbes2::Pbkdf2Prf::try_from(hmac)
        .is_err()
        .then_some("encrypted with a PBKDF2 hash other than HMAC-SHA-1, -224, -256, -384 or -512")
}

/// scrypt aborts the process if its allocation fails, so the same is tried first.
fn require_memory(scrypt: &ScryptParams) -> Result<(), KeyFileError> {
    let blocks = scrypt.cost_parameter + u64::from(scrypt.parallelization);
    let bytes = (128 * u64::from(scrypt.block_size) * blocks) as usize;
    let mut trial = Vec::<u8>::new();
    trial.try_reserve_exact(bytes).map_err(|_| KeyFileError::OutOfMemory(bytes >> 20))?;
    core::hint::black_box(&trial);
    Ok(())
}

fn check_pbkdf2(pbkdf2: &Pbkdf2Params) -> Result<Kdf, KeyFileError> {
    match pbkdf2.iteration_count {
        0 => Err(malformed("PBKDF2 has no iterations")),
        1..=10_000_000 => Ok(Kdf::Pbkdf2),
        _ => Err(KeyFileError::TooCostly("10,000,000 iterations of PBKDF2")),
    }
}

fn check_scrypt(scrypt: &ScryptParams) -> Result<Kdf, KeyFileError> {
    let n = u128::from(scrypt.cost_parameter);
    let r = u128::from(scrypt.block_size);
    let p = u128::from(scrypt.parallelization);
    if n < 2 || !n.is_power_of_two() || r == 0 || p == 0 {
        return Err(malformed("its scrypt parameters are not valid"));
    }
    // Memory is 128·r·(N + p) bytes, and time follows N·r·p.
    if n * r > 1 << 23 || n * r * p > 1 << 24 || r * p > 1 << 16 {
        return Err(KeyFileError::TooCostly(
            "N·r = 2^23 (1 GiB), N·r·p = 2^24 and r·p = 2^16 for scrypt",
        ));
    }
    Ok(Kdf::Scrypt)
}
