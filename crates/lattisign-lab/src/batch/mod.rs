//! Türe and Cenk, batch Dilithium signing (WAIFI 2024). These sign with round-3.1 Dilithium, as they do.

mod counter;
pub mod counts;
mod eager;
pub mod probability;
pub mod products;
pub mod schedule;
pub mod signing;

use anyhow::{Error, Result};
use lattisign::internals::{Experiment, Level, Plan, Signed, Strategy};
use lattisign::{Algorithm, SigningKey};
use lattisign_kernels::strategy::Shape;

const LEVELS: [Algorithm; 3] = Algorithm::DILITHIUM;

/// The rows of Tables 12 and 13.
const TIMED: [(Algorithm, Strategy); 4] = [
    (Algorithm::Dilithium2, Strategy::Rosowski),
    (Algorithm::Dilithium2, Strategy::Strassen),
    (Algorithm::Dilithium3, Strategy::Rosowski),
    (Algorithm::Dilithium5, Strategy::Rosowski),
];

fn shape(algorithm: Algorithm, p: usize) -> Shape {
    let Level { k, l, .. } = algorithm.into();
    Shape { k, l, p }
}

/// With the paper's p.
fn paper_shape(algorithm: Algorithm) -> Shape {
    shape(algorithm, Plan::paper(algorithm).width)
}

fn sign(key: &SigningKey, plan: Plan, messages: &[[u8; 32]]) -> Result<Signed> {
    Experiment::new(key, plan)
        .and_then(|mut experiment| experiment.sign(messages))
        .map_err(Error::msg)
}
