//! Sharing a batch of messages among threads, each of which keeps a waiting list.

use lattisign_kernels::parts::{parts, parts_mut};
use lattisign_kernels::{Wiped, with_wiped_stack};

use super::waiting_list;
use crate::mldsa::keygen::PrivateKey;
use crate::mldsa::params::{DIGEST_LEN, SEED_LEN};
use crate::mldsa::sign::{Round, derive_mask_seeds};
use crate::threads::Threads;
use crate::{Error, Mu};

/// Signing this many messages takes far longer than starting a thread.
const MESSAGES_PER_THREAD: usize = 8;

/// Algorithm 7 for each μ, into `signatures` end to end. `rnds` has 32 bytes for each, if they are hedged.
pub(crate) fn sign(
    key: &PrivateKey,
    mus: &[Mu],
    rnds: Option<&[u8]>,
    signatures: &mut [u8],
    threads: Threads,
) -> Result<(), Error> {
    let len = key.public.algorithm.signature_len();
    let mut mask_seeds = Wiped::new(mus.len() * DIGEST_LEN);
    let team = threads.team(mus.len(), mus.len() / MESSAGES_PER_THREAD);
    let chunks = parts(mus, team.grain)
        .enumerate()
        .zip(parts_mut(&mut mask_seeds, team.grain * DIGEST_LEN))
        .zip(parts_mut(signatures, team.grain * len));

    let results = team.share(chunks, |chunks| {
        let jobs = chunks.flat_map(|(((number, mus), mask_seeds), signatures)| {
            let rnds = rnds.map(|rnds| &rnds[number * team.grain * SEED_LEN..]);
            derive_mask_seeds(key, mus.iter().map(Mu::as_bytes), rnds, mask_seeds);
            mus.iter().zip(mask_seeds.as_chunks().0).zip(parts_mut(signatures, len))
        });
        with_wiped_stack(|| waiting_list::run(key, &mut Round::new(key), jobs.fuse()))
    });
    results.into_iter().collect()
}
