//! The service behind `lattisign serve`: the signing part of Vault's and OpenBao's Transit API.
//!
//! Its routes and files are stable, and `docs/service.md` describes them. This Rust API is not.

#![forbid(unsafe_code)]

mod budget;
mod connections;
mod disk;
mod key;
mod limits;
mod metrics;
mod routes;
mod store;
mod tls;
mod tokens;
mod transit;

use std::net::TcpListener;
use std::sync::Arc;

use anyhow::{Context, Result};
pub use store::{Store, StoreOptions};
pub use tls::Tls;
pub use tokens::Tokens;
pub use tracing::Level;
pub use transit::answer;

use crate::budget::Budget;
use crate::metrics::Metrics;

/// What to serve, and to whom.
pub struct Options {
    /// Where to serve.
    pub listener: TcpListener,
    /// The keys.
    pub store: Store,
    /// Who may use them.
    pub tokens: Tokens,
    /// Nothing for plain HTTP.
    pub tls: Option<Tls>,
    /// Whether single requests share the lanes. Only the benchmark says no.
    pub coalesce: bool,
}

/// What the routes share.
struct Service {
    store: Store,
    tokens: Tokens,
    coalesce: bool,
    budget: Budget,
    metrics: Metrics,
}

/// Sends the log to standard error, as one JSON object to a line.
pub fn start_log(level: Level) {
    let log = tracing_subscriber::fmt().json().flatten_event(true).with_target(false);
    // It fails only if the process already has a log, which then gets our events.
    let _ = log
        .log_internal_errors(false)
        .with_max_level(level)
        .with_writer(std::io::stderr)
        .try_init();
}

/// Serves until SIGTERM or Ctrl-C, and then finishes the requests that are under way.
pub fn serve(options: Options) -> Result<()> {
    let Options { listener, store, tokens, tls, coalesce } = options;
    let (budget, metrics) = (Budget::new(), Metrics::new());
    let service = Arc::new(Service { store, tokens, coalesce, budget, metrics });
    let runtime = tokio::runtime::Runtime::new().context("cannot start the service's threads")?;
    runtime.block_on(async {
        tokio::spawn(watch_the_folder(service.clone()));
        connections::serve(listener, tls, service).await
    })
}

async fn watch_the_folder(service: Arc<Service>) {
    loop {
        tokio::time::sleep(limits::REFRESH_EVERY).await;
        service.refresh().await;
    }
}

impl Service {
    /// Reads the folder again. If that fails, the keys in memory go on serving.
    async fn refresh(self: &Arc<Self>) {
        let service = self.clone();
        if let Ok(Err(error)) = tokio::task::spawn_blocking(move || service.store.refresh()).await {
            tracing::error!("{error:#}");
        }
    }
}
