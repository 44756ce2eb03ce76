//! Each measure of a chain by time, against a walk in floats or a closed form.

use itertools::{Itertools, iproduct};

use super::assert_at;
use crate::support::{Folder, pipe};

const LIVE: usize = 6;
const STATES: usize = LIVE + 2;
const STEPS: usize = 600;

/// A random chain and payoffs by time, as tables and step by step.
struct Schedule {
    edges: String,
    costs: String,
    weights: Vec<[[f64; STATES]; LIVE]>,
    paid: Vec<[f64; LIVE]>,
}

fn schedule(seed: u64) -> Schedule {
    let mut random = fastrand::Rng::with_seed(seed);
    let (mut edges, mut costs) = ("day,from,to,count\n".to_owned(), "state,day,cost\n".to_owned());
    let (mut weights, mut paid) = (vec![[[0.0; STATES]; LIVE]], vec![[0.0; LIVE]]);
    for step in 0..=STEPS {
        for from in 0..LIVE {
            if step == 0 || [1, 2, 7, 12].contains(&step) && random.bool() {
                for (to, slot) in weights[step][from].iter_mut().enumerate() {
                    let weight = if to == LIVE { 1 } else { random.u32(0..3) * random.u32(0..2) };
                    *slot = weight.into();
                    edges += &format!("{},s{from},s{to},{weight}\n", step + 50);
                }
            }
            if step == 0 || [2, 5, 15].contains(&step) && random.bool() {
                paid[step][from] = random.u32(0..9).into();
                costs += &format!("s{from},{},{}\n", step + 50, paid[step][from]);
            }
        }
        weights.push(weights[step]);
        paid.push(paid[step]);
    }
    Schedule { edges, costs, weights, paid }
}

impl Schedule {
    /// The distribution at each time.
    fn walk(&self, start: usize) -> Vec<[f64; STATES]> {
        let mut trace = vec![std::array::from_fn(|state| f64::from(state == start))];
        for (step, weights) in self.weights[..STEPS].iter().enumerate() {
            let mut next: [f64; STATES] = trace[step];
            next[..LIVE].fill(0.0);
            for (from, to) in iproduct!(0..LIVE, 0..STATES) {
                next[to] += trace[step][from] * weights[from][to] / weights[from].iter().sum::<f64>();
            }
            trace.push(next);
        }
        trace
    }
}

#[test]
fn every_measure_agrees_with_a_walk() {
    // All starts with one time go backward, and one start or many times go forward.
    let asked =
        [("--at 9", "expected,std_dev,absorption"), ("--at 0,2,9,30", "expected,std_dev,absorption,visits,occupancy")];
    for (seed, (at, measures), from, half) in iproduct!(0..3, asked, ["", "--from s0"], ["", "--half-cycle"]) {
        let schedule = schedule(seed);
        let folder = Folder::with(&[("e.csv", &schedule.edges), ("c.csv", &schedule.costs)]);
        let flags =
            format!("{at} --measures {measures} {from} {half} --quantiles 0.3,0.97 --cost c.csv --discount 0.25");
        let answer = folder.run(&format!("solve e.csv --time day {flags} --json")).json();
        for row in 0..if from.is_empty() { LIVE } else { 1 } {
            let check = |pointer: &str, truth: f64| assert_at(&answer, &format!("/states/{row}/{pointer}"), truth);
            let trace = schedule.walk(row);
            let alive = trace.iter().map(|shares| shares[..LIVE].iter().sum::<f64>()).collect_vec();
            let earned =
                |t: usize| (0..LIVE).map(|at| trace[t][at] * schedule.paid[t][at]).sum::<f64>() * 0.8f64.powi(t as i32);
            let cost = |end: usize| {
                (0..end).map(|t| if half.is_empty() { earned(t) } else { (earned(t) + earned(t + 1)) / 2.0 }).sum()
            };
            let mean: f64 = alive.iter().sum();
            let square: f64 = alive.iter().enumerate().map(|(t, alive)| (2 * t + 1) as f64 * alive).sum();
            check("expected", mean);
            check("std_dev", (square - mean * mean).sqrt());
            check("absorption/s6", trace[STEPS][LIVE]);
            check("cost", cost(STEPS));
            for level in [0.3, 0.97] {
                check(
                    &format!("quantiles/{level}"),
                    alive.iter().position(|alive| 1.0 - alive >= level - 1e-13).unwrap() as f64,
                );
            }
            let nine = if measures.contains("visits") { 2 } else { 0 };
            check(&format!("at/{nine}/expected"), alive[..9].iter().sum());
            check(&format!("at/{nine}/absorption/s6"), trace[9][LIVE]);
            check(&format!("at/{nine}/cost"), cost(9));
            if nine > 0 {
                check(&format!("visits/s{row}"), trace.iter().map(|shares| shares[row]).sum());
                check("at/3/occupancy/s6", trace[30][LIVE]);
                check("at/3/cost", cost(30));
            }
        }
    }
}

#[test]
fn rates_that_change_have_their_closed_forms() {
    let (a, b, length) = (0.3f64, 2.0f64, 2.3f64);
    let table = "age,from,to,rate\n40.1,on,off,0.3\n42.4,on,off,2\n";
    let answer = pipe("solve - --time age --at 1,3 --quantiles 0.2,0.9 --json", table).json();
    let left = (-a * length).exp();
    let mean = (1.0 - left) / a + left / b;
    let half_square = (1.0 - left * (1.0 + a * length)) / (a * a) + left * (length / b + 1.0 / (b * b));
    assert_at(&answer, "/states/0/expected", mean);
    assert_at(&answer, "/states/0/std_dev", (2.0 * half_square - mean * mean).sqrt());
    assert_at(&answer, "/states/0/at/1/survival", left * (-b * 0.7).exp());
    assert_at(&answer, "/states/0/quantiles/0.2", -0.8f64.ln() / a);
    assert_at(&answer, "/states/0/quantiles/0.9", length + (left / 0.1).ln() / b);
}

#[test]
fn a_change_after_a_billion_steps_is_not_stepped_to() {
    let table = "t,from,to,count\n0,a,a,999999999\n0,a,b,1\n1000000000,a,b,1\n";
    let answer = pipe("solve - --time t --json", table).json();
    let left = (1e9 * (-1e-9f64).ln_1p()).exp();
    assert_at(&answer, "/states/0/expected", (1.0 - left) * 1e9 + left);
    assert!(answer["states"][0]["std_dev"].as_f64().is_some_and(|spread| (3.59e8..3.6e8).contains(&spread)));
}

#[test]
fn whether_it_ends_depends_on_when_a_state_is_entered() {
    let table =
        "t,from,to,p\n0,early,end,1\n0,slow,late,1\n0,late,end,0.5\n0,late,late,0.5\n2,late,late,1\n2,early,early,1\n";
    let run = pipe("solve - --time t --measures expected,probability,visits --quantiles 0.5,0.6,1 --json", table);
    assert!(run.err.contains("after the last change"));
    let rows = &run.json()["states"];
    assert_eq!((&rows[0]["expected"], &rows[0]["quantiles"]["1"]), (&1.0.into(), &1.into()));
    assert_eq!((&rows[1]["expected"], &rows[1]["probability"]), (&"inf".into(), &0.5.into()));
    assert_eq!(rows[1]["visits"], serde_json::json!({"slow": 1.0, "late": "inf"}));
    assert_eq!((&rows[1]["quantiles"]["0.5"], &rows[1]["quantiles"]["0.6"]), (&2.into(), &"inf".into()));
}

#[test]
fn fractions_stay_exact_and_a_fixed_time_has_no_spread() {
    let table = "t,from,to,p\n0,a,b,1/3\n2,a,b,1/2\n";
    let exact = pipe("solve - --time t --stay --exact --at 3 --json", table).json();
    assert_eq!(
        (&exact["states"][0]["expected"], &exact["states"][0]["at"][0]["survival"]),
        (&"23/9".into(), &"2/9".into())
    );
    let fixed = pipe("solve - --time t --stay --json", "t,from,to,p\n0,a,b,0\n5,a,b,1\n").json();
    assert_at(&fixed, "/states/0/expected", 6.0);
    assert_eq!(fixed["states"][0]["std_dev"], 0.0);
}

#[test]
fn a_share_that_underflows_between_changes_counts_in_the_bound() {
    // c is reached with a chance of 1e-400, which no float holds.
    let table = |leaving: &str| {
        format!(
            "t,from,to,n\n0,a,b,1e-200\n0,a,z,1\n0,b,z,1\n0,c,z,1\n1,b,c,1e-200\n1,b,z,1\n2,c,c,1\n2,c,z,{leaving}\n"
        )
    };
    let solve = |flags: &str, cost: &str, leaving: &str| {
        let folder = Folder::with(&[("c.csv", &format!("state,cost\na,1e-250\nc,{cost}\n"))]);
        folder.pipe(&format!("solve - --time t --values counts --from a --cost c.csv --json {flags}"), table(leaving))
    };
    solve("--measures cost --at 3", "1e200", "1").refuses(1, &[]);
    solve("--measures visits", "1", "1e-200").refuses(1, &[]);
    assert_at(&solve("--measures cost --at 3", "1e6", "1").json(), "/states/0/at/0/cost", 1e-250);
    assert_at(&solve("--measures visits", "1", "1e-6").json(), "/states/0/visits/b", 1e-200);
}

#[test]
fn whatever_needs_a_chain_that_does_not_change_is_refused_by_name() {
    let table = "t,from,to,p\n0,a,b,0.5\n2,a,b,0.25\n";
    for (command, word) in [
        ("solve - --measures long_run", "long_run"),
        ("solve - --measures conditional", "conditional"),
        ("solve - --sensitivity expected", "--sensitivity"),
        ("dump -", "written"),
        ("describe -", "described"),
        ("simulate - --from a", "simulated"),
        ("compare -", "compared"),
        ("check - -p P=?[F\"b\"]", "checked"),
    ] {
        pipe(&format!("{command} --time t --stay"), table).refuses(2, &[word, "with time"]);
    }
}
