//! The flags for times, payoffs and starts, and what each output makes of them.

use serde_json::json;

use crate::support::{Folder, assert_within};

fn folder() -> Folder {
    Folder::with(&[
        ("chain.csv", "from,to,p\nwell,well,0.5\nwell,<ill>,0.25\nwell,dead,0.25\n<ill>,dead,1\n"),
        ("rates.csv", "from,to,rate\nup,down,1\ndown,up,3\n"),
        ("payoffs.csv", "state,years,cost\nwell,1,8\n<ill>,0.5,40\n"),
        ("jumps.csv", "from,to,cost\n*,dead,100\n"),
    ])
}

#[test]
fn times_come_in_rising_order_without_repeats_and_ranges_keep_their_decimals() {
    let answer = folder().run("solve rates.csv --from up --at 0.3,0:0.1:0.35 --measures occupancy --json").json();
    let at = answer["states"][0]["at"].as_array().unwrap();
    assert_eq!(at.iter().map(|row| row["time"].as_f64().unwrap()).collect::<Vec<_>>(), [0.0, 0.1, 0.2, 0.3]);
    assert_within(at[3]["occupancy"]["down"].as_f64().unwrap(), -(-1.2f64).exp_m1() / 4.0, 1e-15);
}

#[test]
fn payoffs_of_one_name_add_up_and_cost_is_the_one_so_named() {
    let answer = folder().run("solve chain.csv --cost payoffs.csv --cost jumps.csv --discount 100% --at 1 --start well=3,dead=1 --exact --json").json();
    let row = &answer["states"][0];
    // From well: x = 8 + 25 + (x / 2 + 140 / 4) / 2, so x = 202 / 3.
    assert_eq!(
        (&row["state"], &row["cost"], &row["costs"]["years"]),
        (&json!("start mix"), &json!("101/2"), &json!("17/16"))
    );
    assert_eq!((&row["at"][0]["cost"], &row["at"][0]["probability"]), (&json!("99/4"), &json!("7/16")));
}

#[test]
fn the_last_line_claims_only_what_is_proven() {
    let last_line =
        |flags: &str| folder().run(&format!("solve chain.csv {flags}")).out.lines().last().unwrap().to_owned();
    assert!(last_line("--measures distribution").starts_with("Proven to a relative error of "));
    assert_eq!(last_line("--measures distribution,expected --exact"), "Exact, by auto.");
    assert!(last_line("--exact").starts_with("Exact (std dev to "));
    assert!(last_line("--measures std_dev").starts_with("Proven: std dev to "));
}

#[test]
fn the_table_has_a_line_for_each_state_and_time() {
    let folder = folder();
    folder.run("solve chain.csv --at 1:2 --measures probability -o out.csv --json").json();
    let table = "state,time,probability,survival\nwell,1,0.25,0.75\nwell,2,0.625,0.375\n<ill>,1,1,0\n<ill>,2,1,0\n";
    assert_eq!(folder.read("out.csv"), table);
}

#[test]
fn curves_and_traces_name_their_states_as_text() {
    for (flags, caption) in [("--at 5", "What has ended"), ("--at 5 --from well --measures occupancy", "Where it is")] {
        let folder = folder();
        folder.run(&format!("solve chain.csv {flags} --plot out.svg --json")).json();
        let picture = folder.read("out.svg");
        assert!(picture.contains(caption) && picture.contains("&lt;ill&gt;") && !picture.contains("NaN"));
    }
}

#[test]
fn a_question_that_cannot_be_asked_names_its_remedy() {
    let refusals: [(&str, &[&str]); 8] = [
        ("rates.csv", &["--target", "--at", "--discount", "long_run"]),
        ("chain.csv --at 1.5", &["1.5", "whole number"]),
        ("chain.csv --at 5:1", &["FIRST:LAST"]),
        ("chain.csv --measures occupancy", &["--at"]),
        ("chain.csv --cost payoffs.csv --discount -1%", &["discount"]),
        ("chain.csv --measures average_cost", &["--cost"]),
        ("rates.csv --at 1 --exact", &["--exact", "rates"]),
        ("rates.csv --at 1 --half-cycle", &["discrete"]),
    ];
    refusals.iter().for_each(|(flags, words)| folder().run(&format!("solve {flags}")).refuses(2, words));
}

#[test]
fn a_discount_over_a_hundred_per_cent_is_queried() {
    let warned = |rate: &str| {
        folder().run(&format!("solve chain.csv --cost payoffs.csv --discount {rate}")).err.contains("write 3.5%")
    };
    assert!(warned("3.5") && !warned("3.5%"));
}
