//! The rounding kernels against the standard's definitions, on every element of the field.

mod common;

use common::{Q, backends, centred, poly};
use lattisign_kernels::{Gamma2, Hints, N, Poly};

const GAMMAS: [(Gamma2, i64); 2] = [(Gamma2::QOver88, 95_232), (Gamma2::QOver32, 261_888)];

/// Polynomials that between them hold every residue.
fn whole_field() -> impl Iterator<Item = Poly> {
    (0..Q as i32).step_by(N).map(|first| poly(|i| (first + i as i32) % Q as i32))
}

/// The polynomial as it is, and with each non-zero coefficient as its negative representative.
fn both_signs(r: &Poly) -> [Poly; 2] {
    [*r, poly(|i| (r.0[i] - Q as i32) % Q as i32)]
}

/// Algorithm 36.
fn decompose(r: i64, gamma2: i64) -> (i32, i32) {
    let r = r.rem_euclid(Q);
    let r0 = centred(r, 2 * gamma2);
    if r - r0 == Q - 1 { (0, r0 as i32 - 1) } else { (((r - r0) / (2 * gamma2)) as i32, r0 as i32) }
}

fn flags(hints: &Hints) -> [bool; N] {
    let mut indices = [0; N];
    let mut flags = [false; N];
    let count = hints.write_indices_vartime(&mut indices);
    assert!(count == hints.count() && indices[..count].is_sorted());
    indices[..count].iter().for_each(|&index| flags[usize::from(index)] = true);
    flags
}

#[test]
fn power2round_on_every_input() {
    let backends = backends();
    for r in whole_field() {
        let low = poly(|i| centred(r.0[i].into(), 1 << 13) as i32);
        let high = poly(|i| (r.0[i] - low.0[i]) / (1 << 13));
        for backend in &backends {
            for mut t in both_signs(&r) {
                let mut t1 = Poly::default();
                backend.power2round(&mut t, &mut t1);
                assert_eq!((t1.0, t.0), (high.0, low.0), "{backend:?}");
            }
        }
    }
}

#[test]
fn decompose_on_every_input() {
    let backends = backends();
    for (gamma2, value) in GAMMAS {
        for r in whole_field() {
            let expected = r.0.map(|r| decompose(r.into(), value));
            for backend in &backends {
                for mut w in both_signs(&r) {
                    let mut w1 = Poly::default();
                    backend.decompose(gamma2, &mut w, &mut w1);
                    assert_eq!(std::array::from_fn(|i| (w1.0[i], w.0[i])), expected, "{backend:?}");
                }
            }
        }
    }
}

#[test]
fn use_hint_on_every_input() {
    let backends = backends();
    // Between them, these give each coefficient a hint and none, in no pattern that lanes share.
    let patterns = [0, 1].map(|parity| {
        let mut hints = Hints::default();
        (0..=255u8).filter(|i| i.count_ones() % 2 == parity).for_each(|i| hints.set(i));
        (hints, flags(&hints))
    });
    for (gamma2, value) in GAMMAS {
        let m = ((Q - 1) / (2 * value)) as i32;
        for r in whole_field() {
            for (hints, hinted) in &patterns {
                let expected = poly(|i| match decompose(r.0[i].into(), value) {
                    (r1, _) if !hinted[i] => r1,
                    (r1, r0) if r0 > 0 => (r1 + 1) % m,
                    (r1, _) => (r1 - 1).rem_euclid(m),
                });
                for backend in &backends {
                    for mut w in both_signs(&r) {
                        backend.use_hints(gamma2, hints, &mut w);
                        assert_eq!(w.0, expected.0, "{backend:?}");
                    }
                }
            }
        }
    }
}

/// Every r and z that signing can meet give some r1 and r0 + z. This tries them all.
#[test]
fn make_hint_on_every_input() {
    let backends = backends();
    for (gamma2, value) in GAMMAS {
        let largest = 2 * value as i32 - 1;
        for r1 in 0..(Q - 1) / (2 * value) {
            for first in (-largest..=largest).step_by(N) {
                let low = poly(|i| (first + i as i32).min(largest));
                let expected = low
                    .0
                    .map(|low| decompose(r1 * 2 * value + i64::from(low), value).0 != r1 as i32);
                for backend in &backends {
                    let hints = backend.make_hints(gamma2, &Poly([r1 as i32; N]), &low);
                    assert_eq!(flags(&hints), expected, "{backend:?}");
                }
            }
        }
    }
}
