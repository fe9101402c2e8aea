//! Compact verification, from a small secret state.

use std::fmt;
use std::io::Read;

use lattisign_kernels::{Backend, with_wiped_stack};
use zeroize::Zeroizing;

use crate::check::{CocyclicCheck, Equation, LinearCheck};
use crate::error::backend;
use crate::key_reader::read_key;
use crate::plan::Plan;
use crate::schemes::{hufu, lwe, squirrels};
use crate::verification::{Judge, SchemeJudge, Verdict, with_pairs};
use crate::{Error, FileKind, Fingerprint, Random, Scheme};

const KIND: FileKind = FileKind::State;

enum Check {
    Cocyclic(CocyclicCheck),
    Linear(LinearCheck),
}

/// What a verifier keeps in place of public keys. It is wiped when dropped.
///
/// **It is secret.** Whoever reads or changes any of it can forge towards this verifier.
pub struct State {
    backend: Backend,
    scheme: Scheme,
    check: Check,
    fingerprints: Vec<Fingerprint>,
}

impl State {
    /// The most keys under one secret.
    pub const MAX_KEYS: usize = 1024;

    /// Draws a fresh secret that is sound to `bits`, and streams in an authentic public key, as key 0.
    ///
    /// `bits` is at least 128. It is for one attempt, so ask for 64 more than you want to keep against 2^64.
    pub fn prepare(scheme: Scheme, bits: u32, public_key: impl Read) -> Result<Self, Error> {
        let mut state = Self::draw(backend()?, scheme, bits, &mut Random::new()?)?;
        state.add_key(public_key).map(|_| state)
    }

    pub(crate) fn draw(
        backend: Backend,
        scheme: Scheme,
        bits: u32,
        random: &mut Random,
    ) -> Result<Self, Error> {
        let check = match equation(scheme) {
            Some(equation) => Check::Linear(LinearCheck::draw(
                backend,
                equation,
                Plan::new(equation.form(), bits)?,
                random,
            )?),
            None => {
                let plan = Plan::new(squirrels::lattice().form(), bits)?;
                Check::Cocyclic(CocyclicCheck::draw(backend, squirrels::lattice(), plan, random)?)
            }
        };
        Ok(Self { backend, scheme, check, fingerprints: Vec::new() })
    }

    /// Streams in another key of the same scheme, under the same secret, and returns its index.
    /// The keys then stand or fall together. After an error the state is unchanged.
    pub fn add_key(&mut self, mut public_key: impl Read) -> Result<usize, Error> {
        self.add(&mut public_key)
    }

    fn add(&mut self, source: &mut dyn Read) -> Result<usize, Error> {
        let (backend, scheme, mut fingerprint) = (self.backend, self.scheme, None);
        let mut keep = |read: Result<Fingerprint, Error>| read.map(|read| fingerprint = Some(read));
        let index = match &mut self.check {
            Check::Linear(check) => check.add_key(|reader| {
                keep(read_key(backend, scheme, source, |row, column, entry: i32| {
                    reader.set(row, column, entry.into())
                }))
            }),
            Check::Cocyclic(check) => check.add_key(|reader| {
                keep(read_key(backend, scheme, source, |factor, index, residue| {
                    reader.set(factor, index, residue as u32)
                }))
            }),
        }?;
        self.fingerprints.extend(fingerprint);
        Ok(index)
    }

    /// Its scheme.
    pub fn scheme(&self) -> Scheme {
        self.scheme
    }

    /// Its rows and its proved soundness.
    pub fn plan(&self) -> Plan {
        match &self.check {
            Check::Cocyclic(check) => check.plan(),
            Check::Linear(check) => check.plan(),
        }
    }

    /// Its keys, by index.
    pub fn fingerprints(&self) -> &[Fingerprint] {
        &self.fingerprints
    }

    /// The verifier of one key.
    pub fn key(&self, index: usize) -> Result<CompactKey<'_>, Error> {
        let count = self.fingerprints.len();
        (index < count)
            .then_some(CompactKey { state: self, index })
            .ok_or(Error::NoSuchKey { index, count })
    }

    /// The state's file, with a version and a checksum. These bytes are secret.
    pub fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        let check = match &self.check {
            Check::Cocyclic(check) => check.body(),
            Check::Linear(check) => check.body(),
        };
        let fingerprints: Vec<_> =
            self.fingerprints.iter().flat_map(|fingerprint| fingerprint.0).collect();
        KIND.seal(self.backend, Some(self.scheme), &[&check, &fingerprints])
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote. The checksum finds accidents, not tampering.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let backend = backend()?;
        let (scheme, mut body) = KIND.open(backend, bytes)?;
        let scheme = scheme.ok_or(Error::LaterVersion(KIND))?;
        let (keys, check) = match equation(scheme) {
            Some(equation) => LinearCheck::read(backend, equation, &mut body)
                .map(|check| (check.key_count(), Check::Linear(check))),
            None => CocyclicCheck::read(backend, squirrels::lattice(), &mut body)
                .map(|check| (check.key_count(), Check::Cocyclic(check))),
        }?;
        let fingerprints =
            body.take(64 * keys)?.as_chunks().0.iter().copied().map(Fingerprint).collect();
        body.finish().map(|()| Self { backend, scheme, check, fingerprints })
    }
}

/// Nothing for Squirrels, whose lattice is co-cyclic.
fn equation(scheme: Scheme) -> Option<Equation> {
    match scheme {
        Scheme::Squirrels1 => None,
        Scheme::Hufu1 => Some(hufu::equation()),
        Scheme::Lwe1 => Some(lwe::equation()),
    }
}

/// One key of a [`State`].
#[derive(Clone, Copy, Debug)]
pub struct CompactKey<'a> {
    state: &'a State,
    index: usize,
}

impl CompactKey<'_> {
    /// Gives the public key's verdict, but that a signature of HuFu or LWE must have its extra data.
    /// Its time depends on nothing secret.
    pub fn verify(
        &self,
        message: impl AsRef<[u8]>,
        signature: impl AsRef<[u8]>,
    ) -> Result<(), Error> {
        self.verify_batch([(message, signature)]).remove(0)
    }

    /// One verdict for each pair of a message and its signature. Their hashes share the Keccak lanes.
    #[must_use = "a batch may hold invalid signatures"]
    pub fn verify_batch(
        &self,
        pairs: impl IntoIterator<Item = (impl AsRef<[u8]>, impl AsRef<[u8]>)>,
    ) -> Vec<Verdict> {
        let (State { backend, scheme, check, fingerprints }, index) = (self.state, self.index);
        let judge = match (check, scheme) {
            (Check::Cocyclic(check), _) => SchemeJudge::Squirrels(Judge::Compact(check, index)),
            (Check::Linear(check), Scheme::Hufu1) => {
                SchemeJudge::Hufu(Judge::Compact(check, index))
            }
            (Check::Linear(check), _) => {
                SchemeJudge::Lwe(Judge::Compact(check, index), &fingerprints[index])
            }
        };
        with_pairs(pairs, |pairs| with_wiped_stack(|| judge.verify(*backend, *scheme, pairs)))
    }
}

impl fmt::Debug for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("State")
            .field("scheme", &self.scheme)
            .field("keys", &self.fingerprints)
            .finish_non_exhaustive()
    }
}
