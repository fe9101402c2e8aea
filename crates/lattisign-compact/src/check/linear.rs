//! M · x = y, over the integers or modulo q. Row i tests (vᵢᵀM) · x = vᵢ · y modulo wᵢ.

use std::fmt;

use lattisign_kernels::{Backend, Wiped, declassify, with_wiped_stack};
use zeroize::Zeroizing;

use super::rows::{MAX_LEN, Rows, Secret, describe, open};
use crate::container::{Body, digest};
use crate::error::{backend, require};
use crate::plan::{Form, Moduli, Plan};
use crate::{Error, FileKind, Random};

/// A vector of `len` integers, each at most `bound` in size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the type documents its fields")]
pub struct Bounded {
    pub len: usize,
    pub bound: u64,
}

/// What a vector may hold: any integer type that fits `i64`.
pub trait Integer: Copy + Ord + Into<i64> + TryFrom<i64> {}

impl<T: Copy + Ord + Into<i64> + TryFrom<i64>> Integer for T {}

impl Bounded {
    /// Compares in the vector's own type, and never stops early, so that it vectorises.
    fn holds<T: Integer>(self, vector: &[T]) -> bool {
        let [least, most] =
            [-(self.bound as i64), self.bound as i64].map(|end| T::try_from(end).ok());
        let too_small =
            least.map_or(0, |least| vector.iter().fold(0, |any, &x| any | u32::from(x < least)));
        let too_large =
            most.map_or(0, |most| vector.iter().fold(0, |any, &x| any | u32::from(x > most)));
        vector.len() == self.len && too_small | too_large == 0
    }
}

/// M · x = y for a public matrix M. The bounds limit the residual, and so set the soundness.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Equation {
    entry_bound: u64,
    x: Bounded,
    y: Bounded,
    /// Nothing over the integers.
    q: Option<u32>,
    moduli: Moduli,
}

impl Equation {
    /// Over the integers, with M's entries at most `entry_bound` in size.
    ///
    /// A vector has up to 2^20 entries. Its length times its bound must be below 2^62, and so must
    /// y's length times `entry_bound`.
    pub fn over_integers(entry_bound: u64, x: Bounded, y: Bounded) -> Result<Self, Error> {
        for Bounded { len, bound } in [x, y, Bounded { len: y.len, bound: entry_bound }] {
            require((1..=MAX_LEN).contains(&len), "a vector must have 1 to 2^20 entries")?;
            require(
                (1..1 << 62).contains(&bound.saturating_mul(len as u64)),
                "a bound times a length must be from 1 to 2^62",
            )?;
        }
        Ok(Self { entry_bound, x, y, q: None, moduli: Moduli::default() })
    }

    /// Modulo q, which is below 2^31, with M's entries below q in size.
    ///
    /// This needs q to have no small factor. Otherwise have the signer send M · x whole, and check
    /// that over the integers.
    pub fn modulo(q: u32, x: Bounded, y: Bounded) -> Result<Self, Error> {
        Ok(Self { q: Some(q), ..Self::over_integers(q.saturating_sub(1).into(), x, y)? })
    }

    /// Over the integers, takes other moduli than 63-bit primes.
    pub fn with_moduli(self, moduli: Moduli) -> Self {
        Self { moduli, ..self }
    }

    /// For the planner.
    pub fn form(&self) -> Form {
        let residual =
            self.x.len as f64 * self.x.bound as f64 * self.entry_bound as f64 + self.y.bound as f64;
        // The margin covers the rounding of the line above.
        let integer = Form::Integer { residual_bits: residual.log2() + 1e-9, moduli: self.moduli };
        self.q.map_or(integer, |q| Form::Modular { q })
    }

    fn digest(&self, backend: Backend) -> [u8; 32] {
        let Self { entry_bound, x, y, q, moduli } = *self;
        let numbers =
            [entry_bound, x.len as u64, x.bound, y.len as u64, y.bound, q.unwrap_or(0).into()];
        digest(backend, &describe(numbers, moduli))
    }
}

/// A secret check of an [`Equation`], for one matrix or many. It is wiped when dropped.
pub struct LinearCheck {
    equation: Equation,
    secret: Secret,
    /// Each vᵢ. A key's rows are each vᵢᵀM.
    vectors: Rows,
}

impl LinearCheck {
    /// Draws a secret that is sound to `bits`, which is at least 128.
    pub fn new(equation: Equation, bits: u32, random: &mut Random) -> Result<Self, Error> {
        Self::draw(backend()?, equation, Plan::new(equation.form(), bits)?, random)
    }

    pub(crate) fn draw(
        backend: Backend,
        equation: Equation,
        plan: Plan,
        random: &mut Random,
    ) -> Result<Self, Error> {
        with_wiped_stack(|| {
            let secret = Secret::draw(backend, plan, &[], random)?;
            let vectors = secret.rows(equation.y.len, |row, _| secret.moduli[row].uniform(random));
            Ok(Self { equation, secret, vectors })
        })
    }

    /// Its rows and its soundness.
    pub fn plan(&self) -> Plan {
        self.secret.plan
    }

    /// How many matrices it has read.
    pub fn key_count(&self) -> usize {
        self.secret.keys.len()
    }

    /// Takes in a matrix, which `read` hands over entry by entry, and returns its index.
    /// After an error the check is unchanged.
    pub fn add_key(
        &mut self,
        read: impl FnOnce(&mut MatrixReader) -> Result<(), Error>,
    ) -> Result<usize, Error> {
        let equation = self.equation;
        let rows = self.secret.moduli.len();
        with_wiped_stack(|| {
            let mut weights = Wiped::new(equation.y.len * rows);
            let sums = Wiped::new(equation.x.len * rows);
            for at in 0..equation.y.len {
                (0..rows).for_each(|row| {
                    weights[at * rows + row] = self.secret.entry(&self.vectors, row, at)
                });
            }
            let mut reader = MatrixReader { equation, rows, weights, sums };
            read(&mut reader)?;
            let residue = |row: usize, at| {
                self.secret.moduli[row].reduce_signed(reader.sums[at * rows + row])
            };
            self.secret.add_key(self.secret.rows(equation.x.len, residue))
        })
    }

    /// Whether M · x = y for that key's matrix, with x and y within their bounds.
    /// Its time depends on nothing secret.
    #[must_use]
    pub fn holds(&self, key: usize, x: &[impl Integer], y: &[impl Integer]) -> bool {
        with_wiped_stack(|| self.holds_unwiped(key, x, y))
    }

    pub(crate) fn holds_unwiped(&self, key: usize, x: &[impl Integer], y: &[impl Integer]) -> bool {
        let secret = &self.secret;
        let equation = &self.equation;
        let Some(key) = secret.keys.get(key).filter(|_| equation.x.holds(x) && equation.y.holds(y))
        else {
            return false;
        };
        let left = secret.multiply(key, x, equation.x.bound);
        let right = secret.multiply(&self.vectors, y, equation.y.bound);
        let residues = secret
            .moduli
            .iter()
            .enumerate()
            .map(|(row, w)| w.reduce_signed(left[row].wrapping_sub(right[row])));
        let any = std::hint::black_box(residues.fold(0, |any, residue| any | residue));
        declassify(any == 0, "the verdict is the one bit that leaves")
    }

    /// For storage, with a version and a checksum. These bytes are secret.
    pub fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        let backend = self.secret.backend;
        FileKind::Check.seal(backend, None, &[&self.equation.digest(backend), &self.body()])
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote for this same equation.
    pub fn from_bytes(equation: Equation, bytes: &[u8]) -> Result<Self, Error> {
        let backend = backend()?;
        let mut body = open(backend, equation.digest(backend), bytes)?;
        let check = Self::read(backend, equation, &mut body)?;
        body.finish().map(|()| check)
    }

    pub(crate) fn body(&self) -> Zeroizing<Vec<u8>> {
        with_wiped_stack(|| self.secret.to_bytes(&[&self.vectors]))
    }

    pub(crate) fn read(
        backend: Backend,
        equation: Equation,
        body: &mut Body,
    ) -> Result<Self, Error> {
        with_wiped_stack(|| {
            let (secret, keys) = Secret::read(backend, equation.form(), body)?;
            let vectors = secret.read_rows(equation.y.len, body)?;
            Ok(Self { equation, secret: secret.read_keys(keys, equation.x.len, body)?, vectors })
        })
    }
}

/// Takes a matrix in any order, and keeps none of it.
pub struct MatrixReader {
    equation: Equation,
    rows: usize,
    /// Each vᵢ, as \[entry\]\[i\].
    weights: Wiped<i64>,
    /// Each vᵢᵀM so far, likewise.
    sums: Wiped<i128>,
}

impl MatrixReader {
    /// Gives an entry. Give none twice. Those left out are zero.
    #[inline]
    pub fn set(&mut self, row: usize, column: usize, entry: i64) -> Result<(), Error> {
        let Equation { entry_bound, x, y, .. } = self.equation;
        if row >= y.len || column >= x.len || entry.unsigned_abs() > entry_bound {
            return Err(Error::EntryOutOfRange);
        }
        let weights = &self.weights[row * self.rows..][..self.rows];
        for (sum, &weight) in self.sums[column * self.rows..].iter_mut().zip(weights) {
            *sum = sum.wrapping_add(i128::from(weight) * i128::from(entry));
        }
        Ok(())
    }
}

impl fmt::Debug for LinearCheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LinearCheck").field("plan", &self.plan()).finish_non_exhaustive()
    }
}
