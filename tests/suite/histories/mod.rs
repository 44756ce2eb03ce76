//! Event logs, panels, paths and bare pairs.

mod attribution;

use itertools::Itertools;

use crate::support::{Run, pipe};

/// The three histories a a b end, a end and b a.
const STEPS: &str = "a,a,1/3 a,b,1/3 a,end,1/3 b,a,1/2 b,end,1/2 end,end,1";
const EVENTS: [(usize, usize, &str); 8] =
    [(1, 9, "a"), (2, 2, "end"), (1, 12, "end"), (3, 5, "b"), (1, 2, "a"), (2, 1, "a"), (3, 5, "a"), (1, 10, "b")];

fn dump(flags: &str, table: &str) -> Run {
    pipe(&format!("dump - --exact {flags}"), table)
}

#[track_caller]
fn steps(flags: &str, table: &str) -> String {
    let run = dump(flags, table);
    assert_eq!(run.code, Some(0), "{table}: {run:?}");
    run.out.lines().skip(1).sorted().join(" ")
}

fn log(header: &str, row: &dyn Fn(usize, usize, &str) -> String) -> String {
    format!("{header}{}\n", EVENTS.iter().map(|&(id, time, state)| row(id, time, state)).format("\n"))
}

#[test]
fn every_way_of_saving_one_log_gives_the_same_steps() {
    let logs = [
        log("id,t,s\n", &|id, time, state| format!("{id},{time},{state}")),
        log("", &|id, time, state| format!("u{id} -{}.5 {state}", 20 - time)),
        log("Export of May\n\nwho;when;page\r\n", &|id, time, state| format!("{id};{time},5;{state}\r")),
        log(",user,time,page\n", &|id, time, state| format!("0,{id},2024-02-29T{time:02}:00:00+01:00,{state}")),
        log("id\tdate\tstate\n", &|id, time, state| format!("{id}\t{}.{time}.2024\t{state}", 25 - time)),
        log("id,date,state\n", &|id, time, state| format!("{id},{time}/{}/24 1:30 PM,{state}", 25 - time)),
        log("id,date,state\n", &|id, time, state| format!("# {id},\"Mar {time}, 2024\",{state}")),
        log("id,ns,state\n", &|id, time, state| format!("{id},17113755091234567{time:02},{state}")),
        log("| id | t | s |\n|--|--|--|\n", &|id, time, state| format!("| {id} | {time} | {state} |")),
    ];
    logs.iter().for_each(|log| assert_eq!(steps("--layout events", log), STEPS, "{log}"));
    let shuffled = log("Page,x,At,Who\n", &|id, time, state| format!("{state},7,{time},{id}"));
    for columns in ["who,at,page", "4,3,1"] {
        assert_eq!(steps(&format!("--layout events --columns {columns}"), &shuffled), STEPS);
    }
}

#[test]
fn panels_paths_and_pairs_give_those_steps_too() {
    let tables = [
        ("--layout panel", "id,2019,2020,2021,2022\n1,a,a,b,end\n2,NA,a,end,\n3,b,a,,b\n"),
        ("--layout panel", "id;2022;2021;2020;2019\n1;end;b;a;a\n2;;;end;a\n3;;a;b;\n"),
        ("--layout panel", "1,a,a,b,end\n2,a,end\n3,b,a\n"),
        ("--layout panel --columns id,x,y", "id,sex,x,y\n1,f,a,a\n1,f,a,b\n1,f,b,end\n2,m,a,end\n3,m,b,a\n"),
        ("--layout paths", "a > a > b > end\na>end\nb > a\n"),
        ("--layout paths", "user_id,path\n70,a -> a -> b -> end\n80,a -> end\n90,b -> a\n"),
        ("--layout paths", "path;n\na > a;2\na > b > end;2\na > end;2\nb > a;2\nb > x;0\nTotal;8\n"),
        ("--layout edges", "a,a\na,b\nb,end\na,end\nb,a\n"),
        ("--layout edges", "ticket_no,from,to\n1,a,a\n1,a,b\n1,b,end\n2,a,end\n3,b,a\n"),
        ("--columns x,y,k", "k,y,x\n2,a,a\n2,b,a\n5,end,b\n2,end,a\n5,a,b\n"),
    ];
    tables.iter().for_each(|(flags, table)| assert_eq!(steps(flags, table), STEPS, "{table}"));
    assert_eq!(steps("--layout panel", "id,1,2,3\n1,1,2.0,3.0\n2,2,2.0,\n"), "1,2,1 2,2,1/2 2,3,1/2 3,3,1");
}

#[test]
fn conversions_and_nulls_run_from_a_start() {
    let tables = [
        "a > b,1,2\nb,0,1\n",
        "path,total_null,total_conversion_value,total_conversions\na > b,2,99.5,1\nb,1,0,0\n",
        "\"\",\"path\",\"not converted\",\"converted\"\n\"1\",\"a > b\",2,1\n\"2\",\"b\",1,0\n",
    ];
    for table in tables {
        let rows = pipe("solve - --layout paths --exact --json", table).json()["states"].clone();
        assert_eq!(rows.as_array().unwrap().iter().map(|row| &row["state"]).collect_vec(), ["(start)"]);
        assert_eq!([&rows[0]["absorption"]["(conversion)"], &rows[0]["expected"]], ["1/4", "11/4"], "{table}");
    }
    dump("--layout paths", "path,sessions,conversions\na > b,10,1\n").refuses(2, &["--columns"]);
    dump("--layout paths", "a > > b\n").refuses(2, &["line 1", "empty step"]);
}

#[test]
fn a_history_that_stops_goes_on_to_the_exit_unless_it_has_ended() {
    let log = log("", &|id, time, state| format!("{id},{time},{state}"));
    let with_exit = "a,a,1/4 a,b,1/4 a,end,1/4 a,out,1/4 b,a,1/2 b,end,1/2 end,end,1 out,out,1";
    assert_eq!(steps("--layout events --exit out", &log), with_exit);
    assert_eq!(
        steps("--layout panel --exit out", "1,a,dead,dead\n2,a,a,\n"),
        "a,a,1/3 a,dead,1/3 a,out,1/3 dead,dead,1 out,out,1"
    );
}

#[test]
fn a_rate_is_the_jumps_over_the_time_spent() {
    // In a: 1.5 and 0.5 days, and 2 more of a history that just stops.
    let days = ["2024-02-28T00Z", "2024-02-29T13:00+01:00", "2024-03-01 00:00Z", "2024-03-01 06:00Z"];
    let log =
        format!("id,t,s\n1,{},a\n1,{},a\n1,{},b\n1,{},end\n2,{0},a\n2,{2},a\n", days[0], days[1], days[2], days[3]);
    dump("--layout events --values rates", &log).refuses(2, &["'a'", "--changes"]);
    dump("--layout events --values rates", "1,2024-01-01,a\n1,2024-02-01,b\n1,2024-03-01,c\n").refuses(2, &["equal"]);
    assert_eq!(steps("--layout events --values rates --changes", &log), "a,b,1/4 b,end,4 end,end,1");
    assert_eq!(steps("--layout events --values rates", "1,0.1,a\n1,0.3,b\n"), "a,b,5 b,b,1");
    assert_eq!(steps("--layout events --values rates", "1,20240228,a\n1,20240301,b\n"), "a,b,1/2 b,b,1");
    dump("--layout events --values rates", "1,5,a\n1,5,b\n").refuses(2, &["'a'", "no rate"]);
    dump("--layout panel --values rates", "1,a,b\n2,a,b\n").refuses(2, &["--values rates", "time"]);
}

#[test]
fn the_first_states_are_a_start() {
    let log = log("", &|id, time, state| format!("{id},{time},{state}"));
    // It takes 8/3 steps from a, and 7/3 from b.
    assert_eq!(
        pipe("solve - --layout events --start observed --exact --json", &*log).json()["states"][0]["expected"],
        "23/9"
    );
    assert!(pipe("solve - --layout events", log).out.contains("3 histories, 5 steps, 3 states"));
}

#[test]
fn a_time_that_is_unclear_is_refused_where_it_matters() {
    let events = |times: [&str; 2], flags: &str| {
        dump(&format!("--layout events {flags}"), &format!("id,t,s\n1,{},a\n1,{},b\n", times[0], times[1]))
    };
    assert_eq!(events(["01/02/2024", "03/04/2024"], "").code, Some(0));
    events(["01/02/2024", "03/05/2024"], "--values rates").refuses(2, &["line 2", "month"]);
    events(["01/04/2024", "03/02/2024"], "").refuses(2, &["line 2", "month"]);
    events(["13/01/2024", "01/14/2024"], "").refuses(2, &["line 3", "order"]);
    events(["45000", "2024-01-01"], "").refuses(2, &["line 3", "kind of time"]);
    events(["1", "2023-02-29"], "").refuses(2, &["line 3", "2023-02-29"]);
    events(["\"1,234\"", "5"], "").refuses(2, &["line 2", "thousands"]);
    dump("--layout events", "1,soon,a\n1,2,b\n1,3,c\n").refuses(2, &["line 1", "soon"]);
}

#[test]
fn columns_that_are_out_of_place_are_refused() {
    assert_eq!(steps("--layout events", "page,time,user\na,1,u\nb,2,u\n"), "a,b,1 b,b,1");
    for header in ["who,plan,time", "created_at,who,plan", "plan,created_at,uid"] {
        dump("--layout events", &format!("{header}\n1,1,1\n1,2,2\n")).refuses(2, &["--columns"]);
    }
    assert_eq!(steps("--layout panel", "id,2019,2020,note\n1,a,b,ok\n2,a,a,ok\n"), "a,a,1/2 a,b,1/2 b,b,1");
    for header in ["id,first,w1,w2", "id,w3,w2,w1", "id,lag1,lag2,lag3", "id,Nov,Dec,Jan"] {
        dump("--layout panel", &format!("{header}\n1,a,b,b\n2,a,a,b\n")).refuses(2, &["--columns"]);
    }
    dump("--layout events", "id,t,s\n1,1,a\n,2,b\n").refuses(2, &["line 3"]);
}

#[test]
fn histories_that_are_not_asked_for_get_no_answer() {
    let tables = [
        ("events", "id,t,s\n1,1,1\n1,2,2\n2,1,1\n2,2,3\n"),
        ("events", "u1,2024-01-01,1\nu1,2024-01-02,2\n"),
        ("events", "1,1,a\n1,2,b\n2,1,a\n2,2,a\n"),
        ("panel", "id,2018,2019\n1,1,2\n2,1,1\n3,2,3\n"),
        ("panel", "x;a;b;c\ny;a;a;c\nz;b;c;c\n"),
        ("paths", "a > b,3\nb > c,4\n"),
        ("paths", "path;conv;null\na > b;3;1\nb;4;2\n"),
        ("edges", "from,to\na,b\nb,c\n"),
    ];
    for ((layout, table), flags) in tables.iter().cartesian_product(["", "--values counts"]) {
        dump(flags, table).refuses(2, &[&format!("--layout {layout}")]);
    }
    assert_eq!(steps("", "a>b,b>c,1\n"), "a>b,b>c,1 b>c,b>c,1");
}

#[test]
fn mangled_histories_give_an_answer_or_an_error() {
    let samples = [
        (kumquat::Layout::Events, "id,t,s\n1,2024-01-31 10:00:00,a\n1,13/02/24 1:00 pm,b\n2,2024-W05,a\n2,2024Q3,b\n"),
        (kumquat::Layout::Panel, "Title\n,id,y1,y2,y3\n0,1,a,b,\n1,2,a,NA,b\n"),
        (kumquat::Layout::Paths, "| path | conv | null |\n|--|--|--|\n| a > b | 1 | 2 |\n| b | 3 | 4 |\n"),
        (kumquat::Layout::Edges, "     [,1] [,2]\n[1,] 1 2\n[2,] 2 3\n# x\n"),
    ];
    let pieces =
        ["\n", " ", "-", "0", "99999999999", "e9", "/", ",", ";", "\"", ">", ":", "é", "# ", "\t", "\r", "---"];
    let (mut random, mut answered) = (fastrand::Rng::with_seed(7), 0);
    for ((layout, text), round) in samples.into_iter().cartesian_product(0..1500) {
        let (mut bytes, mut options) = (text.as_bytes().to_vec(), kumquat::ReadOptions::default());
        for _ in 0..1 + round % 4 {
            let at = random.usize(..=bytes.len());
            let end = if random.u8(..8) == 0 { bytes.len() } else { bytes.len().min(at + random.usize(..4)) };
            bytes.splice(at..end, pieces[random.usize(..pieces.len())].bytes());
        }
        options.layout = (round % 5 > 0).then_some(layout);
        options.columns =
            ["1", "2", "3"].iter().take(if round % 7 == 0 { round % 4 } else { 0 }).map(ToString::to_string).collect();
        answered += usize::from(kumquat::Chain::<f64>::read(&bytes[..], kumquat::Format::Csv, &options).is_ok());
    }
    assert!(answered > 500, "{answered}");
}

#[test]
fn rows_of_one_time_need_a_file_that_shows_their_order() {
    let log = "id,t,s\n1,2,end\n1,1,b\n1,1,a\n";
    dump("--layout events", log).refuses(2, &["'1'", "--ties newest-first"]);
    assert_eq!(steps("--layout events --ties newest-first", log), "a,b,1 b,end,1 end,end,1");
    assert_eq!(steps("--layout events --ties oldest-first", log), "a,end,1 b,a,1 end,end,1");
}

#[test]
fn a_step_may_be_written_once_with_its_count() {
    assert_eq!(steps("--layout paths", "a x 4 > end\n"), "a,a,3/4 a,end,1/4 end,end,1");
    assert_eq!(steps("--layout paths", "a × 2 → end\n"), "a,a,1/2 a,end,1/2 end,end,1");
}
