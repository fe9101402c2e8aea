//! Making, reading, writing and freeing keys.

use lattisign::keyfile::{Kdf, KeyFile, Reader};
use lattisign::{Algorithm, SigningKey, VerifyingKey};

use crate::pointers::{bad_argument, copy_out, hand_over, reference, slice};
use crate::status::{Result, guard, lattisign_status};

/// A security level.
pub type lattisign_algorithm = u32;

pub const LATTISIGN_ML_DSA_44: lattisign_algorithm = 44;
/// The usual choice.
pub const LATTISIGN_ML_DSA_65: lattisign_algorithm = 65;
pub const LATTISIGN_ML_DSA_87: lattisign_algorithm = 87;

const LEVELS: [(lattisign_algorithm, Algorithm); 3] = [
    (LATTISIGN_ML_DSA_44, Algorithm::MlDsa44),
    (LATTISIGN_ML_DSA_65, Algorithm::MlDsa65),
    (LATTISIGN_ML_DSA_87, Algorithm::MlDsa87),
];

pub(crate) fn level(code: lattisign_algorithm) -> Result<Algorithm> {
    let found = LEVELS.into_iter().find(|level| level.0 == code);
    found
        .map(|level| level.1)
        .ok_or_else(|| bad_argument(format!("{code} is no algorithm: use 44, 65 or 87")))
}

fn code(algorithm: Algorithm) -> lattisign_algorithm {
    LEVELS.into_iter().find(|level| level.1 == algorithm).map_or(0, |level| level.0)
}

/// A private key, prepared.
pub struct lattisign_signing_key(pub(crate) SigningKey);

/// A public key, prepared.
pub struct lattisign_verifying_key(pub(crate) VerifyingKey);

fn read(file: &[u8], passphrase: &[u8]) -> Result<KeyFile> {
    let reader =
        if passphrase.is_empty() { Reader::new() } else { Reader::new().passphrase(passphrase) };
    Ok(reader.read(file)?)
}

/// Bytes in a signature, or 0 for an unknown algorithm.
#[unsafe(no_mangle)]
pub extern "C" fn lattisign_signature_len(algorithm: lattisign_algorithm) -> usize {
    level(algorithm).map_or(0, Algorithm::signature_len)
}

/// Makes a new key. Like every function with `out`, it sets that to a key for you to free, or on failure to NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lattisign_signing_key_generate(
    algorithm: lattisign_algorithm,
    out: *mut *mut lattisign_signing_key,
) -> lattisign_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        hand_over(out, || Ok(lattisign_signing_key(SigningKey::generate(level(algorithm)?)?)))
    })
}

/// The key of a 32-byte seed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lattisign_signing_key_from_seed(
    algorithm: lattisign_algorithm,
    seed: *const u8,
    seed_len: usize,
    out: *mut *mut lattisign_signing_key,
) -> lattisign_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        hand_over(out, || {
            Ok(lattisign_signing_key(SigningKey::from_seed(
                level(algorithm)?,
                slice("seed", seed, seed_len)?,
            )?))
        })
    })
}

/// Reads the contents of a PEM, DER or JWK file. An empty passphrase is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lattisign_signing_key_load(
    file: *const u8,
    file_len: usize,
    passphrase: *const u8,
    passphrase_len: usize,
    out: *mut *mut lattisign_signing_key,
) -> lattisign_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        hand_over(out, || {
            let file = read(
                slice("file", file, file_len)?,
                slice("passphrase", passphrase, passphrase_len)?,
            )?;
            Ok(lattisign_signing_key(file.signing_key()?))
        })
    })
}

/// Writes the key as PKCS#8 PEM, encrypted unless the passphrase is empty. No NUL follows.
///
/// `*len` gets the length, even with LATTISIGN_SHORT_BUFFER: ask for it with a NULL buffer and no capacity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lattisign_signing_key_to_pem(
    key: *const lattisign_signing_key,
    passphrase: *const u8,
    passphrase_len: usize,
    buffer: *mut u8,
    capacity: usize,
    len: *mut usize,
) -> lattisign_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        let pem = match (
            reference("key", key)?.0.export(),
            slice("passphrase", passphrase, passphrase_len)?,
        ) {
            (writer, []) => writer.to_pem()?,
            (writer, passphrase) => writer.encrypt(passphrase, Kdf::default()).to_pem()?,
        };
        copy_out(pem.as_bytes(), (buffer, capacity), len)
    })
}

/// The key's algorithm, or 0 for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lattisign_signing_key_algorithm(
    key: *const lattisign_signing_key,
) -> lattisign_algorithm {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { key.as_ref() }.map_or(0, |key| code(key.0.algorithm()))
}

/// The public half, which may outlive the private key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lattisign_signing_key_verifying_key(
    key: *const lattisign_signing_key,
    out: *mut *mut lattisign_verifying_key,
) -> lattisign_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        hand_over(out, || Ok(lattisign_verifying_key(reference("key", key)?.0.verifying_key())))
    })
}

/// Wipes and frees a key that no call is using. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lattisign_signing_key_free(key: *mut lattisign_signing_key) {
    // SAFETY: a key that is not NULL came from `hand_over`, and is not used again.
    drop((!key.is_null()).then(|| unsafe { Box::from_raw(key) }));
}

/// The key in FIPS 204's raw form.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lattisign_verifying_key_from_bytes(
    algorithm: lattisign_algorithm,
    bytes: *const u8,
    len: usize,
    out: *mut *mut lattisign_verifying_key,
) -> lattisign_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        hand_over(out, || {
            Ok(lattisign_verifying_key(VerifyingKey::from_bytes(
                level(algorithm)?,
                slice("bytes", bytes, len)?,
            )?))
        })
    })
}

/// Reads the contents of a PEM, DER or JWK file, or of a certificate, which it does not check.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lattisign_verifying_key_load(
    file: *const u8,
    file_len: usize,
    out: *mut *mut lattisign_verifying_key,
) -> lattisign_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        hand_over(out, || {
            Ok(lattisign_verifying_key(VerifyingKey::load(slice("file", file, file_len)?)?))
        })
    })
}

/// Writes FIPS 204's raw form. `*len` is as for lattisign_signing_key_to_pem.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lattisign_verifying_key_to_bytes(
    key: *const lattisign_verifying_key,
    buffer: *mut u8,
    capacity: usize,
    len: *mut usize,
) -> lattisign_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { copy_out(reference("key", key)?.0.as_bytes(), (buffer, capacity), len) })
}

/// Writes a SubjectPublicKeyInfo as PEM. `*len` is as for lattisign_signing_key_to_pem.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lattisign_verifying_key_to_pem(
    key: *const lattisign_verifying_key,
    buffer: *mut u8,
    capacity: usize,
    len: *mut usize,
) -> lattisign_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        copy_out(reference("key", key)?.0.to_pem()?.as_bytes(), (buffer, capacity), len)
    })
}

/// The key's algorithm, or 0 for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lattisign_verifying_key_algorithm(
    key: *const lattisign_verifying_key,
) -> lattisign_algorithm {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe { key.as_ref() }.map_or(0, |key| code(key.0.algorithm()))
}

/// Frees a key that no call is using. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lattisign_verifying_key_free(key: *mut lattisign_verifying_key) {
    // SAFETY: a key that is not NULL came from `hand_over`, and is not used again.
    drop((!key.is_null()).then(|| unsafe { Box::from_raw(key) }));
}
