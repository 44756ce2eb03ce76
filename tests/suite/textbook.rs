//! Classes, another length of step, and simulation.

use itertools::Itertools;
use kumquat::nalgebra::DMatrix;
use kumquat::{Chain, ErrorKind, Fraction, Mix, Time};
use serde_json::json;

use crate::support::{Folder, chain, pipe};

fn length(text: &str) -> Fraction {
    text.parse().unwrap()
}

#[test]
fn classes_and_periods_are_those_of_the_matrixs_powers() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let size = random.usize(1..9);
        let mut edges = (0..size).map(|from| (from, random.usize(..size), 1.0)).collect_vec();
        edges.extend((0..random.usize(..4)).map(|_| (random.usize(..size), random.usize(..size), 1.0)));
        let chain = chain(edges);
        let step = chain.to_dense().unwrap();
        let powers =
            std::iter::successors(Some(step.clone()), |power| Some(power * &step)).take(3 * size).collect_vec();
        let leads = |from: usize, to: usize| from == to || powers.iter().any(|power| power[(from, to)] > 0.0);
        let classes = chain.classes();
        assert!(classes.iter().map(|class| class.states[0]).is_sorted());
        for state in 0..size {
            let class = classes.iter().nth(classes.class_of(state)).unwrap();
            let members = (0..size).filter(|&other| leads(state, other) && leads(other, state));
            assert!(members.eq(class.states.iter().map(|&member| member as usize)));
            assert_eq!(class.is_closed, (0..size).all(|other| !leads(state, other) || leads(other, state)));
            let returns = (1..).zip(&powers).filter(|(_, power)| power[(state, state)] > 0.0).map(|(steps, _)| steps);
            let period =
                returns.clone().next().and_then(|first| (1..=first).rfind(|d| returns.clone().all(|n| n % d == 0)));
            assert_eq!(class.period, period);
        }
    }
}

#[test]
fn describe_gives_the_classes_as_json_text_and_a_picture() {
    let folder = Folder::with(&[("c.csv", "from,to,p\n<in>,a,0.5\n<in>,out,0.5\na,b,1\nb,a,1\n")]);
    let found = folder.run("describe c.csv --json --plot c.svg").json();
    let class = |states: &[&str], closed, period| json!({"size": states.len(), "states": states, "closed": closed, "period": period});
    assert_eq!(
        found["classes"],
        json!([class(&["<in>"], false, None), class(&["a", "b"], true, Some(2)), class(&["out"], true, Some(1))])
    );
    assert!(folder.read("c.svg").contains("&lt;in&gt;") && folder.read("c.svg").contains("closed, period 2"));
    assert!(folder.run("describe c.csv").out.contains("not irreducible"));
    let rates = pipe("describe - --json", "from,to,rate\na,b,2\nb,a,3\n").json();
    assert_eq!(
        (&rates["irreducible"], &rates["time"], &rates["classes"][0]["period"]),
        (&json!(true), &json!("rates"), &json!(null))
    );
    let line: String = (0..5000).map(|state| format!("s{state},s{},1\n", state + 1)).collect();
    assert!(pipe("describe -", line.clone()).out.lines().count() < 25);
    pipe("describe - --plot c.svg", line).refuses(2, &["limit of 40"]);
}

/// Two states that swap at the rates a and b have left the first by the time t with a (1 − e^−(a+b)t) / (a + b).
#[test]
fn every_length_of_step_agrees_with_the_two_state_formula() {
    for (a, b) in [(0.3, 0.1), (2.0, 5.0), (1e-13, 0.0)] {
        let left = |rate: f64, time: f64| -rate * (-(a + b) * time).exp_m1() / (a + b);
        let rates = Chain::from_transitions(2, [(0, 1, a), (1, 0, b)], Time::Continuous).unwrap();
        let steps =
            chain([(0, 0, 1.0 - left(a, 1.0)), (0, 1, left(a, 1.0)), (1, 0, left(b, 1.0)), (1, 1, 1.0 - left(b, 1.0))]);
        for (source, text) in [&rates, &steps].into_iter().cartesian_product(["1/12", "1", "2.5", "40"]) {
            let matrix = source.step(&length(text)).unwrap().chain.to_dense().unwrap();
            for (found, rate) in [(matrix[(0, 1)], a), (matrix[(1, 0)], b)] {
                let truth = left(rate, length(text).to_f64());
                assert!((found - truth).abs() <= 1e-10 * truth, "{a} {b} {text}: {found} is not {truth}");
            }
        }
    }
}

#[test]
fn a_root_of_a_power_is_the_chain_and_opens_no_way_out() {
    let mut random = fastrand::Rng::with_seed(2);
    for size in [3, 12, 40] {
        let closed = size / 2;
        let rate = |from, to| if from >= closed && to < closed { 0.0 } else { 4.0 * random.f64() / size as f64 };
        let rates = Chain::from_dense(&DMatrix::from_fn(size, size, rate), Time::Continuous).unwrap();
        let [whole, part] = ["1", "1/3"].map(|text| rates.step(&length(text)).unwrap().chain);
        let root = whole.step(&length("1/3")).unwrap();
        assert!((root.chain.to_dense().unwrap() - part.to_dense().unwrap()).amax() < 1e-10);
        assert!(root.difference.unwrap() < 1e-10 && !root.note.contains("negative"));
        assert_eq!(root.chain.transition_count(), part.transition_count());
    }
}

#[test]
fn negative_rates_are_mended_in_proportion_or_refused() {
    // The logarithm's first row is (ln p, x, −ln p − x), where x = (1 − p)(ln p − ln q)/(p − q), and the last is negative.
    let line = |p: f64, q: f64| chain([(0, 0, p), (0, 1, 1.0 - p), (1, 1, q), (1, 2, 1.0 - q)]);
    let (p, q) = (0.95f64, 0.9f64);
    let onward = (1.0 - p) * (p.ln() - q.ln()) / (p - q);
    let mended = onward * (1.0 - (onward + p.ln()) / (onward - p.ln()));
    let root = line(p, q).step(&length("1/4")).unwrap();
    assert!((root.chain.to_dense().unwrap()[(0, 0)] - (-mended / 4.0).exp()).abs() < 1e-12);
    assert!(root.note.contains("1 negative rate set to 0") && root.difference.unwrap() < 0.01);
    let swap = chain([(0, 0, 0.2), (0, 1, 0.8), (1, 0, 0.7), (1, 1, 0.3)]);
    let two_swaps = chain((0..4).flat_map(|state| [(state, state, 0.1), (state, state ^ 1, 0.9 + state as f64)]));
    for (source, cause) in [
        (line(0.5, 0.4), "past the limit of 0.01"),
        (swap, "no real one"),
        (two_swaps, "no real one"),
        (line(0.0, 0.5), "no real one"),
    ] {
        let error = source.step(&length("1/2")).unwrap_err();
        assert!(error.kind() == ErrorKind::Input && error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn the_flag_serves_each_command_and_a_power_can_be_exact() {
    let table = "from,to,p\nwait,wait,2/3\nwait,done,1/3\n";
    assert_eq!(pipe("solve - --step 2 --exact --json", table).json()["states"][0]["expected"], "9/5");
    let checked = pipe(r#"check - --step 2 --exact --json -p filter(state,P=?[X"done"],"wait")"#, table).json();
    assert_eq!(checked["results"][0]["value"], "5/9");
    pipe("dump - --step 1/2 --exact", table).refuses(2, &["whole number"]);
    pipe("dump - --step 0", table).refuses(2, &["above 0"]);
    pipe("dump - --step -1/2", table).refuses(2, &["above 0"]);
}

#[test]
fn draws_have_their_probabilities_and_stays_their_rates() {
    const PATHS: u64 = 40_000;
    let weights = [1.0, 30.0, 0.2, 7.0, 11.8];
    let edges = || (1..).zip(weights).map(|(to, weight)| (0, to, weight));
    let rates = Chain::from_transitions(6, edges().chain([(0, 0, 99.0)]), Time::Continuous).unwrap();
    for (chain, mean_stay) in [(chain(edges()), 1.0), (rates, 1.0 / 50.0)] {
        let simulation = chain.simulation(&Mix::new([(0, 1.0)]).unwrap(), None, 5).unwrap();
        let ends = (0..PATHS).map(|number| simulation.path(number).skip(1).exactly_one().ok().unwrap()).collect_vec();
        for (_, to, weight) in edges() {
            let (seen, due) = (ends.iter().filter(|end| end.1 == to).count() as f64, PATHS as f64 * weight / 50.0);
            assert!((seen - due).abs() < 4.0 * due.sqrt(), "{seen} for {due}");
        }
        assert!((ends.iter().map(|end| end.0).sum::<f64>() / PATHS as f64 / mean_stay - 1.0).abs() < 0.02);
        let mut cells = vec![0; 4 * PATHS as usize];
        simulation.fill_states(3, &mut cells).unwrap();
        assert!(
            cells.chunks(4).zip(&ends).all(|(path, end)| path == [0, end.1, end.1, end.1].map(|state| state as i64))
        );
    }
}

#[test]
fn a_simulated_log_stops_at_its_target_and_reads_back() {
    let ring = "from,to,p\na,\"b,c\",1\n\"b,c\",d,1\nd,a,1\n";
    assert_eq!(
        pipe("simulate - --from a --steps 1 --paths 2", ring).out,
        "id,time,state\n1,0,a\n1,1,\"b,c\"\n2,0,a\n2,1,\"b,c\"\n"
    );
    assert_eq!(pipe("simulate - --from d --target a", ring).out, "id,time,state\n1,0,d\n1,1,a\n");
    pipe("simulate -", ring).refuses(2, &["--from"]);
    let log = pipe("simulate - --from up --steps 20000 --seed 3", "from,to,rate\nup,down,0.5\ndown,up,4\n").out;
    let fitted = pipe("solve - --layout events --values rates --from down --target up --json", log).json();
    assert!((fitted["states"][0]["expected"].as_f64().unwrap() - 0.25).abs() < 0.01);
}
