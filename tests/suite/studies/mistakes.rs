//! Each mistake is refused, with its place.

use super::{ask, with_draws};
use crate::support::Folder;

const STUDY: &str = r#"cycles = 20
start = "Well"
[parameters]
onset = { value = 0.1, draw = "beta(1, 9)", range = [0, 0.2] }
price = 0
[transitions]
Well = { Sick = "onset", Dead = 0.01, Well = "rest" }
Sick = { Dead = 0.2, Sick = 0.8 }
[payoffs]
cost = { Sick = "price" }
[strategies]
usual = {}
drug = { price = 5 }
"#;

#[test]
fn a_wrong_row_gives_its_strategy_cycle_draw_transition_and_value() {
    let text = STUDY.replace("\"onset\", Dead", "\"onset * (1 + price * t / 50)\", Dead");
    let mut onsets = vec![0.1; 5000];
    (onsets[3210], onsets[4000]) = (0.5, 0.9);
    assert_eq!(
        with_draws(&text, &[("onset", &onsets)]).unwrap_err().to_string(),
        "line 7: transitions.Well: in strategy 'drug', draw 3211, cycle t = 10, the probability of 'Well -> Well', the rest \
         of its row, is -0.01, since the others add up to 1.01: 'Sick' 1, 'Dead' 0.01. In that draw onset = 0.5"
    );
}

#[test]
fn each_mistake_in_a_file_is_named() {
    for (old, new, words) in [
        ("cycles = 20", "cycels = 20", &["line 1: cycels", "did you mean 'cycles'"][..]),
        ("cycles = 20", "cycles = 100001", &["limit"]),
        ("cycles = 20", "cycles = 2.5", &["a whole number"]),
        ("cycles = 20", "version = 2\nnovelty = 1", &["version 1"]),
        ("cycles = 20", "discount = 3.5", &["3.5%"]),
        ("cycles = 20", "discount = -0.1", &["discount of 'cost'", "negative"]),
        ("cycles = 20", "discount = { costs = 0.1 }", &["did you mean 'cost'"]),
        ("cycles = 20", "discount = 3%", &["line 1", "quotes"]),
        ("cycles = 20", "count = 'half'", &["half-cycle"]),
        ("start = \"Well\"", "start = { Well = -1 }", &["'Well' is -1"]),
        ("start = \"Well\"", "start = 'well'", &["did you mean 'Well'"]),
        ("draw =", "drawn =", &["parameters.onset.drawn", "'draw'"]),
        ("beta(1, 9)", "beta(0, 9)", &["beta(0, 9)", "above 0"]),
        ("beta(1, 9)", "betta(1, 9)", &["did you mean 'beta'"]),
        ("[0, 0.2]", "[0.2, 0]", &["low end"]),
        ("price = 0", "price = 'a'\na = '2 * price'", &["price uses a uses price"]),
        ("price = 0", "price = 0\nt = 1", &["meaning of its own"]),
        ("price = 0", "price = nan", &["finite"]),
        ("price = 0", "price = '7 // 2'", &["floor"]),
        ("price = 0", "price = 'exp(-t^2)'", &["-(a^b)"]),
        ("price = 0", "price = 'epx(1)'", &["did you mean 'exp'"]),
        ("price = 0", "price = '1 / (t - 3)'", &["'usual', cycle t = 3", "'cost' in 'Sick'", "infinite"]),
        ("price = 5", "prise = 5", &["strategies.drug.prise", "'price'"]),
        ("\"onset\", Dead", "\"onest\", Dead", &["line 7: transitions.Well.Sick", "'onset'"]),
        ("\"onset\", Dead", "\"rest\", Dead", &["only one"]),
        ("Sick = \"onset\"", "Sikc = \"onset\"", &["'Sikc' has no row", "'Sick'"]),
        ("Dead = 0.2", "dead = 0.2", &["'Dead'", "'dead'"]),
        ("Sick = 0.8", "Sick = 0.79", &["'Sick' adds up to 0.99"]),
        ("Dead = 0.2, Sick = 0.8", "Dead = '0.3 * stay', Sick = 'rest'", &["stay = 4", "'Sick -> Dead' is 1.2"]),
        ("Sick = \"price\"", "'* -> Dead' = 1, 'Sick -> Dead' = 2", &["'Sick -> Dead' too"]),
    ] {
        let said = ask(&STUDY.replace(old, new), |_| {}).unwrap_err().to_string();
        assert!(words.iter().all(|word| said.contains(word)), "{new}: {said}");
    }
}

#[test]
fn without_cycles_nothing_depends_on_time_and_every_total_is_finite() {
    let endless = STUDY.replace("cycles = 20", "");
    for (new, word) in [("Sick = 't'", "give cycles"), ("Dead = 1", "in 'Dead' for ever")] {
        let said = ask(&endless.replace("Sick = \"price\"", new), |_| {}).unwrap_err().to_string();
        assert!(said.contains(word), "{said}");
    }
}

#[test]
fn each_mistake_in_the_flags_or_the_draws_is_named() {
    let files = [
        ("s.toml", STUDY),
        ("gap.csv", "onset,price\n0.1,1\n,2\n0.3,3\n"),
        ("text.csv", "onset\n0.1\n0.2\nNA\n"),
        ("other.csv", "onste\n0.1\n"),
        ("none.csv", "onset\n"),
        ("good.csv", "onset\n0.1\n"),
    ];
    let folder = Folder::with(&files);
    for (flags, words) in [
        ("--draws gap.csv", &["line 3", "'onset'"][..]),
        ("--draws text.csv", &["line 4"]),
        ("--draws other.csv", &["did you mean 'onset'"]),
        ("--draws none.csv", &["rows of numbers"]),
        ("--draws good.csv --const onset=0.2", &["twice"]),
        ("--draws good.csv --seed 1", &["--seed"]),
        ("--draws 0", &["from 1"]),
        ("--draws 1e9", &["limit"]),
        ("--const prize=1", &["did you mean 'price'"]),
        ("--wtp 30,000", &["30000"]),
        ("--wtp 5", &["two payoffs"]),
    ] {
        folder.run(&format!("study s.toml {flags}")).refuses(2, words);
    }
}
