//! Sweeps by a factor, tables of cases, and the search for where a verdict changes.

use kumquat::{Answer, Constants, Findings, Options, PrismModel, Properties};

use super::check;
use crate::support::{Folder, assert_within};

/// A queue for `K`, whose long run is geometric.
const QUEUE: &str = "ctmc const int K = 3; const double load; const bool open = true;
    module queue n : [0..K]; [come] open & n<K -> load : (n'=n+1); [] n>0 -> 1 : (n'=n-1); endmodule
    rewards [come] true : load; endrewards";

fn full(size: i32, load: f64) -> f64 {
    load.powi(size) / (0..=size).map(|n| load.powi(n)).sum::<f64>()
}

fn numbers(findings: &Findings) -> Vec<f64> {
    findings.results.iter().map(|result| result.value.as_ref().unwrap().to_f64().unwrap()).collect()
}

fn find(model: &str, property: &str, given: &str, [name, low, high]: [&str; 3]) -> kumquat::Result<[f64; 2]> {
    let constants = given.parse::<Constants>()?.find(name, low, high)?;
    let mut findings =
        PrismModel::new(model).check::<f64>(&Properties::new(property), &constants, &Options::default())?;
    let Answer::Between(ends) = findings.results.remove(0).value? else { panic!("no pair") };
    Ok(ends.map(|end| end.to_f64().unwrap()))
}

#[test]
fn new_weights_on_known_transitions_give_what_a_fresh_build_does() {
    // With no load there are fewer transitions, both before the others and after them.
    let loads = [0.0, 0.5, 1.0, 2.0, 0.0, 3.0].map(|load: f64| load.to_string());
    let constants =
        Constants::default().with("K", &["2:3"]).unwrap().with("load", &loads.each_ref().map(String::as_str)).unwrap();
    let found = PrismModel::new(QUEUE)
        .check::<f64>(&Properties::new("S=? [ n=K ]; R=? [ S ]"), &constants, &Options::default())
        .unwrap();
    for (pair, (size, load)) in numbers(&found).chunks(2).zip(itertools::iproduct!(2..=3, &loads)) {
        let load: f64 = load.parse().unwrap();
        assert_within(pair[0], full(size, load), 1e-9);
        assert_within(pair[1], load * load * (1.0 - full(size, load)), 1e-9);
    }
    assert!(found.warnings[0].to_string().contains("'K' has a value, which is replaced"));
}

#[test]
fn as_many_moves_to_other_states_are_not_taken_for_the_known_ones() {
    let fork = "dtmc const double p; module m x : [0..2]; [] x=0 -> p : (x'=1) + 1-p : (x'=2); endmodule";
    assert_eq!(numbers(&check::<f64>(fork, "S=? [ x=1 ]", "p=0:1").unwrap()), [0.0, 1.0]);
}

#[test]
fn a_range_goes_by_a_factor_and_one_that_is_likely_a_slip_is_refused() {
    let values = |range: &str| check::<f64>(QUEUE, "load", &format!("load={range}")).map(|found| numbers(&found));
    assert_eq!(values("1e-3:*10:0.1").unwrap(), [1e-3, 1e-2, 0.1]);
    assert_eq!(values("8:*1/2:1.5").unwrap(), [8.0, 4.0, 2.0]);
    assert_eq!(values("0.5:2.5").unwrap(), [0.5, 1.5, 2.5]);
    let refused = [
        ("0.2:0.7", "step"),
        ("0:10:2", "middle"),
        ("0:*2:1", "above 0"),
        ("1:*1.0000001:2", "limit"),
        ("4:*2:1", "empty"),
    ];
    for (range, words) in refused {
        assert!(values(range).unwrap_err().to_string().contains(words), "{range}");
    }
}

#[test]
fn a_verdict_changes_between_the_two_values_found() {
    // With one place the queue is full for load / (1 + load) of the time.
    for (bound, ends) in [(0.2, ["0", "50"]), (1e-9, ["1e-20", "1"]), (0.5, ["0.25", "4"])] {
        let [low, high] = find(QUEUE, &format!("S<={bound} [ n=K ]"), "K=1", ["load", ends[0], ends[1]]).unwrap();
        let truth = bound / (1.0 - bound);
        assert!(low <= truth && truth < high && high - low <= 1e-6 * low, "{low} {high}");
    }
    assert_eq!(find(QUEUE, "S<0.001 [ n=K ]", "load=0.5", ["K", "1", "1000"]).unwrap(), [8.0, 9.0]);
    let [low, high] = find(QUEUE, "const double T; P>=0.5 [ F<=T n=1 ]", "load=1", ["T", "0", "9"]).unwrap();
    assert!((low..high).contains(&2f64.ln()));
    let [low, high] = find(QUEUE, "const double c; c > -0.3", "load=1", ["c", "-5", "7"]).unwrap();
    assert!(low <= -0.3 && -0.3 < high && high - low < 3e-7);
    for (property, words) in
        [("S>0 [ n=K ]", "at 0"), ("S<=1 [ n=K ]", "true at both ends"), ("S=? [ n=K ]", "needs a verdict")]
    {
        assert!(find(QUEUE, property, "", ["load", "0", "1"]).unwrap_err().to_string().contains(words), "{property}");
    }
}

#[test]
fn the_rows_of_a_table_are_the_cases() {
    let tables = [
        ("plain.csv", "K,load,open\n1,0.5,true\n2,3,TRUE\n"),
        ("german.csv", "\u{feff}K;load\r\n1;0,5\r\n2;3\r\n"),
        ("pandas.csv", ",K,load\n0,1.0,50%\n1,2.0,3.0\n"),
        ("gap.csv", "K,load\n1,\n"),
        ("unknown.csv", "K,lode\n1,2\n"),
        ("queue.sm", QUEUE),
    ];
    let folder = Folder::with(&tables);
    let run = |table: &str| folder.run(&format!("check queue.sm -p S=?[n=K] --json --cases {table}"));
    for (table, _) in &tables[..3] {
        let results = &run(table).json()["results"];
        assert_within(results[0]["value"].as_f64().unwrap(), full(1, 0.5), 1e-9);
        assert_within(results[1]["value"].as_f64().unwrap(), full(2, 3.0), 1e-9);
    }
    run("gap.csv").refuses(2, &["gap.csv", "line 2", "'load'"]);
    run("unknown.csv").refuses(2, &["did you mean 'load'"]);
    run("plain.csv --const load=1").refuses(2, &["twice"]);
}

#[test]
fn a_picture_has_a_panel_for_each_size_and_logarithms_for_decades() {
    let picture = check::<f64>(QUEUE, "S=? [ n=K ]; 1000 + load", "load=1e-4:*10:0.1").unwrap().plot("").unwrap();
    assert_eq!(picture.matches("\nload\n").count(), 2);
    assert!(picture.contains("\n0.001\n") && picture.contains("\n1e-12\n"), "{picture}");
}
