//! Expanding seeds and public keys into the matrix and the secret vectors.

use lattisign_kernels::{Backend, D, Job, Matrix, NttPoly, Poly, Wiped};

use super::params::{DIGEST_LEN, MAX_K, Params, SEED_LEN, T1};

/// Bytes in a 64-byte seed followed by a 16-bit index.
pub const INDEXED_SEED_LEN: usize = DIGEST_LEN + 2;

/// Writes seed ‖ IntegerToBytes(index, 2), the input of ExpandS and ExpandMask.
pub(crate) fn index_seed(seed: &[u8; DIGEST_LEN], index: u16, out: &mut [u8; INDEXED_SEED_LEN]) {
    out[..DIGEST_LEN].copy_from_slice(seed);
    out[DIGEST_LEN..].copy_from_slice(&index.to_le_bytes());
}

/// Room for Â and one more column, NTT(−t1 · 2^d), so that one product with (z, c) gives w'.
pub fn blank_matrix(backend: Backend, params: &Params) -> Matrix {
    Matrix::new(backend, params.k, params.l + 1)
}

/// ExpandA (Algorithm 32), into all columns but the last. It does the `passenger` on the way.
#[inline(never)] // Its large frame must not add to its caller's, which is wiped to a fixed depth.
pub fn expand_a(params: &Params, rho: &[u8], matrix: &mut Matrix, passenger: Option<Job>) {
    let mut seeds = [[0; SEED_LEN + 2]; MAX_K * MAX_K];
    let places = (0..params.k).flat_map(|row| (0..params.l).map(move |column| [column, row]));
    for (seed, place) in seeds.iter_mut().zip(places) {
        seed[..SEED_LEN].copy_from_slice(rho);
        seed[SEED_LEN..].copy_from_slice(&place.map(|index| index as u8));
    }
    let backend = matrix.backend();
    let count = params.k * params.l;
    backend.sample_uniform_each(
        seeds.as_flattened(),
        SEED_LEN + 2,
        count,
        passenger,
        &mut |i, entry| {
            let [.., column, row] = seeds[i];
            matrix.set(row.into(), column.into(), entry);
        },
    );
}

/// Fills the last column from a public key.
pub(crate) fn expand_t1(params: &Params, public_key: &[u8], matrix: &mut Matrix) {
    let backend = matrix.backend();
    let mut t1 = Poly::default();
    let mut t1_hat = NttPoly::default();
    for (row, packed) in public_key[SEED_LEN..].chunks_exact(T1.bytes()).enumerate() {
        backend.unpack(T1, packed, &mut t1);
        t1.scale(-(1 << D));
        backend.ntt(&t1, &mut t1_hat);
        matrix.set(row, params.l, &t1_hat);
    }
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
