//! Algorithm 8, for several signatures side by side. Everything here is public.

use alloc::vec;
use alloc::vec::Vec;

use lattisign_kernels::parts::{part, part_mut, parts_mut};
use lattisign_kernels::{Backend, MAX_LANES, Matrix, NttPoly, Poly, Wiped, prefetch};

use crate::params::{DIGEST_LEN, Params};
use crate::threads::Threads;
use crate::verifying_key::PublicKey;
use crate::{Mu, hints};

/// Verifying this many signatures takes far longer than starting a thread.
pub(crate) const SIGNATURES_PER_THREAD: usize = 64;

/// Whether each signature is valid for its μ. The counts are equal.
pub(crate) fn verify(
    key: &PublicKey,
    mus: &[Mu],
    signatures: &[&[u8]],
    threads: Threads,
) -> Vec<bool> {
    let mut verdicts = vec![false; mus.len()];
    let claims = Claim::each(mus, signatures, &mut verdicts);
    judge(key.backend, key.algorithm.params(), claims, || &key.matrix, threads);
    verdicts
}

/// A signature, what it should sign, and where its verdict goes.
pub(crate) struct Claim<'a> {
    /// Its place in the caller's batch.
    pub(crate) index: usize,
    mu: &'a Mu,
    signature: &'a [u8],
    verdict: &'a mut bool,
}

impl<'a> Claim<'a> {
    pub(crate) fn each(
        mus: &'a [Mu],
        signatures: &[&'a [u8]],
        verdicts: &'a mut [bool],
    ) -> Vec<Self> {
        let claim = |(index, verdict)| Self {
            index,
            mu: &mus[index],
            signature: signatures[index],
            verdict,
        };
        verdicts.iter_mut().enumerate().map(claim).collect()
    }
}

/// The keys of a batch, as one thread sees them.
pub(crate) trait Keys {
    /// The matrix of the key that the claim at `index` is made under.
    fn matrix(&mut self, index: usize) -> &Matrix;
}

impl Keys for &Matrix {
    fn matrix(&mut self, _: usize) -> &Matrix {
        self
    }
}

/// Writes the verdicts, but leaves alone those whose signatures have the wrong length.
pub(crate) fn judge<K: Keys>(
    backend: Backend,
    params: &Params,
    mut claims: Vec<Claim>,
    keys: impl Fn() -> K + Sync,
    threads: Threads,
) {
    claims.retain(|claim| claim.signature.len() == params.signature_len());
    let slots = claims.len().min(MAX_LANES);
    let team = threads.team(claims.len(), claims.len() / SIGNATURES_PER_THREAD);
    team.share(parts_mut(&mut claims, team.grain), |chunks| {
        let mut workspace = Workspace::new(backend, params, slots);
        let mut keys = keys();
        for group in chunks.flat_map(|claims| parts_mut(claims, MAX_LANES)) {
            workspace.judge(group, &mut keys);
        }
    });
}

/// Working space for a group of claims, each in a slot.
struct Workspace<'a> {
    backend: Backend,
    params: &'a Params,
    /// For each slot, the signature's c̃. It is read once, since a binding's caller can change it.
    claimed_seeds: Vec<u8>,
    /// For each slot, the c̃ that we compute.
    computed_seeds: Vec<u8>,
    /// For each slot, c.
    challenges: Vec<Poly>,
    /// For each slot, μ ‖ w1Encode(w1').
    transcripts: Vec<u8>,
    /// NTT(z), NTT(c) and then NTT(w'), for the slot in hand. Wiped, in case the signature is a
    /// faulty one of our own.
    transformed: Wiped<NttPoly>,
    poly: Poly,
}

impl<'a> Workspace<'a> {
    fn new(backend: Backend, params: &'a Params, slots: usize) -> Self {
        Self {
            backend,
            params,
            claimed_seeds: vec![0; slots * params.c_tilde_len],
            computed_seeds: vec![0; slots * params.c_tilde_len],
            challenges: vec![Poly::default(); slots],
            transcripts: vec![0; slots * params.transcript_len()],
            transformed: Wiped::new(params.l + 1 + params.k),
            poly: Poly::default(),
        }
    }

    fn judge(&mut self, claims: &mut [Claim], keys: &mut dyn Keys) {
        let params = self.params;
        let backend = self.backend;
        let len = self.params.c_tilde_len;
        for (slot, claim) in claims.iter().enumerate() {
            part_mut(&mut self.claimed_seeds, slot, len).copy_from_slice(&claim.signature[..len]);
        }
        backend.sample_in_ball_vartime(
            params.tau,
            &self.claimed_seeds,
            len,
            &mut self.challenges[..claims.len()],
        );

        let mut well_formed = [false; MAX_LANES];
        for (slot, claim) in claims.iter().enumerate() {
            // A large batch comes from memory, which would otherwise take a sixth of the time.
            prefetch(claims.get(slot + 1).map_or(&[], |next| next.signature));
            well_formed[slot] = self.recover_transcript(slot, claim, keys);
        }

        backend.shake256_each(
            claims.len(),
            &self.transcripts,
            params.transcript_len(),
            &mut self.computed_seeds,
            len,
        );
        for (slot, claim) in claims.iter_mut().enumerate() {
            *claim.verdict = well_formed[slot]
                && part(&self.claimed_seeds, slot, len) == part(&self.computed_seeds, slot, len);
        }
    }

    /// Lines 9 and 10. False if the hints are malformed or z is out of bounds.
    fn recover_transcript(&mut self, slot: usize, claim: &Claim, keys: &mut dyn Keys) -> bool {
        let params = self.params;
        let backend = self.backend;
        let poly = &mut self.poly;
        let (z, packed_hints) = claim.signature[params.c_tilde_len..].split_at(params.z_len());
        let Some(h) = hints::unpack(params, packed_hints) else { return false };

        let (vector, w_hat) = self.transformed.split_at_mut(params.l + 1);
        for (column, z_hat) in vector[..params.l].iter_mut().enumerate() {
            backend.unpack(params.z_packing(), part(z, column, params.z_packing().bytes()), poly);
            if !backend.norm_below(poly, params.z_bound()) {
                return false;
            }
            backend.ntt(poly, z_hat);
        }
        backend.ntt(&self.challenges[slot], &mut vector[params.l]);
        keys.matrix(claim.index).multiply(vector, w_hat);

        let (mu, w1) =
            part_mut(&mut self.transcripts, slot, params.transcript_len()).split_at_mut(DIGEST_LEN);
        mu.copy_from_slice(&claim.mu.0);
        for (row, w_hat) in w_hat.iter().enumerate() {
            backend.inverse_ntt(w_hat, poly);
            backend.use_hints(params.gamma2, &h[row], poly);
            backend.pack(params.w1_packing(), poly, part_mut(w1, row, params.w1_packing().bytes()));
        }
        true
    }
}
