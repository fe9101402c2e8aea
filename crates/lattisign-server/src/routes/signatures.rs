//! Signing and verifying: a small single request joins its key's queue, and any other gets a core.

use axum::body::Body;

use super::{Call, Reply};
use crate::auth::Operation;
use crate::http::{Failure, json_response};
use crate::limits;
use crate::store::Key;
use crate::tlog::Receipt;
use crate::transit::{Answer, Made, Request, sign, verify};

/// A batch's signatures, raw and as text, at the largest level. Verifying needs much less.
const MEMORY_PER_SIGNATURE: usize = 11 * 1024;
const MEMORY_PER_VERDICT: usize = 1024;

pub async fn sign(call: Call, body: Body) -> Reply {
    let missing = "signing key not found";
    respond(
        call,
        body,
        Operation::Sign,
        missing,
        sign_coalesced,
        sign::direct,
        MEMORY_PER_SIGNATURE,
    )
    .await
}

pub async fn verify(call: Call, body: Body) -> Reply {
    let missing = "signature verification key not found";
    respond(
        call,
        body,
        Operation::Verify,
        missing,
        verify_coalesced,
        verify::direct,
        MEMORY_PER_VERDICT,
    )
    .await
}

/// The record goes to the disk while the signature is being made.
async fn sign_coalesced(call: &Call, key: &Key, request: &Request<'_>) -> Result<Answer, Failure> {
    let (made, signing) = sign::coalesced(key, request)?;
    let receipt = record(call, Some(&made))?;
    let answer = signing.await?;
    receipt.durable().await.map(|()| answer)
}

async fn verify_coalesced(_: &Call, key: &Key, request: &Request<'_>) -> Result<Answer, Failure> {
    verify::coalesced(key, request).await
}

async fn respond(
    call: Call,
    body: Body,
    operation: Operation,
    missing: &'static str,
    coalesced: impl AsyncFnOnce(&Call, &Key, &Request<'_>) -> Result<Answer, Failure>,
    direct: fn(&Key, &Request) -> Result<Answer, Failure>,
    memory_per_item: usize,
) -> Reply {
    let service = &call.service;
    let (bytes, mut loan) = call.read(body, limits::BODY).await?;
    // Only now, or a slow body could keep a retired key in use.
    let key = call.key().await?.ok_or(Failure::bad(missing))?;
    let mut items = None;
    if bytes.len() <= limits::SMALL_BODY {
        let request = Request::parse(&bytes, call.hash.as_deref(), operation)?;
        if !request.is_batch() {
            let answer = match service.coalesce {
                true => coalesced(&call, &key, &request).await?,
                false => direct(&key, &request)?,
            };
            return release(&call, answer).await.map(json_response);
        }
        items = Some(request.len());
    }

    // Borrowing before the wait for a core is what bounds that wait.
    let items = items.unwrap_or_else(|| most_items(&bytes, memory_per_item));
    call.budget().lend(&mut loan, items * memory_per_item)?;
    let hash = call.hash.clone();
    let work = move || {
        let request = Request::parse(&bytes, hash.as_deref(), operation)?;
        direct(&key, &request).map(|answer| (answer, loan))
    };
    let (answer, loan) = call.on_core(work).await?;
    Ok(json_response(loan.carry(release(&call, answer).await?)))
}

/// Each item has a brace of its own. A body that outweighs a full batch's memory is not worth searching.
fn most_items(body: &[u8], memory_per_item: usize) -> usize {
    if body.len() > 2 * limits::BATCH * memory_per_item {
        return limits::BATCH;
    }
    memchr::memchr_iter(b'{', body).take(limits::BATCH).count()
}

/// The answer's body, once its signatures are on record.
async fn release(call: &Call, answer: Answer) -> Result<Vec<u8>, Failure> {
    record(call, answer.made.as_ref())?.durable().await?;
    call.service.metrics.count_items(answer.tally);
    Ok(answer.body)
}

fn record(call: &Call, made: Option<&Made>) -> Result<Receipt, Failure> {
    match call.service.audit.as_ref().zip(made) {
        Some((audit, made)) => audit.record(call.grant()?, call.name()?, made),
        None => Ok(Receipt::NOT_NEEDED),
    }
}
