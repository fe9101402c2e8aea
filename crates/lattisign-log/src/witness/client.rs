//! Asking a policy's witnesses to cosign.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use lattisign_fetch::{Client, Reply};

use super::request::Request;
use crate::error::{Error, ErrorKind, Result};
use crate::note::checkpoint::Checkpoint;
use crate::note::key::VerifierKey;
use crate::note::policy::Policy;
use crate::note::signature::{Line, MAX_LINES};
use crate::note::spelling::{self, quoted};
use crate::reader::tree::Tree;
use crate::tree::tiles::Tiles;

const PATIENCE: Duration = Duration::from_secs(5);
/// How long a witness that failed is left out, unless the quorum needs it.
const REST: Duration = Duration::from_secs(30);
const MAX_ANSWER_LEN: usize = 64 << 10;
/// Others may bring a witness forward between two of our requests.
const TRIES: usize = 3;

pub(crate) struct Witnesses {
    pub(crate) policy: Policy,
    all: Vec<Remote>,
}

/// One URL, which may answer for several keys.
struct Remote {
    client: Client,
    url: String,
    keys: Vec<VerifierKey>,
    /// What it last cosigned, as far as we know.
    size: u64,
    failed: Option<Instant>,
}

impl Witnesses {
    pub(crate) fn new(policy: &Policy) -> Result<Self> {
        // The log's own signature is a line too.
        if policy.witnesses().count() >= MAX_LINES {
            return Err(Error::argument("the policy gives URLs for more than 99 witnesses"));
        }
        let mut all: Vec<Remote> = Vec::new();
        for (key, url) in policy.witnesses() {
            if let Some(remote) = all.iter_mut().find(|remote| remote.url == url) {
                remote.keys.push(key.clone());
                continue;
            }
            let client = Client::new(url, PATIENCE).map_err(|why| {
                Error::argument(format!("the witness {}: {why}", quoted(key.name())))
            })?;
            all.push(Remote {
                client,
                url: url.into(),
                keys: [key.clone()].into(),
                size: 0,
                failed: None,
            });
        }
        if !policy.is_met_by(|_, url| Ok(url.is_some()))? {
            return Err(Error::argument(
                "the policy gives URLs for too few witnesses to meet its quorum",
            ));
        }
        Ok(Self { policy: policy.clone(), all })
    }

    /// `tree` is the checkpoint's. An `Invalid` error is a witness's word that the log has forked.
    pub(crate) fn cosign(&mut self, checkpoint: &Checkpoint, tree: Tree) -> Result<Checkpoint> {
        let tree = Mutex::new(tree);
        let mut cosigned = checkpoint.clone();
        let mut failures = Vec::new();
        let is_resting = |remote: &&mut Remote| remote.failed.is_some_and(|at| at.elapsed() < REST);
        let (resting, ready): (Vec<_>, Vec<_>) = self.all.iter_mut().partition(is_resting);
        for round in [ready, resting] {
            for answer in ask_together(round, checkpoint, &tree) {
                match answer {
                    Ok(lines) => cosigned.lines.extend(lines),
                    Err(fork) if fork.kind() == ErrorKind::InvalidSignature => {
                        return Err(fork);
                    }
                    Err(why) => failures.push(why.to_string()),
                }
            }
            if self.policy.is_witnessed(&cosigned)? {
                return Ok(cosigned);
            }
        }
        let why = format!(
            "too few witnesses cosigned, so the records are stored but not yet published ({})",
            failures.join("; ")
        );
        Err(Error::new(ErrorKind::Unwitnessed, why))
    }
}

/// An error is `Invalid` only if the witness knows of a checkpoint that ours contradicts.
type Answer = Result<Vec<Line>>;

fn failure(why: impl ToString) -> Error {
    Error::new(ErrorKind::Environment, why.to_string())
}

fn ask_together(
    remotes: Vec<&mut Remote>,
    checkpoint: &Checkpoint,
    tree: &Mutex<Tree>,
) -> Vec<Answer> {
    thread::scope(|scope| {
        let threads = Vec::from_iter(remotes.into_iter().map(|remote| {
            thread::Builder::new().spawn_scoped(scope, move || {
                let answer = remote.ask(checkpoint, tree);
                remote.failed = answer.is_err().then(Instant::now);
                answer.map_err(|why| why.at(&remote.url))
            })
        }));
        let join = |thread: std::io::Result<thread::ScopedJoinHandle<Answer>>| {
            let thread = thread.map_err(|why| failure(why).at("cannot start a thread"))?;
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        threads.into_iter().map(join).collect()
    })
}

impl Remote {
    fn ask(&mut self, checkpoint: &Checkpoint, tree: &Mutex<Tree>) -> Answer {
        let size = checkpoint.size();
        for _ in 0..TRIES {
            let proof =
                tree.lock().unwrap_or_else(PoisonError::into_inner).consistency(self.size, size);
            let proof = proof.map_err(failure)?;
            let request = Request { old: self.size, proof, checkpoint: checkpoint.clone() };
            let reply =
                self.client.post("add-checkpoint", request.to_string().as_bytes(), MAX_ANSWER_LEN);
            let Reply { status, body } = reply.map_err(failure)?;
            match status {
                200 => {
                    self.size = size;
                    return self.cosignatures(checkpoint, &body);
                }
                409 => self.size = size_to_retry_from(&body, size)?,
                403 => return Err(failure("it does not trust this log's key, or is no witness")),
                404 => return Err(failure("it does not know this log, or is no witness")),
                422 => {
                    return Err(Error::invalid(
                        "it has seen another history of this log: stop writing here",
                    ));
                }
                _ => return Err(failure(format!("it answers with status {status}"))),
            }
        }
        Err(failure("it keeps changing the size that it has"))
    }

    /// One line for each of our keys that signed.
    fn cosignatures(&self, checkpoint: &Checkpoint, body: &[u8]) -> Answer {
        let lines = spelling::text(body).and_then(Line::parse_all);
        let lines = lines.map_err(|why| failure(why).at("its answer is malformed"))?;
        let mut kept = Vec::new();
        for key in &self.keys {
            let Some(line) = lines.iter().find(|line| key.claims(line)) else { continue };
            match key.signed(&checkpoint.statement, core::slice::from_ref(line)) {
                Ok(Some(1..)) => kept.push(line.clone()),
                Ok(_) => return Err(failure("its signature has no time")),
                Err(why) => return Err(failure(why)),
            }
        }
        if kept.is_empty() {
            Err(failure("it signs with a key that is not the policy's"))
        } else {
            Ok(kept)
        }
    }
}

fn size_to_retry_from(body: &[u8], size: u64) -> Result<u64> {
    let text = str::from_utf8(body.trim_ascii_end()).ok();
    match text.and_then(spelling::number) {
        Some(seen) if seen <= size => Ok(seen),
        Some(seen) => Err(Error::invalid(format!(
            "it has seen this log at size {seen}, so this is an old copy: stop writing here"
        ))),
        None => Err(failure("its answer is malformed: it is not a size")),
    }
}
