//! The choices in how a batch is signed. The lab varies them; everyone else gets [`Standard`].

use lattisign_kernels::{Backend, Matrix, NttPoly};

use crate::expand::INDEXED_SEED_LEN;
use crate::params::Params;

pub(crate) trait Recipe: Sync {
    /// p: the most attempts in a round.
    fn width(&self, backend: Backend) -> usize {
        backend.keccak_lanes()
    }

    /// The most attempts that one message gets in a round. Beyond this, the arithmetic wasted on
    /// attempts that were not needed costs more than sharing the hashing saves.
    fn lookahead(&self) -> usize {
        3
    }

    /// Whether an attempt ends at the first polynomial of r0 or z that is out of bounds.
    fn early_eval(&self) -> bool {
        true
    }

    /// The end of ExpandMask (Algorithm 34): a packed polynomial for each input.
    fn masks(
        &self,
        backend: Backend,
        params: &Params,
        inputs: &[[u8; INDEXED_SEED_LEN]],
        masks: &mut [u8],
    ) {
        backend.shake256_each(
            inputs.len(),
            inputs.as_flattened(),
            INDEXED_SEED_LEN,
            masks,
            params.z_packing().bytes(),
        );
    }

    /// The most attempts in one matrix product. One keeps its polynomials in the first-level cache.
    fn columns(&self) -> usize {
        1
    }

    /// Ŵ = Â·Ŷ, for `_columns` attempts. The schoolbook measures fastest on every back end.
    fn multiply(&self, matrix: &Matrix, _columns: usize, y_hat: &[NttPoly], w_hat: &mut [NttPoly]) {
        matrix.multiply(y_hat, w_hat);
    }

    /// Hears of each attempt that is judged: its round, its message's place in line, and its fate.
    fn observe(&self, _round: usize, _message: usize, _signed: bool) {}
}

pub(crate) struct Standard;

impl Recipe for Standard {}
