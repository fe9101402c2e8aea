//! The waiting list of Türe and Cenk's batch signing.
//!
//! Each round makes attempts for the first messages in the list, and those that pass leave it. The
//! order of the work never changes the result: a message gets the signature of its lowest κ that passes.

use alloc::vec::Vec;

use lattisign_kernels::{MAX_LANES, Wiped, with_wiped_stack};

use crate::params::{DIGEST_LEN, SEED_LEN};
use crate::parts::part_mut;
use crate::round::{Attempt, Round};
use crate::signing_key::PrivateKey;
use crate::threads::Threads;
use crate::{Error, Mu};

const MAX_ATTEMPTS: u16 = 1000;
// Appendix C, with its errata, asks for at least 821. With l ≤ 7, κ must stay within 16 bits.
const _: () = assert!(MAX_ATTEMPTS >= 821 && (MAX_ATTEMPTS as usize + LOOKAHEAD) * 7 < 1 << 16);

/// Signing this many messages takes far longer than starting a thread.
const MESSAGES_PER_THREAD: usize = 8;

/// Signs each μ with its own rnd, into `signatures` end to end (Algorithm 7).
pub(crate) fn sign(
    key: &PrivateKey,
    mus: &[Mu],
    rnds: &[u8],
    signatures: &mut [u8],
    threads: Threads,
) -> Result<(), Error> {
    let len = key.public.algorithm().signature_len();
    let mut mask_seeds = Wiped::<u8>::new(mus.len() * DIGEST_LEN);
    let team = threads.team(mus.len(), mus.len() / MESSAGES_PER_THREAD);
    let chunks = (mus.chunks(team.grain).zip(rnds.as_chunks().0.chunks(team.grain)))
        .zip(mask_seeds.as_chunks_mut().0.chunks_mut(team.grain))
        .zip(signatures.chunks_mut(team.grain * len));

    let results = team.share(chunks, |chunks| {
        let arrivals = chunks.flat_map(|(((mus, rnds), mask_seeds), signatures)| {
            derive_mask_seeds(key, mus, rnds, mask_seeds);
            (mus.iter().zip(&*mask_seeds).zip(signatures.chunks_mut(len))).map(
                |((mu, mask_seed), signature)| Waiting { mu, mask_seed, signature, attempts: 0 },
            )
        });
        with_wiped_stack(|| run(key, arrivals, mus.len()))
    });
    results.into_iter().collect()
}

/// ρ'' = H(K ‖ rnd ‖ μ) (line 7). Without K, signatures would still verify, and give the key away.
fn derive_mask_seeds(
    key: &PrivateKey,
    mus: &[Mu],
    rnds: &[[u8; SEED_LEN]],
    seeds: &mut [[u8; DIGEST_LEN]],
) {
    const LEN: usize = 2 * SEED_LEN + DIGEST_LEN;
    let mut inputs = Wiped::new(mus.len() * LEN);
    for (i, (mu, rnd)) in mus.iter().zip(rnds).enumerate() {
        let input = part_mut(&mut inputs, i, LEN);
        input[..SEED_LEN].copy_from_slice(key.key());
        input[SEED_LEN..2 * SEED_LEN].copy_from_slice(rnd);
        input[2 * SEED_LEN..].copy_from_slice(&mu.0);
    }
    key.public.0.backend.shake256_each(
        mus.len(),
        &inputs,
        LEN,
        seeds.as_flattened_mut(),
        DIGEST_LEN,
    );
}

/// A message that has no signature yet. All its state is here, wherever it stands in the list.
struct Waiting<'a> {
    mu: &'a Mu,
    mask_seed: &'a [u8; DIGEST_LEN],
    signature: &'a mut [u8],
    attempts: u16,
}

/// Signs all that arrive, which are at most `expected`.
fn run<'a>(
    key: &PrivateKey,
    arrivals: impl Iterator<Item = Waiting<'a>>,
    expected: usize,
) -> Result<(), Error> {
    let l = key.public.algorithm().params().l as u16;
    let width = key.public.0.backend.keccak_lanes();
    let mut round = Round::new(key, width.min(expected * LOOKAHEAD));
    let mut arrivals = arrivals.fuse();
    let mut list = Vec::with_capacity(MAX_LANES);
    loop {
        list.extend(arrivals.by_ref().take(width - list.len()));
        if list.is_empty() {
            return Ok(());
        }
        if list.iter().any(|message| message.attempts >= MAX_ATTEMPTS) {
            return Err(Error::AttemptsExhausted);
        }

        // When the list runs short, spare lanes try the same messages' next values of κ.
        let depth = (1..=LOOKAHEAD).rfind(|depth| depth * list.len() <= width).unwrap_or(1);
        round.begin(list.iter().flat_map(|&Waiting { mu, mask_seed, attempts, .. }| {
            (attempts..).take(depth).map(move |attempt| Attempt {
                mu,
                mask_seed,
                kappa: attempt * l,
            })
        }));
        let mut slots = 0..0;
        list.retain_mut(|message| {
            slots = slots.end..slots.end + depth;
            message.attempts += depth as u16;
            !slots.clone().any(|slot| round.respond(slot, message.signature))
        });
    }
}

/// The most attempts that one message gets in a round. Beyond this, the arithmetic wasted on
/// attempts that were not needed costs more than sharing the hashing saves.
const LOOKAHEAD: usize = 3;
