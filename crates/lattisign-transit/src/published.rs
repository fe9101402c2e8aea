//! A JWK set at a URL.

use std::fmt;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use lattisign::keyfile::{MAX_SET_LEN, Quirk, Reader};
use lattisign::{KeySet, jws, jwt};
use lattisign_fetch::{Client, Reply};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::error::{Error, ErrorKind, Result};

const PATIENCE: Duration = Duration::from_secs(10);
/// Anyone can send a token with an unknown `kid`, so that leads to at most one fetch in this time.
const REST: Duration = Duration::from_secs(10);
/// So that a key which its owner withdraws stops verifying.
const MAX_AGE: Duration = Duration::from_secs(300);
const NO_KEYS: &str = "its issuer no longer publishes a key that can be used";

/// The public keys at a URL, kept up to date as their owner rotates them.
///
/// They are fetched again when a token fits none of them, but at most once in ten seconds, and when
/// they are five minutes old. If that fails, the old ones go on serving; but not if the set now has
/// no usable key, or shows a private one.
pub struct PublishedKeys {
    http: Client,
    state: Mutex<State>,
    fetch_ended: Condvar,
}

struct State {
    keys: Arc<KeySet>,
    fetched: Instant,
    /// The last fetch but the first, whether or not it succeeded.
    tried: Option<Instant>,
    is_fetching: bool,
    failure: Option<Error>,
}

impl PublishedKeys {
    /// Fetches the set, over HTTPS or from loopback. It has ten seconds, and keys that are not ML-DSA are passed over.
    pub fn fetch(url: &str) -> Result<Self> {
        let http = Client::of_document(url, PATIENCE, crate::env_allows_plain_http());
        let http = http.map_err(Error::of_http)?;
        let keys = download(&http)??.into();
        let state =
            State { keys, fetched: Instant::now(), tried: None, is_fetching: false, failure: None };
        Ok(Self { http, state: state.into(), fetch_ended: Condvar::new() })
    }

    /// The keys, as they last were.
    pub fn keys(&self) -> KeySet {
        KeySet::clone(&self.state().keys)
    }

    /// Why the latest fetch failed, if it did.
    pub fn failure(&self) -> Option<Error> {
        self.state().failure.clone()
    }

    /// As [`jwt::Rules::verify`] under these keys.
    pub fn verify(
        &self,
        rules: &jwt::Rules,
        token: impl AsRef<[u8]>,
    ) -> Result<String, lattisign::Error> {
        self.verify_batch(rules, [token], 1).remove(0)
    }

    /// As [`jwt::Rules::verify_batch`] under these keys, on at most this many threads.
    #[must_use = "any of the tokens may be invalid"]
    pub fn verify_batch(
        &self,
        rules: &jwt::Rules,
        tokens: impl IntoIterator<Item: AsRef<[u8]>>,
        threads: usize,
    ) -> Vec<Result<String, lattisign::Error>> {
        let tokens = Vec::from_iter(tokens);
        let verify = |keys: &KeySet| match jws::Verifier::with_keys(keys) {
            Ok(verifier) => rules.verify_batch(&verifier.threads(threads), &tokens),
            Err(_) => vec![Err(lattisign::Error::Token(NO_KEYS.into())); tokens.len()],
        };
        let keys = self.refreshed_if(|state| state.fetched.elapsed() > MAX_AGE);
        let results = verify(&keys);
        // A new key may show as an unknown `kid`, another `alg`, or with no `kid`, a bad signature.
        let may_need_a_key =
            |result: &Result<_, _>| !matches!(result, Ok(_) | Err(lattisign::Error::Jwt(_)));
        if !results.iter().any(may_need_a_key) {
            return results;
        }
        self.refreshed_if(|state| Arc::ptr_eq(&state.keys, &keys));
        let newer = self.settled();
        if Arc::ptr_eq(&newer, &keys) { results } else { verify(&newer) }
    }

    /// Other callers go on with the old keys meanwhile.
    fn refreshed_if(&self, is_wanted: impl FnOnce(&State) -> bool) -> Arc<KeySet> {
        let mut state = self.state();
        let is_resting = state.tried.is_some_and(|tried| tried.elapsed() < REST);
        if !is_wanted(&state) || is_resting {
            return state.keys.clone();
        }
        state.tried = Some(Instant::now());
        state.is_fetching = true;
        drop(state);
        let downloaded = download(&self.http);
        let mut state = self.state();
        state.tried = Some(Instant::now());
        state.is_fetching = false;
        self.fetch_ended.notify_all();
        state.failure = downloaded.clone().flatten().err();
        if let Ok(keys) = downloaded {
            state.keys = keys.unwrap_or_default().into();
            state.fetched = Instant::now();
        }
        state.keys.clone()
    }

    /// The keys, once any other caller's fetch has ended.
    fn settled(&self) -> Arc<KeySet> {
        let waited =
            self.fetch_ended.wait_timeout_while(self.state(), PATIENCE, |state| state.is_fetching);
        waited.unwrap_or_else(PoisonError::into_inner).0.keys.clone()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The outer error is a failure to get the set, and the inner one is the set's own.
fn download(http: &Client) -> Result<Result<KeySet>> {
    let Reply { status, body } = http.get("", MAX_SET_LEN).map_err(Error::of_http)?;
    if status != 200 {
        let why = format_args!("it answers with status {status}");
        return Err(Error::new(ErrorKind::of_status(status), why));
    }
    let text = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body);
    // A gateway's own JSON says nothing of the keys.
    let outline = serde_json::from_slice(text).ok();
    let outline = outline.filter(|top: &Outline| top.keys.is_some() || top.kty.is_some());
    Ok(usable_keys(text, &outline.ok_or_else(|| unfit("it holds no JWK set"))?))
}

fn usable_keys(text: &[u8], outline: &Outline) -> Result<KeySet> {
    if outline.keys.iter().flatten().chain([outline]).any(|key| key.private.is_some()) {
        return Err(unfit("it publishes a private key, so anyone could sign"));
    }
    let mut files = Reader::new().read_all(text).map_err(unfit)?;
    files.retain(|file| file.quirk() != Some(Quirk::NotForSignatures));
    if files.is_empty() {
        return Err(unfit("none of its keys is for signatures"));
    }
    Ok(files.into_iter().collect())
}

fn unfit(why: impl fmt::Display) -> Error {
    Error::new(ErrorKind::Key, why)
}

/// Of a JWK or a set of them. Loading a set gives only public halves, so it cannot tell us this.
#[derive(Deserialize)]
struct Outline {
    keys: Option<Vec<Outline>>,
    kty: Option<IgnoredAny>,
    #[serde(rename = "priv")]
    private: Option<IgnoredAny>,
}

impl fmt::Debug for PublishedKeys {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PublishedKeys").field("keys", &self.keys()).finish_non_exhaustive()
    }
}
