//! The parsers of requests, as a fuzzer drives them.

use std::collections::BTreeMap;
use std::sync::Arc;

use lattisign::SigningKey;

use super::{Request, keys, sign, verify};
use crate::auth::Operation;
use crate::http::Failure;
use crate::store::{Key, Name, Usable, Version};

/// What `sign`, `verify` and creating a key make of one body, as JSON or an error.
pub fn answer(key: &SigningKey, body: &[u8]) -> [Result<Vec<u8>, String>; 3] {
    let version = Version {
        stamp: None,
        contents: Ok(Usable::new(key.verifying_key(), Some(key.clone()), false)),
    };
    let key = Key::new(
        Name::parse("k").expect("a valid name"),
        BTreeMap::from([(1, Arc::new(version))]),
        0,
    );
    let parse = |operation| Request::parse(body, None, operation);
    let signed = parse(Operation::Sign).and_then(|request| Ok(sign::direct(&key, &request)?.body));
    let verified =
        parse(Operation::Verify).and_then(|request| Ok(verify::direct(&key, &request)?.body));
    let created =
        keys::parse_creation(body).and_then(|(_, warnings)| keys::describe(&key, warnings));
    [signed, verified, created]
        .map(|result| result.map_err(|failure: Failure| failure.message.into()))
}
