//! Tables as people and their tools save them.

mod advice;
mod forms;
mod long;
mod meanings;
mod memory;
mod payoffs;
mod saved;

use serde_json::Value as Json;

use crate::support::{Folder, Run, pipe};

/// From `a` it takes 24/7 steps.
const CLEAN: &str = ",a,b,end\na,0.5,0.25,0.25\nb,0.125,0.5,0.375\nend,0,0,1\n";

fn solve(flags: &str, table: impl Into<Vec<u8>>) -> Run {
    pipe(&format!("solve - --json --exact {flags}"), table)
}

#[track_caller]
fn steps(flags: &str, table: impl Into<Vec<u8>>) -> Json {
    solve(flags, table).json()["states"][0]["expected"].clone()
}

#[test]
fn every_way_of_saving_one_table_gives_the_same_answer() {
    let variants = [
        CLEAN.into(),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', ";").replace('.', ","),
        format!("sep=|\r\n{}", CLEAN.replace(',', "|").replace('\n', "\r\n")),
        format!("\u{feff}Monthly moves,,,\n,,,\n{CLEAN}\n\n"),
        CLEAN.replace(",a,b,end", "from/to, A , B , END"),
        ",end,b,a\na,25%,25%,50%\nb,37.5%,50%,12.5%\n".into(),
        "state,a,b,end,Total\na,50,25,25,100\nb,12.5,50,37.5,100\n".into(),
        "state,a,b,end,Remarks\na,0.5,0.25,0.25,checked\nb,0.125,0.5,0.375,new\n".into(),
        "from,to,p\na,x,\na,a,0.5\na,b,0.25\na,end,0.25\nb,a,0.125\nb,b,0.5\nb,end,0.375\n".into(),
        "state,Total,a,b,end\na,100,50,25,25\nb,100,12.5,50,37.5\n\nSource: our books, 2016\n".into(),
        "state,next_state,0\na,a,0.5\na,b,0.25\na,end,0.25\nb,a,0.125\nb,b,0.5\nb,end,0.375\n".into(),
        "from,to,p\n1,1.0,0.5\n1,2.0,0.25\n1,3.0,0.25\n2,1.0,0.125\n2,2.0,0.5\n2,3.0,0.375\n".into(),
        "from,to,p\na,a,.5\na,source: b,.25\na,end,.25\n\nsource: b,a,.125\nsource: b,source: b,.5\nsource: b,end,.375"
            .into(),
        "a,b,end\n1/2,1/4,2.5e-1\n1/8,1/2,3/8\n-,,1\n".into(),
        "\"a\" \"b\" \"end\"\n\"a\" 0.5 0.25 0.25\n\"b\" 0.125 0.5 0.375\n\"end\" 0 0 1\n".into(),
        "5.0e-01 2.5e-01 2.5e-01\n1.25e-01 5.0e-01 3.75e-01\n0 0 1\n".into(),
        "a,a,0.25\na,a,0.25\na,b,0.25\na,end,0.25\nb,a,0.125\nb,b,0.5\nb,end,0.375\n".into(),
        ",p,To,From,note\n0,0.5,a,a,x\n1,0.25,b,a,x\n2,0.25,end,a,x\n3,0.125,a,b,x\n4,0.5,b,b,x\n5,0.375,end,b,x\n"
            .into(),
    ];
    variants.iter().for_each(|table| assert_eq!(steps("", table.as_str()), "24/7", "{table}"));
    let unicode_text = format!("\u{feff}{}", CLEAN.replace(',', "\t"));
    assert_eq!(steps("", unicode_text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), "24/7");
}

#[test]
fn each_flag_mends_its_table_and_the_error_names_it() {
    let tables = [
        ("--values counts", ",a,b,end\na,4,2,2\nb,1,4,3\n"),
        ("--by-column", ",a,b,end\na,0.5,0.125,0\nb,0.25,0.5,0\nend,0.25,0.375,1\n"),
        ("--exit end", ",a,b\na,0.5,0.25\nb,0.125,0.5\n"),
    ];
    for (flag, table) in tables {
        solve("", table).refuses(2, &["line 2", "'a'", flag.trim_end_matches(" end")]);
        assert_eq!(steps(flag, table), "24/7");
    }
    assert_eq!(steps("--drop NR", ",a,b,end,NR\na,0.4,0.2,0.2,0.2\nb,0.125,0.5,0.375,0\n"), "24/7");
    assert_eq!(steps("", ",a,b,end\na,-0.5,0.25,0.25\nb,0.125,-0.5,0.375\n"), "24/7");
}

#[test]
fn exit_subtracts_the_digits_as_written() {
    let table = ",a,b,c\na,0.1,0.2,0.7\nb,0.7,0.2,0.1\nc,0.2,0.7,0.1\n";
    assert_eq!(pipe("solve - --json --exit out --from a", table).json()["states"][0]["expected"], "inf");
}

#[test]
fn rounding_is_a_warning_and_anything_more_an_error() {
    let run = solve("", ",a,b,c\na,0.33,0.33,0.33\n");
    assert_eq!(run.json()["states"][0]["expected"], "3/2");
    assert!(run.err.contains("0.99"), "{run:?}");
    solve("", ",a,b,c\na,0.33,0.33,0.3\n").refuses(2, &["line 2", "0.96"]);
}

#[test]
fn what_is_ambiguous_or_wrong_is_named() {
    solve("--values counts", "from,to,n\na,a,\"1,234\"\na,b,5\n").refuses(2, &["line 2", "1,234", "thousands"]);
    solve("", CLEAN.replace("0.125", "#DIV/0!")).refuses(2, &["line 3", "#DIV/0!"]);
    solve("", CLEAN.replace("0.125", "-0.125")).refuses(2, &["line 3", "negative"]);
    solve("", &b"from,to,p\ncaf\xe9,end,1\n"[..]).refuses(2, &["UTF-8"]);
    solve("--from bb", CLEAN).refuses(2, &["'bb'", "'b'"]);
    solve("", "a,b,1\nb,a,1\n").refuses(2, &["--target"]);
}

#[test]
fn counts_that_no_row_sum_can_check_are_checked_otherwise() {
    let counts = |table: &str| solve("--values counts", table);
    counts("user_id,from,to\n17,a,a\n18,a,end\n").refuses(2, &["which column", "count"]);
    counts("from,to,days,users\na,a,2,30\na,end,5,70\n").refuses(2, &["which column"]);
    counts("from,to,n\na,b,1,300\na,end,7\nb,end,1\n").refuses(2, &["line 2"]);
    assert_eq!(steps("--values counts", ",a,end\na,\"1,998,000\",\"2,000\"\n"), "1000");
    let unclear = [
        (",a,won,lost,n\na,1,2,4,7\n", "--drop n"),
        ("from,to,n\na,won,2\na,lost,4\na,Total,6\n", "--drop Total"),
        ("from,to,n\na,won,2\na,NA,4\n", "--drop NA"),
        (",a,b,end\na,1,2,4\nb,6,3\n", "line 3"),
        ("from,to,n\nvisit,chekout,2\ncheckout,paid,4\n", "--rename chekout=checkout"),
        ("from,to,n\nvisit,Cart,2\ncart,paid,4\n", "--ends Cart"),
    ];
    unclear.iter().for_each(|(table, remedy)| counts(table).refuses(2, &[remedy]));
    assert_eq!(steps("--values counts --drop n", unclear[0].0), "7/6");
    assert_eq!(steps("--values counts --ends n", unclear[0].0), "14/13");
    assert_eq!(counts(",AA,Aa,aa\nAa,1,2,1\n").err, "");
    assert_eq!(steps("", "from,to,churn rate\na,a,90%\na,end,10%\n"), "10");
    solve("--stay", "from,to,churn rate\na,end,10%\n").refuses(2, &["--values probabilities", "--values rates"]);
}

#[test]
fn a_heading_is_believed() {
    assert_eq!(steps("--stay", "from,to,percent\na,end,0.5\n"), "200");
    assert_eq!(steps("--stay", "from,to,p (%)\na,end,0.5%\n"), "200");
    assert_eq!(steps("", "from,to,count\na,a,3\na,end,1\n"), "4");
    solve("--stay", "from,to,count\na,end,4\n").refuses(2, &["--stay", "counts"]);
    assert_eq!(steps("", "to\\from,a,end\na,0.75,0\nend,0.25,1\n"), "4");
    solve("--values counts", "to,a,end\na,3,1\nend,0,1\n").refuses(2, &["--by-column", "--by-row"]);
    solve("--values counts", "next_plan,plan,n\na,a,3\nend,a,1\n").refuses(2, &["--columns"]);
    solve("--stay", "scenario,from,to,p\nlow,a,end,0.1\nhigh,a,end,0.2\n").refuses(2, &["line 3", "'scenario'"]);
    solve("--values rates", ",a,end\na,0.9,0.1\n").refuses(2, &["loop", "--values probabilities"]);
}

#[test]
fn a_formula_without_a_saved_result_is_not_zero() {
    // As openpyxl saves the rows `from, a, b, end` and `a, 6, 1, =10-B2-C2`.
    solve("--values counts --input-format xlsx", include_bytes!("unsaved-formula.xlsx"))
        .refuses(2, &["line 2", "formula"]);
}

#[test]
fn every_way_of_saving_one_cost_table_gives_the_same_cost() {
    let with_costs = |costs: &str| Folder::with(&[("c.csv", costs)]).pipe("solve - --json --exact --cost c.csv", CLEAN);
    let variants = [
        "a,7\nb,3.5\n",
        "plan;price\na;7\nb;3,5\nTotal;10,5\n",
        ",0\na,7\nb,3.5\n",
        "price,plan\n7,a\n3.5,b\n",
        ",plan,price,note\n0,a,7,old\n1,b,3.5,new\n",
        "State,users,Cost\na,100,7\nb,20,3.5\n",
    ];
    // It spends 16/7 steps in a, and 8/7 in b.
    variants.iter().for_each(|costs| assert_eq!(with_costs(costs).json()["states"][0]["cost"], "20", "{costs}"));
    with_costs("a,7\nb,3,5\n").refuses(2, &["line 2", "two columns"]);
    with_costs("state,cost\na,7\nb,3,5\n").refuses(2, &["line 3", "two columns"]);
}

#[test]
fn a_workbook_is_read_wherever_its_table_starts() {
    let (folder, mut workbook) = (Folder::with(&[]), rust_xlsxwriter::Workbook::new());
    workbook.add_worksheet().write(0, 0, "Notes").unwrap();
    let sheet = workbook.add_worksheet().set_name("Moves").unwrap();
    sheet.write_row(3, 3, ["a", "b", "end"]).unwrap().write_column(4, 2, ["a", "b"]).unwrap();
    sheet.write_row_matrix(4, 3, [[0.5, 0.25, 0.25], [0.125, 0.5, 0.375]]).unwrap();
    let bytes = workbook.save_to_buffer().unwrap();
    let solve =
        |flags: &str, bytes: &[u8]| folder.pipe(&format!("solve - --input-format xlsx --json --exact {flags}"), bytes);
    assert_eq!(solve("--sheet Moves", &bytes).json()["states"][0]["expected"], "24/7");
    solve("", &bytes).refuses(2, &["--sheet"]);
    for length in (0..bytes.len() - 30).step_by(400) {
        solve("--sheet Moves", &bytes[..length]).refuses(2, &[]);
    }
}
