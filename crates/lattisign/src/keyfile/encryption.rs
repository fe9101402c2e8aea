//! Encrypted PKCS#8: PBES2 (RFC 8018) with AES.

use pkcs5::EncryptionScheme;
use pkcs5::pbes2::{self, Pbkdf2Params, ScryptParams};
use pkcs8::der::asn1::{AnyRef, OctetStringRef};
use pkcs8::der::{Encode, SecretDocument};
use zeroize::Zeroizing;

use super::KeyFileError;
use super::der::{malformed, unwritable};
use super::text::Bytes;
use crate::Error;
use crate::signer::system_randomness;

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
    let (mut salt, mut iv) = ([0; 16], [0; 16]);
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
    const UNSUPPORTED: KeyFileError = KeyFileError::Unsupported {
        what: "encrypted with triple DES, or another scheme than PBKDF2 or scrypt with AES",
        command: "openssl pkcs8 -topk8 -v2 aes-256-cbc -in FILE -out key.pem",
    };
    let Ok(EncryptionScheme::Pbes2(parameters)) = scheme.decode_as() else {
        return Err(UNSUPPORTED);
    };
    let kdf = match &parameters.kdf {
        pbes2::Kdf::Pbkdf2(pbkdf2) => check_pbkdf2(pbkdf2)?,
        pbes2::Kdf::Scrypt(scrypt) => check_scrypt(scrypt)?,
        _ => return Err(UNSUPPORTED),
    };
    let mut plain = Zeroizing::new(ciphertext.to_vec());
    let len = match parameters
        .decrypt_in_place(passphrase.ok_or(KeyFileError::PassphraseNeeded)?, &mut plain)
    {
        Ok(unpadded) => unpadded.len(),
        Err(pkcs5::Error::DecryptFailed | pkcs5::Error::EncryptFailed) => {
            return Err(KeyFileError::WrongPassphrase);
        }
        Err(why) => return Err(malformed(why)),
    };
    plain.truncate(len);
    Ok((plain, kdf))
}

fn check_pbkdf2(pbkdf2: &Pbkdf2Params) -> Result<Kdf, KeyFileError> {
    match pbkdf2.iteration_count {
        0 => Err(malformed("PBKDF2 has no iterations")),
        1..=10_000_000 => Ok(Kdf::Pbkdf2),
        _ => Err(KeyFileError::TooCostly("10,000,000 iterations of PBKDF2")),
    }
}

fn check_scrypt(scrypt: &ScryptParams) -> Result<Kdf, KeyFileError> {
    let (n, r, p) = (
        u128::from(scrypt.cost_parameter),
        u128::from(scrypt.block_size),
        u128::from(scrypt.parallelization),
    );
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
