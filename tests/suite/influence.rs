//! What matters in a chain: removal effects, elasticities and sampling errors.

use fastrand::Rng;
use itertools::{Itertools, iproduct};
use kumquat::Measure::{Absorption, Cost, Expected, Probability, Removal};
use kumquat::{
    Chain, Costs, Format, Measure, Options, Part, Payoffs, Question, ReadOptions, Report, Time, Values, WarningKind,
};

use crate::oracle::Oracle;
use crate::support::{Edges, Folder, assert_within, chain, first_line};

fn ask(chain: &Chain, question: &Question) -> Report {
    chain.solve(question, &Options::default()).unwrap()
}

/// Every state leads on to the next, and the last two absorb.
fn random_edges(random: &mut Rng, live: usize, more: usize) -> Edges {
    let pairs = (0..live)
        .map(|state| (state, state + 1))
        .chain([(0, live + 1)])
        .chain((0..more).map(|_| (random.usize(..live), random.usize(..live + 2))));
    pairs.unique().collect_vec().into_iter().map(|(from, to)| (from, to, f64::from(random.u8(1..)))).collect()
}

fn counted(edges: &[(usize, usize, f64)]) -> Chain {
    let table: String = edges.iter().map(|(from, to, count)| format!("s{from},s{to},{count}\n")).collect();
    let mut options = ReadOptions::default();
    options.values = Some(Values::Counts);
    Chain::read(format!("from,to,count\n{table}").as_bytes(), Format::Csv, &options).unwrap().chain
}

#[test]
fn a_removal_effect_is_the_share_lost_when_its_state_leads_nowhere() {
    for (seed, live) in [(1, 3), (2, 6), (3, 9), (4, 20)] {
        let edges = random_edges(&mut Rng::with_seed(seed), live, 3 * live);
        let report = ask(&chain(edges.clone()), &Question::measuring(&[Removal]).from_states([0]).until([live]));
        let chance = |cut: usize| {
            Oracle::new(live + 2, &edges.iter().copied().filter(|edge| edge.0 != cut).collect_vec(), &[live], false)
                .probability(0)
        };
        let (whole, effects) = (chance(usize::MAX), report.array(Removal).unwrap());
        assert_eq!(effects.parts(), (1..live).map(Part::State).collect_vec());
        for (state, &effect) in (1..9).zip(effects.line(0).iter()) {
            assert_within(effect, ((&whole - chance(state)) / &whole).to_f64().value(), report.error_bound);
        }
    }
}

#[test]
fn removal_effects_keep_their_digits_on_large_and_on_stiff_chains() {
    // A walk from 1 that must pass every state to get to the far end, whichever way it drifts.
    for (size, back) in [(400, 1.0), (60, 3.0), (300, 0.5)] {
        let walk = chain((1..size).flat_map(|at| [(at, at - 1, back), (at, at + 1, 1.0), (at, at, 1e9)]));
        let report = ask(&walk, &Question::measuring(&[Removal]).from_states([1]).until([size]));
        crate::support::assert_all_within(&first_line(&report, Removal), vec![1.0; size - 2], report.error_bound);
    }
}

#[test]
fn an_elasticity_is_what_a_small_change_of_its_weight_does() {
    for (seed, time, measure, half_cycle, by) in iproduct!(
        0..3,
        [Time::Discrete, Time::Continuous],
        [Expected, Probability, Cost],
        [false, true],
        [None, Some(6.0)]
    ) {
        let (random, live) = (&mut Rng::with_seed(seed), 4);
        let mut edges = random_edges(random, live, 10);
        edges.iter_mut().for_each(|edge| edge.2 /= 256.0);
        let answer = |edges: &Edges| {
            let chain = Chain::from_transitions(live + 2, edges.clone(), time).unwrap();
            let costs = Costs::new(vec![3.0, -1.0, 4.0, 1.0, 0.0, 0.0])
                .with_jumps(&chain, [(None, live, 9.0), (Some(0), 1, -2.0), (Some(1), 1, 1.0)])
                .unwrap();
            let mut question = Question::measuring(&[])
                .from_states([0])
                .paying(Payoffs::named("cost", costs))
                .discounted(0.1 * seed as f64);
            question = question.at(by).with_sensitivity(measure, 0);
            question = if measure == Probability { question.until([live]) } else { question };
            question = if half_cycle && time == Time::Discrete { question.with_half_cycle() } else { question };
            ask(&chain, &question)
        };
        let found = answer(&edges).sensitivity().unwrap().elasticities.clone();
        assert!(found.is_sorted_by(|a, b| a.elasticity.abs() >= b.elasticity.abs()));
        for (at, edge) in edges.iter().enumerate() {
            let moved = |change: f64| {
                let mut edges = edges.clone();
                edges[at].2 *= change.exp();
                let report = answer(&edges);
                by.map_or(report.value(0, measure), |time| report.value_at(0, measure, time))
                    .unwrap()
                    .to_f64()
                    .abs()
                    .ln()
            };
            let own = found.iter().find(|one| (one.from, one.to) == (edge.0, edge.1)).unwrap();
            assert!(
                (own.elasticity - (moved(1e-4) - moved(-1e-4)) / 2e-4).abs() < 1e-6 * found[0].elasticity.abs(),
                "{own:?}"
            );
        }
    }
}

#[test]
fn elasticities_survive_the_cancellation_of_a_stiff_chain() {
    // The mean time is (2 + e) / e with a way out of e: it halves with e, and hardly moves with the other two.
    let stiff = Chain::from_transitions(3, [(0, 1, 1.0), (1, 0, 1.0), (1, 2, 1e-14)], Time::Continuous).unwrap();
    let question = Question::measuring(&[]).from_states([0]).with_sensitivity(Expected, 0);
    let found = ask(&stiff, &question).sensitivity().unwrap().elasticities.clone();
    let of = |from, to| found.iter().find(|one| (one.from, one.to) == (from, to)).unwrap().elasticity;
    [(of(1, 2), -1.0), (of(0, 1), -0.5), (of(1, 0), 0.5)]
        .into_iter()
        .for_each(|(value, truth)| assert_within(value, truth, 1e-6));
}

#[test]
fn one_row_of_counts_has_the_binomial_standard_error_and_few_of_them_a_warning() {
    let report = ask(
        &counted(&[(0, 1, 2.0), (0, 2, 6.0)]),
        &Question::measuring(&[Absorption]).with_standard_errors().at([0.0, 1.0]),
    );
    let [ever, by_time] = [report.array(Absorption), report.array_by_time(Absorption)]
        .map(|array| report.standard_errors(array.unwrap()).unwrap());
    for (error, truth) in
        [(ever.float(0, 0), 0.25f64 * 0.75 / 8.0), (by_time.float(1, 1), 0.25 * 0.75 / 8.0), (by_time.float(0, 0), 0.0)]
    {
        assert_within(error, truth.sqrt(), 1e-9);
    }
    assert_eq!(report.warnings()[0].kind, WarningKind::FewObservations);
}

#[test]
fn about_95_per_cent_of_the_intervals_hold_the_truth() {
    let truth: Edges = vec![
        (0, 0, 2.0),
        (0, 1, 4.0),
        (0, 2, 3.0),
        (0, 4, 1.0),
        (1, 0, 2.0),
        (1, 2, 3.0),
        (1, 3, 2.0),
        (1, 4, 3.0),
        (2, 1, 3.0),
        (2, 3, 5.0),
        (2, 4, 2.0),
    ];
    let estimates = |edges: &Edges| {
        let chain = counted(edges);
        let state = |name| chain.select(name).unwrap()[0];
        let question =
            |measures: &[Measure]| Question::measuring(measures).from_states([state("s0")]).with_standard_errors();
        let time = ask(&chain, &question(&[Expected]));
        let chance = ask(&chain, &question(&[Probability, Removal]).until([state("s3")]));
        [(&time, Expected), (&chance, Probability), (&chance, Removal)].map(|(report, measure)| {
            let array = report.array(measure).unwrap();
            (array.float(0, 0), report.standard_errors(array).unwrap().float(0, 0))
        })
    };
    let (random, true_values, mut held) = (&mut Rng::with_seed(7), estimates(&truth), [0; 3]);
    for _ in 0..600 {
        let mut sample = truth.iter().map(|&(from, to, _)| (from, to, 0.0)).collect_vec();
        for _ in 0..400 {
            let mut state = 0;
            while state < 3 {
                let mut left = 10.0 * random.f64();
                let at = truth
                    .iter()
                    .position(|edge| {
                        edge.0 == state && {
                            left -= edge.2;
                            left < 0.0
                        }
                    })
                    .unwrap();
                (sample[at].2, state) = (sample[at].2 + 1.0, truth[at].1);
            }
        }
        for ((held, (value, error)), (truth, _)) in held.iter_mut().zip(estimates(&sample)).zip(true_values) {
            *held += usize::from((value - truth).abs() <= 1.96 * error);
        }
    }
    // Three standard deviations about 570.
    assert!(held.iter().all(|count| (554..=586).contains(count)), "{held:?}");
}

#[test]
fn the_text_ranks_the_effects_and_keeps_the_intervals_apart_from_the_proof() {
    let folder = Folder::with(&[("c.csv", "from,to,n\nin,a,30\nin,b,70\na,won,30\nb,won,10\nb,lost,60\n")]);
    let run = folder
        .run("solve c.csv --values counts --from in --target won --measures removal --standard-errors --plot p.svg");
    let starts = |text: &str| run.out.lines().position(|line| line.starts_with(text)).unwrap();
    assert!(starts("a  ") < starts("b  ") && starts("The 95% intervals are statistical") < starts("Proven"));
    assert!(run.out.contains("75.0%") && folder.read("p.svg").contains("Removal effects"));
    folder.run("solve c.csv --values counts --sensitivity expected").refuses(2, &["--from", "--start"]);
    folder.run("solve c.csv --values rates --standard-errors").refuses(2, &["counts"]);
}

#[test]
fn elasticities_that_are_too_small_to_see_get_a_bound_that_holds() {
    // Those of 1 - 2^-t are t 2^-(t + 1) / (1 - 2^-t), which is 3.6e-26 at 90 steps.
    let run = crate::support::pipe(
        "solve - --at 90 --measures probability --sensitivity probability",
        "from,to,p\na,a,0.5\na,b,0.5\n",
    );
    assert!(run.out.contains("elasticities under 1e-17"), "{run:?}");
}
