//! The profiles in `~/.aws`, which `object_store` does not read.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;

use async_trait::async_trait;
use chrono::{DateTime, TimeDelta, Utc};
use ini::Ini;
use object_store::CredentialProvider;
use object_store::aws::AwsCredential;
use tokio::sync::Mutex;

use crate::options::Options;

const RENEWAL_MARGIN: TimeDelta = TimeDelta::minutes(5);

type Profile = BTreeMap<String, String>;

fn read_section(variable: &str, file: &str, section: &str) -> Option<Profile> {
    let path = match std::env::var_os(variable) {
        Some(path) => PathBuf::from(path),
        None => std::env::home_dir()?.join(".aws").join(file),
    };
    let as_written =
        ini::ParseOption { enabled_quote: false, enabled_escape: false, ..Default::default() };
    let file = Ini::load_from_file_opt(path, as_written).ok()?;
    let entries = file.section(Some(section))?.iter();
    Some(entries.map(|(name, value)| (name.to_ascii_lowercase(), value.to_owned())).collect())
}

fn name_of(options: &Options) -> &str {
    options.get("aws_profile").unwrap_or("default")
}

fn read(name: &str) -> Option<Profile> {
    let config = read_section("AWS_CONFIG_FILE", "config", &format!("profile {name}"))
        .or_else(|| read_section("AWS_CONFIG_FILE", "config", name).filter(|_| name == "default"));
    let credentials = read_section("AWS_SHARED_CREDENTIALS_FILE", "credentials", name);
    let exists = config.is_some() || credentials.is_some();
    exists.then(|| config.into_iter().chain(credentials).flatten().collect())
}

/// Whether only a program can say who we are.
fn needs_program(profile: &Profile) -> bool {
    let has = |name| profile.contains_key(name);
    ["role_arn", "sso_session", "sso_start_url", "login_session"].into_iter().any(has)
        || (has("credential_process") && !has("aws_access_key_id"))
}

/// As in AWS's own tools, keys and tokens in the options or the environment come before a profile.
fn is_in_charge(options: &Options) -> bool {
    ["aws_access_key_id", "aws_secret_access_key", "aws_web_identity_token_file"]
        .iter()
        .all(|name| options.get(name).is_none())
}

/// Adds the profile's region, endpoint and keys.
pub fn add_settings(options: &mut Options) {
    let Some(profile) = read(name_of(options)) else { return };
    let setting = |field, name: &str| Some((name.to_owned(), profile.get(field)?.clone()));

    if is_in_charge(options) && !needs_program(&profile) {
        let keys = ["aws_access_key_id", "aws_secret_access_key", "aws_session_token"];
        options.values.extend(keys.into_iter().filter_map(|name| setting(name, name)));
    }
    let places = [setting("region", "aws_default_region"), setting("endpoint_url", "aws_endpoint")];
    options.fall_back_on(places.into_iter().flatten().collect());
}

/// Credentials from a profile's `credential_process`, or from the AWS CLI for roles and sign-ins.
#[derive(Debug)]
pub struct Program {
    profile: String,
    command: Vec<String>,
    known: Mutex<Option<(Arc<AwsCredential>, DateTime<Utc>)>>,
}

impl Program {
    pub fn find(options: &Options) -> Result<Option<Self>, String> {
        let name = name_of(options);
        let profile = match read(name) {
            _ if !is_in_charge(options) => return Ok(None),
            Some(profile) if needs_program(&profile) => profile,
            None if name != "default" => return Err(format!("there is no AWS profile '{name}'")),
            _ => return Ok(None),
        };
        let command = match profile.get("credential_process") {
            Some(line) if !profile.contains_key("role_arn") => vec!["sh", "-c", line],
            _ => vec!["aws", "configure", "export-credentials", "--profile", name],
        };
        let command = command.into_iter().map(str::to_owned).collect();
        Ok(Some(Self { profile: name.to_owned(), command, known: Mutex::default() }))
    }

    /// The reason for a failure quotes neither the command nor its output: both may hold secrets.
    async fn run(&self) -> Result<(Arc<AwsCredential>, DateTime<Utc>), String> {
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]).stdin(Stdio::null());
        let output = match tokio::task::spawn_blocking(move || command.output()).await {
            Ok(Ok(output)) if output.status.success() => output.stdout,
            Ok(Ok(output)) => return Err(format!("failed with {}", output.status)),
            _ => return Err("cannot be started".to_owned()),
        };

        let answer: serde_json::Value = serde_json::from_slice(&output).unwrap_or_default();
        let field = |name| answer[name].as_str().map(str::to_owned);
        let (key_id, secret_key) =
            field("AccessKeyId").zip(field("SecretAccessKey")).ok_or("printed no keys")?;
        let expiry = match field("Expiration") {
            Some(time) => time.parse().map_err(|_| "printed no valid Expiration")?,
            None => DateTime::<Utc>::MAX_UTC,
        };
        Ok((Arc::new(AwsCredential { key_id, secret_key, token: field("SessionToken") }), expiry))
    }
}

#[async_trait]
impl CredentialProvider for Program {
    type Credential = AwsCredential;

    async fn get_credential(&self) -> object_store::Result<Arc<AwsCredential>> {
        let mut known = self.known.lock().await;
        let now = Utc::now();
        if let Some((credential, _)) = known.as_ref().filter(|(_, renewal)| now < *renewal) {
            return Ok(credential.clone());
        }
        let (credential, expiry) = self.run().await.map_err(|why| {
            let program = if self.command[0] == "aws" { "AWS CLI" } else { "credential_process" };
            let source = format!("the profile '{}' needs its {program}, which {why}", self.profile);
            object_store::Error::Generic { store: "S3", source: source.into() }
        })?;
        *known = Some((credential.clone(), expiry - RENEWAL_MARGIN.min((expiry - now) / 2)));
        Ok(credential)
    }
}
