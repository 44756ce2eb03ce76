//! Standard output, and files that replace their old selves only once the whole run has succeeded.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use atomic_write_file::AtomicWriteFile;
use kumquat::ErrorKind;

use crate::progress;

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let kind = error.downcast_ref::<io::Error>().map(|error| ErrorKind::Io(error.kind()));
    kind.or(error.downcast_ref::<kumquat::Error>().map(kumquat::Error::kind))
        == Some(ErrorKind::Io(io::ErrorKind::BrokenPipe))
}

fn buffered(out: impl Write, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    match write(&mut out).and_then(|()| Ok(out.flush()?)) {
        // A reader that has seen enough, such as `head`, is no failure.
        Err(error) if is_closed_pipe(&error) => Ok(()),
        outcome => outcome,
    }
}

pub fn print(write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    progress::clear();
    buffered(io::stdout().lock(), write).context("cannot write to standard output")
}

enum Sink {
    Replacing(AtomicWriteFile),
    /// A pipe or a device.
    Direct(File),
}

/// A file to come. It is opened before the work starts, so that a bad path does not waste it.
pub struct Pending {
    path: PathBuf,
    sink: Sink,
}

impl Pending {
    pub fn open(path: &Path) -> Result<Self> {
        let sink = if path.metadata().is_ok_and(|found| !found.is_file()) {
            File::options().write(true).open(path).map(Sink::Direct)
        } else {
            // A link stays a link: it is what it points to that is replaced.
            AtomicWriteFile::open(path.canonicalize().as_deref().unwrap_or(path)).map(Sink::Replacing)
        };
        Ok(Self { path: path.into(), sink: sink.with_context(|| failure(path))? })
    }

    /// Opens `path`, if there is one, unless its extension promises what will not be written.
    pub fn open_as(path: Option<&Path>, kind: &str, not: &[&str]) -> Result<Option<Self>> {
        let Some(path) = path else { return Ok(None) };
        let extension = path.extension().unwrap_or_default();
        ensure!(
            !not.iter().any(|wrong| extension.eq_ignore_ascii_case(wrong)),
            "{}: only {kind} can be written here, so name it .{kind}",
            path.display()
        );
        Self::open(path).map(Some)
    }

    pub fn plot(path: Option<&Path>) -> Result<Option<Self>> {
        Self::open_as(path, "svg", &["png", "pdf", "jpg", "jpeg", "eps", "gif"])
    }

    pub fn fill(mut self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Filled> {
        let written = match &mut self.sink {
            Sink::Replacing(file) => buffered(file, write),
            Sink::Direct(file) => buffered(file, write),
        };
        written.with_context(|| failure(&self.path))?;
        Ok(Filled(self))
    }

    pub fn fill_with(self, text: &str) -> Result<Filled> {
        self.fill(|out| Ok(out.write_all(text.as_bytes())?))
    }
}

/// A whole new file that has not yet replaced the old one.
pub struct Filled(Pending);

pub fn commit(files: impl IntoIterator<Item = Option<Filled>>) -> Result<()> {
    for Filled(Pending { path, sink }) in files.into_iter().flatten() {
        if let Sink::Replacing(file) = sink {
            file.commit().with_context(|| failure(&path))?;
        }
    }
    Ok(())
}

fn failure(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
