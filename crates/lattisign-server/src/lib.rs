//! The service behind `lattisign serve`: the signing part of Vault's and OpenBao's Transit API.
//!
//! Its routes and files are stable, and `docs/service.md` describes them. This Rust API is not.

#![forbid(unsafe_code)]

mod budget;
mod connections;
mod disk;
mod folder;
mod issued;
mod key;
mod limits;
mod loader;
mod log;
mod metrics;
mod mount;
mod routes;
mod signals;
mod store;
mod tls;
mod tokens;
mod transit;
mod workers;

use std::io::ErrorKind;
use std::net::TcpListener;
use std::sync::Arc;

use anyhow::{Result, anyhow};
pub use log::Log;
pub use mount::Mount;
pub use signals::survive_signals;
pub use store::{Store, StoreOptions};
pub use tls::Tls;
pub use tokens::Tokens;
pub use tracing::Level;
pub use transit::answer;

use crate::budget::Budget;
use crate::metrics::Metrics;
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
    pub tokens: Tokens,
    /// Nothing for plain HTTP.
    pub tls: Option<Tls>,
    /// Whether single requests share the lanes. Only the benchmark says no.
    pub coalesce: bool,
}

/// What the routes share.
struct Service {
    mount: Mount,
    store: Store,
    tokens: Tokens,
    coalesce: bool,
    budget: Budget,
    metrics: Metrics,
    /// For batches and large bodies.
    cores: Workers,
    /// One thread, which reads and writes the folder.
    disk: Workers,
    /// A read-only server's, to look for a key's next version without waiting for `disk`.
    lookups: Option<Workers>,
}

/// Serves until SIGTERM or Ctrl-C, and then finishes the requests that are under way.
pub fn serve(options: Options) -> Result<()> {
    let Options { listener, mount, store, tokens, tls, coalesce } = options;
    let lookups = store.is_read_only().then(|| Workers::start(limits::LOOKUP_THREADS));
    let service = Arc::new(Service {
        mount,
        store,
        tokens,
        coalesce,
        budget: Budget::new(),
        metrics: Metrics::new(),
        cores: Workers::start(std::thread::available_parallelism().map_or(1, usize::from))?,
        disk: Workers::start(1)?,
        lookups: lookups.transpose()?,
    });
    let runtime = tokio::runtime::Runtime::new().map_err(|error| match error.kind() {
        ErrorKind::WouldBlock => anyhow!(error).context(NO_THREADS),
        _ => anyhow!(error).context("cannot start the service"),
    })?;
    // A large folder's lines must not crowd out the one that says where we listen.
    log::flush();
    let result = runtime.block_on(async {
        tokio::spawn(watch_the_folder(service.clone()));
        connections::serve(listener, tls, service).await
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

impl Service {
    /// Waits for its turn at the folder. Once begun, `work` finishes even if the caller leaves.
    async fn on_disk<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Store) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let service = self.clone();
        self.disk.run(move || work(&service.store)).await?
    }
}
