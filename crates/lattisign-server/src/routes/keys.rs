//! Making keys, reading them, and changing their versions.

use axum::body::Body;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use serde_json::json;

use super::{Call, Reply};
use crate::http::{Failure, Loan, json_response};
use crate::limits;
use crate::store::{Name, Store};
use crate::transit::envelope::Envelope;
use crate::transit::keys::{
    Page, check_rotation, describe, described_len, parse_config, parse_creation, parse_import,
    public_keys,
};

pub async fn create(call: Call, body: Body) -> Reply {
    let (algorithm, mut warnings) = parse_creation(&read_for_writing(&call, body).await?)?;
    let room = Room::reserve(&call)?;
    let (key, is_new) = call.on_disk(move |store, name| store.create(name, algorithm)).await?;
    if !is_new {
        let existing = key.algorithm().map_err(Failure::internal)?;
        if existing != algorithm {
            return Err(Failure::bad(format!(
                "key {} already exists, and is {existing}",
                key.name
            )));
        }
        warnings.push(format!("key {} already existed", key.name));
    }
    room.fill(move || describe(&key, warnings)).await
}

pub async fn rotate(call: Call, body: Body) -> Reply {
    let body = read_for_writing(&call, body).await?;
    let algorithm = call.key().await?.and_then(|key| key.algorithm().ok());
    let warnings = check_rotation(&body, algorithm)?;
    let room = Room::reserve(&call)?;
    let key = call.on_disk(Store::rotate).await?.ok_or(Failure::bad("key not found"))?;
    room.fill(move || describe(&key, warnings)).await
}

pub async fn import(call: Call, body: Body) -> Reply {
    let (public, warnings) = parse_import(&read_for_writing(&call, body).await?)?;
    let room = Room::reserve(&call)?;
    let key = call.on_disk(move |store, name| store.import(name, &public)).await?;
    room.fill(move || describe(&key, warnings)).await
}

pub async fn config(call: Call, body: Body) -> Reply {
    let (oldest, warnings) = parse_config(&read_for_writing(&call, body).await?)?;
    let room = Room::reserve(&call)?;
    let key = match oldest {
        Some(oldest) => call.on_disk(move |store, name| store.retire(name, oldest)).await?,
        None => call.key().await?,
    };
    let key = key.ok_or(Failure::bad("key not found"))?;
    room.fill(move || describe(&key, warnings)).await
}

pub async fn export(call: Call, _: Body) -> Reply {
    let key = call.key().await?.ok_or(Failure::not_found())?;
    let version = call.version.clone();
    Room::reserve(&call)?.fill(move || public_keys(&key, version.as_deref())).await
}

pub async fn read(call: Call, _: Body) -> Reply {
    let key = call.key().await?.ok_or(Failure::not_found())?;
    Room::reserve(&call)?.fill(move || describe(&key, Vec::new())).await
}

pub fn is_list_query(name: &str, value: &str) -> bool {
    matches!((name, value), ("list", "true" | "True" | "1") | ("after" | "limit", _))
}

pub async fn list(call: Call, body: Body) -> Reply {
    let grant = call.grant()?;
    let (body, _) = call.read(body, limits::SMALL_BODY).await?;
    let page = Page::parse(&body, |name| call.query_value(name))?;
    let keys = call.service.store.keys();
    let names = keys.keys().skip_while(|name| name.as_str() <= page.after.as_str());
    let names = names.filter(|name| grant.covers(name)).take(page.limit);
    let names = Vec::from_iter(names.map(Name::as_str));
    if names.is_empty() {
        return Err(Failure::not_found());
    }
    Ok(json_response(Envelope::new(json!({ "keys": names }), &page.warnings).to_json(0)))
}

pub async fn jwks(call: Call, _: Body) -> Reply {
    let key = call.key().await?.ok_or(Failure::not_found())?;
    // An empty set would replace a client's good copy.
    if !key.live().any(|(_, version)| version.contents.is_ok()) {
        let damage = key.damage().last().map_or("the key has no live version", String::as_str);
        return Err(Failure::internal(damage));
    }
    // A new version signs at once, so a cached set could lack its key.
    let headers = [(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, "no-cache")];
    Ok((headers, key.jwks().clone()).into_response())
}

async fn read_for_writing(call: &Call, body: Body) -> Result<Vec<u8>, Failure> {
    call.name()?;
    if call.service.store.is_read_only() {
        let message =
            "this server is read-only: create and change keys on the one that writes the folder";
        return Err(Failure::new(StatusCode::METHOD_NOT_ALLOWED, message));
    }
    Ok(call.read(body, limits::SMALL_BODY).await?.0)
}

/// Memory for a reply that lists a key's versions, which may be megabytes. It is taken before any change is made.
struct Room<'a> {
    call: &'a Call,
    /// Nothing for a small reply.
    loan: Option<Loan>,
}

impl<'a> Room<'a> {
    fn reserve(call: &'a Call) -> Result<Self, Failure> {
        let len = call.service.store.get(call.name()?).map_or(0, |key| described_len(&key));
        if len <= limits::SMALL_BODY {
            return Ok(Self { call, loan: None });
        }
        let mut loan = Loan::default();
        call.budget().lend(&mut loan, len.min(limits::TOKEN_MEMORY))?;
        Ok(Self { call, loan: Some(loan) })
    }

    async fn fill(
        self,
        write: impl FnOnce() -> Result<Vec<u8>, Failure> + Send + 'static,
    ) -> Reply {
        match self.loan {
            Some(loan) => Ok(json_response(loan.carry(self.call.on_core(write).await?))),
            None => write().map(json_response),
        }
    }
}
