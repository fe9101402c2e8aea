//! Membership of a co-cyclic lattice: Σ cᵢvᵢ − cₙ = δ · D, with each vᵢ centred so that δ is small.
//!
//! Row i computes δ modulo a secret prime wᵢ. If the equation fails, the rows disagree.

use std::fmt;

use lattisign_kernels::{Backend, Wiped, declassify, with_wiped_stack};
use zeroize::Zeroizing;

use super::rows::{MAX_LEN, Secret, describe, open};
use crate::container::{Body, digest};
use crate::error::{backend, require};
use crate::modulus::Modulus;
use crate::plan::{Form, Moduli, Plan, Quotient};
use crate::{Error, FileKind, Random};

/// The vectors c for which Σ cᵢvᵢ, over all entries but the last, is the last modulo D. The key is v.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lattice {
    dimension: usize,
    factors: Vec<u32>,
    quotient_bound: u64,
    quotient: Quotient,
    moduli: Moduli,
}

impl Lattice {
    /// D is the product of `factors`, which are up to 4,096 distinct primes. A vector passes only if
    /// ‖c‖₁ / 2 + 1 ≤ `quotient_bound`, which bounds δ and is below 2^30.
    pub fn new(dimension: usize, factors: &[u32], quotient_bound: u64) -> Result<Self, Error> {
        require((2..=MAX_LEN).contains(&dimension), "the dimension must be from 2 to 2^20")?;
        require(
            (1..1 << 30).contains(&quotient_bound),
            "the quotient's bound must be from 1 to 2^30",
        )?;
        let is_new_prime = |(j, p): (usize, &u32)| {
            !factors[..j].contains(p) && *p > 1 && Modulus::new((*p).into()).is_prime()
        };
        require(
            (1..=4096).contains(&factors.len()) && factors.iter().enumerate().all(is_new_prime),
            "the factors must be 1 to 4,096 distinct primes",
        )?;
        Ok(Self::of_primes(dimension, factors, quotient_bound))
    }

    pub(crate) fn of_primes(dimension: usize, factors: &[u32], quotient_bound: u64) -> Self {
        let quotient = Quotient::Recovered;
        let moduli = Moduli::default();
        Self { dimension, factors: factors.into(), quotient_bound, quotient, moduli }
    }

    /// Takes other moduli than 63-bit primes. They must still be primes.
    pub fn with_moduli(self, moduli: Moduli) -> Self {
        Self { moduli, ..self }
    }

    /// Says who supplies δ. By default the check recovers it.
    pub fn with_quotient(self, quotient: Quotient) -> Self {
        Self { quotient, ..self }
    }

    /// For the planner.
    pub fn form(&self) -> Form {
        // The margin covers rounding, here and where an entry of v is centred.
        let determinant_bits =
            self.factors.iter().map(|&p| f64::from(p).log2()).sum::<f64>() + 1e-6;
        let Self { quotient_bound, quotient, moduli, .. } = *self;
        Form::Cocyclic { determinant_bits, quotient_bound, quotient, moduli }
    }

    fn digest(&self, backend: Backend) -> [u8; 32] {
        // No linear equation starts with a zero.
        let numbers = [
            0,
            self.dimension as u64,
            self.quotient_bound,
            u64::from(self.quotient == Quotient::Sent),
        ];
        digest(
            backend,
            &describe(
                numbers.into_iter().chain(self.factors.iter().map(|&p| p.into())),
                self.moduli,
            ),
        )
    }
}

/// A secret check of a [`Lattice`], for one key or many. It is wiped when dropped.
pub struct CocyclicCheck {
    lattice: Lattice,
    /// A key's rows are (v, −1) / D.
    secret: Secret,
}

impl CocyclicCheck {
    /// Draws a secret that is sound to `bits`, which is at least 128.
    pub fn new(lattice: Lattice, bits: u32, random: &mut Random) -> Result<Self, Error> {
        let plan = Plan::new(lattice.form(), bits)?;
        Self::draw(backend()?, lattice, plan, random)
    }

    pub(crate) fn draw(
        backend: Backend,
        lattice: Lattice,
        plan: Plan,
        random: &mut Random,
    ) -> Result<Self, Error> {
        let secret = with_wiped_stack(|| Secret::draw(backend, plan, &lattice.factors, random))?;
        Ok(Self { lattice, secret })
    }

    /// Its rows and its soundness.
    pub fn plan(&self) -> Plan {
        self.secret.plan
    }

    /// How many keys it has read.
    pub fn key_count(&self) -> usize {
        self.secret.keys.len()
    }

    /// Takes in a key, which `read` hands over residue by residue, and returns its index.
    /// After an error the check is unchanged.
    pub fn add_key(
        &mut self,
        read: impl FnOnce(&mut LatticeReader) -> Result<(), Error>,
    ) -> Result<usize, Error> {
        with_wiped_stack(|| {
            let mut reader = LatticeReader::new(&self.lattice, &self.secret.moduli);
            read(&mut reader)?;
            let dimension = self.lattice.dimension;
            let moduli = &self.secret.moduli;
            self.secret
                .add_key(self.secret.rows(dimension, |row, at| reader.finish(moduli[row], row, at)))
        })
    }

    /// Whether c is in that key's lattice, and within its bound. `quotient` is the signer's δ, which is
    /// needed under [`Quotient::Sent`]. Its time depends on nothing secret.
    #[must_use]
    pub fn holds(&self, key: usize, c: &[i32], quotient: Option<i64>) -> bool {
        with_wiped_stack(|| self.holds_unwiped(key, c, quotient))
    }

    pub(crate) fn holds_unwiped(&self, key: usize, c: &[i32], quotient: Option<i64>) -> bool {
        let secret = &self.secret;
        let bound = self.lattice.quotient_bound;
        let size: u64 = c.iter().map(|x| u64::from(x.unsigned_abs())).sum();
        let in_range = c.len() == self.lattice.dimension
            && size + 2 <= 2 * bound
            && quotient.map_or(self.lattice.quotient == Quotient::Recovered, |delta| {
                delta.unsigned_abs() <= bound
            });
        let Some(key) = secret.keys.get(key).filter(|_| in_range) else { return false };

        // The sum of the sizes bounds the kernel's sums, so one pass always does.
        let sums = secret.multiply(key, c, 1);
        let shifted = |row: usize| secret.moduli[row].reduce_signed(sums[row] + i128::from(bound));
        let expected =
            quotient.map_or_else(|| shifted(0), |delta| bound.wrapping_add_signed(delta));
        let too_large = (2 * bound).wrapping_sub(expected) >> 63;
        let any =
            (0..secret.moduli.len()).fold(too_large, |any, row| any | shifted(row) ^ expected);
        declassify(std::hint::black_box(any) == 0, "the verdict is the one bit that leaves")
    }

    /// For storage, with a version and a checksum. These bytes are secret.
    pub fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        let backend = self.secret.backend;
        FileKind::Check.seal(backend, None, &[&self.lattice.digest(backend), &self.body()])
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote for this same lattice.
    pub fn from_bytes(lattice: Lattice, bytes: &[u8]) -> Result<Self, Error> {
        let backend = backend()?;
        let mut body = open(backend, lattice.digest(backend), bytes)?;
        let check = Self::read(backend, lattice, &mut body)?;
        body.finish().map(|()| check)
    }

    pub(crate) fn body(&self) -> Zeroizing<Vec<u8>> {
        with_wiped_stack(|| self.secret.to_bytes(&[]))
    }

    pub(crate) fn read(backend: Backend, lattice: Lattice, body: &mut Body) -> Result<Self, Error> {
        with_wiped_stack(|| {
            let (secret, keys) = Secret::read(backend, lattice.form(), body)?;
            Ok(Self { secret: secret.read_keys(keys, lattice.dimension, body)?, lattice })
        })
    }
}

/// Takes a key's residues in any order, and keeps none of them.
///
/// By the Chinese remainder theorem, vᵢ / D = Σ aⱼ / pⱼ less the nearest integer, where
/// aⱼ = vᵢ · (D / pⱼ)⁻¹ mod pⱼ. So no big integer is needed.
pub struct LatticeReader {
    rows: usize,
    /// Each pⱼ, with (D / pⱼ)⁻¹ mod pⱼ.
    factors: Vec<(Modulus, u64)>,
    /// 1 / pⱼ under each modulus, as \[j\]\[row\].
    inverses: Wiped<u64>,
    /// Each entry's sum under each modulus, as \[entry\]\[row\].
    sums: Wiped<u128>,
    /// The same sum over the reals. It is public, and rounded once for all rows, so a near tie is harmless.
    fractions: Vec<f64>,
}

impl LatticeReader {
    fn new(lattice: &Lattice, moduli: &[Modulus]) -> Self {
        let rows = moduli.len();
        let entries = lattice.dimension - 1;
        let mut inverses = Wiped::new(lattice.factors.len() * rows);
        let factors = lattice.factors.iter().enumerate().map(|(j, &p)| {
            moduli
                .iter()
                .enumerate()
                .for_each(|(row, w)| inverses[j * rows + row] = w.invert(p.into()));
            let others = lattice.factors.iter().filter(|&&other| other != p);
            let modulus = Modulus::new(p.into());
            (
                modulus,
                modulus.invert(
                    others.fold(1, |product, &other| modulus.multiply(product, other.into())),
                ),
            )
        });
        let factors = factors.collect();
        Self {
            rows,
            factors,
            inverses,
            sums: Wiped::new(entries * rows),
            fractions: vec![0.0; entries],
        }
    }

    /// Gives v's entry `index` modulo the factor at `factor`. Give none twice. Those left out are zero.
    #[inline]
    pub fn set(&mut self, factor: usize, index: usize, residue: u32) -> Result<(), Error> {
        let fits =
            |(p, _): &&(Modulus, u64)| u64::from(residue) < p.value && index < self.fractions.len();
        let &(p, cofactor) = self.factors.get(factor).filter(fits).ok_or(Error::EntryOutOfRange)?;
        let a = p.multiply(residue.into(), cofactor);
        self.fractions[index] += public_ratio(a, p.value);
        let inverses = &self.inverses[factor * self.rows..][..self.rows];
        for (sum, &inverse) in self.sums[index * self.rows..].iter_mut().zip(inverses) {
            *sum = sum.wrapping_add(u128::from(a) * u128::from(inverse));
        }
        Ok(())
    }

    /// Entry `at` of (v, −1) / D, modulo `w`.
    fn finish(&self, w: Modulus, row: usize, at: usize) -> u64 {
        w.reduce_signed(match self.fractions.get(at) {
            Some(fraction) => {
                self.sums[at * self.rows + row] as i128 - i128::from(fraction.round() as i64)
            }
            None => -i128::from(
                (0..self.factors.len())
                    .fold(1, |product, j| w.multiply(product, self.inverses[j * self.rows + row])),
            ),
        })
    }
}

/// Out of line, so that a scan for divisions can tell this one from any on secrets.
#[inline(never)]
fn public_ratio(a: u64, p: u64) -> f64 {
    f64::from(a as u32) / f64::from(p as u32)
}

impl fmt::Debug for CocyclicCheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CocyclicCheck").field("plan", &self.plan()).finish_non_exhaustive()
    }
}
