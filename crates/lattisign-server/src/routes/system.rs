//! What Vault's clients ask about the server, its metrics, and what a token may ask about itself.

use std::time::SystemTime;

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::Call;
use crate::metrics::CONTENT_TYPE;
use crate::tokens::{Grant, Operation};
use crate::transit::{Failure, envelope, json_response};

const VERSION: &str = concat!("lattisign ", env!("CARGO_PKG_VERSION"));

/// Of the codes that a caller may choose, only the one for an active server ever applies.
pub fn health(call: &Call) -> Result<Response, Failure> {
    let status =
        call.query_value("activecode").map_or(Some(StatusCode::OK), |code| code.parse().ok());
    let status = status.filter(|status| !status.is_informational());
    let status = status.ok_or(Failure::bad("activecode must be an HTTP status, from 200 up"))?;
    let health = json!({
        "initialized": true,
        "sealed": false,
        "standby": false,
        "read_only": call.service.store.is_read_only(),
        "server_time_utc": SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs(),
        "version": VERSION,
    });
    Ok((status, json_response(health.to_string())).into_response())
}

/// As a Vault that one share has unsealed.
pub fn seal_status() -> Response {
    let status = json!({
        "type": "shamir",
        "initialized": true,
        "sealed": false,
        "t": 1,
        "n": 1,
        "progress": 0,
        "nonce": "",
        "version": VERSION,
        "build_date": "",
        "migration": false,
        "recovery_seal": false,
        "storage_type": "file",
    });
    json_response(status.to_string())
}

pub fn init() -> Response {
    json_response(r#"{"initialized":true}"#)
}

/// As a Vault that is in no cluster.
pub fn leader() -> Response {
    let leader = json!({
        "ha_enabled": false,
        "is_self": false,
        "active_time": "0001-01-01T00:00:00Z",
        "leader_address": "",
        "leader_cluster_address": "",
        "performance_standby": false,
        "performance_standby_last_remote_wal": 0,
    });
    json_response(leader.to_string())
}

pub fn mounts(call: &Call) -> Response {
    let path = format!("{}/", call.service.mount);
    let mount = json!({
        "type": "transit",
        "description": "ML-DSA signing",
        "accessor": "transit_00000000",
        "config": {"default_lease_ttl": 0, "force_no_cache": false, "max_lease_ttl": 0},
        "external_entropy_access": false,
        "local": false,
        "options": null,
        "seal_wrap": false,
    });
    let reply = envelope::of_value(&json!({ &path: mount }), &[]);
    let mut reply: Value = serde_json::from_slice(&reply).expect("our own JSON");
    reply["mount_type"] = "system".into();
    // Vault repeats the mounts beside `data`, where older clients look.
    reply[path] = mount;
    json_response(reply.to_string())
}

pub fn metrics(call: &Call) -> Result<Response, Failure> {
    let text = call.service.metrics.render(&call.service.store).map_err(Failure::internal)?;
    Ok(([(header::CONTENT_TYPE, CONTENT_TYPE)], text).into_response())
}

pub fn lookup_self(call: &Call, grant: &Grant) -> Response {
    let allowed = Operation::ALL.into_iter().filter(|&operation| grant.allows(operation));
    let data = json!({
        // `vault login` takes the token from here.
        "id": call.token().map(String::from_utf8_lossy),
        "display_name": format!("line-{}", grant.line),
        "policies": Vec::from_iter(allowed.map(Operation::name)),
        "expire_time": null,
        "renewable": false,
        "ttl": 0,
        "type": "service",
    });
    json_response(envelope::of_value(&data, &[]))
}
