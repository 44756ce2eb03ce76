//! Runs the `console` blocks of the README and the docs, each page in a copy of `docs/examples`.
//!
//! A line that starts with `$ ` is a command, and the lines under it are its output. `...` stands for any text.

#![cfg(unix)]

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::support::Folder;

fn matches(pattern: &str, text: &str) -> bool {
    match pattern.split_once("...") {
        None => pattern == text,
        Some((head, tail)) => text
            .strip_prefix(head)
            .is_some_and(|rest| (0..=rest.len()).filter_map(|skip| rest.get(skip..)).any(|rest| matches(tail, rest))),
    }
}

/// Gives how many commands were run.
fn check_page(page: &Path) -> usize {
    let (folder, text) = (Folder::with(&[]), fs::read_to_string(page).unwrap());
    for example in fs::read_dir("docs/examples").unwrap().map(Result::unwrap) {
        fs::copy(example.path(), folder.path().join(example.file_name())).unwrap();
    }
    let binaries = Path::new(env!("CARGO_BIN_EXE_kumquat")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), env::var("PATH").unwrap());
    let blocks = text.split("```console").skip(1).map(|block| block.split("```").next().unwrap());
    let examples = blocks.flat_map(|block| block.split("\n$ ").skip(1));
    let check = |example: &&str| {
        let (command, expected) = example.split_once('\n').unwrap_or((example, ""));
        let script = format!(
            "exec 2>&1; {}",
            command.replace("cargo run --release -q", "kumquat").replace("docs/examples/", "")
        );
        let output =
            Command::new("sh").args(["-c", &script]).env("PATH", &path).current_dir(folder.path()).output().unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        assert!(matches(expected.trim_end(), printed.trim_end()), "{}: `{command}` printed\n{printed}", page.display());
        assert_eq!(output.status.success(), !expected.starts_with("error"), "{command}");
    };
    examples.inspect(check).count()
}

#[test]
fn every_example_prints_what_its_page_shows() {
    let pages = fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    assert!(check_page(Path::new("README.md")) >= 3);
    assert!(pages.map(|page| check_page(&page)).sum::<usize>() >= 10);
}

#[test]
fn the_tutorials_tennis_game_has_its_published_fractions() {
    let table = fs::read_to_string("docs/examples/tennis.csv").unwrap();
    let answer = Folder::with(&[]).pipe("solve - --from 0-0 --exact --json", table).json();
    assert_eq!(answer["states"][0]["expected"], "52684/8125");
    assert_eq!(answer["states"][0]["absorption"]["server"], "29889/40625");
}
