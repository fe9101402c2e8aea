//! An HTTP client with a bound on every size, redirect and wait.
//!
//! It trusts the system's certificates, or those that `SSL_CERT_FILE` names, and takes ML-DSA ones too.
//! lattisign's crates share it. It has no stable API.

#![doc(hidden)]
#![forbid(unsafe_code)]

mod tls;

use std::net::IpAddr;
use std::path::PathBuf;
use std::process;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use ureq::http::header::AUTHORIZATION;
use ureq::http::{HeaderMap, HeaderValue, Response, Uri};
use ureq::{Agent, Body, Proxy, RequestBuilder};

pub use self::tls::Roots;

const MAX_REDIRECTS: u32 = 3;
/// For those who fetch on several threads.
const IDLE_CONNECTIONS: usize = 16;

/// None quotes a token.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("a URL here is http:// or https://, a host and a path, with no password or query")]
    Url,
    #[error("a token is printable ASCII, with no spaces")]
    Token,
    #[error("{0:?} cannot go in a header")]
    Header(String),
    #[error("others on the network could read or change plain HTTP: use https://")]
    Cleartext,
    #[error("cannot read certificates from {0:?}: {1}")]
    Roots(PathBuf, String),
    #[error("TLS failed: {0}")]
    Tls(String),
    #[error("the answer is over the limit of {0} bytes")]
    TooLarge(u64),
    #[error("there was no whole answer in {} s", .0.as_secs())]
    TooSlow(Duration),
    #[error("it redirects more than {MAX_REDIRECTS} times")]
    Redirects,
    #[error("its answer is not HTTP, so it may want https:// ({})", .0.escape_debug())]
    NotHttp(String),
    #[error("{}", .0.to_string().escape_debug())]
    Transport(ureq::Error),
}

pub struct Reply {
    pub status: u16,
    pub body: Vec<u8>,
}

pub struct Options {
    /// In place of the system's.
    pub roots: Option<Roots>,
    /// What a user sets to trust another CA.
    pub roots_variable: &'static str,
    pub follows_redirects: bool,
    /// Whether a token may go over plain HTTP beyond loopback.
    pub allows_cleartext: bool,
}

const USUAL: Options = Options {
    roots: None,
    roots_variable: "SSL_CERT_FILE",
    follows_redirects: true,
    allows_cleartext: false,
};

/// Asks for paths under one URL.
#[derive(Clone)]
pub struct Client {
    pool: Arc<Mutex<Pool>>,
    base: String,
    is_private: bool,
    roots_variable: &'static str,
    patience: Duration,
    headers: HeaderMap,
}

struct Pool {
    agent: Agent,
    /// A child of `fork` must not talk on its parent's sockets.
    process: u32,
}

impl Client {
    /// `patience` is for one whole exchange, redirects included.
    pub fn new(url: &str, patience: Duration) -> Result<Self, Error> {
        Self::with_options(url, patience, USUAL)
    }

    pub fn with_options(url: &str, patience: Duration, options: Options) -> Result<Self, Error> {
        if url.contains('?') {
            return Err(Error::Url);
        }
        Self::at(url.trim_end_matches('/'), patience, options)
    }

    /// For one document that nobody may change on its way. Its URL may have a query, and its path is the empty one.
    pub fn of_document(
        url: &str,
        patience: Duration,
        allows_cleartext: bool,
    ) -> Result<Self, Error> {
        // From loopback, a redirect could lead to plain HTTP anywhere.
        let follows_redirects = allows_cleartext || url.starts_with("https://");
        let client =
            Self::at(url, patience, Options { follows_redirects, allows_cleartext, ..USUAL })?;
        client.is_private.then_some(client).ok_or(Error::Cleartext)
    }

    fn at(url: &str, patience: Duration, options: Options) -> Result<Self, Error> {
        let uri: Uri = url.parse().map_err(|_| Error::Url)?;
        let is_plain = uri.authority().is_some_and(|authority| !authority.as_str().contains('@'));
        let is_secure = match uri.scheme_str().filter(|_| is_plain && !url.contains('#')) {
            Some("https") => true,
            Some("http") => false,
            _ => return Err(Error::Url),
        };
        let is_local = uri.host().is_some_and(is_loopback);
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .https_only(is_secure)
            .max_redirects(if options.follows_redirects { MAX_REDIRECTS } else { 0 })
            .max_idle_connections(IDLE_CONNECTIONS)
            .max_idle_connections_per_host(IDLE_CONNECTIONS)
            .proxy(Proxy::try_from_env().filter(|_| !is_local))
            .timeout_global(Some(patience))
            .tls_config(tls::config(options.roots))
            .user_agent(concat!("lattisign/", env!("CARGO_PKG_VERSION")));
        Ok(Self {
            pool: Arc::new(Pool { agent: config.build().into(), process: process::id() }.into()),
            base: url.into(),
            is_private: is_secure || is_local || options.allows_cleartext,
            roots_variable: options.roots_variable,
            patience,
            headers: HeaderMap::new(),
        })
    }

    /// A bearer token. No redirect is given it.
    pub fn with_token(mut self, token: &str) -> Result<Self, Error> {
        if token.is_empty() || !token.bytes().all(|c| c.is_ascii_graphic()) {
            return Err(Error::Token);
        }
        if !self.is_private {
            return Err(Error::Cleartext);
        }
        let mut value = HeaderValue::try_from(format!("Bearer {token}")).or(Err(Error::Token))?;
        value.set_sensitive(true);
        self.headers.insert(AUTHORIZATION, value);
        Ok(self)
    }

    /// One that is no secret.
    pub fn with_header(mut self, name: &'static str, value: &str) -> Result<Self, Error> {
        self.headers.insert(name, value.parse().map_err(|_| Error::Header(value.into()))?);
        Ok(self)
    }

    pub fn base(&self) -> &str {
        &self.base
    }

    pub fn url(&self, path: &str) -> String {
        if path.is_empty() { self.base.clone() } else { format!("{}/{path}", self.base) }
    }

    /// `limit` holds for the body both before and after it is unpacked.
    pub fn get(&self, path: &str, limit: usize) -> Result<Reply, Error> {
        self.read(self.headed(self.agent().get(self.url(path))).call(), limit)
    }

    /// This follows no redirect, which could turn it into a GET.
    pub fn post(&self, path: &str, body: &[u8], limit: usize) -> Result<Reply, Error> {
        let request = self.agent().post(self.url(path)).config().max_redirects(0).build();
        self.read(self.headed(request).send(body), limit)
    }

    fn agent(&self) -> Agent {
        let mut pool = self.pool.lock().unwrap_or_else(PoisonError::into_inner);
        if pool.process != process::id() {
            *pool = Pool { agent: pool.agent.config().clone().into(), process: process::id() };
        }
        pool.agent.clone()
    }

    fn headed<Kind>(&self, request: RequestBuilder<Kind>) -> RequestBuilder<Kind> {
        self.headers.iter().fold(request, |request, (name, value)| request.header(name, value))
    }

    fn read(
        &self,
        sent: Result<Response<Body>, ureq::Error>,
        limit: usize,
    ) -> Result<Reply, Error> {
        let reply = sent.and_then(|mut response| {
            let body = response.body_mut().with_config().limit(limit as u64).read_to_vec()?;
            Ok(Reply { status: response.status().as_u16(), body })
        });
        reply.map_err(|error| match error {
            ureq::Error::BodyExceedsLimit(limit) => Error::TooLarge(limit),
            ureq::Error::Timeout(_) => Error::TooSlow(self.patience),
            ureq::Error::Protocol(why) if self.base.starts_with("http://") => {
                Error::NotHttp(why.to_string())
            }
            ureq::Error::TooManyRedirects => Error::Redirects,
            other => match tls::cause(&other) {
                Some(cause) => Error::Tls(tls::explain(&cause, self.roots_variable)),
                None => Error::Transport(other),
            },
        })
    }
}

fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}
