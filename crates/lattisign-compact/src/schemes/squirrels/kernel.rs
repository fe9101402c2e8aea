//! The integer vector that is orthogonal to n − 1 given ones, by Dixon's p-adic lifting.

use lattisign_kernels::{Backend, Dense, Wiped};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use crate::modulus::Modulus;
use crate::schemes::reals::Reals;

/// A prime small enough that a row's products sum within 64 bits.
const P: i64 = (1 << 24) - 3;

/// A square matrix mod p as L · U, with its rows exchanged.
struct Factored {
    /// L below the diagonal, and U above it. The diagonal has the inverses of U's.
    lu: Dense<i32>,
    /// The matrix's row in each place.
    order: Vec<usize>,
}

/// x − a · b mod p.
fn less_dot(backend: Backend, x: i64, a: &[i32], b: &[i32]) -> i32 {
    (x - backend.dot(a, b)).rem_euclid(P) as i32
}

fn times(a: i32, b: i32) -> i32 {
    (i64::from(a) * i64::from(b) % P) as i32
}

impl Factored {
    /// Column by column. Nothing if the matrix is singular mod p.
    fn new(backend: Backend, matrix: &Dense<i32>, size: usize) -> Option<Self> {
        let mut lu = Dense::new(size, size);
        let mut order = (0..size).collect::<Vec<_>>();
        let mut column = Wiped::<i32>::new(size);
        let prime = Modulus::new(P as u64);
        for j in 0..size {
            for i in 0..size {
                let known = i.min(j);
                column[i] = less_dot(
                    backend,
                    matrix.row(order[i])[j].into(),
                    &lu.row(i)[..known],
                    &column[..known],
                );
            }
            let pivot = (j..size).find(|&i| column[i] != 0)?;
            order.swap(j, pivot);
            column.swap(j, pivot);
            for k in 0..j {
                (lu.row_mut(j)[k], lu.row_mut(pivot)[k]) = (lu.row(pivot)[k], lu.row(j)[k]);
            }
            let inverse = prime.invert(column[j] as u64) as i32;
            for i in 0..size {
                lu.row_mut(i)[j] = if i > j { times(column[i], inverse) } else { column[i] };
            }
            lu.row_mut(j)[j] = inverse;
        }
        Some(Self { lu, order })
    }

    fn solve(&self, backend: Backend, right: &[i64], x: &mut [i32]) {
        for i in 0..x.len() {
            x[i] = less_dot(backend, right[self.order[i]], &self.lu.row(i)[..i], &x[..i]);
        }
        for i in (0..x.len()).rev() {
            let row = self.lu.row(i);
            x[i] = times(less_dot(backend, x[i].into(), &row[i + 1..], &x[i + 1..]), row[i]);
        }
    }
}

/// The primitive m that is orthogonal to each column, with its last entry positive. `steps` digits in
/// base p must hold twice its entries' bits. Nothing if the columns' first entries are singular mod p.
pub(super) fn orthogonal_vector(
    backend: Backend,
    vectors: &Reals,
    steps: usize,
) -> Option<Vec<BigInt>> {
    let size = vectors.ncols();
    let mut matrix = Dense::new(size, size);
    let mut rest = Wiped::<i64>::new(size);
    for (i, vector) in vectors.column_iter().enumerate() {
        matrix.row_mut(i).iter_mut().zip(&vector).for_each(|(entry, &value)| *entry = value as i32);
        rest[i] = -vector[size] as i64;
    }
    let factored = Factored::new(backend, &matrix, size)?;

    let mut digits = Dense::new(steps, size);
    let mut product = Wiped::<i64>::new(size);
    for step in 0..steps {
        factored.solve(backend, &rest, digits.row_mut(step));
        backend.multiply_dense(&matrix, digits.row(step), &mut product);
        rest.iter_mut().zip(&*product).for_each(|(rest, product)| *rest = (*rest - product) / P);
    }
    let entry = |i| (0..steps).rfold(BigInt::zero(), |sum, step| sum * P + digits.row(step)[i]);
    let solution: Vec<_> = (0..size).map(entry).collect();
    let modulus = BigInt::from(P).pow(steps as u32);

    let half: BigInt = &modulus >> 1;
    let mut denominator = BigInt::one();
    let centred = |x: BigInt| (x + &half).mod_floor(&modulus) - &half;
    let bound = half.sqrt();
    for x in &solution {
        denominator *= least_denominator(centred(x * &denominator).abs(), &modulus, &bound);
    }
    Some(solution.iter().map(|x| centred(x * &denominator)).chain([denominator.clone()]).collect())
}

/// The denominator of the fraction that is x modulo `modulus`, with a numerator within `bound`.
fn least_denominator(x: BigInt, modulus: &BigInt, bound: &BigInt) -> BigInt {
    let mut previous = (modulus.clone(), BigInt::zero());
    let mut current = (x, BigInt::one());
    while current.0 > *bound {
        let (quotient, remainder) = previous.0.div_rem(&current.0);
        let next = (remainder, previous.1 - quotient * &current.1);
        previous = std::mem::replace(&mut current, next);
    }
    current.1.abs()
}

#[test]
fn it_finds_the_cross_product_over_its_gcd() {
    // The first entry is 0, so this needs a pivot. The cross product is (−24, 60, −20).
    let vectors =
        Reals(nalgebra::DMatrix::from_column_slice(3, 2, &[0.0, 2.0, 6.0, 10.0, 7.0, 9.0]));
    assert_eq!(
        orthogonal_vector(Backend::fastest(), &vectors, 3).unwrap(),
        [6, -15, 5].map(BigInt::from)
    );
}
