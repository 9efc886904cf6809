//! The settings of one bucket: the user's storage options over the environment.

use std::collections::BTreeMap;
use std::str::FromStr;

use object_store::aws::AmazonS3ConfigKey;
use object_store::azure::AzureConfigKey;
use object_store::gcp::GoogleConfigKey;

#[derive(Clone, Copy, PartialEq)]
pub enum Cloud {
    S3,
    Azure,
    Google,
}

/// Names that `object_store` lacks: what they stand for, or themselves if we act on them.
const MORE_NAMES: &[(&str, &str)] = &[
    ("aws_ec2_metadata_disabled", "aws_ec2_metadata_disabled"),
    ("aws_ec2_metadata_service_endpoint", "aws_metadata_endpoint"),
    ("aws_force_credential_load", "aws_force_credential_load"),
    ("aws_profile", "aws_profile"),
    ("aws_s3_addressing_style", "aws_s3_addressing_style"),
    ("aws_s3_allow_unsafe_rename", "aws_s3_allow_unsafe_rename"),
    ("aws_s3_locking_provider", "aws_s3_locking_provider"),
    ("aws_storage_allow_http", "allow_http"),
    ("azure_storage_account", "azure_storage_account_name"),
    ("azure_storage_allow_http", "allow_http"),
    ("azure_storage_connection_string", "azure_storage_connection_string"),
    ("azure_storage_key", "azure_storage_account_key"),
    ("max_retries", "max_retries"),
    ("profile", "aws_profile"),
    ("retry_timeout", "retry_timeout"),
];

/// The fields of an Azure connection string.
const CONNECTION_FIELDS: &[(&str, &str)] = &[
    ("AccountKey", "azure_storage_account_key"),
    ("AccountName", "azure_storage_account_name"),
    ("BlobEndpoint", "azure_storage_endpoint"),
    ("SharedAccessSignature", "azure_storage_sas_key"),
    ("UseDevelopmentStorage", "azure_storage_use_emulator"),
];

/// These say who we are, and no message may show them.
const SECRETS: &[&str] = &[
    "aws_access_key_id",
    "aws_secret_access_key",
    "aws_session_token",
    "azure_fabric_session_token",
    "azure_storage_account_key",
    "azure_storage_client_secret",
    "azure_storage_sas_key",
    "azure_storage_token",
    "google_bearer_token",
    "google_service_account_key",
];

/// These say where to learn who we are.
const CREDENTIAL_SOURCES: &[&str] = &[
    "aws_container_credentials_full_uri",
    "aws_container_credentials_relative_uri",
    "aws_profile",
    "aws_web_identity_token_file",
    "azure_federated_token_file",
    "azure_use_azure_cli",
    "google_application_credentials",
    "google_service_account",
];

const OTHER_SECRETS: &[&str] =
    &["aws_sse_customer_key_base64", "azure_storage_encryption_key", "proxy_url"];

const ENDPOINTS: &[&str] =
    &["aws_endpoint_url_s3", "aws_endpoint", "azure_storage_endpoint", "google_base_url"];

fn is_credential(name: &str) -> bool {
    SECRETS.contains(&name) || CREDENTIAL_SOURCES.contains(&name)
}

fn is_endpoint(name: &str) -> bool {
    ENDPOINTS.contains(&name)
}

pub fn is_known(name: &str) -> bool {
    [Cloud::S3, Cloud::Azure, Cloud::Google].iter().any(|cloud| cloud.name_for(name).is_some())
}

impl Cloud {
    fn prefix(self) -> &'static str {
        match self {
            Self::S3 => "aws_",
            Self::Azure => "azure_",
            Self::Google => "google_",
        }
    }

    /// The one spelling of an option, if this cloud has it.
    fn name_for(self, name: &str) -> Option<String> {
        fn spell<Key: FromStr + AsRef<str>>(name: &str) -> Option<String> {
            Some(name.parse::<Key>().ok()?.as_ref().to_owned())
        }

        let name = name.to_ascii_lowercase();
        let Some((_, meant)) = MORE_NAMES.iter().find(|(alias, _)| *alias == name) else {
            return match self {
                Self::S3 => spell::<AmazonS3ConfigKey>(&name),
                Self::Azure => spell::<AzureConfigKey>(&name),
                Self::Google => spell::<GoogleConfigKey>(&name),
            };
        };
        let is_general = !meant.starts_with("aws_") && !meant.starts_with("azure_");
        (is_general || meant.starts_with(self.prefix())).then(|| meant.to_string())
    }

    fn collect(
        self,
        pairs: impl IntoIterator<Item = (String, String)>,
    ) -> BTreeMap<String, String> {
        let named =
            pairs.into_iter().filter_map(|(name, value)| Some((self.name_for(&name)?, value)));
        let mut values: BTreeMap<_, _> = named.collect();
        values.retain(|_, value| !value.is_empty());
        let connection = values.remove("azure_storage_connection_string").unwrap_or_default();
        for (field, value) in connection.split(';').filter_map(|field| field.split_once('=')) {
            if let Some((_, name)) = CONNECTION_FIELDS.iter().find(|(known, _)| *known == field) {
                values.entry(name.to_string()).or_insert(value.to_owned());
            }
        }
        values
    }
}

pub struct Options {
    pub cloud: Cloud,
    pub values: BTreeMap<String, String>,
}

impl Options {
    /// `root` is like `s3://bucket`. An empty name in `given` ends a layer, and the first one wins.
    pub fn new(root: &str, given: Vec<(String, String)>) -> Self {
        let cloud = match root.split(':').next() {
            Some("s3" | "s3a") => Cloud::S3,
            Some("gs") => Cloud::Google,
            _ => Cloud::Azure,
        };
        let variables = std::env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
            .filter(|(name, _)| {
                name.starts_with(&cloud.prefix().to_uppercase()) || name == "IDENTITY_ENDPOINT"
            });
        let mut options = Self { cloud, values: BTreeMap::new() };
        for layer in given.split(|(name, _)| name.is_empty()) {
            options.fall_back_on(cloud.collect(layer.iter().cloned()));
        }
        options.fall_back_on(cloud.collect(variables));
        if cloud == Cloud::S3 {
            crate::aws_profile::add_settings(&mut options);
        }
        options
    }

    /// Adds what is not set yet. Credentials never mix, and neither do endpoints: a session token
    /// from the environment does not belong to a key from the options.
    pub fn fall_back_on(&mut self, mut others: BTreeMap<String, String>) {
        for is_of_kind in [is_credential, is_endpoint] {
            if self.values.keys().any(|name| is_of_kind(name)) {
                others.retain(|name, _| !is_of_kind(name));
            }
        }
        others.append(&mut self.values);
        self.values = others;
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str)
    }

    pub fn is_true(&self, name: &str) -> bool {
        let value = self.get(name).unwrap_or_default().to_ascii_lowercase();
        ["1", "true", "on", "yes", "y"].contains(&value.as_str())
    }

    pub fn names_credentials(&self) -> bool {
        self.values.keys().any(|name| is_credential(name))
    }

    pub fn endpoint(&self) -> Option<&str> {
        ENDPOINTS.iter().find_map(|name| self.get(name))
    }

    pub fn has_custom_endpoint(&self) -> bool {
        let key = self.get("google_service_account_key").unwrap_or_default();
        self.endpoint().is_some()
            || self.is_true("azure_storage_use_emulator")
            || key.contains("gcs_base_url")
    }

    pub fn redact(&self, text: String) -> String {
        let secrets = SECRETS.iter().chain(OTHER_SECRETS).filter_map(|name| self.get(name));
        secrets.fold(text, |text, secret| text.replace(secret, "***"))
    }
}
