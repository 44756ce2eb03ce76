//! Tables that say, somewhere, that they mean something other than their plainest reading.

use kumquat::{Chain, Fraction, ReadOptions};

use crate::support::pipe;

/// The edge list that `dump` makes of a table, sorted and on one line.
#[track_caller]
fn edges(flags: &str, table: &str) -> String {
    let run = pipe(&format!("dump - --exact {flags}"), table);
    assert_eq!(run.code, Some(0), "{run:?}");
    let mut rows: Vec<&str> = run.out.lines().skip(1).collect();
    rows.sort_unstable();
    rows.join(" ")
}

#[test]
fn each_is_refused_and_the_offered_flag_gives_the_chain() {
    const LINE: &str = "a,b,1 b,c,1 c,c,1";
    const FORK: &str = "a,b,1/4 a,c,3/4 b,b,1/3 b,c,2/3 c,c,1";
    let (log, panel) = ("--layout events", "--layout panel");
    let cases = [
        (
            log,
            "id,fiscal_year,month,state\n7,2031,1,c\n7,2030,11,a\n7,2030,12,b\n",
            "--columns id,fiscal_year,month,state",
            LINE,
        ),
        (
            log,
            "id,date,at,state\n7,2030-05-01,18:00,b\n7,2030-05-01,9:15,a\n7,2030-05-02,8:00,c\n",
            "--columns id,date,at,state",
            LINE,
        ),
        (log, "id,period,state\n7,20309,a\n7,203012,b\n7,20311,c\n", "--time-format %Y%-m", LINE),
        (log, "id,time,state\n7,22:40,c\n7,01:10,a\n7,01:30,b\n", "--time-format clock", LINE),
        (log, "id,month,state\n7,12,c\n7,1,a\n7,2,b\n", "--time-format number", LINE),
        (log, "id,month,state\n7,Feb-31,c\n7,Dec-30,a\n7,Jan-31,b\n", "--time-format %b-%y", LINE),
        (log, "id,time_spent,state\n7,1,a\n7,2,b\n7,3,c\n", "--columns id,time_spent,state", LINE),
        (panel, "id,after,before\n7,b,a\n8,c,b\n", "--columns id,before,after", LINE),
        (panel, "id,w1,w2,count\n7,a,b,30\n8,b,c,40\n", "--columns id,w1,w2", LINE),
        (panel, "month,k1,k2\n11,a,b\n12,b,c\n", "--columns month,k1,k2", LINE),
        ("", "from,to,n\na,b,3\na,c,9\na,Summe,12\nb,b,7\nb,c,14\nb,Summe,21\n", "--drop Summe", FORK),
        ("--values counts", "state,year,a,b,c\na,2030,0,1,3\nb,2030,0,1,2\n", "--drop year", FORK),
        ("--values counts", "state,a,b,c,(blank)\na,0,1,3,9\nb,0,1,2,9\n", "--drop (blank)", FORK),
        (
            log,
            "id,date,state\n8,2030-05-02,c\n8,2030-05-02,b\n7,2030-05-01,b\n7,2030-05-01,a\n",
            "--ties newest-first",
            LINE,
        ),
        (log, "id,time,state\n7,12:20,c\n7,1:10,a\n7,1:30,b\n", "--time-format clock", LINE),
        (log, "id,time,state,count\n7,1,a,5\n7,2,b,5\n7,3,c,5\n", "--columns id,time,state", LINE),
        (panel, "id,post,pre\n7,b,a\n8,c,b\n", "--columns id,pre,post", LINE),
        ("--layout paths", "path,bought\na > b > c,1\na > c,0\n", "--columns path,bought", LINE),
        (
            "--values counts",
            "grade,Issuers,b,c\na,812,25,75\nb,77,0,100\n",
            "--drop Issuers",
            "a,b,1/4 a,c,3/4 b,c,1 c,c,1",
        ),
        ("--values counts", ",Total,b,c\nTotal,7,2,5\na,4,1,3\nb,3,1,2\n", "--drop Total", FORK),
        ("--values counts", "state\\previous,a,b,c\na,0,0,0\nb,1,1,0\nc,3,2,0\n", "--by-column", FORK),
    ];
    for (flags, table, offer, chain) in cases {
        let refusal = pipe(&format!("dump - {flags}"), table);
        assert!(refusal.code == Some(2) && refusal.err.replace('\'', "").contains(offer), "{table}: {refusal:?}");
        assert_eq!(edges(&format!("{flags} {offer}"), table), chain, "{table}");
    }
}

#[test]
fn what_no_flag_can_mend_is_refused_by_its_cause() {
    let cases = [
        ("--layout events", "id,time,state\n4.51204E+15,1,a\n4.51204E+15,2,b\n", "lost its last digits"),
        ("--layout panel", "who,time,state\n7,1,1\n7,2,2\n", "--layout events"),
        ("--layout paths", "path,conversions,impressions\na > b,1,10\n", "--columns"),
        ("--layout paths", "path,conversions\na > b,5\nb,0\n", "no conversion"),
        ("--layout paths", "path,n\na b,1\nb,2\n", "arrow"),
        ("", "from,to,rate,unit\na,b,1,per day\nb,a,2,per hour\n", "several units"),
        ("--values rates", "from,to,MTTF\na,b,900\n", "1 over each"),
        ("--layout events", "id,time,state\n7,1.91138E+12,a\n7,1.91138E+12,b\n", "lost its last digits"),
        ("--values counts", ",a,b,Total\na,1,3,4\nTotal,1,3,4\nShare,25,75,100\n", "row of totals"),
        ("--stay", "from,to,year,p\na,b,2030,0.1\na,c,2031,0.2\n", "differ in 'year'"),
        ("", "segment,from,to,n\nnew,a,b,1\nold,a,b,2\nAll,a,b,3\n", "count twice"),
        ("--values counts", "plan,b,c\na,1,3\nz,0,1\n", "--layout matrix"),
        ("", "state,lag_state,n\nb,a,1\n", "--columns"),
        ("", "lead_state,state,n\nb,a,1\n", "--columns"),
        ("", "grade_2031,grade_2030,n\nb,a,1\n", "--columns"),
        ("", "t+1,t,n\nb,a,1\n", "--columns"),
        ("", "Source,Target,Type,Weight\na,b,Undirected,1\n", "both ways"),
        ("", "from,to,count,note\na,c,300\na,b,1,200\n", "line 3: 1,200 may be one number"),
        ("--layout paths", "path,conversions,nulls,note\na,2,500,7\nb,4,6\n", "2,500 may be one number"),
        ("", ",a,NaN\na,0.5,0.5\nNaN,0,1\n", "labelled NaN"),
    ];
    for (flags, table, cause) in cases {
        pipe(&format!("dump - {flags}"), table).refuses(2, &[cause]);
    }
}

#[test]
fn ordinary_tables_near_those_need_no_flag() {
    for rows in ["a,a,1,200\na,b,3,\n", "a,a,1,checked\na,b,3\n", "a,a,1,2030\na,b,3\n"] {
        assert_eq!(edges("", &format!("from,to,n,note\n{rows}")), "a,a,1/4 a,b,3/4 b,b,1");
    }
    assert_eq!(edges("", "from,to,n\nN,S,3\nN,N,1\n"), "N,N,1/4 N,S,3/4 S,S,1");
    assert_eq!(
        edges("", "from,to,n\na,b,1\na,end,1\nb,a,1\nb,end,1\n"),
        "a,b,1/2 a,end,1/2 b,a,1/2 b,end,1/2 end,end,1"
    );
    assert_eq!(edges("", "   a  b\na  0  1\nb  1  0\n\n[2 rows x 2 columns]\n"), "a,b,1 b,a,1");
    assert_eq!(edges("--layout events", "id,time,state,joined\n7,2,b,2030-01-01\n7.0,1,a,2030-01-01\n"), "a,b,1 b,b,1");
    assert_eq!(edges("--layout events", "id,month,state,birth_year\n7,1,a,1990\n7,2,b,1990\n"), "a,b,1 b,b,1");
    for table in ["path,converted\na,1\na,0\na,0\n", "path,converted\na,TRUE\na,FALSE\na,FALSE\n"] {
        assert!(edges("--layout paths", table).ends_with("a,(conversion),1/3 a,(null),2/3"), "{table}");
    }
}

#[test]
fn headings_that_run_forward_are_read_by_place() {
    for heading in ["first,last", "lag_state,state", "t-1,t", "state_t-1,state_t", "lag2,lag1", "grade_2030,grade_2031"]
    {
        assert_eq!(edges("", &format!("{heading},n\na,b,1\n")), "a,b,1 b,b,1", "{heading}");
    }
}

#[test]
fn row_numbers_before_a_matrixs_labels_are_passed_over() {
    const CHAIN: &str = "a,a,3/4 a,b,1/4 b,b,1/2 b,c,1/2 c,c,1";
    assert_eq!(edges("", ",from,a,b,c\n0,b,0,0.5,0.5\n1,a,0.75,0.25,0\n2,c,0,0,1\n"), CHAIN);
    assert_eq!(edges("", "\"plan\" \"a\" \"b\" \"c\"\n\"1\" \"b\" 0 0.5 0.5\n\"2\" \"a\" 0.75 0.25 0\n"), CHAIN);
    assert_eq!(edges("--values counts", "\"\",from,a,b,c\n1,b,0,4,4\n2,a,3,1,0\n"), CHAIN);
    assert_eq!(edges("--values counts", ",from,1,2\n0,2,0,4\n1,1,3,1\n"), "1,1,3/4 1,2,1/4 2,2,1");
    pipe("dump -", "line,to,a,b\n1,b,0,1\n2,a,0.5,0.5\n").refuses(2, &[]);
}

#[test]
fn digits_that_may_be_dates_are_never_subtracted_as_numbers() {
    let stays = [
        ("20300101105900", "20300101110100", "%Y%m%d%H%M%S", "720"),
        ("203001011059", "203001011101", "%Y%m%d%H%M", "720"),
        ("203051", "203102", "%G%V", "1/21"),
        ("20304", "20311", "%Y%q", "1/92"),
    ];
    for (then, now, format, rate) in stays {
        let (flags, log) = ("--layout events --values rates", format!("id,time,state\n7,{then},a\n7,{now},b\n"));
        pipe(&format!("dump - {flags}"), log.as_str()).refuses(2, &[format]);
        assert!(edges(&format!("{flags} --time-format {format}"), &log).contains(&format!("a,b,{rate}")), "{format}");
        assert_eq!(edges("--layout events", &log), "a,b,1 b,b,1");
    }
    let (flags, table) = ("solve - --time month --stay --json", "month,from,to,p\n203012,a,b,0\n203101,a,b,1\n");
    pipe(flags, table).refuses(2, &["may be dates", "--time-format number"]);
    let expected =
        pipe(&format!("{flags} --time-format number --exact"), table).json()["states"][0]["expected"].clone();
    assert_eq!(expected, "90");
}

#[test]
fn an_array_gives_what_its_entries_do_in_fractions() {
    let mut random = fastrand::Rng::with_seed(4);
    for round in 0..200 {
        let states = random.usize(1..20);
        let mut draw = |_| if random.u8(..4) < round as u8 % 4 { 0.0 } else { f64::from(random.u8(1..=50)) / 1000.0 };
        let cells: Vec<f64> = (0..states * states).map(&mut draw).collect();
        let mut options = ReadOptions::default();
        (options.stay, options.exit) = if round % 3 == 0 { (false, Some("out".into())) } else { (true, None) };
        options.by_column = round % 5 == 0;
        let entry = |(at, &cell): (usize, &f64)| (at / states, at % states, Fraction::from_float(cell).unwrap());
        let exact = Chain::read_matrix(states, None, cells.iter().enumerate().map(entry), &options).unwrap().chain;
        let offsets: Vec<u32> = (0..=states).map(|row| (row * states) as u32).collect();
        let columns: Vec<u32> = (0..cells.len()).map(|at| (at % states) as u32).collect();
        let dense: Chain = Chain::read_dense(states, None, &cells, &options).unwrap().chain;
        let sparse: Chain = Chain::read_compressed(None, &offsets, &columns, &cells, &options).unwrap().chain;
        for state in 0..exact.state_count() {
            let row: Vec<_> = exact.transitions(state).map(|(to, weight)| (to, weight.to_f64())).collect();
            assert!(
                [&dense, &sparse].iter().all(|chain| chain.transitions(state).map(|(to, &w)| (to, w)).eq(row.clone()))
            );
        }
    }
    for cells in [[0.5, f64::NAN, 0.0, 1.0], [1.5, -0.5, 0.0, 1.0], [f64::NEG_INFINITY, 1.0, 0.0, 0.0]] {
        assert!(Chain::<f64>::read_dense(2, None, &cells, &ReadOptions::default()).is_err());
    }
}
