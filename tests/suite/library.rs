//! Building chains in code.

use kumquat::nalgebra::dmatrix;
use kumquat::{Chain, ErrorKind, Measure, Model, Time, enumerate};

use crate::support::{assert_within, floats, solve};

/// Draws coupons until all kinds have been seen.
struct Collector(u32);

impl Model for Collector {
    type State = u32;

    fn start(&self) -> u32 {
        0
    }

    fn successors(&self, &seen: &u32, next: &mut Vec<(u32, f64)>) {
        next.extend((0..self.0).map(|kind| (seen | 1 << kind, 1.0)));
    }
}

#[test]
fn a_model_is_enumerated_up_to_its_limit() {
    let chain = enumerate(&Collector(6), 64).unwrap();
    let report = solve(&chain, &[Measure::Expected], &chain.initial_states());
    assert_within(floats(&report, Measure::Expected)[0], 14.7, report.error_bound);
    assert_eq!(enumerate(&Collector(6), 63).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_model_brings_its_labels_and_payoffs() {
    struct Countdown;
    impl Model for Countdown {
        type State = u8;
        fn start(&self) -> u8 {
            3
        }
        fn successors(&self, left: &u8, next: &mut Vec<(u8, f64)>) {
            next.extend(left.checked_sub(1).into_iter().flat_map(|fewer| [(fewer, 1.0), (*left, 1.0)]));
        }
        fn labels(&self, left: &u8) -> Vec<String> {
            (*left <= 1).then(|| "low".into()).into_iter().collect()
        }
        fn payoffs(&self, left: &u8) -> Vec<(String, f64)> {
            vec![("rent".into(), f64::from(*left))]
        }
    }
    let chain = enumerate(&Countdown, 10).unwrap();
    let (name, rent) = chain.reward_models().next().unwrap();
    let question = kumquat::Question::default()
        .until(chain.select("low").unwrap())
        .paying(kumquat::Payoffs::named(name, rent.clone()));
    let report = chain.solve(&question, &kumquat::Options::default()).unwrap();
    assert_within(report.value(0, Measure::Cost).unwrap().to_f64(), 2.0 * (3.0 + 2.0), report.error_bound);
}

#[test]
fn a_generator_matrix_goes_in_as_it_is() {
    let chain = Chain::from_dense(&dmatrix![-3.0, 1.0, 2.0; 0.0, -4.0, 4.0; 0.0, 0.0, 0.0], Time::Continuous).unwrap();
    let report = solve(&chain, &[Measure::Expected], &[0]);
    assert_within(floats(&report, Measure::Expected)[0], 5.0 / 12.0, report.error_bound);
}

#[test]
fn a_bad_weight_state_or_name_is_an_error() {
    for edge in [(0, 1, -1.0), (0, 1, f64::NAN), (0, 1, f64::INFINITY), (0, 2, 1.0)] {
        assert_eq!(Chain::from_transitions(2, [edge], Time::Discrete).unwrap_err().kind(), ErrorKind::Input);
    }
    let chain = Chain::from_transitions(2, [(0, 1, 1.0)], Time::Discrete).unwrap();
    assert!(chain.clone().with_names(["same", "same"]).is_err());
    let error = chain.with_names(["working", "failed"]).unwrap().select("faild").unwrap_err();
    assert!(error.to_string().contains("'failed'"), "{error}");
}
