//! Payoffs and starts, as files and lists give them.

use kumquat::{Chain, Format, Fraction, Measure, Options, Payoffs, Question, ReadOptions};

use super::CLEAN;
use crate::support::{Folder, Run};

/// From `a`, the chain spends 16/7 steps in a and 8/7 in b, and so jumps from a to b 4/7 times.
fn paid(name: &str, payoffs: &str) -> Run {
    Folder::with(&[(name, payoffs)]).pipe(&format!("solve - --json --exact --from a --cost {name}"), CLEAN)
}

#[test]
fn every_way_of_giving_payoffs_on_jumps_gives_the_same_total() {
    let tables = [
        "from,to,cost\na,b,7\n*,end,100\n",
        "To;From;fee\nb;a;7,0\nend;*;100\n",
        "a,b,7\na,end,100\nb,end,100\n",
        "state,next_state,price,note\na,b,$7,x\n*,end,$100,y\n",
        ",a,b,end\na,0,7,100\nb,,,100\n",
    ];
    tables.iter().for_each(|table| assert_eq!(paid("c.csv", table).json()["states"][0]["cost"], "104", "{table}"));
    assert_eq!(
        paid("c.trew", "# Transition rewards\n3 3\n0 1 7\n0 2 100\n1 2 100\n").json()["states"][0]["cost"],
        "104"
    );
    // The loop on b is no arrival.
    assert_eq!(paid("c.csv", "from,to,cost\n*,b,7\n").json()["states"][0]["cost"], "4");
}

#[test]
fn each_column_of_numbers_is_a_payoff() {
    let row = paid("c.csv", "id,state,years,Cost,note\n1,a,7,0,x\n2,b,7,14,y\n").json()["states"][0].clone();
    assert_eq!((&row["cost"], &row["costs"]), (&"16".into(), &serde_json::json!({"years": "24", "cost": "16"})));
}

#[test]
fn a_payoff_that_is_wrong_or_never_earned_is_named() {
    paid("c.csv", "from,to,cost\na,b,1\na,b,2\n").refuses(2, &["line 3", "twice"]);
    paid("c.csv", "from,to,cost\na,bb,1\n").refuses(2, &["line 2", "'bb'"]);
    paid("c.csv", "from,to,cost\na,b,NA\nb,a,1\n").refuses(2, &["line 2", "NA"]);
    paid("c.csv", "to,cost\nend,1\n").refuses(2, &["from"]);
    paid("c.csv", "state,cost,note\na,$1,200.50\nb,300\n").refuses(2, &["line 2", "one number or two cells"]);
    paid("c.trew", "3 2\n0 1 7\n0 1 8\n").refuses(2, &["line 3", "two rewards"]);
    paid("c.trew", "# Transition rewards\r3 1\r0 1 7\r").refuses(2, &["carriage return"]);
    paid("c.srew", "# State rewards\n").refuses(2, &["end before"]);
    assert!(paid("c.csv", "from,to,cost\nend,a,1\n").err.contains("never earned"));
}

#[test]
fn a_column_of_the_edge_list_is_averaged_by_weight_and_survives_the_flags() {
    let total = |table: &str, change: &dyn Fn(&mut ReadOptions)| {
        let mut options = ReadOptions::default();
        options.payoff_columns = vec!["runs".into()];
        change(&mut options);
        let chain = Chain::<Fraction>::read(table.as_bytes(), Format::Csv, &options).unwrap().chain;
        let (name, costs) = chain.reward_models().next().unwrap();
        let mut question = Question::measuring(&[Measure::Cost]).paying(Payoffs::named(name, costs.clone()));
        question = question.from_states([0]);
        chain.solve(&question, &Options::default()).unwrap().value(0, Measure::Cost).unwrap().to_string()
    };
    // A step earns 1/4 × 4 + 1/4 × 0 + 1/2 × 1, and there are two.
    assert_eq!(total("from,to,runs,p\na,a,4,.25\na,a,0,.25\na,end,1,.5\n", &|_| {}), "3");
    assert_eq!(total("from,to,p,runs\na,a,.25,4\na,end,.5,1\n", &|options| options.stay = true), "3");
    assert_eq!(total("from,to,p,runs\na,a,.5,3\n", &|options| options.exit = Some("out".into())), "3");
    assert_eq!(
        total("from,to,p,runs\na,x,.5,9\na,a,.25,2\na,end,.25,1\n", &|options| options.drop = vec!["x".into()]),
        "3"
    );
}

#[test]
fn a_start_is_a_list_or_a_table() {
    let folder = Folder::with(&[("s.csv", "state;weight;note\na;0,3;x\nb;0,1;y\n"), ("twice.csv", "a,1\na,2\n")]);
    let start = |spec: &str, table: &str| folder.pipe(&format!("solve - --json --exact --start {spec}"), table);
    // From b it takes 20/7 steps.
    for spec in ["a=3,b=1", "a=75%,b=25%", "b=1/4,a=0.5,a=0.25", "s.csv"] {
        assert_eq!(start(spec, CLEAN).json()["states"][0]["expected"], "23/7", "{spec}");
    }
    let odd_names = "from,to,p\n\"s=1,d=2\",s=2,1\ns=2,end,1\n";
    assert_eq!(start("s=1,d=2=3,s=2=1", odd_names).json()["states"][0]["expected"], "7/4");
    start("a=1,000,b=5", CLEAN).refuses(2, &["'000'"]);
    start("a=-1,b=5", CLEAN).refuses(2, &["weight"]);
    start("twice.csv", CLEAN).refuses(2, &["line 2", "twice"]);
    start("absent.csv", CLEAN).refuses(2, &["absent.csv"]);
}

#[test]
fn one_workbook_holds_the_chain_its_payoffs_and_its_start() {
    let (folder, mut workbook) = (Folder::with(&[]), rust_xlsxwriter::Workbook::new());
    workbook.add_worksheet().write_row_matrix(0, 0, [["a", "b", "1"], ["b", "end", "1"]]).unwrap();
    workbook.add_worksheet().set_name("Fees").unwrap().write_row_matrix(0, 0, [["a", "10"], ["b", "2"]]).unwrap();
    workbook.add_worksheet().set_name("Start").unwrap().write_row_matrix(0, 0, [["a", "1"], ["b", "1"]]).unwrap();
    workbook.save(folder.path().join("m.xlsx")).unwrap();
    assert_eq!(
        folder.run("solve m.xlsx --cost m.xlsx:Fees --start m.xlsx:Start --json --exact").json()["states"][0]["cost"],
        "7"
    );
    folder.run("solve m.xlsx --cost m.xlsx:Fee").refuses(2, &["'Fees'"]);
}
