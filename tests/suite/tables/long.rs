//! Tables that are long enough to be streamed in many blocks.

use std::collections::BTreeMap;
use std::fmt::Write;

use kumquat::{Chain, Format, Layout, ReadOptions, Reading, Values};

fn read(text: &str, layout: Option<Layout>) -> kumquat::Result<Reading> {
    let mut options = ReadOptions::default();
    (options.values, options.layout) = (Some(Values::Counts), layout);
    Chain::read(text.as_bytes(), Format::Csv, &options)
}

fn by_name(chain: &Chain) -> BTreeMap<(String, String), f64> {
    let row = |from| chain.transitions(from).map(move |(to, &w)| ((chain.name(from).into(), chain.name(to).into()), w));
    (0..chain.state_count()).flat_map(row).collect()
}

fn name(state: usize) -> String {
    match state % 3 {
        0 => format!("s{state}"),
        1 => format!("a name too long to be packed, {state}"),
        _ => format!("say \"{state}\"\nagain"),
    }
}

fn quoted(state: usize) -> String {
    format!("\"{}\"", name(state).replace('"', "\"\""))
}

#[test]
fn a_long_edge_list_gives_the_sums_of_its_rows() {
    let (mut random, mut truth, mut text) =
        (fastrand::Rng::with_seed(5), BTreeMap::new(), String::from("from,to,n\r\n"));
    for _ in 0..40_000 {
        let (from, to, count) = (random.usize(..3000), random.usize(..9) * 400, random.u32(1..999));
        *truth.entry((name(from), name(to))).or_default() += f64::from(count);
        write!(text, "{},{},{count}\r\n", quoted(from), quoted(to)).unwrap();
    }
    assert_eq!(by_name(&read(&(text + "\r\nTotal,,5\r\n"), None).unwrap().chain), truth);
}

#[test]
fn a_long_log_gives_the_same_steps_in_any_order() {
    let (mut random, mut truth, mut rows) = (fastrand::Rng::with_seed(6), BTreeMap::new(), Vec::new());
    for user in 0..5000 {
        let states: Vec<usize> = (0..random.usize(1..12)).map(|_| random.usize(..40)).collect();
        states.windows(2).for_each(|pair| *truth.entry((name(pair[0]), name(pair[1]))).or_default() += 1.0);
        // Only the last day shows that the month comes first.
        let row = |(at, &state)| {
            format!("user {user},{}/{}/2024,{}\n", 1 + at, 12 - at + usize::from(user == 4999), quoted(state))
        };
        rows.extend(states.iter().enumerate().map(row));
    }
    for _ in 0..2 {
        assert_eq!(
            by_name(&read(&format!("id,when,state\n{}", rows.concat()), Some(Layout::Events)).unwrap().chain),
            truth
        );
        random.shuffle(&mut rows);
    }
}

#[test]
fn a_fault_deep_in_a_long_table_has_the_right_line() {
    let with = |odd: &str| {
        let row =
            |at: usize| if at == 70_000 { format!("{odd}\n") } else { format!("s{at},s{},{}\n", at + 1, at % 9 + 1) };
        read(&format!("from,to,n\n{}", (0..90_000).map(row).collect::<String>()), None)
    };
    let faults = [
        ("a,b,x", "'x'"),
        ("a note", "expected"),
        ("a,\"b,1", "quote"),
        ("a,b,1,5", "expected"),
        ("a,b,\"1,234\"", "thousands"),
    ];
    for (odd, word) in faults {
        let error = with(odd).unwrap_err();
        assert!(error.line() == Some(70_002) && error.to_string().contains(word), "{error}");
    }
    assert!(with("# s1,s2,1").unwrap().notes.contains(&"ignoring line 70002".into()));
    assert_eq!(with("# a,b,1").unwrap_err().line(), Some(70_002));
}

#[test]
fn a_long_matrix_is_not_taken_for_edges() {
    let label = |state: usize| ["start", "end", "n"].get(state).map_or(format!("s{state}"), ToString::to_string);
    let row =
        |from: usize| (0..450).map(|to| if to == from + 1 { "3" } else { "0" }).collect::<Vec<_>>().join(",") + "\n";
    let text = (0..450).map(label).collect::<Vec<_>>().join(",") + "\n" + &(0..450).map(row).collect::<String>();
    assert_eq!(
        by_name(&read(&text, None).unwrap().chain),
        (0..449).map(|at| ((label(at), label(at + 1)), 3.0)).collect()
    );
}
