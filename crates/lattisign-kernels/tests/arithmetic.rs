//! Products, sums and norms against schoolbook arithmetic on wide integers.

mod common;

use common::{Q, backends, centred, poly, random_poly, rng};
use lattisign_kernels::{Backend, Matrix, N, NttPoly, Part, Poly};
use rand::RngExt;

/// Σ row[j] · vector[j] mod (X^256 + 1, q), centred.
fn schoolbook(row: &[Poly], vector: &[Poly]) -> [i64; N] {
    let mut sum = [0i64; N];
    for (a, b) in row.iter().zip(vector) {
        for (i, j) in (0..N).flat_map(|i| (0..N).map(move |j| (i, j))) {
            let sign = if i + j < N { 1 } else { -1 };
            sum[(i + j) % N] += sign * i64::from(a.0[i]) * i64::from(b.0[j]);
        }
    }
    sum.map(|x| centred(x, Q))
}

fn ntt(backend: Backend, poly: &Poly) -> NttPoly {
    let mut out = NttPoly::default();
    backend.ntt(poly, &mut out);
    out
}

/// The last of three rows times `vector`, in a matrix of eight columns.
fn product(backend: Backend, row: &[Poly], vector: &[Poly]) -> Poly {
    let mut matrix = Matrix::new(backend, 3, 8);
    for column in 0..8 {
        matrix.set(2, column, &ntt(backend, &row[column % row.len()]));
    }
    let vector: Vec<_> = vector.iter().map(|poly| ntt(backend, poly)).collect();
    let mut products = [NttPoly::default(); 3];
    let mut out = Poly::default();
    matrix.multiply(&vector, &mut products);
    backend.inverse_ntt(&products[2], &mut out);
    out
}

#[test]
fn products_of_every_length_match_schoolbook() {
    let mut rng = rng();
    for len in 1..=8 {
        let q = Q as i32;
        let random: Vec<_> = (0..2 * len).map(|_| random_poly(&mut rng, q)).collect();
        let extreme: Vec<_> =
            (0..2 * len).map(|_| poly(|_| [-q, 1 - q, q - 1, q][rng.random_range(0..4)])).collect();
        for polys in
            [random, extreme, vec![Poly([q - 1; N]); 2 * len], vec![Poly([q / 2; N]); 2 * len]]
        {
            let (row, vector) = polys.split_at(len);
            let expected = schoolbook(row, vector);
            for backend in backends() {
                let product = product(backend, row, vector);
                assert!(product.0.iter().all(|x| x.abs() < q));
                assert_eq!(product.0.map(|x| centred(x.into(), Q)), expected, "{backend:?}");
            }
        }
    }
}

#[test]
fn a_pair_yields_both_small_products() {
    let mut rng = rng();
    let ball = poly(|i| if i < 63 { [-1, 1][rng.random_range(0..2)] } else { 0 });
    let cases = [
        (ball, random_poly(&mut rng, 4), random_poly(&mut rng, 4)),
        // These reach ±255, the most that a pair can hold.
        (poly(|i| i32::from(i < 51)), Poly([5; N]), Poly([5; N])),
        (poly(|i| i32::from(i < 51)), Poly([5; N]), Poly([-5; N])),
    ];
    for (c, low, high) in cases {
        let mut pair = Poly::default();
        pair.set_pair(&low, &high);
        for backend in backends() {
            let (mut multiplier, mut both_hat, mut both) = Default::default();
            backend.prepare(&pair, &mut multiplier);
            backend.multiply(&multiplier, &ntt(backend, &c), &mut both_hat);
            backend.inverse_ntt(&both_hat, &mut both);
            for (part, factor) in [(Part::Low, low), (Part::High, high), (Part::Whole, pair)] {
                let mut sum = Poly([7; N]);
                backend.add_and_check(&mut sum, &both, part, 1);
                assert_eq!(
                    sum.0.map(|x| i64::from(x) - 7),
                    schoolbook(&[factor], &[c]),
                    "{backend:?}"
                );
            }
        }
    }
}

#[test]
fn sums_are_reduced() {
    let mut rng = rng();
    for backend in backends() {
        for bound in [1 << 19, Q as i32, 1 << 29] {
            let a = random_poly(&mut rng, bound);
            let b = random_poly(&mut rng, bound);
            let mut sum = a;
            backend.add(&mut sum, &b);
            for i in 0..N {
                let expected = centred(i64::from(a.0[i]) + i64::from(b.0[i]), Q);
                let actual = i64::from(sum.0[i]);
                assert!(actual.abs() < Q && centred(actual, Q) == expected);
                assert!(expected.abs() > 1 << 20 || actual == expected);
            }
        }
    }
}

#[test]
fn norm_checks_see_each_coefficient_at_the_bound() {
    const BOUND: i32 = 524_092;
    for backend in backends() {
        for at in 0..N {
            for (value, passes) in
                [(BOUND - 1, true), (1 - BOUND, true), (BOUND, false), (-BOUND, false)]
            {
                let spike = poly(|i| if i == at { value } else { 0 });
                assert_eq!(backend.norm_below(&spike, BOUND), passes);
                let mut sum = poly(|i| spike.0[i] - 3);
                assert_eq!(
                    backend.add_and_check(&mut sum, &Poly([3; N]), Part::Whole, BOUND),
                    passes
                );
            }
        }
    }
}
