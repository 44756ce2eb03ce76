//! Contest mode: five numbers in, one out.

use std::io::{self, Read};

use anyhow::{Context, Result, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::cli::output;
use crate::render::show;
use crate::{Game, Options, Query};

const MOST_BYTES: usize = 64 << 10;
const WANTED: &str = "five whole numbers: four fruit counts from 1 to 10, and then whose turn it is, from 1 to 4";

pub fn run() -> Result<()> {
    let (input, mut text) = (DecodeReaderBytesBuilder::new().strip_bom(true).build(io::stdin()), Vec::new());
    input.take(MOST_BYTES as u64 + 1).read_to_end(&mut text).context("cannot read standard input")?;
    ensure!(text.len() <= MOST_BYTES, "the input is past the limit of 64 KB; expected {WANTED}");
    let number = |word: &str| {
        word.parse::<i64>().ok().with_context(|| format!("expected {WANTED}; found '{:.40}'", show::plain(word)))
    };
    let numbers: Vec<i64> = String::from_utf8_lossy(&text).split_whitespace().map(number).collect::<Result<_>>()?;
    let [a, b, c, d, turn] = numbers[..] else {
        bail!(
            "expected {WANTED}; found {}. `kumquat --help` lists the commands",
            show::counted(numbers.len(), "number")
        );
    };
    let turn = usize::try_from(turn).ok().with_context(|| format!("expected {WANTED}; found the turn {turn}"))?;
    let mut query = Query::at(&[a, b, c, d], turn);
    query.expected_only = true;
    let outlook = Game::built_in("kumquat-o")?.query(&query, &Options::default())?;
    output::print(|out| Ok(writeln!(out, "{}", show::value(&outlook.expected, show::digits(outlook.error_bound, 15)))?))
}
