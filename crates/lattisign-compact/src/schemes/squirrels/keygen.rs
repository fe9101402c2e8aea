//! Squirrels' key generation. All vectors but the last are drawn as in the submission. In place of its
//! minors, LLL and Hermite form, one orthogonal vector gives both the last and the public key.

use lattisign_kernels::Backend;
use nalgebra::DMatrix;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, ToPrimitive, Zero};

use super::kernel::orthogonal_vector;
use super::trapdoor::{NORMS, Trapdoor};
use super::{DIMENSION, FREE, PRIMES};
use crate::schemes::reals::Reals;
use crate::{Error, Random};

/// ln(D) / n: the mean that the logarithms of the Gram–Schmidt norms must have.
const LOG_NORM: f64 = 3.383_648_132_136_603;

/// Digits of 24 bits that hold a ratio of two minors.
const LIFTING_STEPS: usize = 424;

/// Takes how far the attempt is, from 0 to 1.
type Report<'a> = &'a mut dyn FnMut(f64) -> Result<(), Error>;

/// The private key and the public key's bytes. A little under half of the attempts succeed.
pub(crate) fn generate(
    backend: Backend,
    random: &mut Random,
    report: Report,
) -> Result<(Trapdoor, Vec<u8>), Error> {
    loop {
        let (vectors, drift) = draw_vectors(random, report)?;
        if let Some(keys) = complete(backend, vectors, drift) {
            return report(1.0).map(|()| keys);
        }
    }
}

/// All vectors but the last, and by how much the logarithm of their volume exceeds its share.
fn draw_vectors(random: &mut Random, report: Report) -> Result<(Reals, f64), Error> {
    let [mut vectors, mut frame] = [(); 2].map(|()| Reals(DMatrix::zeros(DIMENSION, FREE)));
    let mut drift = 0.0;
    for k in 0..FREE {
        report(0.8 * (k as f64 / FREE as f64).powi(2))?;
        let earlier = frame.columns(0, k);
        let project_out = |vector: &Reals| {
            let mut rest = Reals(vector.0.clone());
            rest.gemm(-1.0, &earlier, &Reals(earlier.tr_mul(vector)), 1.0);
            rest
        };
        let low: f64 = if drift < -0.01 { 29.55 } else { 27.9 };
        let high: f64 = if drift > 0.01 { 28.45 } else { 30.1 };
        let (vector, orthogonal) = loop {
            let drawn = Reals::column(DIMENSION, |_| {
                random.normal_vartime() * NORMS.end() / (DIMENSION as f64).sqrt()
            });
            // A length that is uniform by volume, in the shell of the dimensions that are left.
            let part = project_out(&drawn);
            let left = (DIMENSION - k) as f64;
            let length =
                low * (1.0 + random.fraction() * ((high / low).powf(left) - 1.0)).powf(1.0 / left);
            let stretch = length / part.norm() - 1.0;
            let vector = Reals::column(DIMENSION, |i| (drawn[i] + stretch * part[i]).round());
            // Twice, or rounding errors would build up in the frame.
            let orthogonal = project_out(&project_out(&vector));
            if NORMS.contains(&orthogonal.norm()) {
                break (vector, orthogonal);
            }
        };
        let norm = orthogonal.norm();
        drift += norm.ln() - LOG_NORM;
        vectors.column_mut(k).copy_from(&vector.column(0));
        frame.column_mut(k).axpy(1.0 / norm, &orthogonal.column(0), 0.0);
    }
    Ok((vectors, drift))
}

/// Adds the vector that makes the determinant D. Nothing if no vector does.
fn complete(backend: Backend, vectors: Reals, drift: f64) -> Option<(Trapdoor, Vec<u8>)> {
    NORMS.contains(&(LOG_NORM - drift).exp()).then_some(())?;
    let m = orthogonal_vector(backend, &vectors, LIFTING_STEPS)?;
    // The volume is ‖m‖ times the gcd of the maximal minors, which must be 1.
    let squared: BigInt = m.iter().map(|entry| entry * entry).sum();
    let dropped = squared.bits().saturating_sub(64);
    let log_length =
        ((squared >> dropped).to_f64()?.ln() + dropped as f64 * std::f64::consts::LN_2) / 2.0;
    ((FREE as f64 * LOG_NORM + drift - log_length).abs() < 0.3).then_some(())?;
    let public = public_key(&m)?;

    let partial = Trapdoor::new(vectors)?;
    let last = shorten(&partial, solve(&m)?)?;
    let basis = DMatrix::from_fn(DIMENSION, DIMENSION, |i, k| {
        if k < FREE { partial.basis[(i, k)] } else { last[i] }
    });
    Some((Trapdoor::new(Reals(basis)).filter(|trapdoor| spans(trapdoor, &public))?, public))
}

/// v = −m / mₙ modulo each prime. Nothing if one divides mₙ.
fn public_key(m: &[BigInt]) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    for prime in PRIMES.map(BigInt::from) {
        let factor = (-&m[FREE]).modinv(&prime)?;
        for entry in &m[..FREE] {
            bytes.extend((entry % &prime * &factor).mod_floor(&prime).to_u32()?.to_le_bytes());
        }
    }
    Some(bytes)
}

/// A vector b with b · m = D, from two coprime entries of m.
fn solve(m: &[BigInt]) -> Option<Vec<BigInt>> {
    let determinant: BigInt = PRIMES.into_iter().product();
    let mut pairs = (1..DIMENSION).flat_map(|j| (0..j).map(move |i| (i, j)));
    let (i, j) = pairs.find(|&(i, j)| m[j].bits() > 1 && m[i].gcd(&m[j]).is_one())?;
    let mut b = vec![BigInt::zero(); DIMENSION];
    b[i] = (&determinant * m[i].modinv(&m[j].abs())?).mod_floor(&m[j].abs());
    b[j] = (determinant - &b[i] * &m[i]) / &m[j];
    Some(b)
}

/// Takes lattice vectors from b, about 35 bits at a time, until it is short.
fn shorten(lattice: &Trapdoor, mut b: Vec<BigInt>) -> Option<Reals> {
    let top = |b: &[BigInt], shift: u64| {
        Reals::column(DIMENSION, |i| (&b[i] >> shift).to_f64().unwrap_or(0.0))
    };
    // It takes about 145 rounds.
    for _ in 0..1000 {
        let shift = b.iter().map(BigInt::bits).max()?.saturating_sub(40);
        let near = lattice.nearest(&top(&b, shift), |centre, _| centre.round());
        b.iter_mut()
            .zip(near.iter())
            .for_each(|(entry, &near)| *entry -= BigInt::from(near as i64) << shift);
        if shift == 0 {
            return Some(top(&b, 0));
        }
    }
    None
}

/// Whether every vector of the basis is in the public key's lattice.
fn spans(trapdoor: &Trapdoor, public: &[u8]) -> bool {
    let residues = public.as_chunks().0.iter().map(|&word| f64::from(u32::from_le_bytes(word)));
    // Each sum is an integer below 2^47, and so is exact.
    let sums = Reals(
        DMatrix::from_row_iterator(PRIMES.len(), FREE, residues) * trapdoor.basis.rows(0, FREE),
    );
    let is_in_lattice = |k| {
        (0..PRIMES.len())
            .all(|j| (sums[(j, k)] - trapdoor.basis[(FREE, k)]) % f64::from(PRIMES[j]) == 0.0)
    };
    (0..DIMENSION).all(is_in_lattice)
}
