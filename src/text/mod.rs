//! Bytes into text, within the limits.

mod unpack;

use std::io::{self, Read};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use self::unpack::unpacked;
pub use self::unpack::{may_be_workbook, other_language};
use crate::message::limits::LINE_BYTES;
use crate::message::words::quoted;
use crate::message::{Error, Result, Setting, message};

/// UTF-8 without a byte-order mark, gzipped or not. A mark gives the encoding, or else `encoding` does, or else it is
/// UTF-8. It fails at a line past the limit.
pub fn decoded<R: Read>(input: R, encoding: Option<&str>) -> Result<impl Read + use<R>> {
    let find = |label: &str| {
        Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            let fault = format!(": {} names no encoding; give one such as windows-1252 or shift_jis", quoted(label));
            Error::input(message![Setting::Encoding, fault])
        })
    };
    let text = DecodeReaderBytesBuilder::new()
        .encoding(encoding.map(find).transpose()?.filter(|&encoding| encoding != encoding_rs::UTF_8))
        .bom_override(true)
        .utf8_passthru(true)
        .strip_bom(true)
        .build(unpacked(input)?);
    Ok(LineGuard { text, in_line: 0, total: 0 })
}

/// All of a text of at most `most` bytes.
pub fn read_all(mut input: impl Read, most: u64) -> Result<String> {
    let mut bytes = Vec::new();
    if decoded(&mut input as &mut dyn Read, None)?.take(most + 1).read_to_end(&mut bytes)? as u64 > most {
        return Err(Error::limit(format!("the input is past the limit of {} MB for its kind", most >> 20)));
    }
    from_bytes(bytes, 1)
}

/// The bytes as text. An error counts lines from `first_line`.
pub fn from_bytes(bytes: Vec<u8>, first_line: usize) -> Result<String> {
    let line_of = |bytes: &[u8], at: usize| first_line + memchr::memchr_iter(b'\n', &bytes[..at]).count();
    if let Some(at) = memchr::memchr(0, &bytes) {
        return Err(not_text().at(line_of(&bytes, at)));
    }
    String::from_utf8(bytes).map_err(|error| not_text().at(line_of(error.as_bytes(), error.utf8_error().valid_up_to())))
}

pub fn not_text() -> Error {
    Error::input("this is not UTF-8 text, and has no byte-order mark to say what it is; save it as UTF-8")
}

struct LineGuard<R> {
    text: R,
    /// The bytes since the last line end.
    in_line: usize,
    total: usize,
}

impl<R: Read> Read for LineGuard<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let most = buffer.len().min(1 << 20);
        let count = self.text.read(&mut buffer[..most])?;
        self.in_line =
            memchr::memrchr2(b'\n', b'\r', &buffer[..count]).map_or(self.in_line + count, |end| count - end - 1);
        if self.in_line > LINE_BYTES {
            return Err(io::Error::other(format!("a line is longer than the limit of {} MB", LINE_BYTES >> 20)));
        }
        self.total += count;
        log::trace!("{} MB", self.total >> 20);
        Ok(count)
    }
}
