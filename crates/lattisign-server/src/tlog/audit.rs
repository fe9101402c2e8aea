//! The audit trail: a record of each signature, in a log that nothing else adds to.

use std::mem::take;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result};
use lattisign_transit::wire::{Form, Name};
use serde::Serialize;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use super::Trail;
use super::committer::RETRY;
use crate::auth::Grant;
use crate::http::Failure;
use crate::limits;
use crate::transit::Made;
use crate::workers::NO_THREADS;

/// The way to the trail's thread. All the requests that arrive during one sync share the next.
pub struct Audit {
    jobs: SyncSender<Job>,
    /// For records that wait. A client that leaves gives back its memory's loan, and its records stay.
    room: Arc<Semaphore>,
}

struct Job {
    /// With none, it asks for the journal to be published now.
    records: Vec<Vec<u8>>,
    /// This is dropped on failure.
    done: oneshot::Sender<()>,
    _room: OwnedSemaphorePermit,
}

/// One line of JSON. This is a stored format.
#[derive(Serialize)]
struct Record<'a> {
    lattisign_audit: u32,
    time: &'a str,
    token: &'a str,
    key: &'a str,
    version: u32,
    mu: String,
}

impl Audit {
    pub fn start(trail: Trail) -> Result<Self> {
        let (jobs, waiting) = mpsc::sync_channel(limits::LOG_WAITING);
        thread::Builder::new().spawn(move || work(trail, &waiting)).context(NO_THREADS)?;
        Ok(Self { jobs, room: Semaphore::new(limits::AUDIT_WAITING).into() })
    }

    pub fn record(&self, grant: &Grant, key: &Name, made: &Made) -> Result<Receipt, Failure> {
        let time = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
        let records = made.mus.iter().map(|mu| Record {
            lattisign_audit: 1,
            time: &time,
            token: &grant.name,
            key: key.as_str(),
            version: made.version,
            mu: Form::Standard.text(mu.as_bytes()),
        });
        let records =
            records.map(|record| serde_json::to_vec(&record).expect("its keys are strings"));
        self.submit(records.collect())
    }

    /// For before a stop. What it fails to publish, the next start does.
    pub async fn publish(&self) -> Result<(), Failure> {
        self.submit(Vec::new())?.durable().await
    }

    fn submit(&self, records: Vec<Vec<u8>>) -> Result<Receipt, Failure> {
        let (done, outcome) = oneshot::channel();
        let room = self.room.clone().try_acquire_many_owned(records.len() as u32);
        let _room = room.map_err(|_| Failure::busy())?;
        self.jobs.try_send(Job { records, done, _room }).map_err(|_| Failure::busy())?;
        Ok(Receipt(Some(outcome)))
    }
}

/// For records that are on their way to the disk.
#[must_use]
pub struct Receipt(Option<oneshot::Receiver<()>>);

impl Receipt {
    pub const NOT_NEEDED: Self = Self(None);

    /// Their signatures may leave only if this succeeds.
    pub async fn durable(self) -> Result<(), Failure> {
        let Some(outcome) = self.0 else { return Ok(()) };
        let failure =
            |_| Failure::internal("the audit trail cannot be written, so nothing is signed");
        outcome.await.map_err(failure)
    }
}

fn work(mut trail: Trail, waiting: &Receiver<Job>) {
    let mut due = Instant::now();
    let mut failure = None;
    loop {
        let wait = match trail.is_published() {
            true => Duration::MAX,
            false => due.saturating_duration_since(Instant::now()),
        };
        let first = match waiting.recv_timeout(wait) {
            Err(RecvTimeoutError::Disconnected) => return,
            first => first.ok(),
        };
        let jobs = first.into_iter().chain(waiting.try_iter().take(limits::LOG_WAITING));
        let (flushes, additions): (Vec<_>, Vec<_>) = jobs.partition(|job| job.records.is_empty());
        let is_busy = additions.len() > 1;
        let next_sync = Instant::now() + limits::AUDIT_GATHER;
        if !additions.is_empty() {
            settle(additions, &mut failure, |records| trail.add(records));
        }
        if is_busy {
            thread::sleep(next_sync.saturating_duration_since(Instant::now()));
        }
        if !flushes.is_empty() || Instant::now() >= due {
            settle(flushes, &mut failure, |_| trail.publish());
            due = Instant::now() + if failure.is_none() { limits::AUDIT_LAG } else { RETRY };
        }
    }
}

/// A failure that lasts is logged once.
fn settle(
    mut jobs: Vec<Job>,
    failure: &mut Option<String>,
    store: impl FnOnce(Vec<Vec<u8>>) -> Result<()>,
) {
    let records = jobs.iter_mut().flat_map(|job| take(&mut job.records)).collect();
    let latest = store(records).err().map(|error| format!("{error:#}"));
    match &latest {
        _ if latest == *failure => {}
        Some(cause) => tracing::error!("the audit trail: {cause}"),
        None => tracing::info!("the audit trail can be written again"),
    }
    *failure = latest;
    if failure.is_none() {
        jobs.into_iter().for_each(|job| _ = job.done.send(()));
    }
}
