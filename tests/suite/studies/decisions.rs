//! The frontier, the draws, the value of information and the tornado.

use itertools::Itertools;
use kumquat::{Draws, Status};

use super::{ask, run, summing, with_draws};
use crate::support::{Folder, assert_within};

/// One cycle, in which each strategy has this cost and this effect.
fn plane(points: &[(&str, &str)]) -> String {
    let strategies = points.iter().enumerate().map(|(at, (c, e))| format!("s{at} = {{ c = '{c}', e = '{e}' }}"));
    format!(
        "cycles = 1\nstart = 'a'\ntransitions.a.a = 1\npayoffs = {{ cost.a = 'c', effect.a = 'e' }}
        [parameters]\nc = 0\ne = 0\nx = {{ value = 2, draw = 'uniform(0, 4)', range = [1, '2 * x'] }}\n[strategies]\n{}",
        strategies.format("\n")
    )
}

#[test]
fn the_frontier_skips_what_one_strategy_or_a_mix_beats() {
    use Status::{Dominated, Extended, Frontier};
    let points =
        [("90", "5"), ("10", "1"), ("40", "2"), ("55", "3"), ("58", "4"), ("60", "4"), ("10", "0.5"), ("10", "1")];
    let found = run(&plane(&points)).strategies;
    let statuses = [Frontier, Frontier, Extended, Extended, Frontier, Dominated, Dominated, Frontier];
    assert_eq!(found.iter().map(|own| own.status).collect_vec(), statuses.map(Some));
    let ratios = [Some(32.0), None, None, None, Some(16.0), None, None, None];
    assert_eq!(found.iter().map(|own| own.icer).collect_vec(), ratios);
}

#[test]
fn what_the_bounds_cannot_settle_is_left_open_with_a_reason() {
    let in_line = run(&plane(&[("0", "0"), ("0.1", "0.3"), ("0.2", "0.6")]));
    assert_eq!((in_line.strategies[1].status, in_line.strategies[2].icer), (None, None));
    assert!(in_line.strategies[1].reason.as_ref().unwrap().contains("a mix of 's0' and 's2'"));
    let close = run(&plane(&[("0", "1"), ("5", "1.0000000000001")]));
    assert_eq!((close.strategies[1].status, close.strategies[1].icer), (Some(Status::Frontier), None));
    assert!(close.warnings[0].to_string().contains("ratio"));
}

#[test]
fn rounding_does_not_break_a_tie() {
    let study = plane(&[("0", "0"), ("7000 * x", "0.07 * x")]);
    let report = with_draws(&study, &[("x", &[1.0, 2.0, 3.0, 4.0])]).unwrap();
    let choices = report.draws.unwrap().choices_at([0, 1], &[100_000.0, 100_000.000_001]);
    assert_eq!((&choices[0].best[..], choices[0].evpi), (&[0.5, 0.5][..], 0.0));
    assert_eq!(choices[1].best, [0.0, 1.0]);
}

#[test]
fn given_draws_give_shares_and_the_value_of_information() {
    let study = plane(&[("0", "0"), ("20", "x")]);
    let folder = Folder::with(&[("s.toml", &study), ("x.csv", ",x\n0,1\n1,2\n2,4\n3,5\n")]);
    let draws = &folder.run("study s.toml --draws x.csv --wtp 10 --json -o each.csv").json()["draws"];
    // The net benefits are -10, 0, 20 and 30 against 0.
    assert_eq!(draws["choices"][0], serde_json::json!({"wtp": 10.0, "best": {"s0": 0.375, "s1": 0.625}, "evpi": 2.5}));
    assert_eq!(draws["means"]["s1"]["effect"], 3.0);
    for (end, truth) in [1.075, 4.925].into_iter().enumerate() {
        assert_within(draws["intervals"]["s1"]["effect"][end].as_f64().unwrap(), truth, 1e-15);
    }
    assert!(folder.read("each.csv").starts_with("draw,strategy,cost,effect,x\n1,s0,0,0,1\n1,s1,20,1,1\n2,"));
}

#[test]
fn each_distribution_has_its_mean_and_variance() {
    let spread = 0.25f64.exp();
    for (law, mean, variance) in [
        ("normal(30, 2)", 30.0, 4.0),
        ("lognormal(ln(2), 0.5)", 2.0 * spread.sqrt(), 4.0 * spread * (spread - 1.0)),
        ("gamma(3, 1/4)", 0.75, 3.0 / 16.0),
        ("beta(2, 6)", 0.25, 1.0 / 48.0),
        ("uniform(x, 4)", 2.5, 0.75),
    ] {
        let text = summing("x", 1).replace("x = 1", &format!("x = {{ value = 1, draw = '{law}' }}"));
        let report = ask(&text, |question| question.draws = Some(Draws::Sampled { count: 40_000, seed: 7 })).unwrap();
        let sample = report.draws.unwrap();
        assert_within(sample.means[0][0], mean, 0.015);
        assert_within(sample.totals(0, 0).iter().map(|x| (x - mean).powi(2)).sum::<f64>() / 4e4, variance, 0.06);
    }
}

#[test]
fn a_seed_fixes_the_draws_whatever_the_threads_and_their_number() {
    let folder = Folder::with(&[("s.toml", &plane(&[("x", "1")]))]);
    let table = |flags: &str| folder.run(&format!("study s.toml -o - {flags}")).out;
    let first = table("--draws 20000 --seed 3 --threads 1");
    assert_eq!(first.lines().skip(1).map(|line| line.rsplit(',').next()).unique().count(), 20_000);
    assert_eq!(first, table("--draws 20000 --seed 3 --threads 3"));
    assert!(first.starts_with(&table("--draws 9000 --seed 3")));
    assert!(!first.starts_with(&table("--draws 9000 --seed 4")));
}

#[test]
fn the_tornado_sets_each_end_for_every_strategy() {
    let folder = Folder::with(&[("s.toml", &plane(&[("0", "0"), ("20 * x", "1")]))]);
    let swing = &folder.run("study s.toml --tornado --json").json()["tornado"]["x"];
    assert_eq!([&swing["low"]["s1"]["cost"], &swing["high"]["s1"]["cost"]], [20.0, 80.0]);
}

#[test]
fn every_picture_keeps_names_as_text() {
    let study = plane(&[("0", "0"), ("20 * x", "x")]).replace("s1 =", "'=<b>&' =");
    let folder = Folder::with(&[("s.toml", &study)]);
    for (flags, caption) in [
        ("", "Cost and effect"),
        ("--draws 50", "Acceptability"),
        ("--tornado --wtp 30", "net benefit at 30"),
        ("--trace", "cohort"),
    ] {
        folder.run(&format!("study s.toml --json --plot p.svg -o t.csv {flags}")).json();
        let svg = folder.read("p.svg");
        assert!(svg.contains(caption) && svg.contains("=&lt;b&gt;&amp;"), "{flags}");
        assert!(folder.read("t.csv").contains("'=<b>&"));
    }
}
