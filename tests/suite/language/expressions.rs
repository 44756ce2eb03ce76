//! Operators, functions, and arithmetic that keeps its digits.

use kumquat::{Answer, ErrorKind, Fraction};

use super::{RUIN, assert_gives, assert_value, check, last};
use crate::support::Folder;

#[test]
fn operators_bind_and_group_as_the_manual_says() {
    let cases = [
        ("1+2*3^2", "19"),
        ("-3^2", "9"),
        ("(2^2)^3", "64"),
        ("7-2-1", "4"),
        ("12/4/2", "3/2"),
        ("2^-2.0", "1/4"),
        ("1<2 = 2<3", "true"),
        ("!1=2", "true"),
        ("true = !true | true", "true"),
        ("true | false & false", "true"),
        ("false <=> false | true", "false"),
        ("false => true => false", "true"),
        ("false => false <=> true", "true"),
        ("x=0 ? 1 : x=1 ? 2.5 : 3", "5/2"),
        ("x=1 ? x=2 ? 1 : 2 : 3", "2"),
    ];
    cases.iter().for_each(|(text, truth)| assert_gives(RUIN, text, truth));
}

#[test]
fn functions_agree_on_constants_and_on_states() {
    let cases = [
        ("min(3, ONE, 2)", "1"),
        ("max(ONE, 1.5)", "3/2"),
        ("floor(-ONE/2)", "-1"),
        ("ceil(-ONE/2)", "0"),
        ("round(-2.5*ONE)", "-2"),
        ("round(2.5*ONE)", "3"),
        ("mod(-ONE, 5)", "4"),
        ("mod(7*ONE, -5)", "2"),
        ("pow(-ONE, 1000000000001)", "-1"),
        ("pow(4*ONE/9, 1.5)", "8/27"),
        ("floor(log(1000*ONE, 10))", "3"),
        ("ceil(log(9*ONE, 2))", "4"),
        ("func(max, ONE, 4)", "4"),
        ("3*ONE*0.1 = 0.3", "true"),
        ("floor(0.29*ONE*100)", "29"),
    ];
    for ((text, truth), one) in itertools::iproduct!(cases, ["1", "x"]) {
        assert_gives(RUIN, &text.replace("ONE", one), truth);
    }
}

#[test]
fn integers_keep_all_of_their_bits() {
    assert_eq!(last::<f64>(RUIN, "9223372036854775806 + x").value.unwrap(), Answer::Integer(i64::MAX));
    assert_eq!(last::<f64>(RUIN, "floor(9007199254740993.5)").value.unwrap(), Answer::Integer(9007199254740993));
}

#[test]
fn what_is_not_evaluated_cannot_fail() {
    assert_gives(RUIN, "filter(sum, x>0 ? pow(2, x-1) : 0)", "15");
    assert_gives(RUIN, "filter(forall, x=0 | mod(12, x)=0)", "true");
    assert_gives(RUIN, "const n = 0; const m = n>0 ? pow(2, n-1) : 7; m", "7");
}

#[test]
fn an_irrational_value_has_a_bound_but_no_fraction() {
    assert_value(RUIN, "log(10, 2) * pow(2, 0.5)", std::f64::consts::LOG2_10 * std::f64::consts::SQRT_2);
    assert_eq!(last::<Fraction>(RUIN, "log(10, 2)").value.unwrap_err().kind(), ErrorKind::Unproven);
    assert_eq!(last::<f64>(RUIN, "pow(2, 0.5) * pow(2, 0.5) = 2").value.unwrap_err().kind(), ErrorKind::Unproven);
}

#[test]
fn a_weight_that_cancels_keeps_its_digits() {
    let model = "dtmc const double q = 0.99999999999999999999;
        module m n : [1..1]; done : bool; [] !done -> n*q : true + 1-n*q : (done'=true); endmodule";
    assert_gives(model, "T=? [ F done ]", "100000000000000000000");
    // In floats the last weight would be negative at x=3, and its update out of range.
    let model = "dtmc module m x : [0..3]; [] true -> 0.7+x*0.1 : true + 0.3-x*0.1 : (x'=x+1); endmodule";
    assert_gives(model, "T=? [ F x=3 ] + 0*S=? [ true ]", "55/3");
}

#[test]
fn long_flat_expressions_and_long_lines_of_definitions_are_ordinary() {
    let cases: String = (0..30_000).map(|n| format!("x={} ? {n} : ", n - 20_000)).collect();
    assert_gives(RUIN, &format!("{cases} 0"), "20001");
    assert_gives(RUIN, &vec!["x"; 30_000].join("+"), "30000");
    assert_gives(RUIN, &vec!["x=1"; 30_000].join(" => "), "true");
    let backwards: String = (0..20_000).map(|n| format!("const c{n} = c{} + 1;", n + 1)).collect();
    assert_gives(RUIN, &format!("{backwards} const c20000 = 0; c0"), "20000");
}

#[test]
fn formulas_that_double_are_not_expanded() {
    let formulas: String = (1..=60).map(|n| format!("formula f{n} = f{0} + f{0};", n - 1)).collect();
    let model = format!(
        "ctmc formula f0 = x; {formulas} module a x : [0..1] init 1; [] f60>0 -> f60 : (x'=0); endmodule
        module b = a [x=y] endmodule"
    );
    assert_gives(&model, "f60 * T=? [ F x+y=0 ]", "3/2");
}

/// It needs the optimisation that the test profile has.
#[test]
#[cfg(unix)]
fn nesting_up_to_the_limit_fits_a_megabyte_of_stack_and_more_is_refused() {
    let folder = Folder::with(&[("ruin.pm", RUIN)]);
    let code = |property: &str| {
        let script = "ulimit -s 1024; exec \"$0\" check ruin.pm -p \"$1\"";
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", script, env!("CARGO_BIN_EXE_kumquat"), property]).current_dir(folder.path());
        shell.output().unwrap().status.code().unwrap_or_else(|| panic!("{property}"))
    };
    let nested =
        |(open, close): (&str, &str), inside, depth| format!("{}{inside}{}", open.repeat(depth), close.repeat(depth));
    let numbers = [("(", ")"), ("1+1*(", ")"), ("-", ""), ("max(0,", ")"), ("x=1?", ":0"), ("floor(1.0*", ")")];
    for shape in numbers {
        assert_eq!([250, 251].map(|depth| code(&nested(shape, "x", depth))), [0, 2], "{shape:?}");
    }
    let depths = [25, 45, 54, 75, 124, 245, 250];
    let operators = [("(x=0|x=1&1=1+0*", "?1:0)"), ("P=? [ X 0<", " ]"), ("filter(max,", ")"), ("R=? [ I=", " ]")];
    for shape in operators {
        depths.into_iter().for_each(|depth| _ = code(&nested(shape, "x", depth)));
        assert_eq!(code(&nested(shape, "x", 251)), 2);
    }
    for shape in
        [("G (x=1|x>1&", ")"), ("X ", ""), ("x=2 U ", ""), ("(X x=1)<=>", ""), ("E [ X X ", " ]"), ("P>0 [ F ", " ]")]
    {
        let codes = depths.map(|depth| code(&format!("P=? [ {} ]", nested(shape, "x=0", depth))));
        assert_eq!(codes[0], 0, "{shape:?}");
    }
    let formulas: String = (1..5_000).map(|n| format!("formula f{n} = 1 + f{};", n - 1)).collect();
    let error = check::<f64>(&format!("{RUIN} formula f0 = x; {formulas}"), "1", "").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
}
