//! The encoding of a signature's hints: ω indices, then where each row's indices end.

use lattisign_kernels::Hints;

use crate::params::{MAX_K, Params};

/// HintBitPack (Algorithm 20), for at most ω hints that are about to be published.
pub(crate) fn pack(params: &Params, hints: &[Hints], bytes: &mut [u8]) {
    let (indices, ends) = bytes.split_at_mut(params.omega);
    indices.fill(0);
    let mut count = 0;
    for (row, end) in hints.iter().zip(ends) {
        count += row.write_indices_vartime(&mut indices[count..]);
        *end = count as u8;
    }
}

/// HintBitUnpack (Algorithm 21). Only the encoding that [`pack`] writes is accepted.
pub(crate) fn unpack(params: &Params, bytes: &[u8]) -> Option<[Hints; MAX_K]> {
    let (indices, ends) = bytes.split_at(params.omega);
    let mut hints = [Hints::default(); MAX_K];
    let mut start = 0;
    for (row, &end) in hints.iter_mut().zip(ends) {
        let mut least = 0;
        for &index in indices.get(start..end.into())? {
            if u16::from(index) < least {
                return None;
            }
            row.set(index);
            least = u16::from(index) + 1;
        }
        start = end.into();
    }
    indices[start..].iter().all(|&padding| padding == 0).then_some(hints)
}
