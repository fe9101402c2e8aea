//! The real signer, arranged as the papers arrange it. Every plan gives the standard signatures.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};
use core::hint::black_box;
use std::sync::Mutex;

use lattisign_kernels::strategy::{MatrixProduct, Shape, Strategy};
use lattisign_kernels::{Backend, Matrix, NttPoly, Poly};

use super::leaky::Masks;
use crate::expand::{INDEXED_SEED_LEN, blank_matrix, expand_a};
use crate::framing::with_slices;
use crate::params::{Params, SEED_LEN};
use crate::recipe::{Recipe, Standard};
use crate::scheduler::Batch;
use crate::signing_key::PrivateKey;
use crate::threads::Threads;
use crate::{Algorithm, Signatures, SigningKey};

/// The parameters that the papers' formulas use.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the names are FIPS 204's")]
pub struct Level {
    pub k: usize,
    pub l: usize,
    pub tau: usize,
    pub beta: i32,
    pub gamma1: i32,
    pub gamma2: i32,
    pub c_tilde_len: usize,
}

impl From<Algorithm> for Level {
    fn from(algorithm: Algorithm) -> Self {
        let params @ &Params { k, l, tau, gamma1, gamma2, c_tilde_len, .. } = algorithm.params();
        Self { k, l, tau, beta: params.beta(), gamma1, gamma2: gamma2.value(), c_tilde_len }
    }
}

/// How to arrange the work. A round that is too narrow for the strategy uses the schoolbook.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    /// p, the attempts in a round: 1 to 64.
    pub width: usize,
    /// How to compute Â·Ŷ.
    pub strategy: Strategy,
    /// Whether an attempt ends at the first polynomial out of bounds.
    pub early_eval: bool,
    /// Whether spare lanes try a message's next attempts, which is not in the paper.
    pub lookahead: bool,
}

impl Plan {
    /// One attempt at a time, as the reference implementation signs.
    pub const REFERENCE: Self =
        Self { width: 1, strategy: Strategy::Schoolbook, early_eval: false, lookahead: false };

    /// Türe and Cenk's: Rosowski's product, with p = 4, 5 and 4 for the three levels.
    pub fn paper(algorithm: Algorithm) -> Self {
        let width = if algorithm.params().k == 6 { 5 } else { 4 };
        Self { width, strategy: Strategy::Rosowski, ..Self::REFERENCE }
    }

    /// What the library does.
    pub fn standard(backend: Backend) -> Self {
        Self {
            width: Standard.width(backend),
            strategy: Strategy::Schoolbook,
            early_eval: true,
            lookahead: true,
        }
    }
}

/// One attempt that was judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event {
    /// From 0.
    pub round: usize,
    /// Its index in the batch.
    pub message: usize,
    /// Whether the attempt passed.
    pub signed: bool,
}

/// Deterministic signatures, and every attempt on the way to them.
pub struct Signed {
    /// In the messages' order.
    pub signatures: Signatures,
    /// In the order they happened.
    pub events: Vec<Event>,
}

/// A key with a [`Plan`] that fits it.
pub struct Experiment<'a> {
    key: &'a PrivateKey,
    plan: Plan,
    product: MatrixProduct<'a>,
    /// Only a [`LeakySigner`](super::LeakySigner) sets this, on a key of its own.
    pub(super) leaky: Option<&'a Masks>,
    events: Mutex<Vec<Event>>,
}

impl<'a> Experiment<'a> {
    /// Refuses a plan that does not fit the key, and says why.
    pub fn new(key: &'a SigningKey, plan: Plan) -> Result<Self, String> {
        let algorithm = key.algorithm();
        let &Params { k, l, .. } = key.algorithm().params();
        let p = plan.width;
        if !(1..=64).contains(&p) {
            return Err(format!("p is {p}, but must be from 1 to 64"));
        }
        if let Err(need) = plan.strategy.fits(Shape { k, l, p }) {
            let name = plan.strategy.name();
            return Err(format!(
                "{name} needs {need}, but {algorithm} has k = {k} and l = {l}, and p is {p}"
            ));
        }
        let product = MatrixProduct::new(&key.0.public.0.matrix, l, plan.strategy);
        Ok(Self { key: &key.0, plan, product, leaky: None, events: Mutex::default() })
    }

    /// Signs on this thread.
    pub fn sign(
        &mut self,
        messages: impl IntoIterator<Item: AsRef<[u8]>>,
    ) -> Result<Signed, String> {
        let algorithm = self.key.public.algorithm();
        let mus = with_slices(messages, |messages| {
            let key = &self.key.public.0;
            key.framing().mus(&[key.tr()], messages, Threads::ONE)
        });
        let mut bytes = vec![0; mus.len() * algorithm.signature_len()];
        let batch =
            Batch { key: self.key, mus: &mus, rnds: &vec![0; mus.len() * SEED_LEN], hedged: false };
        batch.sign(self, &mut bytes, Threads::ONE).map_err(|why| why.to_string())?;
        let events =
            core::mem::take(&mut self.events).into_inner().map_err(|why| why.to_string())?;
        Ok(Signed { signatures: Signatures { algorithm, bytes }, events })
    }
}

impl Recipe for Experiment<'_> {
    fn width(&self, _: Backend) -> usize {
        self.plan.width
    }

    fn lookahead(&self) -> usize {
        if self.plan.lookahead { Standard.lookahead() } else { 1 }
    }

    fn early_eval(&self) -> bool {
        self.plan.early_eval
    }

    fn masks(
        &self,
        backend: Backend,
        params: &Params,
        inputs: &[[u8; INDEXED_SEED_LEN]],
        masks: &mut [u8],
    ) {
        match self.leaky {
            Some(leaky) => leaky.sample(backend, params, inputs, masks),
            None => Standard.masks(backend, params, inputs, masks),
        }
    }

    fn columns(&self) -> usize {
        if self.plan.strategy == Strategy::Schoolbook {
            Standard.columns()
        } else {
            self.plan.width
        }
    }

    fn multiply(&self, _: &Matrix, columns: usize, y_hat: &[NttPoly], w_hat: &mut [NttPoly]) {
        self.product.multiply(columns, y_hat, w_hat);
    }

    fn observe(&self, round: usize, message: usize, signed: bool) {
        if let Ok(mut events) = self.events.lock() {
            events.push(Event { round, message, signed });
        }
    }
}

/// Repeats, for its cost alone, what the reference implementation does before each signature:
/// ExpandA, and an NTT for each polynomial of s1, s2 and t0.
pub fn expand_key_again(key: &SigningKey) {
    let public = &key.0.public;
    let params = key.algorithm().params();
    let mut matrix = blank_matrix(public.0.backend, params);
    expand_a(params, &public.as_bytes()[..SEED_LEN], black_box(&mut matrix), None);
    let poly = Poly::default();
    let mut transformed = NttPoly::default();
    for _ in 0..params.l + 2 * params.k {
        public.0.backend.ntt(black_box(&poly), black_box(&mut transformed));
    }
}
