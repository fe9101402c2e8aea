//! Checking tokens, and choosing the key for each.

use alloc::borrow::Cow;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use base64::Engine;

use super::token::{self, Token, quoted, refuse, wrong_algorithm};
use crate::jose::BASE64URL;
use crate::keyfile::KeyFileError;
use crate::message::framing::with_slices;
use crate::{Algorithm, Error, KeySet, Verdicts, VerifyingKey};

/// Checks tokens against one key, or against a set.
#[derive(Clone, Debug)]
#[must_use]
pub struct Verifier<'a> {
    keys: Keys<'a>,
    algorithms: Vec<Algorithm>,
    threads: usize,
}

#[derive(Clone, Debug)]
enum Keys<'a> {
    One(&'a VerifyingKey),
    Set(Directory<'a>),
}

impl<'a> Verifier<'a> {
    /// A verifier on one thread. With one key there is nothing to choose, so `kid` is not read.
    pub fn new(key: &'a VerifyingKey) -> Result<Self, Error> {
        key.algorithm().require_ml_dsa("JWK or JWS form")?;
        Ok(Self { keys: Keys::One(key), algorithms: vec![key.algorithm()], threads: 1 })
    }

    /// A verifier on one thread, for which a token's `kid` picks the key, and no other is tried.
    ///
    /// A key without a `kid` answers to its thumbprint, and to any `kid` that names no other key.
    /// A token without one may be under any key. With one distinct key, a `kid` only explains a failure.
    pub fn with_keys(keys: &'a KeySet) -> Result<Self, Error> {
        keys.iter().try_for_each(|(key, _)| key.algorithm().require_ml_dsa("JWK or JWS form"))?;
        let is_present =
            |wanted: &Algorithm| keys.iter().any(|(key, _)| key.algorithm() == *wanted);
        let algorithms: Vec<_> = Algorithm::ML_DSA.into_iter().filter(is_present).collect();
        if algorithms.is_empty() {
            return Err(KeyFileError::Empty.into());
        }
        Ok(Self { keys: Keys::Set(Directory::of(keys)?), algorithms, threads: 1 })
    }

    /// As [`crate::Verifier::threads`].
    pub fn threads(self, count: usize) -> Self {
        Self { threads: count, ..self }
    }

    /// The token's payload, if it is valid.
    pub fn verify(&self, token: impl AsRef<[u8]>) -> Result<Vec<u8>, Error> {
        self.verify_batch([token]).remove(0)
    }

    /// `Ok` if a token whose payload was left out (RFC 7515, appendix F) is valid for `payload`.
    pub fn verify_detached(
        &self,
        token: impl AsRef<[u8]>,
        payload: impl AsRef<[u8]>,
    ) -> Result<(), Error> {
        let [header, [], signature] = token::split(token.as_ref())? else {
            return Err(refuse("it has a payload of its own, and so is not detached"));
        };
        let whole = [header, BASE64URL.encode(payload).as_bytes(), signature].join(&b'.');
        self.verify(whole).map(drop)
    }

    /// For each token in order, its payload or why it is refused.
    #[must_use = "any of the tokens may be invalid"]
    pub fn verify_batch(
        &self,
        tokens: impl IntoIterator<Item: AsRef<[u8]>>,
    ) -> Vec<Result<Vec<u8>, Error>> {
        with_slices(tokens, |tokens| {
            let mut results = vec![Err(Error::InvalidSignature); tokens.len()];
            let mut groups = BTreeMap::<_, Vec<_>>::new();
            for (token, result) in tokens.iter().zip(&mut results) {
                let parsed = Token::parse(token, &self.algorithms);
                match parsed.and_then(|token| Ok((self.choose(&token)?, token))) {
                    Ok((choice, token)) => groups.entry(choice).or_default().push((token, result)),
                    Err(why) => *result = Err(why),
                }
            }
            for (choice, group) in groups {
                let verdicts =
                    self.judge(&choice, &group.iter().map(|(token, _)| token).collect::<Vec<_>>());
                for ((token, result), is_valid) in group.into_iter().zip(verdicts.iter()) {
                    *result = if is_valid { Ok(token.payload) } else { Err(self.blame(&token)) };
                }
            }
            results
        })
    }

    fn choose(&self, token: &Token) -> Result<Choice, Error> {
        match &self.keys {
            Keys::One(_) => Ok(Choice::All),
            Keys::Set(directory) => directory.choose(token),
        }
    }

    /// Why a signature failed.
    fn blame(&self, token: &Token) -> Error {
        let Keys::Set(directory) = &self.keys else { return Error::InvalidSignature };
        match token.kid() {
            Ok(Some(kid)) if directory.named(&kid).next().is_none() => refuse(&format!(
                "its signature is not valid under any key, and {}",
                unknown_kid(&kid)
            )),
            _ => Error::InvalidSignature,
        }
    }

    fn judge(&self, choice: &Choice, tokens: &[&Token]) -> Verdicts {
        let signed = tokens.iter().map(|token| token.signed);
        let signatures = tokens.iter().map(|token| &token.signature);
        match &self.keys {
            Keys::One(key) => {
                key.verifying().threads(self.threads).verify_batch(signed, signatures)
            }
            Keys::Set(directory) => directory
                .keys(choice)
                .verifying()
                .threads(self.threads)
                .verify_batch(signed, signatures),
        }
    }
}

fn unknown_kid(kid: &str) -> String {
    format!("its \"kid\" is {}, which is not in the set of keys", quoted(kid))
}

/// The keys that a token may be under.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Choice {
    All,
    Unnamed,
    Named(String),
}

/// A set's keys by name.
#[derive(Clone, Debug)]
struct Directory<'a> {
    all: &'a KeySet,
    /// The keys that have no `kid`.
    unnamed: KeySet,
    /// Their thumbprints, in order.
    thumbprints: Vec<String>,
    has_one_key: bool,
}

impl<'a> Directory<'a> {
    fn of(all: &'a KeySet) -> Result<Self, Error> {
        let unnamed = all.iter().filter(|(_, kid)| kid.is_none()).map(|(key, _)| key);
        let thumbprints =
            unnamed.clone().map(VerifyingKey::thumbprint).collect::<Result<_, _>>()?;
        let has_one_key = all.iter().zip(all.iter().skip(1)).all(|(one, next)| one.0 == next.0);
        Ok(Self { all, unnamed: unnamed.cloned().collect(), thumbprints, has_one_key })
    }

    fn choose(&self, token: &Token) -> Result<Choice, Error> {
        if self.has_one_key {
            return Ok(Choice::All);
        }
        let Some(kid) = token.kid()? else { return Ok(Choice::All) };
        let algorithms: Vec<_> = self.named(&kid).map(VerifyingKey::algorithm).collect();
        if algorithms.contains(&token.algorithm) {
            Ok(Choice::Named(kid))
        } else if !algorithms.is_empty() {
            Err(wrong_algorithm(token.algorithm.name(), &algorithms))
        } else if !self.thumbprints.is_empty() {
            Ok(Choice::Unnamed)
        } else {
            Err(refuse(&unknown_kid(&kid)))
        }
    }

    fn keys(&self, choice: &Choice) -> Cow<'_, KeySet> {
        match choice {
            Choice::All => Cow::Borrowed(self.all),
            Choice::Unnamed => Cow::Borrowed(&self.unnamed),
            Choice::Named(kid) => Cow::Owned(self.named(kid).cloned().collect()),
        }
    }

    /// The keys whose `kid` this is, or whose thumbprint if they have none.
    fn named(&self, wanted: &str) -> impl Iterator<Item = &VerifyingKey> {
        let thumbprints = self.thumbprints.iter().map(|thumbprint| Some(thumbprint.as_str()));
        let by_thumbprint = self.unnamed.iter().map(|(key, _)| key).zip(thumbprints);
        let names = self.all.iter().chain(by_thumbprint);
        names.filter(move |(_, name)| *name == Some(wanted)).map(|(key, _)| key)
    }
}
