//! The service behind `lattisign serve`: the signing part of Vault's and OpenBao's Transit API.
//!
//! Its routes and files are stable, and `docs/service.md` describes them. This Rust API is not.

#![forbid(unsafe_code)]

mod budget;
mod connections;
mod disk;
mod folder;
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
use tokio::sync::Mutex;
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
    /// Work on the folder waits here, and not on a thread each.
    turn_at_disk: Arc<Mutex<()>>,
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
    let (budget, metrics, turn_at_disk) = (Budget::new(), Metrics::new(), Arc::default());
    let service = Arc::new(Service { store, turn_at_disk, tokens, coalesce, budget, metrics });
    let runtime = tokio::runtime::Runtime::new().context("cannot start the service's threads")?;
    let result = runtime.block_on(async {
        tokio::spawn(watch_the_folder(service.clone()));
        connections::serve(listener, tls, service).await
    });
    // A hung disk must not keep us past the drain. Files are whole or absent, wherever we stop.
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

impl Service {
    /// Waits for its turn at the folder. Once begun, `work` finishes even if the caller leaves.
    async fn on_disk<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Store) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (service, turn) = (self.clone(), self.turn_at_disk.clone().lock_owned().await);
        tokio::task::spawn_blocking(move || (work(&service.store), turn).0).await?
    }
}
