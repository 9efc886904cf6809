//! Why a request failed, in words that are safe to show.

use std::error::Error;
use std::fmt::Display;

use object_store::RetryError;

const MAX_QUOTED_CHARS: usize = 300;

#[repr(i32)]
#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Ok,
    NotFound,
    Exists,
    Denied,
    Misconfigured,
    Failed,
}

#[derive(Clone)]
pub struct Failure {
    pub status: Status,
    pub reason: String,
}

impl Failure {
    pub fn new(status: Status, reason: impl Display) -> Self {
        Self { status, reason: reason.to_string() }
    }

    pub fn misconfigured(reason: impl Display) -> Self {
        Self::new(Status::Misconfigured, reason)
    }
}

impl From<object_store::Error> for Failure {
    fn from(error: object_store::Error) -> Self {
        use object_store::Error::*;

        let causes: Vec<_> =
            std::iter::successors(Some(&error as &dyn Error), |&cause| cause.source()).collect();
        let request = causes.iter().find_map(|cause| cause.downcast_ref::<RetryError>());
        let answer = request.and_then(|request| request.status());
        let body = request.and_then(|request| request.body()).unwrap_or_default();

        let status = match (&error, answer.map(|answer| answer.as_u16()), element(body, "Code")) {
            (_, _, Some("NoSuchBucket" | "ContainerNotFound")) => Status::Misconfigured,
            (_, _, Some("ExpiredToken" | "InvalidToken")) => Status::Denied,
            (_, Some(401 | 403), _) | (PermissionDenied { .. }, ..) => Status::Denied,
            (_, Some(501), _) | (NotImplemented { .. }, ..) => Status::Misconfigured,
            (NotFound { .. }, ..) => Status::NotFound,
            (AlreadyExists { .. }, ..) => Status::Exists,
            _ => Status::Failed,
        };
        match (answer, request) {
            (Some(answer), _) => Self::new(status, format!("{answer}{}", explanation(body))),
            // The outer errors spell out the URL, which can hold a signature.
            (None, Some(_)) => Self::new(status, causes[causes.len() - 1]),
            (None, None) => Self::new(status, error.source().unwrap_or(&error)),
        }
    }
}

/// Two fields of an error's body. Others repeat the request, with its keys and tokens.
fn explanation(body: &str) -> String {
    let json: serde_json::Value = serde_json::from_str(body).unwrap_or_default();
    let code = element(body, "Code").or(json["error"].as_str());
    let message = element(body, "Message").or(json["error_description"].as_str());
    let first_line = |text: &str| -> String {
        text.chars().take_while(|c| !c.is_control()).take(MAX_QUOTED_CHARS).collect()
    };
    code.into_iter().chain(message).map(|text| format!(": {}", first_line(text))).collect()
}

fn element<'a>(xml: &'a str, name: &str) -> Option<&'a str> {
    Some(xml.split_once(&format!("<{name}>"))?.1.split_once('<')?.0)
}
