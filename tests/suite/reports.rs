//! Results to send on: units and titles, pages and workbooks, and numbers as people write them.

use calamine::{Data, Reader, Xlsx};
use itertools::Itertools;
use kumquat::render::Unit;

use crate::support::{Folder, assert_within, run};

/// From `trial` it lasts 1 + 2003 / 2 steps.
const PLANS: &str = "from,to,count\ntrial,paid,1\ntrial,gone,1\npaid,paid,2002\npaid,gone,1\n";
const HOSTILE: &str = "from,to,count\n<script>a</script>,=1+1,1\n<script>a</script>,@b&c,3\n";
const STUDY: &str =
    "start = 'well'\n[transitions]\nwell = { dead = 0.2, well = 'rest' }\n[payoffs]\nyears = { well = 1 }\n";

fn sheet(folder: &Folder, book: &str, name: &str) -> Vec<Vec<Data>> {
    let mut book: Xlsx<_> = calamine::open_workbook(folder.path().join(book)).unwrap();
    assert!(book.worksheet_formula(name).unwrap().is_empty());
    book.worksheet_range(name).unwrap().rows().map(<[Data]>::to_vec).collect()
}

fn number(cell: &Data) -> f64 {
    calamine::DataType::get_float(cell).unwrap()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no '{part}' in:\n{text}"));
}

#[test]
fn a_unit_has_its_two_forms() {
    let forms = [("month", "months"), ("day", "days"), ("century", "centuries"), ("batch", "batches"), ("ms", "ms")];
    for (one, many) in forms {
        for typed in [one, many] {
            let unit: Unit = typed.parse().unwrap();
            assert_eq!((unit.one(), unit.many()), (one, many));
        }
    }
    assert_eq!("Monat/Monate".parse::<Unit>().unwrap().many(), "Monate");
    assert!(["", "12", "1/12", "a/b/c"].iter().all(|typed| typed.parse::<Unit>().is_err()));
}

#[test]
fn the_unit_and_the_title_reach_the_text_and_the_picture() {
    let folder = Folder::with(&[("plans.csv", PLANS), ("fees.csv", "state,fee\npaid,10\ntrial,0\n")]);
    let text = folder.run("solve plans.csv --unit month --title Churn --at 12 --cost fees.csv --discount 1%").out;
    assert_has(&text, &["Churn: 3 states", "expected months", "by month", "discounted at 1% for each month"]);
    folder.run("solve plans.csv --unit month --title Churn --plot bars.svg");
    assert_has(&folder.read("bars.svg"), &["Churn", "expected months", "2,003"]);
}

#[test]
fn a_unit_cannot_rename_the_days_of_a_log() {
    let log = "id,date,state\na,2020-01-01,up\na,2020-01-11,down\n";
    let folder = Folder::with(&[("log.csv", log)]);
    folder.run("solve log.csv --layout events --values rates --unit month").refuses(2, &["per day"]);
    assert_has(&folder.run("solve log.csv --layout events --values rates --unit day").out, &["expected days"]);
}

#[test]
fn a_page_has_the_answer_the_reading_the_pictures_and_the_proof() {
    let gone = "const int k; filter(state, P=? [ F<=k \"gone\" ], \"trial\")";
    let folder = Folder::with(&[("plans.csv", PLANS), ("gone.props", gone), ("study.toml", STUDY)]);
    let pages = [
        ("solve plans.csv --from paid --unit month", "From paid, the expected time until it ends is 2,003 months."),
        ("solve plans.csv --at 3", "goes from 1,00"),
        ("check plans.csv gone.props --const k=0:1", "and 0.5 with k=1."),
        ("study study.toml", "years 5."),
        ("query --game cherry-o --players 1 --visits", "The game will last 15.8 turns"),
    ];
    for (arguments, answer) in pages {
        assert_eq!(folder.run(&format!("{arguments} --title Findings -o page.html")).code, Some(0), "{arguments}");
        let page = folder.read("page.html");
        assert_has(&page, &["<h1>Findings</h1>", answer, "What was read", "<svg", "<table>", "does not say"]);
        assert!(["src=", "href=", "url(", "<script"].iter().all(|outside| !page.contains(outside)));
    }
}

#[test]
fn names_stay_text_in_a_page_and_a_workbook() {
    let folder = Folder::with(&[("names.csv", HOSTILE)]);
    folder.run("solve names.csv --title </title><img> -o page.html");
    let page = folder.read("page.html");
    assert_has(&page, &["&lt;script&gt;a", "@b&amp;c"]);
    assert!(!page.contains("<script") && !page.contains("<img"));

    folder.run("solve names.csv --measures long_run --from =1+1 --ends * -o names.xlsx");
    assert_eq!(sheet(&folder, "names.xlsx", "Results")[1][0], Data::String("=1+1".into()));
}

#[test]
fn a_workbook_has_each_table_with_its_numbers() {
    let folder = Folder::with(&[("plans.csv", PLANS), ("study.toml", STUDY)]);
    folder.run("solve plans.csv --from trial --at 1,2 -o plans.xlsx");
    let results = sheet(&folder, "plans.xlsx", "Results");
    assert_eq!(results[0][..2], ["state", "expected"].map(|heading| Data::String(heading.into())));
    assert_within(number(&results[1][1]), 1002.5, 1e-9);
    assert_eq!(
        sheet(&folder, "plans.xlsx", "By time").iter().skip(1).map(|row| number(&row[1])).collect_vec(),
        [1.0, 2.0]
    );
    assert!(sheet(&folder, "plans.xlsx", "About").iter().any(|row| row[0].to_string().starts_with("Proven")));

    folder.run("study study.toml -o study.xlsx");
    assert_within(number(&sheet(&folder, "study.xlsx", "Totals")[1][1]), 5.0, 1e-9);
}

#[test]
fn a_chance_that_only_rounds_to_one_is_not_one() {
    let folder = Folder::with(&[("safe.csv", "from,to,count\nup,fine,1000000000000000\nup,lost,1\n")]);
    assert_has(&folder.run("solve safe.csv --plot ends.svg").out, &[">0.9999999"]);
    assert_has(&folder.read("ends.svg"), &["&gt;99.9"]);
    assert_has(&folder.run("check safe.csv -p filter(state,P=?[F\"fine\"],\"up\")").out, &[">0.9999999"]);
}

#[test]
fn a_long_fraction_has_its_decimal_beside_it() {
    let folder = Folder::with(&[("coin.csv", "from,to,count\ntoss,toss,20000\ntoss,done,30001\n")]);
    assert_has(&folder.run("solve coin.csv --exact").out, &["50001/30001 (1.666644)"]);
}

#[test]
fn a_lone_players_visits_add_up_to_the_spins_of_the_game() {
    let outlook = run("query --game chutes-and-ladders --players 1 --visits --json").json();
    let visits = outlook["visits"].as_object().unwrap();
    // No chute leads back to the start, and square 1 is the foot of a ladder.
    assert_within(visits["0"].as_f64().unwrap(), 1.0, 1e-9);
    assert!(!visits.contains_key("1"));
    assert_within(visits.values().map(|visits| visits.as_f64().unwrap()).sum(), 39.2251223082349, 2e-9);
}
