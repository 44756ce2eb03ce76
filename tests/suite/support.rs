//! What the tests share: running the binary, and building and asking chains.

use std::fs;
use std::path::Path;

use assert_cmd::Command;
use kumquat::{Array, Chain, Format, Measure, Options, Part, Question, ReadOptions, Report, Time, Value};
use serde_json::Value as Json;
use tempfile::TempDir;

pub type Edges = Vec<(usize, usize, f64)>;

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Run {
    #[track_caller]
    pub fn json(&self) -> Json {
        assert_eq!(self.code, Some(0), "{self:?}");
        serde_json::from_str(&self.out).unwrap()
    }

    /// The run failed with this code, printed no result, and said all of `words`.
    #[track_caller]
    pub fn refuses(&self, code: i32, words: &[&str]) {
        assert_eq!((self.code, self.out.as_str()), (Some(code), ""), "{self:?}");
        assert!(words.iter().all(|word| self.err.contains(word)), "expected {words:?} in {self:?}");
    }
}

/// An empty folder to run the binary in.
pub struct Folder(TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        folder
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }

    pub fn pipe(&self, arguments: &str, input: impl Into<Vec<u8>>) -> Run {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kumquat"));
        let output =
            command.current_dir(self.path()).args(arguments.split_whitespace()).write_stdin(input).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { code: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.pipe(arguments, "")
    }
}

pub fn run(arguments: &str) -> Run {
    pipe(arguments, "")
}

pub fn pipe(arguments: &str, input: impl Into<Vec<u8>>) -> Run {
    Folder::with(&[]).pipe(arguments, input)
}

/// A chain in steps, with as many states as its transitions mention.
pub fn chain(edges: impl IntoIterator<Item = (usize, usize, f64)>) -> Chain {
    let edges: Edges = edges.into_iter().collect();
    let states = 1 + edges.iter().map(|edge| edge.0.max(edge.1)).max().unwrap();
    Chain::from_transitions(states, edges, Time::Discrete).unwrap()
}

pub fn read(text: &str, format: Format) -> kumquat::Result<Chain> {
    Ok(Chain::read(text.as_bytes(), format, &ReadOptions::default())?.chain)
}

pub fn question(measures: &[Measure], from: &[usize]) -> Question {
    let question = Question::measuring(measures);
    if from.is_empty() { question.from_all() } else { question.from_states(from.to_vec()) }
}

/// Solves by default from these states, or from all if none is given.
#[track_caller]
pub fn solve(chain: &Chain, measures: &[Measure], from: &[usize]) -> Report {
    let report = chain.solve(&question(measures, from), &Options::default()).unwrap();
    assert!(report.error_bound <= 1e-9);
    report
}

/// Each row's value of a measure that is one number.
pub fn floats(report: &Report, measure: Measure) -> Vec<f64> {
    (0..report.rows()).map(|row| report.array(measure).unwrap().float(row, 0)).collect()
}

/// The first row's, by each time.
pub fn floats_by_time(report: &Report, measure: Measure) -> Vec<f64> {
    (0..report.times().len()).map(|time| report.array_by_time(measure).unwrap().float(time, 0)).collect()
}

/// The first row's values of a measure that has several.
pub fn first_line(report: &Report, measure: Measure) -> Vec<f64> {
    report.array(measure).unwrap().line(0).to_vec()
}

/// One state's value in a line.
pub fn entry(array: &Array, line: usize, state: usize) -> Value {
    array.parts().binary_search(&Part::State(state)).map_or(Value::Float(0.0), |column| array.value(line, column))
}

/// `truth` may itself be a few roundings off.
#[track_caller]
pub fn assert_within(value: f64, truth: f64, bound: f64) {
    let is_near = truth.is_finite() && (value - truth).abs() <= (bound + 2.0 * f64::EPSILON) * truth.abs();
    assert!(value == truth || is_near, "{value:e} is not within {bound:e} of {truth:e}");
}

#[track_caller]
pub fn assert_all_within(values: &[f64], truths: impl IntoIterator<Item = f64>, bound: f64) {
    itertools::zip_eq(values, truths).for_each(|(&value, truth)| assert_within(value, truth, bound));
}
