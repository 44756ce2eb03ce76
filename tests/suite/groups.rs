//! Results that are summed by groups of states.

use fastrand::Rng;
use itertools::{Itertools, iproduct};
use kumquat::Measure::{Absorption, LongRun, Occupancy, Removal, Visits};
use kumquat::{Chain, Groups, Options, Part, Question, Time};

use crate::oracle::Oracle;
use crate::support::{Folder, assert_all_within, assert_within, chain, first_line, solve};

#[test]
fn a_groups_value_is_the_sum_of_its_states() {
    for seed in 0..30 {
        let (mut random, size) = (Rng::with_seed(seed), 12);
        let edges =
            (0..22).map(|_| (random.usize(..size - 3), random.usize(..size), f64::from(random.u8(1..)))).collect_vec();
        let chain = Chain::from_transitions(size, edges, Time::Discrete).unwrap();
        let labels = (0..size).map(|_| random.usize(..4)).collect_vec();
        let members = |group: usize| labels.iter().positions(|&label| label == group).collect_vec();
        let groups = Groups::new(&chain, ["c", "a", "b"].into_iter().zip((0..3).map(members))).unwrap();
        let question = Question::measuring(&[Absorption, Visits, LongRun, Occupancy])
            .at([4.0])
            .until([9, 10, 11])
            .from_states(0..1 + seed as usize % 9);
        let [plain, summed] = [question.clone(), question.grouped(groups)]
            .map(|question| chain.solve(&question, &Options::default()).unwrap());
        for ((each, sums), row) in iproduct!(plain.arrays().iter().zip_eq(summed.arrays()), 0..plain.rows()) {
            for (column, &part) in sums.parts().iter().enumerate() {
                let is_in = |own: &Part| {
                    *own == part
                        || matches!((own, part), (&Part::State(state), Part::Group(group)) if labels[state] == group)
                };
                let sum = each.parts().iter().positions(is_in).map(|at| each.float(row, at)).sum();
                assert_within(sums.float(row, column), sum, each.error() + sums.error() + 1e-15);
            }
            assert_within(sums.line(row).iter().sum(), each.line(row).iter().sum(), 1e-12);
        }
    }
}

#[test]
fn removing_a_group_cuts_all_of_its_states() {
    let mut random = Rng::with_seed(3);
    let edges = iproduct!(0..6, 0..8).map(|(from, to)| (from, to, f64::from(random.u8(1..)))).collect_vec();
    let chain = chain(edges.clone());
    let groups = Groups::new(&chain, [("pair", vec![1, 4]), ("three", vec![2, 3, 7])]).unwrap();
    let report = chain
        .solve(&Question::measuring(&[Removal]).from_states([0]).until([6]).grouped(groups), &Options::default())
        .unwrap();
    let chance = |cut: &[usize]| {
        Oracle::new(8, &edges.iter().copied().filter(|edge| !cut.contains(&edge.0)).collect_vec(), &[6], false)
            .probability(0)
    };
    let effects = report.array(Removal).unwrap();
    assert_eq!(effects.parts(), [Part::Group(0), Part::Group(1), Part::State(5)]);
    for (&effect, cut) in effects.line(0).iter().zip([&[1, 4][..], &[2, 3], &[5]]) {
        assert_within(effect, ((chance(&[]) - chance(cut)) / chance(&[])).to_f64().value(), report.error_bound);
    }
}

#[test]
fn the_work_does_not_grow_with_a_groups_size() {
    let side = 60;
    let moves = iproduct!(1..side - 1, 0..side).flat_map(|(x, y)| {
        [(x - 1, y), (x + 1, y), (x, (y + 1) % side), (x, (y + side - 1) % side)]
            .map(|(a, b)| (x * side + y, a * side + b, 1.0))
    });
    let cylinder = chain(moves);
    let rims =
        Groups::new(&cylinder, [("left", (0..side).collect()), ("right", (side * (side - 1)..side * side).collect())])
            .unwrap();
    let question = Question::measuring(&[Absorption]);
    let [each, summed] = [question.clone(), question.grouped(rims)]
        .map(|question| cylinder.solve(&question, &Options::default()).unwrap());
    assert_within(summed.array(Absorption).unwrap().float(9 * side, 1), 10.0 / 59.0, summed.error_bound);
    assert_eq!(summed.array(Absorption).unwrap().parts().len(), 2);
    assert!(2.0 * summed.work() < each.work());
}

#[test]
fn groups_come_from_flags_or_any_saved_table_and_a_state_is_in_one() {
    let folder = Folder::with(&[
        ("c.csv", "from,to,n\ns,a,1\ns,b,2\ns,c,5\n"),
        ("plain.csv", "state,group\na,near\nb,near\nc,far\n"),
        ("turned.csv", "Group;State\r\nnear;a\r\n\r\nnear;b\r\nfar;c\r\n;s\r\n"),
        ("bare.csv", "a,near\nb,near\nc,far\n"),
        ("slip.csv", "aa,near\nb,near\nc,far\n"),
    ]);
    let solve = |groups: &str| folder.run(&format!("solve c.csv --values counts --json --exact {groups}"));
    for groups in [
        "--group plain.csv",
        "--group turned.csv",
        "--group bare.csv",
        "--group near=a --group far=c --group near=b --target near --target far",
    ] {
        assert_eq!(
            solve(groups).json()["states"][0]["absorption"],
            serde_json::json!({"near": "3/8", "far": "5/8"}),
            "{groups}"
        );
    }
    solve("--group slip.csv").refuses(2, &["'aa'"]);
    solve("--group x=a --group y=a").refuses(2, &["'a'", "two groups"]);
    solve("--group a=b").refuses(2, &["name of a state"]);
}

#[test]
fn many_ends_of_a_large_tangle_each_get_their_own_chance() {
    // Every state leaves for end k at a rate of k + 1, so that is its share, whatever happens before.
    let (size, mut random) = (60_000, Rng::with_seed(5));
    let inner = Vec::from_iter((0..20 * size).map(|at| (at / 20, random.usize(..size), 100.0 * random.f64())));
    let exits = (0..5 * size).map(|at| (at / 5, size + at % 5, (at % 5 + 1) as f64));
    let tangle = chain(inner.into_iter().chain(exits));
    let report = solve(&tangle, &[Absorption], &Vec::from_iter(0..10));
    let chances = first_line(&report, Absorption);
    assert_all_within(&chances, (1..=5).map(|share| f64::from(share) / 15.0), report.error_bound);
}
