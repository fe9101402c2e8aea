//! The three forms of check, against wide integers.

use lattisign_compact::check::{Bounded, CocyclicCheck, Equation, Lattice, LinearCheck};
use lattisign_compact::plan::{Moduli, Quotient};
use lattisign_compact::{Error, FileKind, Random, internals};
use lattisign_testing::backends;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

fn random() -> Random {
    Random::from_seed(&[7; 32])
}

fn add(check: &mut LinearCheck, matrix: &[Vec<i64>]) -> usize {
    let mut entries =
        (0..).zip(matrix).flat_map(|(i, row)| (0..).zip(row).map(move |(j, &entry)| (i, j, entry)));
    check.add_key(|reader| entries.try_for_each(|(i, j, entry)| reader.set(i, j, entry))).unwrap()
}

/// Mostly the extremes, where sums would overflow.
fn vector(rng: &mut StdRng, len: usize, bound: u64) -> Vec<i64> {
    let bound = bound as i64;
    let kind = rng.random_range(0..3);
    (0..len).map(|_| [bound, -bound, rng.random_range(-bound..=bound)][kind]).collect()
}

fn product(matrix: &[Vec<i64>], x: &[i64]) -> Vec<i128> {
    matrix
        .iter()
        .map(|row| row.iter().zip(x).map(|(&a, &b)| i128::from(a) * i128::from(b)).sum())
        .collect()
}

#[test]
fn a_linear_check_passes_the_product_and_nothing_near_it() {
    let mut rng = StdRng::seed_from_u64(1);
    let sources = [
        Moduli::default(),
        Moduli::Primes { bits: 31 },
        Moduli::Primes { bits: 32 },
        Moduli::BaseCop { k: 9 },
        Moduli::BaseCop { k: 10 },
        Moduli::MersCop { k: 9, bits: 63 },
        Moduli::BaseCopPrimes { k: 9, above_bits: 27 },
    ];
    for (backend, case) in
        backends().into_iter().flat_map(|backend| (0..270).map(move |case| (backend, case)))
    {
        let columns = [1, 17, 1024][case % 3];
        let x_bits = rng.random_range(0..48);
        let x = Bounded { len: columns, bound: (1 << x_bits) + rng.random_range(0..1 << x_bits) };
        let q = [8_380_417, i32::MAX as u32].get(case / 3 % 9).copied();
        let y = Bounded { len: 3, bound: 1 << 60 };
        let entry_bound = q.map_or(1 << (48 - x_bits), |q| u64::from(q) - 1);
        let equation = match q {
            Some(q) => Equation::modulo(q, x, y).unwrap(),
            None => Equation::over_integers(entry_bound, x, y)
                .unwrap()
                .with_moduli(sources[case / 3 % 9 - 2]),
        };
        let rows = lattisign_compact::plan::Plan::new(equation.form(), 128).unwrap().rows();
        let mut check =
            internals::linear_check(backend, equation, rows, &mut Random::from_seed(&rng.random()))
                .unwrap();
        let matrix: Vec<_> = (0..3).map(|_| vector(&mut rng, columns, entry_bound)).collect();
        let key = add(&mut check, &matrix);

        let x = vector(&mut rng, columns, x.bound);
        let mut y: Vec<_> = product(&matrix, &x)
            .iter()
            .map(|&y| q.map_or(y, |q| y % i128::from(q)) as i64)
            .collect();
        assert!(check.holds(key, &x, &y), "{equation:?}");
        y[case % 3] -= 1 << rng.random_range(0..59);
        assert!(!check.holds(key, &x, &y));
    }
}

#[test]
fn a_linear_check_holds_inputs_to_its_description() {
    let x = Bounded { len: 2, bound: 5 };
    let y = Bounded { len: 1, bound: 20 };
    let equation = Equation::over_integers(3, x, y).unwrap();
    let mut check = LinearCheck::new(equation, 192, &mut random()).unwrap();
    for (row, column, entry) in [(1, 0, 0), (0, 2, 0), (0, 0, 4), (0, 0, i64::MIN)] {
        assert_eq!(
            check.add_key(|reader| reader.set(row, column, entry)),
            Err(Error::EntryOutOfRange)
        );
    }
    assert_eq!([add(&mut check, &[vec![2, 3]]), add(&mut check, &[vec![1, 0]])], [0, 1]);

    let bytes = check.to_bytes();
    let other = equation.with_moduli(Moduli::Primes { bits: 62 });
    let check = LinearCheck::from_bytes(equation, &bytes).unwrap();
    assert!(
        check.holds(0, &[5, -5], &[-5])
            && check.holds(1, &[5, -5], &[5])
            && check.plan().rows() == 4
    );
    let true_but_out_of_range: [(_, &[i64], &[i64]); 5] = [
        (0, &[6, 0], &[12]),
        (0, &[5, 5], &[25]),
        (0, &[0], &[0]),
        (0, &[], &[]),
        (2, &[0, 0], &[0]),
    ];
    assert!(!true_but_out_of_range.into_iter().any(|(key, x, y)| check.holds(key, x, y)));
    assert_eq!(LinearCheck::from_bytes(other, &bytes).err(), Some(Error::WrongEquation));
    assert_eq!(
        LinearCheck::from_bytes(equation, &bytes[..60]).err(),
        Some(Error::Damaged(FileKind::Check))
    );
    assert!(Equation::over_integers(1, Bounded { len: 4, bound: 1 << 60 }, y).is_err());
}

#[test]
fn a_cocyclic_check_decides_membership() {
    let mut rng = StdRng::seed_from_u64(2);
    let factors = [2, 7, 13];
    for (backend, quotient) in backends()
        .into_iter()
        .flat_map(|backend| [(backend, Quotient::Recovered), (backend, Quotient::Sent)])
    {
        let lattice = Lattice::new(4, &factors, 1000).unwrap().with_quotient(quotient);
        let mut check =
            internals::cocyclic_check(backend, lattice.clone(), 3, &mut random()).unwrap();
        let v: [i64; 3] = [-90, 37, 90];
        let mut residues =
            (0..9).map(|at| (at / 3, at % 3, v[at % 3].rem_euclid(factors[at / 3].into()) as u32));
        assert_eq!(check.add_key(|reader| reader.set(1, 0, 7)), Err(Error::EntryOutOfRange));
        check
            .add_key(|reader| residues.try_for_each(|(j, i, residue)| reader.set(j, i, residue)))
            .unwrap();
        let check = CocyclicCheck::from_bytes(lattice, &check.to_bytes()).unwrap();

        let mut members = 0;
        for _ in 0..20_000 {
            let c: [i32; 4] = std::array::from_fn(|_| rng.random_range(-499..=499));
            let sum = (0..3).map(|i| i64::from(c[i]) * v[i]).sum::<i64>() - i64::from(c[3]);
            let is_member = sum % 182 == 0;
            let delta = sum / 182;
            assert_eq!(check.holds(0, &c, None), is_member && quotient == Quotient::Recovered);
            assert_eq!(
                [delta, delta + 1].map(|delta| check.holds(0, &c, Some(delta))),
                [is_member, false]
            );
            members += usize::from(is_member);
        }
        assert!(
            members > 50
                && !check.holds(0, &[0, 0, 0, 182 * 11], Some(-11))
                && !check.holds(0, &[0; 3], Some(0))
        );
    }
    assert!(Lattice::new(4, &[7, 7], 9).is_err() && Lattice::new(4, &[9], 9).is_err());
}

/// The bounds for prime and for even q are exact, so the rate must be neither more nor less.
#[test]
fn tiny_checks_are_fooled_as_often_as_the_bound_says() {
    let one = Bounded { len: 1, bound: 16 };
    let mut random = random();
    for (q, residual, chance) in [(5, 1, 1.0 / 25.0), (16, 8, 1.0 / 4.0)] {
        let equation = Equation::modulo(q, one, one).unwrap();
        let fooled = (0..10_000).filter(|_| {
            let mut check =
                internals::linear_check(backends()[0], equation, 2, &mut random).unwrap();
            let key = add(&mut check, &[vec![1]]);
            check.holds(key, &[0], &[residual])
        });
        assert!((fooled.count() as f64 / 1e4 / chance - 1.0).abs() < 0.2);
        assert!((equation.form().soundness_bits(2).unwrap() + f64::log2(chance)).abs() < 1e-9);
    }
}
