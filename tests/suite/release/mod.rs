//! What release 0.1.0 promised: the files that it wrote, its JSON fields and its exit codes.
//!
//! That release wrote the dumps in `files`, and `clinic.toml` is a study of version 1. They may not be changed to make a test pass.

use std::fs;

use itertools::Itertools;
use serde_json::Value as Json;

use crate::support::{Folder, assert_within};

const CHERRIES: f64 = 494_813_746.0 / 31_313_403.0;
/// A float in a file is a rounded chance, and each state's can move an answer by two roundings.
const ROUNDED: f64 = 22.0 * f64::EPSILON;

fn old_files() -> Folder {
    let folder = Folder::with(&[]);
    for file in fs::read_dir("tests/suite/release/files").unwrap().map(Result::unwrap) {
        fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    folder
}

#[track_caller]
fn assert_proven(answer: &Json, pointer: &str, truth: f64) {
    let value = answer.pointer(pointer).and_then(Json::as_f64).unwrap_or_else(|| panic!("no {pointer} in {answer}"));
    assert_within(value, truth, answer["error_bound"].as_f64().unwrap() + ROUNDED);
}

#[test]
fn old_dumps_give_their_answers() {
    let folder = old_files();
    for (source, paid) in
        [("csv --from browse", "=paid"), ("mtx --from 1", "4"), ("tra --from 0", "3"), ("drn --from 0", "3")]
    {
        let answer = folder.run(&format!("solve shop.{source} --json")).json();
        assert_proven(&answer, "/states/0/expected", 25.0 / 9.0);
        assert_proven(&answer, &format!("/states/0/absorption/{paid}"), 1.0 / 3.0);
    }
    for source in ["csv", "mtx", "tra --values rates --target done", "drn --target done"] {
        let answer = folder.run(&format!("solve pumps.{source} --json")).json();
        assert_proven(&answer, "/states/0/expected", 38.0);
        assert_proven(&answer, "/states/1/expected", 36.0);
    }
    for source in ["csv --from 10/1", "mtx --from 10", "tra", "drn"] {
        assert_proven(&folder.run(&format!("solve cherries.{source} --json")).json(), "/states/0/expected", CHERRIES);
    }
    // Four steps at 2 + 1, then one at 5.
    assert_proven(&folder.run("solve trip.drn --cost fuel --target home --json").json(), "/states/0/cost", 17.0);
}

#[test]
fn old_exact_dumps_give_their_fraction() {
    let folder = old_files();
    for source in ["csv --from 10/1", "tra", "drn"] {
        let answer = folder.run(&format!("solve cherries-exact.{source} --exact --json")).json();
        assert_eq!(answer["states"][0]["expected"], "494813746/31313403");
    }
}

#[test]
fn dumps_are_written_as_they_were() {
    let folder = old_files();
    let sources = [("shop.csv", "shop"), ("pumps.csv", "pumps"), ("cherry-o.toml --players 1", "cherries")];
    for ((source, old), format) in sources.into_iter().cartesian_product(["csv", "mtx", "tra", "drn"]) {
        assert_eq!(folder.run(&format!("dump {source} -o new.{format}")).code, Some(0));
        let (new, old) = (folder.read(&format!("new.{format}")), folder.read(&format!("{old}.{format}")));
        // A name that a spreadsheet would run has since been defused.
        let new = new.replace("\"'=paid\"", "=paid");
        // A table's states are numbered as they first appear, which only moves the lines about.
        assert_eq!(new.lines().sorted().collect_vec(), old.lines().sorted().collect_vec());
    }
    assert_eq!(folder.read("new.lab"), folder.read("cherries.lab"));
    assert_eq!(folder.run("dump shop.csv --format dot --names new.names").out, folder.read("shop.dot"));
    assert_eq!(folder.read("new.names"), folder.read("shop.names"));
}

#[test]
fn old_rule_files_keep_their_meaning() {
    let folder = old_files();
    let sample = folder.run("query 3 8 4 7 --turn 3 --game kumquat-o.toml --exact --json").json();
    assert_eq!(sample["expected"], "1134915536125/264479053824");
    assert_proven(&folder.run("query --game cherry-o.toml --players 1 --json").json(), "/expected", CHERRIES);
    let chutes = folder.run("query --game chutes-and-ladders.toml --players 1 --json").json();
    assert!((chutes["expected"].as_f64().unwrap() - 39.2251).abs() < 5e-5);
}

#[test]
fn json_keeps_its_fields() {
    let solve =
        "solve shop.csv --measures expected,std_dev,probability,conditional,absorption,visits,quantiles,distribution";
    let fields = [
        (solve, "", "method:text error_bound:number warnings:list states:list"),
        (solve, "/seconds", "read:number solve:number"),
        (solve, "/states/0", "state:text expected:number std_dev:number probability:number conditional:number"),
        (solve, "/states/0", "absorption/gône:number visits/browse:number quantiles/0.25:whole distribution/1:number"),
        ("solve trip.drn --cost fuel", "/states/0", "cost:number"),
        (
            "query 2 1",
            "",
            "position/1:whole turn:whole expected:number std_dev:number win/1:number quantiles/0.95:whole",
        ),
        ("query 2 1", "", "error_bound:number method:text warnings:list"),
        ("query 2 1", "/cross_check", "method:text difference:number"),
        ("compare cherry-o --players 1", "", "state:text agree:truth methods/6/skipped:text"),
        ("compare cherry-o --players 1", "/methods/0", "method:text expected:number error_bound:number"),
        ("compare cherry-o --players 1", "/methods/0", "max_difference:number iterations:whole seconds:number"),
        ("games", "/games/0", "game:text name:text players:whole rules:text"),
    ];
    let folder = old_files();
    for (command, object, fields) in fields {
        let answer = folder.run(&format!("{command} --json")).json();
        for (field, kind) in fields.split(' ').map(|field| field.split_once(':').unwrap()) {
            let is_kept = answer.pointer(&format!("{object}/{field}")).is_some_and(|value| match kind {
                "text" => value.is_string(),
                "number" => value.is_number(),
                "whole" => value.is_u64(),
                "truth" => value.is_boolean(),
                _ => value.is_array(),
            });
            assert!(is_kept, "`{command}` has no {kind} at {object}/{field}: {answer}");
        }
    }
}

#[test]
fn flags_and_exit_codes_keep_their_meaning() {
    let commands = [
        (0, "solve shop.csv --all --target gône --target =paid --method elimination --tolerance 1e-6 --threads 1 -v"),
        (0, "solve shop.csv --input-format csv --layout edges --values counts --quantiles 0.5 -o r.csv --plot p.svg"),
        (0, "solve shop.csv --drop gône --exit lost"),
        (0, "compare shop.csv --from browse --max-iterations 1000 --plot p.svg"),
        (0, "query --players 2 --turn 2 --quantiles 0.5 --method dp --plot p.svg"),
        (1, "query --method jacobi --max-iterations 3"),
        (1, "solve pumps.csv --tolerance 1e-30"),
        (2, "solve missing.csv"),
        (2, "solve shop.csv --from nowhere"),
        (2, "solve shop.csv --no-such-flag"),
        (2, "query --game cherry-o.toml --method dp"),
        (2, "dump chutes-and-ladders.toml --players 8"),
        (2, "dump shop.csv --exact --format mtx"),
    ];
    let folder = old_files();
    for (code, command) in commands {
        let run = folder.run(command);
        assert_eq!(run.code, Some(code), "`{command}`: {run:?}");
    }
}

#[test]
fn a_study_of_version_1_gives_its_answers() {
    let answer = old_files().run("study clinic.toml --draws 10 --tornado --json").json();
    // 20, 30 and 40 are under treatment, and 0, 10 and 30 at home.
    assert_proven(&answer, "/strategies/usual/totals/cost", 250.0 + 20.0 + 0.8 * (350.0 + 40.0));
    assert_proven(&answer, "/strategies/usual/totals/relief", 5.0 + 20.0);
    assert_proven(&answer, "/tornado/fee/high/usual/cost", 500.0 + 20.0 + 0.8 * (700.0 + 40.0));
    assert_eq!(answer["strategies"]["faster"]["status"], "frontier");
}
