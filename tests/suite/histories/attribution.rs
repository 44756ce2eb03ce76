//! Chains of a higher order, and attribution.

use itertools::Itertools;
use serde_json::{Value as Json, json};

use crate::support::{Folder, assert_within, pipe};

fn row(flags: &str, table: &str) -> Json {
    pipe(&format!("solve - --json {flags}"), table).json()["states"][0].clone()
}

/// At an order past every path's length the chain is the tree of the paths, so removing a channel loses just the paths
/// that have it.
#[test]
fn at_a_high_order_each_channel_loses_the_paths_that_hold_it() {
    let mut random = fastrand::Rng::with_seed(1);
    let path = |_| {
        let steps: String = (0..random.usize(1..5)).map(|_| random.char('a'..='d')).collect();
        (steps, [random.u32(1..9), random.u32(..40), random.u32(..900)].map(f64::from))
    };
    let paths = (0..60).map(path).collect_vec();
    let rows =
        paths.iter().map(|(steps, numbers)| format!("{},{}\n", steps.chars().join(" > "), numbers.iter().join(",")));
    let found =
        row("--layout paths --order 4 --measures attribution", &format!("path,conv,null,revenue\n{}", rows.format("")));
    for (key, column) in [("conversions", 0), ("value", 2)] {
        let sum = |is_it: &dyn Fn(&str) -> bool| {
            paths.iter().filter(|path| is_it(&path.0)).map(|path| path.1[column]).sum::<f64>()
        };
        let all_lost: f64 = ('a'..='d').map(|channel| sum(&|steps| steps.contains(channel))).sum();
        for channel in 'a'..='d' {
            let credit = sum(&|_| true) * sum(&|steps| steps.contains(channel)) / all_lost;
            assert_within(found["attribution"][channel.to_string()][key].as_f64().unwrap(), credit, 1e-9);
            let first = if column == 0 { "first_touch" } else { "first_touch_value" };
            assert_eq!(found["touches"][channel.to_string()][first], sum(&|steps| steps.starts_with(channel)));
        }
    }
}

#[test]
fn each_output_has_a_row_for_each_channel() {
    // Half of what reaches the shop comes by the ad, so their removal effects are 1 and 1/2.
    let table = "path,conversions,nulls,value\nad x 2 > shop,3,0,45\nad,0,1,0\nshop,0,3,0\nnews,0,1,0\n";
    let folder = Folder::with(&[("p.csv", table)]);
    let run = folder.run("solve p.csv --layout paths --measures attribution --exact --json -o p-out.csv --plot p.svg");
    let credit = |conversions, value| json!({"conversions": conversions, "value": value});
    let credits = json!({"shop": credit("2", "30"), "ad": credit("1", "15"), "news": credit("0", "0")});
    assert_eq!(run.json()["states"][0]["attribution"], credits);
    let heading =
        "channel,conversions,value,first_touch,last_touch,linear,first_touch_value,last_touch_value,linear_value";
    assert_eq!(
        folder.read("p-out.csv").lines().take(3).collect_vec(),
        [heading, "shop,2,30,0,3,1,0,45,15", "ad,1,15,3,0,2,45,0,30"]
    );
    assert!(folder.read("p.svg").contains("last touch"));
    folder.run("solve p.csv --layout paths --measures attribution --from ad").refuses(2, &["whole paths"]);
    pipe("solve - --measures attribution", "from,to,p\na,b,1\n").refuses(2, &["--layout paths"]);
    let without_nulls = row("--layout paths --measures attribution --exact", "path,conversions\nad > shop,3\nshop,3\n");
    assert_eq!(without_nulls["attribution"]["ad"], json!({"conversions": "2"}));
}

#[test]
fn a_log_a_panel_and_paths_remember_alike() {
    let histories = [["a", "m", "won", "won"], ["b", "m", "m", "lost"]];
    let log = histories
        .iter()
        .enumerate()
        .flat_map(|(id, own)| own.iter().enumerate().map(move |(t, s)| format!("{id},{t},{s}\n")));
    let forms = [
        ("events", format!("id,time,state\n{}", log.rev().format(""))),
        ("panel", "id,w1,w2,w3,w4\n1,a,m,won,won\n2,b,m,m,lost\n".into()),
        ("paths", "path\na > m > won x 2\nb > m x 2 > lost\n".into()),
    ];
    for (layout, table) in forms {
        let folder =
            Folder::with(&[("t.csv", &table), ("fee.csv", "state,fee\nm,10\n"), ("jump.csv", "from,to,fee\n*,m,1\n")]);
        let flags =
            format!("--layout {layout} --order 2 --exact --json --from b --measures expected,absorption,visits");
        let found = &folder.run(&format!("solve t.csv {flags} --cost fee.csv --cost jump.csv")).json()["states"][0];
        assert_eq!([&found["expected"], &found["cost"]], ["3", "21"], "{layout}");
        assert_eq!([&found["absorption"], &found["visits"]], [&json!({"lost": "1"}), &json!({"b": "1", "m": "2"})]);
    }
}

#[test]
fn a_state_that_was_only_seen_last_is_no_end_unless_that_is_said() {
    let paths = "path\na > b > end\nb > a\n";
    pipe("solve - --layout paths --order 2", paths).refuses(2, &["'b > a'", "--exit"]);
    assert_eq!(
        row("--layout paths --order 2 --exit left --start b --exact", paths)["absorption"],
        json!({"left": "1"})
    );
    pipe("solve - --order 2", "from,to,p\na,b,1\n").refuses(2, &["only to histories"]);
}
