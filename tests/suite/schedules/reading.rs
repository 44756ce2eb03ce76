//! Tables by time.

use kumquat::{Chain, Format, ReadOptions};

use super::assert_at;
use crate::support::{Folder, pipe};

#[test]
fn a_state_keeps_its_rows_until_it_is_next_listed() {
    let table = "from,to,p,year\nb,end,0.5,2001\na,b,1,2000\nb,end,0.25,1990\na,end,1,2003\n";
    for (start, expected) in [("2000", 3.0), ("2002", 3.0), ("2003", 1.0), ("2050", 1.0)] {
        let answer = pipe(&format!("solve - --time year --stay --from a --start-time {start} --json"), table).json();
        assert_at(&answer, "/states/0/expected", expected);
    }
    pipe("solve - --time year --stay", table).refuses(2, &["'a' is first listed at 2000", "--start-time 2000"]);
}

#[test]
fn all_times_agree_on_per_cent_and_take_the_flags_for_reading() {
    let table = "year;from;to;p\n1;a;x;0,5\n1;a;NR;50\n2;a;x;40\n";
    let answer = pipe("solve - --time year --stay --drop NR --rename x=out --json", table).json();
    assert_at(&answer, "/states/0/expected", 1.0 + 0.99 * 2.5);
    assert_at(&answer, "/states/0/absorption/out", 1.0);
    let leaving = pipe("solve - --time t --exit gone --json", "t,from,to,p\n1,a,a,0.5\n2,a,a,0.75\n").json();
    assert_at(&leaving, "/states/0/expected", 3.0);
    let generator = pipe("solve - --time t --by-column --json", "t,from,to,q\n0,a,a,0\n1.5,a,a,-4\n1.5,b,a,4\n").json();
    assert_at(&generator, "/states/0/expected", 1.75);
}

#[test]
fn each_mistake_in_a_table_by_time_is_named() {
    for (rows, words) in [
        ("1,a,b,1\n2,a,b,0.7", &["line 3", "'a' at year '2'", "0.7"][..]),
        ("1,a,b,1\n1.5,a,b,1", &["whole number", "1.5"]),
        ("1,a,b,1\nlater,a,b,1", &["line 3", "'later'"]),
        ("1,a,b,1\n,a,b,1", &["line 3", "no time"]),
        ("1,well,dead,1\n2,well,wlel,1", &["'wlel' has no row"]),
    ] {
        pipe("solve - --time year", format!("year,from,to,p\n{rows}\n")).refuses(2, words);
    }
    pipe("solve - --time yaer", "year,from,to,p\n1,a,b,1\n").refuses(2, &["did you mean 'year'"]);
    pipe("solve - --start-time 3", "from,to,p\na,b,1\n").refuses(2, &["--time"]);
    pipe("solve - --time t", "t,from,to,rate,sex\n1,a,b,1,f\n1,a,b,2,m\n").refuses(2, &["'sex'"]);
}

#[test]
fn payoffs_by_time_come_from_a_table_or_a_column_and_add_up() {
    let folder = Folder::with(&[
        ("e.csv", "t,from,to,p,fee\n10,a,b,0.5,8\n12,a,b,1,4\n"),
        ("jumps.csv", "t,from,to,fee\n9,*,b,100\n11,*,b,20\n"),
        ("steady.csv", "state,fee\na,1\n"),
        ("late.csv", "t,state,fee\n11,a,1\n"),
        ("stars.csv", "t,from,to,fee\n10,*,b,1\n11,*,a,1\n"),
    ]);
    let solve = |costs: &str| folder.run(&format!("solve e.csv --time t --stay {costs} --json"));
    let answer = solve("--cost fee --cost jumps.csv --cost steady.csv").json();
    assert_at(&answer, "/states/0/cost", (6.0 + 1.0) + (50.0 + 10.0) + 1.75);
    solve("--cost late.csv").refuses(2, &["late.csv: line 2", "first listed at 11"]);
    solve("--cost stars.csv").refuses(2, &["not to 'b'"]);
}

#[test]
fn a_chain_by_time_survives_bytes_and_the_other_arithmetic() {
    let mut options = ReadOptions::default();
    options.time = Some("t".into());
    let table = "t,from,to,rate\n3,a,b,0.1\n4.5,a,c,2\n";
    let chain: Chain = Chain::read(table.as_bytes(), Format::Csv, &options).unwrap().chain;
    let copy = Chain::<f64>::from_bytes(&chain.to_bytes()).unwrap().to_exact().to_floats().unwrap();
    assert_eq!((copy.start_time(), copy.changes()), (3.0, &[1.5][..]));
    assert!(copy.at_time(1.4).transitions(0).eq([(1, &0.1)]) && copy.at_time(1.5).transitions(0).eq([(2, &2.0)]));
}
