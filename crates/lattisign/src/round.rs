//! One pass through the loop of Algorithm 7, for several attempts side by side.
//!
//! Hashing runs across the attempts, one to a Keccak lane. Arithmetic runs one attempt at a time,
//! so that its polynomials stay in registers and the first-level cache.

use core::ops::Range;

use lattisign_kernels::parts::{part, part_mut};
use lattisign_kernels::{
    Backend, Hints, Multiplier, NttPoly, Part, Poly, Wiped, declassify, declassify_all,
};

use crate::expand::{INDEXED_SEED_LEN, index_seed};
use crate::params::{DIGEST_LEN, MAX_K, Params};
use crate::recipe::Recipe;
use crate::signing_key::PrivateKey;
use crate::{Mu, hints};

/// What decides one attempt at a signature.
pub(crate) struct Attempt<'a> {
    pub(crate) mu: &'a Mu,
    /// ρ''.
    pub(crate) mask_seed: &'a [u8; DIGEST_LEN],
    pub(crate) kappa: u16,
}

/// Working space for a number of attempts, each in a slot. All of it is wiped when dropped.
pub(crate) struct Round<'a, R> {
    recipe: &'a R,
    key: &'a PrivateKey,
    params: &'a Params,
    backend: Backend,
    /// For each slot, l inputs of ExpandMask.
    mask_inputs: Wiped<u8>,
    /// For each slot, y as packed bytes. Unpacking it twice is cheaper than storing it.
    masks: Wiped<u8>,
    /// For each slot, the k polynomials of w0, and later of r0.
    lows: Wiped<Poly>,
    /// For each slot, μ ‖ w1Encode(w1).
    transcripts: Wiped<u8>,
    /// For each slot, c̃.
    challenge_seeds: Wiped<u8>,
    /// For each slot, c.
    challenges: Wiped<Poly>,
    /// l + 1 polynomials for the slot in hand.
    polys: Wiped<Poly>,
    /// Ŷ and Ŵ: l + k more for each column of a product.
    transformed: Wiped<NttPoly>,
}

impl<'a, R: Recipe> Round<'a, R> {
    pub(crate) fn new(key: &'a PrivateKey, recipe: &'a R, slots: usize) -> Self {
        let params = key.public.algorithm().params();
        Self {
            recipe,
            key,
            params,
            backend: key.public.0.backend,
            mask_inputs: Wiped::new(slots * params.l * INDEXED_SEED_LEN),
            masks: Wiped::new(slots * params.z_len()),
            lows: Wiped::new(slots * params.k),
            transcripts: Wiped::new(slots * params.transcript_len()),
            challenge_seeds: Wiped::new(slots * params.c_tilde_len),
            challenges: Wiped::new(slots),
            polys: Wiped::new(params.l + 1),
            transformed: Wiped::new(recipe.columns() * (params.l + params.k)),
        }
    }

    pub(crate) fn slots(&self) -> usize {
        self.challenges.len()
    }

    /// Takes each attempt as far as its challenge (lines 11 to 16), filling the slots in order.
    pub(crate) fn begin<'b>(&mut self, attempts: impl Iterator<Item = Attempt<'b>>) {
        let count = self.mask(attempts);
        let mut slots = 0..0;
        while slots.end < count {
            slots = slots.end..count.min(slots.end + self.recipe.columns());
            self.commit(slots.clone());
        }
        self.challenge(count);
    }

    /// ExpandMask (Algorithm 34). Lanes take polynomials, not attempts, so even one attempt uses l.
    fn mask<'b>(&mut self, attempts: impl Iterator<Item = Attempt<'b>>) -> usize {
        let params = self.params;
        let mut count = 0;
        for Attempt { mu, mask_seed, kappa } in attempts {
            let inputs = &mut self.mask_inputs.as_chunks_mut().0[count * params.l..][..params.l];
            for (input, index) in inputs.iter_mut().zip(kappa..) {
                index_seed(mask_seed, index, input);
            }
            part_mut(&mut self.transcripts, count, params.transcript_len())[..DIGEST_LEN]
                .copy_from_slice(&mu.0);
            count += 1;
        }
        let inputs = &self.mask_inputs.as_chunks().0[..count * params.l];
        self.recipe.masks(self.backend, params, inputs, &mut self.masks);
        count
    }

    /// w = A·y, split into w0 and w1 (lines 12 and 13).
    fn commit(&mut self, slots: Range<usize>) {
        let params = self.params;
        let backend = self.backend;
        let poly = &mut self.polys[0];
        let transformed = &mut self.transformed[..slots.len() * (params.l + params.k)];
        let (y_hat, w_hat) = transformed.split_at_mut(slots.len() * params.l);
        for (index, y_hat) in (slots.start * params.l..).zip(y_hat.iter_mut()) {
            backend.unpack(
                params.z_packing(),
                part(&self.masks, index, params.z_packing().bytes()),
                poly,
            );
            backend.ntt(poly, y_hat);
        }
        self.recipe.multiply(&self.key.public.0.matrix, slots.len(), y_hat, w_hat);

        for (column, slot) in slots.enumerate() {
            let w1 =
                &mut part_mut(&mut self.transcripts, slot, params.transcript_len())[DIGEST_LEN..];
            for (row, w) in part_mut(&mut self.lows, slot, params.k).iter_mut().enumerate() {
                backend.inverse_ntt(&w_hat[column * params.k + row], w);
                backend.decompose(params.gamma2, w, poly);
                backend.pack(
                    params.w1_packing(),
                    poly,
                    part_mut(w1, row, params.w1_packing().bytes()),
                );
            }
        }
    }

    /// c̃ and c (lines 15 and 16).
    fn challenge(&mut self, count: usize) {
        let params = self.params;
        let backend = self.backend;
        let seeds = &mut self.challenge_seeds[..count * params.c_tilde_len];
        backend.shake256_each(
            count,
            &self.transcripts,
            params.transcript_len(),
            seeds,
            params.c_tilde_len,
        );
        declassify_all(seeds, "c̃ is a hash of w1, and tells nothing without a response");
        backend.sample_in_ball_vartime(
            params.tau,
            seeds,
            params.c_tilde_len,
            &mut self.challenges[..count],
        );
    }

    /// Finishes the attempt in `slot` (lines 17 to 33). Writes `signature` only if it succeeds.
    pub(crate) fn respond(&mut self, slot: usize, signature: &mut [u8]) -> bool {
        let params = self.params;
        let backend = self.backend;
        let [c_hat, product, ..] = &mut *self.transformed else { unreachable!("l + k > 2") };
        let [scratch, z @ ..] = &mut *self.polys else { unreachable!("l + 1 > 0") };
        backend.ntt(&self.challenges[slot], c_hat);
        let mut times_c = |secret: &Multiplier, out: &mut Poly| {
            backend.multiply(secret, c_hat, product);
            backend.inverse_ntt(product, out);
        };

        // Where w0 − c·s2 is within its bound, it equals the standard's LowBits(w − c·s2).
        let r0 = part_mut(&mut self.lows, slot, params.k);
        let mask = part(&self.masks, slot, params.z_len());
        let mut within_bounds = |polys: Range<usize>| {
            // Numbers below k are polynomials of r0, and the rest are z's. An odd one follows its
            // even partner, whose product holds both.
            polys.fold(true, |passed, i| {
                let half = if i % 2 == 0 {
                    times_c(&self.key.secret_pairs[i / 2], scratch);
                    Part::Low
                } else {
                    Part::High
                };
                let (sum, bound) = match r0.get_mut(i) {
                    Some(r0) => (r0, params.r0_bound()),
                    None => {
                        let i = i - params.k;
                        let packing = params.z_packing();
                        backend.unpack(packing, part(mask, i, packing.bytes()), &mut z[i]);
                        (&mut z[i], params.z_bound())
                    }
                };
                passed & backend.add_and_check(sum, scratch, half, bound)
            })
        };
        let mut passes = |polys| {
            declassify(
                within_bounds(polys),
                "each polynomial fails with a chance that is the same for every key",
            )
        };
        let k = params.k;
        let end = params.k + params.l;
        let accepted = match self.recipe.early_eval() {
            // One polynomial at a time. r0 fails more often, so it leads.
            true => (0..end).all(|i| passes(i..i + 1)),
            // As the reference implementation does: all of z, and then all of r0.
            false => passes(k..end) && passes(0..k),
        };
        if !accepted {
            return false;
        }

        let w1 = &part(&self.transcripts, slot, params.transcript_len())[DIGEST_LEN..];
        let mut h = [Hints::default(); MAX_K];
        let mut passed = true;
        for (row, r0) in r0.iter_mut().enumerate() {
            times_c(&self.key.t0[row], scratch);
            passed &= backend.norm_below(scratch, params.gamma2.value());
            backend.add(r0, scratch);
            backend.unpack(
                params.w1_packing(),
                part(w1, row, params.w1_packing().bytes()),
                scratch,
            );
            h[row] = backend.make_hints(params.gamma2, scratch, r0);
        }
        passed &= h.iter().map(Hints::count).sum::<usize>() <= params.omega;
        if !declassify(
            passed,
            "with z and r0 in bounds, this follows from a would-be signature and t",
        ) {
            return false;
        }

        declassify_all(&mut h, "the hints are part of the signature");
        let (c_tilde, rest) = signature.split_at_mut(params.c_tilde_len);
        let (packed_z, packed_hints) = rest.split_at_mut(params.z_len());
        c_tilde.copy_from_slice(part(&self.challenge_seeds, slot, params.c_tilde_len));
        for (i, z) in z.iter().enumerate() {
            backend.pack(params.z_packing(), z, part_mut(packed_z, i, params.z_packing().bytes()));
        }
        declassify_all(packed_z, "z is part of the signature");
        hints::pack(params, &h, packed_hints);
        true
    }
}
