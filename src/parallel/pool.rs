//! Threads of one's own, and a way to cancel what runs on them.

use std::cell::{Cell, OnceCell};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use crate::message::{Error, Result};

/// How often a job that is watched asks whether to stop.
const WATCH: Duration = Duration::from_millis(50);

thread_local! {
    /// The flag of the pool that this thread belongs to.
    static IS_CANCELLED: OnceCell<Arc<AtomicBool>> = const { OnceCell::new() };
    /// While a brief job runs on this thread, the time by which it must end.
    static DEADLINE: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// Threads for one job at a time, which another thread can cancel. Without a pool, jobs use rayon's current one.
///
/// ```
/// use kumquat::{ErrorKind, Game, Options, Pool, Query};
///
/// let (pool, game) = (Pool::new(Some(2))?, Game::built_in("cherry-o")?);
/// let ask = || game.query(&Query::default(), &Options::default());
/// pool.cancel();
/// assert_eq!(pool.run(ask).unwrap_err().kind(), ErrorKind::Cancelled);
/// assert!(pool.run(ask).is_ok());
/// # Ok::<(), kumquat::Error>(())
/// ```
#[derive(Debug)]
pub struct Pool {
    threads: rayon::ThreadPool,
    is_cancelled: Arc<AtomicBool>,
}

impl Pool {
    /// Starts so many threads, or one for each core.
    pub fn new(threads: Option<usize>) -> Result<Self> {
        let is_cancelled = Arc::new(AtomicBool::new(false));
        let flag = is_cancelled.clone();
        let threads = rayon::ThreadPoolBuilder::new()
            .num_threads(threads.unwrap_or(0))
            .stack_size(8 << 20)
            .start_handler(move |_| IS_CANCELLED.with(|own| _ = own.set(flag.clone())))
            .build()
            .map_err(|error| Error::limit(format!("cannot start the threads: {error}")))?;
        Ok(Self { threads, is_cancelled })
    }

    /// Runs a job on these threads, and waits for it. A job that was cancelled gives [`ErrorKind::Cancelled`](crate::ErrorKind).
    pub fn run<T: Send>(&self, job: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        self.run_until(job, &mut || false)
    }

    /// As [`Pool::run`]. Meanwhile the calling thread asks `should_stop` twenty times a second, and cancels the job if so.
    ///
    /// ```
    /// use std::sync::mpsc;
    ///
    /// let (tell, told) = mpsc::channel();
    /// let outcome = kumquat::Pool::new(Some(1))?.run_until(move || Ok(told.recv()), &mut || tell.send(()).is_ok());
    /// assert_eq!(outcome.unwrap_err().kind(), kumquat::ErrorKind::Cancelled);
    /// # Ok::<(), kumquat::Error>(())
    /// ```
    pub fn run_until<T: Send>(
        &self,
        job: impl FnOnce() -> Result<T> + Send,
        should_stop: &mut dyn FnMut() -> bool,
    ) -> Result<T> {
        let (mut job, mut outcome) = (Some(job), Err(Error::cancelled()));
        self.watch(&mut || job.take().into_iter().for_each(|job| outcome = job()), should_stop);
        // A job may have taken the refusal of one method for a reason to leave something out.
        if self.is_cancelled.swap(false, Ordering::Relaxed) { Err(Error::cancelled()) } else { outcome }
    }

    /// Tries a job on the calling thread alone, and gives it up if it takes longer than `limit`. For a small job, waking
    /// a thread would take longer than the job.
    pub fn briefly<T>(limit: Duration, job: impl FnOnce() -> T) -> Option<T> {
        struct Restore(Option<Instant>);
        impl Drop for Restore {
            fn drop(&mut self) {
                DEADLINE.set(self.0);
            }
        }
        let deadline = Instant::now() + limit;
        let _restore = Restore(DEADLINE.replace(Some(deadline)));
        Some(job()).filter(|_| Instant::now() < deadline)
    }

    /// Ends the job that is running, or else the next one, within about a second.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    /// Not generic, so that rayon is compiled once.
    fn watch(&self, job: &mut (dyn FnMut() + Send), should_stop: &mut dyn FnMut() -> bool) {
        let (running, ended) = mpsc::sync_channel::<()>(0);
        self.threads.in_place_scope(|scope| {
            scope.spawn(move |_| {
                // Dropped by a panic too.
                let _running = running;
                job();
            });
            while ended.recv_timeout(WATCH) == Err(mpsc::RecvTimeoutError::Timeout) {
                if should_stop() {
                    return self.cancel();
                }
            }
        });
    }
}

/// Fails if the job on this thread has been cancelled. It takes a few nanoseconds.
pub fn check() -> Result<()> {
    let is_cancelled = IS_CANCELLED.with(|own| own.get().is_some_and(|flag| flag.load(Ordering::Relaxed)));
    let is_late = DEADLINE.get().is_some_and(|deadline| Instant::now() >= deadline);
    if is_cancelled || is_late { Err(Error::cancelled()) } else { Ok(()) }
}

/// Whether the job on this thread may use others.
pub fn has_threads() -> bool {
    DEADLINE.get().is_none()
}

/// How many threads it may use.
pub fn threads() -> usize {
    if has_threads() { rayon::current_num_threads() } else { 1 }
}
