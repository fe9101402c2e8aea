//! Making, rotating and retiring keys. This is the program's, and has no stable API.

use std::time::Duration;

use lattisign::Algorithm;
use serde_json::{Value, json};

use super::connection::{Connection, Request};
use super::key::{MAX_DESCRIPTION_LEN, describe};
use super::{Client, RemoteKey, split};
use crate::error::{Error, ErrorKind, Result};

/// Each gives the key as it then is.
#[doc(hidden)]
impl Client {
    pub fn create(&self, path: &str, algorithm: Algorithm) -> Result<RemoteKey> {
        let (mount, name) = split(path)?;
        // Transit reports success for a key that was there before, whatever its type.
        match describe(&Connection::new(self)?, &mount, &name) {
            Ok(_) => return Err(Error::new(ErrorKind::Argument, "the key exists")),
            Err(why) if why.kind() != ErrorKind::Key => return Err(why),
            Err(_) => {}
        }
        let kind = algorithm.name().replace("ML-DSA", "mldsa");
        self.change(path, "", json!({ "type": kind }))
    }

    pub fn rotate(&self, path: &str) -> Result<RemoteKey> {
        // Nothing is done to a key that is not ML-DSA.
        self.key(path)?;
        self.change(path, "/rotate", json!({}))
    }

    pub fn retire_below(&self, path: &str, version: u32) -> Result<RemoteKey> {
        let key = self.key(path)?;
        // Transit would bring retired versions back, as when an old script is run again.
        if key.versions().all(|(live, _)| live >= version) {
            return Ok(key);
        }
        self.change(path, "/config", json!({ "min_decryption_version": version }))
    }

    fn change(&self, path: &str, route: &str, body: Value) -> Result<RemoteKey> {
        let (mount, name) = split(path)?;
        let connection = Connection::new(self)?;
        connection.send(&Request {
            path: &format!("{mount}/keys/{name}{route}"),
            body: Some(body.to_string().as_bytes()),
            answer_limit: MAX_DESCRIPTION_LEN,
            persistence: Duration::ZERO,
        })?;
        RemoteKey::open(connection, mount, name)
            .map_err(|why| why.at("it is done, but the key cannot be read back"))
    }
}
