//! A key, with the context and the pre-hash that its signatures are bound to.

use std::path::Path;

use anyhow::{Result, bail};
use lattisign::{
    Algorithm, Error, KeySet, KeySetVerifier, Prehash, Signer, Verifier, VerifyingKey,
};
use lattisign_formats::context;
use lattisign_formats::signature::algorithms_of;
use lattisign_formats::signature_list::{self, Checker};
use lattisign_formats::words::{MISMATCH, shown};
use serde_json::{Value, json};

use crate::io::input;
use crate::keys::load::Holder;

/// What a signature is bound to, beside its message.
#[derive(clap::Args)]
pub struct Binding {
    /// The signatures' purpose, in up to 255 bytes [default: empty for files, lattisign-lines-v1 for
    /// --lines, lattisign-manifest-v1 for --manifest]
    #[arg(long, value_name = "TEXT")]
    context: Option<String>,
    /// A context of any bytes, in hex
    #[arg(long, value_name = "HEX", conflicts_with = "context", value_parser = from_hex)]
    context_hex: Option<Box<[u8]>>,
    /// Use HashML-DSA with this hash, such as sha512 or shake256. Both sides must give it
    #[arg(long, value_name = "HASH")]
    pub prehash: Option<Prehash>,
}

impl Binding {
    fn context(&self) -> Option<&[u8]> {
        self.context_hex.as_deref().or(self.context.as_deref().map(str::as_bytes))
    }
}

fn from_hex(digits: &str) -> Result<Box<[u8]>, hex::FromHexError> {
    hex::decode(digits).map(Into::into)
}

/// Choices of the signer's that a verifier need not know.
#[derive(clap::Args, Clone, Copy)]
pub struct Manner {
    /// Use no randomness, so that a message always gets the same signature
    #[arg(long)]
    pub deterministic: bool,
    /// Verify each signature before writing it, against hardware faults
    #[arg(long)]
    pub verify_after_signing: bool,
}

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

    pub fn for_mu(self, is_mu: bool) -> Self {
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

pub fn names(algorithms: &[Algorithm]) -> String {
    algorithms.iter().map(|algorithm| algorithm.name()).collect::<Vec<_>>().join(" or ")
}

impl Manner {
    pub fn apply(self, signer: Signer) -> Signer {
        let signer = signer.verify_after_signing(self.verify_after_signing);
        if self.deterministic { signer.deterministic() } else { signer }
    }
}

impl<'a> Bound<'a, Holder> {
    pub fn for_signing(
        key: Holder,
        binding: &'a Binding,
        default_context: &'a str,
        threads: usize,
    ) -> Result<Self> {
        let algorithms = vec![key.key.verifying_key().algorithm()];
        Self::new(key, algorithms, binding, default_context, threads)
    }

    pub fn signature_len(&self) -> usize {
        self.algorithms[0].signature_len()
    }

    pub fn signer(&self, manner: Manner) -> Result<Signer<'_>, Error> {
        let signer = Signer::new(&*self.key.key).context(self.context())?.threads(self.threads);
        let signer = self.prehash.into_iter().try_fold(signer, Signer::prehash)?;
        Ok(manner.apply(signer))
    }

    /// The side that verifies these signatures.
    pub fn public(&self) -> Bound<'a, KeySet> {
        let key = [self.key.key.verifying_key()].into_iter().collect();
        let Self { context, prehash, threads, .. } = *self;
        Bound { key, algorithms: self.algorithms.clone(), context, prehash, threads }
    }
}

impl<'a> Bound<'a, KeySet> {
    pub fn for_verifying(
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

    pub fn open_list(&self, path: &Path) -> Result<Checker<'_>> {
        let parser =
            signature_list::Parser::new(shown(path), input::open(path)?, &self.algorithms)?;
        Ok(Checker::new(parser, self.verifier()?))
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
        context::ALL.into_iter().filter_map(|other| {
            let mut why = format!(
                "it was signed under another context, and would pass with --context '{other}'"
            );
            if other == context::MANIFEST {
                why += "; but that checks no file that it lists, as --manifest does";
            }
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
