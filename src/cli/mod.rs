//! The command line: arguments in, the library's answers out.
//!
//! It is a module so that the binary and the Python package both call it. Only here is anything printed.

mod args;
mod check;
mod commands;
mod compare;
mod contest;
mod describe;
mod dump;
mod games;
mod output;
mod progress;
mod query;
mod reading;
mod simulate;
mod solve;
mod source;
mod study;
mod untrusted;

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser};

use self::commands::{Cli, Command};
pub use self::dump::save_chain;
pub use self::output::{save_document, save_picture};
use self::untrusted::Untrusted;
use crate::message::words::for_terminal;
use crate::{ErrorKind, Fraction};

/// Runs the command with these arguments, of which the first is its own name.
pub fn exit_code(args: Vec<OsString>) -> u8 {
    // Building the parser is a noticeable share of contest mode's time.
    let outcome = run(if args.len() > 1 { Cli::parse_from(args) } else { Cli::default() });
    progress::clear();
    let Err(error) = outcome else { return 0 };
    // There is nowhere to report a failure to write to standard error.
    _ = writeln!(io::stderr(), "error: {}", for_terminal(&format!("{error:#}")));
    let is_unproven = error.downcast_ref::<crate::Error>().is_some_and(|error| error.kind() == ErrorKind::Unproven);
    if is_unproven || error.is::<Untrusted>() { 1 } else { 2 }
}

fn run(cli: Cli) -> Result<()> {
    progress::install(cli.verbose);
    if let Some(threads) = cli.threads {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.into())
            .build_global()
            .context("cannot start the --threads")?;
    }
    match cli.command {
        None if io::stdin().is_terminal() => output::print(|out| Ok(write!(out, "{}", Cli::command().render_help())?)),
        None => contest::run(),
        Some(Command::Query(args)) => query::run(&args),
        Some(Command::Solve(args)) if args.exact => solve::run::<Fraction>(&args),
        Some(Command::Solve(args)) => solve::run::<f64>(&args),
        Some(Command::Dump(args)) if args.exact => dump::run::<Fraction>(&args),
        Some(Command::Dump(args)) => dump::run::<f64>(&args),
        Some(Command::Check(args)) => check::run(&args),
        Some(Command::Study(args)) => study::run(&args),
        Some(Command::Describe(args)) => describe::run(&args),
        Some(Command::Simulate(args)) => simulate::run(&args),
        Some(Command::Compare(args)) => compare::run(&args),
        Some(Command::Games(args)) => games::run(&args),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "kumquat", &mut script);
            output::print(|out| Ok(out.write_all(&script)?))
        }
    }
}
