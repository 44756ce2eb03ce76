//! Matrices, edges and histories that a program holds are read as a file's are.

use kumquat::nalgebra::dmatrix;
use kumquat::{Chain, Column, Costs, Fraction, Layout, ReadOptions, Setting, Table, Time, Values, WarningKind};

fn options(change: impl FnOnce(&mut ReadOptions)) -> ReadOptions {
    let mut options = ReadOptions::default();
    change(&mut options);
    options
}

#[test]
fn a_matrix_has_its_rows_checked() {
    let read = |row: [f64; 3]| Chain::read_matrix(3, None, (0..3).map(|to| (0, to, row[to])), &ReadOptions::default());
    assert_eq!(read([0.33; 3]).unwrap().warnings[0].kind, WarningKind::Scaled);
    assert_eq!(read([f64::from(1f32 / 3.0); 3]).unwrap().warnings, []);
    let error = read([2.0, 1.0, 1.0]).unwrap_err();
    assert!(error.line().is_none() && error.message().hints().any(|hint| hint.setting == Setting::Values), "{error}");
    assert!(read([f64::NAN, 1.0, 0.0]).unwrap_err().to_string().contains("NaN"));
    assert!(read([1.5, -0.5, 0.0]).unwrap_err().to_string().contains("negative"));
    assert!(Chain::read_matrix(2, None, [(0, 2, 1.0)], &ReadOptions::default()).is_err());
}

#[test]
fn a_float_lacks_what_its_shortest_decimal_lacks() {
    let (entries, exit) =
        ([(0, 0, 0.1), (0, 1, 0.2), (0, 2, 0.7), (1, 1, 0.9)], options(|o| o.exit = Some("out".into())));
    let chain = Chain::read_matrix(3, None, entries, &exit).unwrap().chain;
    assert_eq!(chain.to_dense().unwrap().column(3).as_slice(), [0.0, 0.1, 1.0, 1.0]);
}

#[test]
fn labels_are_matched_by_name_either_way_round() {
    let entries = [(0, 0, 0.25), (1, 0, 0.75)];
    let reading = Chain::read_labelled(&["end", "a"], &["A"], entries, &options(|o| o.by_column = true)).unwrap();
    assert_eq!(reading.chain.to_dense().unwrap(), dmatrix![1.0, 0.0; 0.25, 0.75]);
    assert!(Chain::read_labelled(&["a", "a"], &["a"], [(0, 0, 1.0)], &ReadOptions::default()).is_err());
}

#[test]
fn edges_add_up_and_their_columns_are_found_by_heading() {
    let counts = options(|o| o.values = Some(Values::Counts));
    let chain = Chain::read_edges(&["a", "b"], true, [(0, 1, 1.0), (0, 0, 1.0), (0, 1, 2.0)], &counts).unwrap().chain;
    assert_eq!(chain.to_dense().unwrap(), dmatrix![0.25, 0.75; 0.0, 1.0]);
    let columns = [("to", Column::Floats(&[2.0])), ("rate", Column::Floats(&[2.5])), ("from", Column::Integers(&[1]))];
    let chain: Chain = Chain::read_table(&Table::new(columns).unwrap(), &ReadOptions::default()).unwrap().chain;
    assert_eq!((chain.time(), chain.name(1).as_ref()), (Time::Continuous, "2"));
    assert!(chain.transitions(0).eq([(1, &2.5)]));
}

#[test]
fn a_chain_survives_being_taken_apart() {
    let states = Column::Coded { codes: &[0, 1, 1, 0], texts: &["on".into(), "off".into()] };
    let columns =
        [("id", Column::Integers(&[0, 0, 1, 1])), ("t", Column::Floats(&[0.1, 0.3, 5.1, 5.0])), ("state", states)];
    let rates = options(|o| (o.values, o.layout) = (Some(Values::Rates), Some(Layout::Events)));
    let chain = Chain::<Fraction>::read_table(&Table::new(columns).unwrap(), &rates).unwrap().chain;
    assert!(chain.transitions(0).eq([(1, &Fraction::new(20, 3).unwrap())]));
    let third = Fraction::new(1, 3).unwrap();
    let costs = Costs::new(vec![third.clone(); 2]).with_jumps(&chain, [(None, 1, third)]).unwrap();
    let chain = chain.with_reward_model("fee", costs).unwrap().with_label("down", &[1]).unwrap();
    let (bytes, floats) = (chain.to_bytes(), chain.to_floats().unwrap());
    assert_eq!(format!("{:?}", Chain::<Fraction>::from_bytes(&bytes).unwrap()), format!("{chain:?}"));
    assert_eq!(format!("{:?}", Chain::<f64>::from_bytes(&floats.to_bytes()).unwrap()), format!("{floats:?}"));
    assert!(Chain::<f64>::from_bytes(&bytes).is_err());
    assert!((0..bytes.len()).all(|length| Chain::<Fraction>::from_bytes(&bytes[..length]).is_err()));
    let tenth =
        Chain::read_matrix(2, None, [(0, 0, 0.9), (0, 1, 0.1)], &ReadOptions::default()).unwrap().chain.to_exact();
    assert_eq!(tenth.transitions(0).last().unwrap().1, &Fraction::new(1, 10).unwrap());
}
