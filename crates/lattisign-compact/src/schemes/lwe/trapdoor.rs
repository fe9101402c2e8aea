//! The keys and the signer of plain LWE.

use lattisign_kernels::{Backend, Dense, N, Part, Poly, Wiped, declassify, declassify_all};

use super::{BETA, GAMMA1, GAMMA2, RESIDUES, RESPONSE, Transcript, Vector};
use super::{BLOCKS, DIGEST_LEN, EXTRA_LEN, KEY_LEN, MU_LEN, SIGNATURE_LEN, SIZE, TRANSCRIPT_LEN};
use super::{challenge, combine, commit, expand_a, pack, times_a, unpack};
use crate::schemes::derive;
use crate::{Fingerprint, Random};

const ETA: i32 = 2;

pub(crate) struct Trapdoor {
    pub(crate) seed: Wiped<u8>,
    /// The columns of S1, then those of S2.
    columns: Dense<i32>,
}

/// The private key and the public key's bytes.
pub(crate) fn expand(backend: Backend, seed: &[u8; 32]) -> (Trapdoor, Vec<u8>) {
    let seeds = derive(backend, "lattisign lwe-1", seed, 32 * (1 + 2 * N * BLOCKS));
    let (rho, seeds) = seeds.split_first_chunk().expect("that many were asked for");
    let mut blocks = Wiped::<Vector>::new(2 * N);
    backend.sample_bounded(ETA, seeds, 32, blocks.as_flattened_mut());
    let mut columns = Dense::new(2 * N, SIZE);
    blocks
        .iter()
        .enumerate()
        .for_each(|(j, column)| columns.row_mut(j).copy_from_slice(Poly::flatten(column)));

    let rho = declassify(*rho, "ρ is part of the public key");
    let mut a = Dense::new(SIZE, SIZE);
    let _ = expand_a(backend, &rho, |i, row| {
        a.row_mut(i).copy_from_slice(row);
        Ok(())
    });
    let mut public = vec![0; KEY_LEN];
    public[..32].copy_from_slice(&rho);
    for (j, packed) in public[32..].as_chunks_mut::<EXTRA_LEN>().0.iter_mut().enumerate() {
        pack(backend, RESIDUES, &times_a(backend, &a, columns.row(j), &blocks[N + j]), packed);
    }
    (Trapdoor { seed: seed[..].into(), columns }, public)
}

impl Trapdoor {
    pub(crate) fn sign(
        &self,
        backend: Backend,
        matrix: &Dense<i32>,
        tr: &Fingerprint,
        message: &[u8],
        random: &mut Random,
    ) -> Vec<u8> {
        let mut transcript = Wiped::<u8>::new(TRANSCRIPT_LEN);
        let transcript: &mut Transcript = &mut transcript.as_chunks_mut().0[0];
        backend.shake256_mixed(&mut [([&tr.0, message], &mut transcript[..MU_LEN])].into_iter());
        // Its buffer first holds the mask.
        let mut signature = vec![0; SIGNATURE_LEN];
        let (digest, packed) = signature.split_at_mut(DIGEST_LEN);
        loop {
            random.fill(packed);
            let mut z = Vector::default();
            unpack(backend, RESPONSE, packed, &mut z);
            let mut low = times_a(backend, matrix, Poly::flatten(&z), &Vector::default());
            commit(backend, &mut low, transcript);
            backend.shake256_each(1, transcript, TRANSCRIPT_LEN, digest, DIGEST_LEN);
            declassify_all(digest, "it is a hash of w1, and tells nothing without a response");
            let c = challenge(backend, digest);

            // If the low bits stay small, they are those of w − S2 · c, and the high bits are unchanged.
            let mut passes = true;
            for (sum, first, sign, bound) in
                [(&mut z, 0, 1, GAMMA1), (&mut low, N, -1, GAMMA2.value())]
            {
                for (sum, addend) in sum.iter_mut().zip(&combine(&self.columns, first, &c, sign)) {
                    passes &= backend.add_and_check(sum, addend, Part::Whole, bound - BETA);
                }
            }
            if declassify(passes, "the chance of passing does not depend on the key") {
                pack(backend, RESPONSE, &z, packed);
                return signature;
            }
        }
    }
}
