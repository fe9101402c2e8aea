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
        let count = self.mus.len();
        let len = self.key.public.algorithm().signature_len();
        let mut mask_seeds = Wiped::new(count * DIGEST_LEN);
        let team = threads.team(count, count / MESSAGES_PER_THREAD);
        let chunks = (parts(self.mus, team.grain).zip(parts(self.rnds, team.grain * SEED_LEN)))
            .zip(parts_mut(&mut mask_seeds, team.grain * DIGEST_LEN))
            .zip(parts_mut(signatures, team.grain * len));

        let results = team.share(chunks, |chunks| {
            let jobs = chunks.flat_map(|(((mus, rnds), mask_seeds), signatures)| {
                Batch { mus, rnds, ..*self }.derive_mask_seeds(mask_seeds);
                mus.iter().zip(mask_seeds.as_chunks().0).zip(parts_mut(signatures, len))
            });
            with_wiped_stack(|| run(self.key, recipe, jobs.fuse()))
        });
        results.into_iter().collect()
    }

    /// ρ'' = H(K ‖ rnd ‖ μ) (line 7). Without K, signatures would still verify, and give the key away.
    pub(crate) fn derive_mask_seeds(&self, seeds: &mut [u8]) {
        // Deterministic Dilithium has no rnd. To hedge it, we do as ML-DSA does.
        let rnd_len =
            if self.hedged || self.key.public.algorithm().is_ml_dsa() { SEED_LEN } else { 0 };
        let count = self.mus.len();
        let len = SEED_LEN + rnd_len + DIGEST_LEN;
        let mut inputs = Wiped::new(count * len);
        for (i, mu) in self.mus.iter().enumerate() {
            let input = part_mut(&mut inputs, i, len);
            input[..SEED_LEN].copy_from_slice(self.key.key());
            input[SEED_LEN..][..rnd_len].copy_from_slice(&self.rnds[i * SEED_LEN..][..rnd_len]);
            input[SEED_LEN + rnd_len..].copy_from_slice(&mu.0);
        }
        self.key.public.0.backend.shake256_each(count, &inputs, len, seeds, DIGEST_LEN);
    }
}

/// One message to sign.
pub(crate) trait Job: Sized {
    /// μ and ρ''.
    fn inputs(&self) -> (&Mu, &[u8; DIGEST_LEN]);

    fn signature(&mut self) -> &mut [u8];

    /// Hears that the signature is written.
    fn finish(self) {}

    /// Hears that it never will be.
    fn fail(self, _why: Error) {}
}

impl Job for ((&Mu, &[u8; DIGEST_LEN]), &mut [u8]) {
    fn inputs(&self) -> (&Mu, &[u8; DIGEST_LEN]) {
        self.0
    }

    fn signature(&mut self) -> &mut [u8] {
        self.1
    }
}

/// A message that has no signature yet. All its state is here, wherever it stands in the list.
struct Waiting<J> {
    job: J,
    /// How many arrived before it.
    place: usize,
    attempts: u16,
}

/// Signs all that arrive. It asks for more before each round, until there are none and the list is empty.
pub(crate) fn run(
    key: &PrivateKey,
    recipe: &impl Recipe,
    arrivals: impl Iterator<Item: Job>,
) -> Result<(), Error> {
    let l = key.public.algorithm().params().l as u16;
    let width = recipe.width(key.public.0.backend);
    let lookahead = recipe.lookahead();
    let mut arrivals = arrivals.enumerate().map(|(place, job)| Waiting { job, place, attempts: 0 });
    let mut list: Vec<_> = arrivals.by_ref().take(width).collect();
    // A short list spares the cost of clearing and wiping slots that it would not use.
    let mut round = Round::new(key, recipe, width.min(list.len() * lookahead));
    for number in 0.. {
        if list.is_empty() {
            break;
        }
        if list.iter().any(|message| message.attempts >= MAX_ATTEMPTS) {
            list.into_iter().for_each(|message| message.job.fail(Error::AttemptsExhausted));
            return Err(Error::AttemptsExhausted);
        }

        // When the list runs short, spare lanes try the same messages' next values of κ.
        let depth = (1..=lookahead).rfind(|depth| depth * list.len() <= width).unwrap_or(1);
        if depth * list.len() > round.slots() {
            round = Round::new(key, recipe, width);
        }
        round.begin(list.iter().flat_map(|message| {
            let (mu, mask_seed) = message.job.inputs();
            let attempt = move |attempt| Attempt { mu, mask_seed, kappa: attempt * l };
            (message.attempts..).take(depth).map(attempt)
        }));
        let mut slots = 0..0;
        let signed = list.extract_if(.., |message| {
            slots = slots.end..slots.end + depth;
            message.attempts += depth as u16;
            slots.clone().any(|slot| {
                let signed = round.respond(slot, message.job.signature());
                recipe.observe(number, message.place, signed);
                signed
            })
        });
        signed.for_each(|message| message.job.finish());
        list.extend(arrivals.by_ref().take(width - list.len()));
    }
    Ok(())
}
