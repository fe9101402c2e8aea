//! Several public keys, any of which may have signed.

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;
use core::fmt;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

use lattisign_kernels::parts::{parts, parts_mut};

use super::batch::SIGNATURES_PER_THREAD;
use crate::message::framing::{hashing_shares, with_slices};
use crate::threads::Threads;
use crate::{Error, Prehash, Verdicts, Verifier, VerifyingKey};

/// Signatures tried under one key before the next: enough to fill the lanes, and few enough that
/// a change of key wastes little.
const WINDOW: usize = 32;

/// The keys that a verifier trusts, such as one signer's across its rotations.
///
/// A signature passes if it is valid under any of them. The key that last passed is tried first, so
/// a rotated log costs about as much as one under a single key. A forgery is tried under them all.
///
/// ```
/// use lattisign::{Algorithm, KeySet, SigningKey};
///
/// let old = SigningKey::generate(Algorithm::MlDsa44)?;
/// let new = SigningKey::generate(Algorithm::MlDsa65)?;
/// let keys = KeySet::from_iter([old.verifying_key(), new.verifying_key()]);
///
/// let signatures = [old.sign("spring")?, new.sign("winter")?];
/// keys.verifying().verify_batch(["spring", "winter"], signatures).into_result()?;
/// # Ok::<(), lattisign::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct KeySet {
    members: Vec<(VerifyingKey, Option<String>)>,
    /// The member that last passed. It changes only the order of the work.
    latest: Arc<AtomicUsize>,
}

impl KeySet {
    /// An empty set, under which nothing is valid.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a key, with the `kid` by which tokens name it, if it has one.
    pub fn push(&mut self, key: VerifyingKey, kid: Option<&str>) {
        self.members.push((key, kid.map(String::from)));
    }

    /// Each key with its `kid`, in the order they were added.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&VerifyingKey, Option<&str>)> + Clone {
        self.members.iter().map(|(key, kid)| (key, kid.as_deref()))
    }

    /// A verifier with the default options: pure ML-DSA, an empty context and one thread.
    pub fn verifying(&self) -> KeySetVerifier<'_> {
        KeySetVerifier { set: self, context: Vec::new(), prehash: None, threads: Threads::ONE }
    }

    /// The members' places: the latest, and then outwards from it, since rotation leads to a neighbour.
    fn likeliest_first(&self) -> impl Iterator<Item = usize> {
        let count = self.members.len();
        let latest = self.latest.load(Relaxed);
        let offset =
            move |step: usize| if step % 2 == 1 { step.div_ceil(2) } else { count - step / 2 };
        (0..count).map(move |step| (latest + offset(step)) % count)
    }
}

/// The keys have no `kid`.
impl FromIterator<VerifyingKey> for KeySet {
    fn from_iter<I: IntoIterator<Item = VerifyingKey>>(keys: I) -> Self {
        Self { members: keys.into_iter().map(|key| (key, None)).collect(), ..Self::new() }
    }
}

/// A set of keys with options, made by [`KeySet::verifying`].
#[derive(Clone)]
#[must_use]
pub struct KeySetVerifier<'a> {
    set: &'a KeySet,
    context: Vec<u8>,
    prehash: Option<Prehash>,
    threads: Threads,
}

impl<'a> KeySetVerifier<'a> {
    /// As [`Verifier::context`].
    pub fn context(self, context: impl AsRef<[u8]>) -> Result<Self, Error> {
        Self { context: context.as_ref().into(), ..self }.checked()
    }

    /// As [`Verifier::prehash`].
    pub fn prehash(self, hash: Prehash) -> Result<Self, Error> {
        Self { prehash: Some(hash), ..self }.checked()
    }

    /// As [`Verifier::threads`].
    #[cfg(feature = "threads")]
    pub fn threads(self, count: usize) -> Self {
        Self { threads: Threads::new(count), ..self }
    }

    /// `Ok` if the signature is valid under any of the keys.
    pub fn verify(
        &self,
        message: impl AsRef<[u8]>,
        signature: impl AsRef<[u8]>,
    ) -> Result<(), Error> {
        let verdicts = self.verify_batch([message], [signature]);
        verdicts.into_result().map_err(|_| Error::InvalidSignature)
    }

    /// As [`Verifier::verify_batch`], with each signature under any of the keys.
    pub fn verify_batch(
        &self,
        messages: impl IntoIterator<Item: AsRef<[u8]>>,
        signatures: impl IntoIterator<Item: AsRef<[u8]>>,
    ) -> Verdicts {
        with_slices(messages, |messages| {
            with_slices(signatures, |signatures| self.judge(messages, signatures))
        })
    }

    /// Refuses options that one of the keys does not have.
    fn checked(self) -> Result<Self, Error> {
        self.set.iter().try_for_each(|(key, _)| self.under(key).map(drop))?;
        Ok(self)
    }

    fn under(&self, key: &'a VerifyingKey) -> Result<Verifier<'a>, Error> {
        let verifier = key.verifying().context(&self.context)?;
        self.prehash.into_iter().try_fold(verifier, Verifier::prehash)
    }

    fn judge(&self, messages: &[&[u8]], signatures: &[&[u8]]) -> Verdicts {
        let count = messages.len();
        if signatures.len() != count {
            let why = Error::CountMismatch { messages: count, signatures: signatures.len() };
            return Verdicts::refused(count, why);
        }
        if let [(only, _)] = &self.set.members[..]
            && let Ok(verifier) = self.under(only)
        {
            return verifier.on(self.threads).verify_batch(messages, signatures);
        }
        let mut valid = vec![false; count];
        let team =
            self.threads.team(count, count / SIGNATURES_PER_THREAD + hashing_shares(messages));
        let windows = parts(messages, WINDOW).zip(parts(signatures, WINDOW));
        team.share(windows.zip(parts_mut(&mut valid, WINDOW)), |windows| {
            for ((messages, signatures), valid) in windows {
                self.judge_window(messages, signatures, valid);
            }
        });
        Verdicts::new(valid)
    }

    /// Tries one key after another on the signatures that none has passed yet.
    fn judge_window(&self, messages: &[&[u8]], signatures: &[&[u8]], valid: &mut [bool]) {
        for place in self.set.likeliest_first() {
            let key = &self.set.members[place].0;
            let len = key.algorithm().signature_len();
            let is_open = |&row: &usize| !valid[row] && signatures[row].len() == len;
            let rows: Vec<_> = (0..valid.len()).filter(is_open).collect();
            let Ok(verifier) = self.under(key) else { continue };
            let verdicts = verifier.verify_batch(
                rows.iter().map(|&row| messages[row]),
                rows.iter().map(|&row| signatures[row]),
            );
            rows.iter().zip(verdicts.iter()).for_each(|(&row, passes)| valid[row] = passes);
            if verdicts.iter().any(|passes| passes) {
                self.set.latest.store(place, Relaxed);
            }
            if !valid.contains(&false) {
                return;
            }
        }
    }
}

impl fmt::Debug for KeySetVerifier<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("KeySetVerifier")
            .field("keys", &self.set.members.len())
            .finish_non_exhaustive()
    }
}
