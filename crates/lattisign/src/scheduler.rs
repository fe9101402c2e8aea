//! The waiting list of Türe and Cenk's batch signing.
//!
//! Each round makes attempts for the first messages in the list, and those that pass leave it. The
//! order of the work never changes the result: a message gets the signature of its lowest κ that passes.

use alloc::vec::Vec;

use lattisign_kernels::parts::{part_mut, parts, parts_mut};
use lattisign_kernels::{Wiped, with_wiped_stack};

use crate::params::{DIGEST_LEN, SEED_LEN};
use crate::recipe::Recipe;
use crate::round::{Attempt, Round};
use crate::signing_key::PrivateKey;
use crate::threads::Threads;
use crate::{Error, Mu};

const MAX_ATTEMPTS: u16 = 1000;
// Appendix C, with its errata, asks for at least 821. With l ≤ 7, κ must stay within 16 bits,
// even for a last round that looks far ahead.
const _: () = assert!(MAX_ATTEMPTS >= 821 && MAX_ATTEMPTS as usize * 2 * 7 < 1 << 16);

/// Signing this many messages takes far longer than starting a thread.
const MESSAGES_PER_THREAD: usize = 8;

/// Messages to sign under one key.
pub(crate) struct Batch<'a> {
    pub(crate) key: &'a PrivateKey,
    pub(crate) mus: &'a [Mu],
    /// 32 bytes for each μ, which are zero unless the batch is `hedged`.
    pub(crate) rnds: &'a [u8],
    pub(crate) hedged: bool,
}

impl Batch<'_> {
    /// Algorithm 7 for each μ, into `signatures` end to end.
    pub(crate) fn sign(
        &self,
        recipe: &impl Recipe,
        signatures: &mut [u8],
        threads: Threads,
    ) -> Result<(), Error> {
        let (count, len) = (self.mus.len(), self.key.public.algorithm().signature_len());
        let mut mask_seeds = Wiped::<u8>::new(count * DIGEST_LEN);
        let team = threads.team(count, count / MESSAGES_PER_THREAD);
        let chunks = (parts(self.mus, team.grain).zip(parts(self.rnds.as_chunks().0, team.grain)))
            .zip(parts_mut(mask_seeds.as_chunks_mut().0, team.grain))
            .zip(parts_mut(signatures, team.grain * len));

        let results =
            team.share(chunks, |chunks| {
                let jobs = chunks.flat_map(|(((mus, rnds), mask_seeds), signatures)| {
                    self.derive_mask_seeds(mus, rnds, mask_seeds);
                    mus.iter().zip(&*mask_seeds).zip(parts_mut(signatures, len))
                });
                let arrivals = jobs.enumerate().map(|(place, ((mu, mask_seed), signature))| {
                    Waiting { place, mu, mask_seed, signature, attempts: 0 }
                });
                with_wiped_stack(|| run(self.key, recipe, arrivals, count))
            });
        results.into_iter().collect()
    }

    /// ρ'' = H(K ‖ rnd ‖ μ) (line 7). Without K, signatures would still verify, and give the key away.
    fn derive_mask_seeds(
        &self,
        mus: &[Mu],
        rnds: &[[u8; SEED_LEN]],
        seeds: &mut [[u8; DIGEST_LEN]],
    ) {
        // Deterministic Dilithium has no rnd. To hedge it, we do as ML-DSA does.
        let rnd_len =
            if self.hedged || self.key.public.algorithm().is_ml_dsa() { SEED_LEN } else { 0 };
        let len = SEED_LEN + rnd_len + DIGEST_LEN;
        let mut inputs = Wiped::new(mus.len() * len);
        for (i, (mu, rnd)) in mus.iter().zip(rnds).enumerate() {
            let input = part_mut(&mut inputs, i, len);
            input[..SEED_LEN].copy_from_slice(self.key.key());
            input[SEED_LEN..][..rnd_len].copy_from_slice(&rnd[..rnd_len]);
            input[SEED_LEN + rnd_len..].copy_from_slice(&mu.0);
        }
        self.key.public.0.backend.shake256_each(
            mus.len(),
            &inputs,
            len,
            seeds.as_flattened_mut(),
            DIGEST_LEN,
        );
    }
}

/// A message that has no signature yet. All its state is here, wherever it stands in the list.
struct Waiting<'a> {
    /// How many arrived before it.
    place: usize,
    mu: &'a Mu,
    mask_seed: &'a [u8; DIGEST_LEN],
    signature: &'a mut [u8],
    attempts: u16,
}

/// Signs all that arrive, which are at most `expected`.
fn run<'a>(
    key: &PrivateKey,
    recipe: &impl Recipe,
    arrivals: impl Iterator<Item = Waiting<'a>>,
    expected: usize,
) -> Result<(), Error> {
    let l = key.public.algorithm().params().l as u16;
    let (width, lookahead) = (recipe.width(key.public.0.backend), recipe.lookahead());
    let mut round = Round::new(key, recipe, width.min(expected * lookahead));
    let mut arrivals = arrivals.fuse();
    let mut list = Vec::with_capacity(width);
    for number in 0.. {
        list.extend(arrivals.by_ref().take(width - list.len()));
        if list.is_empty() {
            break;
        }
        if list.iter().any(|message| message.attempts >= MAX_ATTEMPTS) {
            return Err(Error::AttemptsExhausted);
        }

        // When the list runs short, spare lanes try the same messages' next values of κ.
        let depth = (1..=lookahead).rfind(|depth| depth * list.len() <= width).unwrap_or(1);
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
            !slots.clone().any(|slot| {
                let signed = round.respond(slot, message.signature);
                recipe.observe(number, message.place, signed);
                signed
            })
        });
    }
    Ok(())
}
