//! Work without the GIL, on threads that survive a fork and that Ctrl-C can stop.

use std::sync::{Mutex, MutexGuard, PoisonError};

use std::time::Duration;

use kumquat::Pool;
use pyo3::prelude::*;

use super::words::Result;

/// More pools than this are not kept once their jobs are done.
const MOST_IDLE: usize = 8;

/// The longest that Ctrl-C goes unheard, and that a job goes without threads.
const BRIEF: Duration = Duration::from_millis(20);

struct Idle {
    process: u32,
    threads: Option<usize>,
    pool: Pool,
}

/// A pool has one job at a time, so that cancelling it ends no other thread's.
static IDLE: Mutex<Vec<Idle>> = Mutex::new(Vec::new());

/// Only a thread that holds the GIL takes the lock, so a fork never finds it taken.
fn idle(_: Python<'_>) -> MutexGuard<'static, Vec<Idle>> {
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs a job that `is_brief` on this thread, as waking another would take longer than the job.
pub fn run_unless<T: Send>(
    is_brief: bool,
    py: Python<'_>,
    threads: Option<usize>,
    job: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    if is_brief { job() } else { run(py, threads, job) }
}

/// Tries a job that `may_be_brief` on this thread first. If it is not brief after all, it starts again on a pool.
pub fn run_or_try<T: Send>(
    may_be_brief: bool,
    py: Python<'_>,
    threads: Option<usize>,
    job: impl Fn() -> Result<T> + Send + Sync,
) -> Result<T> {
    let tried = may_be_brief.then(|| py.detach(|| Pool::briefly(BRIEF, &job))).flatten();
    tried.unwrap_or_else(|| run(py, threads, job))
}

pub fn run<T: Send>(py: Python<'_>, threads: Option<usize>, job: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let (mut job, mut outcome) = (Some(job), None);
    watched(py, threads, &mut || outcome = job.take().map(|job| job()))?;
    outcome.expect("the job has run")
}

fn watched(py: Python<'_>, threads: Option<usize>, job: &mut (dyn FnMut() + Send)) -> Result<()> {
    let (process, mut signal) = (std::process::id(), None);
    let kept = {
        let mut idle = idle(py);
        // A fork copies the pools but not their threads, so they cannot even be shut down.
        idle.extract_if(.., |one| one.process != process).for_each(std::mem::forget);
        idle.iter().rposition(|one| one.threads == threads).map(|at| idle.remove(at).pool)
    };
    let pool = kept.map_or_else(|| Pool::new(threads), Ok)?;
    let outcome = py.detach(|| {
        let job = || {
            job();
            Ok(())
        };
        pool.run_until(job, &mut || {
            signal = Python::try_attach(|py| py.check_signals().err()).flatten();
            signal.is_some()
        })
    });
    let mut idle = idle(py);
    idle.push(Idle { process, threads, pool });
    if idle.len() > MOST_IDLE {
        idle.remove(0);
    }
    signal.map_or(Ok(()), Err)?;
    Ok(outcome?)
}
