//! Kumquat-O, from the problem's samples to the full chain.

use itertools::Itertools;
use kumquat::{Chain, Game, Measure, Method, Options, Query, Question, Value};

use crate::support::{Folder, assert_all_within, assert_within, pipe, run, solve};

const SAMPLE: f64 = 1_134_915_536_125.0 / 264_479_053_824.0;

fn kumquat_o() -> Game {
    Game::built_in("kumquat-o").unwrap()
}

#[test]
fn contest_mode_gives_the_three_samples() {
    for (input, truth) in [("1 5 7 3\n1\n", 1.0), ("2 1 1 1\r\n1\r\n", 1.5), ("3 8 4 7 3", SAMPLE)] {
        let run = pipe("", input);
        assert_eq!((run.code, run.err.as_str()), (Some(0), ""));
        assert_within(run.out.trim().parse().unwrap(), truth, 1e-12);
    }
}

#[test]
fn contest_mode_names_what_is_wrong() {
    pipe("", "3 8 4 11 1").refuses(2, &["11", "1 to 10"]);
    pipe("", "3 8 4 7 5").refuses(2, &["5", "1 to 4"]);
    pipe("", "3 8 4 7 -1").refuses(2, &["-1", "1 to 4"]);
    pipe("", "3 8 4 7").refuses(2, &["five", "4 numbers"]);
    pipe("", "3 8 4 7 1 1").refuses(2, &["6 numbers"]);
    pipe("", "3 8 four 7 1").refuses(2, &["'four'"]);
    pipe("", "1 ".repeat(40_000)).refuses(2, &["64 KB"]);
}

#[test]
fn a_query_is_cross_checked_and_can_be_exact() {
    let answer = run("query 3 8 4 7 --turn 3 --json").json();
    assert_within(answer["expected"].as_f64().unwrap(), SAMPLE, answer["error_bound"].as_f64().unwrap());
    assert_eq!((&answer["method"], &answer["cross_check"]["method"]), (&"gauss-seidel".into(), &"dp".into()));
    assert_eq!(answer["quantiles"], serde_json::json!({"0.25": 3, "0.5": 4, "0.75": 6, "0.95": 8}));
    assert_eq!(run("query 3 8 4 7 --turn 3 --exact --json").json()["expected"], "1134915536125/264479053824");
}

#[test]
fn two_fruit_against_one_wins_two_times_in_three() {
    // Three faces of six take both, and the re-spin takes the second at once; otherwise the next player wins.
    let outlook = kumquat_o().query(&Query::at(&[2, 1, 1], 1), &Options::default()).unwrap();
    assert_all_within(
        &outlook.win.iter().map(Value::to_f64).collect_vec(),
        [2.0 / 3.0, 1.0 / 3.0, 0.0],
        outlook.error_bound,
    );
    assert_within(outlook.std_dev.to_f64(), 0.5, 1e-6);
}

#[test]
fn all_methods_agree_on_all_states() {
    for (players, lu_applies) in [(4, false), (2, true)] {
        let game = kumquat_o().with_players(players).unwrap();
        let comparison = game.chain().unwrap().compare(Some(&game), &Question::default(), &Options::default()).unwrap();
        assert!(comparison.agree);
        for (method, trial) in comparison.methods {
            match (method, trial) {
                (Method::Lu, trial) if !lu_applies => assert!(trial.is_err()),
                (Method::GaussSeidel, Ok(trial)) => assert!(trial.iterations == 1 && trial.max_difference < 1e-13),
                (_, trial) => assert!(trial.unwrap().max_difference <= 1e-9, "{method}"),
            }
        }
    }
}

#[test]
fn the_dump_is_stochastic_and_reads_back() {
    let folder = Folder::with(&[]);
    assert_eq!(folder.run("dump -o game.mtx --names names.txt").code, Some(0));
    let (matrix, names) = (folder.read("game.mtx"), folder.read("names.txt"));
    let numbers = |line: &str| line.split(' ').map(|word| word.parse::<f64>().unwrap()).collect_tuple().unwrap();
    let entries =
        matrix.lines().skip(2).map(numbers).map(|(from, to, p)| (from as usize - 1, to as usize - 1, p)).collect_vec();
    let mut sums = vec![0.0; names.lines().count()];
    entries.iter().for_each(|entry| sums[entry.0] += entry.2);
    assert_all_within(&sums, vec![1.0; 40_004], 0.0);
    let chain = Chain::from_transitions(sums.len(), entries, kumquat::Time::Discrete).unwrap();
    let report = solve(&chain, &[Measure::Expected], &[names.lines().position(|name| name == "3-8-4-7/3").unwrap()]);
    assert_within(crate::support::floats(&report, kumquat::Measure::Expected)[0], SAMPLE, report.error_bound);
}
