//! What a route may ask of its request.

use std::borrow::Cow;
use std::sync::Arc;

use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, header};

use crate::key::{Key, Name};
use crate::store::Refusal;
use crate::transit::Failure;
use crate::{Service, Store, limits};

/// A request, as far as its headers.
pub struct Call {
    pub service: Arc<Service>,
    pub head: Parts,
    /// Nothing if the path has no name, or a bad one.
    pub name: Option<Name>,
    pub hash: Option<String>,
}

impl Call {
    pub fn token(&self) -> Option<&[u8]> {
        let headers = &self.head.headers;
        headers.get("x-vault-token").map(HeaderValue::as_bytes).or_else(|| {
            let (scheme, token) =
                headers.get(header::AUTHORIZATION)?.as_bytes().split_at_checked(7)?;
            scheme.eq_ignore_ascii_case(b"bearer ").then_some(token.trim_ascii())
        })
    }

    pub fn query(&self) -> form_urlencoded::Parse<'_> {
        form_urlencoded::parse(self.head.uri.query().unwrap_or_default().as_bytes())
    }

    pub fn query_value(&self, name: &str) -> Option<Cow<'_, str>> {
        self.query()
            .find(|(given, value)| given == name && !value.is_empty())
            .map(|(_, value)| value)
    }

    pub fn name(&self) -> Result<&Name, Failure> {
        self.name.as_ref().ok_or(Failure::bad(Name::RULE))
    }

    /// Behind a load balancer, a request may need a version that the writer made a moment ago.
    pub async fn key(&self) -> Result<Option<Arc<Key>>, Failure> {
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

    pub async fn on_disk<T: Send + 'static>(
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
