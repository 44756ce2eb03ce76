//! Standard output, and files that replace their old selves only once the whole run has succeeded.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, bail, ensure};
use atomic_write_file::AtomicWriteFile;
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::cli::progress;
use crate::format::file_and_sheet;
use crate::render::Document;
use crate::{ErrorKind, Format};

/// Whether an output named `-` has taken standard output.
static IS_TAKEN: AtomicBool = AtomicBool::new(false);

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let kind = error.downcast_ref::<io::Error>().map(|error| ErrorKind::Io(error.kind()));
    kind.or(error.downcast_ref::<crate::Error>().map(crate::Error::kind))
        == Some(ErrorKind::Io(io::ErrorKind::BrokenPipe))
}

fn buffered(out: &mut dyn Write, is_gzipped: bool, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let through = |out: &mut dyn Write| {
        let mut out = BufWriter::with_capacity(1 << 16, out);
        write(&mut out).and_then(|()| Ok(out.flush()?))
    };
    let written = if is_gzipped {
        let mut gzip = GzEncoder::new(out, Compression::default());
        through(&mut gzip).and_then(|()| Ok(gzip.finish()?.flush()?))
    } else {
        through(out)
    };
    // A reader that has seen enough, such as `head`, is no failure.
    written.or_else(|error| if is_closed_pipe(&error) { Ok(()) } else { Err(error) })
}

/// Keeps the control characters of a user's names from a terminal that a file is written to.
struct Terminal<'a>(&'a mut dyn Write);

impl Write for Terminal<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(bytes);
        self.0.write_all(text.replace(|c: char| c.is_control() && !"\n\t".contains(c), "\u{fffd}").as_bytes())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Writes the report: to standard output, or to standard error if a file is going there instead.
pub fn print(write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    progress::clear();
    let out: &mut dyn Write =
        if IS_TAKEN.load(Ordering::Relaxed) { &mut io::stderr() } else { &mut io::stdout().lock() };
    buffered(out, false, write).context("cannot write to standard output")
}

/// A path without its `.gz`, if it has one.
pub fn unpacked(path: &Path) -> Option<PathBuf> {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz")).then(|| path.with_extension(""))
}

/// Standard output or standard error, if the path is another name for it, as `/dev/stdout` is. Opening that anew would
/// lose its place in a file that it has been redirected to.
#[cfg(unix)]
fn standard_stream(path: &Path) -> Option<Box<dyn Write>> {
    use std::os::fd::AsFd;
    use std::os::unix::fs::MetadataExt;

    let named = path.metadata().ok()?;
    let streams = [io::stdout().as_fd().try_clone_to_owned(), io::stderr().as_fd().try_clone_to_owned()];
    let is_named = |file: &File| file.metadata().is_ok_and(|own| (own.dev(), own.ino()) == (named.dev(), named.ino()));
    Some(Box::new(streams.into_iter().flatten().map(File::from).find(is_named)?))
}

#[cfg(not(unix))]
fn standard_stream(_: &Path) -> Option<Box<dyn Write>> {
    None
}

/// Extensions that name a format.
#[rustfmt::skip]
const FORMATS: [&str; 31] = [
    "csv", "tsv", "xlsx", "xlsm", "xls", "ods", "json", "html", "htm", "mtx", "tra", "pexp", "drn", "umb", "dot", "gv", "svg",
    "png", "pdf", "jpg", "jpeg", "eps", "gif", "toml", "prism", "pm", "sm", "parquet", "npy", "npz", "lab",
];

const DOCUMENTS: [&str; 4] = ["csv", "html", "xlsx", "htm"];

/// Where a path leads once its links are followed, whether or not a file is there yet.
fn resolved(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let end = std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS).last().unwrap_or_default();
    let folder = end.parent().map(|folder| Path::new(".").join(folder)).and_then(|folder| folder.canonicalize().ok());
    folder.zip(end.file_name()).map_or(end.clone(), |(folder, name)| folder.join(name))
}

/// The files that one run reads and writes. No output may replace another of them.
pub struct Files {
    inputs: Vec<PathBuf>,
    outputs: Vec<PathBuf>,
}

impl Files {
    /// An input need not be a file: `-` is whatever standard input comes from, and `FILE.xlsx:SHEET` is its workbook.
    pub fn reading(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let files = |input: &Path| {
            let plain = unpacked(input).unwrap_or_else(|| input.into());
            let labels = ["lab", "LAB", "lab.gz"].map(|extension| plain.with_extension(extension));
            let labels = labels.into_iter().filter(|_| Format::of_path(input) == Some(Format::Tra));
            let own = if input == Path::new("-") { Path::new("/dev/stdin") } else { file_and_sheet(input).0 };
            labels.chain([own.into()]).filter_map(|file| file.canonicalize().ok()).collect::<Vec<_>>()
        };
        Self { inputs: inputs.into_iter().flat_map(|input| files(input.as_ref())).collect(), outputs: Vec::new() }
    }

    /// Opens an output that will be of one of these `kinds`. `-` is standard output, and a name that ends in `.gz` is
    /// gzipped.
    pub fn open(&mut self, path: &Path, kinds: &[&str]) -> Result<Pending> {
        let extension = extension_of(path);
        if !kinds.is_empty() && FORMATS.contains(&&*extension) && !kinds.contains(&&*extension) {
            let names = kinds[..kinds.len().min(3)].join(" or .");
            bail!("{}: {extension} cannot be written here; name it .{names}", path.display());
        }
        let pending = Pending::open(path)?;
        if pending.is_file() {
            let place = resolved(path);
            ensure!(!self.inputs.contains(&place), "{} would replace an input; name another file", path.display());
            ensure!(!self.outputs.contains(&place), "{} is named for two outputs; give each its own", path.display());
            self.outputs.push(place);
        }
        Ok(pending)
    }

    pub fn open_any(&mut self, path: Option<&Path>, kinds: &[&str]) -> Result<Option<Pending>> {
        path.map(|path| self.open(path, kinds)).transpose()
    }

    pub fn document(&mut self, path: Option<&Path>) -> Result<Option<Pending>> {
        self.open_any(path, &DOCUMENTS)
    }

    pub fn plot(&mut self, path: Option<&Path>) -> Result<Option<Pending>> {
        self.open_any(path, &["svg"])
    }
}

/// In lower case, and without a last `.gz`.
pub fn extension_of(path: &Path) -> String {
    unpacked(path).as_deref().unwrap_or(path).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A file to come. It is tried before the work starts, so that a bad path does not waste it.
pub struct Pending {
    path: PathBuf,
    /// A pipe, a device or a stream that was open already, none of which can be replaced.
    stream: Option<Box<dyn Write>>,
}

impl Pending {
    fn open(path: &Path) -> Result<Self> {
        let is_descriptor = path.starts_with("/dev/fd") || path.starts_with("/proc");
        let mut pending = Self { path: path.into(), stream: None };
        if path == Path::new("-") {
            ensure!(!IS_TAKEN.swap(true, Ordering::Relaxed), "only one output can be -, which is standard output");
            pending.stream = Some(Box::new(io::stdout()));
        } else if let Some(stream) = standard_stream(path) {
            pending.stream = Some(stream);
        } else if is_descriptor || path.metadata().is_ok_and(|found| !found.is_file()) {
            pending.stream = Some(Box::new(File::options().append(true).open(path).with_context(|| failure(path))?));
        } else {
            // Not kept: where a file system has no nameless files, a signal during the work would leave this one behind.
            pending.replacement()?;
        }
        Ok(pending)
    }

    fn replacement(&self) -> Result<AtomicWriteFile> {
        // A link stays a link: it is what it points to that is replaced.
        AtomicWriteFile::open(resolved(&self.path)).with_context(|| failure(&self.path))
    }

    /// Whether it is a file in a folder, beside which others can stand.
    pub fn is_file(&self) -> bool {
        self.stream.is_none()
    }

    pub fn fill(mut self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Filled> {
        let mut file = None;
        let is_terminal = self.stream.is_some()
            && io::stdout().is_terminal()
            && (self.path == Path::new("-") || self.path.starts_with("/dev"));
        let out: &mut dyn Write = match self.stream.as_mut() {
            Some(stream) => {
                progress::clear();
                stream
            }
            None => file.insert(self.replacement()?),
        };
        let mut shown;
        let out: &mut dyn Write = if is_terminal {
            shown = Terminal(out);
            &mut shown
        } else {
            out
        };
        buffered(out, unpacked(&self.path).is_some(), write).with_context(|| failure(&self.path))?;
        Ok(Filled(self.path, file))
    }

    pub fn is_page(&self) -> bool {
        extension_of(&self.path).starts_with("htm")
    }

    /// As a page or a workbook if its name says so, and otherwise as CSV.
    pub fn fill_document(self, document: Document<'_>) -> Result<Filled> {
        let write = match &*extension_of(&self.path) {
            _ if self.is_page() => Document::write_html,
            "xlsx" => Document::write_xlsx,
            _ => Document::write_csv,
        };
        self.fill(|out| Ok(write(document, out)?))
    }

    pub fn fill_with(self, text: &str) -> Result<Filled> {
        self.fill(|out| Ok(out.write_all(text.as_bytes())?))
    }
}

/// A whole new file that has not yet replaced the old one.
pub struct Filled(PathBuf, Option<AtomicWriteFile>);

pub fn commit(files: impl IntoIterator<Item = Option<Filled>>) -> Result<()> {
    let commit = |Filled(path, file)| file.map_or(Ok(()), AtomicWriteFile::commit).with_context(|| failure(&path));
    files.into_iter().flatten().try_for_each(commit)
}

/// Writes an SVG picture as `--plot` does.
pub fn save_picture(path: &Path, svg: &str) -> Result<()> {
    commit([Some(Files::reading(None::<&Path>).open(path, &["svg"])?.fill_with(svg)?)])
}

/// Writes a page, a workbook or CSV as `-o` does.
pub fn save_document(path: &Path, document: Document<'_>) -> Result<()> {
    commit([Some(Files::reading(None::<&Path>).open(path, &DOCUMENTS)?.fill_document(document)?)])
}

fn failure(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
