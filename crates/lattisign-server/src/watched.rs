//! Settings that follow their files while the service runs.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock, Mutex, PoisonError, RwLock};

use anyhow::Result;
use lattisign_files::Stamp;
use prometheus_client::metrics::counter::Counter;

/// What was last read from some files without an error.
pub struct Watched<T> {
    current: RwLock<Arc<T>>,
    source: Option<Mutex<Source<T>>>,
}

/// When files are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    /// An error stops the service.
    Start,
    /// An error keeps what was read before.
    Reload,
}

/// For the metrics.
pub(crate) static FAILED_RELOADS: LazyLock<Counter> = LazyLock::new(Counter::default);

struct Source<T> {
    paths: Vec<PathBuf>,
    read: Box<dyn Fn(Occasion) -> Result<T> + Send>,
    loaded: Stamps,
    last_seen: Stamps,
    /// So that one fault is logged once.
    fault: Option<String>,
}

type Stamps = Vec<Option<Stamp>>;

fn stamps(paths: &[PathBuf]) -> Stamps {
    paths.iter().map(|path| Stamp::of(path)).collect()
}

impl<T> From<T> for Watched<T> {
    fn from(fixed: T) -> Self {
        Self { current: Arc::new(fixed).into(), source: None }
    }
}

impl<T> Watched<T> {
    /// Calls `read` now, and whenever the files have changed. A pipe is read only once.
    pub fn new(
        paths: Vec<PathBuf>,
        read: impl Fn(Occasion) -> Result<T> + Send + 'static,
    ) -> Result<Self> {
        let loaded = stamps(&paths);
        let first = Self::from(read(Occasion::Start)?);
        if loaded.contains(&None) {
            return Ok(first);
        }
        let last_seen = loaded.clone();
        let source = Source { paths, read: Box::new(read), loaded, last_seen, fault: None };
        Ok(Self { source: Some(source.into()), ..first })
    }

    pub(crate) fn get(&self) -> Arc<T> {
        self.current.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// A change counts once two calls have seen it. Half of a token's line could grant more than the whole.
    pub(crate) fn refresh(&self, what: &str, succeed: impl FnOnce(&mut T, &T)) {
        let Some(source) = &self.source else { return };
        let source = &mut *source.lock().unwrap_or_else(PoisonError::into_inner);
        let seen = stamps(&source.paths);
        let is_settled = std::mem::replace(&mut source.last_seen, seen.clone()) == seen;
        if !is_settled || seen == source.loaded {
            return;
        }
        // Opening a pipe would wait for ever.
        let read = match seen.contains(&None) {
            true => Err(anyhow::anyhow!("a file is gone, or is no longer a plain one")),
            false => (source.read)(Occasion::Reload),
        };
        match read {
            _ if stamps(&source.paths) != seen => {}
            Ok(mut value) => {
                succeed(&mut value, &self.get());
                *self.current.write().unwrap_or_else(PoisonError::into_inner) = value.into();
                source.loaded = seen;
                source.fault = None;
                tracing::info!("reloaded {what}");
            }
            Err(error) => {
                let fault = format!("{error:#}");
                if source.fault.as_ref() != Some(&fault) {
                    FAILED_RELOADS.inc();
                    tracing::error!("cannot reload {what}, so nothing has changed: {fault}");
                }
                source.fault = Some(fault);
            }
        }
    }
}
