//! The context that keeps each mode's signatures from passing as another's.
//!
//! Without it, whoever can get a line logged could get a token or a manifest signed.

use anyhow::{Result, bail};
use lattisign::{
    Algorithm, Error, KeySet, KeySetVerifier, Prehash, Signer, SigningKey, Verifier, VerifyingKey,
};
use serde_json::{Value, json};

use crate::args::{Binding, Manner, Sign, Verify};
use crate::keys;

/// For files and tokens, so that other tools verify them as they are.
pub const FILES: &str = "";
pub const LINES: &str = "lattisign-lines-v1";
pub const MANIFEST: &str = "lattisign-manifest-v1";

pub const MISMATCH: &str = "the signature does not match";

/// A private key or a set of public ones, with all that signatures under it are bound to.
pub struct Bound<'a, Key> {
    pub key: Key,
    algorithms: Vec<Algorithm>,
    /// Nothing for external μ, which holds its own.
    context: Option<&'a [u8]>,
    prehash: Option<Prehash>,
    threads: usize,
}

impl<'a, Key> Bound<'a, Key> {
    fn new(
        key: Key,
        algorithms: Vec<Algorithm>,
        binding: &'a Binding,
        default: &'a str,
        threads: usize,
    ) -> Result<Self> {
        let context = binding.context().unwrap_or(default.as_bytes());
        if let Some(algorithm) =
            algorithms.iter().find(|one| !one.is_ml_dsa() && !context.is_empty())
        {
            bail!(
                "{algorithm} is not ML-DSA, and has no contexts: use --context '' for plain signatures, and keep this key for one purpose"
            );
        }
        Ok(Self { key, algorithms, context: Some(context), prehash: binding.prehash, threads })
    }

    fn for_mu(self, is_mu: bool) -> Self {
        Self { context: self.context.filter(|_| !is_mu), ..self }
    }

    fn context(&self) -> &[u8] {
        self.context.unwrap_or_default()
    }

    /// The keys' algorithms, shortest signature first.
    pub fn algorithms(&self) -> &[Algorithm] {
        &self.algorithms
    }

    /// The algorithm, the context and the pre-hash, in words.
    pub fn description(&self) -> String {
        let context = match self.context.map(str::from_utf8) {
            None => "external μ".into(),
            Some(Ok("")) => "empty context".into(),
            Some(Ok(text)) => format!("context {text:?}"),
            Some(Err(_)) => format!("context {} in hex", hex::encode(self.context())),
        };
        let hashed =
            self.prehash.map(|hash| format!(", pre-hashed with {hash}")).unwrap_or_default();
        format!("{}, {context}{hashed}", names(&self.algorithms))
    }

    /// The same as a JSON object, with these counts added.
    pub fn summary(&self, counts: &[(&str, usize)]) -> Value {
        let text = self.context.map(str::from_utf8);
        let mut summary = json!({
            "algorithm": names(&self.algorithms),
            "context": text.and_then(Result::ok),
            "prehash": self.prehash.map(Prehash::name),
        });
        if let Some(Err(_)) = text {
            summary["context_hex"] = hex::encode(self.context()).into();
        }
        counts.iter().for_each(|&(name, count)| summary[name] = count.into());
        summary
    }
}

/// The algorithms of a set's keys, shortest signature first.
pub fn algorithms_of(keys: &KeySet) -> Vec<Algorithm> {
    let all = Algorithm::ML_DSA.into_iter().chain(Algorithm::DILITHIUM);
    let mut present: Vec<_> =
        all.filter(|&one| keys.iter().any(|(key, _)| key.algorithm() == one)).collect();
    present.sort_by_key(|algorithm| algorithm.signature_len());
    present
}

pub fn names(algorithms: &[Algorithm]) -> String {
    algorithms.iter().map(|algorithm| algorithm.name()).collect::<Vec<_>>().join(" or ")
}

impl<'a> Bound<'a, SigningKey> {
    pub fn for_signing(args: &'a Sign, default_context: &'a str) -> Result<Self> {
        let key = keys::load_private(&args.common)?;
        let algorithms = vec![key.algorithm()];
        let bound =
            Self::new(key, algorithms, &args.binding, default_context, args.common.threads())?;
        Ok(bound.for_mu(args.stand_in.mu))
    }

    pub fn signer(&self, manner: Manner) -> Result<Signer<'_>, Error> {
        let signer = self.key.signing().context(self.context())?.threads(self.threads);
        let signer = self.prehash.into_iter().try_fold(signer, Signer::prehash)?;
        let signer = signer.verify_after_signing(manner.verify_after_signing);
        Ok(if manner.deterministic { signer.deterministic() } else { signer })
    }

    /// The side that verifies these signatures.
    pub fn public(&self) -> Bound<'a, KeySet> {
        let key = [self.key.verifying_key()].into_iter().collect();
        let Self { context, prehash, threads, .. } = *self;
        Bound { key, algorithms: self.algorithms.clone(), context, prehash, threads }
    }
}

impl<'a> Bound<'a, KeySet> {
    pub fn for_verifying(args: &'a Verify, default_context: &'a str) -> Result<Self> {
        let keys = keys::load_set(&args.common.keys, &args.common.hints)?;
        let bound = Self::for_keys(keys, &args.binding, default_context, args.common.threads())?;
        Ok(bound.for_mu(args.stand_in.mu))
    }

    pub fn for_keys(
        keys: KeySet,
        binding: &'a Binding,
        default_context: &'a str,
        threads: usize,
    ) -> Result<Self> {
        let algorithms = algorithms_of(&keys);
        Self::new(keys, algorithms, binding, default_context, threads)
    }

    pub fn verifier(&self) -> Result<KeySetVerifier<'_>, Error> {
        let verifier = self.key.verifying().context(self.context())?.threads(self.threads);
        self.prehash.into_iter().try_fold(verifier, KeySetVerifier::prehash)
    }

    pub fn verifier_under<'k>(&self, key: &'k VerifyingKey) -> Result<Verifier<'k>, Error> {
        let verifier = key.verifying().context(self.context())?;
        self.prehash.into_iter().try_fold(verifier, Verifier::prehash)
    }

    /// The same keys under another context, unless it is this one's already.
    pub fn under_other(&self, context: &'a str) -> Option<Self> {
        (self.context? != context.as_bytes()).then(|| Self {
            key: self.key.clone(),
            algorithms: self.algorithms.clone(),
            context: Some(context.as_bytes()),
            ..*self
        })
    }

    /// Each of the other modes' contexts, with what to say of a signature that passes under it.
    fn others(&self) -> impl Iterator<Item = (Self, String)> {
        [FILES, LINES, MANIFEST].into_iter().filter_map(|other| {
            let why = format!(
                "it was signed under another context, and would pass with --context '{other}'"
            );
            Some((self.under_other(other)?, why))
        })
    }

    /// Why a signature failed, given a way to try it under other contexts.
    pub fn explain(&self, mut passes: impl FnMut(&Self) -> bool) -> String {
        self.others().find(|(other, _)| passes(other)).map_or(MISMATCH.into(), |(_, why)| why)
    }

    /// Why each of these signatures failed.
    pub fn explain_each(&self, messages: &[&[u8]], signatures: &[&[u8]]) -> Vec<String> {
        let mut reasons = vec![String::from(MISMATCH); messages.len()];
        for (other, why) in self.others().take_while(|_| !messages.is_empty()) {
            let Ok(verifier) = other.verifier() else { continue };
            let verdicts = verifier.verify_batch(messages, signatures);
            for (reason, _) in reasons.iter_mut().zip(verdicts.iter()).filter(|(_, passes)| *passes)
            {
                reason.clone_from(&why);
            }
        }
        reasons
    }
}
