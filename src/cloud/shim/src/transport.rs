//! How requests travel: `object_store`'s own HTTP client, made to retry every broken exchange.
//!
//! All of our requests may be sent twice. Data goes to new names, and the caller of a conditional
//! put reads back what it finds.

use std::time::Duration;

use async_trait::async_trait;
use futures_util::StreamExt;
use object_store::client::{
    HttpClient, HttpConnector, HttpError, HttpErrorKind, HttpRequest, HttpResponse, HttpService,
    ReqwestConnector,
};
use object_store::{ClientConfigKey, ClientOptions};
use tokio::sync::OnceCell;

/// How long a server may stay silent, unless the option `timeout` limits the whole request.
const SILENCE: Duration = Duration::from_secs(30);
/// Many parts share what may be a slow line.
const SLOWEST_UPLOAD_BYTES_PER_SECOND: u32 = 32 << 10;
const MAX_RESERVED_BYTES: usize = 64 << 20;

#[derive(Debug)]
pub struct Connector;

impl HttpConnector for Connector {
    fn connect(&self, options: &ClientOptions) -> object_store::Result<HttpClient> {
        let (plain, secure) = Default::default();
        Ok(HttpClient::new(Transport { options: options.clone(), plain, secure }))
    }
}

/// The clients are made on first use, since reading the system's certificates takes a while.
#[derive(Debug)]
struct Transport {
    options: ClientOptions,
    plain: OnceCell<HttpClient>,
    secure: OnceCell<HttpClient>,
}

impl Transport {
    async fn client(&self, is_plain: bool) -> Result<&HttpClient, HttpError> {
        let connect = || async {
            let mut options = self.options.clone();
            if is_plain {
                options = options.with_config(ClientConfigKey::NoSystemCertificates, "true");
            }
            ReqwestConnector::default().connect(&options)
        };
        let client = if is_plain { &self.plain } else { &self.secure };
        let client = client.get_or_try_init(connect).await;
        client.map_err(|error| HttpError::new(HttpErrorKind::InvalidRequest, error))
    }

    async fn within<T>(
        &self,
        limit: Duration,
        step: impl Future<Output = T>,
    ) -> Result<T, HttpError> {
        if self.options.get_config_value(&ClientConfigKey::Timeout).is_some() {
            return Ok(step.await);
        }
        let silent = std::io::Error::other(format!("no answer in {} s", limit.as_secs()));
        let done = tokio::time::timeout(limit, step).await;
        done.map_err(|_| HttpError::new(HttpErrorKind::Timeout, silent))
    }

    /// Reads the whole response, so that a break in its body is retried too.
    async fn exchange(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        let client = self.client(request.uri().scheme_str() == Some("http")).await?;
        let is_head = request.method() == "HEAD";
        let sending = Duration::from_secs(request.body().content_length() as u64)
            / SLOWEST_UPLOAD_BYTES_PER_SECOND;
        let (head, body) =
            self.within(SILENCE + sending, client.execute(request)).await??.into_parts();

        let length = head.headers.get("content-length").filter(|_| !is_head);
        let length = length.and_then(|length| length.to_str().ok()?.parse().ok());
        let mut content = Vec::with_capacity(length.unwrap_or(0).min(MAX_RESERVED_BYTES));
        let mut pieces = body.bytes_stream();
        while let Some(piece) = self.within(SILENCE, pieces.next()).await? {
            content.extend_from_slice(&piece?);
        }
        Ok(HttpResponse::from_parts(head, content.into()))
    }
}

#[async_trait]
impl HttpService for Transport {
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        self.exchange(request).await.map_err(|error| match error.kind() {
            HttpErrorKind::InvalidRequest => error,
            _ => HttpError::new(HttpErrorKind::Request, error),
        })
    }
}
