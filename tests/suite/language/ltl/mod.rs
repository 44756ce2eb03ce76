//! Random formulas on small random chains, against paths that are written out and against another method.

mod formula;
mod splitting;

use std::ops::Range;

use dashu_ratio::RBig;
use fastrand::Rng;
use itertools::Itertools;

use self::formula::Formula;
use super::{assert_gives, exactly};

/// Each of a state's `moves` is equally likely.
fn model(moves: &[Vec<usize>]) -> String {
    let commands = moves.iter().enumerate().format_with(" ", |(from, row), write| {
        let branches = row.iter().map(|to| format!("1/{} : (x'={to})", row.len())).join(" + ");
        write(&format_args!("[] x={from} -> {branches};"))
    });
    format!("dtmc module m x : [0..{}]; {commands} endmodule rewards true : x+1; endrewards", moves.len())
}

fn any_chain(random: &mut Rng, states: usize) -> Vec<Vec<usize>> {
    // Moves that seldom go back make several bottom components.
    let row = |from: usize| (0..random.usize(1..4)).map(|_| random.usize(from.saturating_sub(1)..states)).collect();
    (0..states).map(row).collect()
}

/// It goes forward until state 3, which stays, or 4 and 5, which take turns. So it has few paths.
fn chain_of_lassos(random: &mut Rng) -> Vec<Vec<usize>> {
    let row = |from: usize| (0..3).map(|_| random.usize(from + 1..6)).collect();
    (0..3).map(row).chain([vec![3], vec![5], vec![4]]).collect()
}

/// Each path of so many states from state 0, with its chance.
fn paths(moves: &[Vec<usize>], length: usize) -> Vec<(Vec<usize>, RBig)> {
    let extended = |(path, chance): (Vec<usize>, RBig)| {
        let row = &moves[path[path.len() - 1]];
        let counts = row.iter().counts().into_iter().sorted();
        counts
            .map(move |(&to, count)| ([&path[..], &[to]].concat(), &chance * RBig::from(count) / RBig::from(row.len())))
    };
    (1..length).fold(vec![(vec![0], RBig::ONE)], |paths, _| paths.into_iter().flat_map(extended).collect())
}

fn check_chances(seeds: Range<u64>) {
    let mut undecided = 0;
    for seed in seeds.clone() {
        let random = &mut Rng::with_seed(seed);
        let states = random.usize(2..6);
        let moves = any_chain(random, states);
        let (text, formula) = formula::random(random, states, 3, false);
        let truth = splitting::chance(&moves, &formula);
        undecided += u64::from(!truth.is_zero() && !truth.is_one());
        assert_gives(&model(&moves), &format!("P=? [ {text} ]"), &truth.to_string());
        assert_gives(&model(&moves), &format!("P>=1 [ {text} ]"), &truth.is_one().to_string());
    }
    assert!(undecided > (seeds.end - seeds.start) / 20, "{undecided}");
}

fn check_lassos(seeds: Range<u64>) {
    for seed in seeds {
        let random = &mut Rng::with_seed(seed);
        let moves = chain_of_lassos(random);
        let (text, formula) = formula::random(random, 6, 4, false);
        let holding = paths(&moves, 5).into_iter().filter(|(path, _)| formula.on_path(path, Some(3)) & 1 == 1);
        let truth = holding.fold(RBig::ZERO, |sum, (_, chance)| sum + chance);
        assert_gives(&model(&moves), &format!("P=? [ {text} ]"), &truth.to_string());
    }
}

/// Whether a path that ends in a loop, and has up to `longest` states, satisfies the formula.
fn has_witness(moves: &[Vec<usize>], formula: &Formula, path: &mut Vec<usize>, longest: usize) -> bool {
    let row = &moves[path[path.len() - 1]];
    if (0..path.len()).any(|back| row.contains(&path[back]) && formula.on_path(path, Some(back)) & 1 == 1) {
        return true;
    }
    path.len() < longest
        && row.iter().unique().any(|&next| {
            path.push(next);
            (has_witness(moves, formula, path, longest), path.pop()).0
        })
}

fn check_quantifiers(seeds: Range<u64>) {
    for seed in seeds {
        let random = &mut Rng::with_seed(seed);
        let moves = any_chain(random, 3);
        let (text, formula) = formula::random(random, 3, 3, false);
        let exists = exactly(&model(&moves), &format!("E [ {text} ]")) == "true";
        // Short paths are all tried. Longer ones only where the library says that there is one to find.
        let is_found = [6, 12][..1 + usize::from(exists)]
            .iter()
            .any(|&longest| has_witness(&moves, &formula, &mut vec![0], longest));
        assert_eq!(exists, is_found, "{text} on {moves:?}");
        assert_eq!(exactly(&model(&moves), &format!("A [ !{text} ]")), (!exists).to_string());
    }
}

fn check_rewards(seeds: Range<u64>) {
    for seed in seeds {
        let random = &mut Rng::with_seed(seed);
        let moves = chain_of_lassos(random);
        let (text, formula) = formula::random(random, 6, 3, true);
        let earned = |(path, chance): (Vec<usize>, RBig)| {
            let steps = (0..path.len()).find(|&steps| formula.on_path(&path[..=steps], None) & 1 == 1)?;
            Some(chance * RBig::from(path[..steps].iter().map(|state| state + 1).sum::<usize>()))
        };
        let total = paths(&moves, 16).into_iter().try_fold(RBig::ZERO, |sum, path| Some(sum + earned(path)?));
        assert_gives(
            &model(&moves),
            &format!("R=? [ {text} ]"),
            &total.map_or("inf".into(), |total| total.to_string()),
        );
    }
}

#[test]
fn chances_are_those_of_splitting_states() {
    check_chances(0..400);
}

#[test]
fn chances_are_those_of_counting_paths() {
    check_lassos(0..400);
}

#[test]
fn a_path_exists_just_if_one_can_be_written_out() {
    check_quantifiers(0..400);
}

#[test]
fn a_reward_is_earned_until_a_prefix_settles_the_formula() {
    check_rewards(0..400);
}

#[test]
#[ignore = "takes minutes"]
fn all_of_that_holds_in_a_long_run() {
    for check in [check_chances, check_lassos, check_quantifiers, check_rewards] {
        check(400..20_000);
    }
}
