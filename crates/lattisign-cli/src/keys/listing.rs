//! Telling of several keys: a JWK set's, or the live versions of a service's key.

use anyhow::Result;
use lattisign::VerifyingKey;
use lattisign::keyfile::{Form, KeyFile};
use lattisign_formats::words::escaped;
use lattisign_transit::RemoteKey;
use serde_json::json;

use crate::ui::report::Outcome;
use crate::ui::terminal::{self, print};

struct Member<'a> {
    key: VerifyingKey,
    is_private: bool,
    version: Option<u32>,
    kid: Option<&'a str>,
}

pub fn of_set(files: &[KeyFile], as_json: bool) -> Result<Outcome> {
    let members = files.iter().map(|file| Member {
        key: file.verifying_key().clone(),
        is_private: file.form() != Form::Public,
        version: None,
        kid: file.kid(),
    });
    list(members, as_json)
}

pub fn of_versions(key: &RemoteKey, as_json: bool) -> Result<Outcome> {
    let members = key.versions().map(|(version, key)| Member {
        key: key.clone(),
        is_private: false,
        version: Some(version),
        kid: None,
    });
    list(members, as_json)
}

fn list<'a>(members: impl Iterator<Item = Member<'a>>, as_json: bool) -> Result<Outcome> {
    let mut entries = Vec::new();
    let mut paragraphs = Vec::new();
    for Member { key, is_private, version, kid } in members {
        let half = if is_private { "private" } else { "public" };
        let algorithm = key.algorithm().name();
        let fingerprint = key.fingerprint();
        let kid = kid.map_or_else(|| key.thumbprint(), |kid| Ok(kid.into()))?;
        let heading = version.map(|number| format!("Version      {number}\n")).unwrap_or_default();
        paragraphs.push(format!(
            "{heading}Holds        {algorithm} {half} key\nFingerprint  {fingerprint}\nJWK kid      {}\n",
            escaped(kid.as_bytes())
        ));
        entries.push(
            json!({ "algorithm": algorithm, "private": is_private, "fingerprint": fingerprint, "kid": kid, "version": version }),
        );
    }
    let object = || terminal::json(&json!({ "keys": entries })) + "\n";
    print(&if as_json { object() } else { paragraphs.join("\n") }).map(|()| Outcome::Success)
}
