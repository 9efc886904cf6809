//! The operations on one bucket.

use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use bytes::Bytes;
use futures_util::{StreamExt, future, stream};
use object_store::list::PaginatedListOptions;
use object_store::multipart::PartId;
use object_store::path::Path;
use object_store::{GetOptions, ObjectMeta, ObjectStoreExt, PutMode};
use tokio::sync::OnceCell;

use crate::connect::{Store, connect};
use crate::failure::{Failure, Status};
use crate::options::Options;
use crate::request::{Object, Outcome, Reply};

pub struct Bucket {
    root: String,
    options: Options,
    store: OnceCell<Box<dyn Store>>,
    obeys_conditions: OnceCell<()>,
}

impl Bucket {
    pub fn new(root: String, given: Vec<(String, String)>) -> Self {
        let options = Options::new(&root, given);
        Self { root, options, store: OnceCell::new(), obeys_conditions: OnceCell::new() }
    }

    pub fn redact(&self, failure: Failure) -> Failure {
        Failure { reason: self.options.redact(failure.reason), ..failure }
    }

    pub async fn get(&self, key: &[u8], range: Option<Range<u64>>) -> Outcome {
        let options = GetOptions { range: range.map(Into::into), ..Default::default() };
        let result = self.store().await?.get_opts(&path(key)?, options).await?;
        let objects = vec![describe(&result.meta)];
        Ok(Reply { body: result.bytes().await?, objects })
    }

    pub async fn head(&self, key: &[u8]) -> Outcome {
        let found = self.store().await?.head(&path(key)?).await?;
        Ok(Reply { objects: vec![describe(&found)], ..Default::default() })
    }

    pub async fn put(&self, key: &[u8], bytes: Bytes, if_absent: bool) -> Outcome {
        let (store, path, size) = (self.store().await?, path(key)?, bytes.len() as u64);
        let result = if if_absent {
            self.check_conditions(&path).await?;
            store.put_opts(&path, bytes.into(), PutMode::Create.into()).await?
        } else {
            // A commit will follow, and need not wait for the check then.
            let put = store.put(&path, bytes.into());
            let (checked, result) = future::join(self.check_conditions(&path), put).await;
            checked.and(result.map_err(Failure::from))?
        };
        let object =
            Object { key: path.into(), tag: tag(&result.e_tag), size, ..Default::default() };
        Ok(Reply { objects: vec![object], ..Default::default() })
    }

    pub async fn list(
        &self,
        prefix: &str,
        after: String,
        recursive: bool,
        limit: usize,
    ) -> Outcome {
        let store = self.store().await?;
        let mut options = PaginatedListOptions {
            // S3's directory buckets refuse an offset.
            offset: Some(after).filter(|after| !after.is_empty() && !self.root.ends_with("--x-s3")),
            delimiter: (!recursive).then_some("/".into()),
            max_keys: (limit > 0).then_some(limit),
            ..Default::default()
        };
        let prefix = Some(prefix).filter(|prefix| !prefix.is_empty());
        let mut objects = Vec::new();
        loop {
            let page = store.list_paginated(prefix, options.clone()).await?;
            objects.extend(page.result.objects.iter().map(describe));
            objects.extend(page.result.common_prefixes.into_iter().map(|folder| Object {
                key: folder.into(),
                is_folder: true,
                ..Default::default()
            }));
            options.page_token = page.page_token.filter(|token| !token.is_empty());
            if options.page_token.is_none() || (1..=objects.len()).contains(&limit) {
                return Ok(Reply { objects, ..Default::default() });
            }
        }
    }

    pub async fn delete(&self, keys: &[Vec<u8>]) -> Outcome {
        let paths = keys.iter().map(|key| path(key)).collect::<Result<Vec<_>, _>>()?;
        let mut results = self.store().await?.delete_stream(stream::iter(paths).map(Ok).boxed());
        while let Some(result) = results.next().await {
            match result.map_err(Failure::from) {
                Err(failure) if failure.status != Status::NotFound => return Err(failure),
                _ => {}
            }
        }
        Ok(Reply::default())
    }

    pub async fn begin_upload(&self, key: &[u8]) -> Outcome {
        let id = self.store().await?.create_multipart(&path(key)?).await?;
        Ok(Reply { body: id.into(), ..Default::default() })
    }

    pub async fn put_part(&self, key: &[u8], id: String, index: usize, bytes: Bytes) -> Outcome {
        let (store, path) = (self.store().await?, path(key)?);
        let put = store.put_part(&path, &id, index, bytes.into());
        let (checked, part) = future::join(self.check_conditions(&path), put).await;
        checked?;
        Ok(Reply { body: part?.content_id.into(), ..Default::default() })
    }

    pub async fn complete(&self, key: &[u8], id: String, parts: Vec<String>) -> Outcome {
        let (store, path) = (self.store().await?, path(key)?);
        let parts = parts.into_iter().map(|content_id| PartId { content_id }).collect();
        match store.complete_multipart(&path, &id, parts).await {
            // If the first answer was lost, the retry finds the upload gone, and its object there.
            Err(error) if store.head(&path).await.is_err() => Err(error.into()),
            _ => Ok(Reply::default()),
        }
    }

    pub async fn abort(&self, key: &[u8], id: String) -> Outcome {
        self.store().await?.abort_multipart(&path(key)?, &id).await?;
        Ok(Reply::default())
    }

    async fn store(&self) -> Result<&dyn Store, Failure> {
        Ok(self.store.get_or_try_init(|| connect(&self.root, &self.options)).await?.as_ref())
    }

    /// Some servers that speak a cloud's protocol ignore "only if absent", and would let one commit
    /// replace another. Before the first write to a custom endpoint, we try it beside `path`.
    async fn check_conditions(&self, path: &Path) -> Result<(), Failure> {
        let locking = self.options.get("aws_s3_locking_provider").unwrap_or_default();
        if locking.eq_ignore_ascii_case("dynamodb") {
            return Err(Failure::misconfigured(
                "AWS_S3_LOCKING_PROVIDER is set, but bayou commits by conditional puts, which are \
                 not safe beside writers that lock through DynamoDB",
            ));
        }
        if !self.options.has_custom_endpoint() {
            return Ok(());
        }
        let probe = || async {
            let store = self.store().await?;
            let name = format!(".{:x}.tmp", RandomState::new().hash_one(std::process::id()));
            let probe = path.parent().unwrap_or_default().join(name);
            let create = || async {
                match store.put_opts(&probe, "probe".into(), PutMode::Create.into()).await {
                    Ok(_) => Ok(true),
                    Err(object_store::Error::AlreadyExists { .. }) => Ok(false),
                    Err(error) => Err(Failure::from(error)),
                }
            };
            create().await?;
            let created_again = create().await;
            // A writer need not be allowed to delete.
            let _ = store.delete(&probe).await;
            if created_again? {
                return Err(Failure::misconfigured(
                    "the endpoint ignores conditional puts, so racing writers would lose commits. \
                     bayou only reads from such a store",
                ));
            }
            Ok(())
        };
        self.obeys_conditions.get_or_try_init(probe).await.copied()
    }
}

/// `Path::from` would escape the key's percent signs again.
fn path(key: &[u8]) -> Result<Path, Failure> {
    let parsed = str::from_utf8(key).ok().and_then(|key| Path::parse(key).ok());
    parsed.ok_or(Failure::misconfigured("a key must be UTF-8, with no control character"))
}

/// Azure quotes a tag in a header, but not in a listing.
fn tag(e_tag: &Option<String>) -> String {
    e_tag.as_deref().unwrap_or_default().trim_matches('"').to_owned()
}

fn describe(object: &ObjectMeta) -> Object {
    Object {
        key: object.location.to_string(),
        tag: tag(&object.e_tag),
        size: object.size,
        modified_millis: object.last_modified.timestamp_millis(),
        is_folder: false,
    }
}
