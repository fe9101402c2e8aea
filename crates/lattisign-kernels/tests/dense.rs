//! Dense products against wide integers, at every remainder of rows and columns.

mod common;

use common::{backends, rng};
use lattisign_kernels::Dense;
use rand::RngExt;

fn dot<T: Copy + Into<i128>>(a: &[T], b: &[T]) -> i128 {
    a.iter().zip(b).map(|(&a, &b)| a.into() * b.into()).sum()
}

#[test]
fn products_are_exact() {
    let mut rng = rng();
    let mut entry = || [i32::MIN, i32::MAX, rng.random()][rng.random_range(0..3)];
    for (rows, columns) in
        (0..8).flat_map(|rows| (0..70).chain([1584]).map(move |columns| (rows, columns)))
    {
        let mut wide = Dense::new(rows, columns);
        let mut short = Dense::new(rows, columns);
        for row in 0..rows {
            wide.row_mut(row).fill_with(&mut entry);
            short.row_mut(row).fill_with(|| (entry() >> 16) as i16);
        }
        let x: Vec<_> = (0..columns).map(|_| entry()).collect();
        let short_x: Vec<_> = x.iter().map(|x| (x >> 16) as i16).collect();
        for backend in backends() {
            let mut sums = vec![7; rows];
            let mut exact = vec![7; rows];
            let mut wrapped = vec![7; rows];
            backend.multiply_dense(&wide, &x, &mut sums);
            backend.multiply_short(&short, &short_x, &mut exact);
            backend.multiply_wrapping(&short, &short_x, &mut wrapped);
            for row in 0..rows {
                let expected = dot(wide.row(row), &x) as i64;
                let of_short = dot(short.row(row), &short_x);
                assert_eq!((sums[row], backend.dot(wide.row(row), &x)), (expected, expected));
                assert_eq!((exact[row], wrapped[row]), (of_short as i64, of_short as i16));
            }
        }
    }
}
