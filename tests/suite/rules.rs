//! Any race game: published figures, and three independent methods against each other.

use dashu_ratio::RBig;
use fastrand::Rng;
use itertools::Itertools;
use kumquat::{ErrorKind, Game, Measure, Method, Options, Outlook, Query, Question, Setting, Value, WarningKind};

use crate::support::{assert_all_within, assert_within, run};

fn changed(name: &str, old: &str, new: &str) -> Game {
    let rules = Game::built_in_rules(name).unwrap();
    assert!(rules.contains(old));
    Game::read(rules.replace(old, new).as_bytes()).unwrap()
}

fn outlook(game: Game, players: usize) -> Outlook {
    game.with_players(players).unwrap().query(&Query::default(), &Options::default()).unwrap()
}

fn length(game: Game, players: usize) -> f64 {
    outlook(game, players).expected.to_f64()
}

#[test]
fn cherry_o_alone_takes_its_published_fraction() {
    let answer = run("query --game cherry-o --players 1 --exact --json").json();
    assert_eq!((&answer["expected"], &answer["cross_check"]["method"]), (&"494813746/31313403".into(), &"race".into()));
}

#[test]
fn chutes_and_ladders_has_its_published_lengths() {
    let from_48 = || changed("chutes-and-ladders", "47 = 26", "48 = 26");
    assert!((length(Game::built_in("chutes-and-ladders").unwrap(), 1) - 39.2251).abs() < 5e-5);
    assert!((length(from_48(), 1) - 39.5984).abs() < 5e-5);
    assert!((length(from_48(), 2) - 52.5188).abs() < 5e-5);
}

#[test]
fn free_respins_shorten_kumquat_o() {
    let game = changed("kumquat-o", "respin_counts = true", "respin_counts = false");
    let exact = game.query_exact(&Query::default(), &Options::using(Method::Dp)).unwrap().expected.to_f64();
    assert!((exact - 10.732_791_331_79).abs() < 1e-11);
    let outlook = outlook(game, 4);
    assert_within(outlook.expected.to_f64(), exact, outlook.error_bound);
}

#[test]
fn a_coin_race_for_a_thousand_players_is_geometric() {
    let rules = "players = 1000\nstart = 0\ngoal = 1\nspinner = [{ move = 1 }, { move = 0, weight = 99 }]";
    let outlook =
        Game::read(rules.as_bytes()).unwrap().query(&Query::default(), &Options::using(Method::Race)).unwrap();
    assert_within(outlook.expected.to_f64(), 100.0, outlook.error_bound);
    let wins = (0..1000).map(|seat| 0.01 * 0.99f64.powi(seat) / (1.0 - 0.99f64.powi(1000)));
    // A thousandth power in floats is good to about 1e-13.
    assert_all_within(&outlook.win.iter().map(Value::to_f64).collect_vec(), wins, outlook.error_bound + 2e-13);
}

fn random_rules(random: &mut Rng, goes_back: bool) -> String {
    // With cycles, a longer board would make the exact fractions slow.
    let goal = random.i64(3..if goes_back { 6 } else { 9 });
    let moves = if goes_back { &["1", "2", "4", "0", "-1", "\"restart\""][..] } else { &["1", "2", "3", "\"half\""] };
    let faces = (0..random.usize(1..4)).map(|_| {
        let (step, weight) = (moves[random.usize(..moves.len())], ["1", "2", "0.3"][random.usize(..3)]);
        format!("{{ move = {step}, weight = {weight}, again = {} }}", random.u8(..4) == 0)
    });
    let spinner = faces.chain(["{ move = 1 }".into()]).join(", ");
    let overshoot = if goes_back { ["win", "stay", "bounce"][random.usize(..3)] } else { "win" };
    let jump = if random.bool() { format!("1 = {}", random.i64(2..=goal)) } else { String::new() };
    let counts = random.bool();
    format!(
        "start = 0\ngoal = {goal}\novershoot = '{overshoot}'\nrespin_counts = {counts}\nspinner = [{spinner}]\n[jumps]\n{jump}"
    )
}

#[test]
fn race_the_full_chain_and_the_dp_agree_on_random_rules() {
    let mut random = Rng::with_seed(1);
    for case in 0..80 {
        let goes_back = case % 2 == 0;
        let rules = random_rules(&mut random, goes_back);
        let position = (0..random.usize(1..4)).map(|_| 2 * random.i64(0..2)).collect_vec();
        let (game, query) =
            (Game::read(rules.as_bytes()).unwrap(), Query::at(&position, random.usize(1..=position.len())));
        let by =
            |method| game.query(&query, &Options::using(method)).unwrap_or_else(|error| panic!("{error}\n{rules}"));
        let figures =
            |outlook: &Outlook| outlook.win.iter().chain([&outlook.expected]).map(Value::to_f64).collect_vec();
        let exact = game.query_exact(&query, &Options::default()).unwrap();
        for outlook in [Method::GaussSeidel, Method::Race].into_iter().chain((!goes_back).then_some(Method::Dp)).map(by)
        {
            assert_all_within(&figures(&outlook), figures(&exact), outlook.error_bound);
            assert_within(outlook.std_dev.to_f64(), exact.std_dev.to_f64(), 1e-6);
            assert_eq!(outlook.quantiles, exact.quantiles, "{rules}");
        }
    }
}

#[test]
fn a_wrong_rule_file_is_refused_at_its_line() {
    let faults = [
        ("goal = 5\nspinner = [{ move = 1 }]\ncolour = 3", 4, "colour"),
        ("goal = 0\nspinner = [{ move = 1 }]", 2, "must differ"),
        ("goal = 5\nspinner = [\n{ move = 'far' }]", 4, "\"half\""),
        ("goal = 5\nspinner = [{ move = 1, weight = -1 }]", 3, "positive"),
        ("goal = 5\nspinner = [{ move = 1 }, { move = 2, weight = 1e-400 }]", 3, "1e-400"),
        ("goal = 5\nspinner = [{ move = 1 }, { move = 2, weight = -1e-400 }]", 3, "-1e-400"),
        ("goal = 5\nspinner = [{ move = 1 }, { move = 2, weight = '1e-400' }]", 3, "1e-400"),
        ("goal = 5\nspinner = [{ move = 1, weight = nan }]", 3, "positive"),
        ("goal = 5\nspinner = []", 3, "needs a face"),
        ("goal = 5\nspinner = [{ move = 1 }]\n[jumps]\n2 = 9", 5, "off the board"),
        ("goal = 5\nspinner = [{ move = 1 }]\n[jumps]\n2 = 3\n3 = 4", 5, "where a jump starts"),
        ("goal = 5000000\nspinner = [{ move = 1 }]", 2, "limit"),
    ];
    for (rest, line, words) in faults {
        let error = Game::read(format!("start = 0\n{rest}").as_bytes()).unwrap_err();
        assert!(error.line() == Some(line) && error.to_string().contains(words), "{error}");
    }
}

#[test]
fn a_game_that_can_get_stuck_or_a_method_that_does_not_apply_is_refused() {
    let stuck = Game::read(&b"start = 0\ngoal = 5\novershoot = 'stay'\nspinner = [{ move = 2 }]"[..]).unwrap();
    assert!(
        stuck.query(&Query::default(), &Options::default()).unwrap_err().to_string().contains("stuck for ever on 4")
    );
    assert_eq!(stuck.query(&Query::at(&[1], 1), &Options::using(Method::Race)).unwrap().expected.to_f64(), 2.0);
    let cherry_o = Game::built_in("cherry-o").unwrap();
    let error = cherry_o.query(&Query::default(), &Options::using(Method::Dp)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Method);
    assert!(error.message().hints().map(|hint| hint.setting).eq([Setting::Method]));
    run("solve chutes-and-ladders --players 4").refuses(2, &["limit", "query"]);
}

#[test]
fn a_chance_that_underflows_is_not_taken_for_zero() {
    // The second player wins only if the first spins two 1s in a row.
    let rules = "start = 0\ngoal = 3\nspinner = [{ move = 2, weight = 1e100 }, { move = 1, weight = 1e-100 }]";
    let fixed = "start = 0\ngoal = 3000\nspinner = [{ move = 2 }, { move = 2 }]\nplayers = 1";
    for method in [Method::Auto, Method::Dp, Method::Race] {
        let ask = |rules: &str| Game::read(rules.as_bytes())?.query(&Query::default(), &Options::using(method));
        let outlook = ask(rules).unwrap();
        assert!(outlook.warnings.iter().any(|warning| warning.kind == WarningKind::Underflow), "{method}");
        assert_ne!(outlook.std_dev, Value::Float(0.0), "{method}");
        assert_eq!(ask(fixed).unwrap().std_dev, Value::Float(0.0), "{method}");
    }
}

/// The turns to climb from 0 to `goal` by single steps, where a step down is `odds` times as likely as one up.
fn uphill(goal: usize, odds: &RBig) -> f64 {
    let mut rung = RBig::ZERO;
    let rungs = (0..goal).map(|_| {
        rung = RBig::ONE + odds + odds * &rung;
        rung.clone()
    });
    rungs.fold(RBig::ZERO, |sum, rung| sum + rung).to_f64().value()
}

#[test]
fn the_bound_covers_the_rounding_of_decimal_weights() {
    // A long climb magnifies the odds' rounding by its length. The last pair is too long for whole numbers.
    let weights = [
        ("0.1", "0.3", "3"),
        ("'1/7'", "0.3", "21/10"),
        ("0.1", "0.30000000000000000001", "30000000000000000001/10000000000000000000"),
    ];
    for (up, down, odds) in weights {
        let faces = format!("{{ move = 1, weight = {up} }}, {{ move = -1, weight = {down} }}");
        let game = Game::read(format!("players = 1\nstart = 0\ngoal = 400\nspinner = [{faces}]").as_bytes()).unwrap();
        let (truth, mut query) = (uphill(400, &odds.parse().unwrap()), Query::default());
        query.expected_only = true;
        let outlook = game.query(&query, &Options::using(Method::Auto)).unwrap();
        assert_within(outlook.expected.to_f64(), truth, outlook.error_bound);
        assert_eq!(outlook.warnings.iter().map(|warning| warning.kind).collect_vec(), [WarningKind::Unchecked]);
        let report = game
            .chain::<f64>()
            .unwrap()
            .solve(&Question::measuring(&[Measure::Expected]), &Options::default())
            .unwrap();
        assert_within(crate::support::floats(&report, kumquat::Measure::Expected)[0], truth, report.error_bound);
    }
}

#[test]
fn the_bound_covers_the_rounding_of_folded_respins() {
    // The re-spin changes nothing, so once it is folded in, the odds are 7 to 3.
    let spinner = "spinner = [{ move = 1, weight = 3 }, { move = -1, weight = 7 }, { move = 0, again = true }]";
    for goal in [30, 500] {
        let game =
            Game::read(format!("players = 1\nstart = 0\ngoal = {goal}\nrespin_counts = false\n{spinner}").as_bytes());
        let chain = game.unwrap().chain::<f64>().unwrap();
        let report = chain.solve(&Question::measuring(&[Measure::Expected]), &Options::default()).unwrap();
        assert_within(
            crate::support::floats(&report, kumquat::Measure::Expected)[0],
            uphill(goal, &"7/3".parse().unwrap()),
            report.error_bound,
        );
    }
}

#[test]
fn a_weight_is_read_to_its_last_digit() {
    let rules = "players = 1\nstart = 0\ngoal = 1\nspinner = [{ move = 1 }, { move = 0, weight = +1.000_000_000_000_000_000_1 }]";
    let outlook = Game::read(rules.as_bytes()).unwrap().query_exact(&Query::default(), &Options::default()).unwrap();
    assert_eq!(outlook.expected.to_string(), "20000000000000000001/10000000000000000000");
}

#[test]
fn level_one_is_the_longest_game_however_unlikely() {
    let longest = |game: &str, position: &[i64], method| {
        let mut query = Query::at(position, 1);
        query.levels = vec![1.0];
        Game::built_in(game).unwrap().query(&query, &Options::using(method)).unwrap().quantiles
    };
    for method in [Method::GaussSeidel, Method::Dp, Method::Race] {
        // Everyone takes one kumquat at a time until one is left, and the next spin ends it.
        assert_eq!(longest("kumquat-o", &[10; 4], method), [Value::Float(37.0)]);
    }
    for method in [Method::GaussSeidel, Method::Race] {
        assert_eq!(longest("cherry-o", &[1, 1], method), [Value::Infinite]);
    }
}

#[test]
fn a_race_past_its_limit_is_refused_from_a_forecast() {
    let wide = (-19..=20).map(|step| format!("{{ move = {step} }}")).join(", ");
    let narrow = "{ move = 1 }, { move = -1 }";
    for (players, goal, spinner) in [(500, 60_000, wide.as_str()), (1, 1_500, narrow), (3, 20_000, narrow)] {
        let rules = format!("players = {players}\nstart = 0\ngoal = {goal}\nspinner = [{spinner}]");
        let error =
            Game::read(rules.as_bytes()).unwrap().query(&Query::default(), &Options::using(Method::Race)).unwrap_err();
        assert!(error.kind() == ErrorKind::Limit && error.to_string().contains("forecast"), "{error}");
    }
}
