//! Health, metrics, and what a token may ask about itself.

use std::time::SystemTime;

use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde_json::json;

use super::Call;
use crate::metrics::CONTENT_TYPE;
use crate::tokens::{Grant, Operation};
use crate::transit::{Failure, envelope, json_response};

pub fn health(call: &Call) -> Response {
    let health = json!({
        "initialized": true,
        "sealed": false,
        "standby": false,
        "read_only": call.service.store.is_read_only(),
        "server_time_utc": SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs(),
        "version": concat!("lattisign ", env!("CARGO_PKG_VERSION")),
    });
    json_response(health.to_string())
}

pub fn metrics(call: &Call) -> Result<Response, Failure> {
    let text = call.service.metrics.render(&call.service.store).map_err(Failure::internal)?;
    Ok(([(header::CONTENT_TYPE, CONTENT_TYPE)], text).into_response())
}

/// Vault would echo the token as `id`. We do not.
pub fn lookup_self(grant: &Grant) -> Response {
    let allowed = Operation::ALL.into_iter().filter(|&operation| grant.allows(operation));
    let data = json!({
        "display_name": format!("line-{}", grant.line),
        "policies": Vec::from_iter(allowed.map(Operation::name)),
        "expire_time": null,
        "renewable": false,
        "ttl": 0,
        "type": "service",
    });
    json_response(envelope::of_value(&data, &[]))
}
