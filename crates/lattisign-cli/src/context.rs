//! The context that keeps each mode's signatures from passing as another's.
//!
//! Without it, whoever can get a line logged could get a token or a manifest signed.

use anyhow::{Result, ensure};
use lattisign::{Algorithm, Error, Prehash, Signer, SigningKey, Verifier, VerifyingKey};
use serde_json::{Value, json};

use crate::args::{Binding, Manner, Sign, Verify};
use crate::keys;

/// For files and tokens, so that other tools verify them as they are.
pub const FILES: &str = "";
pub const LINES: &str = "lattisign-lines-v1";
pub const MANIFEST: &str = "lattisign-manifest-v1";

/// A key, with all that signatures under it are bound to.
pub struct Bound<'a, Key> {
    pub key: Key,
    context: &'a str,
    prehash: Option<Prehash>,
    threads: usize,
    description: String,
    summary: Value,
}

impl<'a, Key> Bound<'a, Key> {
    fn new(
        key: Key,
        algorithm: Algorithm,
        binding: &'a Binding,
        default: &'a str,
        threads: usize,
    ) -> Result<Self> {
        let (context, prehash) = (binding.context.as_deref().unwrap_or(default), binding.prehash);
        ensure!(
            algorithm.is_ml_dsa() || context.is_empty(),
            "{algorithm} is not ML-DSA, and has no contexts: use --context '' for plain signatures, and keep this key for one purpose",
        );
        let hashed = prehash.map(|hash| format!(", pre-hashed with {hash}")).unwrap_or_default();
        let description = match context {
            "" => format!("{algorithm}, empty context{hashed}"),
            _ => format!("{algorithm}, context {context:?}{hashed}"),
        };
        let summary = json!({ "algorithm": algorithm.name(), "context": context, "prehash": prehash.map(Prehash::name) });
        Ok(Self { key, context, prehash, threads, description, summary })
    }

    /// The algorithm, the context and the pre-hash, in words.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The same as a JSON object, with these counts added.
    pub fn summary(&self, counts: &[(&str, usize)]) -> Value {
        let mut summary = self.summary.clone();
        counts.iter().for_each(|&(name, count)| summary[name] = count.into());
        summary
    }
}

impl<'a> Bound<'a, SigningKey> {
    pub fn for_signing(args: &'a Sign, default_context: &'a str) -> Result<Self> {
        let key = keys::load_private(&args.common)?;
        let algorithm = key.algorithm();
        Self::new(key, algorithm, &args.binding, default_context, args.common.threads())
    }

    pub fn signer(&self, manner: Manner) -> Result<Signer<'_>, Error> {
        let signer = self.key.signing().context(self.context)?.threads(self.threads);
        let signer = self.prehash.into_iter().try_fold(signer, Signer::prehash)?;
        let signer = signer.verify_after_signing(manner.verify_after_signing);
        Ok(if manner.deterministic { signer.deterministic() } else { signer })
    }
}

impl<'a> Bound<'a, VerifyingKey> {
    pub fn for_verifying(args: &'a Verify, default_context: &'a str) -> Result<Self> {
        let key = keys::load(&args.common.key, &args.common.hints)?.verifying_key();
        let algorithm = key.algorithm();
        Self::new(key, algorithm, &args.binding, default_context, args.common.threads())
    }

    pub fn verifier(&self) -> Result<Verifier<'_>, Error> {
        self.verifier_for(self.context)
    }

    fn verifier_for(&self, context: &str) -> Result<Verifier<'_>, Error> {
        let verifier = self.key.verifying().context(context)?.threads(self.threads);
        self.prehash.into_iter().try_fold(verifier, Verifier::prehash)
    }

    /// Why a signature failed, given a way to try it under the other modes' contexts.
    pub fn explain(&self, mut passes: impl FnMut(&Verifier) -> bool) -> String {
        let others = [FILES, LINES, MANIFEST].into_iter().filter(|&other| other != self.context);
        match others
            .into_iter()
            .find(|other| self.verifier_for(other).is_ok_and(|verifier| passes(&verifier)))
        {
            Some(other) => format!(
                "it was signed under another context, and would pass with --context '{other}'"
            ),
            None => "the signature does not match".into(),
        }
    }
}
