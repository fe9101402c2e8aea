//! Telling of several public keys: a JWK set's, or the live versions of a service's key.

use anyhow::Result;
use lattisign::{KeySet, VerifyingKey};
use lattisign_formats::words::escaped;
use lattisign_transit::RemoteKey;
use serde_json::json;

use crate::ui::report::Outcome;
use crate::ui::terminal::{self, print};

/// A key's version if it has one, the key, and its own `kid` if it has one.
type Member<'a> = (Option<u32>, &'a VerifyingKey, Option<&'a str>);

pub fn of_set(keys: &KeySet, as_json: bool) -> Result<Outcome> {
    list(keys.iter().map(|(key, kid)| (None, key, kid)), as_json)
}

pub fn of_versions(key: &RemoteKey, as_json: bool) -> Result<Outcome> {
    list(key.versions().map(|(version, key)| (Some(version), key, None)), as_json)
}

fn list<'a>(members: impl Iterator<Item = Member<'a>>, as_json: bool) -> Result<Outcome> {
    let mut entries = Vec::new();
    let mut paragraphs = Vec::new();
    for (version, key, kid) in members {
        let algorithm = key.algorithm().name();
        let fingerprint = key.fingerprint();
        let kid = kid.map_or_else(|| key.thumbprint(), |kid| Ok(kid.into()))?;
        let heading = version.map(|number| format!("Version      {number}\n")).unwrap_or_default();
        paragraphs.push(format!(
            "{heading}Holds        {algorithm} public key\nFingerprint  {fingerprint}\nJWK kid      {}\n",
            escaped(kid.as_bytes())
        ));
        entries.push(
            json!({ "algorithm": algorithm, "fingerprint": fingerprint, "kid": kid, "version": version }),
        );
    }
    let object = || terminal::json(&json!({ "keys": entries })) + "\n";
    print(&if as_json { object() } else { paragraphs.join("\n") }).map(|()| Outcome::Success)
}
