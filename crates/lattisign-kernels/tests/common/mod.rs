//! What the kernel tests share.

#![allow(dead_code, reason = "each test program uses a part")]

use std::io::Write;

use lattisign_kernels::{Backend, N, Poly};
use rand::rngs::StdRng;
use rand::{Rng, RngExt, SeedableRng};

pub const Q: i64 = 8_380_417;

/// Every back end that this CPU runs. The first call names them, past the test runner's capture.
pub fn backends() -> Vec<Backend> {
    static ANNOUNCE: std::sync::Once = std::sync::Once::new();
    let backends: Vec<_> = Backend::available().collect();
    ANNOUNCE.call_once(|| {
        let names: Vec<_> = backends.iter().map(|backend| backend.name()).collect();
        let line = format!("back ends under test: {}\n", names.join(" "));
        std::io::stderr().write_all(line.as_bytes()).unwrap();
    });
    backends
}

pub fn rng() -> StdRng {
    StdRng::seed_from_u64(204)
}

pub fn random_bytes(rng: &mut StdRng, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    rng.fill_bytes(&mut bytes);
    bytes
}

pub fn poly(coefficient: impl FnMut(usize) -> i32) -> Poly {
    Poly(std::array::from_fn::<_, N, _>(coefficient))
}

pub fn random_poly(rng: &mut StdRng, bound: i32) -> Poly {
    poly(|_| rng.random_range(-bound..=bound))
}

/// x mod± m.
pub fn centred(x: i64, m: i64) -> i64 {
    let r = x.rem_euclid(m);
    if r > m / 2 { r - m } else { r }
}
