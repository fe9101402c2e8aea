//! Where the service is, and how to be let in.

mod connection;
mod description;
mod key;
mod managing;

use std::env::{self, VarError};
use std::path::PathBuf;
use std::{fmt, fs};

use lattisign::Zeroizing;
use lattisign_formats::text;
use lattisign_formats::words::cannot_read;

use self::connection::Connection;
pub use self::key::RemoteKey;
use crate::error::{Error, ErrorKind, Result};
use crate::wire::{Mount, Name};

/// How to reach one Transit service. The token goes to no other host, and follows no redirect.
#[derive(Clone)]
#[must_use]
pub struct Client {
    address: String,
    token: Zeroizing<String>,
    namespace: Option<String>,
    ca_file: Option<PathBuf>,
    allows_plain_http: bool,
    /// For errors.
    address_source: &'static str,
    token_source: &'static str,
}

impl Client {
    /// `address` is such as `https://vault.example.com:8200`. This reads no variable of Vault's.
    pub fn new(address: impl Into<String>, token: impl Into<String>) -> Self {
        Self {
            address: address.into(),
            token: Zeroizing::new(token.into()),
            namespace: None,
            ca_file: None,
            allows_plain_http: crate::env_allows_plain_http(),
            address_source: "the service's address",
            token_source: "the token",
        }
    }

    /// As Vault's own program: from `VAULT_ADDR`, `VAULT_TOKEN` or else `~/.vault-token`, and if they
    /// are set, `VAULT_CACERT` and `VAULT_NAMESPACE`.
    pub fn from_env() -> Result<Self> {
        let address = variable("VAULT_ADDR")?.ok_or_else(|| unset("VAULT_ADDR", "address"))?;
        let token = match variable("VAULT_TOKEN")? {
            None => saved_token()?,
            given => given,
        };
        Ok(Self {
            namespace: variable("VAULT_NAMESPACE")?,
            ca_file: env::var_os("VAULT_CACERT").filter(|path| !path.is_empty()).map(Into::into),
            address_source: "VAULT_ADDR",
            token_source: "VAULT_TOKEN or ~/.vault-token, which must hold one token alone",
            ..Self::new(address, token.ok_or_else(|| unset("VAULT_TOKEN", "token"))?)
        })
    }

    /// Trusts just the certificates in this PEM file, and not the system's.
    pub fn ca_file(self, path: impl Into<PathBuf>) -> Self {
        Self { ca_file: Some(path.into()), ..self }
    }

    /// Asks for the key `NAME` under `transit`, or `MOUNT/NAME`. It then signs with the version that is now the latest.
    pub fn key(&self, path: &str) -> Result<RemoteKey> {
        let (mount, name) = split(path)?;
        RemoteKey::open(Connection::new(self)?, mount, name)
    }
}

fn split(path: &str) -> Result<(Mount, Name)> {
    let unfit = |why: &str| Error::new(ErrorKind::Argument, why);
    let (mount, name) = path.rsplit_once('/').unwrap_or(("transit", path));
    let mount = mount.parse::<Mount>().map_err(|why| unfit(&why))?;
    Ok((mount, Name::parse(name).ok_or_else(|| unfit(Name::RULE))?))
}

fn saved_token() -> Result<Option<String>> {
    let Some(path) =
        env::home_dir().map(|home| home.join(".vault-token")).filter(|path| path.exists())
    else {
        return Ok(None);
    };
    let text = fs::read(&path).map(Zeroizing::new).and_then(|bytes| text::decode_all(&bytes));
    let unreadable = |why| Error::new(ErrorKind::Argument, why).at(cannot_read(&path));
    Ok(Some(String::from_utf8_lossy(&text.map_err(unreadable)?).into()))
}

/// An empty one is not set.
fn variable(name: &str) -> Result<Option<String>> {
    match env::var(name) {
        Err(VarError::NotUnicode(_)) => {
            Err(Error::new(ErrorKind::Argument, format_args!("{name} is not UTF-8")))
        }
        value => Ok(value.ok().filter(|value| !value.is_empty())),
    }
}

fn unset(name: &str, what: &str) -> Error {
    Error::new(
        ErrorKind::Argument,
        format_args!("{name} is not set: it gives the service's {what}"),
    )
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").finish_non_exhaustive()
    }
}
