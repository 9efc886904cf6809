//! Makes the client for a bucket, and finds its credentials.

use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use object_store::aws::{AmazonS3Builder, resolve_bucket_region};
use object_store::azure::MicrosoftAzureBuilder;
use object_store::gcp::GoogleCloudStorageBuilder;
use object_store::list::PaginatedListStore;
use object_store::multipart::MultipartStore;
use object_store::{ClientOptions, CredentialProvider, ObjectStore, RetryConfig};

use crate::aws_profile::Program;
use crate::failure::{Failure, Status};
use crate::options::{Cloud, Options};
use crate::transport::Connector;

/// With no credentials given, the machine's metadata service is asked, and most machines have none.
const METADATA_PATIENCE: Duration = Duration::from_secs(3);

pub trait Store: ObjectStore + MultipartStore + PaginatedListStore {}

impl<T: ObjectStore + MultipartStore + PaginatedListStore> Store for T {}

/// The three builders have the same methods, but no trait in common.
macro_rules! configure {
    ($builder:ty, $root:expr, $options:expr) => {{
        let builder = <$builder>::new()
            .with_url($root)
            .with_http_connector(Connector)
            .with_client_options(client_options($options))
            .with_retry(retry_config($options)?);
        let known =
            $options.values.iter().filter_map(|(name, value)| Some((name.parse().ok()?, value)));
        known.fold(builder, |builder, (key, value)| builder.with_config(key, value))
    }};
}

pub async fn connect(root: &str, options: &Options) -> Result<Box<dyn Store>, Failure> {
    if let Some(endpoint) = options.endpoint() {
        check_endpoint(endpoint, options)?;
    }
    match options.cloud {
        Cloud::S3 => connect_s3(root, options).await,
        Cloud::Azure => {
            let store =
                configure!(MicrosoftAzureBuilder, root, options).build().map_err(invalid)?;
            if !options.is_true("azure_skip_signature") {
                let advice = "Set AZURE_STORAGE_ACCOUNT_KEY, AZURE_STORAGE_SAS_TOKEN or the like";
                log_in(store.credentials().as_ref(), options, advice).await?;
            }
            Ok(Box::new(store))
        }
        Cloud::Google => {
            let store =
                configure!(GoogleCloudStorageBuilder, root, options).build().map_err(invalid)?;
            if !options.is_true("google_skip_signature") {
                let advice = "Set GOOGLE_APPLICATION_CREDENTIALS or GOOGLE_SERVICE_ACCOUNT_KEY";
                log_in(store.credentials().as_ref(), options, advice).await?;
            }
            Ok(Box::new(store))
        }
    }
}

async fn connect_s3(root: &str, options: &Options) -> Result<Box<dyn Store>, Failure> {
    const ADVICE: &str = "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE";

    let mut builder = configure!(AmazonS3Builder, root, options);
    if options.get("aws_s3_addressing_style") == Some("virtual") {
        builder = builder.with_virtual_hosted_style_request(true);
    }
    // TLS guards the payload already, so AWS's own clients do not hash it either.
    let is_secure = options.endpoint().is_none_or(|endpoint| endpoint.starts_with("https:"));
    if is_secure && options.get("aws_unsigned_payload").is_none() {
        builder = builder.with_unsigned_payload(true);
    }

    if !options.is_true("aws_skip_signature") {
        let program = Program::find(options).map_err(|why| Failure::new(Status::Denied, why))?;
        let credentials = match program {
            Some(program) => {
                program.get_credential().await.map_err(denied)?;
                Arc::new(program)
            }
            None if !options.names_credentials()
                && options.is_true("aws_ec2_metadata_disabled") =>
            {
                return Err(no_credentials(ADVICE));
            }
            None => builder.clone().build().map_err(invalid)?.credentials().clone(),
        };
        log_in(credentials.as_ref(), options, ADVICE).await?;
        builder = builder.with_credentials(credentials);
    }

    let has_region = options.get("aws_region").or(options.get("aws_default_region")).is_some();
    if !has_region && options.endpoint().is_none() {
        let bucket = root.rsplit('/').next().unwrap_or_default();
        let region = resolve_bucket_region(bucket, &ClientOptions::new()).await;
        builder = builder.with_region(region.map_err(|error| {
            Failure::misconfigured(format!("{}. Set AWS_REGION", Failure::from(error).reason))
        })?);
    }
    Ok(Box::new(builder.build().map_err(invalid)?))
}

fn check_endpoint(endpoint: &str, options: &Options) -> Result<(), Failure> {
    let url = reqwest::Url::parse(endpoint).ok();
    match url.as_ref().filter(|url| url.password().is_none()).map(|url| url.scheme()) {
        Some("https") => Ok(()),
        Some("http") if allows_http(options) => Ok(()),
        Some("http") => Err(Failure::misconfigured(
            "the endpoint is not encrypted. To use it anyway, set the storage option allow_http=true",
        )),
        _ => Err(Failure::misconfigured("an endpoint must look like https://host:port")),
    }
}

/// `object_store` allows it for Google unless told otherwise.
fn allows_http(options: &Options) -> bool {
    options.is_true("allow_http")
        || (options.cloud == Cloud::Google && options.get("allow_http").is_none())
}

fn client_options(options: &Options) -> ClientOptions {
    ClientOptions::new().with_timeout_disabled().with_allow_http(allows_http(options))
}

fn retry_config(options: &Options) -> Result<RetryConfig, Failure> {
    fn number<T: FromStr>(name: &str, text: &str) -> Result<T, Failure> {
        text.trim()
            .parse()
            .map_err(|_| Failure::misconfigured(format!("{name} must be a whole number")))
    }

    let mut config = RetryConfig::default();
    if let Some(text) = options.get("max_retries") {
        config.max_retries = number("max_retries", text)?;
    }
    if let Some(text) = options.get("retry_timeout") {
        let seconds = number("retry_timeout, in seconds,", text.trim_end_matches('s'))?;
        config.retry_timeout = Duration::from_secs(seconds);
    }
    Ok(config)
}

/// Fetches the credentials once, so that their lack is told apart from a failed request.
async fn log_in<T>(
    provider: &dyn CredentialProvider<Credential = T>,
    options: &Options,
    advice: &str,
) -> Result<(), Failure> {
    if options.names_credentials() {
        return provider.get_credential().await.map(drop).map_err(denied);
    }
    match tokio::time::timeout(METADATA_PATIENCE, provider.get_credential()).await {
        Ok(Ok(_)) => Ok(()),
        _ => Err(no_credentials(advice)),
    }
}

fn no_credentials(advice: &str) -> Failure {
    let reason = format!("no credentials were found. {advice}, or give them as storage options");
    Failure::new(Status::Denied, reason)
}

fn denied(error: object_store::Error) -> Failure {
    Failure::new(Status::Denied, format!("the login failed: {}", Failure::from(error).reason))
}

fn invalid(error: object_store::Error) -> Failure {
    Failure::misconfigured(format!(
        "the storage options are wrong: {}",
        Failure::from(error).reason
    ))
}
