//! What a file holds: gzip and tar are opened, and other binary kinds are refused by name.

use std::ffi::OsStr;
use std::io::{self, Chain, Cursor, Read, Take};

use flate2::read::MultiGzDecoder;

use crate::message::{Error, Result, Setting, message};

/// A tar archive's unit, and enough to tell any kind of file by.
const BLOCK: u64 = 512;
const SAVE_AS_TEXT: &str = "save the table as CSV, or the matrix as Matrix Market";
const UNPACK: &str = "unpack it first, as only gzip is read directly";
/// How a file starts, what that makes it, and what to do about it.
const NOT_TEXT: &[(&[u8], &str, &str)] = &[
    (b"\x93NUMPY", "a NumPy array (.npy)", "write it with numpy.savetxt or scipy.io.mmwrite"),
    (b"PAR1\x15", "a Parquet file", SAVE_AS_TEXT),
    (b"ARROW1\0", "an Arrow (Feather) file", SAVE_AS_TEXT),
    (b"\x89HDF", "an HDF5 file", SAVE_AS_TEXT),
    (b"MATLAB 5.0 MAT", "a MATLAB file", SAVE_AS_TEXT),
    (b"MATLAB 7.3 MAT", "a MATLAB file", SAVE_AS_TEXT),
    (b"X\n\0\0\0", "an R object (.rds)", SAVE_AS_TEXT),
    (b"RDX3\nX", "an R workspace", SAVE_AS_TEXT),
    (b"\x80\x04\x95", "a Python pickle", SAVE_AS_TEXT),
    (b"\x80\x05\x95", "a Python pickle", SAVE_AS_TEXT),
    (b"SQLite format 3\0", "an SQLite database", SAVE_AS_TEXT),
    (b"%PDF-", "a PDF document", SAVE_AS_TEXT),
    (b"\x89PNG", "a picture", SAVE_AS_TEXT),
    (b"\xfd7zXZ\0", "packed with xz", UNPACK),
    (b"\x28\xb5\x2f\xfd", "packed with zstd", UNPACK),
    (b"BZh91AY&SY", "packed with bzip2", UNPACK),
    (b"7z\xbc\xaf", "a 7z archive", UNPACK),
];

/// A reader, with what has been looked at put back.
type Peeked<R> = Chain<Cursor<Vec<u8>>, R>;
type Gunzipped<R> = Peeked<MultiGzDecoder<Peeked<R>>>;

pub enum Unpacked<R> {
    Plain(Peeked<R>),
    Gzip(Box<Gunzipped<R>>),
    /// Storm puts what it gzips into a tar archive first.
    Tar(Box<Peeked<SoleFile<Gunzipped<R>>>>),
}

/// The one file of a tar archive.
pub struct SoleFile<R>(Take<R>);

impl<R: Read> SoleFile<R> {
    fn of(archive: R) -> io::Result<Self> {
        let mut archive = tar::Archive::new(archive);
        let size = first_file_size(&mut archive)?.ok_or_else(|| io::Error::other("the tar archive holds no file"))?;
        Ok(Self(archive.into_inner().take(size)))
    }
}

/// Leaves the archive's reader at the start of that file.
fn first_file_size<R: Read>(archive: &mut tar::Archive<R>) -> io::Result<Option<u64>> {
    for entry in archive.entries()? {
        let entry = entry?;
        if entry.header().entry_type().is_file() {
            return Ok(Some(entry.size()));
        }
    }
    Ok(None)
}

impl<R: Read> Read for SoleFile<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        if count > 0 || buffer.is_empty() {
            return Ok(count);
        }
        if self.0.limit() > 0 {
            return Err(io::Error::other("the tar archive ends within its file"));
        }
        // Only zeros may follow. Reading to the end also has gzip check its sum.
        for byte in io::BufReader::new(self.0.get_mut()).bytes() {
            if byte? != 0 {
                return Err(io::Error::other("the tar archive holds several files; unpack the one to read"));
            }
        }
        Ok(0)
    }
}

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Plain(input) => input.read(buffer),
            Self::Gzip(input) => input.read(buffer).map_err(damaged_gzip),
            Self::Tar(input) => input.read(buffer).map_err(damaged_gzip),
        }
    }
}

fn damaged_gzip(error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("the gzip data is damaged, cut short or not one file ({error})"))
}

fn next_bytes(input: &mut dyn Read, count: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input.take(count).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn unpacked<R: Read>(mut input: R) -> Result<Unpacked<R>> {
    let start = next_bytes(&mut input, BLOCK)?;
    if !start.starts_with(b"\x1f\x8b") {
        refuse_binary(&start)?;
        return Ok(Unpacked::Plain(Cursor::new(start).chain(input)));
    }
    let mut gzip = MultiGzDecoder::new(Cursor::new(start).chain(input));
    let start = next_bytes(&mut gzip, BLOCK).map_err(damaged_gzip)?;
    if start.get(257..262) != Some(b"ustar") {
        refuse_binary(&start)?;
        return Ok(Unpacked::Gzip(Box::new(Cursor::new(start).chain(gzip))));
    }
    let mut file = SoleFile::of(Cursor::new(start).chain(gzip)).map_err(damaged_gzip)?;
    let start = next_bytes(&mut file, BLOCK).map_err(damaged_gzip)?;
    refuse_binary(&start)?;
    Ok(Unpacked::Tar(Box::new(Cursor::new(start).chain(file))))
}

/// Whether a file starts as a zip archive or an OLE container does, as every workbook is one or the other.
pub fn may_be_workbook(start: &[u8]) -> bool {
    start.starts_with(b"PK\x03\x04") || start.starts_with(b"\xd0\xcf\x11\xe0")
}

const GALILEO: &str = "Galileo (a fault tree)";

/// The refusal of a modelling language that is not read, by its files' extension.
pub fn other_language(extension: &OsStr) -> Option<Error> {
    let languages = [("jani", "JANI"), ("dft", GALILEO), ("pepa", "PEPA")];
    languages.iter().find(|(own, _)| extension.eq_ignore_ascii_case(own)).map(|(_, name)| unsupported_language(name))
}

fn unsupported_language(name: &str) -> Error {
    Error::input(format!("this is a model in {name}, which is not supported; have Storm or PRISM export its chain"))
}

fn refuse_binary(start: &[u8]) -> Result<()> {
    if let Some((_, kind, remedy)) = NOT_TEXT.iter().find(|(sign, ..)| start.starts_with(sign)) {
        return Err(Error::input(format!("this is {kind}, not text; {remedy}")));
    }
    let text = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start).trim_ascii_start();
    if text.starts_with(b"{") && memchr::memmem::find(text, b"\"jani-version\"").is_some() {
        return Err(unsupported_language("JANI"));
    }
    if text.starts_with(b"toplevel \"") {
        return Err(unsupported_language(GALILEO));
    }
    if start.starts_with(b"index.json\0") {
        return Err(Error::input(message!["this is not text; read it with ", Setting::InputFormat.to("umb")]));
    }
    if !may_be_workbook(start) {
        return Ok(());
    }
    let holds = |name: &&str| memchr::memmem::find(start, name.as_bytes()).is_some();
    Err(Error::input(if holds(&".npy") {
        message!["this is a NumPy or SciPy archive (.npz), not text; write the matrix with scipy.io.mmwrite"]
    } else if start[0] != b'P' || ["Content_Types", "_rels", "docProps", "xl/", "mimetype"].iter().any(holds) {
        message!["this is not text; if it is a workbook, read it with ", Setting::InputFormat.to("xlsx")]
    } else {
        message!["this is a zip archive, not text; ", UNPACK]
    }))
}
