//! Where the key that `-k` names is.

use std::env;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use lattisign::Zeroizing;
use lattisign_formats::words;
use lattisign_transit::{Client, PublishedKeys, RemoteKey};

use crate::io::input;
use crate::ui::terminal::note;

/// Any key is longer, so a name within this may be shown.
const LONGEST_VARIABLE: usize = 42;

pub enum Origin<'a> {
    File,
    Variable(&'a str),
    /// `[MOUNT/]NAME` in the service at `VAULT_ADDR`.
    Service(&'a str),
    Url(&'a str),
}

impl<'a> Origin<'a> {
    /// A file of that very name wins.
    pub fn of(path: &'a Path) -> Self {
        if path.symlink_metadata().is_ok() { Self::File } else { Self::as_typed(path) }
    }

    fn as_typed(path: &'a Path) -> Self {
        let text = path.to_str().unwrap_or_default();
        match text.split_once(':') {
            Some(("env", name)) => Self::Variable(name),
            Some(("vault", rest)) => rest.strip_prefix("//").map_or(Self::File, Self::Service),
            Some(("http" | "https", rest)) if rest.starts_with("//") => Self::Url(text),
            _ => Self::File,
        }
    }
}

/// A key's bytes, from a file or a variable. A file gives `limit + 1` of them if it has more.
pub fn read(path: &Path, limit: usize) -> Result<Zeroizing<Vec<u8>>> {
    match (Origin::of(path), Origin::as_typed(path)) {
        (Origin::Variable(name), _) => return variable(name),
        (Origin::File, Origin::Variable(_) | Origin::Service(_) | Origin::Url(_)) => {
            note(format_args!("lattisign: warning: the key is the file named {}", shown(path)));
        }
        (Origin::Service(_) | Origin::Url(_), _) => {
            bail!("{}: this needs a file, or env:VARIABLE", shown(path));
        }
        _ => {}
    }
    let is_slip = path.to_string_lossy().starts_with("vault:") && !path.exists();
    ensure!(!is_slip, "there is no file {}: a key in the service is vault://NAME", shown(path));
    input::read_secret(path, limit)
}

fn variable(name: &str) -> Result<Zeroizing<Vec<u8>>> {
    let is_name = !name.is_empty() && name.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_');
    let value = is_name.then(|| env::var_os(name)).flatten();
    // By a slip of the shell, the name may be the key itself.
    ensure!(
        value.is_some() || (is_name && name.len() <= LONGEST_VARIABLE),
        "env: takes the name of a variable that is set, with no $ before it"
    );
    let value = value.with_context(|| format!("the variable {name} is not set"))?;
    ensure!(!value.is_empty(), "the variable {name} is empty");
    Ok(Zeroizing::new(value.into_encoded_bytes()))
}

/// Asks the service for something, about the key that `path` names.
pub fn ask(
    path: &Path,
    request: impl FnOnce(&Client, &str) -> Result<RemoteKey, lattisign_transit::Error>,
) -> Result<RemoteKey> {
    let Origin::Service(name) = Origin::of(path) else {
        bail!("{} is no key in a service, as vault://NAME is", shown(path));
    };
    Client::from_env().and_then(|client| request(&client, name)).with_context(|| shown(path))
}

/// As in a JWK set, `kid` picks one version.
pub fn remote(path: &Path, kid: Option<&str>) -> Result<RemoteKey> {
    let key = ask(path, Client::key)?;
    let Some(kid) = kid else { return Ok(key) };
    let named = key.versions().find(|(_, public)| public.thumbprint().is_ok_and(|own| own == kid));
    let (version, _) = named.with_context(|| {
        format!(
            "{} has no live version whose kid is {kid:?}: `key inspect` lists them",
            shown(path)
        )
    })?;
    Ok(key.with_version(version)?)
}

pub fn published(url: &str) -> Result<PublishedKeys> {
    PublishedKeys::fetch(url).with_context(|| shown(Path::new(url)))
}

/// A key's place, for people to read. A URL's password or query may be a secret.
pub fn shown(path: &Path) -> String {
    let Origin::Url(url) = Origin::as_typed(path) else { return words::shown(path) };
    let public = url.split(['?', '#']).next().filter(|url| !url.contains('@'));
    words::escaped(public.unwrap_or("the keys' URL").as_bytes())
}
