//! Standard error while work goes on: `--verbose` lines, and on a terminal a spinner once a second has passed.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use log::{Level, LevelFilter, Log, Metadata, Record};

struct Reporter {
    verbose: bool,
    spinner: Option<ProgressBar>,
    /// Held while the spinner is shown or cleared, so that it cannot appear after the results.
    is_over: Mutex<bool>,
    /// What was done before the spinner showed. None once it has.
    waiting: Mutex<Option<Vec<String>>>,
}

static REPORTER: OnceLock<Reporter> = OnceLock::new();

impl Log for Reporter {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target().starts_with("kumquat")
    }

    fn log(&self, record: &Record<'_>) {
        let say = || _ = writeln!(io::stderr(), "{}", crate::message::words::for_terminal(&record.args().to_string()));
        match (record.level(), &self.spinner) {
            _ if !self.enabled(record.metadata()) => {}
            (Level::Trace, Some(spinner)) => spinner.set_message(record.args().to_string()),
            (_, Some(spinner)) if self.verbose => spinner.suspend(say),
            (_, None) if self.verbose => say(),
            _ => {}
        }
    }

    fn flush(&self) {}
}

pub fn install(verbose: bool) {
    let style = ProgressStyle::with_template("{spinner} {prefix} {elapsed}  {msg}").ok();
    let spinner = style.filter(|_| io::stderr().is_terminal()).map(|style| ProgressBar::hidden().with_style(style));
    let reporter = REPORTER.get_or_init(|| Reporter {
        verbose,
        spinner,
        is_over: Mutex::new(false),
        waiting: Mutex::new(Some(Vec::new())),
    });
    if log::set_logger(reporter).is_ok() {
        let quietest = if verbose { LevelFilter::Info } else { LevelFilter::Off };
        log::set_max_level(if reporter.spinner.is_some() { LevelFilter::Trace } else { quietest });
    }
    if let Some(spinner) = &reporter.spinner {
        std::thread::spawn(move || {
            std::thread::sleep(Duration::from_secs(1));
            let is_over = reporter.is_over.lock().unwrap_or_else(PoisonError::into_inner);
            if !*is_over {
                spinner.set_draw_target(ProgressDrawTarget::stderr());
                spinner.enable_steady_tick(Duration::from_millis(120));
                let mut waiting = reporter.waiting.lock().unwrap_or_else(PoisonError::into_inner);
                waiting.take().into_iter().flatten().for_each(|line| spinner.println(line));
            }
        });
    }
}

/// Names what is going on now.
pub fn stage(name: &'static str) {
    if let Some(spinner) = REPORTER.get().and_then(|reporter| reporter.spinner.as_ref()) {
        spinner.set_prefix(name);
        spinner.set_message("");
    }
}

/// Shows a finished part of a long job above the spinner. A job that ends within a second shows none.
pub fn done(line: String) {
    if let Some(Reporter { spinner: Some(spinner), waiting, .. }) = REPORTER.get() {
        match &mut *waiting.lock().unwrap_or_else(PoisonError::into_inner) {
            Some(lines) => lines.push(line),
            None => spinner.println(line),
        }
    }
}

/// Takes the spinner away for good.
pub fn clear() {
    if let Some(Reporter { spinner: Some(spinner), is_over, .. }) = REPORTER.get() {
        *is_over.lock().unwrap_or_else(PoisonError::into_inner) = true;
        spinner.finish_and_clear();
    }
}

pub fn warn<'a>(warnings: impl IntoIterator<Item = &'a String>) {
    clear();
    for warning in warnings {
        _ = writeln!(io::stderr(), "warning: {}", crate::message::words::for_terminal(warning));
    }
}
