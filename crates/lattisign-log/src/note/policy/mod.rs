//! Whose signatures a checkpoint needs.

mod parser;

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use super::checkpoint::Checkpoint;
use super::key::VerifierKey;
use super::spelling::{hex, quoted};
use crate::error::{Error, Result};
use crate::tree::empty_root;

/// The logs that are trusted, and the witnesses that must have cosigned their checkpoints.
#[derive(Clone, Debug)]
pub struct Policy {
    /// Each key, with the origin that it may sign.
    logs: Vec<(String, VerifierKey)>,
    /// A group's members come before it.
    parties: Vec<Party>,
    /// Which of them must be satisfied, if any.
    quorum: Option<usize>,
}

#[derive(Clone, Debug)]
enum Party {
    Witness { key: VerifierKey, url: Option<String> },
    Group { needed: usize, members: Vec<usize> },
}

impl Policy {
    /// Trusts the log that bears the key's name, and asks for no witness.
    pub fn from_key(key: &VerifierKey) -> Result<Self> {
        Self::from_origin(key.name(), key)
    }

    /// As [`Self::from_key`], for a log whose origin is not its key's name.
    pub fn from_origin(origin: &str, key: &VerifierKey) -> Result<Self> {
        key.require_log()?;
        Ok(Self { logs: vec![(origin.into(), key.clone())], parties: Vec::new(), quorum: None })
    }

    /// Reads a policy file, in C2SP's tlog-policy format.
    pub fn load(text: impl AsRef<[u8]>) -> Result<Self> {
        parser::parse(text.as_ref())
    }

    /// Trusts the same logs. For a checkpoint that was kept from before the witnesses changed.
    pub fn without_witnesses(&self) -> Self {
        Self { logs: self.logs.clone(), parties: Vec::new(), quorum: None }
    }

    /// Reads a checkpoint, which a trusted log must have signed and enough witnesses cosigned.
    /// Signatures by other keys are passed over.
    pub fn verify(&self, checkpoint: impl AsRef<[u8]>) -> Result<Checkpoint> {
        let checkpoint = Checkpoint::parse(checkpoint.as_ref())?;
        self.accept(&checkpoint).map(|()| checkpoint)
    }

    pub(crate) fn accept(&self, checkpoint: &Checkpoint) -> Result<()> {
        self.require_log(checkpoint)?;
        if checkpoint.size() == 0 && *checkpoint.root() != empty_root() {
            return Err(Error::invalid("the checkpoint's root is not that of an empty log"));
        }
        let unmet = "the log signed the checkpoint, but too few of the policy's witnesses did";
        self.is_witnessed(checkpoint)?.then_some(()).ok_or(Error::invalid(unmet))
    }

    pub(crate) fn keys_of(&self, origin: &str) -> impl Iterator<Item = &VerifierKey> {
        self.logs.iter().filter(move |(known, _)| known == origin).map(|(_, key)| key)
    }

    pub(crate) fn require_log(&self, checkpoint: &Checkpoint) -> Result<()> {
        let Checkpoint { statement, lines } = checkpoint;
        let origin = quoted(&statement.origin);
        let Some(first) = self.keys_of(&statement.origin).next() else {
            let trusted = match &self.logs[..] {
                [(only, _)] => quoted(only),
                _ => "any in the policy".into(),
            };
            return Err(Error::invalid(format!("it is from another log: {origin}, not {trusted}")));
        };
        let mut is_signed = false;
        for key in self.keys_of(&statement.origin) {
            is_signed |= key.signed(statement, lines)?.is_some();
        }
        if is_signed {
            return Ok(());
        }
        let signer = lines.iter().find(|line| line.name == first.name()).unwrap_or(&lines[0]);
        Err(Error::invalid(format!(
            "another key signed this checkpoint of {origin}: its ID is {}, and the trusted key's is {}",
            hex(&signer.id),
            hex(&first.id)
        )))
    }

    pub(crate) fn is_witnessed(&self, checkpoint: &Checkpoint) -> Result<bool> {
        self.is_met_by(|key, _| Ok(key.signed(&checkpoint.statement, &checkpoint.lines)?.is_some()))
    }

    /// Whether the witnesses that `counts` picks, by key and URL, make the quorum.
    pub(crate) fn is_met_by(
        &self,
        counts: impl Fn(&VerifierKey, Option<&str>) -> Result<bool>,
    ) -> Result<bool> {
        let mut met = Vec::new();
        for party in &self.parties {
            met.push(match party {
                Party::Witness { key, url } => counts(key, url.as_deref())?,
                Party::Group { needed, members } => {
                    members.iter().filter(|&&member| met[member]).count() >= *needed
                }
            });
        }
        Ok(self.quorum.is_none_or(|quorum| met[quorum]))
    }

    /// The witnesses that can be asked, with their URLs.
    #[cfg(feature = "http")]
    pub(crate) fn witnesses(&self) -> impl Iterator<Item = (&VerifierKey, &str)> {
        self.parties.iter().filter_map(|party| match party {
            Party::Witness { key, url } => Some((key, url.as_deref()?)),
            Party::Group { .. } => None,
        })
    }
}
