//! `--by`: an answer for each value of a column.

use super::assert_at;
use crate::support::{Folder, pipe};

const PLANS: &str =
    "plan,from,to,p\nbasic,on,off,0.5\n=plus,on,off,0.125\n=plus,on,paused,0.125\n=plus,paused,gone,1\n";

#[test]
fn each_case_is_what_its_rows_alone_give() {
    for (flags, header, rows) in [
        ("--stay", "from,to,p", ["a,b,0.5\n", "a,b,0.25\na,c,0.5\n"]),
        ("--layout events --exit left", "id,time,state", ["1,1,a\n1,2,b\n", "2,2,a\n2,1,a\n2,3,c\n"]),
        ("--layout panel", "id,2001,2002,2003", ["1,a,a,b\n", "2,a,b,b\n3,a,a,a\n"]),
        ("--layout paths", "path,conversions,nulls", ["a > b,1,3\n", "b > a,2,2\na,1,0\n"]),
        ("--time t --stay", "t,from,to,p", ["1,a,b,0.5\n", "1,a,b,0.25\n3,a,b,1\n"]),
    ] {
        let labelled = |value: &str, rows: &str| rows.lines().map(|row| format!("{value},{row}\n")).collect::<String>();
        let table = format!("site,{header}\n{}{}", labelled("x", rows[0]), labelled("y", rows[1]));
        let together = pipe(&format!("solve - --by site {flags} --json"), table).json();
        assert_eq!(together["by"], "site");
        for (value, rows) in ["x", "y"].into_iter().zip(rows) {
            let alone = pipe(&format!("solve - {flags} --json"), format!("{header}\n{rows}")).json();
            assert_eq!(together["cases"][value]["states"], alone["states"], "{flags}");
        }
    }
}

#[test]
fn payoffs_and_settings_may_name_a_state_that_only_some_cases_have() {
    let costs =
        [("all.csv", "state,cost\non,10\npaused,4\n"), ("own.csv", "plan,state,cost\nbasic,on,1\n=plus,on,3\n")];
    let folder = Folder::with(&[("p.csv", PLANS), costs[0], costs[1]]);
    let answer = folder.run("solve p.csv --by plan --stay --ends gone --cost all.csv --cost own.csv --json").json();
    assert_at(&answer, "/cases/basic/states/0/cost", 22.0);
    assert_at(&answer, "/cases/=plus/states/0/cost", 54.0);
}

#[test]
fn the_cases_share_one_table_and_one_picture() {
    let folder = Folder::with(&[("p.csv", PLANS)]);
    let text = folder.run("solve p.csv --by plan --stay --from on --measures absorption -o t.csv --plot p.svg").out;
    assert_eq!(folder.read("t.csv"), "plan,state,absorption off,absorption gone\nbasic,on,1,0\n'=plus,on,0.5,0.5\n");
    assert_eq!(text.matches("ends in off").count(), 1, "{text}");
    assert!(["basic", "=plus"].iter().all(|case| folder.read("p.svg").contains(case) && text.contains(case)));
}

#[test]
fn each_cases_channels_are_in_the_table_and_the_picture() {
    // A lone channel gets all of its case's conversions.
    let folder = Folder::with(&[("p.csv", "site,path,conversions,nulls\nx,ad > ad,3,2\ny,mail,1,3\n")]);
    folder.run("solve p.csv --layout paths --by site --measures attribution --exact -o t.csv --plot p.svg");
    let table = "site,channel,conversions,first_touch,last_touch,linear\nx,ad,3,3,3,3\ny,mail,1,1,1,1\n";
    assert_eq!(folder.read("t.csv"), table);
    assert!(["x: ad", "y: mail"].iter().all(|bar| folder.read("p.svg").contains(bar)));
}

#[test]
fn a_pair_that_is_listed_for_each_year_is_offered_both_readings() {
    let table = "year,from,to,p\n2030,a,b,0.5\n2031,a,b,0.25\n";
    pipe("solve - --stay", table).refuses(2, &["--time year", "--by year"]);
    assert_at(&pipe("solve - --stay --time year --json", table).json(), "/states/0/expected", 3.0);
    assert_at(&pipe("solve - --stay --by year --json", table).json(), "/cases/2031/states/0/expected", 4.0);
}

#[test]
fn what_would_be_misread_by_case_is_refused() {
    let moved = "id,time,state,plan\n1,1,a,x\n1,2,b,y\n1,3,c,x\n";
    pipe("solve - --layout events --by plan", moved).refuses(2, &["'1'", "both 'x' and 'y'"]);
    pipe("solve - --by k --stay", "k,from,to,p\nx,a,b,20\ny,a,b,0.5\n").refuses(2, &["--values"]);
    pipe("solve - --by k --stay", "k,from,to,p\nx,a,b,0.2\n,a,b,0.5\n").refuses(2, &["line 3", "no 'k'"]);
    pipe("solve - --by k --stay", "k,from,to,p\nEU,a,b,0.2\neu,a,c,0.5\n").refuses(2, &["--keep eu"]);
    pipe("solve - --by k", "k,from,to,p\nx,a,b,1\ny,a,b,0.5\n").refuses(2, &["where 'k' is 'y'", "line 3"]);
}
