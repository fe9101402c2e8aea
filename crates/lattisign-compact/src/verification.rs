//! What plain and compact verification share: all but the linear equation.

use lattisign_kernels::{Backend, Dense, MAX_LANES};

use crate::check::{CocyclicCheck, LinearCheck};
use crate::schemes::{hufu, lwe, squirrels};
use crate::{Algorithm, Error, Fingerprint};

/// A message and its signature, taken apart.
pub(crate) struct Claim<'a> {
    pub(crate) message: &'a [u8],
    pub(crate) signature: &'a [u8],
    pub(crate) extra: Option<&'a [u8]>,
}

/// What decides the linear equation: the matrix itself, or a secret check and the key's index in it.
pub(crate) enum Judge<'a, Entry: Copy + Default, Check> {
    Plain(&'a Dense<Entry>),
    Compact(&'a Check, usize),
}

pub(crate) enum SchemeJudge<'a> {
    Squirrels(Judge<'a, i32, CocyclicCheck>),
    Hufu(Judge<'a, i16, LinearCheck>),
    Lwe(Judge<'a, i32, LinearCheck>, &'a Fingerprint),
}

pub(crate) type Verdict = Result<(), Error>;

pub(crate) fn verdict(is_valid: bool) -> Verdict {
    is_valid.then_some(()).ok_or(Error::InvalidSignature)
}

impl SchemeJudge<'_> {
    /// One verdict for each pair of a message and its signature.
    pub(crate) fn verify(
        &self,
        backend: Backend,
        algorithm: Algorithm,
        pairs: &[(&[u8], &[u8])],
    ) -> Vec<Verdict> {
        let mut verdicts = Vec::with_capacity(pairs.len());
        for group in pairs.chunks(MAX_LANES) {
            let claims = group.iter().map(|&(message, bytes)| {
                let (extra, signature) = algorithm.split_extra(bytes);
                Claim { message, signature, extra }
            });
            let claims: Vec<_> = claims.collect();
            verdicts.extend(match self {
                Self::Squirrels(judge) => squirrels::verify(backend, judge, &claims),
                Self::Hufu(judge) => hufu::verify(backend, judge, &claims),
                Self::Lwe(judge, tr) => lwe::verify(backend, judge, tr, &claims),
            });
        }
        verdicts
    }
}

/// Lends messages and signatures as pairs of slices, so that the work is compiled once.
pub(crate) fn with_pairs(
    messages: impl IntoIterator<Item = impl AsRef<[u8]>>,
    signatures: impl IntoIterator<Item = impl AsRef<[u8]>>,
    verify: impl FnOnce(&[(&[u8], &[u8])]) -> Vec<Verdict>,
) -> Vec<Verdict> {
    let messages = Vec::from_iter(messages);
    let signatures = Vec::from_iter(signatures);
    if messages.len() != signatures.len() {
        let error = Error::CountMismatch { messages: messages.len(), signatures: signatures.len() };
        return vec![Err(error); messages.len().max(signatures.len())];
    }
    let pairs = messages.iter().map(AsRef::as_ref).zip(signatures.iter().map(AsRef::as_ref));
    verify(&Vec::from_iter(pairs))
}
