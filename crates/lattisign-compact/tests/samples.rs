//! What earlier versions stored still opens. See `samples/README.md`.

use lattisign_compact::check::{Bounded, CocyclicCheck, Equation, Lattice, LinearCheck};
use lattisign_compact::{Algorithm, PrivateKey, State};

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("../../samples/compact/{name}")).unwrap()
}

/// A state holds its public key's fingerprint, so this pins that format, and how a seed expands.
#[test]
fn private_keys_give_the_same_public_keys_and_still_sign() {
    for algorithm in Algorithm::all() {
        let key = PrivateKey::from_bytes(&sample(&format!("{algorithm}.key"))).unwrap();
        let state = State::from_bytes(&sample(&format!("{algorithm}.state"))).unwrap();
        assert_eq!(state.fingerprints(), [key.public_key().fingerprint()]);
        state.key(0).unwrap().verify("m", key.sign("m").unwrap()).unwrap();
    }
}

/// The matrix is ((1, 2, 3), (4, 5, 6)), and the lattice is 40·c₀ + 9·c₁ = c₂ modulo 7·11.
#[test]
fn checks_give_the_same_verdicts() {
    let x = Bounded { len: 3, bound: 100 };
    let y = Bounded { len: 2, bound: 10_000 };
    let equation = Equation::over_integers(9, x, y).unwrap();
    let check = LinearCheck::from_bytes(equation, &sample("linear.check")).unwrap();
    assert!(check.holds(0, &[1, 0, -2], &[-5, -8]) && !check.holds(0, &[1, 0, -2], &[-5, -9]));

    let lattice = Lattice::new(3, &[7, 11], 100).unwrap();
    let check = CocyclicCheck::from_bytes(lattice, &sample("cocyclic.check")).unwrap();
    assert!(check.holds(0, &[2, 1, 12], None) && !check.holds(0, &[2, 1, 13], None));
}
