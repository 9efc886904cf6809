//! Operations that run in the background, and the threads that run them.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::{BoxFuture, FutureExt, Shared};
use tokio::task::AbortHandle;

use crate::failure::{Failure, Status};

const MAX_THREADS: usize = 16;

#[derive(Default)]
pub struct Object {
    pub key: String,
    pub tag: String,
    pub size: u64,
    pub modified_millis: i64,
    pub is_folder: bool,
}

#[derive(Default)]
pub struct Reply {
    pub body: Bytes,
    pub objects: Vec<Object>,
}

pub type Outcome = Result<Reply, Failure>;

pub struct Runtime {
    tokio: tokio::runtime::Runtime,
    process: u32,
}

impl Runtime {
    pub fn spawn(operation: impl Future<Output = Outcome> + Send + 'static) -> Request {
        let runtime = match Self::current() {
            Ok(runtime) => runtime,
            Err(error) => {
                let failure = Arc::new(Err(Failure::new(Status::Failed, error)));
                let outcome = async { failure }.boxed().shared();
                outcome.clone().now_or_never();
                return Request { outcome, task: None };
            }
        };
        let task = runtime.tokio.spawn(operation);
        let abort = task.abort_handle();
        let outcome = task.map(|ended| {
            Arc::new(ended.unwrap_or_else(|error| Err(Failure::new(Status::Failed, error))))
        });
        Request { outcome: outcome.boxed().shared(), task: Some((runtime, abort)) }
    }

    /// A forked process has none of its parent's threads, so it starts a runtime of its own.
    fn current() -> std::io::Result<&'static Self> {
        static CURRENT: Mutex<Option<&Runtime>> = Mutex::new(None);
        let mut current = CURRENT.lock().unwrap_or_else(PoisonError::into_inner);
        match *current {
            Some(runtime) if !runtime.is_inherited() => Ok(runtime),
            _ => Ok(*current.insert(Box::leak(Box::new(Self::start()?)))),
        }
    }

    fn start() -> std::io::Result<Self> {
        // It fails only if the parent process has done so already. rustls deprecates ring for its
        // lack of post-quantum key exchange.
        #[allow(deprecated)]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let tokio = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(std::thread::available_parallelism()?.get().min(MAX_THREADS))
            .thread_name("bayou-cloud")
            .on_thread_start(ignore_broken_pipes)
            .enable_all()
            .build()?;
        Ok(Self { tokio, process: std::process::id() })
    }

    fn is_inherited(&self) -> bool {
        self.process != std::process::id()
    }
}

/// A C++ host may leave SIGPIPE fatal, and a write to a dropped connection raises it.
fn ignore_broken_pipes() {
    // SAFETY: the set is initialised before it is read, and only this thread's mask changes.
    unsafe {
        let mut signals = std::mem::zeroed();
        libc::sigemptyset(&mut signals);
        libc::sigaddset(&mut signals, libc::SIGPIPE);
        libc::pthread_sigmask(libc::SIG_BLOCK, &signals, std::ptr::null_mut());
    }
}

pub struct Request {
    outcome: Shared<BoxFuture<'static, Arc<Outcome>>>,
    task: Option<(&'static Runtime, AbortHandle)>,
}

impl Request {
    pub fn wait(&self, patience: Duration) -> Option<&Outcome> {
        static INHERITED: LazyLock<Outcome> =
            LazyLock::new(|| Err(Failure::new(Status::Failed, "the request began before a fork")));

        if let (None, Some((runtime, _))) = (self.outcome.peek(), &self.task) {
            if runtime.is_inherited() {
                return Some(&INHERITED);
            }
            let outcome = self.outcome.clone();
            if patience.is_zero() {
                outcome.now_or_never();
            } else {
                runtime
                    .tokio
                    .block_on(async { tokio::time::timeout(patience, outcome).await.ok() });
            }
        }
        self.outcome.peek().map(Arc::as_ref)
    }

    /// The body of the reply, for a request that follows this one.
    pub fn text(&self) -> impl Future<Output = Result<String, Failure>> + use<> {
        self.outcome.clone().map(|outcome| match outcome.as_ref() {
            Ok(reply) => Ok(String::from_utf8_lossy(&reply.body).into_owned()),
            Err(failure) => Err(failure.clone()),
        })
    }

    pub fn abandon(self) {
        match &self.task {
            Some((runtime, _)) if runtime.is_inherited() => std::mem::forget(self),
            Some((_, task)) => task.abort(),
            None => {}
        }
    }
}
