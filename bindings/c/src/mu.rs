//! External μ: hashing a message in one place, and signing or verifying it in another.

use lattisign::{Hasher, Mu};

use crate::keys::{lattisign_signing_key, lattisign_verifying_key};
use crate::pointers::{
    end_to_end, hand_over, mutable, output, parts, reference, require_room, slice,
};
use crate::signatures::{report, signer};
use crate::status::{Result, guard, lattisign_status};

/// Bytes in mu: the hash of a public key, a context and a message, which is all that FIPS 204 signs.
pub const LATTISIGN_MU_LEN: usize = 64;

/// Computes mu for a message that comes in pieces. Only one thread at a time may use it.
pub struct lattisign_hasher(Hasher);

/// Starts a message. The hasher may outlive the key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lattisign_hasher_new(
    key: *const lattisign_verifying_key,
    context: *const u8,
    context_len: usize,
    out: *mut *mut lattisign_hasher,
) -> lattisign_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        hand_over(out, || {
            let verifier = reference("key", key)?.0.verifying();
            Ok(lattisign_hasher(
                verifier.context(slice("context", context, context_len)?)?.hasher(),
            ))
        })
    })
}

/// Takes the next piece of the message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lattisign_hasher_update(
    hasher: *mut lattisign_hasher,
    piece: *const u8,
    len: usize,
) -> lattisign_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe {
        mutable("hasher", hasher)?.0.update(slice("piece", piece, len)?);
        Ok(())
    })
}

/// Writes the LATTISIGN_MU_LEN bytes of mu for the pieces so far. More pieces may follow.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lattisign_hasher_mu(
    hasher: *const lattisign_hasher,
    mu: *mut u8,
    capacity: usize,
) -> lattisign_status {
    // SAFETY: the caller keeps the header's rules for pointers.
    guard(|| unsafe { write(&[reference("hasher", hasher)?.0.clone().finish()], (mu, capacity)) })
}

/// Frees a hasher that no call is using. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lattisign_hasher_free(hasher: *mut lattisign_hasher) {
    // SAFETY: a hasher that is not NULL came from `hand_over`, and is not used again.
    drop((!hasher.is_null()).then(|| unsafe { Box::from_raw(hasher) }));
}

/// Writes each message's mu, end to end. The messages are as lattisign_sign_packed takes them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lattisign_mu_packed(
    key: *const lattisign_verifying_key,
    messages: *const u8,
    messages_len: usize,
    offsets: *const u64,
    count: usize,
    context: *const u8,
    context_len: usize,
    threads: usize,
    mus: *mut u8,
    capacity: usize,
) -> lattisign_status {
    // SAFETY: the caller keeps the header's rules for pointers, and the inputs' borrows end before `write`.
    guard(|| unsafe {
        let verifier = reference("key", key)?.0.verifying().threads(threads);
        let verifier = verifier.context(slice("context", context, context_len)?)?;
        let computed = verifier.mu_batch(parts((messages, messages_len), offsets, count)?);
        write(&computed, (mus, capacity))
    })
}

/// Signs `count` values of mu, which lie end to end. Each signature is an ordinary one of its message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lattisign_sign_mu_packed(
    key: *const lattisign_signing_key,
    mus: *const u8,
    count: usize,
    flags: u32,
    threads: usize,
    signatures: *mut u8,
    capacity: usize,
) -> lattisign_status {
    // SAFETY: the caller keeps the header's rules for pointers, and the inputs are copied before any output.
    guard(|| unsafe {
        let key = &reference("key", key)?.0;
        let signer = signer(key, flags, threads)?;
        let needed = count.saturating_mul(key.algorithm().signature_len());
        // There is no length for `mus`, so this is what catches a count that is really one.
        require_room("the signatures' buffer", capacity, needed)?;
        let mus = read(mus, count)?;
        let buffer =
            output("the signatures' buffer", (signatures, capacity), needed, std::iter::empty())?;
        buffer.copy_from_slice(signer.sign_mu_batch(&mus)?.as_bytes());
        Ok(())
    })
}

/// As lattisign_verify_packed, for `count` values of mu, end to end.
///
/// Compute them yourself: a mu that came with the signature says nothing about any message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lattisign_verify_mu_packed(
    key: *const lattisign_verifying_key,
    mus: *const u8,
    count: usize,
    signatures: *const u8,
    signatures_len: usize,
    threads: usize,
    valid: *mut bool,
) -> lattisign_status {
    // SAFETY: the caller keeps the header's rules for pointers, and the inputs' borrows end before `report`.
    guard(|| unsafe {
        let key = &reference("key", key)?.0;
        let signatures =
            end_to_end((signatures, signatures_len), count, key.algorithm().signature_len())?;
        let mus = read(mus, count)?;
        report(key.verifying().threads(threads).verify_mu_batch(&mus, signatures), valid)
    })
}

/// `mus` keeps the header's rules.
unsafe fn read(mus: *const u8, count: usize) -> Result<Vec<Mu>> {
    // SAFETY: the caller's promise, and an array of bytes needs no alignment.
    let mus = unsafe { slice("mus", mus.cast::<[u8; LATTISIGN_MU_LEN]>(), count)? };
    Ok(mus.iter().copied().map(Mu::from).collect())
}

/// `buffer` keeps the header's rules, and nothing that it may overlap is borrowed.
unsafe fn write(mus: &[Mu], buffer: (*mut u8, usize)) -> Result {
    // SAFETY: the caller's promise.
    let buffer = unsafe {
        output("the buffer for mu", buffer, mus.len() * LATTISIGN_MU_LEN, std::iter::empty())?
    };
    buffer.as_chunks_mut().0.iter_mut().zip(mus).for_each(|(bytes, mu)| *bytes = *mu.as_bytes());
    Ok(())
}
