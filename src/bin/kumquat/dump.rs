//! `kumquat dump`.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use kumquat::{Format, Weight};

use crate::args::DumpArgs;
use crate::output::{self, Pending};
use crate::{progress, source};

pub fn run<W: Weight>(args: &DumpArgs) -> Result<()> {
    let path = args.output.as_deref().filter(|path| *path != Path::new("-"));
    let format = args.format.or(path.and_then(Format::of_path)).unwrap_or(Format::Csv);
    let is_file = |path: &&Path| path.metadata().ok().is_none_or(|found| found.is_file());
    let labels = path.filter(is_file).filter(|_| format == Format::Tra).map(|path| path.with_extension("lab"));
    let [matrix, labels, names] =
        [path, labels.as_deref(), args.names.as_deref()].map(|path| path.map(Pending::open).transpose());
    let (matrix, labels, names) = (matrix?, labels?, names?);
    let source::Source { chain, warnings, .. } = source::load::<W>(&args.source, &args.input)?;
    progress::stage("writing");
    let write_matrix = |out: &mut dyn Write| Ok(chain.write(out, format)?);
    let write_names = |out: &mut dyn Write| {
        (0..chain.state_count())
            .try_for_each(|state| Ok(writeln!(out, "{}", chain.name(state).replace(['\r', '\n'], " "))?))
    };
    let labels = labels.map(|file| file.fill(|out| Ok(chain.write_labels(out)?))).transpose()?;
    let names = names.map(|file| file.fill(write_names)).transpose()?;
    let matrix = matrix.map(|file| file.fill(write_matrix)).transpose()?;
    progress::warn(&warnings);
    if matrix.is_none() {
        output::print(write_matrix)?;
    }
    output::commit([matrix, labels, names])
}
