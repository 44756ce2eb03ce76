//! Dice and special squares.

mod brute_force;

use fastrand::Rng;
use itertools::Itertools;
use kumquat::{Chain, ErrorKind, Fraction, Game, Method, Options, Outlook, Query, Question, Value};

use self::brute_force::{Design, Truth};
use crate::support::{assert_all_within, assert_within, run};

fn game(rules: &str) -> Game {
    Game::read(rules.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{rules}"))
}

fn figures(outlook: &Outlook) -> impl Iterator<Item = &Value> {
    outlook.win.iter().chain([&outlook.expected])
}

/// Asks every method, and says whether `dp` applied.
fn check_methods(game: &Game, query: &Query, truth: &Truth, rules: &str) -> bool {
    let truths = || truth.win.iter().chain([&truth.expected]);
    let exact = game.query_exact(query, &Options::default()).unwrap();
    assert_eq!(figures(&exact).join(" "), truths().join(" "), "{query:?}\n{rules}");
    let by_dp = game.query(query, &Options::using(Method::Dp));
    assert!(by_dp.as_ref().err().is_none_or(|error| error.kind() == ErrorKind::Method));
    let has_dp = by_dp.is_ok();
    let others = [Options::default(), Options::using(Method::Race)].map(|options| game.query(query, &options).unwrap());
    assert_eq!(others[0].cross_check.unwrap().method, if has_dp { Method::Dp } else { Method::Race });
    for outlook in others.into_iter().chain(by_dp) {
        let values = figures(&outlook).map(Value::to_f64).collect_vec();
        assert_all_within(&values, truths().map(|truth| truth.to_f64().value()), outlook.error_bound);
        let spread =
            truth.variance.as_ref().map_or(exact.std_dev.to_f64(), |variance| variance.to_f64().value().sqrt());
        if outlook.std_dev == Value::Undefined {
            // A race drops the end of a cycle of free re-spins, so it cannot prove that a length is certain.
            let is_excused = outlook.method == Method::Race && spread == 0.0 && truth.variance.is_none();
            assert!(
                is_excused && outlook.warnings[0].to_string().contains("standard deviation"),
                "{outlook:?}\n{rules}"
            );
        } else {
            assert_within(outlook.std_dev.to_f64(), spread, 1e-6);
        }
        assert_eq!(outlook.quantiles, exact.quantiles, "{query:?}\n{rules}");
        assert_eq!(outlook.quantiles[1].to_f64(), truth.longest, "{query:?}\n{rules}");
    }
    has_dp
}

#[test]
fn every_method_matches_brute_force_on_random_boards() {
    let (mut random, mut verdicts) = (Rng::with_seed(7), Vec::new());
    for case in 0..200 {
        let (players, longest) = [(1, 16), (2, 5), (1, 9), (2, 4), (3, 3)][case % 5];
        let design = Design::random(&mut random, longest);
        let (players, counts_down) = (design.seats(players), random.bool());
        let numbered = |at: i64| if counts_down { design.goal + 2 - at } else { at };
        let (rules, places) = (design.rules(&numbered), design.resting_places());
        let game = match Game::read(rules.as_bytes()) {
            Ok(game) => game,
            Err(error) => {
                assert!(error.to_string().contains("repeat for ever") && design.has_endless_move(), "{error}\n{rules}");
                verdicts.push("endless");
                continue;
            }
        };
        let position = (0..players).map(|_| places[random.usize(..places.len().div_ceil(2))]).collect_vec();
        let mut query = Query::at(&position.iter().map(|&at| numbered(at)).collect_vec(), random.usize(1..=players));
        query.levels = vec![0.5, 1.0, 0.99];
        if position.iter().any(|&at| design.play(&[at], 0).is_none()) {
            assert!(game.query(&query, &Options::default()).unwrap_err().to_string().contains("stuck"), "{rules}");
            verdicts.push("stuck");
            continue;
        }
        let truth = design.play(&position, query.turn - 1).unwrap();
        verdicts.push(if check_methods(&game, &query, &truth, &rules) { "no cycles" } else { "cycles" });
    }
    let counts = verdicts.into_iter().counts();
    assert!(counts.len() == 4 && counts["cycles"] > 30 && counts["no cycles"] > 30, "{counts:?}");
}

#[test]
fn two_dice_have_their_triangle_and_doubles_throw_again() {
    let chain: Chain<Fraction> = game("start = 0\ngoal = 20\ndice = '2d6'\nagain_on = 'doubles'").chain().unwrap();
    let row = chain.transitions(chain.initial_states()[0]).map(|(to, ways)| format!("{}:{ways}", chain.name(to)));
    let truth = "12-0/1:1 11-0/2:2 10-0/1:1 10-0/2:2 9-0/2:4 8-0/1:1 8-0/2:4 7-0/2:6 6-0/1:1 6-0/2:4 5-0/2:4 4-0/1:1 \
                 4-0/2:2 3-0/2:2 2-0/1:1";
    assert_eq!(row.format(" ").to_string(), truth);
}

#[test]
fn a_player_who_owes_turns_has_a_state_for_each() {
    let chain: Chain =
        game("start = 0\ngoal = 3\ndice = 'd1'\nagain_on = [1]\nsquares.1 = { miss = 2 }").chain().unwrap();
    let next = |&state: &usize| chain.transitions(state).map(|(to, _)| to).find(|&to| to != state);
    let path = std::iter::successors(Some(chain.initial_states()[0]), next).collect_vec();
    let names = path.iter().map(|&state| chain.name(state)).collect_vec();
    let truth = "0-0/1 1+2-0/2 1+2-1+2/1 1+1-1+2/2 1+1-1+1/1 1-1+1/2 1-1/1 2-1/1 win-1";
    assert_eq!(names.join(" "), truth);
    assert_eq!(names.iter().flat_map(|name| chain.select(name).unwrap()).collect_vec(), path);
    assert!(chain.select("1+3-0/1").is_err() && chain.select("2+1-0/1").is_err());
}

#[test]
fn a_run_of_repeats_as_long_as_the_board_is_one_move() {
    let repeats = (1..50_000).map(|at| format!("{at} = {{ repeat = true }}")).join("\n");
    let game = game(&format!("start = 0\ngoal = 50000\ndice = 'd6'\n[squares]\n{repeats}"));
    assert_eq!(game.query(&Query::default(), &Options::default()).unwrap().expected.to_f64(), 1.0);
    let error = game.query(&Query::at(&[7], 1), &Options::default()).unwrap_err();
    assert!(error.to_string().contains("no player can rest on 7: a repeat"), "{error}");
}

#[test]
fn the_goose_is_served_by_every_command() {
    let answer = run("query --game goose --json").json();
    assert_eq!((&answer["method"], &answer["cross_check"]["method"]), (&"gauss-seidel".into(), &"race".into()));
    assert!(run("dump goose --players 1").out.contains("\n19+1/1,19/1,1\n"));
    assert_eq!(run("query --game goose --players 8 --json").json()["win"].as_array().unwrap().len(), 8);
    let goose = Game::built_in("goose").unwrap().with_players(1).unwrap();
    let comparison = goose.chain().unwrap().compare(Some(&goose), &Question::default(), &Options::default()).unwrap();
    assert!(
        comparison.agree && comparison.methods.iter().all(|(method, trial)| trial.is_ok() || *method == Method::Dp)
    );
}

#[test]
fn wrong_dice_or_squares_are_refused_at_their_line() {
    let faults = [
        ("", 1, "need dice"),
        ("spinner = [{ move = 1 }]\ndice = 'd6'", 4, "not both"),
        ("dice = 'two'", 3, "'two'"),
        ("dice = 6", 3, "\"d6\""),
        ("dice = '0d6'", 3, "\"2d6\""),
        ("dice = '2d6+1'", 3, "\"2d6\""),
        ("dice = '99999999999999999999999d6'", 3, "limit"),
        ("dice = 'd1001'", 3, "limit"),
        ("dice = 'd6'\nagain_on = 'doubles'", 4, "two dice"),
        ("dice = '2d6'\nagain_on = [1]", 4, "cannot be thrown"),
        ("dice = '2d6'\nagain_on = 6", 4, "[6]"),
        ("dice = 'd6'\n[squares]\n3 = { miss = 1, again = true }", 5, "more than one"),
        ("dice = 'd6'\n[squares]\n3 = { miss = -1 }", 5, "negative"),
        ("dice = 'd6'\n[squares]\n3 = { mis = 1 }", 5, "mis"),
        ("dice = 'd6'\n[squares]\n3 = { miss = 9223372036854775807 }", 2, "turn to miss"),
        ("dice = 'd6'\n[squares]\n21 = { miss = 1 }", 5, "off the board"),
        ("dice = 'd6'\n[squares]\n20 = { miss = 1 }", 5, "the goal"),
        ("dice = 'd6'\n[squares]\n03 = { miss = 1 }\n3 = { miss = 2 }", 6, "twice"),
        ("dice = 'd6'\n[squares]\n3 = { miss = 1 }\n[jumps]\n3 = 5", 5, "jump"),
        ("dice = 'd6'\n[squares]\novershoot = 'stay'", 5, "above [squares]"),
        ("spinner = [{ move = 'half' }]\n[squares]\n3 = { repeat = true }", 5, "positive"),
        (
            "dice = 'd6'\novershoot = 'bounce'\n[squares]\n18 = { repeat = true }",
            6,
            "throw of 4 would repeat for ever: it leads from 18",
        ),
    ];
    for (rest, line, words) in faults {
        let error = Game::read(format!("start = 0\ngoal = 20\n{rest}").as_bytes()).unwrap_err();
        assert!(error.line() == Some(line) && error.to_string().contains(words), "{error}\n{rest}");
    }
}

#[test]
fn the_remedy_for_getting_stuck_fits_the_cause() {
    let causes = [
        ("dice = '2d6'\novershoot = 'stay'", "on 19: no throw is small enough. Set overshoot to \"win\" or \"bounce\""),
        ("spinner = [{ move = 3 }]\novershoot = 'stay'", "on 18: no throw is small enough. Set overshoot to \"win\""),
        ("spinner = [{ move = 3 }]\novershoot = 'bounce'", "land on the goal exactly. Set overshoot to \"win\""),
        ("spinner = [{ move = -1 }]", "no face moves toward the goal. Add one, such as { move = 1 }"),
        ("dice = 'd2'\n[jumps]\n7 = 0\n8 = 1", "Change the jumps, or add a throw that gets past them"),
    ];
    for (rest, advice) in causes {
        let error = game(&format!("start = 0\ngoal = 20\n{rest}")).query(&Query::default(), &Options::default());
        assert!(error.as_ref().is_err_and(|error| error.to_string().ends_with(advice)), "{error:?}");
    }
}
