//! The routes, and who may use each.

mod body;
mod keys;
mod signatures;
mod system;

use std::sync::Arc;
use std::time::Instant;

use axum::Router;
use axum::body::Body;
use axum::extract::{FromRequestParts, RawPathParams, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::any;

use crate::key::{Key, Name};
use crate::store::Refusal;
use crate::tokens::{Grant, Operation};
use crate::transit::Failure;
use crate::{Service, Store, limits};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Route {
    Sign,
    Verify,
    Create,
    Read,
    Rotate,
    List,
    Jwks,
    Health,
    Metrics,
    LookupSelf,
    WrongMethod,
    Unknown,
}

/// Each path, with what GET and what POST do there. HEAD is a GET, and PUT a POST.
const PATHS: [(&str, Route, Route); 12] = {
    use Route::*;
    [
        ("/v1/transit/sign/{name}", WrongMethod, Sign),
        ("/v1/transit/sign/{name}/{hash}", WrongMethod, Sign),
        ("/v1/transit/verify/{name}", WrongMethod, Verify),
        ("/v1/transit/verify/{name}/{hash}", WrongMethod, Verify),
        ("/v1/transit/keys", List, WrongMethod),
        ("/v1/transit/keys/", List, WrongMethod),
        ("/v1/transit/keys/{name}", Read, Create),
        ("/v1/transit/keys/{name}/rotate", WrongMethod, Rotate),
        ("/v1/transit/keys/{name}/jwks", Jwks, WrongMethod),
        ("/v1/sys/health", Health, WrongMethod),
        ("/v1/sys/metrics", Metrics, WrongMethod),
        ("/v1/auth/token/lookup-self", LookupSelf, WrongMethod),
    ]
};

impl Route {
    /// For metrics and the log.
    fn name(self) -> &'static str {
        match self {
            Self::Sign => "sign",
            Self::Verify => "verify",
            Self::Create => "create",
            Self::Read => "read",
            Self::Rotate => "rotate",
            Self::List => "list",
            Self::Jwks => "jwks",
            Self::Health => "health",
            Self::Metrics => "metrics",
            Self::LookupSelf => "lookup-self",
            Self::WrongMethod | Self::Unknown => "other",
        }
    }

    /// What a token must allow. Any token may use the other routes, for the keys that it covers.
    fn operation(self) -> Option<Operation> {
        match self {
            Self::Sign => Some(Operation::Sign),
            Self::Verify => Some(Operation::Verify),
            Self::Create | Self::Rotate => Some(Operation::Manage),
            _ => None,
        }
    }
}

pub fn router(service: Arc<Service>) -> Router {
    let add = |router: Router<_>, (path, get, post)| {
        let handler = move |State(service), request: Request| {
            let route = match request.method().as_str() {
                "GET" | "HEAD" => get,
                "LIST" if get == Route::List => get,
                "POST" | "PUT" => post,
                _ => Route::WrongMethod,
            };
            handle(service, route, request)
        };
        router.route(path, any(handler))
    };
    let unknown = |State(service), request| handle(service, Route::Unknown, request);
    PATHS.into_iter().fold(Router::new(), add).fallback(unknown).with_state(service)
}

/// For connections past the limit.
pub fn refuser() -> Router {
    Router::new().fallback(async || ([(header::CONNECTION, "close")], Failure::busy()))
}

/// A request, as far as its headers.
struct Call {
    service: Arc<Service>,
    head: Parts,
    /// Nothing if the path has no name, or a bad one.
    name: Option<Name>,
    hash: Option<String>,
}

/// Answers, counts and logs.
async fn handle(service: Arc<Service>, route: Route, request: Request) -> Response {
    let start = Instant::now();
    let (mut head, body) = request.into_parts();
    let parameters = RawPathParams::from_request_parts(&mut head, &()).await.ok();
    let mut values = parameters.iter().flatten().map(|(_, value)| value);
    let (name, hash) = (values.next().and_then(Name::parse), values.next().map(String::from));
    let call = Call { service, head, name, hash };
    let grant = token(&call.head.headers).and_then(|token| call.service.tokens.find(token));

    let result = call.dispatch(route, grant, body).await;
    let status = result.as_ref().map_or_else(|failure| failure.status, Response::status).as_u16();
    call.service.metrics.count_request(route.name(), status, start.elapsed());
    // The text of a 400 can quote the request, so only our own failures are spelt out.
    let error = result.as_ref().err().filter(|_| status == 500).map(|failure| &*failure.message);
    macro_rules! log {
        ($level:ident) => {
            tracing::$level!(
                route = route.name(),
                key = call.name.as_ref().map(Name::as_str),
                token_line = grant.map(|grant| grant.line),
                status,
                micros = start.elapsed().as_micros() as u64,
                error,
                "request"
            )
        };
    }
    match (status, route) {
        (500, _) => log!(error),
        (403, _) => log!(warn),
        (_, Route::Create | Route::Rotate) => log!(info),
        _ => log!(debug),
    }
    let mut response = result.into_response();
    let caching = response.headers_mut().entry(header::CACHE_CONTROL);
    caching.or_insert(HeaderValue::from_static("no-store"));
    response
}

fn token(headers: &HeaderMap) -> Option<&[u8]> {
    headers.get("x-vault-token").map(HeaderValue::as_bytes).or_else(|| {
        let (scheme, token) = headers.get(header::AUTHORIZATION)?.as_bytes().split_at_checked(7)?;
        scheme.eq_ignore_ascii_case(b"bearer ").then_some(token.trim_ascii())
    })
}

impl Call {
    /// No route sees the body until the token has passed.
    async fn dispatch(
        &self,
        route: Route,
        grant: Option<&Grant>,
        body: Body,
    ) -> Result<Response, Failure> {
        let permitted = grant.filter(|grant| {
            route.operation().is_none_or(|operation| grant.allows(operation))
                && self.name.as_ref().is_none_or(|name| grant.covers(name))
        });
        let grant = match (route, permitted) {
            (Route::Health, _) => return Ok(system::health(self)),
            (Route::Jwks, _) => return keys::jwks(self).await,
            (_, None) => return Err(Failure::new(StatusCode::FORBIDDEN, "permission denied")),
            (_, Some(grant)) => grant,
        };
        self.refuse_what_we_cannot_honour(route)?;
        match route {
            Route::Sign => signatures::sign(self, body).await,
            Route::Verify => signatures::verify(self, body).await,
            Route::Create => keys::create(self, body).await,
            Route::Read => keys::read(self).await,
            Route::Rotate => keys::rotate(self, body).await,
            Route::List => keys::list(self, grant),
            Route::Metrics => system::metrics(self),
            Route::LookupSelf => Ok(system::lookup_self(grant)),
            Route::WrongMethod => {
                Err(Failure::new(StatusCode::METHOD_NOT_ALLOWED, "unsupported operation"))
            }
            _ => Err(Failure::new(StatusCode::NOT_FOUND, "unsupported path")),
        }
    }

    fn refuse_what_we_cannot_honour(&self, route: Route) -> Result<(), Failure> {
        let header = |name| self.head.headers.get(name).map_or(&[][..], HeaderValue::as_bytes);
        if !matches!(header("x-vault-wrap-ttl"), b"" | b"0") {
            return Err(Failure::bad("response wrapping is not supported"));
        }
        if !matches!(header("x-vault-namespace"), b"" | b"/" | b"root" | b"root/") {
            return Err(Failure::bad("namespaces are not supported"));
        }
        match (route, self.head.uri.query().unwrap_or_default()) {
            (_, "") | (Route::Unknown | Route::WrongMethod, _) => Ok(()),
            (Route::List, "list=true" | "list=True" | "list=1") => Ok(()),
            (Route::Metrics, "format=prometheus") => Ok(()),
            _ => Err(Failure::bad("these query parameters are not supported")),
        }
    }

    fn name(&self) -> Result<&Name, Failure> {
        self.name.as_ref().ok_or(Failure::bad(Name::RULE))
    }

    /// Behind a load balancer, a request may need a version that the writer made a moment ago.
    async fn key(&self) -> Result<Option<Arc<Key>>, Failure> {
        let name = self.name()?;
        if self.is_behind().await? {
            // Whoever had the turn before may have caught up already.
            self.on_disk(
                |store, name| if store.is_behind_on(name) { store.refresh() } else { Ok(()) },
            )
            .await?;
        }
        Ok(self.service.store.get(name))
    }

    async fn is_behind(&self) -> Result<bool, Failure> {
        let Some(lookups) = &self.service.lookups else { return Ok(false) };
        let service = self.service.clone();
        let name = self.name()?.clone();
        let lookup = lookups.run(move || service.store.is_behind_on(&name));
        match tokio::time::timeout(limits::LOOKUP, lookup).await {
            Ok(is_behind) => is_behind.map_err(Failure::internal),
            // The keys in memory go on serving.
            Err(_) if self.service.store.get(self.name()?).is_some() => Ok(false),
            Err(_) => {
                let message = "the key folder is slow to answer: try again shortly";
                Err(Failure::new(StatusCode::SERVICE_UNAVAILABLE, message))
            }
        }
    }

    async fn on_disk<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Store, &Name) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T, Failure> {
        let name = self.name()?.clone();
        let result = self.service.on_disk(move |store| work(store, &name)).await;
        result.map_err(|why| match why.is::<Refusal>() {
            true => Failure::bad(why.to_string()),
            false => Failure::internal(format!("{why:#}")),
        })
    }
}
