//! Reading from a URL.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use lattisign_fetch::{Client, Reply};

use super::{CHECKPOINT, Files};
use crate::error::{Error, ErrorKind, Result};

const PATIENCE: Duration = Duration::from_secs(30);
/// For an error page, or for what gzip adds to bytes that it cannot shrink.
const SLACK: usize = 64 << 10;

type Fetched = Result<Option<Vec<u8>>>;

pub(super) struct Web {
    client: Client,
    ahead: Mutex<BTreeMap<String, Fetched>>,
}

impl Web {
    pub(super) fn new(url: &str, token: Option<&str>) -> Result<Self> {
        let client = Client::new(url, PATIENCE);
        let client =
            client.and_then(|client| token.into_iter().try_fold(client, Client::with_token));
        let client = client.map_err(|why| Error::argument(why.to_string()))?;
        Ok(Self { client, ahead: Mutex::default() })
    }

    fn fetch(&self, path: &str, limit: usize) -> Fetched {
        let why = match self.client.get(path, limit + SLACK) {
            Ok(Reply { status: 200, body }) if body.len() <= limit => return Ok(Some(body)),
            Ok(Reply { status: 200, .. }) | Err(lattisign_fetch::Error::TooLarge(_)) => {
                return Err(self.too_long(path));
            }
            Ok(Reply { status: 401 | 403, .. }) if path == CHECKPOINT => {
                "the server wants a token, or refuses this one".into()
            }
            // S3 says 403 of what does not exist, to those who may not list.
            Ok(Reply { status: 403 | 404 | 410, .. }) => return Ok(None),
            Ok(Reply { status, .. }) => format!("the server answers with status {status}"),
            Err(why) => why.to_string(),
        };
        Err(Error::new(ErrorKind::Environment, format!("cannot read {}: {why}", self.name(path))))
    }
}

impl Files for Web {
    fn read(&self, path: &str, limit: usize) -> Fetched {
        let fetched = self.ahead.lock().unwrap_or_else(PoisonError::into_inner).remove(path);
        fetched.unwrap_or_else(|| self.fetch(path, limit))
    }

    fn list(&self, _: &str) -> Result<Option<Vec<String>>> {
        Ok(None)
    }

    fn name(&self, path: &str) -> String {
        self.client.url(path)
    }

    fn prefetch(&self, wanted: &mut dyn Iterator<Item = (String, usize)>) {
        let ahead = || self.ahead.lock().unwrap_or_else(PoisonError::into_inner);
        ahead().clear();
        thread::scope(|scope| {
            for (path, limit) in wanted {
                // Without the thread, the file is fetched when it is read.
                let _ = thread::Builder::new().spawn_scoped(scope, move || {
                    let fetched = self.fetch(&path, limit);
                    ahead().insert(path, fetched);
                });
            }
        });
    }
}
