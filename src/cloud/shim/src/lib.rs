//! A C interface to the `object_store` crate. `bayou_cloud.h` has the contract of each function.

#![allow(clippy::missing_safety_doc)]

mod aws_profile;
mod bucket;
mod connect;
mod failure;
mod options;
mod request;
mod transport;

use std::ffi::c_void;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;

use bucket::Bucket;
use failure::Status;
use request::{Outcome, Request, Runtime};

#[repr(C)]
#[derive(Clone, Copy)]
pub struct RawBytes {
    data: *const u8,
    size: usize,
}

impl RawBytes {
    fn of(bytes: &[u8]) -> Self {
        Self { data: bytes.as_ptr(), size: bytes.len() }
    }

    unsafe fn to_vec(self) -> Vec<u8> {
        unsafe { slice(self.data, self.size) }.to_vec()
    }

    unsafe fn to_text(self) -> String {
        String::from_utf8_lossy(unsafe { slice(self.data, self.size) }).into_owned()
    }
}

#[repr(C)]
pub struct Payload {
    bytes: RawBytes,
    owner: *mut c_void,
    release: unsafe extern "C" fn(*mut c_void),
}

// SAFETY: the caller leaves the bytes alone, and lets any thread release them.
unsafe impl Send for Payload {}

impl AsRef<[u8]> for Payload {
    fn as_ref(&self) -> &[u8] {
        unsafe { slice(self.bytes.data, self.bytes.size) }
    }
}

impl Drop for Payload {
    fn drop(&mut self) {
        unsafe { (self.release)(self.owner) }
    }
}

#[repr(C)]
pub struct RawReply {
    status: Status,
    body: RawBytes,
    object_count: usize,
}

#[repr(C)]
pub struct RawObject {
    key: RawBytes,
    tag: RawBytes,
    size: i64,
    modified_millis: i64,
    is_folder: bool,
}

pub struct BucketHandle {
    bucket: Arc<Bucket>,
    process: u32,
}

impl BucketHandle {
    fn start<F>(&self, operation: impl FnOnce(Arc<Bucket>) -> F) -> Box<Request>
    where
        F: Future<Output = Outcome> + Send + 'static,
    {
        let bucket = self.bucket.clone();
        let running = operation(bucket.clone());
        Box::new(Runtime::spawn(async move { running.await.map_err(|why| bucket.redact(why)) }))
    }
}

unsafe fn slice<'a, T>(data: *const T, count: usize) -> &'a [T] {
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(data, count) } }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayou_bucket_new(
    root: RawBytes,
    options: *const RawBytes,
    count: usize,
) -> Box<BucketHandle> {
    let pairs = unsafe { slice(options, count) }.chunks_exact(2);
    let options = pairs.map(|pair| unsafe { (pair[0].to_text(), pair[1].to_text()) }).collect();
    let bucket = Arc::new(Bucket::new(unsafe { root.to_text() }, options));
    Box::new(BucketHandle { bucket, process: std::process::id() })
}

#[unsafe(no_mangle)]
pub extern "C" fn bayou_bucket_free(handle: Box<BucketHandle>) {
    // After a fork, its connections are still the parent's.
    if handle.process != std::process::id() {
        std::mem::forget(handle);
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayou_is_option(name: RawBytes) -> bool {
    options::is_known(&unsafe { name.to_text() })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayou_get(
    handle: &BucketHandle,
    key: RawBytes,
    offset: i64,
    size: i64,
) -> Box<Request> {
    let key = unsafe { key.to_vec() };
    let range = (size >= 0).then(|| offset as u64..(offset + size) as u64);
    handle.start(|bucket| async move { bucket.get(&key, range).await })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayou_head(handle: &BucketHandle, key: RawBytes) -> Box<Request> {
    let key = unsafe { key.to_vec() };
    handle.start(|bucket| async move { bucket.head(&key).await })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayou_put(
    handle: &BucketHandle,
    key: RawBytes,
    payload: Payload,
    if_absent: bool,
) -> Box<Request> {
    let (key, bytes) = (unsafe { key.to_vec() }, Bytes::from_owner(payload));
    handle.start(|bucket| async move { bucket.put(&key, bytes, if_absent).await })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayou_list(
    handle: &BucketHandle,
    prefix: RawBytes,
    after: RawBytes,
    recursive: bool,
    limit: usize,
) -> Box<Request> {
    let (prefix, after) = unsafe { (prefix.to_text(), after.to_text()) };
    handle.start(|bucket| async move { bucket.list(&prefix, after, recursive, limit).await })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayou_delete(
    handle: &BucketHandle,
    keys: *const RawBytes,
    count: usize,
) -> Box<Request> {
    let keys: Vec<_> = unsafe { slice(keys, count).iter().map(|key| key.to_vec()).collect() };
    handle.start(|bucket| async move { bucket.delete(&keys).await })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayou_upload_begin(handle: &BucketHandle, key: RawBytes) -> Box<Request> {
    let key = unsafe { key.to_vec() };
    handle.start(|bucket| async move { bucket.begin_upload(&key).await })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayou_upload_part(
    handle: &BucketHandle,
    key: RawBytes,
    begin: &Request,
    index: usize,
    payload: Payload,
) -> Box<Request> {
    let (key, id, bytes) = (unsafe { key.to_vec() }, begin.text(), Bytes::from_owner(payload));
    handle.start(|bucket| async move { bucket.put_part(&key, id.await?, index, bytes).await })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayou_upload_complete(
    handle: &BucketHandle,
    key: RawBytes,
    begin: &Request,
    parts: *const &Request,
    count: usize,
) -> Box<Request> {
    let (key, id) = (unsafe { key.to_vec() }, begin.text());
    let parts: Vec<_> = unsafe { slice(parts, count) }.iter().map(|part| part.text()).collect();
    let parts = futures_util::future::try_join_all(parts);
    handle.start(|bucket| async move { bucket.complete(&key, id.await?, parts.await?).await })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayou_upload_abort(
    handle: &BucketHandle,
    key: RawBytes,
    begin: &Request,
) -> Box<Request> {
    let (key, id) = (unsafe { key.to_vec() }, begin.text());
    handle.start(|bucket| async move { bucket.abort(&key, id.await?).await })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayou_request_wait(
    request: &Request,
    millis: u32,
    reply: *mut RawReply,
) -> bool {
    let (status, body, object_count) = match request.wait(Duration::from_millis(millis.into())) {
        None => return false,
        Some(Ok(done)) => (Status::Ok, RawBytes::of(&done.body), done.objects.len()),
        Some(Err(failure)) => (failure.status, RawBytes::of(failure.reason.as_bytes()), 0),
    };
    unsafe { reply.write(RawReply { status, body, object_count }) };
    true
}

#[unsafe(no_mangle)]
pub extern "C" fn bayou_request_object(request: &Request, index: usize) -> RawObject {
    let Some(Ok(reply)) = request.wait(Duration::ZERO) else {
        unreachable!("only a reply has objects");
    };
    let object = &reply.objects[index];
    RawObject {
        key: RawBytes::of(object.key.as_bytes()),
        tag: RawBytes::of(object.tag.as_bytes()),
        size: object.size as i64,
        modified_millis: object.modified_millis,
        is_folder: object.is_folder,
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn bayou_request_free(request: Box<Request>) {
    request.abandon();
}
