//! The one door for this project's tests, benchmarks and lab. Nothing here is stable, or need be sound.

pub use lattisign_kernels::Backend;

use crate::check::{CocyclicCheck, Equation, Lattice, LinearCheck};
use crate::key_reader::read_key;
use crate::plan::{self, Form, Plan};
use crate::schemes::{hufu, lwe, squirrels};
use crate::{Algorithm, Error, PrivateKey, PublicKey, Random, State};

/// The factors of Squirrels' determinant.
pub const SQUIRRELS_PRIMES: [u32; 165] = squirrels::PRIMES;
/// K, the bound on its δ.
pub const SQUIRRELS_QUOTIENT_BOUND: u64 = squirrels::QUOTIENT_BOUND;

/// [`PublicKey::from_bytes`] on a given back end.
pub fn public_key(
    backend: Backend,
    algorithm: Algorithm,
    bytes: &[u8],
) -> Result<PublicKey, Error> {
    PublicKey::from_bytes_on(backend, algorithm, bytes)
}

/// [`State::prepare`] on a given back end, with a given secret.
pub fn prepare(
    backend: Backend,
    algorithm: Algorithm,
    bits: u32,
    bytes: &[u8],
    random: &mut Random,
) -> Result<State, Error> {
    let mut state = State::draw(backend, algorithm, bits, random)?;
    state.add_key(bytes).map(|_| state)
}

/// [`PrivateKey::sign`] with given randomness.
pub fn sign(key: &PrivateKey, message: &[u8], random: &mut Random) -> Result<Vec<u8>, Error> {
    key.sign_with(message, random)
}

fn any_plan(form: Form, rows: usize) -> Result<Plan, Error> {
    Ok(Plan { form, rows, bits: form.soundness_bits(rows)? })
}

/// A check with so many rows, however unsound.
pub fn linear_check(
    backend: Backend,
    equation: Equation,
    rows: usize,
    random: &mut Random,
) -> Result<LinearCheck, Error> {
    LinearCheck::draw(backend, equation, any_plan(equation.form(), rows)?, random)
}

/// As [`linear_check`].
pub fn cocyclic_check(
    backend: Backend,
    lattice: Lattice,
    rows: usize,
    random: &mut Random,
) -> Result<CocyclicCheck, Error> {
    let plan = any_plan(lattice.form(), rows)?;
    CocyclicCheck::draw(backend, lattice, plan, random)
}

/// The paper's P_k(d).
pub fn coprime_chance(k: usize, d: usize) -> f64 {
    plan::coprime_chance(k, d)
}

/// Hands over each entry of a key's matrix: \[A | T\], \[Â | B\], or v modulo each prime.
pub fn entries(
    key: &PublicKey,
    sink: impl FnMut(usize, usize, i32) -> Result<(), Error>,
) -> Result<(), Error> {
    read_key(key.backend, key.algorithm(), &mut key.as_bytes(), sink).map(drop)
}

/// A well-formed signature's vectors: s and h for Squirrels, x and u for HuFu, and (z, −c) and w for LWE.
pub fn vectors(algorithm: Algorithm, message: &[u8], signature: &[u8]) -> Option<[Vec<i32>; 2]> {
    let backend = Backend::fastest();
    let (extra, signature) = algorithm.split_extra(signature);
    match algorithm {
        Algorithm::Squirrels1 => squirrels::statement(backend, message, signature),
        Algorithm::Hufu1 => hufu::statement(backend, message, signature),
        Algorithm::Lwe1 => lwe::statement(backend, signature, extra?),
    }
}

/// The signature of Squirrels or HuFu that holds a vector, whose entries must be within the encoding's range.
pub fn encode(algorithm: Algorithm, vector: &[i32], salt: &[u8; 40]) -> Vec<u8> {
    if algorithm == Algorithm::Hufu1 {
        hufu::encode(vector, salt)
    } else {
        squirrels::encode(vector, salt)
    }
}
