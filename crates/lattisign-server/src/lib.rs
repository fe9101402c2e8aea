//! The service behind `lattisign serve`: the signing part of Vault's and OpenBao's Transit API.
//!
//! Its routes and files are stable, and `docs/service.md` describes them. This Rust API is not.

#![forbid(unsafe_code)]

// Each module uses only those above it.
mod limits;
mod signals;
mod watched;
mod workers;

mod share;

mod log;

mod store;

mod auth;

mod http;

mod transit;

mod tlog;

mod routes;

use std::io::ErrorKind;
use std::net::TcpListener;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
pub use auth::Tokens;
pub use http::Tls;
pub use lattisign_transit::wire::Mount;
pub use log::Log;
pub use signals::survive_signals;
pub use store::{Store, StoreOptions};
pub use tlog::{Trail, Transparency};
pub use tracing::Level;
pub use transit::fuzzing::answer;
pub use watched::{Occasion, Watched};

use crate::routes::Service;
use crate::workers::{NO_THREADS, Workers};

/// What to serve, and to whom.
pub struct Options {
    /// Where to serve.
    pub listener: TcpListener,
    /// Where the Transit routes are.
    pub mount: Mount,
    /// The keys.
    pub store: Store,
    /// Who may use them.
    pub tokens: Watched<Tokens>,
    /// Nothing for plain HTTP.
    pub tls: Option<Watched<Tls>>,
    /// Logs to keep, and others to witness.
    pub transparency: Transparency,
    /// Whether single requests share the lanes. Only the benchmark says no.
    pub coalesce: bool,
}

/// Serves until SIGTERM or Ctrl-C, and then finishes the requests that are under way.
pub fn serve(options: Options) -> Result<()> {
    let Options { listener, mount, store, tokens, tls, transparency, coalesce } = options;
    let service = Arc::new(Service::start(mount, store, tokens, transparency, coalesce)?);
    let tls = tls.map(Arc::new);
    // A disk that hangs under the keys must not keep a token from being revoked.
    let reader = Workers::start(1)?;
    let runtime = tokio::runtime::Runtime::new().map_err(|error| match error.kind() {
        ErrorKind::WouldBlock => anyhow!(error).context(NO_THREADS),
        _ => anyhow!(error).context("cannot start the service"),
    })?;
    // A large folder's lines must not crowd out the one that says where we listen.
    log::flush();
    let result = runtime.block_on(async {
        tokio::spawn(watch_the_folder(service.clone()));
        tokio::spawn(watch_the_settings(reader, service.clone(), tls.clone()));
        let stop = signals::stop_signal().context("cannot watch for signals")?;
        let scheme = if tls.is_some() { "https" } else { "http" };
        let url = format!("{scheme}://{}", listener.local_addr()?);
        let keys = service.store.keys().len();
        let read_only = service.store.is_read_only();
        tracing::info!(url, mount = %service.mount, keys, read_only, backend = lattisign::backend()?, "listening");
        let counts = service.metrics.connections.clone();
        let served = http::serve(listener, tls, routes::router(service.clone()), counts, stop).await;
        if let Some(audit) = &service.audit {
            let _ = tokio::time::timeout(limits::LINGER, audit.publish()).await;
        }
        served
    });
    // Nothing waits for a disk that may hang. Files are whole or absent, wherever we stop.
    runtime.shutdown_timeout(limits::LINGER);
    result
}

async fn watch_the_folder(service: Arc<Service>) {
    loop {
        tokio::time::sleep(limits::REFRESH_EVERY).await;
        // The keys in memory go on serving.
        if let Err(error) = service.on_disk(Store::refresh).await {
            tracing::error!("{error:#}");
        }
    }
}

async fn watch_the_settings(
    reader: Workers,
    service: Arc<Service>,
    tls: Option<Arc<Watched<Tls>>>,
) {
    loop {
        tokio::time::sleep(limits::REFRESH_EVERY).await;
        let service = service.clone();
        let tls = tls.clone();
        let refresh = move || {
            service.tokens.refresh("the tokens", Tokens::succeed);
            tls.inspect(|tls| tls.refresh("the certificate", |_, _| {}));
        };
        if let Err(error) = reader.run(refresh).await {
            tracing::error!("{error:#}");
        }
    }
}
