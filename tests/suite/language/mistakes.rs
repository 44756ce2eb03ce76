//! What is wrong, too large or not supported is refused by name and place.

use kumquat::{Options, PrismModel, Properties};

use super::{RUIN, check};

#[track_caller]
fn assert_says(model: &str, properties: &str, constants: &str, words: &[&str]) {
    let message = check::<f64>(model, properties, constants).expect_err(model).to_string();
    assert!(words.iter().all(|word| message.contains(word)), "expected {words:?} in {message}");
}

#[test]
fn a_mistake_is_shown_as_a_compiler_would_show_it() {
    let error = check::<f64>("dtmc\r\nmodule m\r\n\tcount : [0..3];\r\n\t[] cuont<3 -> true;\r\nendmodule", "true", "")
        .unwrap_err();
    let expected =
        "the model: line 4, column 5: no variable, constant or formula is named 'cuont'; did you mean 'count'?
 4 |  [] cuont<3 -> true;
   |     ^";
    assert_eq!(error.to_string(), expected);
}

#[test]
fn mistakes_in_a_command_name_the_variable_and_the_state() {
    let cases: &[(&str, &[&str])] = &[
        ("[] true -> (x'=x+1);", &["'x'", "to 3", "0..2", "x=2"]),
        ("[] true -> 1-x : (x'=2) + x : true;", &["negative", "-1", "x=2"]),
        ("[] true -> x/x : true;", &["undefined", "x=0"]),
        ("[] true -> 0.5 : (x'=1) + 0.4999 : true;", &["0.9999", "x=0"]),
        ("[] true -> (x'=pow(2, x-1));", &["negative power", "'x'", "x=0"]),
        ("[] (x+2)*9223372036854775807 > 0 -> true;", &["overflow", "x=0"]),
        ("[] mod(1, x) = 0 -> true;", &["modulo 0"]),
        ("[] true -> 1e-400 : true + 1 : true;", &["range of a float"]),
        ("[] x -> true;", &["an int", "a bool"]),
        ("[] true -> (x'=x/1);", &["a double", "floor"]),
        ("[] true -> (x'=1) & (x'=1);", &["'x'", "twice"]),
        ("[a] true -> (g'=true);", &["'g'", "global"]),
        ("[] true -> (y'=true);", &["'y'", "another module"]),
        ("[] \"deadlock\" -> true;", &["only properties"]),
        ("[] true -> true", &["';'"]),
        ("[] true -> (x=1);", &["(x'=1)"]),
        ("[] sqrt(x)=0 -> true;", &["no function 'sqrt'"]),
        ("z : [3..2];", &["'z'", "empty"]),
        ("z : [0..2] init 3;", &["'z'", "outside"]),
        ("z : [0..x];", &["constant"]),
        ("y : bool;", &["'y'", "taken"]),
    ];
    for (line, words) in cases {
        let model =
            format!("dtmc global g : bool; module n y : bool; endmodule\nmodule m x : [0..2]; {line}\nendmodule");
        assert_says(&model, "S=? [ true ]", "", &[words, &["line 2"][..]].concat());
    }
}

#[test]
fn mistakes_in_a_model_are_named() {
    let cases: &[(&str, &[&str])] = &[
        ("formula a = b; formula b = a + 1;", &["by way of itself"]),
        ("label \"unused\" = y=0;", &["'y'"]),
        ("label \"init\" = x=0;", &["taken"]),
        ("const n = 1/2;", &["an int"]),
        ("const n = 2^63;", &["overflow"]),
        ("module copy = gambler [bet=wager] endmodule", &["must rename", "'x'"]),
        ("module copy = copy [x=y] endmodule", &["copy of itself"]),
        ("module copy = gamble [x=y] endmodule", &["did you mean 'gambler'"]),
        ("rewards [bat] true : 1; endrewards", &["'bat'"]),
        ("rewards true : 1/x; endrewards", &["infinite", "x=0"]),
        ("init x=1 endinit", &["initial value"]),
        ("system gambler || gambler endsystem", &["exactly once"]),
        ("system a |[bet]| b || c endsystem", &["add brackets"]),
        ("ctmc", &["only one type"]),
    ];
    cases.iter().for_each(|(extra, words)| assert_says(&format!("{RUIN}{extra}"), "R{3}=? [ S ]", "", words));
    assert_says(&RUIN.replace("dtmc", "pta"), "true", "", &["pta", "not supported"]);
    assert_says(&RUIN.replace("dtmc", ""), "true", "", &["no type", "mdp"]);
}

#[test]
fn mistakes_in_a_property_are_named() {
    let cases = [
        ("P=? [ F \"ovr\" ]", "did you mean 'over'"),
        ("P=? [ F over ]", "double quotes"),
        ("P=? [ F x ]", "a bool"),
        ("P>2 [ F x=0 ]", "from 0 to 1"),
        ("P=? [ F[3,2] x=0 ]", "empty"),
        ("P=? [ F<=1.5 x=0 ]", "whole number"),
        ("P=? [ F<=x x=0 ]", "constant"),
        ("R{\"bet\"}=? [ S ]", "'bets'"),
        ("filter(state, x)", "exactly one"),
        ("filter(min, x, false)", "no state"),
        ("1 + filter(range, x)", "pair"),
        ("\"a\": \"b\"; \"b\": \"a\"", "itself"),
        ("P=? [ F x=0 ] x", "';'"),
        ("P=0.5 [ F x=0 ]", "a bound such as"),
        ("flor(x/2)", "did you mean 'floor'"),
        ("// nothing", "no property"),
    ];
    cases.iter().for_each(|(text, words)| assert_says(RUIN, text, "", &[words]));
}

#[test]
fn what_is_not_supported_is_one_refused_result() {
    let text =
        "multi(P=? [ F x=0 ],\n R=? [ C ])\n P=? [ F{\"bets\"}<=3 x=0 ]; R=? [ C{\"bets\"}<=3 ]; R=? [ G x=0 ]; x";
    let results = check::<f64>(RUIN, text, "").unwrap().results;
    for (result, words) in results.iter().zip(["multi-objective", "reward-bounded", "reward-bounded", "co-safe"]) {
        assert!(result.value.as_ref().unwrap_err().to_string().contains(words));
    }
    assert!(results[4].value.is_ok());
}

#[test]
fn an_open_constant_matters_only_if_it_is_asked_for() {
    let text = Properties::new("const open; \"open\": open; \"fine\": x");
    let check =
        |name| PrismModel::new(RUIN).check::<f64>(&text.clone().pick(name), &Default::default(), &Options::default());
    assert_eq!(["open", "fine", "2", "3"].map(|name| check(name).is_ok()), [false, true, true, false]);
}

#[test]
fn what_programs_read_differently_needs_brackets() {
    for text in ["2^3^2", "2*x%3", "P=? [ F x=0 & F x=1 ]", "P=? [ G x=0 => !X x=1 ]"] {
        assert_says(RUIN, text, "", &["brackets"]);
    }
    assert_says(RUIN, "(x/2)%3", "", &["wrong type"]);
    let base = "dtmc formula f = 1; module a x : [0..1]; [] true -> (x'=min(f, 1)); endmodule";
    assert_says(&format!("{base} module b = a [x=y, f=g] endmodule"), "true", "", &["'f' is a formula"]);
    assert_says(&format!("{base} module b = a [x=y, min=max] endmodule"), "true", "", &["'min' is a function"]);
    assert_says(&format!("{base} system \"s\" a || \"s\" endsystem"), "true", "", &["by way of itself"]);
}

#[test]
fn constants_are_checked_against_their_declarations() {
    let cases = [
        ("", "--const n=VALUE"),
        ("n=0.5", "whole number"),
        ("n=1,n=2", "twice"),
        ("n=1,m=2", "'m'"),
        ("n=3:1", "empty"),
        ("n=1:0:3", "step"),
        ("n=1:1e9", "100000 results"),
        ("n=1:1000,p=1:1000", "100000 results"),
    ];
    for (constants, words) in cases {
        assert_says(RUIN, "const n; const double p; const k = 1; n", constants, &[words]);
    }
}

#[test]
fn what_would_take_all_memory_is_refused_at_once() {
    let copies: String = (1..40).map(|n| format!("module m{n} = m [x=x{n}] endmodule ")).collect();
    let coins =
        format!("dtmc module m x : bool; [toss] true -> 0.5 : (x'=true) + 0.5 : (x'=false); endmodule {copies}");
    assert_says(&coins, "true", "", &["limit"]);
    assert_says("dtmc module m x : int; endmodule init x>0 endinit", "true", "", &["limit"]);
    assert_says(&format!("{RUIN}{}", " ".repeat(16 << 20)), "true", "", &["16 MB"]);
}
