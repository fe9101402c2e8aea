//! Witnesses, which cosign a log's checkpoint only if it extends the last that they saw.

#[cfg(feature = "http")]
pub(crate) mod client;
mod request;

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use lattisign_files::Access;

use self::request::Request;
use crate::error::{Error, Result};
use crate::files::Files;
use crate::files::folder::{Claim, Folder, cannot};
use crate::note::checkpoint::Checkpoint;
use crate::note::policy::Policy;
use crate::note::signer::{LogKey, now};
use crate::note::spelling::{MAX_TEXT_LEN, hex};
use crate::tree::digest;
use crate::tree::verify::Head;

/// The server's side of C2SP's tlog-witness, without the HTTP.
pub struct Witness {
    /// Holds each log's latest cosigned checkpoint, named for the hash of its origin.
    folder: Folder,
    keys: Vec<LogKey>,
    logs: Vec<Policy>,
    /// The folder's lock. Comparing and storing are one step, or two requests could move a log backwards.
    turn: Mutex<Claim>,
}

/// What to send back over HTTP.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answer {
    /// 200, or why not.
    pub status: u16,
    /// The body's Content-Type.
    pub content_type: &'static str,
    /// Signature lines, the size to retry from, or a reason.
    pub body: String,
}

impl Answer {
    fn new(status: u16, body: String) -> Self {
        let content_type =
            if status == 409 { "text/x.tlog.size" } else { "text/plain; charset=utf-8" };
        Self { status, content_type, body }
    }

    fn refusal(status: u16, why: impl fmt::Display) -> Self {
        Self::new(status, format!("{why}\n"))
    }
}

impl Witness {
    /// Cosigns with each key, for the logs of each policy. The folder is made if need be, and must never be
    /// restored from a backup: it is the witness's memory.
    pub fn open(folder: impl AsRef<Path>, keys: &[LogKey], logs: &[Policy]) -> Result<Self> {
        let folder = folder.as_ref();
        if keys.is_empty() {
            return Err(Error::argument("a witness needs a key"));
        }
        for key in keys {
            key.verifier_key().require_witness()?;
            // A cosignature under the log's own name is a log's signature.
            if logs.iter().any(|log| log.keys_of(key.name()).next().is_some()) {
                return Err(Error::argument(
                    "a witness's key cannot be named as one of its logs is",
                ));
            }
        }
        lattisign_files::create_folder(folder).map_err(|cause| cannot("create", folder, cause))?;
        let turn = Mutex::new(Claim::new(folder)?);
        Ok(Self { folder: Folder(folder.into()), keys: keys.into(), logs: logs.into(), turn })
    }

    /// Answers `POST add-checkpoint`. An error is the witness's own failure, for status 500.
    pub fn add_checkpoint(&self, body: &[u8]) -> Result<Answer> {
        let Request { old, proof, mut checkpoint } = match self.admit(body) {
            Ok(request) => request,
            Err(refusal) => return Ok(refusal),
        };
        let name = hex(&digest(&[checkpoint.origin().as_bytes()]));
        let turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
        turn.require_at(&self.folder.0)?;
        let stored = self.checkpoint(&name)?.map_or(Head::empty(), |stored| stored.statement.head);
        if old != stored.size {
            return Ok(Answer::refusal(409, stored.size));
        }
        if !checkpoint.statement.head.extends(&stored, &proof) {
            return Ok(Answer::refusal(422, "the checkpoint does not extend the last one"));
        }
        let mut lines = Vec::new();
        for key in &self.keys {
            lines.extend(key.sign(&checkpoint.statement, now())?);
        }
        if lines.is_empty() {
            return Ok(Answer::refusal(
                400,
                "ML-DSA cannot cosign extension lines or so long an origin",
            ));
        }
        let answer = Answer::new(200, lines.iter().map(ToString::to_string).collect());
        checkpoint.lines.extend(lines);
        let path = self.folder.0.join(name);
        lattisign_files::write_together(
            &[(&path, checkpoint.to_string().as_bytes(), Access::Shared)],
            true,
        )
        .map_err(|error| cannot("write", &path, error.cause))?;
        Ok(answer)
    }

    /// The latest that was cosigned for the log whose origin has this SHA-256, in lowercase hex.
    pub fn checkpoint(&self, origin_hash: &str) -> Result<Option<Checkpoint>> {
        let is_hex = origin_hash.bytes().all(|c| matches!(c, b'0'..=b'9' | b'a'..=b'f'));
        if origin_hash.len() != 64 || !is_hex {
            return Ok(None);
        }
        let text = self.folder.read(origin_hash, MAX_TEXT_LEN)?;
        let checkpoint = text.map(|text| Checkpoint::parse(&text)).transpose();
        checkpoint.map_err(|error| error.at(self.folder.name(origin_hash)))
    }

    /// Keeps only one signature for each trusted key, so that nobody can make us publish more.
    fn admit(&self, body: &[u8]) -> Result<Request, Answer> {
        let mut request = Request::parse(body).map_err(|why| Answer::refusal(400, why))?;
        let Checkpoint { statement, lines } = &request.checkpoint;
        let keys = Vec::from_iter(self.logs.iter().flat_map(|log| log.keys_of(&statement.origin)));
        if keys.is_empty() {
            return Err(Answer::refusal(404, "this witness does not know that log"));
        }
        let mut trusted = Vec::new();
        for key in keys {
            key.signed(statement, lines).map_err(|why| Answer::refusal(403, why))?;
            trusted.extend(lines.iter().find(|line| key.claims(line)).cloned());
        }
        if trusted.is_empty() {
            return Err(Answer::refusal(
                403,
                "no key that this witness trusts signed the checkpoint",
            ));
        }
        if request.old > statement.head.size {
            return Err(Answer::refusal(400, "the old size exceeds the checkpoint's"));
        }
        request.checkpoint.lines = trusted;
        Ok(request)
    }
}

impl fmt::Debug for Witness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Witness").field("keys", &self.keys).finish_non_exhaustive()
    }
}
