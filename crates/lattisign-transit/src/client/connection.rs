//! Requests, their retries, and what each refusal means.

use std::thread::sleep;
use std::time::{Duration, Instant};

use lattisign_fetch::{Options, Reply, Roots};

use super::Client;
use crate::error::{Error, ErrorKind, Result, quoted};
use crate::wire::Errors;

/// For one whole exchange.
const PATIENCE: Duration = Duration::from_secs(20);
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

pub(super) struct Connection {
    http: lattisign_fetch::Client,
    client: Client,
}

pub(super) struct Request<'a> {
    /// Under `/v1/`.
    pub(super) path: &'a str,
    /// Nothing for a GET.
    pub(super) body: Option<&'a [u8]>,
    pub(super) answer_limit: usize,
    /// No new try begins after so long. It is zero for a request that must not be repeated.
    pub(super) persistence: Duration,
}

impl Connection {
    pub(super) fn new(client: &Client) -> Result<Self> {
        let roots = client.ca_file.as_deref().map(Roots::read).transpose();
        let options = Options {
            roots: roots.map_err(Error::of_http)?,
            roots_variable: "VAULT_CACERT",
            follows_redirects: false,
            allows_cleartext: client.allows_plain_http,
        };
        let unfit = |why: lattisign_fetch::Error| match why {
            lattisign_fetch::Error::Token => Error::of_http(why).at(client.token_source),
            lattisign_fetch::Error::Url => Error::of_http(why).at(client.address_source),
            _ => Error::of_http(why),
        };
        let http = lattisign_fetch::Client::with_options(client.address.trim(), PATIENCE, options);
        let mut http = http.and_then(|http| http.with_token(client.token.trim())).map_err(unfit)?;
        if let Some(namespace) = &client.namespace {
            http = http.with_header("x-vault-namespace", namespace).map_err(Error::of_http)?;
        }
        Ok(Self { http, client: client.clone() })
    }

    /// The body of a success.
    pub(super) fn send(&self, request: &Request) -> Result<Vec<u8>> {
        let deadline = Instant::now() + request.persistence;
        let mut pause = FIRST_PAUSE;
        loop {
            match self.send_once(request) {
                Err(why) if why.kind() == ErrorKind::Unavailable && Instant::now() < deadline => {}
                result => return result.map_err(|why| why.at(self.http.base())),
            }
            sleep(jittered(pause));
            pause = (2 * pause).min(LONGEST_PAUSE);
        }
    }

    fn send_once(&self, request: &Request) -> Result<Vec<u8>> {
        let path = format!("v1/{}", request.path);
        let reply = match request.body {
            Some(body) => self.http.post(&path, body, request.answer_limit),
            None => self.http.get(&path, request.answer_limit),
        };
        let Reply { status, body } = reply.map_err(Error::of_http)?;
        if matches!(status, 200 | 204) {
            return Ok(body);
        }
        let said = serde_json::from_slice(&body).map_or(Vec::new(), |all: Errors| all.errors);
        let kind = ErrorKind::of_status(status);
        let what = match (kind, status) {
            (ErrorKind::Denied, _) => {
                "it refuses the token, or does not let it do this with a key of that name"
            }
            (ErrorKind::Key, _) if said.is_empty() => "it has no such key",
            (ErrorKind::Key, _) => "it has no such mount, or the address has a path too many",
            (ErrorKind::Unavailable, _) => "it is busy or unavailable",
            (_, 300..400) => "it redirects, and the token is sent to no other address",
            (_, 400..500) => "it refuses the request",
            _ => "it failed",
        };
        let said = said.first().map(|said| format!(": {}", self.quote(said))).unwrap_or_default();
        Err(Error::new(kind, format_args!("{what} (status {status}{said})")))
    }

    /// The server's own words, made safe to show.
    pub(super) fn quote(&self, text: &str) -> String {
        quoted(&text.replace(self.client.token.trim(), "[token]"))
    }

    /// For an answer of 200 that cannot be used.
    pub(super) fn fault(&self, kind: ErrorKind, why: impl std::fmt::Display) -> Error {
        Error::new(kind, why).at(self.http.base())
    }
}

/// From half of it to all, so that clients that were refused together do not come back together.
fn jittered(pause: Duration) -> Duration {
    use std::hash::{BuildHasher, RandomState};
    pause.mul_f64(0.5 + (RandomState::new().hash_one(()) % 512) as f64 / 1024.0)
}
