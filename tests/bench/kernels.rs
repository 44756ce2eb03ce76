//! The kernels, each through the smallest public call that is mostly that kernel. Run with `cargo bench`.

use divan::Bencher;
use divan::counter::{BytesCount, ItemsCount};
use kumquat::{Chain, Format, Game, Measure, Method, Options, Query, Question, ReadOptions, Time};

fn main() {
    divan::main();
}

/// A walk on a square that ends on stepping off it.
fn square(side: usize) -> Chain {
    let end = side * side;
    let steps = (0..end).flat_map(|at| {
        let (row, column) = (at / side, at % side);
        let onward = [
            (row > 0).then(|| at - side),
            (column > 0).then(|| at - 1),
            (column + 1 < side).then_some(at + 1),
            (row + 1 < side).then_some(at + side),
        ];
        onward.map(|to| (at, to.unwrap_or(end), 1.0))
    });
    Chain::from_transitions(end + 1, steps, Time::Discrete).unwrap()
}

fn kumquat_o() -> Game {
    Game::built_in("kumquat-o").unwrap()
}

fn expected_from_first() -> Question {
    let mut question = Question::measuring(&[Measure::Expected]);
    question = question.from_states([0]);
    question
}

#[divan::bench]
fn build_the_games_chain(bencher: Bencher) {
    let game = kumquat_o();
    let build = || game.chain::<f64>().unwrap();
    bencher.counter(ItemsCount::new(build().transition_count())).bench(build);
}

#[divan::bench(args = [Method::Auto, Method::GaussSeidel, Method::Jacobi, Method::Bicgstab], sample_count = 20)]
fn solve_the_game(bencher: Bencher, method: Method) {
    let (chain, question) = (kumquat_o().chain::<f64>().unwrap(), Question::measuring(&[Measure::Expected]));
    bencher.bench(|| chain.solve(&question, &Options::using(method)).unwrap());
}

#[divan::bench(args = [Method::Dp, Method::Race], sample_count = 20)]
fn query_from_the_rules(bencher: Bencher, method: Method) {
    let game = kumquat_o();
    bencher.bench(|| game.query(&Query::default(), &Options::using(method)).unwrap());
}

#[divan::bench(args = [Method::Elimination, Method::Bicgstab], sample_count = 5)]
fn solve_a_square(bencher: Bencher, method: Method) {
    let chain = square(200);
    bencher.bench(|| chain.solve(&expected_from_first(), &Options::using(method)).unwrap());
}

#[divan::bench(args = [Format::Mtx, Format::Tra, Format::Drn, Format::Csv], sample_count = 10)]
fn read(bencher: Bencher, format: Format) {
    let mut text = Vec::new();
    square(500).write(&mut text, format).unwrap();
    let read = || Chain::<f64>::read(&text[..], format, &ReadOptions::default()).unwrap();
    bencher.counter(BytesCount::of_slice(&text)).bench(read);
}

/// Sweeps a chain that is far larger than the cache. Setting up and the looks at the residual count against the rate.
#[divan::bench(sample_count = 2)]
fn gauss_seidel_sweeps(bencher: Bencher) {
    const SWEEPS: usize = 200;
    let (chain, mut options) = (square(2_000), Options::using(Method::GaussSeidel));
    options.max_iterations = Some(SWEEPS);
    // A column and a weight for each transition; b, D and x for each state.
    let bytes = 12 * chain.transition_count() + 24 * chain.state_count();
    bencher.counter(BytesCount::new(SWEEPS * bytes)).bench(|| {
        let refusal = chain.solve(&expected_from_first(), &options).unwrap_err();
        assert!(refusal.to_string().contains(&format!("after {SWEEPS} iterations")), "{refusal}");
    });
}

/// What one thread can read, as the yardstick for the sweeps.
#[divan::bench(sample_count = 10)]
fn memory_bandwidth(bencher: Bencher) {
    let words: Vec<u64> = (0..50_000_000).collect();
    let sum = || divan::black_box(&words).iter().fold(0u64, |sum, &word| sum.wrapping_add(word));
    bencher.counter(BytesCount::of_slice(&words)).bench(sum);
}
