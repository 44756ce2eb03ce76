//! `kumquat dump`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use itertools::Itertools;

use crate::cli::args::one_of;
use crate::cli::output::{self, Files, Filled, Pending};
use crate::cli::source::Input;
use crate::cli::{progress, source};
use crate::{Chain, Format, Warning, Weight};

#[derive(Args)]
#[command(after_help = "\
Examples:
  kumquat dump -o game.mtx --names states.txt
  kumquat dump ratings.csv --from B -o ratings.drn
  kumquat dump churn.csv --format dot | dot -Tsvg > churn.svg")]
pub struct DumpArgs {
    /// A chain file, - for standard input, a model, a rule file or a built-in game
    #[arg(default_value = "kumquat-o")]
    pub source: PathBuf,
    /// [default: the extension of -o, else csv]
    #[arg(long, ignore_case = true, value_parser = one_of::<Format>(["csv", "mtx", "drn", "tra", "dot"]))]
    pub format: Option<Format>,
    /// Write here instead of to standard output; tra gets its .lab file beside it, and a name ending in .gz is gzipped
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Label this state or label init, as the start that PRISM and Storm need. Repeatable
    #[arg(long, value_name = "X")]
    pub from: Vec<String>,
    /// Write the states' names here, one a line, in matrix order
    #[arg(long, value_name = "FILE")]
    pub names: Option<PathBuf>,
    /// Write fractions instead of floats
    #[arg(long)]
    pub exact: bool,
    #[command(flatten)]
    pub input: Input,
}

/// The files that a chain is written to.
struct Dump {
    format: Format,
    matrix: Pending,
    labels: Option<Pending>,
}

impl Dump {
    fn open(files: &mut Files, path: &Path, format: Option<Format>) -> Result<Self> {
        let format = format.or(Format::of_path(path)).unwrap_or(Format::Csv);
        let kinds: &[&str] = match format {
            Format::Mtx => &["mtx"],
            Format::Tra => &["tra"],
            Format::Drn => &["drn"],
            Format::Dot => &["dot", "gv"],
            _ => &["csv"],
        };
        let matrix = files.open(path, kinds)?;
        let beside =
            output::unpacked(path).map_or_else(|| path.with_extension("lab"), |plain| plain.with_extension("lab.gz"));
        let labels = files.open_any((format == Format::Tra && matrix.is_file()).then_some(&beside), &[])?;
        Ok(Self { format, matrix, labels })
    }

    /// No file is replaced until all are whole.
    fn write<W: Weight>(self, chain: &Chain<W>, names: Option<Filled>) -> Result<()> {
        let labels = self.labels.map(|file| file.fill(|out| Ok(chain.write_labels(out)?))).transpose()?;
        output::commit([Some(self.matrix.fill(|out| Ok(chain.write(out, self.format)?))?), labels, names])
    }
}

/// Writes a chain as `kumquat dump` does, and gives what another program will need in order to read it.
pub fn save_chain<W: Weight>(chain: &Chain<W>, path: &Path, format: Option<Format>) -> Result<Vec<Warning>> {
    let dump = Dump::open(&mut Files::reading(None::<&Path>), path, format)?;
    let warnings = chain.export_warnings(dump.format);
    dump.write(chain, None).map(|()| warnings)
}

pub fn run<W: Weight>(args: &DumpArgs) -> Result<()> {
    let mut files = Files::reading([&args.source]);
    let dump = Dump::open(&mut files, args.output.as_deref().unwrap_or(Path::new("-")), args.format)?;
    let names = files.open_any(args.names.as_deref(), &["txt", "csv"])?;
    let format = dump.format;
    let source::Source { mut chain, warnings, .. } = source::load::<W>(&args.source, &args.input.options()?)?;
    if !args.from.is_empty() {
        let starts: Vec<usize> =
            args.from.iter().map(|name| chain.select(name)).flatten_ok().try_collect().context("--from")?;
        ensure!(!starts.is_empty(), "--from {} picks no state", args.from.join(" "));
        chain = chain.with_label("init", &starts)?;
    }
    let mut warnings = warnings.iter().map(ToString::to_string).collect_vec();
    warnings.extend(chain.export_warnings(format).iter().map(ToString::to_string));
    if !args.from.is_empty() && dump.labels.is_none() && !matches!(format, Format::Drn | Format::Dot) {
        warnings.push("--from is lost: only drn, dot and the .lab file beside a .tra file can mark a start".into());
    }
    progress::stage("writing");
    let write_names = |out: &mut dyn Write| {
        (0..chain.state_count())
            .try_for_each(|state| Ok(writeln!(out, "{}", chain.name(state).replace(['\r', '\n'], " "))?))
    };
    let names = names.map(|file| file.fill(write_names)).transpose()?;
    progress::warn(&warnings);
    dump.write(&chain, names)
}
