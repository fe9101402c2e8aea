//! Expanding seeds into the matrix and the secret vectors.

use alloc::vec::Vec;

use lattisign_kernels::{Backend, MAX_LANES, Matrix, NttPoly, Poly, Wiped};

use crate::params::{DIGEST_LEN, Params, SEED_LEN};

/// Bytes in a 64-byte seed followed by a 16-bit index.
pub(crate) const INDEXED_SEED_LEN: usize = DIGEST_LEN + 2;

/// Writes seed ‖ IntegerToBytes(index, 2), the input of ExpandS and ExpandMask.
pub(crate) fn index_seed(seed: &[u8; DIGEST_LEN], index: u16, out: &mut [u8; INDEXED_SEED_LEN]) {
    out[..DIGEST_LEN].copy_from_slice(seed);
    out[DIGEST_LEN..].copy_from_slice(&index.to_le_bytes());
}

/// ExpandA (Algorithm 32), with one more column left free for the verifier.
#[inline(never)] // Its large frame must not add to its caller's, which is wiped to a fixed depth.
pub(crate) fn expand_a(backend: Backend, params: &Params, rho: &[u8]) -> Matrix {
    let mut matrix = Matrix::new(backend, params.k, params.l + 1);
    let places: Vec<_> =
        (0..params.k).flat_map(|row| (0..params.l).map(move |column| (row, column))).collect();
    let mut seeds = [[0; SEED_LEN + 2]; MAX_LANES];
    let mut entries = [NttPoly::default(); MAX_LANES];
    for places in places.chunks(MAX_LANES) {
        for (seed, &(row, column)) in seeds.iter_mut().zip(places) {
            seed[..SEED_LEN].copy_from_slice(rho);
            seed[SEED_LEN..].copy_from_slice(&[column as u8, row as u8]);
        }
        backend.sample_uniform(seeds.as_flattened(), SEED_LEN + 2, &mut entries[..places.len()]);
        for (entry, &(row, column)) in entries.iter().zip(places) {
            matrix.set(row, column, entry);
        }
    }
    matrix
}

/// ExpandS (Algorithm 33): s1, then s2.
#[inline(never)] // As `expand_a`.
pub(crate) fn expand_s(
    backend: Backend,
    params: &Params,
    rho_prime: &[u8; DIGEST_LEN],
) -> Wiped<Poly> {
    let mut s = Wiped::new(params.l + params.k);
    let mut seeds = Wiped::new(s.len() * INDEXED_SEED_LEN);
    for (seed, index) in seeds.as_chunks_mut().0.iter_mut().zip(0..) {
        index_seed(rho_prime, index, seed);
    }
    backend.sample_bounded(params.eta, &seeds, INDEXED_SEED_LEN, &mut s);
    s
}
