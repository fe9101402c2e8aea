//! Signs and verifies in WebAssembly, where there is no operating system. `run.mjs` drives it.
//!
//! Bytes cross through one buffer, which starts with a seed, so that no pointer needs trusting.

use std::sync::Mutex;

use lattisign::{Algorithm, Error, SigningKey};

const MESSAGES: [&str; 3] = ["door opened", "door closed", "alarm set"];

static BUFFER: Mutex<[u8; 1 << 14]> = Mutex::new([0; 1 << 14]);

// SAFETY, here and below: nothing else in the module has this name.
#[unsafe(no_mangle)]
extern "C" fn buffer() -> *mut u8 {
    BUFFER.lock().unwrap().as_mut_ptr()
}

/// Writes the signatures after the seed and 96 random bytes, and tells whether that worked.
#[unsafe(no_mangle)]
extern "C" fn sign(level: usize) -> bool {
    with_key(level, |key, random, signatures| {
        // Without `std`, the randomness is the caller's to give.
        let fill = |bytes: &mut [u8]| {
            bytes.copy_from_slice(random);
            Ok::<(), Error>(())
        };
        key.signing().rng(fill).sign_batch_into(MESSAGES, signatures)
    })
}

/// Whether the signatures in the same place are all valid.
#[unsafe(no_mangle)]
extern "C" fn verify(level: usize) -> bool {
    with_key(level, |key, _, signatures| {
        let each = signatures.chunks(key.algorithm().signature_len());
        key.verifying_key().verify_batch(MESSAGES, each).into_result()
    })
}

fn with_key(
    level: usize,
    work: impl Fn(SigningKey, &[u8], &mut [u8]) -> Result<(), Error>,
) -> bool {
    let Some(&algorithm) = Algorithm::ML_DSA.get(level) else { return false };
    let mut buffer = BUFFER.lock().unwrap();
    let (inputs, rest) = buffer.split_at_mut(32 + 32 * MESSAGES.len());
    let signatures = &mut rest[..MESSAGES.len() * algorithm.signature_len()];
    let key = SigningKey::from_seed(algorithm, &inputs[..32]);
    key.and_then(|key| work(key, &inputs[32..], signatures)).is_ok()
}
