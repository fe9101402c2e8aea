//! The routes, and who may use each.

mod body;
mod call;
mod keys;
mod signatures;
mod system;

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Instant;

use axum::Router;
use axum::body::Body;
use axum::extract::{FromRequestParts, RawPathParams, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::any;

use self::call::Call;
use crate::Service;
use crate::key::Name;
use crate::tokens::{Grant, Operation};
use crate::transit::Failure;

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
    SealStatus,
    Init,
    Leader,
    Mounts,
    Metrics,
    LookupSelf,
    WrongMethod,
    Unknown,
}

/// Each path, with what GET and what POST do there. HEAD is a GET, and PUT a POST.
const PATHS: [(&str, Route, Route); 16] = {
    use Route::*;
    [
        ("/v1/MOUNT/sign/{name}", WrongMethod, Sign),
        ("/v1/MOUNT/sign/{name}/{hash}", WrongMethod, Sign),
        ("/v1/MOUNT/verify/{name}", WrongMethod, Verify),
        ("/v1/MOUNT/verify/{name}/{hash}", WrongMethod, Verify),
        ("/v1/MOUNT/keys", List, WrongMethod),
        ("/v1/MOUNT/keys/", List, WrongMethod),
        ("/v1/MOUNT/keys/{name}", Read, Create),
        ("/v1/MOUNT/keys/{name}/rotate", WrongMethod, Rotate),
        ("/v1/MOUNT/keys/{name}/jwks", Jwks, WrongMethod),
        ("/v1/sys/health", Health, WrongMethod),
        ("/v1/sys/seal-status", SealStatus, WrongMethod),
        ("/v1/sys/init", Init, WrongMethod),
        ("/v1/sys/leader", Leader, WrongMethod),
        ("/v1/sys/mounts", Mounts, WrongMethod),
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
            Self::SealStatus => "seal-status",
            Self::Init => "init",
            Self::Leader => "leader",
            Self::Mounts => "mounts",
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
    let mount = service.mount.to_string();
    let add = |router: Router<_>, (path, get, post): (&str, _, _)| {
        let handler = move |State(service), request: Request| {
            let route = match request.method().as_str() {
                "GET" | "HEAD" => get,
                "LIST" if get == Route::List => get,
                "POST" | "PUT" => post,
                _ => Route::WrongMethod,
            };
            handle(service, route, request)
        };
        router.route(&path.replace("MOUNT", &mount), any(handler))
    };
    let unknown = |State(service), request| handle(service, Route::Unknown, request);
    PATHS.into_iter().fold(Router::new(), add).fallback(unknown).with_state(service)
}

/// For connections past the limit.
pub fn refuser() -> Router {
    Router::new().fallback(async || ([(header::CONNECTION, "close")], Failure::busy()))
}

/// Answers, counts and logs.
async fn handle(service: Arc<Service>, route: Route, request: Request) -> Response {
    let start = Instant::now();
    let (mut head, body) = request.into_parts();
    let parameters = RawPathParams::from_request_parts(&mut head, &()).await.ok();
    let mut values = parameters.iter().flatten().map(|(_, value)| value);
    let name = values.next().and_then(Name::parse);
    let hash = values.next().map(String::from);
    let call = Call { service, head, name, hash };
    let grant = call.token().and_then(|token| call.service.tokens.find(token));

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
            (Route::Health, _) => return system::health(self),
            (Route::SealStatus, _) => return Ok(system::seal_status()),
            (Route::Init, _) => return Ok(system::init()),
            (Route::Leader, _) => return Ok(system::leader()),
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
            Route::List => keys::list(self, grant, body).await,
            Route::Mounts => Ok(system::mounts(self)),
            Route::Metrics => system::metrics(self),
            Route::LookupSelf => Ok(system::lookup_self(self, grant)),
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
        let is_supported = |(name, value): (Cow<str>, Cow<str>)| {
            matches!(
                (route, &*name, &*value),
                (Route::Unknown | Route::WrongMethod, _, _)
                    | (Route::List, "list", "true" | "True" | "1")
                    | (Route::List, "after" | "limit", _)
                    | (Route::Metrics, "format", "prometheus")
            )
        };
        match self.query().all(is_supported) {
            true => Ok(()),
            false => Err(Failure::bad("these query parameters are not supported")),
        }
    }
}
